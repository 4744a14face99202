"""Which column of one table goes with which of the other."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement import keys
from rtwin.agreement.grid import Grid, as_grid, is_numbered
from rtwin.agreement.nodes import ColumnPair, Mismatch, Paired, Place, Table, Unusable, names_matched
from rtwin.agreement.options import Options
from rtwin.agreement.row_labels import are_row_numbers, may_be_levels
from rtwin.errors import RtwinError
from rtwin.labels import match_labels, match_row_labels
from rtwin.results.comparison import Alignment
from rtwin.values import Field


def pair_grids(r: Grid, python: Grid, place: Place, options: Options, field: Field | None) -> Paired:
    if r.block is not None and python.block is not None:
        return Table(place, r, python, field)
    key, for_it = keys.given_key(place, options) if field is None else ((), False)
    python = _titled_like(_as_labelled_vector(python, r), r)
    lift = partial(keys.index_as_columns, key=key, place=place, options=options)
    r, r_index = lift(r, python, is_python=False)
    python, python_index = lift(_as_two_way(python, r), r, is_python=True)
    if len(axes := _axes(r)) == 2 and axes != _axes(python) == axes[::-1]:
        summary = f"R has {axes[0]} in the rows, and Python in the columns; transpose it (.T)"
        return Mismatch(place, "shape", summary)
    python = _numbers_as_names(python, r)
    table = Table(place, _as_array(r, python), python, field)
    if r.names is None or python.names is None:
        return _pair_by_position(table)
    table = _pair_by_name(table, r.names.tolist(), python.names.tolist())
    try:
        return keys.with_key(table, key, for_it, r_index or python_index, options)
    except RtwinError as error:
        return Unusable(place, error)


def _pair_by_position(table: Table) -> Table:
    place, r, python = table.place, table.r, table.python
    if not (len(r.shape) == len(python.shape) == 2 and r.width == python.width > 1):
        return table
    named = r.names if r.names is not None else python.names
    names = [f"[:, {at}]" for at in range(r.width)] if named is None else named
    pairs = tuple(ColumnPair(place.child(name), at, at) for at, name in enumerate(names))
    aligned = () if named is None else (Alignment(place.field, "position", "columns by position"),)
    return replace(table, children=pairs, alignments=aligned)


def _pair_by_name(table: Table, *names: list[Any]) -> Table:
    place = table.place
    matching = (match_row_labels if table.r.tabulated else match_labels)(*names)
    matching = keys.with_term_columns(matching, table.r, table.python)
    pairs = [
        ColumnPair(place.child(names[0][at], names[1][other]), at, other)
        for at, other in zip(matching.r.tolist(), matching.python.tolist(), strict=True)
    ]
    unmatched = [
        Mismatch(place.child(names[side][at]), "names", f"only in {language}")
        for side, language, only in ((0, "R", matching.only_r), (1, "Python", matching.only_python))
        for at in only
    ]
    return replace(table, children=(*unmatched, *pairs), alignments=names_matched(place, matching.renamed))


def _axes(grid: Grid) -> list[Any]:
    """What a two-way table calls its rows and its columns."""
    return [axis.name for axis in (grid.rows, grid.names) if axis is not None and axis.name is not None]


def _numbers_as_names(python: Grid, r: Grid) -> Grid:
    """Columns 0, 1, 2... are labels after all if R's have those very names, or may be a table's levels."""
    if python.names is None and python.block is None and len(python.shape) == 2 and r.names is not None:
        numbers = pd.RangeIndex(python.width)
        names = sorted(map(str, r.names))
        are_levels = r.tabulated and all(map(str.isdecimal, names))
        if names == sorted(map(str, numbers)) or (
            are_levels and may_be_levels(pd.Index(list(map(int, names))), python.width)
        ):
            return replace(python, names=numbers)
    return python


def _is_long_form(frame: Grid, vector: Grid) -> bool:
    """Whether the frame has a column for each level of the vector's labels, and one for its values."""
    if not (frame.is_frame and are_row_numbers(frame.rows) and len(vector.shape) == 1):
        return False
    return vector.rows is not None and frame.width == vector.rows.nlevels + 1 and vector.title is None


def _as_labelled_vector(python: Grid, r: Grid) -> Grid:
    """polars has no index, so it gives in two columns what R's table() and tapply() give as one."""
    if r.rows is None or are_row_numbers(r.rows) or python.width != 2 or not _is_long_form(python, r):
        return python
    if not keys.holds_labels(python, 0, r.rows):
        return python
    assert python.names is not None
    labels = pd.Index(python.arrays[0], name=python.names[0])
    return Grid((python.length,), python.arrays[1:], rows=labels, tabulated=True)


def _titled_like(python: Grid, r: Grid) -> Grid:
    """`groupby().size()` gives its counts no name, so they go with the one column that is not a group's."""
    if python.rows is None or r.names is None or None in python.rows.names or not _is_long_form(r, python):
        return python
    others = match_labels(r.names, python.rows.names).only_r
    return replace(python, title=r.names[others[0]]) if len(others) == 1 else python


def _as_two_way(python: Grid, r: Grid) -> Grid:
    """A groupby on two keys gives in one column what R's table() and tapply() give as a matrix."""
    if not (isinstance(python.rows, pd.MultiIndex) and python.rows.nlevels == 2 and python.rows.is_unique):
        return python
    if python.names is not None or r.names is None or is_numbered(r.rows):
        return python
    if len(match_labels(r.names, python.rows.unique(1), names=False).r) == 0:
        return python
    return as_grid(pd.Series(python.arrays[0], python.rows).unstack()) or python


def _as_array(r: Grid, python: Grid) -> Grid:
    """A labelled array arrives as a Series with a MultiIndex; beside an ndarray it takes its shape again."""
    if not (isinstance(r.rows, pd.MultiIndex) and r.is_vector and 2 < r.rows.nlevels == len(python.shape)):
        return r
    codes = [
        pd.factorize(r.rows.get_level_values(at), use_na_sentinel=False)[0] for at in range(r.rows.nlevels)
    ]
    shape = tuple(int(level.max(initial=-1)) + 1 for level in codes)
    if np.prod(shape) != r.length or not r.rows.is_unique:
        return r
    return Grid(shape, block=np.asarray(r.arrays[0])[np.lexsort(codes[::-1])].reshape(shape))
