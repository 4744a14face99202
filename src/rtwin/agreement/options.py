"""The keywords of `compare`, checked, and the rules that they give each field."""

import datetime
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.labels import Renames
from rtwin.message import Message, Name, Words
from rtwin.results.comparison import Measure

DEFAULT_RTOL = 1e-8
OTHER_FIELDS = "*"  # in a mapping by field
INVARIANCES = ("sign", "labels", "order", "rotation")
_MEASURES: dict[str, Measure] = {"atol": "absolute", "rtol": "relative", "cells": "cells"}
_MOST_CHOICES = 30  # names that an error lists

Tolerance = float | datetime.timedelta | Mapping[str, float | datetime.timedelta] | None
Names = str | Iterable[str] | None
KeyOption = Names | Mapping[str, Names]
Profile = Literal["values", "files", "functions"]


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
    by_position: bool = False
    wanted: bool = True  # false until `only` names the field or one above it
    ignored: bool = False
    has_own_tolerance: bool = False  # a tolerance names this very field, so it holds for integers too
    has_own_up_to: bool = True  # and so does up_to

    @property
    def is_loosened(self) -> bool:
        """Whether the user allows more than the default. Giving the default itself changes nothing."""
        return bool(self.atol) or (self.rtol or 0.0) > DEFAULT_RTOL


class Options:
    """The keywords of `compare`, and some that are for rtwin's own commands.

    profile: which attributes count, besides the cells. See "Files" and "Functions" in docs/rules.md.
    check_fields, check_renames: whether a name that this value lacks is an error. It is not where one set of
        options serves many values.
    pooling: whether many items of one layout are compared together, as the rows of a table are.
    """

    def __init__(
        self,
        *,
        rtol: Tolerance = None,
        atol: Tolerance = None,
        key: KeyOption = None,
        by_position: bool | Names = None,
        up_to: Any = None,
        only: Names = None,
        ignore: Names = None,
        known: Any = None,
        rename: Any = None,
        profile: Profile = "values",
        check_fields: bool = True,
        check_renames: bool = True,
        pooling: bool = True,
    ) -> None:
        self.profile, self.check_fields, self.check_renames = profile, check_fields, check_renames
        self.pooling = pooling and up_to is None
        self.rename = _renames(rename)
        self.renames = Renames.of(self.rename)
        self.key = () if isinstance(key, Mapping) else _names("key", key)
        by_frame = key if isinstance(key, Mapping) else {}
        self.keys = {str(name): _names("key", columns) for name, columns in by_frame.items()}
        if only is not None and not (only := _names("only", only)):
            raise RtwinError(Message("only= is empty, so nothing would be compared."))
        if known is not None and not isinstance(known, Mapping):
            raise RtwinError(Message("known= takes a mapping: {{field: (bound, reason)}}."))
        general: dict[str, Any] = {"wanted": only is None, "by_position": by_position is True}
        positional = () if isinstance(by_position, bool) else _names("by_position", by_position)
        self.by_field: dict[str, dict[str, Any]] = {
            "only": dict.fromkeys(only or (), True),
            "ignore": dict.fromkeys(_names("ignore", ignore), True),
            "by_position": dict.fromkeys(positional, True),
            "known": {str(name): _known(str(name), entry) for name, entry in (known or {}).items()},
        }
        for keyword, given, valid in (
            ("rtol", rtol, _bound),
            ("atol", atol, _bound),
            ("up_to", up_to, _up_to),
        ):
            if isinstance(given, Mapping):
                self.by_field[keyword] = {str(name): valid(keyword, value) for name, value in given.items()}
                if OTHER_FIELDS in given:
                    general[keyword] = self.by_field[keyword].pop(OTHER_FIELDS)
            elif given is not None:
                general[keyword] = valid(keyword, given)
        self.general = Rules(**general)
        self.fields = {name for entries in self.by_field.values() for name in entries} | set(self.keys)

    def rules(self, above: Rules, field_names: Iterable[str], is_root: bool = False) -> Rules:
        """The rules of a field that has these names, from the shortest to the fullest."""
        rules = above
        if above.has_own_tolerance or (above.has_own_up_to and above.up_to and not is_root):
            rules = replace(above, has_own_tolerance=False, has_own_up_to=is_root)
        for name in filter(self.fields.__contains__, field_names):
            given = {keyword: entries[name] for keyword, entries in self.by_field.items() if name in entries}
            rules = replace(
                rules,
                wanted=given.pop("only", rules.wanted),
                ignored=given.pop("ignore", rules.ignored),
                has_own_tolerance=rules.has_own_tolerance or "rtol" in given or "atol" in given,
                has_own_up_to=rules.has_own_up_to or "up_to" in given,
                **given,
            )
        return rules

    def without_fields(self, *, pooling: bool) -> "Options":
        """For values inside a cell, which no option can name."""
        inner = Options(profile=self.profile, pooling=pooling)
        inner.renames = self.renames
        return inner

    def mentions(self, keyword: str, field_names: Iterable[str]) -> bool:
        """Whether this option names a field by any of these names."""
        return bool(self.by_field[keyword]) and not self.by_field[keyword].keys().isdisjoint(field_names)

    def require_fields(self, existing: set[str], choices: Sequence[str]) -> None:
        for keyword, entries in (*self.by_field.items(), ("key", self.keys)):
            for name in entries:
                if name not in existing:
                    text = "{}= names {!r}, which is not a field here. {}"
                    raise RtwinError(Message(text, Words(keyword), Name(name), offer(name, choices)))


def options_from(keywords: Mapping[str, Any]) -> Options:
    given = {name: value for name, value in keywords.items() if value is not None}
    return Options(**given) if given else _DEFAULTS


def offer(name: str, choices: Sequence[str]) -> Message:
    """What the user may have meant by a name that does not exist."""
    listed = Message(", ").join(map(Name, choices[:_MOST_CHOICES]))
    text = (
        Message("There are: {}, ...", listed)
        if choices[_MOST_CHOICES:]
        else Message("There are: {}.", listed)
    )
    if close := get_close_matches(name, choices[:2000], n=1):
        return Message("Did you mean {!r}? {}", Name(str(close[0])), text)
    return text


def _names(keyword: str, given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    if isinstance(given, str):
        return (given,)
    if not isinstance(given, Iterable):
        raise RtwinError(Message("{}= takes a name or a list of names, not {!r}.", Words(keyword), given))
    return tuple(dict.fromkeys(map(str, given)))


def _renames(given: Any) -> dict[Any, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(map(pd.api.types.is_scalar, given.values())):
        raise RtwinError(Message("rename= takes a mapping: {{R's name: Python's name}}."))
    if len(set(given.values())) < len(given):
        raise RtwinError(Message("rename= gives one of Python's names to several of R's."))
    return dict(given)


def _bound(keyword: str, value: Any) -> float:
    what = keyword if isinstance(keyword, Message) else Words(keyword)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        has_no_length = isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] in "YM"
        if keyword == "rtol" or has_no_length:
            raise RtwinError(Message("{} cannot be {!r}. Give atol a duration of days or less.", what, value))
        return Seconds(_bound(keyword, pd.Timedelta(value) / pd.Timedelta(seconds=1)))
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value < 0 or not value < 1e308:
        raise RtwinError(Message("{} must be a finite number, 0 or more, not {!r}.", what, value))
    if keyword == "rtol" and float(value) >= 1:
        text = "rtol={!r} would accept 0 for any value. It is a fraction: 1e-6 asks for six digits."
        raise RtwinError(Message(text, value))
    return float(value)


def _up_to(keyword: str, value: Any) -> str:
    if not isinstance(value, str) or value not in INVARIANCES:
        choices = Words(", ".join(INVARIANCES))
        raise RtwinError(Message("{}= takes one of {}, not {!r}.", Words(keyword), choices, value))
    return value


def _known(name: str, entry: Any) -> Known:
    if isinstance(entry, tuple | list) and len(entry) == 2:
        entry = {"atol": entry[0], "reason": entry[1]}
    if isinstance(entry, Mapping) and len(entry) == 2 and isinstance(entry.get("reason"), str):
        for keyword, measure in _MEASURES.items():
            if keyword in entry and entry["reason"].strip():
                bound = _bound(Message("The bound of {!r}", Name(name)), entry[keyword])
                return Known(name, bound, entry["reason"], measure)
    template = (
        "The known difference {!r} needs a bound and a reason: (largest gap, 'why'), "
        "or {{'rtol': largest relative gap, 'reason': 'why'}}, "
        "or {{'cells': most cells, 'reason': 'why'}}."
    )
    raise RtwinError(Message(template, Name(name)))


_DEFAULTS = Options()
