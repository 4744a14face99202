"""Scalars, vectors, matrices and frames in one form."""

import datetime
import math
import numbers
from collections.abc import Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.forms.columns import Column, as_column, objects_of
from rtwin.message import Count, Message, Words
from rtwin.values.arrow import as_pandas, is_polars_frame, polars_columns

_SCALARS = (str, bytes, numbers.Number, np.generic, Decimal, datetime.date, datetime.time, datetime.timedelta)
_OWN_ATTRS = ("r", "untyped", "codes", "value_labels")  # what rtwin itself keeps in pandas' `attrs`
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
    tabulated: bool = False  # made by table() or tapply(), so its labels are levels
    is_frame: bool = False  # a DataFrame, and no matrix of R's
    attributes: Mapping[str, Any] = field(default_factory=dict)  # R's, or those in pandas' `attrs`
    value_labels: Mapping[int, dict[Any, str]] = field(default_factory=dict)  # by column: each code's label

    @property
    def tsp(self) -> Sequence[float]:
        """An R series' start, end and frequency."""
        return self.attributes.get("tsp", ())

    @property
    def length(self) -> int:
        return self.shape[0]

    @property
    def width(self) -> int:
        return math.prod(self.shape[1:])

    @property
    def is_vector(self) -> bool:
        return self.width == 1

    def dtype(self, at: int) -> Any:
        return (self.arrays[at] if self.block is None else self.block).dtype

    def column(self, at: int) -> Column:
        if self.block is None:
            column = as_column(self.arrays[at], self.untyped)
            column.value_labels = self.value_labels.get(at)
            return column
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

    def with_labels_as_columns(self, label_names: list[Any], column_names: list[Any]) -> "Grid":
        assert self.rows is not None
        levels = tuple(self.rows.get_level_values(at).array for at in range(self.rows.nlevels))
        names = pd.Index([*label_names, *column_names], dtype=object, tupleize_cols=False)
        return replace(
            self,
            shape=(self.length, len(names)),
            arrays=levels + self.arrays,
            rows=None,
            names=names,
            tabulated=False,
            value_labels={at + len(levels): labels for at, labels in self.value_labels.items()},
        )

    def describe(self) -> Message:
        if self.is_vector:
            return Count(self.length, "value")
        if len(self.shape) == 2:
            return Message("{} of {}", Count(self.length, "row"), Count(self.width, "column"))
        return Message("an array of {}", Words(" x ".join(f"{size:,}" for size in self.shape)))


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
    if is_polars_frame(value):
        return _from_polars(value)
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


def _from_pandas(value: pd.Series | pd.DataFrame) -> Grid:
    in_r = value.attrs.get("r", {})
    grid = Grid(
        value.shape,
        rows=value.index,
        untyped=bool(value.attrs.get("untyped")),
        tabulated="table" in in_r.get("class", ()) or len(in_r.get("dim", ())) == 1,
        attributes={name: one for name, one in value.attrs.items() if name not in _OWN_ATTRS} | in_r,
    )
    if isinstance(value, pd.Series):
        grid.arrays, grid.title = (value.array,), value.name
        if "haven_labelled" in in_r.get("class", ()) and isinstance(in_r.get("labels"), dict):
            grid.value_labels = {0: {code: text for text, code in in_r["labels"].items()}}
        return grid
    dtypes = set(value.dtypes) if value.shape[1] >= WIDE else ()
    if len(dtypes) == 1 and all(isinstance(dtype, np.dtype) for dtype in dtypes):
        grid.arrays = tuple(value.to_numpy().T)
    else:
        grid.arrays = tuple(column.array for _, column in value.items())
    grid.names = None if is_numbered(value.columns) and grid.arrays else value.columns
    grid.is_frame = "dim" not in in_r and grid.names is not None
    return _with_value_labels(grid, value) if value.attrs else grid


def _from_polars(frame: Any) -> Grid:
    """Going through a DataFrame of pandas would take longer than comparing a small table does."""
    columns = polars_columns(frame)
    arrays = tuple(one.array if isinstance(one, pd.Series) else one for one in columns.values())
    names = pd.Index(list(columns), dtype=object)
    return Grid(frame.shape, arrays, rows=pd.RangeIndex(frame.height), names=names, is_frame=True)


def _with_value_labels(grid: Grid, frame: pd.DataFrame) -> Grid:
    """A labelled column comes from R as its codes, and from an SPSS or Stata file as a factor."""
    from_r, from_file = frame.attrs.get("value_labels", {}), frame.attrs.get("codes", {})
    arrays, labels = list(grid.arrays), {}
    for at, (name, array) in enumerate(zip(frame.columns, grid.arrays, strict=True)):
        if name in from_r:
            labels[at] = {code: text for text, code in from_r[name].items()}
        elif isinstance(array, pd.Categorical) and len(from_file.get(name, ())) == len(array.categories) > 0:
            labels[at] = dict(zip(from_file[name], array.categories, strict=True))
            arrays[at] = pd.Series(from_file[name]).reindex(array.codes).array
    return replace(grid, arrays=tuple(arrays), value_labels=labels)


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
