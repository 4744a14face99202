"""polars and Arrow data as pandas, with no value changed.

Their own `to_pandas()` turns integers with a missing value into floats, and a NaN into a missing value.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtwin.errors import RtwinError
from rtwin.message import Message

_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    **{
        pa.type_for_alias(f"{kind}{bits}".lower()): pd.api.types.pandas_dtype(f"{kind}{bits}")
        for kind in ("Int", "UInt")
        for bits in (8, 16, 32, 64)
    },
}
_PANDAS_TEXT = pd.Series(["text"]).dtype  # object before pandas 3


def as_pandas(value: Any) -> Any:
    """A polars or Arrow table as a DataFrame, a column as a Series, and anything else as it is."""
    library = type(value).__module__.partition(".")[0]
    if library == "polars":
        return _from_polars(value)
    if library != "pyarrow":
        return value
    if isinstance(value, pa.Table | pa.RecordBatch | pa.RecordBatchReader):
        return frame(pa.table(value))
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return series(value)
    return value.as_py() if isinstance(value, pa.Scalar) else value


def _from_polars(value: Any) -> Any:
    polars = sys.modules["polars"]
    if isinstance(value, polars.LazyFrame):
        value = value.collect()
    if isinstance(value, polars.Series):
        return _from_polars(value.to_frame()).iloc[:, 0].rename(value.name or None)
    if not isinstance(value, polars.DataFrame):
        return value
    return pd.DataFrame(polars_columns(value), pd.RangeIndex(value.height), copy=False)


def is_polars_frame(value: Any) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, polars.DataFrame)


def polars_columns(value: Any) -> dict[str, Any]:
    """Each column of a polars DataFrame, as an array or a Series."""
    polars = sys.modules["polars"]
    types = dict(zip(value.columns, map(type, value.dtypes), strict=True))
    # Arrow would be handed the addresses of the objects.
    objects = [name for name, kind in types.items() if kind is polars.Object]
    try:
        table = (value.drop(objects) if objects else value).to_arrow()
    except pa.ArrowException as error:
        raise RtwinError(Message("Cast the polars column whose type Arrow lacks: {}", error)) from None
    columns = {}
    for name, kind in types.items():
        if name in objects:
            columns[name] = pd.Series(value[name].to_list(), dtype=object)
        elif kind is polars.Enum:  # Older releases do not tell Arrow that it is ordered.
            columns[name] = series(table[name]).cat.as_ordered()
        else:
            columns[name] = _viewed(table[name])
    return columns


def _viewed(column: pa.ChunkedArray) -> Any:
    """As `series`, but plain numbers, times and text are an array, which is much quicker to make."""
    kind = column.type
    if pa.types.is_large_string(kind):
        return text(column)
    is_time = pa.types.is_timestamp(kind) and kind.tz is None
    if column.null_count == 0 and (is_time or pa.types.is_integer(kind) or pa.types.is_float64(kind)):
        values = column.to_numpy()
        if values.dtype.kind != "f" or not np.isnan(values).any():
            return values
    return series(column)


def frame(table: pa.Table, *, nan_is_missing: bool = False) -> pd.DataFrame:
    """The table, with the index and the column labels that pandas gave it, if it was pandas' own."""
    written = table.schema.pandas_metadata or {}
    indexes = [name for name in written.get("index_columns", ()) if name in table.column_names]
    columns = [series(one, nan_is_missing=nan_is_missing) for one in table.drop_columns(indexes).columns]
    result = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(table.num_rows), copy=False)
    if not written:
        result.columns = pd.Index(table.column_names)
        return result
    head = table.slice(0, 0).to_pandas()
    result.columns, result.attrs = head.columns, head.attrs
    result.index = table.select(indexes).to_pandas().index
    return result


def series(column: pa.Array | pa.ChunkedArray, *, nan_is_missing: bool = False) -> pd.Series:
    """The column in pandas' usual dtype, or in a nullable one where the usual would lose something."""
    kind = column.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or kind == pa.string_view():
        values = text(column)
        return pd.Series(values, dtype=values.dtype, copy=False)
    if pa.types.is_dictionary(kind):
        is_view = kind.value_type == pa.string_view()
        levels = pa.large_string() if is_view else kind.value_type
        return column.cast(pa.dictionary(pa.int32(), levels, kind.ordered)).to_pandas()
    if pa.types.is_date(kind):
        return column.cast(pa.timestamp("s")).to_pandas()
    if pa.types.is_nested(kind):
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_floating(kind) and not nan_is_missing and pc.any(pc.is_nan(column)).as_py():
        numbers = np.array(column.cast(pa.float64()))
        return pd.Series(pd.arrays.FloatingArray(numbers, np.array(column.is_null())))
    try:
        return column.to_pandas(types_mapper=_NULLABLE.get if column.null_count else None)
    except pa.ArrowException as error:
        raise RtwinError(
            Message("Cast the column of type {}, which pandas cannot hold: {}", kind, error)
        ) from None


def text(strings: pa.Array | pa.ChunkedArray) -> Any:
    """Text as the user's pandas reads it from a CSV, with NaN where it is missing."""
    if isinstance(_PANDAS_TEXT, pd.StringDtype):
        large = strings if pa.types.is_large_string(strings.type) else strings.cast(pa.large_string())
        return _PANDAS_TEXT.__from_arrow__(large)
    if strings.null_count == len(strings):  # as objects, nothing would show that it is text
        return pd.array([None] * len(strings), dtype="string")
    objects = np.array(strings.cast(pa.large_string()).to_pandas(), dtype=object)
    objects[np.array(strings.is_null())] = np.nan
    return objects
