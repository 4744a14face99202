"""A run of values of one kind, whatever array or dtype it came in."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from rtwin.errors import RtwinError
from rtwin.labels import Positions
from rtwin.labels.normal_form import normalise
from rtwin.message import Message

Mask = NDArray[np.bool_]
Kind = Literal["numbers", "text", "times", "durations", "objects", "nothing"]

# Text in Arrow's memory, in every pandas. Before pandas 3, "str" turns a missing value into "nan".
TEXT = pd.StringDtype("pyarrow") if pd.Series([""]).dtype == object else pd.Series([""]).dtype
_FEW = 20  # cells, which are quicker to copy one by one


@dataclass(slots=True)
class Column:
    """`values` is an ndarray for numbers and objects, and a pandas array for the rest.

    Under `missing`, a float is NaN and any other value may be anything. Nothing changes a Column.
    """

    kind: Kind
    values: Any
    missing: Mask
    coded: bool = False  # a factor, or read from a file without types: text may stand for a number
    unread: "Column | None" = None  # the text, where some of it was not of this kind
    is_factor: bool = False
    value_labels: dict[Any, str] | None = None  # the label of each code, as in SPSS

    def __len__(self) -> int:
        return len(self.missing)

    @property
    def integer(self) -> bool:
        return self.kind == "numbers" and self.values.dtype.kind in "iubO"

    @property
    def absent(self) -> Mask:
        """Missing, and not merely unread."""
        return self.missing if self.unread is None else self.missing & self.unread.missing

    def take(self, at: Positions) -> "Column":
        complete = len(at) > 1000 and not self.missing.any()  # looking is then quicker than taking
        missing = np.zeros(len(at), dtype=bool) if complete else self.missing[at]
        unread = self.unread.take(at) if self.unread is not None else None
        return Column(self.kind, _take(self.values, at), missing, self.coded, unread, self.is_factor)

    def item(self, at: int) -> Any:
        if self.unread is not None and not self.unread.missing[at]:
            return self.unread.item(at)
        return None if self.missing[at] else self.values[at]

    def words(self) -> Any:
        """The text of each cell, a factor's too."""
        if isinstance(self.values, pd.Categorical):
            return self.values.categories.array.take(self.values.codes, allow_fill=True)
        return self.values

    def plain(self) -> NDArray[Any]:
        """Floats with NaN, or else objects with None."""
        if self.kind == "nothing":
            return np.full(len(self), np.nan)
        if self.kind == "numbers":
            floats = self.values if self.values.dtype.kind == "c" else self.values.astype(float, copy=False)
            return np.where(self.missing, np.nan, floats) if self.missing.any() else floats
        return _with_none(np.asarray(self.values, dtype=object), self.missing)


def as_column(array: Any, coded: bool = False) -> Column:
    """From a one-dimensional ndarray or pandas array."""
    if type(array) is not np.ndarray:
        if isinstance(array, pd.Categorical):
            return _from_factor(array)
        if isinstance(array, np.ma.MaskedArray):
            return _without(as_column(array.data, coded), np.ma.getmaskarray(array))
        if isinstance(array.dtype, pd.StringDtype):
            return _text(array, coded)
        if isinstance(array, pd.arrays.NumpyExtensionArray):
            array = np.asarray(array)
    kind = array.dtype.kind
    if kind in "fciub":
        return _numbers(array, coded)
    if kind in "Mm":
        return _times(array)
    return _text(array, coded) if kind in "UT" else _from_objects(np.asarray(array, dtype=object), coded)


def objects_of(items: list[Any]) -> NDArray[Any]:
    """A one-dimensional array that leaves each item as it is."""
    return np.fromiter(items, dtype=object, count=len(items))


def _take(values: Any, at: Positions) -> Any:
    if type(values) is np.ndarray or len(at) > _FEW or values.dtype != TEXT:
        return values.take(at)
    # Arrow's own `take` would first join all the chunks of a long column.
    strings = values.__arrow_array__()
    return TEXT.__from_arrow__(pa.array([strings[one].as_py() for one in at.tolist()], strings.type))


def _from_factor(factor: pd.Categorical) -> Column:
    levels = as_column(factor.categories.array, coded=True)
    if len(levels) == 0:
        return _nothing(len(factor))
    if levels.kind == "text":
        renamed = pd.Categorical.from_codes(factor.codes, levels.values, validate=False)
        return Column("text", renamed, factor.codes < 0, coded=True, is_factor=True)
    column = replace(levels.take(factor.codes.astype(np.intp)), is_factor=True)
    return _without(column, factor.codes < 0)


def _without(column: Column, gone: Mask) -> Column:
    floats = column.kind == "numbers" and not column.integer
    values = np.where(gone, np.nan, column.values) if floats else column.values
    return replace(column, values=values, missing=column.missing | gone)


def _with_none(objects: NDArray[Any], missing: Mask) -> NDArray[Any]:
    return np.where(missing, np.array(None), objects)


def _nothing(length: int) -> Column:
    return Column("nothing", np.zeros(length), np.ones(length, dtype=bool))


def _text(array: Any, coded: bool) -> Column:
    text = array if array.dtype == TEXT else pd.array(array, dtype=TEXT)
    return Column("text", text, np.asarray(text.isna()), coded)


def _times(array: Any) -> Column:
    if array.dtype.kind == "M":
        index = pd.DatetimeIndex(array)
        return Column("times", index.array, index.isna())
    if isinstance(array, np.ndarray):
        _require_fixed_length(array.dtype)
    index = pd.TimedeltaIndex(array)
    return Column("durations", index.array, index.isna())


def _require_fixed_length(dtype: Any) -> None:
    if np.datetime_data(dtype)[0] in ("Y", "M"):
        template = (
            "A duration in months or years has no fixed length, and R has none. "
            "Compare the number of them, as from .astype(int)."
        )
        raise RtwinError(Message(template))


def _numbers(array: Any, coded: bool) -> Column:
    if array.dtype.kind in "fc":
        if not isinstance(array, np.ndarray):
            array = array.to_numpy(dtype=float, na_value=np.nan)
        values = array.astype(complex if array.dtype.kind == "c" else float, copy=False)
        return Column("numbers", values, np.isnan(values), coded)
    if isinstance(array, np.ndarray):
        return Column("numbers", array, np.zeros(len(array), dtype=bool), coded)
    dtype = {"i": np.int64, "u": np.uint64, "b": np.bool_}[array.dtype.kind]
    return Column("numbers", array.to_numpy(dtype=dtype, na_value=dtype(0)), np.asarray(array.isna()), coded)


def _from_objects(objects: NDArray[Any], coded: bool) -> Column:
    if len(objects) and isinstance(objects[0], str) and pd.api.types.infer_dtype(objects) == "string":
        with suppress(pa.ArrowException):  # it does not know every kind of missing value
            return _text(pd.array(pa.array(objects, pa.large_string(), from_pandas=True), dtype=TEXT), coded)
    missing = pd.isna(objects)
    present = objects[~missing]
    if len(present) == 0:
        return _nothing(len(objects))
    filled = np.where(missing, present[:1], objects) if len(present) < len(objects) else objects
    inferred = pd.api.types.infer_dtype(present)
    if inferred == "string":
        return _text(_with_none(objects, missing), coded)
    if inferred == "time" and not any(time.tzinfo for time in present):
        # A time of day is what R's hms is: the time since midnight. It may also be given as text.
        return Column("durations", pd.to_timedelta(list(map(str, filled))).array, missing, coded=True)
    if inferred in ("interval", "period", "time"):
        return _text(_with_none(objects_of(list(map(normalise, filled))), missing), coded)
    if (numbers := _as_numbers(filled, inferred)) is not None:
        column = Column("numbers", numbers, missing, coded)
        return _without(column, missing) if len(present) < len(objects) else column
    if (times := _as_times(filled, inferred)) is not None:
        return replace(_times(times), missing=missing)
    return Column("objects", objects, missing)


def _as_numbers(objects: NDArray[Any], inferred: str) -> NDArray[Any] | None:
    match inferred:
        case "boolean":
            return objects.astype(bool)
        case "integer":
            fits = objects.min() >= -(2**63) and objects.max() < 2**63
            return objects.astype(np.int64) if fits else objects
        case "decimal" if all(x.is_finite() and x == int(x) for x in objects) and max(abs(objects)) > 2**53:
            return _as_numbers(objects_of([int(x) for x in objects]), "integer")
        case "floating" | "decimal":
            return objects.astype(float)
        case "complex":
            return objects.astype(complex)
        case "mixed-integer-float" if all(isinstance(x, float) or abs(x) <= 2**53 for x in objects):
            return objects.astype(float)
        case "mixed" if all(isinstance(x, Fraction) for x in objects):
            return objects.astype(float)
    return None


def _as_times(objects: NDArray[Any], inferred: str) -> Any:
    if inferred in ("timedelta", "timedelta64"):
        for dtype in {value.dtype for value in objects if isinstance(value, np.timedelta64)}:
            _require_fixed_length(dtype)
        return pd.to_timedelta(objects)
    if inferred not in ("date", "datetime", "datetime64"):
        return None
    zones = {getattr(value, "tzinfo", None) for value in objects}
    if len(zones) > 1 and None in zones:
        return None
    try:
        return pd.to_datetime(objects, utc=len(zones) > 1)
    except pd.errors.OutOfBoundsDatetime:  # pandas 2 reads all as nanoseconds, which end in 2262
        return objects.astype("datetime64[us]") if zones == {None} else None
