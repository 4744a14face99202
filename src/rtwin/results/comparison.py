"""The result of a comparison, as plain data that the terminal, the HTML and the JSON all render.

Row-level values live only in `Quantity.shown`, `Difference.examples`, `Hint.detail`, `Alignment.detail`
and `Comparison.details`, and in the names of the fields in `Comparison.placeholders`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from rtwin.message import Message, Words
from rtwin.results.describe import describe
from rtwin.results.proposal import Proposal

if TYPE_CHECKING:
    from rtwin.agreement.details import Detail

MOST_DIGITS = 16.0

Agreement = Literal["identical", "tolerance", "invariance", "statistical"]
Measure = Literal["absolute", "relative", "cells"]


@dataclass(frozen=True)
class Cell:
    """One pair of values, printed with just enough digits to show their gap."""

    where: str
    r: str
    python: str
    gap: float | None  # None where the values are not both numbers
    allowed: float | None
    agrees: bool
    r_number: float | None = None  # R's value, where it is a real number


@dataclass(frozen=True)
class Quantity:
    """A field or column that was measured, whatever the outcome."""

    field: str  # a dotted path; "value" for a bare vector
    status: Literal["agrees", "differs", "known"]
    cells: int  # pairs in which at least one side has a value
    differing: int = 0
    by_atol: int = 0  # cells that passed only by the absolute tolerance
    rtol: float = 0.0
    atol: float = 0.0  # the largest, where it varies by cell
    worst_gap: float = 0.0
    worst_relative_gap: float = 0.0  # may be infinite
    shown: Sequence[Cell] = ()  # every cell of a short field; the worst cells of a long one

    @property
    def digits(self) -> float:
        """Significant digits on which the worst cell agrees."""
        return _digits(self.worst_relative_gap)


@dataclass(frozen=True)
class Hint:
    """A likely cause, read from the values. It never changes a verdict."""

    cause: str  # a stable name, such as "ddof"
    text: str
    detail: str = ""  # the evidence, such as "Python = R x sqrt(n/(n-1)), n=1155"
    field: str = ""

    def sentence(self) -> Message:
        return Message(": ").join(filter(None, (self.detail, self.text))) or Words(self.cause)

    def __str__(self) -> str:
        return self.sentence()


@dataclass(frozen=True)
class Difference:
    field: str
    kind: Literal[
        "values", "missing", "names", "rows", "order", "keys", "shape", "type", "attribute", "known"
    ]
    summary: str
    examples: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()


@dataclass(frozen=True)
class Alignment:
    """Something done to one side to bring it beside the other."""

    field: str
    kind: Literal["names", "order", "column order", "position", "conversion", "invariance"]
    text: str
    detail: str = ""
    # For "names": each name of R's with Python's spelling of it, unless the user paired them with rename=.
    # For "column order": R's column and Python's, at each position where the two differ.
    pairs: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class KnownDifference:
    field: str
    bound: float
    reason: str
    gap: float  # the worst gap found, or the number of cells that differ
    measure: Measure = "absolute"  # of both the bound and the gap


@dataclass(frozen=True)
class NotCompared:
    field: str
    reason: str


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found."""

    scope: str  # what was compared, such as "20 columns, 1,185 rows matched on policy_id"
    quantities: tuple[Quantity, ...] = ()
    differences: tuple[Difference, ...] = ()
    alignments: tuple[Alignment, ...] = ()
    known: tuple[KnownDifference, ...] = ()
    not_compared: tuple[NotCompared, ...] = ()
    statistical: bool = False
    placeholders: tuple[tuple[str, str], ...] = ()  # a position for each field named by a label
    proposals: tuple[Proposal, ...] = ()  # only where the two differ
    details: tuple["Detail", ...] = field(default=(), compare=False)  # all the rows that differ

    @property
    def agrees(self) -> bool:
        return not self.differences

    @property
    def hints(self) -> tuple[Hint, ...]:
        return tuple(hint for difference in self.differences for hint in difference.hints)

    @property
    def cells(self) -> int:
        return sum(quantity.cells for quantity in self.quantities)

    @property
    def converted(self) -> tuple[str, ...]:
        """The fields that were compared only after one side was converted."""
        converted = {alignment.field for alignment in self.alignments if alignment.kind == "conversion"}
        return tuple(dict.fromkeys(one.field for one in self.quantities if one.field in converted))

    @property
    def gap(self) -> float:
        """The largest relative gap, known ones too. Infinite if more differs than the size of numbers."""
        if any(found.kind not in ("values", "known") for found in self.differences):
            return math.inf
        return max((quantity.worst_relative_gap for quantity in self.quantities), default=0.0)

    @property
    def digits(self) -> float | None:
        """Digits of agreement in the worst quantity. None if the structure differs."""
        whole = all(found.kind in ("values", "missing") for found in self.differences)
        return _digits(self.gap) if self.quantities and whole and not self.statistical else None

    @property
    def agreement(self) -> Agreement | None:
        """The kind of agreement reached, or None if the two differ."""
        if not self.agrees:
            return None
        if self.statistical:
            return "statistical"
        if any(alignment.kind == "invariance" for alignment in self.alignments):
            return "invariance"
        return "tolerance" if any(q.worst_relative_gap for q in self.quantities) else "identical"

    def __bool__(self) -> bool:
        # Otherwise `assert compare(a, b)` could never fail.
        return self.agrees

    def __str__(self) -> str:
        return describe(self)

    __repr__ = __str__


def _digits(relative_gap: float) -> float:
    return min(MOST_DIGITS, max(0.0, -math.log10(relative_gap))) if relative_gap else MOST_DIGITS
