"""R's arguments as plain descriptions, from which in_port/package_shapes.py makes what the port takes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.bridge.codec.to_python_vectors import to_numpy
from rtwin.bridge.request import digest
from rtwin.packages.log import (
    Argument,
    Callback,
    Code,
    Data,
    Export,
    Exported,
    FileContent,
    Handle,
    LinearFit,
    LoggedCall,
    Members,
)
from rtwin.packages.unchanged import BOOKKEEPING
from rtwin.sandbox.transfer import dumps

Description = tuple[Any, ...]  # its kind, then its parts
Usage = tuple[
    bool, bool, bool
]  # over all calls, whether an argument is ever a vector, always whole, ever text
_PERIODS = {1: "Y", 4: "Q", 12: "M"}  # by the frequency of a ts
_TS_EPS = 1e-5  # R's own allowance for the times of a ts


class Handing:
    """Describes each value once. Raises RtwinError for one that cannot be converted."""

    def __init__(self) -> None:
        self._described: dict[Argument, Description] = {}
        self._usage: dict[tuple[object, ...], Usage] = {}

    def described(self, argument: Argument) -> Description:
        if argument not in self._described:
            self._described[argument] = self._describe(argument)
        return self._described[argument]

    def _describe(self, argument: Argument) -> Description:
        match argument:
            case Data(numbers=[number]):
                return "scalar", number
            case Data(numbers=list() as numbers):
                return "vector", numbers, "float64", None, None, False
            case Data(has_na_level=True):
                return description_of(_without_na_level(argument.value))
            case Data():
                return description_of(argument.value)
            case Code(text):
                return "text", text
            case Handle(call, path, data):
                return "handle", call, path, data and self.described(data)
            case Exported(name, path):
                return "exported", name, path
            case Callback(answers):
                rows = [([*map(self.described, given)], self.described(value)) for given, value in answers]
                return "callback", rows
            case LinearFit(recipe):
                lists = {name: list(recipe.value.get(name, ())) for name in ("names", "start")}
                return "fit", dumps({**recipe.value, **lists, "terms": [*map(list, recipe.value["terms"])]})
            case FileContent(name, content):
                return "file", name, content.value
            case Members(items):
                return _list([(name, self.described(member)) for name, member in items])

    def learn_usage(self, calls: Iterable[LoggedCall]) -> None:
        """In R, 5 is also a vector of length 1. The other calls of a function show which one is meant.

        What is known already stays, so neither inner nor varied calls change how the others are handed.
        """
        seen: dict[tuple[object, ...], list[Description]] = {}
        for call in calls:
            for name, argument in call.arguments:
                seen.setdefault(_usage_key(call, name), []).append(self.described(argument))
        for key, descriptions in seen.items():
            self._usage.setdefault(key, usage_of(descriptions))

    def arguments_of(
        self, call: LoggedCall, export: Export | None
    ) -> list[tuple[str, Description, Usage, bool]]:
        """For each: R's name, the value, its usage, and whether it is R's default."""
        defaults = export.defaults if export and call.callee == Exported(call.export) else {}
        return [
            (name, self.described(value), self._usage[_usage_key(call, name)], _is(value, defaults.get(name)))
            for name, value in call.arguments
        ]


def _usage_key(call: LoggedCall, name: str) -> tuple[object, ...]:
    return call.export, isinstance(call.callee, Handle), call.callee.path, name


def _is(argument: Argument, default: Data | None) -> bool:
    if default is None or not isinstance(argument, Data) or argument.node.size() != default.node.size():
        return False
    return argument.node.type == default.node.type and digest(argument.node) == digest(default.node)


def usage_of(descriptions: Iterable[Description]) -> Usage:
    is_vector, is_whole, is_text = False, True, False
    for kind, *parts in descriptions:
        if kind == "vector":
            items, dtype = parts[:2]
            is_vector |= len(items) != 1
            is_text |= dtype == "str"
            is_whole &= len(items) == 1 and _is_whole_or_missing(items[0])
        elif kind == "scalar":
            is_text |= isinstance(parts[0], str)
            is_whole &= _is_whole_or_missing(parts[0])
        elif kind not in ("none", "missing"):
            is_whole = False
    return is_vector, is_whole, is_text


def _is_whole_or_missing(value: Any) -> bool:
    return isinstance(value, int | float) and (value != value or float(value).is_integer())


def description_of(value: Any) -> Description:
    if value is None:
        return ("none",)
    if value is pd.NA:
        return ("missing",)
    if isinstance(value, bool | int | float | complex | str):
        return "scalar", value
    if isinstance(value, pd.Series):
        return _vector(value)
    if isinstance(value, pd.DataFrame):
        return "frame", dumps(_with_periods(_with_float_gaps(value)))
    if isinstance(value, np.ndarray):
        return "matrix", dumps(value)
    if isinstance(value, Mapping):
        return "dict", {name: description_of(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return "tuple" if isinstance(value, tuple) else "list", [*map(description_of, value)]
    return "other", dumps(value)


def _list(members: list[tuple[str, Description]]) -> Description:
    by_name = dict(members)
    if members and all(by_name) and len(by_name) == len(members):
        return "dict", by_name
    return "list", [member for _, member in members]


def _vector(series: pd.Series) -> Description:
    """Its values, their dtype, its names, the Series if an array would lose anything."""
    has_names = not isinstance(series.index, pd.RangeIndex)
    has_attributes = bool(series.attrs.get("r", {}).keys() - BOOKKEEPING)  # such as a ts has
    is_factor = isinstance(series.dtype, pd.CategoricalDtype)
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufc":
        items, dtype = series.to_numpy().tolist(), series.dtype.name
    elif series.dtype.kind in "mM":
        items, dtype = [_standard_time(time) for time in series], series.dtype.base.name
    elif is_factor or pd.api.types.is_string_dtype(series.dtype):
        items = series.astype(object).where(series.notna(), None).tolist()
        dtype = "str" if all(isinstance(item, str | None) for item in items) else "object"
    else:
        array = to_numpy(series.array)
        items, dtype = array.tolist(), array.dtype.name
    is_rich = has_names or has_attributes or is_factor or isinstance(series.dtype, pd.DatetimeTZDtype)
    names = list(map(str, series.index)) if has_names else None
    return (
        "vector",
        items,
        dtype,
        names,
        dumps(_with_periods(_with_float_gaps(series))) if is_rich else None,
        is_factor,
    )


def _without_na_level(value: Any) -> Any:
    """The codec writes that level as "<NA>". To a port, its values are missing."""
    if isinstance(value, pd.DataFrame):
        return value.assign(**{name: _without_na_level(column) for name, column in value.items()})
    if isinstance(value, dict):
        return {name: _without_na_level(member) for name, member in value.items()}
    has_it = isinstance(value, pd.Series) and value.dtype == "category" and "<NA>" in value.cat.categories
    return value.cat.remove_categories("<NA>") if has_it else value


def _with_periods(table: Any) -> Any:
    """A `ts` by year, quarter or month gets its periods as its index. `.attrs["r"]["tsp"]` stays on any."""
    start, _, frequency = table.attrs.get("r", {}).get("tsp", (0, 0, 0))
    periods_since_1970 = (start - 1970) * frequency
    if frequency not in _PERIODS or abs(periods_since_1970 - round(periods_since_1970)) > _TS_EPS:
        return table
    first = pd.Period(ordinal=round(periods_since_1970), freq=_PERIODS[frequency])
    return table.set_axis(pd.period_range(first, periods=len(table)))


def _standard_time(time: Any) -> Any:
    if time is pd.NaT:
        return None
    return time.to_pydatetime(warn=False) if isinstance(time, pd.Timestamp) else time.to_pytimedelta()


def _with_float_gaps(table: Any) -> Any:
    """Numbers with missing values become floats with NaN, as pandas' own readers give them."""
    nullable = (pd.Int64Dtype, pd.Float64Dtype)
    if isinstance(table, pd.Series):
        return table.astype(float) if isinstance(table.dtype, nullable) else table
    columns = [name for name, dtype in table.dtypes.items() if isinstance(dtype, nullable)]
    return table.astype(dict.fromkeys(columns, float)) if columns else table
