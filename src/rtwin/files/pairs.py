"""One of R's files against one of Python's, as one check."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from rtwin import checks
from rtwin.agreement.records import are_rows, frame_of_rows
from rtwin.bridge.codec.variables import Variables
from rtwin.errors import RtwinError
from rtwin.files.options import advice
from rtwin.files.sides import Side, settle_types
from rtwin.files.table import Table, as_value
from rtwin.labels import match_labels
from rtwin.message import Name
from rtwin.results import journal


def settle(r: Side, python: Side) -> None:
    """Bring two loaded files to plain values, undoing what their writers added."""
    for side, other in (r, python), (python, r):
        # save(d, file = "d.RData") holds what d.csv holds.
        is_table = isinstance(other.value, Table | pd.DataFrame)
        records = isinstance(side.value, list) and all(type(row) is dict for row in side.value)
        if is_table and records:
            side.value = pd.DataFrame(side.value)
        if not (is_table and isinstance(side.value, dict | Variables) and side.value):
            continue
        name, value = next(iter(side.value.items()))
        if len(side.value) == 1 and isinstance(value, pd.DataFrame):
            side.value = value
            side.note("", f"{name}, which is all that it holds, was compared")
        elif isinstance(value, Table):
            name = max(side.value, key=partial(_shared_names, side, other))
            raise RtwinError(
                f"{side.file} has the sheets {', '.join(map(repr, side.value))}, "
                f"and {other.file} is one table. Choose with {advice('sheet', Name(name))}."
            )
    if type(r.value) is dict and type(python.value) is dict:
        _settle_sheets(r, python)
    r.value, python.value = _records_as_tables(r.value, python.value)
    _settle_value_labels(r, python)
    _settle_value_labels(python, r)
    settle_types(r, python)
    r.value, python.value = as_value(r.value), as_value(python.value)


def evaluate(r: Side, python: Side, name: str, options: Mapping[str, Any]) -> journal.Check:
    key = options.get("key") or []
    key = [key] if isinstance(key, str) else key
    for side, other in (r, python), (python, r):
        if isinstance(side.value, pd.DataFrame | pd.Series) and isinstance(other.value, pd.DataFrame):
            key = _name_row_labels(side, other, key)
    if all(isinstance(side.value, pd.DataFrame) for side in (r, python)):
        _forget_default_names(r, python)
        _keep_numeral_labels(r.value, python.value)
        _note_empty_rows(*sorted((r, python), key=lambda side: len(side.value)))
    given = {**options, "key": key or None}
    notes = r.notes + python.notes
    return checks.evaluate(r.value, python.value, name=name, alignments=notes, **given)


def _shared_names(workbook: Side, other: Side, sheet: str) -> int:
    return len({column.name for column in workbook.value[sheet].columns} & set(other.names))


def _records_as_tables(r: Any, python: Any) -> tuple[Any, Any]:
    """Flat records on both sides are a table's rows, from which jsonlite leaves out each missing cell."""
    if type(r) is dict and type(python) is dict:
        shared = {name: _records_as_tables(r[name], python[name]) for name in r if name in python}
        ours, theirs = ({name: both[side] for name, both in shared.items()} for side in (0, 1))
        return r | ours, python | theirs
    cells = (cell for rows in (r, python) for row in rows for cell in row.values())
    if are_rows(r) and are_rows(python) and not any(isinstance(cell, list | dict) for cell in cells):
        return frame_of_rows(r), frame_of_rows(python)
    return r, python


def _settle_value_labels(side: Side, other: Side) -> None:
    """A column with value labels is compared by its codes, if those are what the other file holds."""
    coded = side.value.attrs.get("codes") if isinstance(side.value, pd.DataFrame) else None
    if not coded or not isinstance(other.value, Table | pd.DataFrame):
        return
    frame, names = as_value(other.value), list(coded)
    matching = match_labels(names, frame.columns)
    for at, there in zip(matching.r, matching.python, strict=True):
        name, theirs = names[at], frame.iloc[:, there]
        column, codes = side.value[name], pd.Series(coded[name])
        has_codes = pd.api.types.is_numeric_dtype(theirs) or theirs.dropna().isin(codes).all()
        if has_codes and theirs.name not in frame.attrs.get("codes", ()):
            side.value[name] = codes.reindex(column.cat.codes).to_numpy()
            side.note(name, f"its codes were compared, as {other.language}'s has no value labels")


def _settle_sheets(r: Side, python: Side) -> None:
    names = list(r.value), list(python.value)
    matching = match_labels(*names)
    for in_r, in_python in zip(matching.r, matching.python, strict=True):
        places = (r, names[0][in_r]), (python, names[1][in_python])
        parts = [Side(side.language, side.file, side.value[name], side.notes) for side, name in places]
        settle_types(*parts)
        for (side, name), part in zip(places, parts, strict=True):
            side.value[name] = part.value


def _forget_default_names(r: Side, python: Side) -> None:
    """write.csv heads a vector x, and the columns of a bare matrix V1, V2 and so on."""
    names, theirs = list(r.value.columns), python.value.columns
    if isinstance(theirs, pd.RangeIndex) and set(names) == set(map(str, theirs)):
        python.value.columns = theirs.astype("str")  # a crosstab's 0 and 1 are names after all
    default = names == ["x"] or names == [f"V{at + 1}" for at in range(len(names))]
    comparable = r.value.attrs.get("untyped") and len(theirs) == len(names)
    if default and comparable and not {str(name).upper() for name in theirs} & set(map(str.upper, names)):
        r.value.columns = theirs
        r.note("", "its columns have R's default names, so they were matched by position")


def _keep_numeral_labels(in_r: pd.DataFrame, in_python: pd.DataFrame) -> None:
    """A CSV spells the row names 4, 6, 8 of a tapply() like row numbers, which need not agree.

    They are labels if all or most are Python's own, or if all are off by the same amount, other than 1.
    """
    ours, theirs = in_r.index, in_python.index
    numerals = all(index.dtype == "int64" and index.name is None for index in (ours, theirs))
    has_row_names = in_r.attrs.get("untyped") and not isinstance(ours, pd.RangeIndex)
    if not (numerals and has_row_names and len(ours) == len(theirs) > 1):
        return
    renumbered = ours.equals(pd.RangeIndex(1, len(ours) + 1)) or theirs.equals(pd.RangeIndex(len(theirs)))
    gaps = ours - theirs
    alike = (gaps == 0).mean() >= 0.5 or (gaps.nunique() == 1 and gaps[0] != 1)
    if (alike and not renumbered) or ours.sort_values().equals(theirs.sort_values()):
        in_r.index, in_python.index = ours.astype("str"), theirs.astype("str")


def _name_row_labels(side: Side, other: Side, key: list[str]) -> list[str]:
    """Row names have no header, and the other file may hold them as its first column. Returns the key."""
    labels, frame = side.value.index, other.value
    ours = side.names if isinstance(side.value, pd.DataFrame) else []
    if labels.nlevels > 1 or labels.name is not None or isinstance(labels, pd.RangeIndex):
        return key
    if not isinstance(frame.index, pd.RangeIndex):
        return key
    if frame.shape[1] < 2 or not all(names.is_unique for names in (labels, frame.columns, pd.Index(ours))):
        return key
    if isinstance(frame.columns, pd.RangeIndex) or 0 in match_labels(ours, frame.columns).python:
        return key
    name, first = frame.columns[0], frame.iloc[:, 0]
    # Numbers may as well be row numbers beside an extra column, unless both sides have the same ones.
    numbers = pd.api.types.is_numeric_dtype(first) or pd.api.types.is_numeric_dtype(labels)
    if numbers and len(match_labels(labels, first.unique(), names=False).only_r):
        return key
    if key and key != [name]:
        side.value = side.value.rename_axis(name).reset_index()
    else:
        side.value, other.value = side.value.rename_axis(name), frame.set_index(name)
    side.note(name, f"its row names were taken for {other.language}'s first column")
    return key


def _note_empty_rows(shorter: Side, longer: Side) -> None:
    """A spreadsheet's padding looks just like rows in which a port left every value missing."""
    padded = len(longer.value) > len(shorter.value) and longer.value.attrs.get("untyped")
    if padded and (empty := int(longer.value.isna().all(axis=1).sum())):
        longer.note("", f"{empty:,} of its rows hold nothing; they count as rows of missing values")
