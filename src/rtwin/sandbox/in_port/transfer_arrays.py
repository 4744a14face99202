"""The values of numpy, pandas, polars and Arrow, in terms that do not change between their versions.

A library is imported here only to take apart a value of its own, or to rebuild one.
"""

from __future__ import annotations

import importlib.util
import io
from typing import Any

from . import transfer_pandas
from .transfer_kinds import Recipe, builder, first_item, library_of


def recipe(value: Any) -> Recipe | None:
    for parent in type(value).__mro__:
        if library_of(parent) in _BY_LIBRARY:
            return _BY_LIBRARY[library_of(parent)](value)
    return None


def _numpy_recipe(value: Any) -> Recipe | None:
    import numpy as np

    if isinstance(value, np.ma.MaskedArray):
        return _masked_array, (np.asarray(value.data), np.ma.getmaskarray(value))
    if not isinstance(value, (np.ndarray, np.generic)):
        return None
    array: Any = np.asarray(value)
    is_scalar = isinstance(value, np.generic)
    if array.dtype.names:
        return _record_array, ({name: array[name] for name in array.dtype.names}, array.shape, is_scalar)
    if array.dtype.kind in "OT":  # T is numpy 2's text of any length
        return _object_array, (array.ravel().tolist(), array.shape)
    return _array, (array.dtype.str, array.shape, array.tobytes(), is_scalar)


@builder
def _array(dtype: str, shape: Any, data: bytes, is_scalar: bool) -> Any:
    import numpy as np

    array = np.frombuffer(data, dtype).reshape(shape)
    return array[()] if is_scalar else array.copy()


@builder
def _object_array(items: list[Any], shape: Any) -> Any:
    import numpy as np

    array = np.empty(len(items), object)
    for position, item in enumerate(items):  # one at a time, so that an item that is a list stays one
        array[position] = item
    return array.reshape(shape)


@builder
def _masked_array(data: Any, mask: Any) -> Any:
    import numpy as np

    return np.ma.MaskedArray(data, mask)


@builder
def _record_array(columns: dict[str, Any], shape: Any, is_scalar: bool) -> Any:
    import numpy as np

    array = np.empty(shape, [(name, one.dtype, one.shape[len(shape) :]) for name, one in columns.items()])
    for name, column in columns.items():
        array[name] = column
    return array[()] if is_scalar else array


def _polars_recipe(value: Any) -> Recipe | None:
    import polars as pl

    if isinstance(value, pl.Series):
        return _polars_series, (value.to_frame(),)
    if isinstance(value, pl.LazyFrame):
        value = value.collect()
    if not isinstance(value, pl.DataFrame):
        return None
    # Arrow would be given the addresses of the objects.
    objects = {name: value[name].to_list() for name, dtype in value.schema.items() if dtype == pl.Object}
    stream = io.BytesIO()
    value.drop(list(objects)).write_ipc_stream(stream)
    return _polars_frame, (stream.getvalue(), objects, value.columns)


@builder
def _polars_frame(stream: bytes, objects: dict[str, Any], names: list[str]) -> Any:
    """A polars frame, or an Arrow table with the same data in a Python that has no polars."""
    if not objects and importlib.util.find_spec("polars") is None:
        return _arrow_table(stream)
    import polars as pl

    columns = pl.read_ipc_stream(stream).to_dict() if len(names) > len(objects) else {}
    columns.update({name: pl.Series(name, items, pl.Object) for name, items in objects.items()})
    return pl.DataFrame([columns[name] for name in names])


@builder
def _polars_series(frame: Any) -> Any:
    return frame.column(0) if library_of(type(frame)) == "pyarrow" else frame.to_series()


def _arrow_recipe(value: Any) -> Recipe | None:
    import pyarrow as pa

    if isinstance(value, pa.Scalar):
        return first_item, ([value.as_py()],)
    if isinstance(value, (pa.Array, pa.ChunkedArray)):
        return first_item, (pa.table({"values": value}),)
    if not isinstance(value, (pa.Table, pa.RecordBatch)):
        return None
    stream = io.BytesIO()
    with pa.ipc.new_stream(stream, value.schema) as writer:
        writer.write(value)
    return _arrow_table, (stream.getvalue(),)


@builder
def _arrow_table(stream: bytes) -> Any:
    import pyarrow as pa

    return pa.ipc.open_stream(stream).read_all()


_BY_LIBRARY = {
    "numpy": _numpy_recipe,
    "pandas": transfer_pandas.recipe,
    "polars": _polars_recipe,
    "pyarrow": _arrow_recipe,
}
