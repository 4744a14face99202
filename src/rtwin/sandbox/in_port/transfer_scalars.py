"""The standard library's values: dates, times, exact numbers, paths and collections."""

from __future__ import annotations

import array
import collections
import datetime as dt
import decimal
import fractions
import pathlib
import types
import uuid
from collections.abc import MappingView
from typing import Any, Callable

from .transfer_kinds import Recipe, builder, library_of

_DATE = ("year", "month", "day")
_TIME = ("hour", "minute", "second", "microsecond")


def _attributes(*names: str) -> Callable[[Any], Any]:
    return lambda value: [getattr(value, name) for name in names]


# The arguments of each class's constructor.
_ARGUMENTS: dict[type, Callable[[Any], Any]] = {
    complex: _attributes("real", "imag"),
    range: _attributes("start", "stop", "step"),
    slice: _attributes("start", "stop", "step"),
    bytearray: lambda value: [bytes(value)],
    array.array: lambda value: [value.typecode, value.tolist()],
    collections.Counter: lambda value: [dict(value)],
    collections.OrderedDict: lambda value: [dict(value)],
    collections.deque: lambda value: [list(value), value.maxlen],
    decimal.Decimal: lambda value: [str(value)],
    fractions.Fraction: _attributes("numerator", "denominator"),
    uuid.UUID: lambda value: [str(value)],
    dt.date: _attributes(*_DATE),
    dt.timedelta: _attributes("days", "seconds", "microseconds"),
}
_CLASSES = {kind.__name__: kind for kind in (*_ARGUMENTS, dict, list, pathlib.Path)}


def recipe(value: Any) -> Recipe | None:
    kind = type(value)
    if kind in _ARGUMENTS:
        return _standard, (kind.__name__, *_ARGUMENTS[kind](value))
    if isinstance(value, dt.datetime) and library_of(kind) != "pandas":
        return _datetime, (_attributes(*_DATE, *_TIME)(value), value.fold, zone_of(value.tzinfo, value))
    if kind is dt.time:
        return _time, (_attributes(*_TIME)(value), zone_of(value.tzinfo))
    if kind in (collections.defaultdict, collections.ChainMap, types.MappingProxyType):
        return _standard, ("dict", dict(value))
    if isinstance(value, MappingView):
        return _standard, ("list", list(value))  # type: ignore[call-overload]
    if isinstance(value, pathlib.PurePath):
        return _standard, ("Path", str(value))
    return None


def zone_of(zone: Any, moment: dt.datetime | None = None) -> tuple[str | None, float | None] | None:
    """A time zone's name and, if it is fixed or a moment is given, its offset in seconds."""
    if zone is None:
        return None
    # zoneinfo, pytz and dateutil each keep the name in another place.
    file = str(getattr(zone, "_filename", "")).rpartition("zoneinfo/")[2]
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or file or None
    offset = moment.utcoffset() if moment else zone.utcoffset(None)
    return name, None if offset is None else offset.total_seconds()


def zone_named(name: str | None, offset: float | None) -> dt.tzinfo:
    """The zone of that name. Python 3.8 has no zones, so there it is the fixed offset."""
    if name not in (None, "UTC"):
        try:
            import zoneinfo

            return zoneinfo.ZoneInfo(str(name))
        except (ImportError, KeyError, ValueError):
            pass
    if offset is None:
        raise ValueError("the time zone is unknown")
    return dt.timezone(dt.timedelta(seconds=offset))


@builder
def _standard(name: str, *arguments: Any) -> Any:
    return _CLASSES[name](*arguments)


@builder
def _datetime(fields: Any, fold: int, zone: Any) -> dt.datetime:
    local = dt.datetime(*fields).replace(fold=fold)
    if zone is None:
        return local
    # Through the offset, since pytz tells the two readings of a repeated hour apart without `fold`.
    return local.replace(tzinfo=zone_named(None, zone[1])).astimezone(zone_named(*zone))


@builder
def _time(fields: Any, zone: Any) -> dt.time:
    return dt.time(*fields).replace(tzinfo=zone and zone_named(*zone))
