"""R's arguments in the form that a port takes: numpy and pandas, unless its annotation asks otherwise.

The descriptions come from packages/handing.py. rtwin's own process runs this too, to write a call as code.
"""

from __future__ import annotations

import datetime
import math
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Callable, Collection, NamedTuple

from . import transfer
from .package_signatures import SCALARS, PortParameter
from .transfer_kinds import NotCarried

# Makes what is not data: a handle, an export, a callback, a fit, a file, or a polars table.
Resolve = Callable[..., Any]
_WANTED_BY_FORM = {"arrays": "numpy.ndarray", "lists": "list"}


class Usage(NamedTuple):
    """What all the calls of a function show about one argument."""

    is_vector: bool = False
    is_whole: bool = False
    is_text: bool = False


_ANY, _UNKNOWN = PortParameter(), Usage()


class OneAtATime(list):  # type: ignore[type-arg]
    """The values of a vector, for a parameter that is annotated as one value."""


class Shaper:
    """`libraries` are those of numpy and pandas that the port's Python has. By default, this one's."""

    def __init__(
        self, resolve: Resolve, form: str = "usual", libraries: Collection[str] | None = None
    ) -> None:
        self._resolve, self._form = resolve, form
        self._libraries = installed_libraries() if libraries is None else libraries

    def shaped(self, description: Any, parameter: PortParameter = _ANY, usage: Usage = _UNKNOWN) -> Any:
        kind, *parts = description
        is_many = kind in ("frame", "matrix") or (kind == "vector" and not is_single_value(description))
        if is_many and self._form in _WANTED_BY_FORM and not parameter.wanted:
            parameter = parameter._replace(wanted=(_WANTED_BY_FORM[self._form],))
        if kind in ("scalar", "missing", "vector"):
            return self._one_or_many(description, parameter, usage)
        if kind in ("none", "text"):
            return parts[0] if parts else None
        if kind == "frame":
            return self._frame(self._loaded(parts[0]), parameter)
        if kind in ("matrix", "other"):
            value = self._loaded(parts[0])
            as_list = kind == "matrix" and parameter.takes("list") and not parameter.takes("numpy.ndarray")
            return value.tolist() if as_list else value
        if kind == "dict":
            return {name: self.shaped(member) for name, member in parts[0].items()}
        if kind in ("list", "tuple"):
            return (list if kind == "list" else tuple)(map(self.shaped, parts[0]))
        return self._resolve(kind, *parts, shaped=lambda data: self.shaped(data, parameter, usage))

    def _loaded(self, data: bytes) -> Any:
        value = transfer.loads(data)
        if isinstance(value, NotCarried):
            raise CannotHand(value.why)
        if self._form != "text" or not hasattr(value, "dtypes"):
            return value
        if value.ndim == 1:
            return value.astype(value.cat.categories.dtype) if value.dtype == "category" else value
        return value.astype(
            {name: dtype.categories.dtype for name, dtype in value.dtypes.items() if dtype == "category"}
        )

    def _frame(self, frame: Any, parameter: PortParameter) -> Any:
        if parameter.takes("pandas.DataFrame"):
            return frame
        if parameter.takes("polars.DataFrame", "polars.LazyFrame"):
            return self._resolve("polars", frame, not parameter.takes("polars.DataFrame"))
        if parameter.takes("numpy.ndarray"):
            return frame.to_numpy()
        if parameter.takes("dict"):
            return frame.to_dict("list")
        return list(frame.itertuples(index=False, name=None)) if parameter.takes("list") else frame

    def _one_or_many(self, description: Any, parameter: PortParameter, usage: Usage) -> Any:
        is_single = is_single_value(description)
        as_vector = not parameter.takes(*SCALARS) and (bool(parameter.wanted) or usage.is_vector)
        if description[0] == "vector":
            if is_single and not as_vector:
                return _scalar(description[1][0], description[2], parameter, usage)
            return self._vector(description, parameter)
        value = description[1] if description[0] == "scalar" else None  # R's NA has no type of its own.
        is_text = isinstance(value, str) or (
            value is None and (usage.is_text or parameter.wanted == ("str",))
        )
        dtype = "str" if is_text else "float64" if value is None else type(value).__name__
        if as_vector:
            item = math.nan if value is None and not is_text else value
            return self._vector(("vector", [item], dtype, None, None, False), parameter)
        return _scalar(value, dtype, parameter, usage)

    def _vector(self, description: Any, parameter: PortParameter) -> Any:
        _, items, dtype, names, whole, _ = description
        if self._form == "floats" and is_logical_with_gaps(description):
            items, dtype = [math.nan if item is None else float(item) for item in items], "float64"

        def series() -> Any:
            return self._loaded(whole) if whole else import_module("pandas").Series(_array(items, dtype))

        def listed(each: PortParameter) -> list[Any]:
            return [_scalar(item, dtype, each, Usage()) for item in items]

        if parameter.takes("pandas.Series"):
            return series()
        if parameter.takes("numpy.ndarray"):
            return _array(items, dtype)
        if parameter.takes("polars.Series"):
            return self._resolve("polars", series(), False)
        if parameter.takes("dict") and names:
            return dict(zip(names, listed(PortParameter())))
        for container in list, tuple, set:
            if parameter.takes(container.__name__):
                return container(listed(PortParameter(wanted=(parameter.item,) if parameter.item else ())))
        if parameter.takes(*SCALARS):
            return OneAtATime(listed(parameter))
        if whole and "pandas" in self._libraries:
            return series()
        return _array(items, dtype) if "numpy" in self._libraries else list(items)


class CannotHand(Exception):
    """The port's Python cannot make an argument. Its text is in rtwin's words."""


def _scalar(value: Any, dtype: str, parameter: PortParameter, usage: Usage) -> Any:
    if isinstance(value, datetime.datetime) and parameter.takes("date"):
        return value.date()
    if dtype.startswith(("datetime", "timedelta")) and is_installed("pandas"):
        pandas = import_module("pandas")
        return pandas.Timestamp(value) if dtype.startswith("datetime") else pandas.Timedelta(value)
    if value is None:
        return math.nan if dtype == "float64" else None
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return value
    # R writes digits = 2 as a double, which round() and range() refuse.
    if parameter.wanted:
        as_integer = parameter.takes("int") and (not parameter.takes("float") or usage.is_whole)
        return int(value) if as_integer and float(value).is_integer() else float(value)
    as_integer = parameter.default == "int" or (usage.is_whole and parameter.default != "float")
    return int(value) if as_integer and float(value).is_integer() else value


def _array(items: list[Any], dtype: str) -> Any:
    if dtype.startswith("datetime"):
        items = [time and _in_utc(time) for time in items]
    return import_module("numpy").array(items, object if dtype == "str" and None in items else dtype)


def _in_utc(time: datetime.datetime) -> datetime.datetime:
    return time.astimezone(datetime.timezone.utc).replace(tzinfo=None) if time.tzinfo else time


def is_single_value(description: Any) -> bool:
    """Whether it is a vector of length 1 that a scalar can stand for. A factor would lose its levels."""
    if description[0] == "vector":
        return len(description[1]) == 1 and not description[5]
    return description[0] in ("scalar", "missing")


def is_logical_with_gaps(description: Any) -> bool:
    """numpy can hold it only as objects, or as floats."""
    is_of_objects = description[0] == "vector" and description[2] == "object"
    return is_of_objects and all(item is None or isinstance(item, bool) for item in description[1])


def holds_whole_floats(description: Any) -> bool:
    """R writes counts and positions as doubles, with which Python cannot index."""
    if description[0] == "vector":
        is_bare = description[2] == "float64" and not description[4]
        return is_bare and all(item.is_integer() and abs(item) < 2**31 for item in description[1])
    return description[0] == "scalar" and isinstance(description[1], float) and description[1].is_integer()


def as_integers(description: Any) -> Any:
    if description[0] == "scalar":
        return "scalar", int(description[1])
    return ("vector", [*map(int, description[1])], "int64", *description[3:])


def holds_factor(description: Any) -> bool:
    kind, *parts = description
    if kind in ("dict", "list"):
        return any(map(holds_factor, parts[0].values() if kind == "dict" else parts[0]))
    if kind == "frame":
        return any(dtype == "category" for dtype in getattr(transfer.loads(parts[0]), "dtypes", ()))
    return kind == "vector" and bool(parts[4])


def installed_libraries() -> list[str]:
    return [library for library in ("numpy", "pandas") if is_installed(library)]


@lru_cache(maxsize=None)
def is_installed(library: str) -> bool:
    return find_spec(library) is not None
