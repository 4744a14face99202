"""One-dimensional numpy and pandas data as R vectors: exactly, or refused."""

import datetime
import math
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtwin.bridge.codec import times
from rtwin.bridge.codec.nodes import NA_INTEGER, NA_REAL, NAN_MARK, Node, Refusal, has_mark, text, vector
from rtwin.labels.normal_form import is_missing
from rtwin.values import arrow

_KINDS: tuple[tuple[Any, str], ...] = (
    (bool | np.bool_, "logical"),
    (str, "text"),
    (datetime.timedelta | np.timedelta64, "duration"),  # before integers, of which timedelta64 is one
    (int | np.integer, "integer"),
    (float | np.floating, "double"),
    (complex | np.complexfloating, "complex"),
    (datetime.datetime | np.datetime64, "time"),
    (datetime.date, "date"),
    (datetime.time, "time of day"),
)
_NUMBERS = ("integer", "double", "complex")
_TOO_LARGE = "it holds an integer beyond 2^53, which R would round. Pass it as text, or as a float"


def from_array(values: Any) -> Node | None:
    """A flat numpy, masked or pandas array. None if it holds objects that do not form a vector."""
    if isinstance(values, pd.arrays.NumpyExtensionArray) and not isinstance(values.dtype, pd.StringDtype):
        values = np.asarray(values)
    if isinstance(values, np.ndarray):
        return _from_numpy(np.asarray(values), np.ma.getmaskarray(values))
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(values)
    if isinstance(dtype, pd.StringDtype):
        return _text(values)
    if isinstance(dtype, pd.ArrowDtype):
        return from_array(arrow.series(values.__arrow_array__()).array)
    if isinstance(dtype, pd.SparseDtype):
        return from_array(values.to_dense())
    if dtype.kind == "M":
        return times.from_datetimes(values)
    if dtype.kind == "m":
        return times.from_timedeltas(values)
    if dtype.kind in "biuf":
        return _nullable(values.to_numpy(dtype.numpy_dtype, na_value=0), values.isna())
    raise Refusal(f"R has nothing like the dtype {dtype}. Convert it, as with .astype(str)")


def _nullable(values: np.ndarray, missing: np.ndarray) -> Node | None:
    """Where a mask says what is missing, any other NaN is R's NaN."""
    if values.dtype.kind != "f":
        return _from_numpy(values, missing)
    return vector(
        "double", np.where(missing, NA_REAL, np.where(np.isnan(values), np.nan, values.astype("<f8")))
    )


def _from_numpy(values: np.ndarray, missing: np.ndarray) -> Node | None:
    match values.dtype.kind:
        case "b":
            return vector("logical", np.where(missing, np.int32(NA_INTEGER), values))
        case "i" | "u":
            return _integers(values, missing)
        case "f" | "c":
            return _floats(values, missing)
        case "U" | "T" | "O":
            objects = _blanked(values, missing)
            return from_scalars(objects) if values.dtype.kind == "O" else _text(objects)
        case "M" | "m":
            values = np.where(missing, np.array("NaT", values.dtype), values)
            unit, _ = np.datetime_data(values.dtype)
            if unit in ("ps", "fs", "as") or _is_in_months(values.dtype):
                raise Refusal(f"R has nothing like the dtype {values.dtype}")
            if unit not in ("s", "ms", "us", "ns"):
                values = values.astype(f"{values.dtype.kind}8[{'us' if unit in ('h', 'm') else 's'}]")
            return from_array(pd.array(values))
    raise Refusal(f"R has nothing like the dtype {values.dtype}")


def _is_in_months(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "m" and np.datetime_data(dtype)[0] in ("Y", "M")


def _blanked(values: np.ndarray, missing: np.ndarray) -> np.ndarray:
    objects = values.astype(object)
    objects[missing] = None
    return objects


def _integers(values: np.ndarray, missing: np.ndarray) -> Node:
    present = values[~missing] if missing.any() else values
    largest = max(-int(present.min(initial=0)), int(present.max(initial=0)))
    if largest > 2**53:
        raise Refusal(_TOO_LARGE)
    # -2^31 is R's NA, so it too needs a double.
    type, dtype, absent = ("integer", "<i4", NA_INTEGER) if largest < 2**31 else ("double", "<f8", NA_REAL)
    converted = values.astype(dtype)
    converted[missing] = absent
    return vector(type, converted)


def _floats(values: np.ndarray, missing: np.ndarray) -> Node:
    node = vector("double" if values.dtype.kind == "f" else "complex", values)
    if values.dtype.itemsize > node.data.itemsize and not np.array_equal(node.data, values, equal_nan=True):
        raise Refusal(f"R would round its {values.dtype}. Convert it with .astype(float)")
    parts = node.data.view("<f8")
    masked = missing if node.type == "double" else np.repeat(missing, 2)
    absent = np.flatnonzero(np.isnan(parts) | masked)
    if len(absent):
        parts = parts.copy()
        parts[absent] = np.where(has_mark(parts[absent], NAN_MARK) & ~masked[absent], np.nan, NA_REAL)
    return Node(node.type, parts.view(node.data.dtype))


def _text(values: Any) -> Node:
    try:
        strings = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
    except UnicodeError:
        raise Refusal("it holds text that is not valid Unicode") from None
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    strings = strings.cast(pa.large_string())
    content = strings.buffers()[2]
    # The buffer may hold more than this slice, so it only says where to look closely.
    if (
        content
        and not np.frombuffer(content, "u1").all()
        and pc.any(pc.match_substring(strings, "\0")).as_py()
    ):
        raise Refusal("it holds text with a NUL character, which R cannot")
    return Node("character", strings)


def labels(index: pd.Index) -> Node:
    """Names, levels and dimnames are text in R."""
    if isinstance(index.dtype, pd.StringDtype):
        return _text(index.array)
    if isinstance(index, pd.MultiIndex):
        raise Refusal("R has no labels of several levels. Flatten them, as with .reset_index()")
    if isinstance(index, pd.DatetimeIndex):
        return _text(np.where(index.isna(), None, index.astype(str).to_numpy(object)))
    return _text(np.array([None if is_missing(label) else _label(label) for label in index], object))


def _label(value: Any) -> str:
    """As R's factor() would print it."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _factor(values: pd.Categorical) -> Node:
    levels = labels(values.categories)
    if pc.count_distinct(levels.data).as_py() < len(levels.data):
        raise Refusal("two of its categories read the same as text, and R's levels are text")
    if "<NA>" in values.categories:
        levels = text([None if level == "<NA>" else level for level in levels.tolist()])
    codes = values.codes.astype("<i4") + 1
    codes[codes == 0] = NA_INTEGER
    classes = ["ordered", "factor"] if values.ordered else ["factor"]
    return Node("integer", codes, {"levels": levels, "class": text(classes)})


def kind_of(type: type) -> str | None:
    return next((kind for types, kind in _KINDS if issubclass(type, types)), None)


def from_scalars(objects: np.ndarray) -> Node | None:
    """Python objects as one vector. None if they are not all scalars of one kind."""
    missing = pd.isna(objects)
    kinds = _kinds(objects[~missing])
    if not kinds:  # Nothing but missing values, which may still have a type.
        kinds = _kinds(objects) - {None}
        kinds = kinds if len(kinds) == 1 else {"logical"}
    if kinds <= {*_NUMBERS}:
        return _numbers(objects, missing, kinds)
    if len(kinds) == 2 and "double" in kinds and kinds & {"date", "time", "duration"}:
        return _times_with_infinities(objects, missing)
    if len(kinds) > 1 or None in kinds:
        return None
    if kinds == {"logical"}:
        return _from_numpy(np.where(missing, False, objects).astype(bool), missing)
    known = _blanked(objects, missing)
    return _text(known) if kinds == {"text"} else _times(known, kinds)


def _kinds(objects: np.ndarray) -> set[str | None]:
    return {kind_of(one) for one in set(map(type, objects))}


def _numbers(objects: np.ndarray, missing: np.ndarray, kinds: set[str | None]) -> Node:
    if "integer" in kinds and any(isinstance(n, int | np.integer) and abs(int(n)) > 2**53 for n in objects):
        raise Refusal(_TOO_LARGE)
    if kinds == {"integer"} and not any(isinstance(one, float) for one in objects[missing]):
        return _integers(np.where(missing, 0, objects).astype(np.int64), missing)
    blank = missing.copy()
    blank[missing] = [not isinstance(one, float | complex) for one in objects[missing]]
    return _floats(np.where(blank, 0, objects).astype(complex if "complex" in kinds else float), blank)


def _times_with_infinities(objects: np.ndarray, missing: np.ndarray) -> Node | None:
    infinite = np.array([isinstance(one, float) and math.isinf(one) for one in objects])
    kinds = _kinds(objects[~(missing | infinite)])
    if len(kinds) > 1:
        return None
    node = _times(_blanked(objects, missing | infinite), kinds)
    node.data[infinite] = objects[infinite]
    return node


def _times(objects: np.ndarray, kinds: set[str | None]) -> Node:
    if kinds == {"time of day"}:
        return times.from_times_of_day(objects)
    if kinds == {"duration"}:
        if any(isinstance(one, np.timedelta64) and _is_in_months(one.dtype) for one in objects):
            raise Refusal("it holds a duration in months or years, whose length is not fixed")
        try:
            return times.from_timedeltas(pd.TimedeltaIndex(objects).array)
        except (OverflowError, ValueError):
            raise Refusal("it holds a duration out of pandas' range") from None
    if kinds == {"date"}:
        return times.from_dates(pd.array(objects.astype("M8[D]").astype("M8[s]")))
    try:
        stamps = pd.DatetimeIndex(objects).array
    except (TypeError, ValueError):
        raise Refusal(
            "its times are in several zones, or out of pandas' range. Convert them to one zone"
        ) from None
    if all(one is None or _may_be_a_date(one) for one in objects):
        return times.from_datetimes(stamps.as_unit("s"))
    return times.from_datetimes(stamps.as_unit("us") if stamps.unit == "s" else stamps)


def _may_be_a_date(time: Any) -> bool:
    """Whether numpy holds it to the second or more coarsely, as it does a date."""
    return isinstance(time, np.datetime64) and np.can_cast(time.dtype, "M8[s]")
