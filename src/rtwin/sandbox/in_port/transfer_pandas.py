"""The values of pandas, in terms that do not change between its versions."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from .transfer_kinds import Recipe, builder, first_item
from .transfer_scalars import zone_named, zone_of

# pandas 2.2 renamed these periods.
_OLD_PERIODS = {"H": "h", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns"}
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


def recipe(value: Any) -> Recipe | None:
    import numpy as np
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        dtypes = set(value.dtypes)
        is_block = len(dtypes) == 1 and all(
            isinstance(one, np.dtype) and one.kind in "biuf" for one in dtypes
        )
        columns = value.to_numpy() if is_block else [_values(column) for _, column in value.items()]
        return _frame, (columns, value.index, value.columns, dict(value.attrs))
    if isinstance(value, pd.Series):
        return _series, (_values(value), value.index, value.name, dict(value.attrs))
    if isinstance(value, pd.RangeIndex):
        return _range_index, (value.start, value.stop, value.step, value.name)
    if isinstance(value, pd.MultiIndex):
        return _multi_index, (list(value.levels), list(value.codes), list(value.names))
    if isinstance(value, pd.Index):
        frequency = value.freqstr if isinstance(value, (pd.DatetimeIndex, pd.TimedeltaIndex)) else None
        return _index, (_values(value), value.name, frequency)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _extension_recipe(value)
    if value is pd.NA or value is pd.NaT:
        return _pandas_missing, (value is pd.NaT,)
    if isinstance(value, pd.Timestamp):
        return _timestamp, (value.asm8, zone_of(value.tzinfo, value))
    if isinstance(value, pd.Timedelta):
        return _timedelta, (value.asm8,)
    if isinstance(value, pd.Period):
        return _period, (value.ordinal, value.freqstr)
    if isinstance(value, pd.Interval):
        return _interval, (value.left, value.right, value.closed)
    return None


def _values(column: Any) -> Any:
    import numpy as np

    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _dtype(values: Any) -> Any:
    """Objects stay objects. Any other dtype is left to pandas, which before 2.0 has only nanoseconds."""
    return object if values.dtype == object else None


def _extension_recipe(array: Any) -> Recipe:
    import numpy as np
    import pandas as pd

    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _categorical, (array.codes, array.categories, bool(array.ordered))
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _zoned_times, (np.asarray(array.tz_convert(None)), zone_of(dtype.tz))
    if isinstance(dtype, pd.PeriodDtype):
        return _periods, (array.asi8, array.freqstr)
    if isinstance(dtype, pd.IntervalDtype):
        return _intervals, (array.left, array.right, array.closed)
    if isinstance(dtype, pd.StringDtype):
        return _text, (array.to_numpy(object, na_value=None).tolist(), dtype.na_value is pd.NA)
    if type(dtype).__name__ == "ArrowDtype":
        return _arrow_backed, (array.__arrow_array__(),)
    if re.fullmatch(r"boolean|(U?Int|Float)\d+", dtype.name):
        numbers = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _nullable, (numbers, np.asarray(array.isna()))
    return first_item, ([np.asarray(array)],)


@builder
def _frame(columns: Any, index: Any, names: Any, attrs: dict[Any, Any]) -> Any:
    import pandas as pd

    if isinstance(columns, list):
        columns = {at: pd.Series(column, dtype=_dtype(column)) for at, column in enumerate(columns)}
    frame = pd.DataFrame(columns, pd.RangeIndex(len(index)))
    frame.index, frame.columns, frame.attrs = index, names, attrs
    return frame


@builder
def _series(values: Any, index: Any, name: Any, attrs: dict[Any, Any]) -> Any:
    import pandas as pd

    series = pd.Series(values, index, _dtype(values), name)
    series.attrs = attrs
    return series


@builder
def _index(values: Any, name: Any, frequency: str | None) -> Any:
    import pandas as pd

    index = pd.Index(values, _dtype(values), name=name, tupleize_cols=False)
    if frequency:
        # A name that this version of pandas lacks. The times themselves are all there.
        with contextlib.suppress(ValueError, TypeError):
            index.freq = frequency
        if index.freq is None and len(index) > 2:
            index.freq = index.inferred_freq
    return index


@builder
def _range_index(start: int, stop: int, step: int, name: Any) -> Any:
    import pandas as pd

    return pd.RangeIndex(start, stop, step, name=name)


@builder
def _multi_index(levels: Any, codes: Any, names: Any) -> Any:
    import pandas as pd

    return pd.MultiIndex(levels, codes, names=names)


@builder
def _categorical(codes: Any, categories: Any, ordered: bool) -> Any:
    import pandas as pd

    return pd.Categorical.from_codes(codes, categories, ordered)


def _pandas_zone(zone: Any) -> Any:
    return zone[0] or zone_named(*zone)


@builder
def _zoned_times(in_utc: Any, zone: Any) -> Any:
    import pandas as pd

    return pd.DatetimeIndex(in_utc).tz_localize("UTC").tz_convert(_pandas_zone(zone)).array


@builder
def _timestamp(in_utc: Any, zone: Any) -> Any:
    import pandas as pd

    moment = pd.Timestamp(in_utc)
    return moment.tz_localize("UTC").tz_convert(_pandas_zone(zone)) if zone else moment


@builder
def _timedelta(length: Any) -> Any:
    import pandas as pd

    return pd.Timedelta(length)


def _period_dtype(frequency: str) -> Any:
    import pandas as pd

    # Every version reads the new names, but for a year that has a last month.
    count, unit, anchor = re.split(r"([A-Za-z]+)", frequency, maxsplit=1)
    if unit in ("A", "Y"):
        month = _MONTHS.index(anchor[1:] or "DEC") + 1
        return pd.PeriodDtype(pd.offsets.YearEnd(int(count or 1), month=month))
    return pd.PeriodDtype(count + _OLD_PERIODS.get(unit, unit) + anchor)


@builder
def _periods(ordinals: Any, frequency: str) -> Any:
    import pandas as pd

    return pd.arrays.PeriodArray(ordinals, dtype=_period_dtype(frequency))


@builder
def _period(ordinal: int, frequency: str) -> Any:
    import numpy as np

    return _periods(np.array([ordinal], "int64"), frequency)[0]


@builder
def _intervals(left: Any, right: Any, closed: str) -> Any:
    import pandas as pd

    return pd.arrays.IntervalArray.from_arrays(left, right, closed)


@builder
def _interval(left: Any, right: Any, closed: str) -> Any:
    import pandas as pd

    return pd.Interval(left, right, closed)


@builder
def _text(items: list[str | None], has_na: bool) -> Any:
    """Text whose missing value is NaN is pandas 3's default. Earlier versions hold it as objects."""
    import pandas as pd

    if has_na:
        return pd.array(items, dtype="string")
    default = pd.Series(["text"]).dtype
    items_or_nan = [float("nan") if item is None else item for item in items]
    return _values(pd.Series(items_or_nan, dtype=default))


@builder
def _nullable(numbers: Any, missing: Any) -> Any:
    import pandas as pd

    name = {"b": "BooleanArray", "f": "FloatingArray"}.get(numbers.dtype.kind, "IntegerArray")
    return getattr(pd.arrays, name)(numbers, missing)


@builder
def _pandas_missing(is_time: bool) -> Any:
    import pandas as pd

    return pd.NaT if is_time else pd.NA


@builder
def _arrow_backed(column: Any) -> Any:
    import pandas as pd

    return pd.arrays.ArrowExtensionArray(column)
