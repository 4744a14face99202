"""What a comparison has found so far: its result, and the evidence that a diagnosis may want later."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rtwin.agreement.forms.columns import Column, Mask
from rtwin.message import Message
from rtwin.results.comparison import Alignment, Comparison, Difference, KnownDifference, NotCompared, Quantity

if TYPE_CHECKING:
    from rtwin.agreement.align.matched_rows import MatchedRows
    from rtwin.agreement.align.nodes import Mismatch, Table
    from rtwin.agreement.details import Detail


class Doubt(NamedTuple):
    """Rows that the rules cannot pair for sure. Unless something differs anyway, there is no verdict."""

    field: str
    kind: Literal["labels", "set"]
    reason: Message


class FailedColumn(NamedTuple):
    """A field that differs. Each pair of columns is R's and Python's."""

    field: str
    unaligned: tuple[Column, Column]
    aligned: tuple[Column, Column]
    differs: Mask  # of the aligned rows


@dataclass
class FailedTable:
    """A pair of tables in which a difference was found."""

    table: "Table"
    rows: "MatchedRows | None"  # None if the shapes differ
    up_to: str | None
    first: str  # the field of its first difference
    columns: list[FailedColumn]
    model: str | None = None  # the field of the model that it belongs to, and that model's family
    family: str | None = None
    is_explained: bool = False  # its model has proved the cause

    @property
    def is_structural(self) -> bool:
        """Whether the shapes differ, or some rows found no partner."""
        return self.rows is None or self.rows.partial


class FailedVector(NamedTuple):
    """A named vector that was compared cell by cell. Some causes show only in all the cells together."""

    fields: list[str]  # those that differ
    as_whole: Callable[[], "Findings"]


@dataclass
class Findings:
    quantities: list[Quantity] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    alignments: list[Alignment] = field(default_factory=list)
    known: list[KnownDifference] = field(default_factory=list)
    not_compared: list[NotCompared] = field(default_factory=list)
    details: list["Detail"] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    placeholders: list[tuple[str, str]] = field(default_factory=list)
    rows: list[Message] = field(default_factory=list)  # how each table's rows were matched
    # For the diagnosis.
    tables: list[FailedTable] = field(default_factory=list)
    vectors: list[FailedVector] = field(default_factory=list)
    lone: list["Mismatch"] = field(default_factory=list)  # columns and members that one side lacks
    attributes: list[Any] = field(default_factory=list)  # the field of each attribute that differs

    def extend(self, other: "Findings") -> None:
        for one in fields(self):
            getattr(self, one.name).extend(getattr(other, one.name))

    def result(self, scope: str) -> Comparison:
        return Comparison(
            scope,
            tuple(self.quantities),
            tuple(self.differences),
            tuple(self.alignments),
            tuple(self.known),
            tuple(self.not_compared),
            placeholders=tuple(self.placeholders),
            details=tuple(self.details),
        )


Inspect = Callable[..., Findings]  # compares two values that stand inside a field
