"""CSV and TSV: bytes in, columns of cells out. pyarrow parses; no type is guessed here."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rtwin.files.columns import NUMBER, TextColumn
from rtwin.files.layout import (
    LONGEST_CELL,
    TOO_LONG,
    Bytes,
    Row,
    TextLayout,
    find_layout,
    is_quoted,
    lines,
    unquoted,
)
from rtwin.files.marks import decimal_mark
from rtwin.files.options import ReadOptions, UnreadableFile, advice
from rtwin.files.table import TextTable
from rtwin.message import Count, Message, Words

_BLOCK = 2**22
_PIECE = 2**17
_SIZES_TO_TRY = 1000
_QUOTED = rb'"[^"]*(?:""[^"]*)*"'
_PADDED_HEADER = re.compile(
    rb'(?:%s|[^,;\t"\r\n]*)(?:([,;]) (?:%s|[^,;\t"\r\n]+))+[\r\n]' % (_QUOTED, _QUOTED)
)
_BARE_NA = re.compile(rb"NA(?<=[,;\t|\r\n]NA)[,;\t|\r\n]")
# write.table writes a quote inside text as \", where every other writer doubles it.
_ESCAPED_QUOTE = re.compile(rb'\\"(?:[^,;\t| \r\n"]|"[\t\r\n]| [a-z]|" ["\d])')


def parse(data: Bytes, separators: str, options: ReadOptions) -> TextTable:
    """The table in a file's bytes, split at one of `separators` unless the options name another."""
    raw, data = data, _standard(data, options)
    layout = find_layout(data, separators, options)
    above = list(islice(lines(data), layout.skipped))
    notes = []
    title = " ".join("".join(above).replace(layout.sep, " ").replace('"', "").split())
    if title:
        notes.append(
            Message(
                "the table starts on line {}; what is above it was not compared", Count(layout.skipped + 1)
            )
        )

    first = layout.rows[0]
    header = _has_header(layout) if options.header is None else options.header
    unsure = options.header is None and _is_numbers(first)
    if unsure:
        notes.append(
            Message("the first line is all numbers and was read as the names; header=False makes it data")
            if header
            else Message("the first line is all numbers and was read as data; header=True makes it the names")
        )
    names = _names(layout) if header else list(range(len(first)))

    body = pa.py_buffer(data)[sum(len(line.encode()) for line in above) :]
    cells = _cells(body, layout, len(names), header, options.missing)
    # pyarrow lets a quote in the last column run on to the end of the file.
    last = "".join(cells[-1][-1:].drop_null().to_pylist())
    if last.endswith(("\n", "\r")) and not bytes(data[-1000:]).rstrip().endswith(b'"'):
        raise UnreadableFile(Message("has a quote that is never closed."))
    columns = [
        TextColumn(name, column, _is_quoted(layout.rows[header:], at))
        for at, (name, column) in enumerate(zip(names, cells, strict=True))
    ]

    def missing_is_empty() -> bool:
        return "" in options.missing and not _BARE_NA.search(data)

    table = TextTable(columns, options.decimal or decimal_mark(columns, layout.sep), notes, missing_is_empty)
    if unsure:
        table.first_line = [cell.strip() for cell in first]
        table.reread = lambda wanted: (
            table if wanted == header else parse(raw, separators, replace(options, header=wanted))
        )
    if options.skip is None and not title.startswith("sep="):
        table.title = title
    if options.header is None and options.skip is None:
        _require_names(table, layout)
    return table


def _has_header(layout: TextLayout) -> bool:
    first = layout.rows[0]
    if _is_numbers(first):
        # Numbers are data, as numpy.savetxt writes them, unless they are pandas' 0, 1, 2.
        return _are_positions(first)
    # A lone line such as `accuracy: 0.87` is a result.
    return len(layout.rows) > 1 or not any(re.fullmatch(r"-?\d*[.,]\d+(e[-+]\d+)?", cell) for cell in first)


def _are_positions(cells: Row) -> bool:
    return cells == [str(position) for position in range(len(cells))]


def _names(layout: TextLayout) -> Sequence[str | int]:
    first = layout.rows[0]
    names = [unquoted(cell) if is_quoted(cell) else cell.strip() for cell in first]
    if layout.short_header:
        trailing = not any(row[-1] for row in layout.rows[1:])
        names.insert(len(names) if trailing else 0, "")
    # pandas numbers the columns that have no name.
    if _are_positions([cell for cell in first if unquoted(cell)]):
        return [int(name) if name else name for name in names]
    return names


def _require_names(table: TextTable, layout: TextLayout) -> None:
    unnamed = sum(column.name == "" for column in table.columns[table.label_columns :])
    if unnamed > 1:
        template = (
            "leaves {} without a name. If the names are on the next line, pass {}. If not, pass header=True."
        )
        raise UnreadableFile(Message(template, Count(unnamed, "column"), advice("skip", layout.skipped + 1)))


def _standard(data: Bytes, options: ReadOptions) -> Bytes:
    """The same cells in UTF-8, with doubled quotes and no padding after separators."""
    is_ascii, has_backslash = _scan(data)
    try:
        if options.encoding != "utf-8" or not is_ascii:
            data = str(data, options.encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeError:
        template = "is not {} text. Save it as UTF-8, or pass {}."
        raise UnreadableFile(
            Message(template, Words(options.encoding), advice("encoding", "cp1252", "utf-16"))
        ) from None
    if has_backslash and _ESCAPED_QUOTE.search(data):
        data = bytes(data).replace(b'\\"', b'""')
    padded = _PADDED_HEADER.match(data)
    if padded and options.sep in (None, padded[1].decode()):
        data = re.sub(rb"(%s)|(%s) " % (_QUOTED, padded[1]), rb"\1\2", data)
    return data if data[-1:] in (b"\n", b"\r") else bytes(data) + b"\n"


def _scan(data: Bytes) -> tuple[bool, bool]:
    """Whether all bytes are ASCII, and whether any is a backslash. A piece at a time stays in the cache."""
    is_ascii, has_backslash = True, False
    for start in range(0, len(data), _PIECE):
        piece = bytes(data[start : start + _PIECE])
        is_ascii, has_backslash = is_ascii and piece.isascii(), has_backslash or b"\\" in piece
    return is_ascii, has_backslash


def _is_numbers(row: Row) -> bool:
    numbers = [cell for cell in row if re.fullmatch(NUMBER, cell.strip())]
    return bool(numbers) and set(row) - set(numbers) <= {"NA", "NaN", "nan", "Inf", "-Inf", "inf", "-inf"}


def _is_quoted(rows: list[Row], at: int) -> bool:
    cells = [row[at] for row in rows if len(row) > at and row[at] not in ("", '""', "NA")]
    return bool(cells) and all(map(is_quoted, cells))


def _block_size(body: pa.Buffer, least: int) -> int:
    """One at which no block ends in a carriage return: pyarrow drops the \\n after it, even within quotes."""
    content = np.frombuffer(body, np.uint8)
    for size in range(least, least + _SIZES_TO_TRY):
        if not (content[size - 1 :: size] == ord("\r")).any():
            return size
    return min(body.size + 1, 2**31 - 1)


def _cells(body: pa.Buffer, layout: TextLayout, width: int, header: bool, missing: list[str]) -> list[Any]:
    names = [str(at) for at in range(width)]
    uneven = []

    def on_uneven_row(row: csv.InvalidRow) -> str:
        if row.text.strip() and not (header and row.number == 1):
            uneven.append(row)
        return "error" if uneven else "skip"

    def read(block: int, handler: Any = None) -> pa.Table:
        # To share out the blocks, pyarrow scans them twice. On one core, that only costs time.
        threads = handler is None and body.size > block and pa.cpu_count() > 1
        return csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=names, block_size=block, use_threads=threads),
            # In a table of one column, an empty line is a missing value.
            csv.ParseOptions(
                delimiter=layout.sep,
                newlines_in_values=True,
                ignore_empty_lines=width > 1,
                invalid_row_handler=handler,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=missing,
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                check_utf8=False,
            ),
        )

    try:
        table = read(_block_size(body, _BLOCK))
    except pa.ArrowInvalid:
        try:
            # On one thread, where pyarrow numbers the rows.
            table = read(_block_size(body, LONGEST_CELL), on_uneven_row)
        except pa.ArrowInvalid:
            if not uneven:
                raise UnreadableFile(TOO_LONG) from None
            raise UnreadableFile(
                Message(
                    "has {} columns when split at {!r}, but row {} has {}. Quote any text that holds the "
                    "separator, or if the table starts further down, pass {}.",
                    Count(width),
                    Words(layout.sep),
                    Count(uneven[0].number - header),
                    Count(uneven[0].actual_columns),
                    advice("skip", 1),
                )
            ) from None
    return table.slice(header and len(layout.rows[0]) == width).columns
