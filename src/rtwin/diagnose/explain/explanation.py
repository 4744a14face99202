"""What the reruns found, as hints and notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtwin.diagnose.explain.rerunning import OF_OUR_WORDS, Change, Variant
from rtwin.diagnose.explain.scoring import CONVINCING, FEW_VALUES, Gain
from rtwin.results import confidential
from rtwin.results.comparison import Comparison, Hint
from rtwin.results.describe import count

MOST_NAMED = 3  # other changes that give the same, and fields
# One ratio can have several causes: 365.25/365 is also n/(n-1). So these hints give way to a rerun's.
READ_FROM_A_RATIO = ("ddof", "mad", "log_base")


@dataclass(frozen=True)
class Cause:
    changes: Variant
    gain: Gain
    others: tuple[Variant, ...] = ()  # that give the same result


@dataclass(frozen=True)
class Explanation:
    hints: tuple[Hint, ...] = ()
    notes: tuple[str, ...] = ()  # they hold no data

    def added_to(self, comparison: Comparison) -> Comparison:
        """Each hint goes to the difference in its own field, or else to the first."""
        fields = [found.field for found in comparison.differences]
        places = [fields.index(hint.field) if hint.field in fields else 0 for hint in self.hints]
        differences = []
        for at, found in enumerate(comparison.differences):
            own = [
                replace(hint, field=found.field)
                for hint, to in zip(self.hints, places, strict=True)
                if to == at
            ]
            kept = (hint for hint in found.hints if not (own and hint.cause in READ_FROM_A_RATIO))
            differences.append(replace(found, hints=(*kept, *own)))
        return replace(comparison, differences=tuple(differences))


def worded(
    causes: Sequence[Cause], leads: Sequence[Cause], solver: Change | None, extent: str
) -> Explanation:
    """`solver` removes most of a small gap, and `extent` says how far the search went."""
    hints = tuple(_hint(cause, is_alone=len(causes) == 1) for cause in causes)
    if causes and causes[-1].gain.is_whole:
        return Explanation(hints)
    notes = [f"reruns of R found no {'further ' * bool(causes)}cause {extent}"]
    if solver:
        notes.append(f"R's solver stops early: most of the gap goes with {_spelled_change(solver)}")
    if leads:
        listed = _listed([lead.changes for lead in leads])
        notes.append(f"too few values differ to tell a cause from chance; R matches them with {listed}")
    return Explanation(hints, tuple(notes))


def _hint(cause: Cause, is_alone: bool) -> Hint:
    gain = cause.gain
    cells = f"all {gain.cells:,} cells" if gain.cells > 1 else "1 cell"
    fields = list(dict.fromkeys(field for field, kind in gain.faults if kind == "values"))
    if fields and not (is_alone and gain.is_whole) and len(fields) == len(gain.faults):
        cells += (
            f" of {', '.join(fields)}" if len(fields) <= MOST_NAMED else f" of {count(len(fields), 'field')}"
        )
    if gain.agreed_digits:
        cells += f" to {count(gain.agreed_digits, 'digit')}"
    sentences = [f"R gives Python's answer, in {cells}, with {_spelled(cause.changes)}"]
    if gain.digits < CONVINCING or gain.distinct < FEW_VALUES:
        sentences.append("So few values differ that this may be chance")
    for mend in dict.fromkeys(filter(None, map(_mend, cause.changes))):
        confidential.learn(typed=mend)
        sentences.append(mend)
    # A number that was solved for matches at several lengths, which are one finding.
    if others := [other for other in cause.others if other[0].number != cause.changes[0].number]:
        sentences.append(f"The same comes of {_listed(others)}")
    return Hint("rerun", ". ".join(sentences), field=gain.faults[0][0])


def _mend(change: Change) -> str | None:
    row = change.lookalike
    if change.kind == "solver":
        return "By default R's solver stops early, so give R that setting"
    if row is None:
        return None
    if change.kind == "within":
        return (
            f"{row.why} The step may be inside Python's library too. If it is yours, write as in {row.right}"
        )
    return f"{row.why} To follow R, write as in {row.right}"


def _listed(variants: Sequence[Variant]) -> str:
    spelled = list(dict.fromkeys(map(_spelled, variants)))
    more = len(spelled) - MOST_NAMED
    return "; or ".join(spelled[:MOST_NAMED]) + (f"; or {more:,} more" if more > 0 else "")


def _spelled(variant: Variant) -> str:
    return " and ".join(map(_spelled_change, variant))


def _spelled_change(change: Change) -> str:
    text = change.text
    if change.kind == "solve":  # the number was read from the data
        text = text.replace("{}", confidential.data(f"{change.value:.10g}", "another number"), 1)
    elif change.kind in OF_OUR_WORDS:
        confidential.learn(typed=text)
    return (
        f"{text} at {change.file}:{change.line}" if change.file and not change.file.startswith("<") else text
    )
