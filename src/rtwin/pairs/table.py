"""Read a `[tool.rtwin.pairs.NAME]` table. Its options go through the command line's own parser."""

import argparse
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NoReturn

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.packages.pair import PackagePair, is_package_table
from rtwin.scripts import options

_COMMANDS = ("r-command", "python-command")

DataSet = Mapping[str, str]  # each folder or file that is read, and the one that replaces it


@dataclass(frozen=True)
class CommandPair:
    """With no name, `r` and `python` are the paths of two scripts."""

    name: str
    r: tuple[str, ...]
    python: tuple[str, ...]
    data_sets: Mapping[str, DataSet]  # the name is empty if the table has no `data`
    options: argparse.Namespace
    mode: str | None = None  # in place of the setting

    @classmethod
    def of_scripts(cls, r: str, python: str) -> "CommandPair":
        return cls("", (r,), (python,), {"": {}}, default_options())

    @classmethod
    def from_table(cls, name: str, table: Mapping[str, Any]) -> "CommandPair":
        """Raises RtwinError for a key that is unknown, missing or wrong. Nothing has run by then."""
        where = Message("[tool.rtwin.pairs.{}]", Name(name))
        rest = {key.replace("_", "-"): value for key, value in table.items()}
        r, python = (_commands(where, key, rest.pop(key, None)) for key in _COMMANDS)
        data_sets = _data_sets(where, rest.pop("data")) if "data" in rest else {"": {}}
        given = parse_options(where, rest)
        # The environment outranks the file, as for every setting.
        return cls(name, r, python, data_sets, given, None if os.environ.get("RTWIN_MODE") else given.mode)

    def with_options(self, typed: argparse.Namespace) -> "CommandPair":
        """The table's options, and over them those that were typed. A repeatable option has both."""
        merged = vars(self.options).copy()
        for name, default in vars(default_options()).items():
            value = getattr(typed, name)
            if isinstance(value, list):
                merged[name] = [*(merged[name] or ()), *value]
            elif value != default:
                merged[name] = value
        return replace(self, options=argparse.Namespace(**merged), mode=typed.mode or self.mode)


def read_pairs() -> dict[str, CommandPair | PackagePair]:
    """The project's pairs, by name."""
    return {
        name: (PackagePair if is_package_table(table) else CommandPair).from_table(name, table)
        for name, table in settings.current().pairs.items()
    }


def default_options() -> argparse.Namespace:
    return _Parser().parse_args([])


def _commands(where: Message, key: str, value: Any) -> tuple[str, ...]:
    commands = [value] if isinstance(value, str) else value
    if not (isinstance(commands, list) and commands and all(map(_is_text, commands))):
        raise RtwinError(Message("{} needs {}: one command, or a list of commands.", where, Words(key)))
    return tuple(commands)


def _data_sets(where: Message, value: Any) -> Mapping[str, DataSet]:
    def is_data_set(entry: Any) -> bool:
        return isinstance(entry, dict) and all(map(_is_text, (*entry, *entry.values())))

    if not (isinstance(value, dict) and value and all(value) and all(map(is_data_set, value.values()))):
        example = Words('{ january = {}, february = { data = "deliveries/february" } }')
        raise RtwinError(Message("In {}, data must be a table of data sets, such as {}.", where, example))
    return value


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


class _Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        options.add_arguments(self)

    @property
    def keys(self) -> list[str]:
        return [flag.removeprefix("--") for flag in self._option_string_actions]

    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


def parse_options(where: Message, table: Mapping[str, Any]) -> argparse.Namespace:
    parser, words = _Parser(), []
    for key, value in table.items():
        if key not in parser.keys:
            raise _unknown_key(where, key, [*_COMMANDS, "data", *parser.keys])
        if value is False:
            words += [f"--no-{key}"] if f"no-{key}" in parser.keys else []
        else:
            words += [f"--{key}" if text is None else f"--{key}={text}" for text in _arguments(key, value)]
    try:
        return parser.parse_args(words)
    except argparse.ArgumentError as error:
        raise RtwinError(Message("In {}: {}.", where, Name(str(error).removeprefix("argument --")))) from None


def _unknown_key(where: Message, key: str, keys: list[str]) -> RtwinError:
    advice = Message("A pair takes r-command, python-command, data, and the options of `rtwin run`.")
    for close in get_close_matches(key, keys, n=1):
        advice = Message("Did you mean {}?", Words(close))
    return RtwinError(Message("{} has no key {}. {}", where, Name(key), advice))


def _arguments(key: str, value: Any) -> Iterator[str | None]:
    """One for each use of the flag, or None where it stands alone. `{ a = 0.1 }` is "a:0.1"."""
    if isinstance(value, list):
        for item in value:
            yield from _arguments(key, item)
    elif isinstance(value, dict):
        for name, entry in value.items():
            sign = "=" if key == "rename" and isinstance(entry, str) else ":"
            yield from (name if text is None else f"{name}{sign}{text}" for text in _arguments(key, entry))
    else:
        yield None if value is True else str(value)
