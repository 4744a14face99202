"""The first sheet of an .xlsx file, to edit. Only the XML of the edited cells changes."""

import io
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from rtwin.files.xlsx import sheet_part
from rtwin.search.candidates import Cell, InputVector, Kind
from rtwin.search.edits import Edit
from rtwin.search.inputs.table import MOST_ROWS, InputTable

_CELL = re.compile(rb'<c\b(?=[^>]*? r="([A-Z]+)(\d+)")([^>]*?)(?:/>|>.*?</c>)', re.DOTALL)
_KINDS: dict[type, Kind] = {float: "number", str: "text", bool: "logical", date: "date"}


class WorkbookFile(InputTable):
    can_repeat_rows = can_drop_levels = False  # Other cells refer to rows by their numbers.

    def __init__(self, path: Path) -> None:
        self.path, self.columns = path, []
        try:
            with CalamineWorkbook.from_path(path) as book, ZipFile(path) as archive:
                sheet = book.get_sheet_by_index(0, load_merged_cells=False)
                self._start, rows = sheet.start, sheet.to_python(nrows=MOST_ROWS + 1)
                index = ElementTree.fromstring(archive.read("xl/workbook.xml"))
                self._part = sheet_part(archive, index, sheet.name)
        except (CalamineError, BadZipFile):
            return
        is_1904 = any(one.get("date1904") in ("1", "true") for one in index.iterfind("{*}workbookPr"))
        self._first_day = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
        if rows and all(isinstance(name, str) and name for name in rows[0]):
            self.columns = [_vector(name, cells) for name, *cells in zip(*rows, strict=True)]

    def edited(self, edits: Sequence[Edit]) -> bytes:
        top, left = self._start or (0, 0)
        values = {(top + edit.row + 2, left + edit.column + 1): edit for edit in edits}

        def rewritten(cell: re.Match[bytes]) -> bytes:
            column = sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(cell[1])))
            edit = values.get((int(cell[2]), column))
            if edit is None:
                return cell[0]
            return b"<c%s%s" % (re.sub(rb' t="\w*"', b"", cell[3]), self._content(edit).encode())

        stream = io.BytesIO()
        with ZipFile(self.path) as before, ZipFile(stream, "w") as after:
            for member in before.infolist():
                content = before.read(member)
                after.writestr(
                    member, _CELL.sub(rewritten, content) if member.filename == self._part else content
                )
        return stream.getvalue()

    def _content(self, edit: Edit) -> str:
        """The rest of a cell's element, after the attributes that it keeps."""
        value = edit.value
        if value is None:
            return "/>"
        if isinstance(value, str):
            return f' t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        if isinstance(value, bool):
            return f' t="b"><v>{value:d}</v></c>'
        number = (value - self._first_day).days if isinstance(value, date) else self.shown(edit.column, value)
        return f"><v>{number}</v></c>"


def _vector(name: Any, cells: list[Any]) -> InputVector:
    values: list[Cell] = [
        None if cell == "" else float(cell) if type(cell) is int else cell for cell in cells
    ]
    kinds = {_KINDS.get(type(value), "other") for value in values if value is not None}
    if len(kinds) != 1:
        return InputVector(name, "other", (None,) * len(values))
    is_whole = all(value is None or (isinstance(value, float) and value.is_integer()) for value in values)
    return InputVector(name, "integer" if is_whole else kinds.pop(), tuple(values))
