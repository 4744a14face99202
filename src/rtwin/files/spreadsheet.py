"""Workbooks. A sheet is written out as CSV, so that one set of rules finds its table and its types."""

import datetime
from dataclasses import replace
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from rtwin.files.delimited import parse
from rtwin.files.options import ReadOptions, UnreadableFile, advice
from rtwin.files.table import TextTable
from rtwin.files.xlsx import misread_cells
from rtwin.message import Message, Name, Words

# What writers put as text among numbers, which a workbook has no other way to hold.
_AMONG_NUMBERS = {"NA", "NaN", "Inf", "-Inf", "inf", "-inf"}


def sheets(path: Path, options: ReadOptions) -> dict[str, TextTable]:
    """The table of each sheet that holds anything, or of the one that the options name."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if options.sheet is not None and options.sheet not in names:
                listed = Words(", ").join(Message("{!r}", Name(name)) for name in names)
                raise UnreadableFile(Message("has no sheet {!r}. It has {}.", Name(options.sheet), listed))
            wanted = names if options.sheet is None else [options.sheet]
            merged = path.suffix.lower() != ".ods"  # calamine cannot tell those of OpenDocument
            grids = {
                name: _grid(book.get_sheet_by_name(name, load_merged_cells=merged), merged) for name in wanted
            }
    except CalamineError as error:
        raise UnreadableFile(Message("cannot be read as a workbook: {}.", error)) from None
    for name, grid in grids.items():
        _require_readable(path, name, grid, options)
    as_csv = replace(options, sep=",", decimal=".", na=[*options.missing, ""], encoding="utf-8")
    tables = {name: parse(_csv(grid, options), ",", as_csv) for name, grid in grids.items() if grid}
    if not tables:
        raise UnreadableFile(Message("is empty."))
    return tables


def _grid(sheet: CalamineSheet, merged: bool) -> list[list[Any]]:
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # pandas merges the repeats of an outer index level down the column.
    for (top, left), (bottom, right) in (sheet.merged_cell_ranges or ()) if merged else ():
        if left == right:
            for row in grid[top + 1 : bottom + 1]:
                if left < len(row):
                    row[left] = grid[top][left]
    return grid if any(cell != "" for row in grid for cell in row) else []


def _require_readable(path: Path, sheet: str, grid: list[list[Any]], options: ReadOptions) -> None:
    """Refuse a cell whose value is unknown, since it would agree with any other such cell."""
    times_of_day = set()
    for row, cells in enumerate(grid, start=1):
        if {CellError, datetime.time}.isdisjoint(map(type, cells)):
            continue
        for column, cell in enumerate(cells):
            if isinstance(cell, datetime.time):
                times_of_day.add(_address(row, column))
            elif isinstance(cell, CellError) and cell.value not in ("#N/A", *options.missing):
                template = "has the error {} in cell {} of the sheet {!r}. If that means missing, pass {}."
                place = Words(_address(row, column)), Name(sheet)
                raise UnreadableFile(Message(template, Words(cell.value), *place, advice("na", cell.value)))
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        for address, fault in misread_cells(path, sheet, times_of_day):
            template = "cannot be read: cell {} of the sheet {!r} {}."
            raise UnreadableFile(Message(template, Words(address), Name(sheet), Words(fault)))


def _address(row: int, column: int) -> str:
    """Such as B7, for a row counted from 1 and a column from 0."""
    before = _address(row, column // 26 - 1).rstrip("0123456789") if column >= 26 else ""
    return f"{before}{chr(ord('A') + column % 26)}{row}"


def _csv(grid: list[list[Any]], options: ReadOptions) -> bytes:
    named = set(options.missing) if options.na is not None else set()
    columns = []
    for cells in zip(*grid, strict=True):
        bare = named | {""}
        if not all(isinstance(cell, str) for cell in cells):
            bare |= _AMONG_NUMBERS
        columns.append([_as_csv_cell(cell, bare) for cell in cells])
    return "".join(",".join(row) + "\n" for row in zip(*columns, strict=True)).encode()


def _as_csv_cell(cell: Any, bare: set[str]) -> str:
    if isinstance(cell, CellError):
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return cell if cell in bare else '"' + cell.replace('"', '""') + '"'
    text = str(cell)
    return f'"{text}"' if "," in text else text
