"""One export's cases, replayed on its port, as one check."""

import contextlib
import io
import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rtwin.errors import RtwinError
from rtwin.packages import outcomes
from rtwin.packages.cases import Case
from rtwin.packages.handing import PortsOwn
from rtwin.packages.outcomes import Outcome
from rtwin.packages.pasting import python_call
from rtwin.packages.port import Arguments, Ported
from rtwin.results import confidential
from rtwin.results.comparison import Alignment, Comparison, NotCompared, Quantity
from rtwin.results.describe import count
from rtwin.results.journal import Check

_SECONDS_FOR_A_VARIATION = 20  # An empty or negative input may send a port into an endless loop.
_MOST_OTHER_WAYS = 4
_DEPENDS_ON_EARLIER = "R gives another result after other calls; that of a clean R was compared"


@dataclass(frozen=True)
class Verdict:
    check: Check
    reached: frozenset[str] = frozenset()  # the steps of R's code that the agreeing calls ran


@dataclass(frozen=True)
class _Replayed:
    case: Case
    comparison: Comparison | None
    error: str | None = None  # why the two outcomes could not be compared
    port_stopped: bool = False

    @property
    def agrees(self) -> bool:
        return self.comparison is not None and self.comparison.agrees

    @property
    def differs(self) -> bool:
        return self.comparison is not None and not self.comparison.agrees


def judge(
    name: str,
    cases: Sequence[Case],
    ports: Mapping[str, Ported],
    confirm: Callable[[Case], Case],
    options: Mapping[str, Any],
) -> Verdict:
    if name not in ports:
        waiting = count(sum(case.outcome is not None for case in cases), "call")
        return Verdict(Check(name, None, no_verdict="not ported", notes=(f"{waiting} to replay once it is",)))
    port, cases = ports[name], [_with_own_objects(case, ports) for case in cases]
    usable, notes = _replayable(cases)
    if not usable:
        return Verdict(
            Check(name, None, no_verdict="no case", notes=tuple(notes or ["no example or test calls it"]))
        )

    usable.sort(key=lambda case: case.size)
    replayed = [_replay(case, ports, options) for case in usable]
    for at, one in enumerate(replayed):
        if one.differs:
            replayed[at] = _replay(confirm(usable[at]), ports, options)
            if replayed[at].differs:
                break
            if _DEPENDS_ON_EARLIER not in notes:
                notes.append(_DEPENDS_ON_EARLIER)
    agreeing = [one for one in replayed if one.agrees]
    reached = frozenset().union(*(one.case.reached for one in agreeing))
    notes += [
        f"R's argument {ours} was given as {theirs}, by its position"
        for ours, theirs in port.by_position.items()
    ]
    return Verdict(_check(name, replayed, agreeing, port, notes), reached)


def _replayable(cases: Sequence[Case]) -> tuple[list[Case], list[str]]:
    """The cases that can be replayed, and a line for each reason why others cannot."""
    usable = [case for case in cases if case.outcome]
    reasons = Counter(case.reason for case in cases if case.reason)
    if usable and all(case.outcome and case.outcome.is_nothing for case in usable):
        # It prints, draws or writes, and a port that does nothing at all would agree.
        reasons["it returns nothing"], usable = len(usable), []
    return usable, [
        f"not replayed: {count(number, 'call')}, as {reason}" for reason, number in reasons.items()
    ]


def _with_own_objects(case: Case, ports: Mapping[str, Ported], *, also_lists: bool = False) -> Case:
    """Where R's argument is an object that an earlier call made, the port makes its own by that call."""
    arguments = []
    for position, (name, value) in enumerate(case.arguments):
        if also_lists and not isinstance(value, Case | PortsOwn):
            value = case.makers.get(position, value)
        if isinstance(value, Case):
            maker = _with_own_objects(value, ports, also_lists=True)
            maker = maker if maker.outcome else _with_own_objects(value, ports)
            made = _in_python(maker, ports[maker.name])[0] if maker.name in ports and maker.outcome else None
            if made is None or made.error:
                return replace(
                    case, outcome=None, reason=f"the port cannot yet make what {maker.name} returns"
                )
            value = PortsOwn(made.value)
        arguments.append((name, value))
    return replace(case, arguments=arguments)


def _check(
    name: str, replayed: list[_Replayed], agreeing: list[_Replayed], port: Ported, notes: list[str]
) -> Check:
    unclear = [one for one in replayed if one.error]
    if differing := [one for one in replayed if one.differs]:
        smallest = differing[0]
        assert smallest.comparison is not None
        share = f"{len(differing):,} of {count(len(replayed), 'call')}"
        scope = f"{share}; the smallest: {smallest.comparison.scope}"
        notes = [*_to_paste(smallest.case, port), *_other_ways(differing), *notes]
        notes += [f"not compared: {count(len(unclear), 'call')}"] if unclear else []
        return Check(name, replace(smallest.comparison, scope=scope), notes=tuple(notes))
    if unclear:
        share = f"{len(unclear):,} of {count(len(replayed), 'call')} could not be compared."
        advice = "An adapter module can return the result as plain values."
        notes = [*_to_paste(unclear[0].case, port), *notes]
        return Check(name, None, f"{share} {unclear[0].error} {advice}", notes=tuple(notes))
    if all(one.case.outcome and one.case.outcome.error is not None for one in agreeing):
        # A port that stops on every input would agree.
        return Check(
            name, None, no_verdict="no case", notes=("every call stops with an error, on both sides", *notes)
        )
    return Check(
        name, _in_all([one.comparison for one in agreeing if one.comparison is not None]), notes=tuple(notes)
    )


def _replay(case: Case, ports: Mapping[str, Ported], options: Mapping[str, Any]) -> _Replayed:
    """A list that another export returned is given as R's. If that will not do, it is the port's own."""
    found = _replay_as_given(case, ports[case.name], options)
    if found.agrees or not case.makers or not case.outcome or case.outcome.error:
        return found
    own = _replay_as_given(_with_own_objects(case, ports, also_lists=True), ports[case.name], options)
    if own.comparison is None or not (own.agrees or found.port_stopped):
        return found
    made_by = ", ".join(dict.fromkeys(maker.name for maker in case.makers.values()))
    return replace(own, comparison=_noting(f"the port was given its own result of {made_by}", own.comparison))


def _noting(conversion: str, found: Comparison) -> Comparison:
    return replace(found, alignments=(Alignment(outcomes.FIELD, "conversion", conversion), *found.alignments))


def _in_python(case: Case, port: Ported) -> tuple[Outcome, Case, str | None]:
    """The port's outcome, the case as it was given, and how that differs from the usual form, if it does."""

    def outcome(arguments: Arguments) -> Outcome:
        limit = _SECONDS_FOR_A_VARIATION if case.change else 0
        with contextlib.redirect_stdout(io.StringIO()), _stopped_after(limit):
            return port.outcome(arguments)

    usual = outcome(case.arguments)
    if usual.error and case.outcome and not case.outcome.error:
        for how, arguments in port.other_forms(case.arguments):
            if not (found := outcome(arguments)).error:
                return found, replace(case, arguments=arguments), how
    return usual, case, None


def _replay_as_given(case: Case, port: Ported, options: Mapping[str, Any]) -> _Replayed:
    if (in_r := case.outcome) is None:
        return _Replayed(case, None, f"In a clean R, {case.reason}.")
    if lacking := port.lacking(case.arguments):
        return _Replayed(case, outcomes.unlike(f"the port has no parameter for {', '.join(lacking)}"))
    in_python, case, conversion = _in_python(case, port)
    try:
        found = outcomes.judge(in_r, in_python, (value for _, value in case.arguments), options)
    except RtwinError as error:
        return _Replayed(case, None, str(error))
    if conversion:
        found = _noting(conversion, found)
    if case.attributes:
        skipped = NotCompared(f"attributes {case.attributes}", "Python has no place for them")
        found = replace(found, not_compared=(*found.not_compared, skipped))
    return _Replayed(case, found, port_stopped=in_python.error is not None)


@contextlib.contextmanager
def _stopped_after(seconds: float) -> Iterator[None]:
    """Where the system has alarms, and no other is set."""
    has_alarms = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not (seconds and has_alarms) or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def stop(*_: object) -> None:
        raise TimeoutError(f"the port was still running after {seconds:g} s")

    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def _to_paste(case: Case, port: Ported) -> list[str]:
    origin = f"from {case.place}" + (f", with {case.change}" if case.change else "")
    has_objects = any(isinstance(value, PortsOwn) for _, value in case.arguments)
    in_python = None if has_objects else python_call(port.name, *port.bound(case.arguments))
    code = [f"R       {case.code}", *([f"Python  {in_python}"] if in_python else [])]
    return [origin, *filter(None, (confidential.data(line, "") for line in code))]


def _other_ways(differing: list[_Replayed]) -> list[str]:
    """The smallest call may hide another fault, so each other kind of difference gets a line."""
    ways: dict[object, str] = {}
    for one in differing:
        assert one.comparison is not None
        first = one.comparison.differences[0]
        what = first.summary if first.field == outcomes.FIELD else f"{first.field} differs"
        code = confidential.data(f": {one.case.code[:150]}", "")
        ways.setdefault(
            (what, first.kind),
            f"also, {what}{f' with {one.case.change}' if one.case.change else ''}{code}",
        )
    return list(ways.values())[1 : 1 + _MOST_OTHER_WAYS]


def _in_all(comparisons: list[Comparison]) -> Comparison:
    """Many agreeing comparisons as one, with the worst gap of any."""
    quantities = [quantity for one in comparisons for quantity in one.quantities]
    worst = max(quantities, key=lambda quantity: quantity.worst_relative_gap)
    total = Quantity(
        "results",
        "agrees",
        cells=sum(quantity.cells for quantity in quantities),
        by_atol=sum(quantity.by_atol for quantity in quantities),
        rtol=worst.rtol,
        atol=worst.atol,
        worst_gap=worst.worst_gap,
        worst_relative_gap=worst.worst_relative_gap,
    )
    return Comparison(
        f"{count(len(comparisons), 'call')}, {count(total.cells, 'value')}",
        (total,),
        alignments=tuple(
            {(note.kind, note.text): note for one in comparisons for note in one.alignments}.values()
        ),
        not_compared=tuple(dict.fromkeys(skipped for one in comparisons for skipped in one.not_compared)),
    )
