"""What a report keeps of a difference beyond its examples: every differing row, and pictures of the gap."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Number
from typing import TYPE_CHECKING

from rtwin.report.pictures import Picture, picture_of
from rtwin.results.journal import Check

if TYPE_CHECKING:
    import pandas as pd

    from rtwin.agreement.details import Detail

COLUMNS = ["field", "where", "r", "python", "gap"]
MOST_PICTURES = 3  # for each check: the first fields show the pattern, and the rest tend to repeat it
# Text that a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"(?i)[=+\-@\s\d.$£€(#\uff1d\uff0b\uff0d\uff20]|(?:true|false)$|{_MONTH}[ -]?\d+$"
)


@dataclass(frozen=True, eq=False)
class Evidenced(Check):
    """A check that no longer refers to the user's values, which the test may go on to change."""

    rows: "pd.DataFrame | None" = None  # with COLUMNS, as they go in differences.csv
    pictures: tuple[Picture, ...] = ()


def kept(check: Check) -> Evidenced:
    if isinstance(check, Evidenced):
        return check
    if (comparison := check.comparison) is None:
        return Evidenced(**vars(check))
    details = comparison.details
    numeric = (detail for detail in details if detail.kind == "values")
    drawn = (picture_of(str(one.field), *points) for one in numeric if (points := one.points()))
    return Evidenced(
        **vars(_settled(check, shown=True)),
        rows=_rows(details) if details and not check.reason else None,  # a port to avoid is meant to differ
        pictures=tuple(islice(filter(None, drawn), MOST_PICTURES)),
    )


def dropped(check: Check) -> Check:
    """The check without its cells, for a run that writes no report."""
    return _settled(check, shown=False)


def _settled(check: Check, shown: bool) -> Check:
    """A comparison works its cells out only when asked, and until then holds the user's values."""
    if check.comparison is None:
        return check
    quantities = tuple(
        replace(one, shown=tuple(one.shown) if shown else ()) for one in check.comparison.quantities
    )
    return replace(check, comparison=replace(check.comparison, quantities=quantities, details=()))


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
