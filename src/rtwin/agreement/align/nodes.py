"""The parts into which two values are paired."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from rtwin.agreement.display import renamings
from rtwin.agreement.forms.columns import Column
from rtwin.agreement.forms.grid import Grid
from rtwin.agreement.options import Rules
from rtwin.errors import RtwinError
from rtwin.labels import Renames
from rtwin.message import Message, Name, Part, Words
from rtwin.results.comparison import Alignment, NotCompared
from rtwin.results.describe import BARE
from rtwin.values import Field, Pairing

_DOT = Part("words", ".")


class Place(NamedTuple):
    """The path to a part, by R's names and by Python's. A step that is a `Message` is rtwin's own word."""

    path: tuple[str, ...] = ()
    python_path: tuple[str, ...] = ()
    whole: Message = BARE  # what the empty path is called

    @property
    def field(self) -> Message:
        parts: list[Part] = []
        for step in self.path:
            if parts and not step.startswith("["):
                parts.append(_DOT)
            parts += step.parts if isinstance(step, Message) else [Part("name", step)]
        return (parts and Message.from_parts(parts)) or self.whole

    def child(self, name: Any, python_name: Any = None) -> "Place":
        step = name if isinstance(name, Message) else str(name)
        return Place(
            (*self.path, step), (*self.python_path, step if python_name is None else str(python_name))
        )

    def item(self, at: int) -> "Place":
        return self.child(Words(f"[{at}]"))

    def column(self, at: int) -> "Place":
        return self.child(Words(f"[:, {at}]"))

    def and_above(self) -> Iterator["Place"]:
        yield self
        for end in reversed(range(1, len(self.path))):
            yield Place(self.path[:end], self.python_path[:end])

    def names(self) -> list[str]:
        """The names by which an option may call it: every ending of either path, the shortest first."""
        if not self.path:
            return [self.whole]
        starts = reversed(range(len(self.path)))
        return [_join(path[start:]) for start in starts for path in (self.python_path, self.path)]


def _join(path: tuple[str, ...]) -> str:
    if len(path) == 1:
        return path[0]
    return "".join(part if at == 0 or part.startswith("[") else f".{part}" for at, part in enumerate(path))


class Lone(NamedTuple):
    """A column or member that only one side has."""

    language: str
    name: Any
    value: Any
    is_label: bool = False  # it is named by a vector's label, which may be data


@dataclass(frozen=True)
class Mismatch:
    """Two parts that cannot be set side by side, or a part on one side only."""

    place: Place
    kind: Literal["names", "shape", "type"]
    summary: Message
    examples: tuple[str, ...] = ()
    lone: Lone | None = None

    @classmethod
    def of_lone(cls, parent: Place, lone: Lone) -> "Mismatch":
        return cls(
            parent.child(lone.name), "names", Message("only {} has it", Words(lone.language)), lone=lone
        )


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
    key: tuple[ColumnPair, ...] = ()  # the user's key, or else `labels`
    has_given_key: bool = False
    labels: tuple[ColumnPair, ...] = ()  # the columns that were one side's row labels
    alignments: tuple[Alignment, ...] = ()
    # If the cells were pooled from many items: the place of each, and the default atol of them all.
    where: Callable[[int], str] | None = None
    pooled_atol: Callable[[], Any] | None = None

    @property
    def pairs(self) -> list[ColumnPair]:
        return [child for child in self.children if isinstance(child, ColumnPair)]


class TableField(NamedTuple):
    """One field of a table. `at` is its column in R's table, or None if it is all of an array."""

    place: Place
    rules: Rules
    r: Column
    python: Column
    at: int | None = 0

    def matrices(self, table_width: int) -> tuple[Any, Any]:
        width = table_width if self.at is None else 1
        return self.r.plain().reshape(-1, width), self.python.plain().reshape(-1, width)


@dataclass(frozen=True)
class Branch:
    """A named list, an unnamed list or a model."""

    place: Place
    children: tuple["Paired", ...]
    alignments: tuple[Alignment, ...] = ()
    not_compared: tuple[NotCompared, ...] = ()
    items: tuple[list[Any], list[Any]] | None = None  # of an unnamed list
    as_vectors: Callable[[], tuple[pd.Series, pd.Series]] | None = None  # of a named vector taken apart
    labelled: bool = False  # the children are named by a vector's labels, which may be data
    is_reordered: bool = False  # it is R's named vector, and Python has its names in another order
    pairing: Pairing | None = None


Paired = Mismatch | Unusable | Table | Branch


def names_matched(
    place: Place, renamed: tuple[tuple[Any, Any], ...], renames: Renames
) -> tuple[Alignment, ...]:
    """The note that some names were matched though they are not equal, if any were."""
    if not renamed:
        return ()
    # 6 and "6" are one label of two types, and what the user renamed is not news.
    texts = (pair for pair in renamed if isinstance(pair[0], str) and isinstance(pair[1], str))
    pairs = tuple((Name(r), Name(python)) for r, python in texts if not renames.pairs(r, python))
    return (Alignment(place.field, "names", Message("names matched"), renamings(renamed), pairs),)


def descend(node: Paired | ColumnPair) -> Iterator[Paired | ColumnPair]:
    """The node, and all below it."""
    yield node
    if isinstance(node, Branch | Table):
        for child in node.children:
            yield from descend(child)
