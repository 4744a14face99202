"""The keywords of `compare`, checked, and the rules that they give each field."""

import datetime
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.labels import Renames
from rtwin.results.comparison import Measure

DEFAULT_RTOL = 1e-8
INVARIANCES = ("sign", "labels", "order", "rotation")
_MEASURES: dict[str, Measure] = {"atol": "absolute", "rtol": "relative", "cells": "cells"}

Tolerance = float | datetime.timedelta | Mapping[str, float | datetime.timedelta] | None
Names = str | Iterable[str] | None
Keys = Names | Mapping[str, Names]


class Seconds(float):
    """A bound that was given as a duration, and so is meant for times and durations alone."""


@dataclass(frozen=True)
class Known:
    field: str
    bound: float
    reason: str
    measure: Measure


@dataclass(frozen=True)
class Rules:
    """What holds for one field. A tolerance of None is the default."""

    rtol: float | None = None
    atol: float | None = None
    up_to: str | None = None
    known: Known | None = None
    wanted: bool = True  # false until `only` names the field or one above it
    ignored: bool = False
    names_tolerance: bool = False  # a tolerance names this very field, so it holds for counts too
    names_up_to: bool = True  # and up_to does


class Options:
    def __init__(
        self,
        *,
        rtol: Tolerance = None,
        atol: Tolerance = None,
        key: Keys = None,
        up_to: Any = None,
        only: Names = None,
        ignore: Names = None,
        known: Any = None,
        rename: Any = None,
        by_position: Any = None,
        profile: str = "values",
        check_renames: bool = True,
        pooling: bool = True,
    ) -> None:
        """With `pooling`, many items of one layout are compared together, as the rows of a table are."""
        self.pooling = pooling and up_to is None
        self.rename = _renames(rename)
        self.renames = Renames.of(self.rename)
        self.by_position, self.profile, self.check_renames = by_position, profile, check_renames
        self.pair_models: Any = None
        self.key = () if isinstance(key, Mapping) else _names("key", key)
        by_frame = key if isinstance(key, Mapping) else {}
        self.keys = {str(name): _names("key", columns) for name, columns in by_frame.items()}
        if only is not None and not (only := _names("only", only)):
            raise RtwinError("only= is empty, so nothing would be compared.")
        if known is not None and not isinstance(known, Mapping):
            raise RtwinError("known= takes a mapping: {field: (bound, reason)}.")
        general: dict[str, Any] = {"wanted": only is None}
        self.by_field: dict[str, dict[str, Any]] = {
            "only": dict.fromkeys(only or (), True),
            "ignore": dict.fromkeys(_names("ignore", ignore), True),
            "known": {str(name): _known(str(name), entry) for name, entry in (known or {}).items()},
        }
        for keyword, given, valid in (
            ("rtol", rtol, _bound),
            ("atol", atol, _bound),
            ("up_to", up_to, _up_to),
        ):
            if isinstance(given, Mapping):
                self.by_field[keyword] = {str(name): valid(keyword, value) for name, value in given.items()}
            elif given is not None:
                general[keyword] = valid(keyword, given)
        self.general = Rules(**general)
        self.fields = {name for entries in self.by_field.values() for name in entries} | set(self.keys)

    def rules(self, above: Rules, spellings: Iterable[str], top: bool = False) -> Rules:
        """The rules of a field that answers to `spellings`, from the shortest to the fullest."""
        rules = above
        if above.names_tolerance or (above.names_up_to and above.up_to and not top):
            rules = replace(above, names_tolerance=False, names_up_to=top)
        for name in filter(self.fields.__contains__, spellings):
            given = {keyword: entries[name] for keyword, entries in self.by_field.items() if name in entries}
            rules = replace(
                rules,
                wanted=given.pop("only", rules.wanted),
                ignored=given.pop("ignore", rules.ignored),
                names_tolerance=rules.names_tolerance or "rtol" in given or "atol" in given,
                names_up_to=rules.names_up_to or "up_to" in given,
                **given,
            )
        return rules

    def require_fields(self, spellings: set[str], choices: list[str]) -> None:
        for keyword, entries in (*self.by_field.items(), ("key", self.keys)):
            for name in entries:
                if name not in spellings:
                    raise RtwinError(
                        f"{keyword}= names {name!r}, which is no field here. {offer(name, choices)}"
                    )


def offer(name: str, choices: list[str]) -> str:
    close = get_close_matches(name, choices[:2000], n=1)
    listed = ", ".join(choices[:30]) + (", ..." if len(choices) > 30 else "")
    return (f"Did you mean {close[0]!r}? " if close else "") + f"There are: {listed}."


def _names(keyword: str, given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    if isinstance(given, str):
        return (given,)
    if not isinstance(given, Iterable):
        raise RtwinError(f"{keyword}= takes a name or a list of names, not {given!r}.")
    return tuple(dict.fromkeys(map(str, given)))


def _renames(given: Any) -> dict[Any, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(map(pd.api.types.is_scalar, given.values())):
        raise RtwinError("rename= takes a mapping: {R's name: Python's name}.")
    if len(set(given.values())) < len(given):
        raise RtwinError("rename= gives one of Python's names to several of R's.")
    return dict(given)


def _bound(keyword: str, value: Any) -> float:
    if isinstance(value, datetime.timedelta | np.timedelta64):
        if keyword == "rtol" or (
            isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] in "YM"
        ):
            raise RtwinError(f"{keyword} cannot be {value!r}. Give atol a duration of days or less.")
        return Seconds(_bound(keyword, pd.Timedelta(value) / pd.Timedelta(seconds=1)))
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value < 0 or not value < 1e308:
        raise RtwinError(f"{keyword} must be a finite number, 0 or more, not {value!r}.")
    if keyword == "rtol" and float(value) >= 1:
        raise RtwinError(
            f"rtol={value!r} would accept 0 for any value. It is a fraction: 1e-6 asks for six digits."
        )
    return float(value)


def _up_to(keyword: str, value: Any) -> str:
    if not isinstance(value, str) or value not in INVARIANCES:
        raise RtwinError(f"{keyword}= takes one of {', '.join(INVARIANCES)}, not {value!r}.")
    return value


def _known(name: str, entry: Any) -> Known:
    if isinstance(entry, tuple | list) and len(entry) == 2:
        entry = {"atol": entry[0], "reason": entry[1]}
    if isinstance(entry, Mapping) and len(entry) == 2 and isinstance(entry.get("reason"), str):
        for keyword, measure in _MEASURES.items():
            if keyword in entry and entry["reason"].strip():
                return Known(name, _bound(f"The bound of {name!r}", entry[keyword]), entry["reason"], measure)
    raise RtwinError(
        f"The known difference {name!r} needs a bound and a reason: (largest gap, 'why'), "
        "or {'rtol': largest relative gap, 'reason': 'why'}, or {'cells': most cells, 'reason': 'why'}."
    )


DEFAULTS = Options()


def options_from(keywords: Mapping[str, Any]) -> Options:
    given = {name: value for name, value in keywords.items() if value is not None}
    return Options(**given) if given else DEFAULTS
