"""A result for each file that R wrote, compared with the port's file of that name."""

import filecmp
import pickle
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.files import pairs
from rtwin.files.formats import PICKLES, READERS, load, suffix
from rtwin.files.options import Options, for_each_side
from rtwin.files.sides import LANGUAGES, Side
from rtwin.files.table import as_value
from rtwin.results import journal
from rtwin.results.comparison import Comparison, Difference, NotCompared, Quantity
from rtwin.scripts.outputs import Pair, Written, is_picture, paired
from rtwin.scripts.results.result import Result
from rtwin.scripts.running import Both
from rtwin.scripts.scope import Scope, fields_of


def file_results(both: Both, reading: Mapping[str, Any], compare_options: Mapping[str, Any]) -> list[Result]:
    """A check for each output that the options do not leave out. The journal is not told."""
    given, scope = for_each_side(reading), Scope(compare_options)
    written = both.sides[0].workspace.written, both.sides[1].workspace.written
    left_out: list[NotCompared] = []
    ready: list[tuple[Pair, tuple[Side, Side], dict[str, Any]]] = []
    decided: list[Result] = []
    every_pair = paired(*map(list, written))
    for names in every_pair:
        if reason := _reason_to_skip(names, scope):
            left_out.append(NotCompared(_title(names), reason))
            continue
        found = _copied(names, both) or _open(names, written, given)
        options = {} if isinstance(found, journal.Check) else scope.options(names, *found)
        wanted = scope.names_file("only", names) or "only" in options or "only" not in scope.named
        if not wanted and isinstance(found, journal.Check):
            wanted = _may_hold(scope.only_fields(names, every_pair), names, written, given)
        if not wanted:
            left_out.append(NotCompared(_title(names), "not in --only"))
        elif isinstance(found, journal.Check):
            decided.append(Result(found, names))
        else:
            ready.append((names, found, options))
    if not any(output.check.error for output in decided):  # an unread file may hold the name
        scope.require_all_used()
    if not ready and not decided:
        raise RtwinError("Nothing to compare: every file that the scripts wrote is a picture or is left out.")
    outputs = [_judged(*pair, [] if at else left_out) for at, pair in enumerate(ready)]
    return outputs + [_with_left_out(output, [] if ready else left_out) for output in decided]


def _reason_to_skip(names: Pair, scope: Scope) -> str | None:
    if scope.names_file("ignore", names):
        return "in --ignore"
    return "pictures are not compared" if all(name and is_picture(name) for name in names) else None


def _judged(
    names: Pair, sides: tuple[Side, Side], options: dict[str, Any], left_out: list[NotCompared]
) -> Result:
    with journal.held_back() as entries:
        pairs.record(*sides, _title(names), options, left_out)
    [check] = (entry for entry in entries if isinstance(entry, journal.Check))
    return Result(check, names, (sides[0].value, sides[1].value))


def _with_left_out(output: Result, left_out: list[NotCompared]) -> Result:
    if output.check.comparison is None:
        return output
    comparison = replace(output.check.comparison, not_compared=tuple(left_out))
    return replace(output, check=replace(output.check, comparison=comparison))


def _copied(names: Pair, both: Both) -> journal.Check | None:
    """An error if one side read what the other had written in an earlier run, and so may only repeat it."""
    for side, (writer, reader) in enumerate((both.sides, both.sides[::-1])):
        name = names[side]
        real = name and (
            name if name.is_absolute() else writer.workspace.real(writer.workspace.written[name])
        )
        if all(names) and real in reader.inputs and real not in writer.inputs:
            said = f"{LANGUAGES[1 - side]} read {name}, which {LANGUAGES[side]} writes, from an earlier run."
            return journal.Check(
                _title(names), None, f"{said} So the two are no independent answers. Remove it."
            )
    return None


def _open(
    names: Pair, written: tuple[Written, Written], given: list[Options]
) -> tuple[Side, Side] | journal.Check:
    """The two files' values, or their check if it is decided without them."""
    title = _title(names)
    if names[0] is None or names[1] is None:
        writer, other = LANGUAGES if names[1] is None else reversed(LANGUAGES)
        absent = Difference(title, "names", f"only {writer} wrote it; {other} wrote no file of that stem")
        return journal.Check(title, Comparison("1 file", differences=(absent,)))
    paths = written[0][names[0]], written[1][names[1]]
    size = paths[0].stat().st_size
    if suffix(paths[0]) not in READERS and size and filecmp.cmp(*paths, shallow=False):
        return journal.Check(title, Comparison("1 file, byte for byte", (Quantity("bytes", "agrees", size),)))
    try:
        r, python = (
            _output(language, f"{language}'s {name}", path, options)
            for language, name, path, options in zip(LANGUAGES, names, paths, given, strict=True)
        )
        pairs.settle(r, python)
    except RtwinError as error:
        return journal.Check(title, None, f"{error}\nTo leave it out, pass --ignore {names[0].name}")
    return r, python


def _may_hold(fields: set[str], names: Pair, written: tuple[Written, Written], given: list[Options]) -> bool:
    """Whether files that could not be compared hold any of these fields. One that cannot be read might."""
    for language, name, paths, options in zip(LANGUAGES, names, written, given, strict=True):
        if fields and name and suffix(name) in (*READERS, *PICKLES):
            try:
                if fields & {*fields_of(as_value(_output(language, name.name, paths[name], options).value))}:
                    return True
            except RtwinError:
                return True
    return False


def _output(language: str, name: str, path: Path, options: Options) -> Side:
    if language == "R" or suffix(path) not in PICKLES:
        return Side(language, name, load(path, options, name))
    try:
        # The user's own script has just written it, so it can do nothing that the script could not.
        return Side(language, name, pickle.loads(path.read_bytes()))
    except Exception as error:
        raise RtwinError(f"{name} cannot be loaded outside its script: {error}") from None


def _title(names: Pair) -> str:
    return " and ".join(dict.fromkeys(name.as_posix() for name in names if name))
