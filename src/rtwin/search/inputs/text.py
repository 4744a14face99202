"""A CSV or TSV file to edit. Every byte outside the edited cells stays."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from rtwin.files.layout import find_layout
from rtwin.files.options import ReadOptions
from rtwin.search.candidates import Cell, InputVector, Kind, as_date
from rtwin.search.edits import Edit
from rtwin.search.inputs.table import MOST_ROWS, InputTable, copies_of_rows

_MISSING = ("", "NA")
_LOGICALS = (("FALSE", "TRUE"), ("False", "True"), ("false", "true"))
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,14})")  # 007 is a code, and a longer number would lose digits
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})?[.,]\d+([eE][-+]?\d+)?|-?\d[eE][-+]?\d+")


class TextFile(InputTable):
    def __init__(self, path: Path, separators: str, blank_text_is_missing: bool) -> None:
        self.path, self._blank_text_is_missing = path, blank_text_is_missing
        self._data = path.read_bytes()
        self.columns = []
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
        self.can_drop_levels = next(rows, None) is None
        names = [""] * layout.short_header + [self._text(span) for span in header]
        has_names = not all(_INTEGER.fullmatch(name) or _DECIMAL.fullmatch(name) for name in names)
        if not has_names or any(len(row) != len(names) for row in self._rows):
            return
        self._cells = [[self._text(row[at]) for row in self._rows] for at in range(len(names))]
        # Between commas, "1,234" is text or has a thousands mark.
        with_commas = [any("," in cell and _DECIMAL.fullmatch(cell) for cell in one) for one in self._cells]
        self._has_decimal_commas = any(with_commas) and layout.sep != ","
        for name, cells, has_commas in zip(names, self._cells, with_commas, strict=True):
            vector = _vector(name, cells)
            self.columns.append(replace(vector, kind="other") if has_commas and layout.sep == "," else vector)

    def edited(self, edits: Sequence[Edit]) -> bytes:
        values = {(edit.row, edit.column): edit.value for edit in edits if edit.action == "set"}
        copies = copies_of_rows(self.columns, edits)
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
        text = super().shown(column, value)
        return text.replace(".", ",") if isinstance(value, float) and self._has_decimal_commas else text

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


def _rows(data: bytes, position: int, separator: str, skipped: int) -> Iterator[list[tuple[int, int]]]:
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


def _vector(name: str, cells: list[str]) -> InputVector:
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
    return InputVector(name, kind, tuple(None if cell in _MISSING else read(cell) for cell in cells))
