"""Take a printed object apart, for when the other side prints the same numbers in another layout."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rtwin.scripts.results import kinds
from rtwin.scripts.results.items import OutputItem
from rtwin.scripts.results.words import words_of
from rtwin.values import RModel

# Nobody prints more cells than this one by one, and in a larger table a number may match by chance.
_MOST_CELLS = 120
_MOST_MEMBERS = 40

# A port that prints only the first of these that R's model has is still compared. The others are optional.
_MAIN_FIELDS = ("estimate", "p_value", "statistic")
_MAIN_FIELDS_OF_A_TEST = ("p_value", "statistic")
# How people label a field when they print it, if not by its own name.
_LABELS = {
    "estimate": "estimate, r, rho, tau, odds ratio",
    "std_error": "se, std error, std err, standard error",
    "statistic": "statistic, t, z, f, w, u, h, chisq, chi square, chi squared",
    "df": "df, dof, degrees freedom",
    "conf_low": "lower, ci, confidence interval",
    "conf_high": "upper",
    "r_squared": "r2, r squared, r square",
    "adj_r_squared": "adj r2, adjusted r2, adj r squared, adjusted r squared",
    "f_statistic": "f, f statistic",
}


def with_parts(item: OutputItem) -> list[OutputItem]:
    """One of the port's items, and each part of it that may be a partner."""
    if not item.is_shown:
        return [item]
    return [item, *(one for one in members(item) if one.kind != "number"), *cells(item)]


def members(item: OutputItem) -> list[OutputItem]:
    """The columns of a table, the members of a list, or the fields of a model."""
    value = item.value
    if isinstance(value, RModel):
        return list(_fields(item))
    if item.kind == "model":
        found = {} if item.is_behind else item.fields
    elif isinstance(value, pd.DataFrame) and value.shape[1] <= _MOST_MEMBERS and len(value) > 1:
        table = _with_row_labels(value)
        found = {_label(name): column for name, column in table.items()}
    elif item.kind == "list":
        found = kinds.members_of(value)
    else:
        found = {}
    if len(found) > _MOST_MEMBERS:
        return []
    return [item.part(_name(name), kinds.simplified(member)) for name, member in found.items()]


def cells(item: OutputItem) -> list[OutputItem]:
    """Each number, row by row. Empty if there are many, or if the value holds something else too."""
    value = item.value
    if item.kind in ("model", "list"):
        found = []
        for member in members(item):
            inner = cells(member) if member.kind != "number" else []
            found += inner or [member]
        return found if len(found) <= _MOST_CELLS else []
    if item.kind != "array" or isinstance(value, set | frozenset):
        return []
    if not isinstance(value, pd.DataFrame | pd.Series):
        named = kinds.members_of(value) if hasattr(type(value), "_fields") else {}
        value = pd.Series(named) if named else pd.Series(np.asarray(value, object).ravel()).infer_objects()
    if value.size > _MOST_CELLS:
        return []
    table = _with_row_labels(value if isinstance(value, pd.DataFrame) else value.to_frame(""))
    table = table.reset_index(drop=True) if _is_numbered(table.index) else table
    own = item.label if item.whole else ""
    found = []
    for at, row in enumerate(table.index):
        row_label = "" if isinstance(table.index, pd.RangeIndex) else _label(row)
        for place, column in enumerate(table.columns):
            cell = kinds.simplified(table.iat[at, place])
            label = f"{own} {row_label} {_label(column) if table.shape[1] > 1 else ''}".strip()
            found.append(item.part(label, np.nan if cell is pd.NA else cell, is_required=item.is_required))
    return found


def is_labelled_as(piece: OutputItem, other: OutputItem) -> bool:
    """Whether the port's label, such as "SE of x", names this field of R's model and its term."""
    field, _, term = piece.label.partition(" ")
    words, needed = other.name_words, words_of(term)
    for label in map(words_of, _LABELS.get(field, field).split(",")):
        if label | needed <= words:
            # Beside a fit, "test R2" is another number than "R2". A test has only one of each field.
            rest = words - label - needed - piece.root.words - piece.root.origin_words
            if not rest or "test" in piece.root.fields:
                return True
    return False


def _fields(item: OutputItem) -> Iterator[OutputItem]:
    main = _MAIN_FIELDS_OF_A_TEST if "test" in item.fields else _MAIN_FIELDS
    required = next((name for name in main if name in item.fields), None)
    if required is None:
        return
    for name, value in item.fields.items():
        value = kinds.simplified(value)
        is_numeric = kinds.is_number(value) or (isinstance(value, pd.Series) and value.dtype.kind == "f")
        if name == "conf_int" and is_numeric and np.size(value) == 2:
            for end, limit in zip(("conf_low", "conf_high"), value, strict=True):
                yield item.part(end, limit, is_required=False)
        elif name == required or (is_numeric and np.size(value) <= _MOST_MEMBERS):
            yield item.part(name, value, is_required=name == required)


def _with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of text before the first column of numbers label the rows."""
    is_numeric = [dtype.kind in "fiu" for dtype in table.dtypes]
    first = is_numeric.index(True) if any(is_numeric) else 0
    if not first or not table.columns.is_unique:
        return table
    return table.set_index(list(table.columns[:first]))


def _is_numbered(index: pd.Index) -> bool:
    return isinstance(kinds.without_row_numbers(pd.Series(0, index)).index, pd.RangeIndex)


def _label(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _name(name: str) -> str:
    return "" if name.isdigit() else name
