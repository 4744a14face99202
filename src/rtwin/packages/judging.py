"""The verdict on one logged call."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rtwin.agreement.verdict import NothingToCompare
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words, message_of
from rtwin.packages import outcomes
from rtwin.packages.log import Data, Exported, LinearFit, LoggedCall, LoggedOutcome
from rtwin.packages.outcomes import Answer, Comparing, NoEvidence
from rtwin.packages.pair import FunctionOptions
from rtwin.packages.port import Port, Replayed, handles_in
from rtwin.packages.result_fields import comparable, data_arguments, field_at, left_out_of
from rtwin.results.comparison import Alignment, Comparison, Quantity
from rtwin.results.describe import BARE
from rtwin.results.proposal import NoVerdict, Proposal
from rtwin.strict import compare_strictly

# "not compared" is for a call that cannot say anything about the port. "no verdict" is for one that might
# have shown a fault, so it keeps the function from agreeing.
CallVerdict = Literal["agrees", "differs", "no verdict", "not compared"]

_FORMS = {
    "text": Message("the port stops on factors, so it was given text"),
    "scalar": Message("the port stops on an array of one value, so it was given a scalar"),
    "array": Message("the port stops on a scalar, so it was given an array"),
    "floats": Message("the port stops on integers or logical values, so it was given floats"),
    "integers": Message("the port stops on floats, so whole numbers were given as integers"),
    "arrays": Message("the port stops on pandas objects, so it was given arrays"),
    "lists": Message("the port stops on arrays, so it was given lists"),
}
# As R/watched.R names them. Any other option matters only to code that asks for it.
_READ_BY_R_ITSELF = ("digits", "scipen", "OutDec", "na.action", "contrasts", "the time zone", "the locale")
_FORMULA_ERRORS = ("PatsyError", "FactorEvaluationError")


@dataclass(frozen=True)
class Judged:
    call: LoggedCall
    replayed: Replayed | None
    verdict: CallVerdict
    comparison: Comparison | None = None
    reason: str = ""  # where it neither agrees nor differs
    doubt: str = ""  # why a difference would prove nothing
    proposals: tuple[Proposal, ...] = ()  # if it was judged with a diagnosis

    @property
    def is_evidence(self) -> bool:
        """Whether it agrees in values. A port that raises on every input would agree with R's errors."""
        return (
            self.verdict == "agrees" and self.comparison is not None and outcomes.has_values(self.comparison)
        )


def judge_all(
    calls: Iterable[LoggedCall],
    replays: Mapping[int, Replayed],
    port: Port,
    exports: Iterable[str],
    options: Mapping[str, FunctionOptions] | None = None,
) -> dict[str, list[Judged]]:
    """The distinct calls of each of these exports, with their verdicts."""
    options = port.options if options is None else options
    found: dict[str, list[Judged]] = {export: [] for export in exports}
    seen: set[object] = set()
    failed_setters: dict[str, LoggedCall] = {}  # the first of each file
    for call in calls:
        replayed = replays.get(call.number)
        identity = _identity(call, replayed)
        if call.export in found and identity not in seen:
            seen.add(identity)
            judged = judge(call, replayed, port, options.get(call.export))
            found[call.export].append(_with_doubt(judged, _doubt(call, failed_setters.get(call.place), port)))
        is_setter = call.changes_state and isinstance(call.callee, Exported) and call.outcome.error is None
        if is_setter and not (replayed and replayed.answer and replayed.answer.error is None):
            failed_setters.setdefault(call.place, call)
    return found


def _identity(call: LoggedCall, replayed: Replayed | None) -> object:
    """Equal for two calls with the same arguments and the same answers."""
    in_python = replayed and (replayed.content, replayed.obstacle, replayed.answer and replayed.answer.error)
    what = call.code if call.obstacle else call.arguments
    return call.export, call.callee, call.is_inner, what, call.outcome.value, call.outcome.error, in_python


def _doubt(call: LoggedCall, failed_setter: LoggedCall | None, port: Port) -> Message:
    """Why the two sides may not have been in the same state."""
    export = port.package.exports.get(call.export)
    may_read_state = export is None or export.reads_state or any(handles_in(call))
    if changed := [name for name in call.surroundings if may_read_state or name in _READ_BY_R_ITSELF]:
        return Message("R's test had changed {}", Message(", ").join(map(Name, changed)))
    if failed_setter and failed_setter.export != call.export and may_read_state:
        text = "the port did not make an earlier call of {}, which changes state"
        return Message(text, Name(failed_setter.export))
    return Message()


def _with_doubt(judged: Judged, doubt: str) -> Judged:
    if not doubt:
        return judged
    if judged.verdict != "differs":
        return replace(judged, doubt=doubt)
    return replace(
        judged, verdict="no verdict", reason=Message("the answers differ, but {}", doubt), doubt=doubt
    )


def judged_again(judged: Judged, port: Port, options: FunctionOptions) -> Judged:
    """Under other keywords of `compare`."""
    return _with_doubt(judge(judged.call, judged.replayed, port, options), judged.doubt)


def judge(
    call: LoggedCall,
    replayed: Replayed | None,
    port: Port,
    options: FunctionOptions | None = None,
    comparing: Comparing = compare_strictly,
) -> Judged:
    options = options or port.options.get(call.export) or FunctionOptions()
    if reason := call.obstacle or call.not_compared:
        return Judged(call, replayed, "not compared", reason=reason)
    assert replayed is not None
    try:
        found = _comparison(call, replayed, port, options, comparing)
    except (NoEvidence, NothingToCompare) as error:
        return Judged(call, replayed, "not compared", reason=message_of(error))
    except NoVerdict as error:
        return Judged(call, replayed, "no verdict", reason=error.reason, proposals=error.proposals)
    except RtwinError as error:
        return Judged(call, replayed, "no verdict", reason=message_of(error))
    if replayed.form.name in _FORMS:
        note = Alignment(outcomes.FIELD, "conversion", _FORMS[replayed.form.name])
        found = replace(found, alignments=(note, *found.alignments))
    if not found.known:  # A known difference need not show in every call.
        found = replace(found, differences=tuple(one for one in found.differences if one.kind != "known"))
    return Judged(call, replayed, "agrees" if found.agrees else "differs", found, proposals=found.proposals)


def _comparison(
    call: LoggedCall, replayed: Replayed, port: Port, options: FunctionOptions, comparing: Comparing
) -> Comparison:
    outcome, in_python = call.outcome, replayed.answer
    if in_python is None:
        return _obstacle(call, replayed, port, options)
    left_out = dict(left_out_of(call))
    takes_fit = any(isinstance(argument, LinearFit) for _, argument in call.arguments)
    if takes_fit and (in_python.error or "").startswith(_FORMULA_ERRORS):
        raise RtwinError(Message("the port's copy of R's fit cannot apply its formula to new data"))
    if outcome.error is not None or in_python.error is not None:
        in_r = Answer(None, outcome.error, outcome.warning)
        return outcomes.compare_answers(in_r, in_python, tuple, {})
    if _loses_na_level(call):
        raise NoEvidence(Message("it takes a factor with NA as a level, which pandas cannot hold"))
    if () in left_out:
        raise NoEvidence(left_out[()])
    if (numbers := _identical_numbers(outcome, in_python)) and not options.compare:
        return Comparison(Count(numbers, "value"), (Quantity(BARE, "agrees", numbers),))
    in_r, python_value, keywords = comparable(call, in_python.value, {**port.pair.compare, **options.compare})
    found = outcomes.compare_answers(
        Answer(in_r, None, outcome.warning),
        replace(in_python, value=python_value),
        lambda: data_arguments(call),
        {**keywords, "check_fields": False, "check_renames": False},
        comparing,
    )
    return outcomes.with_reasons(found, {field_at(path): reason for path, reason in left_out.items()})


def _loses_na_level(call: LoggedCall) -> bool:
    """Whether the result may show what the port could not be given."""
    if not any(isinstance(value, Data) and value.has_na_level for _, value in call.arguments):
        return False
    assert call.outcome.value
    return any(node.attributes.keys() & {"levels", "dimnames"} for node in call.outcome.value.node.walk())


def _identical_numbers(in_r: LoggedOutcome, in_python: Answer) -> int:
    """How many there are, if both gave the same bare numbers and no warning. `compare` takes far longer."""
    numbers, value = in_r.value and in_r.value.numbers, in_python.value
    is_bare = isinstance(value, float) or (
        type(value) is np.ndarray and value.dtype == float and value.ndim == 1
    )
    if not (numbers and is_bare) or in_r.warning or in_python.warning:
        return 0
    return len(numbers) if numbers == np.atleast_1d(value).tolist() else 0


def _obstacle(call: LoggedCall, replayed: Replayed, port: Port, options: FunctionOptions) -> Comparison:
    match replayed.obstacle:
        case "no function":
            what = Name(field_at(call.callee.path)) if call.callee.path else Message("its result")
            return outcomes.unlike(Message("{} is a function only in R", what))
        case "parameters":
            if call.outcome.error is not None:
                raise NoEvidence(Message("R stops with an error, and the port cannot take the arguments"))
            binding = port.binding(call, replayed, options)
            if lacking := binding.lacking():
                problem = Message("the port has no parameter for {}", Message(", ").join(map(Name, lacking)))
            else:
                unfilled = Message(", ").join(map(Name, binding.unfilled()))
                problem = Message("the port requires {}, which R's call does not give", unfilled)
            if call.is_inner:  # The package's own calls may use parameters that are not meant for users.
                raise NoEvidence(problem)
            return outcomes.unlike(problem)
        case "not made":
            raise NoEvidence(Message("it needs a function or an object that the port did not make"))
        case "callback":
            raise RtwinError(
                Message("the port calls the function that it was given on values that R did not")
            )
        case "echo":
            raise NoEvidence(
                Message("the port returns the function that it was given, whose answers are R's")
            )
        case "unconverted":
            raise NoEvidence(replayed.reason)
        case "cannot hand":
            raise RtwinError(Words(replayed.reason))
    raise RtwinError(replayed.reason)
