"""What a report keeps of a difference beyond its examples: every differing row, and pictures of the gap."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Number
from typing import TYPE_CHECKING

from rtwin.report.pictures import Picture, picture_of
from rtwin.results.comparison import Comparison
from rtwin.results.journal import Check

if TYPE_CHECKING:
    import pandas as pd

    from rtwin.agreement.details import Detail

COLUMNS = ["field", "where", "r", "python", "gap"]
MOST_PICTURES = 3  # for each check: the first fields show the pattern, and the rest tend to repeat it
MOST_LONE_KEYS = 200  # more rows than this are not a few groups that were lost
# Text that a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"(?i)[=+\-@\s\d.$£€(#\uff1d\uff0b\uff0d\uff20]|(?:true|false)$|{_MONTH}[ -]?\d+$"
)


@dataclass(frozen=True, eq=False)
class ReportedCheck(Check):
    """A check that no longer refers to the user's values, which the test may go on to change."""

    # With COLUMNS, as they go in differences.csv: those of the result, and of a trace's first difference.
    rows: "pd.DataFrame | None" = field(default=None, compare=False)
    trace_rows: "pd.DataFrame | None" = field(default=None, compare=False)
    pictures: tuple[Picture, ...] = ()
    lone_keys: tuple[tuple[tuple[str, str], ...], ...] = ()  # of each row that one side lacks: column, value


def kept(check: Check, *, with_cells: bool = True) -> ReportedCheck:
    """Without its cells, a field still has its counts, its worst gap and its tolerance."""
    if isinstance(check, ReportedCheck):
        return check
    # A port to avoid is meant to differ, so its rows are not listed.
    details, traced = _details(check.comparison), _details(check.trace.comparison if check.trace else None)
    numeric = (detail for detail in details if detail.kind == "values")
    drawn = (picture_of(str(one.field), *points) for one in numeric if (points := one.points()))
    return ReportedCheck(
        **vars(_detached(check, with_cells)),
        rows=_rows(details) if details and not check.reason else None,
        trace_rows=_rows(traced) if traced else None,
        pictures=tuple(islice(filter(None, drawn), MOST_PICTURES)),
        lone_keys=_lone_keys(details),
    )


def dropped(check: Check) -> Check:
    """The check without its cells, for a run that writes no report."""
    return _detached(check, with_cells=False)


def _details(comparison: Comparison | None) -> "tuple[Detail, ...]":
    return () if comparison is None else comparison.details


def _detached(check: Check, with_cells: bool) -> Check:
    """A comparison computes its cells only when asked, and until then holds the user's values."""

    def detach(comparison: Comparison | None) -> Comparison | None:
        if comparison is None:
            return None
        quantities = (replace(q, shown=tuple(q.shown) if with_cells else ()) for q in comparison.quantities)
        return replace(comparison, quantities=tuple(quantities), details=())

    trace = check.trace and replace(check.trace, comparison=detach(check.trace.comparison))
    return replace(check, comparison=detach(check.comparison), trace=trace)


def _lone_keys(details: "tuple[Detail, ...]") -> tuple[tuple[tuple[str, str], ...], ...]:
    found = [detail.keys() for detail in details if detail.kind == "rows"]
    tables = [table for table in found if table is not None]
    if len(tables) < len(found) or sum(map(len, tables)) > MOST_LONE_KEYS:
        return ()
    return tuple(
        tuple((str(as_cell(name)), str(as_cell(value))) for name, value in row.items())
        for table in tables
        for row in table.to_dict("records")
    )


def _rows(details: "tuple[Detail, ...]") -> "pd.DataFrame":
    import pandas as pd

    def cells(column: pd.Series) -> pd.Series:
        """As objects, or joining the tables would turn one field's whole numbers into floats."""
        values = column.tolist()
        return pd.Series(values if column.dtype.kind in "biuf" else map(as_cell, values), dtype=object)

    tables = [
        pd.DataFrame({name: cells(rows[name]) for name in COLUMNS[1:]}).assign(field=as_cell(detail.field))
        for detail in details
        if len(rows := detail.rows())
    ]
    return pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)


def as_cell(value: object) -> object:
    """A number as it is. Text that would not stay text in a spreadsheet gets an apostrophe before it."""
    if not isinstance(value, str) and (value is None or isinstance(value, Number)):
        return value
    return f"'{value}" if _NOT_TAKEN_AS_TEXT.match(str(value)) else str(value)
