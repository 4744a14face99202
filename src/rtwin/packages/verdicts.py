"""The result of one export, from the verdicts on its calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtwin.diagnose.comparing import compare_and_diagnose
from rtwin.message import Count, Message, Name, Words
from rtwin.packages import judging, outcomes, result_fields
from rtwin.packages.judging import Judged
from rtwin.packages.log import Data, Handle, LoggedCall
from rtwin.packages.pair import FunctionOptions
from rtwin.packages.pasting import Paster
from rtwin.packages.port import Port, handles_in
from rtwin.results.comparison import Comparison, Difference, NotCompared, Quantity
from rtwin.results.describe import BARE, WHOLE
from rtwin.results.journal import Check, FailingCall

_MOST_REASONS = 5  # lines on the calls that were not compared


def results_of(export: str, judged: Sequence[Judged], port: Port, paster: Paster) -> list[Check]:
    """The export's result. Inner calls that do not agree are a second one, if there are other calls."""
    options = port.options.get(export) or FunctionOptions()
    outer, inner = split(judged, options)
    first = _result(Name(export), outer, port, paster)
    notes = [*first.notes, *_by_position(outer, port, options)]
    if outer and outer[0].call.is_inner:
        notes.append(Message("Only calls that the package itself makes could be compared."))
    failing = sum(one.verdict in ("differs", "no verdict") for one in inner)
    if failing and not first.passed:
        notes.append(Message("Also failing: {} that the package itself makes.", Count(failing, "call")))
    elif failing:
        second = _result(Message("{} (inner calls)", Name(export)), inner, port, paster)
        advice = Message(
            "To leave these out, set functions.{}.inner = false in the pair's table.", Name(export)
        )
        return [replace(first, notes=tuple(notes)), replace(second, notes=(*second.notes, advice))]
    if agreeing := sum(one.verdict == "agrees" for one in inner):
        notes.append(Message("Also agreeing: {} that the package itself makes.", Count(agreeing, "call")))
    return [replace(first, notes=tuple(notes))]


def split(judged: Sequence[Judged], options: FunctionOptions) -> tuple[list[Judged], list[Judged]]:
    """The calls that decide the export's result, and the inner calls that are reported apart."""
    outer = [one for one in judged if not one.call.is_inner]
    inner = [one for one in judged if one.call.is_inner and options.inner]
    if any(map(_decides, outer)) or not any(map(_decides, inner)):
        return (outer, inner) if outer else (inner, [])
    return [*inner, *outer], []


def _decides(judged: Judged) -> bool:
    return judged.is_evidence or judged.verdict in ("differs", "no verdict")


def not_ported(export: str, calls: Sequence[LoggedCall]) -> Check:
    number = sum(call.export == export for call in calls)
    note = Message("R's examples and tests make {} of it", Count(number, "call"))
    return Check(Name(export), None, no_verdict="not ported", notes=(note,))


def _result(name: Message, judged: Sequence[Judged], port: Port, paster: Paster) -> Check:
    compared = [one for one in judged if one.verdict in ("agrees", "differs")]
    differing = differing_in(judged)
    if differing and not _returns_nothing(differing, judged):
        found = diagnosed(differing[0], port)
        scope = Message("{} of {}", Count(len(differing)), Count(len(compared), "call"))
        failing = tuple(_failing(one, paster) for one in differing)
        notes = (*_own_objects(differing[0], paster), *_not_compared(judged))
        return Check(name, replace(found, scope=scope), notes=notes, failing_calls=failing)
    if undecided := [one for one in judged if one.verdict == "no verdict"]:
        reason = Message(
            "{} of {}: {}", Count(len(undecided)), Count(len(judged), "call"), undecided[0].reason
        )
        failing = tuple(_failing(one, paster) for one in undecided)
        return Check(name, None, reason, no_verdict="not understood", failing_calls=failing)
    if not any(one.is_evidence for one in judged):
        return Check(
            name, None, _why_no_case(judged), no_verdict="no case", notes=tuple(_not_compared(judged))[1:]
        )
    if uncalled := uncalled_functions(judged, port.options.get(judged[0].call.export)):
        problem = (
            "The rest agrees, but no example or test calls these functions in its result: {}. "
            "Add your own calls under `calls` in the pair's table."
        )
        return Check(
            name, None, Message(problem, Message(", ").join(map(Name, uncalled))), no_verdict="no case"
        )
    found = _in_all([one.comparison for one in compared if one.comparison is not None])
    return Check(name, _with_stale_known(found, judged, port), notes=tuple(_not_compared(judged)))


def _returns_nothing(differing: Sequence[Judged], judged: Sequence[Judged]) -> bool:
    """Whether R only prints, draws or sets something. Then it does not matter what the port returns."""
    values = (one.call.outcome.value for one in judged)
    is_null = all(value is None or value.node.type == "null" for value in values)
    answers = (one.replayed and one.replayed.answer for one in differing)
    has_run = all(answer and answer.error is None for answer in answers)
    return is_null and has_run and all(one.call.outcome.error is None for one in differing)


def _why_no_case(judged: Sequence[Judged]) -> str:
    if not judged:
        return Message("No example or test calls it. Add your own under `calls` in the pair's table.")
    if any(one.verdict == "differs" for one in judged):
        return Message("R returns nothing.")
    values = [one.call.outcome for one in judged if not one.call.outcome.error]
    if values and all(() in outcome.functions for outcome in values):
        return Message("No example or test calls the function that it returns.")
    return next(_not_compared(judged), Message("Each call stops with an error, or gives an empty result."))


def uncalled_functions(judged: Sequence[Judged], options: FunctionOptions | None) -> list[str]:
    """The members of its results that are functions, were never called, and are not ignored."""
    called = {
        one.call.callee.path
        for one in judged
        if isinstance(one.call.callee, Handle) and one.verdict == "agrees"
    }
    ignored = outcomes.with_ignored(options.compare if options else {}, ()).get("ignore", ())
    paths = dict.fromkeys(
        path for one in judged for path in one.call.outcome.functions if path and path not in called
    )
    return [
        result_fields.field_at(path)
        for path in paths
        if not {result_fields.field_at(path), *path} & {*ignored}
    ]


def differing_in(judged: Sequence[Judged]) -> list[Judged]:
    return sorted((one for one in judged if one.verdict == "differs"), key=_weight)


def _weight(judged: Judged) -> tuple[bool, int]:
    """A wrong number comes before a wrong label, and then a small call before a large one."""
    assert judged.comparison is not None
    has_wrong_number = any(one.status == "differs" and one.worst_gap for one in judged.comparison.quantities)
    sizes = (value.node.size() if isinstance(value, Data) else 0 for _, value in judged.call.arguments)
    return not has_wrong_number, sum(sizes)


def diagnosed(judged: Judged, port: Port) -> Comparison:
    """With hints. What to paste is worked out over all the calls, in proposals.py."""
    found = judging.judge(judged.call, judged.replayed, port, comparing=compare_and_diagnose).comparison
    assert found is not None
    return replace(found, proposals=())


def _failing(judged: Judged, paster: Paster) -> FailingCall:
    call, answer = judged.call, judged.replayed and judged.replayed.answer
    origin = Message("from {}", Name(call.place))
    if call.change:
        origin = Message("found by the search, with {}", call.change)
    summary = judged.reason
    if judged.verdict == "differs" and judged.comparison is not None:
        summary = _summary(judged.comparison.differences)
    python_code, test = paster.code_of(judged)
    return FailingCall(
        origin, summary, paster.r_code_of(call), python_code, test, answer.traceback if answer else ""
    )


def _summary(differences: Sequence[Difference]) -> Message:
    """The same for calls that differ in the same way."""
    if differences[0].field is outcomes.FIELD:
        return Message("{}", differences[0].summary)
    fields = dict.fromkeys(one.field for one in differences if one.field not in (BARE, WHOLE))
    if not fields:
        is_in_values = differences[0].kind in ("values", "missing")
        return Message("the values differ") if is_in_values else Message("the results differ in form")
    verb = Words("differs" if len(fields) == 1 else "differ")
    return Message("{} {}", Message(", ").join(map(Name, fields)), verb)


def _own_objects(judged: Judged, paster: Paster) -> Iterator[Message]:
    makers = (paster.calls[handle.call].export for handle in handles_in(judged.call) if handle.data is None)
    for maker in dict.fromkeys(makers):
        if maker != judged.call.export and judged.replayed and judged.replayed.answer:
            yield Message(
                "The port was given its own result of {}, so a fault there shows here too.", Name(maker)
            )


def _not_compared(judged: Sequence[Judged]) -> Iterator[Message]:
    reasons = Counter(
        one.reason
        for one in judged
        if one.verdict in ("not compared", "no verdict")
        and not (one.call.outcome.functions and one.replayed and one.replayed.answer)
    )
    for reason, number in reasons.most_common(_MOST_REASONS):
        yield Message("Not compared, {}: {}", Count(number, "call"), reason)


def _by_position(judged: Sequence[Judged], port: Port, options: FunctionOptions) -> Iterator[Message]:
    direct = (one for one in judged if one.replayed and one.replayed.signature and one.call.is_plain)
    if (first := next(direct, None)) and first.replayed:
        for in_r, in_python in port.binding(first.call, first.replayed, options).by_position.items():
            yield Message("R's argument {} was given as {}, by its position.", Name(in_r), Name(in_python))


def _with_stale_known(found: Comparison, judged: Sequence[Judged], port: Port) -> Comparison:
    options = port.options.get(judged[0].call.export)
    known = {**port.pair.compare, **(options.compare if options else {})}.get("known")
    if not known or found.known:
        return found
    summary = Message("the known difference is gone; take it out of known")
    return replace(found, differences=tuple(Difference(Name(field), "known", summary) for field in known))


def _in_all(comparisons: Sequence[Comparison]) -> Comparison:
    """Many agreeing comparisons as one, with the worst gap of any."""
    quantities = [quantity for one in comparisons for quantity in one.quantities]
    worst = max(quantities, key=lambda quantity: quantity.worst_relative_gap)
    total = Quantity(
        Words("results"),
        "agrees",
        cells=sum(quantity.cells for quantity in quantities),
        by_atol=sum(quantity.by_atol for quantity in quantities),
        rtol=worst.rtol,
        atol=worst.atol,
        worst_gap=worst.worst_gap,
        worst_relative_gap=worst.worst_relative_gap,
    )
    not_compared: dict[str, NotCompared] = {
        one.field: one for each in comparisons for one in each.not_compared
    }
    return Comparison(
        Message("{}, {}", Count(len(comparisons), "call"), Count(total.cells, "value")),
        (total,),
        alignments=tuple(
            {(one.kind, one.text): one for each in comparisons for one in each.alignments}.values()
        ),
        known=tuple({one.field: one for each in comparisons for one in each.known}.values()),
        not_compared=tuple(not_compared.values()),
    )
