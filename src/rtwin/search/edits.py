"""One change to a vector or a table, and how to narrow many changes down to those that matter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeVar

from rtwin.search.candidates import Cell

Item = TypeVar("Item")


@dataclass(frozen=True)
class Edit:
    """`target` numbers an input file or an argument. Rows and columns count from 0, in the unedited input.

    "drop level" drops each row that has the value. "omit" leaves an argument to its default.
    """

    target: int
    action: Literal["set", "repeat row", "drop level", "omit"]
    row: int = 0
    column: int = 0
    value: Cell = None


def narrowed(items: Sequence[Item], first_failing: Callable[[list[list[Item]]], int | None]) -> list[Item]:
    """A part of `items` that still fails, and from which no one item can be removed.

    `first_failing` tries some parts, and gives the position of the first that fails. It gets several at once,
    so that it may run them in one batch. This is Zeller and Hildebrandt's delta debugging.
    """
    kept, pieces = list(items), 2
    while len(kept) > 1:
        edges = [len(kept) * at // pieces for at in range(pieces + 1)]
        spans = list(pairwise(edges))
        alone = [kept[start:end] for start, end in spans]
        without = [kept[:start] + kept[end:] for start, end in spans] if pieces > 2 else []
        found = first_failing(alone + without)
        if found is not None:
            kept = (alone + without)[found]
            pieces = 2 if found < len(alone) else pieces - 1
        elif pieces < len(kept):
            pieces = min(2 * pieces, len(kept))
        else:
            break
    return kept
