"""Which change to try first, which match to believe, and which of several to report."""

from collections.abc import Sequence
from pathlib import Path

from rtwin.diagnose.explain.explanation import Cause
from rtwin.diagnose.explain.rerunning import SUGGESTED, CodeChange
from rtwin.diagnose.explain.scoring import CONVINCING, FEW_VALUES

# Of several changes that give the same, the kind that comes first here makes the plainest hint.
KINDS = ("lookalike", "within", "option", "solver", "argument", "default", "edit", "number")
# They are tried in another order, since a call has few edits and many arguments.
_TURNS = ("lookalike", "within", "option", "default", "edit", "solver", "argument", "number")


def in_order(
    changes: list[CodeChange], fields: set[str], suspects: Sequence[tuple[Path, int]]
) -> list[CodeChange]:
    """First come lookalikes, the last statement, the suspects, and those that name a differing field."""
    names = fields | {part for field in fields for part in field.split(".")}
    placed = [change for change in changes if change.file]
    focus = {(change.file, change.statement) for change in placed if not names.isdisjoint(change.names)}
    focus |= {(change.file, change.statement) for change in placed[-1:]}

    def urgency(change: CodeChange) -> tuple[bool, bool, int, int]:
        is_suspected = any(
            Path(change.file).name == file.name and line in change.statement for file, line in suspects
        )
        is_likely = (
            change.kind in ("lookalike", "within", "option") or (change.file, change.statement) in focus
        )
        return not is_suspected, not is_likely, _TURNS.index(change.kind), -change.statement.start

    return sorted(changes, key=urgency)


def is_believed(cause: Cause) -> bool:
    """On thin evidence, only a whole match by one change of a likely kind is reported, and with a warning."""
    gained = cause.gain
    if not gained.is_whole:
        return gained.digits >= CONVINCING and gained.distinct >= FEW_VALUES
    likely = len(cause.changes) == 1 and cause.changes[0].kind in (*SUGGESTED, "default")
    return gained.digits >= CONVINCING or (likely and not gained.agreed_digits)


def rank(cause: Cause) -> tuple[bool, int, float, int]:
    """Lower is better. The first three say how much a cause explains."""
    gained = cause.gain
    closeness = -(gained.agreed_digits or float("inf"))
    return not gained.is_whole, -len(gained.cleared), closeness, KINDS.index(cause.changes[0].kind)
