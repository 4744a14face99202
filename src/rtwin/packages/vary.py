"""`--vary` for packages: make many variations of each function's calls in R, and replay them on the port."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rtwin import progress, settings
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, message_of
from rtwin.packages import explaining, judging, vary_rules, verdicts
from rtwin.packages.judging import Judged
from rtwin.packages.log import Log, LoggedCall
from rtwin.packages.pasting import Paster
from rtwin.packages.port import Port
from rtwin.packages.vary_inputs import Base, bases_of, plan_for_r
from rtwin.results.journal import Check
from rtwin.search.arguments import Mutator, Variation, least_rows, main_rows, with_rows
from rtwin.search.edits import Edit, narrowed
from rtwin.search.literals import Literals

_R_FILE = Path(__file__).with_name("R") / "vary.R"
# Processor time for a thousand calls of one function, so that eight functions take at most a minute, and a
# busy machine makes the same calls.
_SECONDS_FOR_R = 3.0
_SECONDS_FOR_THE_PORT = 3.0
_LONGEST_WAIT = 60.0  # seconds by the clock for either side, which may sleep, or hang in compiled code
_SECONDS_FOR_A_CALL = 10.0  # of the port. R's limit is in R/vary.R.
_FIRST_BATCH = 25  # calls for the port. Later batches are as large as there is time for.
_MOST_KINDS = 3  # of difference that are shrunk and shown for one function
_MOST_REASONS = 5  # lines on the calls that do not count
_MOST_ROUNDS = 12  # of shrinking one call. Each is a request to R.


class _Found(NamedTuple):
    agreeing: list[Judged]
    differing: list[Judged]  # the smallest call of each kind of difference
    failed: int  # how many calls differ
    notes: list[Message]


def search_all(
    results: dict[str, list[Check]], judged: dict[str, list[Judged]], log: Log, port: Port
) -> None:
    """Vary each export that agrees. Updates `results`, and adds the calls that agree to `judged`."""
    exports = [name for name in results if name in port.package.exports]
    with progress.task("varying the calls of each function", len(exports)) as task:
        for task.done, export in enumerate(exports):
            bases = bases_of(
                (call for call in log.calls if call.export == export), port.package.exports[export]
            )
            first, *others = results[export]
            if not first.passed and settings.current().mode != "record":
                continue
            search = _Search(export, bases, Literals(*log.code.code_of(export)), port)
            if first.passed and bases:
                try:
                    first = _updated(first, judged[export], search.run(), port)
                except RtwinError as error:
                    others.append(Check(Message("{} (--vary)", Name(export)), None, message_of(error)))
            elif first.passed:
                note = Message("Not varied: it has no call on plain data that returns a fixed value.")
                first = replace(first, notes=(*first.notes, note))
            elif bases:
                search.first_calls()  # The recording must still serve once the port agrees.
            results[export] = [first, *others]


def _updated(check: Check, judged: list[Judged], found: _Found, port: Port) -> Check:
    export = judged[0].call.export
    judged += found.agreeing
    if not found.differing:
        check = verdicts.results_of(export, judged, port, Paster(Log(()), {}, port))[0]
        return replace(check, notes=(*check.notes, *found.notes))
    # Each comes from a log of its own.
    differing = [replace(one, call=replace(one.call, number=at)) for at, one in enumerate(found.differing)]
    replays = {one.call.number: one.replayed for one in differing if one.replayed}
    paster = Paster(Log(tuple(one.call for one in differing)), replays, port)
    check = verdicts.results_of(export, differing, port, paster)[0]
    if port.pair.explain or settings.current().explain:
        check = explaining.explained(check, differing, port)
    assert check.comparison is not None
    total = Count(found.failed + len(found.agreeing), "varied call")
    scope = Message("{} of {} differ; the examples and tests agree", Count(found.failed), total)
    comparison = replace(check.comparison, scope=scope)
    return replace(check, comparison=comparison, notes=(*check.notes, *found.notes))


class _Search:
    def __init__(self, export: str, bases: Sequence[Base], literals: Literals, port: Port) -> None:
        self._export, self._bases, self._literals, self._port = export, bases, literals, port
        self._scale = max(settings.current().vary_calls / 1000, 1)
        self._notes: list[Message] = []

    def first_calls(self) -> tuple[int, dict[Variation, LoggedCall]]:
        """How many calls were planned, and those that R made."""
        in_force = settings.current()
        parameters = [base.parameters for base in self._bases]
        mutator = Mutator(
            parameters, self._literals, f"{in_force.vary_seed} {self._export}", in_force.vary_skip
        )
        variations = mutator.variations(max(in_force.vary_calls, len(parameters)))
        return len(variations), self._in_r(variations, settings.current().mode)

    def run(self) -> _Found:
        planned, calls = self.first_calls()
        fair = {variation: call for variation, call in calls.items() if vary_rules.is_fair(call)}
        judged = self._judged(fair)
        unvaried = {base: judged.pop(Variation(base), None) for base in range(len(self._bases))}
        # A call may have relied on state that an earlier call of its file had set up.
        sound = {base for base, found in unvaried.items() if found and found.verdict == "agrees"}
        unsound = sum(one.base not in sound for one in judged)
        judged = {one: found for one, found in judged.items() if one.base in sound}
        excuses = {
            one: self._excuse(one, found) for one, found in judged.items() if found.verdict == "differs"
        }
        kinds: dict[object, Variation] = {}
        for variation in sorted((one for one in excuses if not excuses[one]), key=self._oddness):
            kinds.setdefault(vary_rules.kind_of(judged[variation]), variation)
        differing = [self._shrunk(one, judged[one]) for one in list(kinds.values())[:_MOST_KINDS]]
        agreeing = [found for found in judged.values() if found.verdict == "agrees"]
        failed = sum(not excuse for excuse in excuses.values())
        reasons = Counter(filter(None, excuses.values()))
        reasons.update(Message("{}", one.reason) for one in judged.values() if one.verdict == "no verdict")
        reasons[Message("R warns, gives NaN or Inf, or stops by accident")] = len(calls) - len(fair)
        reasons[Message("R had no time for them, or could not start them")] = planned - len(calls)
        reasons[Message("the call that they vary does not agree on its own")] = unsound
        notes = [
            Message("Not counted, {}: {}.", Count(count, "varied call"), reason)
            for reason, count in (+reasons).most_common(_MOST_REASONS)
        ]
        return _Found(agreeing, differing, failed, [*notes, *self._notes])

    def _in_r(self, variations: Sequence[Variation], mode: str) -> dict[Variation, LoggedCall]:
        package = self._port.package
        inputs = {
            "export": self._export,
            "bases": [base.for_r() for base in self._bases],
            "plan": plan_for_r(variations),
        }
        seconds = _SECONDS_FOR_R * self._scale
        code = f"run_variations(getExportedValue(package, export), export, bases, plan, {seconds})"
        with settings.held(mode=mode, timeout=_LONGEST_WAIT * self._scale):
            log = package.log_of(f"variations of {self._export}", code, inputs, [_R_FILE])
        if log.lost or log.stopped:
            problem = "R hung or crashed on a varied call, so they are lost. Try another vary-seed."
            self._notes.append(Message(problem))
        written = log.value.node.tolist() if log.value else []
        found = {}
        for call in log.calls:
            number = int(call.change or 0)
            if call.export == self._export and 0 < number <= len(written):
                variation = variations[number - 1]
                change = self._bases[variation.base].described(variation)
                found[variation] = replace(call, change=change, code=written[number - 1])
        return found

    def _judged(self, calls: dict[Variation, LoggedCall]) -> dict[Variation, Judged]:
        """As many as the port has time for."""
        found: dict[Variation, Judged] = {}
        waiting, size, left = list(calls.items()), _FIRST_BATCH, _SECONDS_FOR_THE_PORT * self._scale
        deadline = time.monotonic() + _LONGEST_WAIT * self._scale
        while waiting and left > 0 and time.monotonic() < deadline:
            batch, waiting = waiting[:size], waiting[size:]
            replays = self._port.replay(
                Log(tuple(call for _, call in batch)), [self._export], _SECONDS_FOR_A_CALL
            )
            taken = sum(one.seconds for one in replays.values())
            left = 0 if any(one.obstacle == "stopped" for one in replays.values()) else left - taken
            size = max(_FIRST_BATCH, min(4 * size, int(left * len(batch) / max(taken, 1e-3))))
            for variation, call in batch:
                found[variation] = judging.judge(call, replays.get(call.number), self._port)
        if waiting:
            self._notes.append(Message("The port had no time for {}.", Count(len(waiting), "more call")))
        return found

    def _excuse(self, variation: Variation, judged: Judged) -> Message | None:
        base = self._bases[variation.base]
        return vary_rules.excuse(judged, variation, base.parameters, self._literals, self._port)

    def _oddness(self, variation: Variation) -> tuple[int, int, int]:
        """A difference is easiest to believe on the input that is most like the examples."""
        parameters = self._bases[variation.base].parameters
        odd = sum(vary_rules.is_unusual(edit, parameters) for edit in variation.edits)
        return odd, len(variation.edits), variation.rows is not None

    def _shrunk(self, variation: Variation, judged: Judged) -> Judged:
        """The call with the fewest edits and rows that differs in the same way. This needs a live R."""
        if settings.current().mode == "replay":
            return judged
        kind, rounds = vary_rules.kind_of(judged), iter(range(_MOST_ROUNDS))

        def first_failing(smaller: list[Variation | None]) -> int | None:
            nonlocal variation, judged
            tried = list(dict.fromkeys(filter(None, smaller)))
            if not tried or next(rounds, None) is None:
                return None
            found = self._judged(
                {one: call for one, call in self._in_r(tried, "live").items() if vary_rules.is_fair(call)}
            )
            for one in tried:
                differs = (
                    one in found and found[one].verdict == "differs" and not self._excuse(one, found[one])
                )
                if differs and vary_rules.kind_of(found[one]) == kind:
                    variation, judged = one, found[one]
                    return smaller.index(one)
            return None

        def with_edits(edits: list[Edit]) -> Variation:
            return replace(variation, edits=tuple(edits))

        def shortened(rows: list[int]) -> Variation | None:
            return with_rows(variation, rows, parameters) if len(rows) >= least_rows(parameters) else None

        parameters = self._bases[variation.base].parameters
        if variation.rows is not None and len(variation.rows) >= main_rows(parameters):
            first_failing([replace(variation, rows=None)])
        narrowed(variation.edits, lambda parts: first_failing(list(map(with_edits, parts))))
        rows = variation.rows or range(main_rows(parameters))
        narrowed(rows, lambda parts: first_failing(list(map(shortened, parts))))
        return judged
