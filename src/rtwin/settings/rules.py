"""What each setting may be."""

import codecs
import datetime
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Words
from rtwin.settings.addresses import Address, without_credentials

__tracebackhide__ = True  # pytest would print the arguments, and a mirror's address may hold a password.

MODES = ("live", "record", "replay", "auto")
PACKAGE_NAME = r"[A-Za-z][A-Za-z0-9.]*"
_TARBALL = r".*\.(?:tar\.gz|tgz)"
PACKAGE = re.compile(rf"(?!{_TARBALL}$)({PACKAGE_NAME})\s*((?:[=<>]=?|!=)\s*\d[\w.*,<>=!-]*)?")
_PACKAGE_OR_PATH = rf"{PACKAGE.pattern}|{_TARBALL}|\.\.?|(?!\w+://).*[/\\].*"
R_VERSION = r"(3\.6|[4-9]\.\d+)(\.\d+)?"


def checked(where: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values as Settings holds them, by its names for them."""
    found = {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if name not in _RULES:
            valid = ", ".join(sorted(_RULES))
            valid = valid if where.endswith(")") else valid.replace("_", "-")
            raise _error(f"{where}: there is no setting {key!r}. The settings are {valid}.")
        wanted, accepts, convert = _RULES[name]
        if not accepts(value):
            instead = "" if name in _MAY_HOLD_SECRETS else f", not {without_credentials(repr(value))}"
            raise _error(f"{where}: {key} must be {wanted}{instead}.")
        found[name] = convert(value)
    return found


def _error(text: str) -> RtwinError:
    """Settings are part of the user's code, and hold no data."""
    return RtwinError(Words(text))


def _is_text(value: Any) -> bool:
    return isinstance(value, str | os.PathLike) and bool(os.fspath(value))


def _is_positive(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value > 0


def _matching(pattern: str | re.Pattern[str]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value) is not None


def _list_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list | tuple) and all(map(accepts, value))


def _found_by(look_up: Callable[[str], object]) -> Callable[[Any], bool]:
    def accepts(value: Any) -> bool:
        try:
            return bool(look_up(value))
        except (LookupError, OSError, TypeError, ValueError):
            return False

    return accepts


def _zone(name: str) -> object:
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)


def _day(value: Any) -> str:
    """TOML gives a date for 2024-06-01, and text for "2024-06-01"."""
    return datetime.date.fromisoformat(str(value)).isoformat()


def _package(entry: Any) -> str:
    """Path("pkg") is the folder, though "pkg" is a name."""
    is_name = isinstance(entry, os.PathLike) and PACKAGE.fullmatch(os.fspath(entry))
    return f"./{entry}" if is_name else os.fspath(entry)


def _address(value: Any) -> Address:
    return Address(os.fspath(value))


def _path(value: Any) -> Path:
    return Path(value).expanduser()


_Rule = tuple[str, Callable[[Any], bool], Callable[[Any], Any]]
_SWITCH: _Rule = ("true or false", lambda value: isinstance(value, bool), bool)
_FOLDER: _Rule = ("the path of a folder", _is_text, _path)
_FOLDERS: _Rule = ("a list of folders", _list_of(_is_text), lambda value: tuple(map(_path, value)))
_SECONDS: _Rule = ("a number of seconds above 0", _is_positive, float)
_AMOUNT: _Rule = ("a number above 0", _is_positive, float)
_COUNT: _Rule = ("a whole number above 0", lambda value: _is_positive(value) and isinstance(value, int), int)
_RULES: dict[str, _Rule] = {
    "mode": ('"live", "record", "replay" or "auto"', lambda value: value in MODES, str),
    "confidential": _SWITCH,
    "recordings": _FOLDER,
    "r": ('"managed", "system" or the path of an R home', _is_text, os.fspath),
    "r_version": ('a version of R from 3.6 on, in quotes, such as "4.1"', _matching(R_VERSION), str),
    "r_date": ('a day such as "2024-06-01"', _found_by(_day), _day),
    "r_lock": ("the path of an renv.lock", _is_text, _path),
    "r_packages": (
        'a list of R packages, such as ["lme4", "sf>=1.0", "./inhouse"]',
        _list_of(lambda entry: isinstance(entry, os.PathLike) or _matching(_PACKAGE_OR_PATH)(entry)),
        lambda value: tuple(map(_package, value)),
    ),
    "r_repos": (
        "a list of the addresses or folders of repositories",
        _list_of(_is_text),
        lambda value: tuple(map(_address, value)),
    ),
    "r_skip": ('a list of R packages, such as ["xlsx"]', _list_of(_matching(PACKAGE_NAME)), tuple),
    "r_libs": _FOLDERS,
    "channel": ("the name or address of a conda channel", _is_text, _address),
    "cache": _FOLDER,
    "paths": (
        'a table such as {"C:/old/project" = "."}',
        lambda value: isinstance(value, Mapping) and all(map(_is_text, (*value, *value.values()))),
        lambda value: tuple((os.fspath(old), _path(new)) for old, new in value.items()),
    ),
    "pairs": (
        "a table for each pair, such as [tool.rtwin.pairs.monthly]",
        lambda value: isinstance(value, Mapping) and all(isinstance(one, Mapping) for one in value.values()),
        dict,
    ),
    "writable": _FOLDERS,
    "explain": _SWITCH,
    "explain_seconds": _SECONDS,
    "vary_runs": _COUNT,
    "vary_seconds": _SECONDS,
    "vary_calls": _COUNT,
    "vary_seed": _COUNT,
    "vary_skip": ('a list of names, such as ["id", "NA"]', _list_of(_is_text), tuple),
    "fork": _SWITCH,
    "echo": _SWITCH,
    "collation": ('"C" or a locale such as "sv_SE"', _matching(r"C|[a-z]{2,3}(_[A-Za-z]{2,4}){0,2}"), str),
    "encoding": ('an encoding such as "UTF-8" or "CP1252"', _found_by(codecs.lookup), str),
    "time_zone": ('a time zone such as "Europe/Paris"', _found_by(_zone), str),
    "threads": _COUNT,
    "timeout": _SECONDS,
    "max_value_mb": _AMOUNT,
    "max_copy_mb": _AMOUNT,
    "max_copy_files": _COUNT,
}
_MAY_HOLD_SECRETS = ("channel", "r_repos")
