"""Where the table in a delimited file starts, and what separates its cells.

Each separator is tried with the csv module, and the file must fit exactly one. Sniffers that pick the
likeliest instead take `a;b` over `1,5;2,5` for a title over three columns, and lose rows of ragged files.
"""

import csv
import io
import re
import threading
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pyarrow as pa

from rtwin.files.options import ReadOptions, UnreadableFile, advice
from rtwin.message import Count, Message, Words

SAMPLED_ROWS = 100
LONGEST_CELL = 2**24  # bytes. A longer one is far more likely a quote that is never closed.
TOO_LONG = Message("has a quote that is never closed, or a row of over 16 MB.")
_LONGEST_PREAMBLE = 30
_CSV_LIMIT = threading.Lock()  # The csv module has one limit on a cell's size, for all threads.
_COMMA_DECIMAL = re.compile(r"-?\d+,\d+(e[-+]\d+)?")

Bytes = bytes | memoryview
Row = list[str]  # a cell that was quoted keeps its quotes


@dataclass(frozen=True)
class TextLayout:
    sep: str
    skipped: int  # lines above the table
    rows: list[Row]  # the first of them, blank lines left out
    quotes_fit: bool  # every quoted cell ends at a separator

    @cached_property
    def short_header(self) -> bool:
        """write.table gives its column of row names no header cell."""
        header, body = self.rows[0], self.rows[1:]
        if not body or any(len(row) != len(header) + 1 for row in body):
            return False
        return len(header) > 1 or self.sep == "\t" or all(is_quoted(row[0]) for row in body)

    @cached_property
    def width(self) -> int:
        return len(self.rows[0]) + self.short_header

    @cached_property
    def fits(self) -> bool:
        return self.quotes_fit and all(len(row) == self.width for row in self.rows[1:])


def is_quoted(cell: str) -> bool:
    return cell.startswith('"')


def unquoted(cell: str) -> str:
    return cell[1:-1].replace('"""', '"') if is_quoted(cell) else cell


def lines(data: Bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8", newline="")


def find_layout(data: Bytes, separators: str, options: ReadOptions) -> TextLayout:
    """The layout under the one separator that the file fits. The first is what its suffix promises."""
    tried = [_layout(data, sep, options.skip) for sep in options.sep or separators]
    if not tried[0].rows:
        raise UnreadableFile(
            Message("has nothing after line {}.", Count(options.skip))
            if options.skip
            else Message("is empty.")
        )
    tried = [layout for layout in tried if layout.rows]
    if options.sep:
        return tried[0]
    tables = [layout for layout in tried if layout.fits and layout.width > 1]
    if tables:
        return _only_one(tables)
    # The header is split but some row is not like it: the reader will name that row.
    ragged = [layout for layout in tried if len(layout.rows[0]) > 1]
    if ragged:
        return max(ragged, key=lambda layout: (layout.quotes_fit, layout.width))
    return _single_column(tried)


def _only_one(tables: list[TextLayout]) -> TextLayout:
    def rank(layout: TextLayout) -> tuple[bool, ...]:
        # A tab is hardly ever part of a name, and a space often is.
        return layout.sep == " ", layout.short_header, layout.sep != "\t"

    best = [layout for layout in tables if rank(layout) == min(map(rank, tables))]
    if len(best) > 1:
        readings = Words(" or as ").join(
            Message("{} split at {!r}", Count(one.width, "column"), Words(one.sep)) for one in best
        )
        choices = advice("sep", *(layout.sep for layout in best))
        raise UnreadableFile(Message("is ambiguous: it reads as {}. Say which with {}.", readings, choices))
    return best[0]


def _single_column(tried: list[TextLayout]) -> TextLayout:
    whole = next((layout for layout in tried if layout.fits), None)
    for layout in tried:
        split = [row for row in layout.rows[1:] if len(row) > 1]
        numbers = all(_COMMA_DECIMAL.fullmatch(layout.sep.join(row)) for row in split)
        if (
            layout.sep != " "
            and split
            and not numbers
            and (whole is None or 2 * len(split) >= len(layout.rows))
        ):
            raise UnreadableFile(
                Message(
                    "is ambiguous: its first line is one cell, but later lines split at {!r}. "
                    "If that line is a title, pass {}. "
                    "If the file has one column, give a sep that it does not hold.",
                    Words(layout.sep),
                    advice("skip", 1),
                )
            )
    return whole or tried[0]


def _layout(data: Bytes, sep: str, skip: int | None) -> TextLayout:
    try:
        rows, quotes_fit = _first_rows(data, sep, skip or 0, strict=True), True
    except csv.Error:
        rows, quotes_fit = _first_rows(data, sep, skip or 0, strict=False), False
    start = 0 if skip is not None else _preamble([row for row, _ in rows])
    table = [(row, line) for row, line in rows[start:] if len(row) > 1 or "".join(row).strip()]
    skipped = (skip or 0) + (table[0][1] if table else 0)
    return TextLayout(sep, skipped, [row for row, _ in table], quotes_fit)


def _first_rows(data: Bytes, sep: str, skip: int, *, strict: bool) -> list[tuple[Row, int]]:
    """Each row, with the number of lines before it."""
    # With every quote tripled, the reader leaves a quoted cell its quotes.
    tripled = (line.replace('"', '"""') for line in islice(lines(data), skip, None))
    reader = csv.reader(tripled, delimiter=sep, strict=strict)
    rows, before = [], 0
    with _CSV_LIMIT:
        limit = csv.field_size_limit(LONGEST_CELL)
        try:
            for row in islice(reader, SAMPLED_ROWS):
                rows.append((row, before))
                before = reader.line_num
        except csv.Error:
            if strict:
                raise
            raise UnreadableFile(TOO_LONG) from None
        finally:
            csv.field_size_limit(limit)
    return rows


def _preamble(rows: list[Row]) -> int:
    """How many rows stand above the table: comments, Excel's `sep=`, or titles and then a blank line."""
    width = next((len(row) for row in reversed(rows) if "".join(row).strip()), 0)
    start = 0
    for at, row in enumerate(rows[:_LONGEST_PREAMBLE]):
        filled = [cell for cell in row if cell.strip()]
        if not filled:
            start = at + 1
        elif (
            len(filled) >= width
            and not row[0].startswith("sep=")
            and not (row[0] == "#" and len(filled) > width)
        ):
            break
        elif at == start and row[0].startswith(("#", "sep=")):
            start = at + 1
        elif len(filled) > 1 or not any(map(str.isalpha, row[0])):
            break
        elif len(row) == width > 2:  # a spreadsheet pads its title with separators
            start = at + 1
    return start
