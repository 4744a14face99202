"""Numbers and dates as a spreadsheet displays them, which is how it saves them to CSV.

Such cells are read only when the other file has numbers or dates there, and only if one reading fits.
"""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtwin.files.columns import TextColumn, blank_as_missing, every, matches, numbers, some
from rtwin.files.options import UnreadableFile, advice
from rtwin.message import Message, Name, Words

_SPACES = " \u00a0\u202f'"
_GROUPINGS = {".": "," + _SPACES, ",": "." + _SPACES}
_DAYS = (
    *(mark.join(order) for mark in "/-" for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *("%d.%m.%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y"),
)
_DATES = [day + clock for day in _DAYS for clock in ("", " %H:%M", " %H:%M:%S")]


def displayed_numbers(column: TextColumn, decimal: str | None) -> tuple[Any, Message] | None:
    """Cells such as 1,234.5 or 1 234,5 as numbers, and how they were read."""
    cells = blank_as_missing(column.cells)
    readings = {}
    for mark, grouping in _GROUPINGS.items():
        pattern = rf"-?(0|[1-9]\d*|[1-9]\d{{0,2}}([{grouping}]\d{{3}})+)({re.escape(mark)}\d+)?"
        if not all(re.fullmatch(pattern, cell) for cell in column.sample):
            continue
        # Without a comma or a grouping, text such as "1.10" was meant as text.
        if every(matches(cells, pattern)) and some(pc.match_substring_regex(cells, f"[,{grouping}]")):
            plain = pc.replace_substring_regex(cells, f"[{grouping}]", "")
            if (values := numbers(pc.replace_substring(plain, mark, "."))) is not None:
                readings[mark] = values
    if not readings:
        return None
    if len(readings) > 1 and decimal is None and not readings["."].equals(readings[","]):
        raise UnreadableFile(
            Message(
                "is ambiguous: the marks in column {!r} may be for decimals or thousands. "
                "Name the decimal mark with {}.",
                Name(column.name),
                advice("decimal", ".", ","),
            )
        )
    mark = decimal if decimal in readings else next(iter(readings))
    return readings[mark], Message("numbers with the decimal mark {!r}", Words(mark))


def displayed_dates(column: TextColumn) -> tuple[Any, Message] | None:
    """Cells such as 31/01/2024 as dates, and how they were read."""
    cells = blank_as_missing(column.cells).to_pandas()
    readings = {}
    for form in _DATES:
        try:
            pd.to_datetime(column.sample, format=form)
            readings[form] = pa.chunked_array([pa.array(pd.to_datetime(cells, format=form))])
        except ValueError:
            continue
    if not readings:
        return None
    (form, dates), *others = readings.items()
    if any(not dates.equals(other) for _, other in others):
        raise UnreadableFile(
            Message(
                "is ambiguous: the dates in column {!r} may have the day or the month first. "
                "Save them as yyyy-mm-dd, or save the file as xlsx.",
                Name(column.name),
            )
        )
    return dates, Message("dates of the form {}", Words(form))
