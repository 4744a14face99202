"""When an index holds labels, which give the rows their meaning, and when it only numbers the rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rtwin.agreement.forms.grid import Grid, is_numbered
from rtwin.labels import match_labels
from rtwin.labels.times import could_be_years, fits_undated_series, period_labels, series_times
from rtwin.message import Message

_OTHER_INTEGERS = Message(
    "R and Python label the rows with other integers, which may be ids or only row numbers"
)
_ONLY_NUMBERS = Message("one side has labels, and the other has integers that may be ids or only row numbers")
_OTHER_TIMES = Message("the times of R's series cannot be set beside Python's index")


class RowLabels(NamedTuple):
    """The labels of both sides, in forms that can be matched."""

    r: pd.Index
    python: pd.Index


def labels_of(r: Grid, python: Grid, in_any_order: bool) -> RowLabels | Message | None:
    """None if a side has no labels. A `Message` says why it is not clear whether both have."""
    if r.rows is None or python.rows is None:
        return None
    if is_numbered(r.rows):
        return _times(r, python) if r.tsp else None
    if is_numbered(python.rows):
        return _beside_numbering(r, python.rows)
    if may_be_row_numbers(r.rows):
        return _beside_row_numbers(r.rows, python.rows, in_any_order or not r.is_frame)
    if may_be_row_numbers(python.rows) and not r.tabulated:
        numbers = _as_integers(r.rows)
        if numbers is None:
            return _ONLY_NUMBERS
        return RowLabels(r.rows, python.rows) if _same_set(numbers, python.rows) else _OTHER_INTEGERS
    return RowLabels(r.rows, _in_zone_of(r.rows, _levels_like(r.rows, python.rows)))


def may_be_row_numbers(index: pd.Index | None) -> bool:
    """Whether it could be what filtering and sorting leave of 0, 1, 2..."""
    return index is None or (index.name is None and index.dtype.kind in "iu")


def are_labels_beside_numbering(r: pd.Index, numbering: pd.Index, tabulated: bool) -> bool:
    """Python's 0, 1, 2... are labels if R has those very names, or is a table of a numeric variable."""
    numbers = None if may_be_row_numbers(r) else _as_integers(r)
    return numbers is not None and (tabulated or _same_set(numbers, numbering))


def _beside_numbering(r: Grid, python: pd.Index) -> RowLabels | Message | None:
    assert r.rows is not None
    if are_labels_beside_numbering(r.rows, python, r.tabulated):
        return RowLabels(r.rows, python)
    # A default index is a range. If 0, 1, 2... are listed one by one, they may be the codes of groups.
    if isinstance(python, pd.RangeIndex) or may_be_row_numbers(r.rows):
        return None
    numbers = _as_integers(r.rows)
    if numbers is None:
        return _ONLY_NUMBERS if r.tabulated else None
    return None if _same_set(numbers, python + 1) else _OTHER_INTEGERS


def _beside_row_numbers(r: pd.Index, python: pd.Index, in_any_order: bool) -> RowLabels | Message | None:
    """R's integer row names arrive less 1, so that one filter leaves the same index in both languages."""
    numbers = _as_integers(python)
    if numbers is None:
        return _ONLY_NUMBERS
    if _same_set(r + 1, numbers):
        return RowLabels(r + 1, numbers)
    if may_be_row_numbers(python) and (r.equals(python) or (in_any_order and _same_set(r, python))):
        return RowLabels(r, python)
    return _OTHER_INTEGERS


def _times(r: Grid, python: Grid) -> RowLabels | Message | None:
    """R's `ts` has no names, but it has times."""
    assert python.rows is not None
    times, index = series_times(r.tsp, r.length), python.rows
    if is_numbered(index):  # it may be a series that came from R
        index = series_times(python.tsp, python.length) if python.tsp else None
    if times is None or index is None or len(times) == 0:
        return None
    frequency = r.tsp[2]
    if labels := period_labels(times, frequency, index):
        return RowLabels(*labels)
    if times[0] == 1:  # the user gave no start
        return None if fits_undated_series(index, frequency) else _OTHER_TIMES
    if not may_be_row_numbers(index):
        return _OTHER_TIMES
    counts_rows = frequency == 1 and times[0] % 1 == 0 and not could_be_years(times[:1])
    return _beside_row_numbers(times.astype(np.int64) - 1, index, True) if counts_rows else None


def _as_integers(index: pd.Index) -> pd.Index | None:
    """None unless each label is an integer, or is one as text: R's names are always text."""
    if index.dtype.kind in "iu":
        return index
    if index.dtype.kind == "f":
        return index.astype(np.int64) if (np.mod(index, 1) == 0).all() else None
    if len(index) == 0 or index.inferred_type != "string" or not str(index[0]).lstrip("-").isdecimal():
        return None
    return index.astype(np.int64) if index.str.fullmatch(r"-?(0|[1-9][0-9]{0,17})", na=False).all() else None


def _same_set(one: pd.Index, other: pd.Index) -> bool:
    return len(one) == len(other) and np.array_equal(np.sort(one), np.sort(other))


def _levels_like(r: pd.Index, python: pd.Index) -> pd.Index:
    """Python's index with its levels in R's order, if the levels have the same names on both sides."""
    if r.nlevels == python.nlevels > 1 and all(
        len(set(index.names) - {None}) == r.nlevels for index in (r, python)
    ):
        order = match_labels(r.names, python.names).python
        return python.reorder_levels(order.tolist()) if len(order) == r.nlevels else python
    return python


def _in_zone_of(r: pd.Index, python: pd.Index) -> pd.Index:
    """Labels are compared as clock times, and two times with a zone are one only if they are one instant."""
    if isinstance(r, pd.MultiIndex) and isinstance(python, pd.MultiIndex) and r.nlevels == python.nlevels:
        return python.set_levels(list(map(_in_zone_of, r.levels, python.levels)))
    if isinstance(r, pd.DatetimeIndex) and isinstance(python, pd.DatetimeIndex) and r.tz and python.tz:
        return python.tz_convert(r.tz)
    return python
