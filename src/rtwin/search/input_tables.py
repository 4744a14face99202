"""Input files as tables that can be edited. In a text file, every byte outside the edited cells stays."""

import codecs
import io
import re
from collections.abc import Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from rtwin.errors import RtwinError
from rtwin.files.layout import find_layout
from rtwin.files.options import ReadOptions
from rtwin.search.candidates import Cell, Kind, Vector, as_date
from rtwin.search.edits import Edit

# Edits go into the first rows, so the cost of planning them does not grow with the file.
MOST_ROWS = 2000

_SEPARATORS = {".csv": ",;\t", ".tsv": "\t,;", ".tab": "\t,;", ".txt": "\t,;| ", ".dat": "\t,;| "}
_MISSING = ("", "NA")
_LOGICALS = (("FALSE", "TRUE"), ("False", "True"), ("false", "true"))
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,14})")  # 007 is a code, and a longer number would lose digits
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})?[.,]\d+([eE][-+]?\d+)?|-?\d[eE][-+]?\d+")


class InputTable(Protocol):
    path: Path
    columns: list[Vector]  # of the first `MOST_ROWS` rows
    is_whole: bool  # it has no more rows than that

    def edited(self, edits: Sequence[Edit]) -> bytes: ...

    def shown(self, column: int, value: Cell) -> str:
        """The value as it stands in the file."""


def open_table(path: Path, *, blank_text_is_missing: bool) -> InputTable | None:
    """None for a file that is not a table with named columns, in a format that can be edited."""
    suffix = path.suffix.lower()
    try:
        if suffix in _SEPARATORS:
            table: InputTable = _TextTable(path, _SEPARATORS[suffix], blank_text_is_missing)
        elif suffix in (".parquet", ".pq", ".feather", ".arrow"):
            table = _ArrowTable(path)
        else:
            return None
    except (RtwinError, pa.ArrowException):
        return None
    return table if table.columns and table.columns[0].values else None


class _TextTable:
    def __init__(self, path: Path, separators: str, blank_text_is_missing: bool) -> None:
        self.path, self._blank_text_is_missing = path, blank_text_is_missing
        self._data = path.read_bytes()
        self.columns, self.is_whole = [], True
        if b"\0" in self._data[:1000]:  # UTF-16, or not text
            return
        start = len(codecs.BOM_UTF8) if self._data.startswith(codecs.BOM_UTF8) else 0
        try:
            self._encoding, in_utf8 = "utf-8", self._data[start:].decode().encode()
        except UnicodeError:  # Any byte is a letter of Latin-1, so the text is kept whatever its encoding.
            self._encoding, in_utf8 = "latin-1", self._data.decode("latin-1").encode()
        layout = find_layout(in_utf8, separators, ReadOptions())
        self._separator = layout.sep
        rows = _rows(self._data, start, layout.sep, layout.skipped)
        header, *self._rows = islice(rows, MOST_ROWS + 1)
        self.is_whole = next(rows, None) is None
        names = [""] * layout.short_header + [self._text(span) for span in header]
        has_names = not all(_INTEGER.fullmatch(name) or _DECIMAL.fullmatch(name) for name in names)
        if not has_names or any(len(row) != len(names) for row in self._rows):
            return
        self._cells = [[self._text(row[at]) for row in self._rows] for at in range(len(names))]
        self._has_decimal_commas = any(
            "," in cell and _DECIMAL.fullmatch(cell) for c in self._cells for cell in c
        )
        self.columns = [_vector(name, cells) for name, cells in zip(names, self._cells, strict=True)]
        if self._has_decimal_commas and layout.sep == ",":  # "1,234" is then text, or has a thousands mark
            self._has_decimal_commas = False
            self.columns = [
                Vector(column.name, "other", column.values)
                if column.is_numeric and "," in "".join(cells)
                else column
                for column, cells in zip(self.columns, self._cells, strict=True)
            ]

    def edited(self, edits: Sequence[Edit]) -> bytes:
        values = {(edit.row, edit.column): edit.value for edit in edits if edit.action == "set"}
        copies = _copies_of_rows(self.columns, edits)
        pieces, done = [], 0
        for number in sorted({row for row, _ in values} | set(copies)):
            row = self._rows[number]
            cells = [
                self._written(at, values[number, at], span)
                if (number, at) in values
                else self._data[slice(*span)]
                for at, span in enumerate(row)
            ]
            start, end = row[0][0], row[-1][1]
            line_end = _line_end(self._data, end)
            between = line_end or (b"\r\n" if self._data[start - 2 : start] == b"\r\n" else b"\n")
            count = copies.get(number, 1)
            line = between.join([self._separator.encode().join(cells)] * count)
            pieces += [self._data[done:start], line]
            done = end if count else end + len(line_end)
        return b"".join([*pieces, self._data[done:]])

    def shown(self, column: int, value: Cell) -> str:
        if value is None:
            return self._missing(column)
        if isinstance(value, bool):
            return next(pair for pair in _LOGICALS if set(self._cells[column]) <= {*pair, *_MISSING})[value]
        if isinstance(value, float):
            text = _number(value)
            return text.replace(".", ",") if self._has_decimal_commas else text
        return str(value)

    def _missing(self, column: int) -> str:
        """As the file writes a missing value. If it has none: a blank, where R reads that as missing."""
        is_text = self.columns[column].kind in ("text", "date")
        if self._separator == " " or len(self.columns) == 1:
            return "NA"
        for marker in _MISSING:
            if marker in self._cells[column]:
                return marker
        if any("NA" in cells for cells in self._cells) or (is_text and not self._blank_text_is_missing):
            return "NA"
        return ""

    def _written(self, column: int, value: Cell, span: tuple[int, int]) -> bytes:
        text = self.shown(column, value)
        old = self._data[slice(*span)]
        if value is not None and (old.startswith(b'"') or re.search(f'["\r\n{self._separator}]', text)):
            text = '"{}"'.format(text.replace('"', '""'))
        padding = old[: len(old) - len(old.lstrip(b" "))] if text else b""
        return padding + text.encode(self._encoding, "replace")

    def _text(self, span: tuple[int, int]) -> str:
        text = self._data[slice(*span)].decode(self._encoding).strip(" ")
        return text[1:-1].replace('""', '"') if text.startswith('"') and text.endswith('"') else text


def _rows(data: bytes, position: int, separator: str, skipped: int) -> Any:
    """Where each cell of each row starts and ends. Blank lines are not rows."""
    mark = re.escape(separator).encode()
    cell, line = re.compile(rb'(?:"[^"]*")+[^%s\r\n]*|[^%s\r\n]*' % (mark, mark)), re.compile(rb"[^\r\n]*")
    for _ in range(skipped):
        position = _end_of(line, data, position)
        position += len(_line_end(data, position))
    while position < len(data):
        row = [(position, _end_of(cell, data, position))]
        while data[row[-1][1] : row[-1][1] + 1] == separator.encode():
            row.append((row[-1][1] + 1, _end_of(cell, data, row[-1][1] + 1)))
        if data[position : row[-1][1]].strip():
            yield row
        position = row[-1][1] + len(_line_end(data, row[-1][1]))


def _end_of(pattern: re.Pattern[bytes], data: bytes, position: int) -> int:
    match = pattern.match(data, position)
    return match.end() if match else position


def _line_end(data: bytes, position: int) -> bytes:
    return b"\r\n" if data[position : position + 2] == b"\r\n" else data[position : position + 1]


def _number(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() else f"{value:.12f}".rstrip("0")


def _vector(name: str, cells: list[str]) -> Vector:
    known = [cell for cell in cells if cell not in _MISSING]
    kind: Kind = "text"
    read: Any = str
    if not name or not known:  # Row names are not data.
        kind = "other"
    elif all(_INTEGER.fullmatch(cell) or _DECIMAL.fullmatch(cell) for cell in known):
        kind = "integer" if all(map(_INTEGER.fullmatch, known)) else "number"
        read = lambda cell: float(cell.replace(",", "."))  # noqa: E731
    elif any(set(known) <= set(pair) for pair in _LOGICALS):
        kind, read = "logical", lambda cell: cell.lower() == "true"
    elif all(map(as_date, known)):
        kind, read = "date", as_date
    return Vector(name, kind, tuple(None if cell in _MISSING else read(cell) for cell in cells))


def _copies_of_rows(columns: list[Vector], edits: Sequence[Edit]) -> dict[int, int]:
    """How often each row is to be written, where that is not once."""
    copies = {edit.row: 2 for edit in edits if edit.action == "repeat row"}
    for edit in edits:
        if edit.action == "drop level":
            copies |= {row: 0 for row, value in enumerate(columns[edit.column].values) if value == edit.value}
    return copies


class _ArrowTable:
    """A Parquet or Feather file. It is written again, with the same schema."""

    def __init__(self, path: Path) -> None:
        from pyarrow import feather, parquet

        self.path = path
        is_parquet = path.suffix.lower() in (".parquet", ".pq")
        self._table = parquet.read_table(path) if is_parquet else feather.read_table(path, memory_map=False)
        self._write = parquet.write_table if is_parquet else feather.write_feather
        self._top = self._table.slice(0, MOST_ROWS)
        self.is_whole = len(self._table) <= MOST_ROWS
        self.columns = [self._vector(field, self._top[at]) for at, field in enumerate(self._table.schema)]

    def edited(self, edits: Sequence[Edit]) -> bytes:
        top = self._top
        for at in {edit.column for edit in edits if edit.action == "set"}:
            field, cells = top.field(at), top[at].to_pylist()
            for edit in edits:
                if edit.action == "set" and edit.column == at:
                    cells[edit.row] = _fitted(edit.value, field.type, cells[edit.row])
            top = top.set_column(at, field, pa.array(cells, field.type))
        copies = _copies_of_rows(self.columns, edits)
        top = top.take(
            pa.array([row for row in range(len(top)) for _ in range(copies.get(row, 1))], pa.int64())
        )
        stream = io.BytesIO()
        self._write(pa.concat_tables([top, self._table.slice(MOST_ROWS)]), stream)
        return stream.getvalue()

    def shown(self, column: int, value: Cell) -> str:
        return "" if value is None else _number(value) if isinstance(value, float) else str(value)

    @staticmethod
    def _vector(field: pa.Field, cells: pa.ChunkedArray) -> Vector:
        tests: dict[Kind, bool] = {
            "integer": pa.types.is_integer(field.type),
            "number": pa.types.is_floating(field.type),
            "text": field.type in (pa.string(), pa.large_string()),
            "date": pa.types.is_date32(field.type),
            "logical": pa.types.is_boolean(field.type),
        }
        kind: Kind = next((kind for kind, holds in tests.items() if holds and field.nullable), "other")
        if kind == "other":
            return Vector(field.name, kind, (None,) * len(cells))
        typed = cells.cast(pa.float64(), safe=False) if kind in ("integer", "number") else cells
        return Vector(field.name, kind, tuple(typed.to_pylist()))


def _fitted(value: Cell, arrow_type: pa.DataType, old: Any) -> Any:
    """The value for a column of this type. One that the type cannot hold leaves the old value."""
    if isinstance(value, date) or not isinstance(value, float) or not pa.types.is_integer(arrow_type):
        return value
    try:
        return pa.scalar(int(value), arrow_type).as_py()
    except (OverflowError, pa.ArrowException):
        return old
