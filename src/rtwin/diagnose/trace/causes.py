"""Of the ways back from every difference, the one to name."""

from collections import Counter
from dataclasses import dataclass

from rtwin.diagnose.trace.descent import descend
from rtwin.diagnose.trace.history import History, Rows, Step, Version
from rtwin.diagnose.trace.matching import Matcher
from rtwin.diagnose.trace.partings import Parting
from rtwin.diagnose.trace.ranking import ranked
from rtwin.diagnose.trace.suspects import Suspect


@dataclass(frozen=True)
class Cause:
    way: list[Parting]  # from a result back to the first parting
    suspects: tuple[list[Suspect], list[Suspect]]
    affected: frozenset[Version | Rows]  # all that was made from what parted, on both sides

    def explains(self, parting: Parting) -> bool:
        return not self.affected.isdisjoint(parting.sides)


def first_cause(matcher: Matcher, starts: list[Parting]) -> Cause:
    """The parting that the most differences go back to, and of those the earliest."""
    ways = [descend(matcher, start) for start in starts]
    affected = {id(way): _affected(matcher, way[-1]) for way in ways}
    votes = Counter(_steps(way[-1]) for way in ways)

    def merit(way: list[Parting]) -> tuple[float, int]:
        explained = sum(affected[id(way)].issuperset(other[-1].sides) for other in ways)
        return explained + votes[_steps(way[-1])] / 4, -sum(step.order for step in _steps(way[-1]))

    way = max(ways, key=merit)
    return Cause(way, ranked(matcher, way), affected[id(way)])


def _steps(parting: Parting) -> tuple[Step, ...]:
    return tuple(made.step for made in parting.sides)


def _affected(matcher: Matcher, parting: Parting) -> frozenset[Version | Rows]:
    found: set[Version | Rows] = set(parting.sides)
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
