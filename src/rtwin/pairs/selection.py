"""Which pairs a command line names."""

import argparse
import shlex
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.packages.pair import PackagePair
from rtwin.pairs import running
from rtwin.pairs.table import CommandPair, default_options, read_pairs
from rtwin.results.journal import Group


def groups(given: argparse.Namespace) -> Iterator[Group]:
    """Run what the command line names. Every table and name is checked before anything runs."""
    for pair in _chosen(given.what):
        if isinstance(pair, CommandPair):
            typed = [word for word in shlex.split(given.command)[2:] if word not in given.what]
            yield from running.groups(pair.with_options(given), trace=given.name == "trace", typed=typed)
        else:
            from rtwin.packages.validation import group_of

            yield group_of(_with_typed_options(pair, given))


def _chosen(names: list[str]) -> list[CommandPair | PackagePair]:
    tables = settings.current().pairs
    if len(names) == 2 and not any(name.partition(":")[0] in tables for name in names):
        return [CommandPair.of_scripts(*names)]
    if not tables:
        raise RtwinError(
            Message(
                "Name two scripts, R's and then Python's, or state a pair under [tool.rtwin.pairs] in the "
                "pyproject.toml of this folder."
            )
        )
    pairs = read_pairs()
    return [_named(name, pairs) for name in dict.fromkeys(names)] or list(pairs.values())


def _named(text: str, pairs: dict[str, CommandPair | PackagePair]) -> CommandPair | PackagePair:
    name, _, data_set = (text, "", "") if text in pairs else text.partition(":")
    if name not in pairs:
        raise _unknown(Message("There is no pair {}.", Name(name)), name, list(pairs))
    pair = pairs[name]
    if not data_set:
        return pair
    data_sets = pair.data_sets if isinstance(pair, CommandPair) else {}
    if not isinstance(pair, CommandPair) or data_set not in data_sets:
        problem = Message("The pair {} has no data set {}.", Name(name), Name(data_set))
        raise _unknown(problem, data_set, list(filter(None, data_sets)))
    return replace(pair, data_sets={data_set: data_sets[data_set]})


def _unknown(problem: Message, name: str, choices: list[str]) -> RtwinError:
    if close := get_close_matches(name, choices, n=1):
        return RtwinError(Message("{} Did you mean {}?", problem, Name(close[0])))
    listed = Message(", ").join(map(Name, choices)) or Message("none")
    return RtwinError(Message("{} pyproject.toml has {}.", problem, listed))


def _with_typed_options(pair: PackagePair, given: argparse.Namespace) -> PackagePair:
    """A package takes some of the options of `run`. Any other is an error, so that none is dropped unseen."""
    taken = ("flags", "interpreter", "mode", "explain", "vary")
    others = [name for name, default in vars(default_options()).items() if getattr(given, name) != default]
    refused = [name for name in others if name not in taken]
    names: dict[str, list[str]] = {"only": [], "ignore": []}
    tolerances = {}
    for flag in given.flags:
        if flag.keyword in names:
            names[flag.keyword].append(flag.target)
        elif flag.keyword in ("rtol", "atol") and not flag.target:
            tolerances[flag.keyword] = flag.value
        else:
            refused.append(flag.keyword)
    if refused:
        template = "--{} does not apply to the package pair {}. Set it under functions in its table."
        raise RtwinError(Message(template, Words(refused[0].replace("_", "-")), Name(pair.name)))
    return replace(
        pair,
        python=given.interpreter or pair.python,
        only=(*pair.only, *names["only"]),
        ignore=(*pair.ignore, *names["ignore"]),
        mode=given.mode or pair.mode,
        vary=pair.vary or given.vary,
        explain=pair.explain or given.explain,
        compare={**pair.compare, **tolerances},
    )
