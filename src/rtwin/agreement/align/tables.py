"""Which column of one table goes with which of the other, once both are laid out alike."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align import keys
from rtwin.agreement.align.nodes import (
    ColumnPair,
    Lone,
    Mismatch,
    Paired,
    Place,
    Table,
    Unusable,
    names_matched,
)
from rtwin.agreement.align.row_labels import are_labels_beside_numbering
from rtwin.agreement.forms.grid import Grid, as_grid, is_numbered
from rtwin.agreement.options import Options
from rtwin.errors import RtwinError
from rtwin.labels import match_labels, match_row_labels
from rtwin.message import Message, Name
from rtwin.results.comparison import Alignment
from rtwin.values import Field


def pair_tables(r: Grid, python: Grid, place: Place, options: Options, field: Field | None) -> Paired:
    if r.block is not None and python.block is not None:
        return Table(place, r, python, field)
    by_position = options.general.by_position or any(
        options.mentions("by_position", above.names()) for above in place.and_above()
    )
    key = keys.given_key(place, options) if field is None else keys.NO_KEY
    python = _as_two_way(python, r)
    r, python, labels = keys.with_labels_as_columns(r, python, key, place, options)
    if len(axes := _axis_names(r)) == 2 and axes != _axis_names(python) == axes[::-1]:
        text = "R has {} in the rows, and Python in the columns; transpose it (.T)"
        return Mismatch(place, "shape", Message(text, Name(axes[0])))
    if by_position and not r.is_frame and r.width == python.width:
        return _pair_by_position(Table(place, r, python, field))
    python = _numbers_as_names(python, r)
    table = Table(place, _as_array(r, python), python, field)
    if r.names is None or python.names is None:
        return _pair_by_position(table)
    table = _pair_by_name(table, (r.names.tolist(), python.names.tolist()), labels, options)
    try:
        return keys.with_key(table, key, [] if by_position else labels)
    except RtwinError as error:
        return Unusable(place, error)


def _pair_by_position(table: Table) -> Table:
    place, r, python = table.place, table.r, table.python
    if not (len(r.shape) == len(python.shape) == 2 and r.width == python.width > 1):
        return table
    names = r.names if r.names is not None else python.names
    places = map(place.column, range(r.width)) if names is None else map(place.child, names)
    pairs = tuple(ColumnPair(child, at, at) for at, child in enumerate(places))
    aligned = () if names is None else (Alignment(place.field, "position", Message("columns by position")),)
    return replace(table, children=pairs, alignments=aligned)


def _pair_by_name(
    table: Table, names: tuple[list[Any], list[Any]], labels: list[Any], options: Options
) -> Table:
    place, (r_names, python_names) = table.place, names
    # The columns of R's table() are levels of a variable, which are data.
    match = match_row_labels if table.r.tabulated else match_labels
    matching = match(r_names, python_names, options.renames)
    pairs = [
        ColumnPair(place.child(r_names[at], python_names[other]), at, other)
        for at, other in zip(matching.r.tolist(), matching.python.tolist(), strict=True)
    ]
    lone = [Lone("R", r_names[at], table.r.arrays[at]) for at in matching.only_r]
    lone += [Lone("Python", python_names[at], table.python.arrays[at]) for at in matching.only_python]
    aligned = names_matched(place, matching.renamed, options.renames)
    if matching.reordered:  # labels that became columns have no place among the others
        aligned += _column_order([pair for pair in pairs if set(labels).isdisjoint(_names(pair))], place)
    children: list[ColumnPair | Mismatch] = [Mismatch.of_lone(place, one) for one in lone]
    return replace(table, children=(*children, *pairs), alignments=aligned)


def _names(pair: ColumnPair) -> tuple[str, str]:
    return pair.place.path[-1], pair.place.python_path[-1]


def _column_order(pairs: list[ColumnPair], place: Place) -> tuple[Alignment, ...]:
    in_python = sorted(pairs, key=lambda pair: pair.python)
    moved = tuple(
        (Name(_names(one)[0]), Name(_names(other)[1]))
        for one, other in zip(pairs, in_python, strict=True)
        if one is not other
    )
    return (
        (Alignment(place.field, "column order", Message("column order differs"), pairs=moved),)
        if moved
        else ()
    )


def _axis_names(grid: Grid) -> list[Any]:
    """What a two-way table calls its rows and its columns."""
    return [axis.name for axis in (grid.rows, grid.names) if axis is not None and axis.name is not None]


def _numbers_as_names(python: Grid, r: Grid) -> Grid:
    """Python's columns 0, 1, 2... are names after all, by the rule that holds for rows."""
    if python.names is not None or python.block is not None or len(python.shape) != 2 or r.names is None:
        return python
    numbers = pd.RangeIndex(python.width)
    return (
        replace(python, names=numbers)
        if are_labels_beside_numbering(r.names, numbers, r.tabulated)
        else python
    )


def _as_two_way(python: Grid, r: Grid) -> Grid:
    """A groupby on two keys gives in one column what R's table() and tapply() give as a matrix."""
    has_two_keys = (
        isinstance(python.rows, pd.MultiIndex) and python.rows.nlevels == 2 and python.rows.is_unique
    )
    if not has_two_keys or python.names is not None or r.names is None or r.rows is None:
        return python
    if r.rows.nlevels > 1 or is_numbered(r.rows) or (r.is_frame and r.rows.dtype.kind in "iu"):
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
