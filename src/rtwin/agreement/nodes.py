"""The parts into which two values are paired."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from rtwin.agreement.columns import Column
from rtwin.agreement.display import renamings
from rtwin.agreement.grid import Grid
from rtwin.agreement.options import Rules
from rtwin.errors import RtwinError
from rtwin.results.comparison import Alignment, NotCompared
from rtwin.results.describe import BARE
from rtwin.values import Field, Pairing


class Place(NamedTuple):
    """The way to a part, by R's names and by Python's."""

    path: tuple[str, ...] = ()
    python_path: tuple[str, ...] = ()
    whole: str = BARE  # what the empty path is called

    @property
    def field(self) -> str:
        return (self.path and _join(self.path)) or self.whole

    def child(self, name: Any, python_name: Any = None) -> "Place":
        other = name if python_name is None else python_name
        return Place((*self.path, str(name)), (*self.python_path, str(other)))

    def item(self, at: int) -> "Place":
        return self.child(f"[{at}]")

    def and_above(self) -> Iterator["Place"]:
        yield self
        for end in reversed(range(1, len(self.path))):
            yield Place(self.path[:end], self.python_path[:end])

    def spellings(self) -> list[str]:
        """Every ending of either path, the shortest first."""
        if not self.path:
            return [self.whole]
        starts = reversed(range(len(self.path)))
        return [_join(path[start:]) for start in starts for path in (self.python_path, self.path)]


def _join(path: tuple[str, ...]) -> str:
    if len(path) == 1:
        return path[0]
    return "".join(part if at == 0 or part.startswith("[") else f".{part}" for at, part in enumerate(path))


@dataclass(frozen=True)
class Mismatch:
    """Two parts that cannot be set side by side, or a part on one side only."""

    place: Place
    kind: Literal["names", "shape", "type"]
    summary: str
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Unusable:
    """A part that is an error unless it is left out. With an `excuse`, it is one only if it is asked for."""

    place: Place
    error: RtwinError
    excuse: str | None = None


class ColumnPair(NamedTuple):
    """A column of each table."""

    place: Place
    r: int
    python: int


@dataclass(slots=True)
class Table:
    """Two array-likes. With no `children` they are vectors or unlabelled arrays, and one field."""

    place: Place
    r: Grid
    python: Grid
    field: Field | None = None
    children: tuple[ColumnPair | Mismatch, ...] = ()
    key: tuple[ColumnPair, ...] = ()
    key_from: Literal["user", "index", "terms"] | None = None
    terms: tuple[ColumnPair, ...] = ()  # the columns that hold a model's terms
    alignments: tuple[Alignment, ...] = ()
    where: Callable[[int], str] | None = None  # the place of each cell, if they were pooled from many


class Part(NamedTuple):
    """A field of a table. `at` is its column in R's, or None if it is all of an array."""

    field: str
    rules: Rules
    r: Column
    python: Column
    at: int | None = 0

    def along(self, align: Callable[[Column, Column], tuple[Column, Column]]) -> "Part":
        return Part(self.field, self.rules, *align(self.r, self.python), self.at)

    def matrices(self, table_width: int) -> tuple[Any, Any]:
        width = table_width if self.at is None else 1
        return self.r.plain().reshape(-1, width), self.python.plain().reshape(-1, width)


@dataclass(frozen=True)
class Group:
    """A named list, an unnamed list or a model."""

    place: Place
    children: tuple["Paired", ...]
    alignments: tuple[Alignment, ...] = ()
    not_compared: tuple[NotCompared, ...] = ()
    items: tuple[list[Any], list[Any]] | None = None  # of an unnamed list
    as_vectors: Callable[[], tuple[pd.Series, pd.Series]] | None = None  # of a named vector taken apart
    labelled: bool = False  # the children are named by a vector's labels, which may be data
    pairing: Pairing | None = None


Paired = Mismatch | Unusable | Table | Group


def names_matched(place: Place, renamed: tuple[tuple[Any, Any], ...]) -> tuple[Alignment, ...]:
    return (Alignment(place.field, "names", "names matched", renamings(renamed)),) if renamed else ()


def descend(node: Paired | ColumnPair) -> Iterator[Paired | ColumnPair]:
    """The node, and all below it."""
    yield node
    if isinstance(node, Group | Table):
        for child in node.children:
            yield from descend(child)
