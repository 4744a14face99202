"""Walk back from every way in which the results differ, and choose the divergence to report."""

from collections import Counter
from dataclasses import dataclass

from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.history import History, Rows, Step, Version
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.ranking import ranked
from rtwin.diagnose.trace.suspects import Suspect
from rtwin.diagnose.trace.walk_back import walk_back


@dataclass(frozen=True)
class FirstDifference:
    path: list[Divergence]  # from a result back to the first divergence
    suspects: tuple[list[Suspect], list[Suspect]]
    affected: frozenset[Version | Rows]  # all that was made from the values that diverged, on both sides

    def explains(self, divergence: Divergence) -> bool:
        return not self.affected.isdisjoint(divergence.sides)


def first_difference(matcher: Matcher, starts: list[Divergence]) -> FirstDifference:
    """The divergence that the most differences go back to, and of those the earliest."""
    paths = [walk_back(matcher, start) for start in starts]
    affected = {id(path): _affected(matcher, path[-1]) for path in paths}
    votes = Counter(_steps(path[-1]) for path in paths)

    def score(path: list[Divergence]) -> tuple[float, int]:
        explained = sum(affected[id(path)].issuperset(other[-1].sides) for other in paths)
        return explained + votes[_steps(path[-1])] / 4, -sum(step.order for step in _steps(path[-1]))

    path = max(paths, key=score)
    return FirstDifference(path, ranked(matcher, path), affected[id(path)])


def _steps(divergence: Divergence) -> tuple[Step, ...]:
    return tuple(made.step for made in divergence.sides)


def _affected(matcher: Matcher, divergence: Divergence) -> frozenset[Version | Rows]:
    found: set[Version | Rows] = set(divergence.sides)
    for history in matcher.histories:
        _spread(history, found)
    return frozenset(found)


def _spread(history: History, found: set[Version | Rows]) -> None:
    for step in history.steps:
        new_rows = [table.rows for table in step.tables if table.rows.step is step]
        everything: list[Version | Rows] = [*new_rows, *step.made]
        for made in everything:
            sources = [source for use in made.uses for source in (use.version, use.rows)]
            if not found.isdisjoint([*sources, made.parent if isinstance(made, Rows) else None]):
                found.add(made)
