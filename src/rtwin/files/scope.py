"""Which of a command's options hold for which of its results."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from rtwin.files import variable_labels
from rtwin.files.flags import Flag
from rtwin.message import Message, Name, Words

Names = Sequence[str]  # every name of one result. For a file, its path on R's side comes first

_ALL_FIELDS = "*"  # in a mapping by field
_WILDCARDS = "*?["


class Scope:
    """`FIELD` holds for each result that has the field, `RESULT` for one result, `RESULT:FIELD` for both.

    `--only` and `--ignore` also take folders and globs. A scope remembers which flags found a use.
    """

    def __init__(self, flags: Sequence[Flag]) -> None:
        self._flags = list(dict.fromkeys(flags))
        self._used: set[Flag] = set()
        self._names_seen: dict[str, None] = {}

    def is_ignored(self, names: Names) -> bool:
        return self._names_whole("ignore", names)

    def is_wanted(self, names: Names, *values: Any) -> bool:
        """Whether `--only` is absent, or names this result or a field of these values of it."""
        if not self._with("only") or self._names_whole("only", names):
            return True
        return any(flag.keyword == "only" for flag in self._flags_for(names, _fields(values)))

    def wants_fields(self, names: Names, all_results: Collection[str]) -> bool:
        """Whether `--only` names a field that this result might have."""
        return any(
            _field_within(flag.target, names) or not (flag.target in all_results or ":" in flag.target)
            for flag in self._with("only")
        )

    def renames(self, names: Names = ()) -> dict[str, str]:
        """From R's name to Python's. Any may be a label or a term, so each holds for every result."""
        found = {}
        for flag in self._with("rename"):
            found[_field_within(flag.target, names) or flag.target] = flag.value
        return found

    def compare_options(self, names: Names, *values: Any) -> dict[str, Any]:
        """The keywords of `compare` for a result with these values, R's first."""
        fields = _fields(values)
        flags = self._flags_for(names, fields)
        if self._names_whole("only", names):
            flags = [flag for flag in flags if flag.keyword != "only"]
        own_key = [flag for flag in self._with("key") if _field_within(flag.target, names)]
        options = keywords([flag for flag in flags if flag.keyword != "key"], fields)
        if own_key:
            own_key = [replace(flag, target=_field_within(flag.target, names)) for flag in own_key]
            options |= keywords(own_key, fields)
        elif key := self._shared_key([flag.target for flag in flags if flag.keyword == "key"], values[0]):
            options["key"] = key
        return options | {"rename": self.renames(names), "check_renames": False}

    def unused(self) -> list[Message]:
        """An error for each name that no result had. A pattern in `--ignore` need not match anything."""
        errors = []
        for flag in self._flags:
            may_miss = flag.keyword == "rename" or (flag.keyword == "ignore" and _is_pattern(flag.target))
            if flag.target and flag not in self._used and not may_miss:
                error = Message(
                    "{} names {!r}, which is in no result.", Words(flag.option), Name(flag.target)
                )
                for close in get_close_matches(flag.target, list(self._names_seen)[:2000], n=1):
                    error += Message(" Did you mean {!r}?", Name(close))
                errors.append(error)
        return errors

    def _with(self, keyword: str) -> list[Flag]:
        return [flag for flag in self._flags if flag.keyword == keyword]

    def _names_whole(self, keyword: str, names: Names) -> bool:
        self._names_seen |= dict.fromkeys(names)
        found = [flag for flag in self._with(keyword) if flag.target in names or _covers(flag.target, names)]
        self._used.update(found)
        return bool(found)

    def _flags_for(self, names: Names, fields: set[str]) -> list[Flag]:
        """Those that hold here, each with a field or nothing as its target. The more specific come last."""
        self._names_seen |= dict.fromkeys([*names, *sorted(fields)])
        general, specific = [], []
        for flag in self._flags:
            takes_result = flag.keyword not in ("key", "only", "ignore")
            if flag.keyword == "rename":
                continue
            if field := _field_within(flag.target, names):
                specific.append(replace(flag, target=field))
            elif takes_result and flag.target in names:
                specific.append(replace(flag, target=""))
            elif not flag.target or flag.target in fields:
                general.append(flag)
            else:
                continue
            self._used.add(flag)
        return general + specific

    def _shared_key(self, key: list[str], in_r: Any) -> list[str]:
        """As much of the key as it takes to tell R's rows apart. If a part of it cannot, no key."""
        if not isinstance(in_r, pd.DataFrame) or not set(key) <= set(in_r.columns):
            return key
        for length in range(1, len(key) + 1):
            if not in_r.duplicated(key[:length]).any():
                return key[:length]
        return key if key == [flag.target for flag in self._with("key") if ":" not in flag.target] else []


def keywords(flags: Sequence[Flag], fields: set[str]) -> dict[str, Any]:
    """The keywords of `compare` for flags whose targets are fields of one result."""
    by_keyword: dict[str, dict[str, Any]] = defaultdict(dict)
    for flag in flags:
        by_keyword[flag.keyword][flag.target or _ALL_FIELDS] = flag.value
    options: dict[str, Any] = {}
    for keyword, entries in by_keyword.items():
        if keyword == "key":
            options[keyword] = _key(list(entries), fields)
        elif keyword == "by_position":
            options[keyword] = _ALL_FIELDS in entries or list(entries)
        elif keyword in ("only", "ignore"):
            options[keyword] = list(entries)
        else:
            options[keyword] = entries[_ALL_FIELDS] if list(entries) == [_ALL_FIELDS] else entries
    return options


def fields_of(value: Any) -> Iterator[str]:
    if isinstance(value, pd.DataFrame):
        yield from map(str, value.columns)
        if variable_labels.of(value):
            yield str(variable_labels.FIELD)
    if isinstance(value, pd.DataFrame | pd.Series):
        yield from (str(name) for name in value.index.names if name is not None)
    elif isinstance(value, Mapping):
        for name, part in value.items():
            yield str(name)
            for inner in fields_of(part):
                yield from (inner, f"{name}.{inner}")


def _fields(values: Sequence[Any]) -> set[str]:
    return {field for value in values for field in fields_of(value)}


def _key(targets: list[str], fields: set[str]) -> list[str] | dict[str, list[str]]:
    """Columns or, where each is given as FRAME:COLUMN, the columns of each frame."""
    if any(target in fields or ":" not in target for target in targets):
        return targets
    by_frame = defaultdict(list)
    for frame, _, column in (target.partition(":") for target in targets):
        by_frame[frame].append(column)
    return dict(by_frame)


def _field_within(target: str, names: Names) -> str:
    """The FIELD of `RESULT:FIELD`, if that result has one of these names."""
    return next((target.removeprefix(f"{name}:") for name in names if target.startswith(f"{name}:")), "")


def _is_pattern(target: str) -> bool:
    return target.endswith("/") or any(sign in target for sign in _WILDCARDS)


def _covers(target: str, names: Names) -> bool:
    """Whether a folder or a glob holds R's file. Python's does not count: R's result must be named."""
    pattern = target.replace("\\", "/").removeprefix("./").rstrip("/")
    return any(fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*") for path in names[:1])
