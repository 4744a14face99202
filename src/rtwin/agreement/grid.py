"""Scalars, vectors, matrices and frames in one form."""

import datetime
import math
import numbers
from collections.abc import Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.columns import Column, as_column, objects_of
from rtwin.results.describe import count
from rtwin.values.arrow import as_pandas

_SCALARS = (str, bytes, numbers.Number, np.generic, Decimal, datetime.date, datetime.time, datetime.timedelta)
MOST_LEVELS = 100  # a longer array of one dimension is more likely predictions by row than a tapply()
WIDE = 30  # columns, from which it pays to take a frame of one dtype apart as a matrix


@dataclass(slots=True)
class Grid:
    """A frame or labelled vector holds `arrays`, one a column; anything unlabelled holds one `block`."""

    shape: tuple[int, ...]
    arrays: tuple[Any, ...] = ()
    block: Any = None
    rows: pd.Index | None = None
    names: pd.Index | None = None  # None for a vector, and for columns that are only numbered
    untyped: bool = False
    title: Any = None  # a Series' name
    unordered: bool = False  # a set
    tabulated: bool = False  # made by table(), tapply() or value_counts(), so its labels are levels
    is_frame: bool = False  # a DataFrame, and no matrix of R's
    tsp: Sequence[float] = ()  # an R series' start, end and frequency

    @property
    def length(self) -> int:
        return self.shape[0]

    @property
    def width(self) -> int:
        return math.prod(self.shape[1:])

    @property
    def is_vector(self) -> bool:
        return self.width == 1

    @property
    def has_words(self) -> bool:
        """Whether its labels, or a column, hold anything but numbers and times."""
        return any(part is not None and part.dtype.kind in "OUT" for part in (self.rows, *self.arrays))

    def column(self, at: int) -> Column:
        if self.block is None:
            return as_column(self.arrays[at], self.untyped)
        return as_column(
            self.block if self.block.ndim == 1 else self.block.reshape(self.length, self.width)[:, at]
        )

    def cells(self) -> Column:
        """Every cell, row by row."""
        if self.is_vector:
            return self.column(0)
        if self.block is not None:
            return as_column(self.block.ravel())
        frame = pd.DataFrame(dict(enumerate(self.arrays)), copy=False)
        return as_column(frame.to_numpy().ravel(), self.untyped)

    def with_index_as_columns(self) -> "Grid":
        assert self.rows is not None
        assert self.names is not None
        levels = tuple(self.rows.get_level_values(at).array for at in range(self.rows.nlevels))
        names = pd.Index([*self.rows.names, *self.names], dtype=object, tupleize_cols=False)
        shape = (self.length, len(names))
        return replace(self, shape=shape, arrays=levels + self.arrays, rows=None, names=names)

    def describe(self) -> str:
        if self.is_vector:
            return count(self.length, "value")
        return " x ".join(f"{size:,}" for size in self.shape)


def is_scalar(value: Any) -> bool:
    return value is None or value is pd.NA or isinstance(value, (*_SCALARS, pd.Interval, pd.Period))


def is_list(value: Any) -> bool:
    return isinstance(value, Sequence | Set | ValuesView) and not isinstance(value, str | bytes)


def is_numbered(index: pd.Index | None) -> bool:
    """Whether the labels are only 0, 1, 2..."""
    if index is None:
        return True
    if isinstance(index, pd.RangeIndex):
        return index.name is None and (index.start, index.step) == (0, 1)
    return index.name is None and index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def as_grid(value: Any) -> Grid | None:
    """None for a mapping, a ragged list or any other object."""
    if isinstance(value, np.ndarray):
        return _from_array(value)
    if isinstance(value, float) or (type(value) in (int, bool) and abs(value) < 2**63):
        return Grid((1,), block=np.array([value]))
    if is_scalar(value):
        return Grid((1,), block=objects_of([value]))
    if isinstance(value, pd.DataFrame | pd.Series):
        return _from_pandas(value)
    if isinstance(value, pd.MultiIndex):
        return as_grid(value.to_frame(index=False))
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return Grid(value.shape, (pd.Series(value).array,))
    if is_list(value):
        return _from_list(value)
    if isinstance(value, Mapping | type):
        return None
    if (converted := as_pandas(value)) is not value:
        return as_grid(converted)
    # xarray; scipy's sparse matrices; tensors
    for method in ("to_pandas", "toarray", "__array__"):
        if hasattr(value, method):
            return as_grid(getattr(value, method)())
    return None


def is_tabulated(value: pd.Series | pd.DataFrame) -> bool:
    """Whether its labels are the levels of a variable, as after table(), tapply() or value_counts()."""
    in_r = value.attrs.get("r", {})
    if "table" in in_r.get("class", ()) or isinstance(value, pd.DataFrame):
        return "table" in in_r.get("class", ())
    if len(in_r.get("dim", ())) == 1:
        return len(value) <= MOST_LEVELS
    counted = isinstance(value.name, str) and value.name in ("count", "proportion")
    return counted and not isinstance(value.index, pd.RangeIndex)


def _from_pandas(value: pd.Series | pd.DataFrame) -> Grid:
    in_r = value.attrs.get("r", {})
    grid = Grid(
        value.shape,
        rows=value.index,
        untyped=bool(value.attrs.get("untyped")),
        tabulated=is_tabulated(value),
        tsp=in_r.get("tsp", ()),
    )
    if isinstance(value, pd.Series):
        grid.arrays, grid.title = (value.array,), value.name
        return grid
    dtypes = set(value.dtypes) if value.shape[1] >= WIDE else ()
    if len(dtypes) == 1 and all(isinstance(dtype, np.dtype) for dtype in dtypes):
        grid.arrays = tuple(value.to_numpy().T)
    else:
        grid.arrays = tuple(column.array for _, column in value.items())
    grid.names = None if is_numbered(value.columns) and grid.arrays else value.columns
    grid.is_frame = "dim" not in in_r and grid.names is not None
    return grid


def _from_array(array: Any) -> Grid | None:
    if array.dtype.names:
        return as_grid(pd.DataFrame(array))
    block = array if isinstance(array, np.ma.MaskedArray) else np.asarray(array)
    block = block.reshape(1) if block.ndim == 0 else block
    return Grid(block.shape, block=block)


def _as_objects(block: Any) -> Any:
    """`astype` would make integers of nanosecond times, and `stack` would drop a mask."""
    objects = (
        objects_of(list(block.flat)).reshape(block.shape)
        if block.dtype.kind in "Mm"
        else block.astype(object)
    )
    return np.where(np.ma.getmaskarray(block), np.array(None), objects) if np.ma.is_masked(block) else objects


def _from_list(value: Any) -> Grid | None:
    items = list(value)
    kinds = {type(item): item for item in items}.values()
    if all(map(is_scalar, kinds)):
        return Grid((len(items),), block=objects_of(items), unordered=isinstance(value, Set))
    if not all(isinstance(item, list | tuple | np.ndarray) for item in kinds):
        return None
    if len({len(item) if not isinstance(item, np.ndarray) or item.ndim else 1 for item in items}) > 1:
        return None
    rows = [as_grid(item) for item in items]
    blocks = [row.block for row in rows if row is not None and row.block is not None]
    if len(blocks) < len(rows) or len({block.shape for block in blocks}) > 1:
        return None
    block = np.stack([_as_objects(block) for block in blocks])
    return Grid(block.shape, block=block, unordered=isinstance(value, Set))
