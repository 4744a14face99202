"""A package and its port, as a table of pyproject.toml states them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.settings import MODES


@dataclass(frozen=True)
class FunctionOptions:
    """How one export maps to its port."""

    name: str | None = None  # in the port. A dotted name leads into a submodule or a class.
    arguments: Mapping[str, str | bool] = field(
        default_factory=dict
    )  # R's name: Python's, or False to omit it
    inner: bool = True  # whether calls that the package itself makes are judged
    compare: Mapping[str, Any] = field(default_factory=dict)  # keywords of `compare`

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """`fields` is the `rename=` of `compare`."""
        rest = {name.replace("-", "_"): value for name, value in keywords.items()}
        if "fields" in rest:
            rest["rename"] = {**rest.get("rename", {}), **rest.pop("fields")}
        return cls(rest.pop("name", None), rest.pop("arguments", {}), rest.pop("inner", True), rest)


@dataclass(frozen=True)
class PackagePair:
    """Paths start at the project's root."""

    r_package: str  # its name, or the folder of its source
    python_module: str  # its name, or its file
    name: str | None = None  # of the table
    python: str | None = None  # the port's interpreter
    calls: tuple[str, ...] = ()  # R files with the user's own calls
    only: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()  # exports, or example and test files
    mode: str | None = None  # in place of the setting
    vary: bool = False
    explain: bool = False
    compare: Mapping[str, Any] = field(default_factory=dict)  # keywords of `compare`, for every function
    functions: Mapping[str, FunctionOptions] = field(default_factory=dict)
    search_path: tuple[str, ...] = ()  # more folders to import from. `package_tests` passes pytest's.

    @classmethod
    def from_table(cls, name: str, table: Mapping[str, Any]) -> Self:
        """Raises RtwinError for a key that is unknown, missing or of the wrong type."""
        where = Message("[tool.rtwin.pairs.{}]", Name(name))
        given = _checked(where, table, _PAIR_KEYS)
        for key in ("r_package", "python_module"):
            if key not in given:
                raise RtwinError(Message("{} needs the key {}.", where, Words(key.replace("_", "-"))))
        functions = {}
        for function, keys in given.pop("functions", {}).items():
            within = Message("functions.{} of {}", Name(function), where)
            functions[function] = FunctionOptions.from_keywords(_checked(within, keys, _FUNCTION_KEYS))
        compare: dict[str, Any] = {key: given.pop(key) for key in ("rtol", "atol") if key in given}
        for key in ("calls", "only", "ignore"):
            names = given.get(key, ())
            given[key] = (names,) if isinstance(names, str) else tuple(names)
        if os.environ.get("RTWIN_MODE"):  # It outranks pyproject.toml, as it does for the setting.
            given.pop("mode", None)
        return cls(name=name, compare=compare, functions=functions, **given)


def is_package_table(table: Mapping[str, Any]) -> bool:
    return any(key.replace("_", "-") in ("r-package", "python-module") for key in table)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value)


def _is_names(value: Any) -> bool:
    return _is_text(value) or (isinstance(value, list) and all(map(_is_text, value)))


def _is_size(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 0


def _is_switch(value: Any) -> bool:
    return isinstance(value, bool)


def _table_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(accepts, value.values()))


def _also_by_field(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: accepts(value) or _table_of(accepts)(value)


_Rule = tuple[str, Callable[[Any], bool]]  # what the value must be, in words and as a test
_TEXT: _Rule = ("text", _is_text)
_NAMES: _Rule = ("a list of names", _is_names)
_SWITCH: _Rule = ("true or false", _is_switch)
_SIZE: _Rule = ("a number that is not negative", _is_size)
_SIZES: _Rule = ("a number that is not negative, or a table of them by field", _also_by_field(_is_size))
_RENAMES: _Rule = ('a table such as { r_name = "python_name" }', _table_of(_is_text))

_PAIR_KEYS: dict[str, _Rule] = {
    "r-package": _TEXT,
    "python-module": _TEXT,
    "python": _TEXT,
    "calls": ("a list of R files", _is_names),
    "only": _NAMES,
    "ignore": _NAMES,
    "mode": (f"one of {', '.join(MODES)}", lambda value: value in MODES),
    "vary": _SWITCH,
    "explain": _SWITCH,
    "rtol": _SIZE,
    "atol": _SIZE,
    "functions": ("one table for each function", _table_of(lambda value: isinstance(value, dict))),
}
_FUNCTION_KEYS: dict[str, _Rule] = {
    "name": _TEXT,
    "arguments": (
        'a table such as { r_name = "python_name", verbose = false }',
        _table_of(lambda value: _is_text(value) or value is False),
    ),
    "fields": _RENAMES,
    "rename": _RENAMES,
    "inner": _SWITCH,
    "rtol": _SIZES,
    "atol": _SIZES,
    "only": _NAMES,
    "ignore": _NAMES,
    "key": ("a list of columns, or a table of them by field", _also_by_field(_is_names)),
    "by-position": ("true, or a list of fields", lambda value: _is_switch(value) or _is_names(value)),
    "up-to": ("text, or a table of it by field", _also_by_field(_is_text)),
    "known": ('a table such as { field = [0.01, "why"] }', _table_of(lambda value: isinstance(value, list))),
}


def _checked(where: Message, table: Mapping[str, Any], rules: Mapping[str, _Rule]) -> dict[str, Any]:
    """The values, under names with underscores."""
    for key, value in table.items():
        rule = rules.get(key.replace("_", "-"))
        if rule is None:
            keys = Words(", ".join(rules))
            raise RtwinError(Message("{} has no key {}. Its keys are {}.", where, Name(key), keys))
        wanted, accepts = rule
        if not accepts(value):
            raise RtwinError(Message("In {}, {} must be {}.", where, Words(key), Words(wanted)))
    return {key.replace("-", "_"): value for key, value in table.items()}
