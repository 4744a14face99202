"""What the reruns found, as hints and notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtwin.diagnose.explain.rerunning import CodeChange, Variant
from rtwin.diagnose.explain.scoring import CONVINCING, FEW_VALUES, Gain
from rtwin.message import Count, Message, Name, Words
from rtwin.results.comparison import Comparison, Hint

MOST_NAMED = 3  # other changes that give the same result, and fields
_CAUSE = "rerun"
_REPLACES_A_CALL = ("lookalike", "within", "solver", "argument")  # the kinds of change that read "if R used"


@dataclass(frozen=True)
class Cause:
    changes: Variant
    gain: Gain
    others: tuple[Variant, ...] = ()  # that give the same result


@dataclass(frozen=True)
class Explanation:
    hints: tuple[Hint, ...] = ()
    notes: tuple[Message, ...] = ()
    is_complete: bool = False  # the hints account for every difference

    def added_to(self, comparison: Comparison) -> Comparison:
        """Each hint goes to the difference in its own field, or else to the first.

        A proved cause replaces the hints that were only read from the values.
        """
        fields = [found.field for found in comparison.differences]
        places = [fields.index(hint.field) if hint.field in fields else 0 for hint in self.hints]
        differences = []
        for at, found in enumerate(comparison.differences):
            proved = [
                replace(hint, field=found.field)
                for hint, to in zip(self.hints, places, strict=True)
                if to == at
            ]
            differences.append(replace(found, hints=tuple(proved)) if proved or self.is_complete else found)
        proposals = () if self.is_complete else comparison.proposals
        return replace(comparison, differences=tuple(differences), proposals=proposals)


def explanation_of(
    causes: Sequence[Cause], doubtful: Sequence[Cause], solver: CodeChange | None, extent: Message
) -> Explanation:
    """`doubtful` may match by chance. `solver` removes most of a small gap. `extent` is what was tried."""
    hints = tuple(_hint(cause, is_alone=len(causes) == 1) for cause in causes)
    if causes and causes[-1].gain.is_whole:
        return Explanation(hints, is_complete=True)
    if causes:
        notes = [Message("The other differences are not explained. R was rerun {}.", extent)]
    elif solver or doubtful:
        notes = [Message("R was rerun {}.", extent)]
    else:
        notes = [Message("No cause was found. R was rerun {}.", extent)]
    if solver:
        notes.append(Message("R's solver stops early: most of the gap goes with {}.", _described((solver,))))
    if doubtful:
        template = "Too few values differ to tell a cause from chance. R matches them with {}."
        notes.append(Message(template, _listed([cause.changes for cause in doubtful])))
    return Explanation(hints, tuple(notes))


def _hint(cause: Cause, is_alone: bool) -> Hint:
    gain = cause.gain
    verb = Words("used" if cause.changes[0].kind in _REPLACES_A_CALL else "ran with")
    template = "Cause: if R {} {}, it would match Python in {}."
    sentences = [Message(template, verb, _described(cause.changes), _extent_of(gain, is_alone))]
    if gain.digits < CONVINCING or gain.distinct < FEW_VALUES:
        sentences.append(Message("So few values differ that this may be chance."))
    sentences += dict.fromkeys(Words(change.lookalike.why) for change in cause.changes if change.lookalike)
    # sd() calls var(), so a change within it is not another finding.
    if others := [
        one for one in cause.others if (one[0].kind, one[0].site) != ("within", cause.changes[0].site)
    ]:
        sentences.append(Message("R also matches with {}.", _listed(others)))
    fixes = dict.fromkeys(filter(None, map(_fix, cause.changes)))
    return Hint(_CAUSE, Words("\n").join([Words(" ").join(sentences), *fixes]), field=gain.cleared[0][0])


def _extent_of(gain: Gain, is_alone: bool) -> Message:
    """Such as "all 809 values of size, to 3 digits"."""
    extent = Message("all {}" if gain.cells > 1 else "{}", Count(gain.cells, "value"))
    fields = list(dict.fromkeys(field for field, kind in gain.cleared if kind == "values"))
    if fields and not (is_alone and gain.is_whole) and len(fields) == len(gain.cleared):
        named = (
            Words(", ").join(map(Name, fields)) if len(fields) <= MOST_NAMED else Count(len(fields), "field")
        )
        extent += Message(" of {}", named)
    if gain.agreed_digits:
        extent += Message(", to {}", Count(gain.agreed_digits, "digit"))
    return extent


def _fix(change: CodeChange) -> Message | None:
    row = change.lookalike
    if change.kind == "solver":
        return Message("Fix: R's solver stops early by default, so give R that setting.")
    if row is None:
        return None
    if change.kind == "within":
        fix = Message("Fix: if this step is in your code, and not in a library, {}", Words(row.fix))
    else:
        fix = Message("Fix: in Python, {}", Words(row.fix))
    return Message("{} ({}).", fix, Words("; ".join(row.imports))) if row.imports else Message("{}.", fix)


def _listed(variants: Sequence[Variant]) -> Message:
    described = list(dict.fromkeys(map(_described, variants)))
    if len(described) > MOST_NAMED:
        described[MOST_NAMED:] = [Message("{} more", Count(len(described) - MOST_NAMED))]
    return Words("; or ").join(described)


def _described(variant: Variant) -> Message:
    return Words(" and ").join(map(_with_place, variant))


def _with_place(change: CodeChange) -> Message:
    if not change.file or change.file.startswith("<"):
        return change.text
    return Message("{} at {}:{}", change.text, Name(change.file), Count(change.line))
