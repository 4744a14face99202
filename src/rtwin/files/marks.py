"""Whether a file's numbers have a decimal point or a decimal comma."""

import re

import pyarrow.compute as pc

from rtwin.files.columns import TextColumn, blank_as_missing, every, matches, some
from rtwin.files.options import UnreadableFile, advice
from rtwin.message import Count, Message, Name, Words

_NAMES = {".": Words("point"), ",": Words("comma")}


def decimal_mark(columns: list[TextColumn], sep: str) -> str | None:
    """The mark that the columns of numbers show, or None if they show none."""
    if sep == ",":
        cells = (cell for column in columns for cell in column.sample if "," in cell or not column.quoted)
        return "." if any(re.fullmatch(r"-?[\d,]+\.\d+", cell) for cell in cells) else None
    certain, possible = _evidence(columns)
    usual = "," if sep == ";" else "."  # write.csv2, and spreadsheets where the comma is taken
    choices = advice("decimal", ".", ",")
    if len(certain) == 2:
        template = (
            "is ambiguous: {} has a decimal point and {} has a decimal comma. Say which are numbers with {}."
        )
        raise UnreadableFile(Message(template, _place(certain["."], "."), _place(certain[","], ","), choices))
    if certain:
        return next(iter(certain))
    if possible and usual not in possible:
        mark, column = next(iter(possible.items()))
        template = "is ambiguous: the {} in {} may mark decimals or thousands. Name the decimal mark with {}."
        raise UnreadableFile(Message(template, _NAMES[mark], _place(column, mark), choices))
    return usual if possible else None


def _evidence(columns: list[TextColumn]) -> tuple[dict[str, TextColumn], dict[str, TextColumn]]:
    """For each mark, the first column that proves it to be decimal; and the first in which it may be."""
    # Quoted cells are text, and no evidence, unless the file quotes its numbers too.
    bare = [column for column in columns if not column.quoted and column.sample]
    certain: dict[str, TextColumn] = {}
    possible: dict[str, TextColumn] = {}
    for column in bare or (columns if len(columns) > 1 else []):
        for mark in _NAMES:
            if mark not in certain and (shown := _shows(column, mark)) is not None:
                (certain if shown else possible).setdefault(mark, column)
    return certain, possible


def _shows(column: TextColumn, mark: str) -> bool | None:
    """True if the column is numbers with this decimal mark, False if the mark may group thousands."""
    escaped = re.escape(mark)
    number = rf"[-+]?(\d+|\d*{escaped}\d+)([eE][-+]?\d+)?|-?[Ii]nf|NaN|nan"
    grouped = rf"-?[1-9]\d{{0,2}}{escaped}\d{{3}}"
    if not all(re.fullmatch(number, cell) for cell in column.sample):
        return None
    if any(mark in cell and not re.fullmatch(grouped, cell) for cell in column.sample):
        return True
    marked = pc.match_substring(column.cells, mark)
    if not some(marked):
        return None
    if not every(matches(blank_as_missing(pc.ascii_trim(column.cells, " ")), number)):
        return None
    return not every(matches(pc.ascii_trim(column.cells.filter(marked), " "), grouped))


def _place(column: TextColumn, mark: str) -> Message:
    row = pc.index(pc.match_substring(column.cells, mark), True).as_py()
    value = column.cells[row].as_py().strip()
    return Message("column {!r} (row {}, {})", Name(column.name), Count(row + 1), value)
