"""One of R's files against one of Python's, as one result."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rtwin import checks
from rtwin.agreement.forms.records import are_rows, frame_of_rows
from rtwin.bridge.codec.variables import Variables
from rtwin.errors import RtwinError
from rtwin.files.options import advice
from rtwin.files.sides import Side, settle_types
from rtwin.files.table import TextTable, as_value
from rtwin.labels import Renames, match_labels
from rtwin.message import Count, Message, Name
from rtwin.results import journal


def settle(r: Side, python: Side, rename: Mapping[str, str] | None = None) -> None:
    """Bring two loaded files to plain values, undoing what their writers added."""
    renames = Renames.of(rename)
    _unwrap(r, python)
    _unwrap(python, r)
    if type(r.value) is dict and type(python.value) is dict:
        _settle_sheets(r, python, renames)
    r.value, python.value = _records_as_tables(r.value, python.value)
    _settle_tables(r, python, renames)
    r.value, python.value = as_value(r.value), as_value(python.value)


def evaluate(r: Side, python: Side, name: str, options: Mapping[str, Any]) -> journal.Check:
    """The result for two files that have been settled."""
    notes = r.notes + python.notes
    return checks.evaluate(r.value, python.value, name=name, alignments=notes, profile="files", **options)


def _unwrap(side: Side, other: Side) -> None:
    """Beside a table, a list of records is one too, and so is a file that holds one frame and no more."""
    if not isinstance(other.value, TextTable | pd.DataFrame):
        return
    if isinstance(side.value, list) and all(type(row) is dict for row in side.value):
        side.value = pd.DataFrame(side.value)
    if not (isinstance(side.value, dict | Variables) and side.value):
        return
    name, value = next(iter(side.value.items()))
    if len(side.value) == 1 and isinstance(value, pd.DataFrame):
        side.value = value
        side.note("", Message("{}, which is all that it holds, was compared", Name(name)))
    elif isinstance(value, TextTable):
        names = set(other.names)
        likely = max(side.value, key=lambda sheet: len(names & {c.name for c in side.value[sheet].columns}))
        sheets = Message(", ").join(Message("{!r}", Name(sheet)) for sheet in side.value)
        text = "{} has the sheets {}, and {} is one table. Choose with {}."
        raise RtwinError(
            Message(text, Name(side.file), sheets, Name(other.file), advice("sheet", Name(likely)))
        )


def _records_as_tables(r: Any, python: Any) -> tuple[Any, Any]:
    """Flat records on both sides are a table's rows, from which jsonlite leaves out each missing cell."""
    if type(r) is dict and type(python) is dict:
        shared = {name: _records_as_tables(r[name], python[name]) for name in r if name in python}
        in_r, in_python = ({name: both[side] for name, both in shared.items()} for side in (0, 1))
        return r | in_r, python | in_python
    cells = (cell for rows in (r, python) for row in rows for cell in row.values())
    if are_rows(r) and are_rows(python) and not any(isinstance(cell, list | dict) for cell in cells):
        return frame_of_rows(r), frame_of_rows(python)
    return r, python


def _settle_sheets(r: Side, python: Side, renames: Renames) -> None:
    names = list(r.value), list(python.value)
    for in_r, in_python in match_labels(*names, renames).pairs(*names):
        sheet = Side(r.language, r.file, r.value[in_r], r.notes)
        partner = Side(python.language, python.file, python.value[in_python], python.notes)
        _settle_tables(sheet, partner, renames)
        r.value[in_r], python.value[in_python] = sheet.value, partner.value


def _settle_tables(r: Side, python: Side, renames: Renames) -> None:
    settle_types(r, python, renames)
    if not (isinstance(r.value, pd.DataFrame) and isinstance(python.value, pd.DataFrame)):
        return
    if r.value.attrs.get("untyped"):
        _forget_default_names(r, python.value.columns)
        _read_row_numbers(r.value, python.value, renames)
    _note_empty_rows(*sorted((r, python), key=lambda side: len(side.value)))


def _forget_default_names(r: Side, python_names: pd.Index) -> None:
    """write.csv heads a vector x, and the columns of a bare matrix V1, V2 and so on. These are not names."""
    names = list(r.value.columns)
    is_default = names in (["x"], [f"V{at + 1}" for at in range(len(names))])
    if isinstance(python_names, pd.RangeIndex) or not is_default or len(match_labels(names, python_names).r):
        return
    if len(python_names) == 2 and names == ["x"] and r.value.index.dtype != "int64":
        python_names = python_names[1:]  # the first holds the labels
    if len(python_names) == len(names):
        r.value.columns = python_names
        r.note("", Message("its columns have R's default names, so they were matched by position"))


def _read_row_numbers(in_r: pd.DataFrame, in_python: pd.DataFrame, renames: Renames) -> None:
    """A text file does not show whether R's row names 4, 6, 8 are labels or row numbers.

    They are labels if Python's file has the same integers. If not, they count from 0, as in a frame from R.
    """
    numbers, labels = in_r.index, in_python.index
    if numbers.dtype != "int64" or numbers.name is not None or isinstance(numbers, pd.RangeIndex):
        return
    if isinstance(labels, pd.RangeIndex) and 0 in match_labels(in_r, in_python, renames).only_python:
        labels = pd.Index(in_python.iloc[:, 0])
    are_labels = labels.dtype.kind in "iuf" and numbers.sort_values().equals(labels.sort_values())
    in_r.index = numbers.astype("str") if are_labels else numbers - 1


def _note_empty_rows(shorter: Side, longer: Side) -> None:
    """A spreadsheet's padding looks just like rows in which a port left every value missing."""
    may_be_padded = len(longer.value) > len(shorter.value) and longer.value.attrs.get("untyped")
    if may_be_padded and (empty := int(longer.value.isna().all(axis=1).sum())):
        longer.note(
            "", Message("{} of its rows hold nothing; they count as rows of missing values", Count(empty))
        )
