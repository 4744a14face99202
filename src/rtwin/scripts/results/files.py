"""A result for each file that R wrote, compared with the port's file of that name."""

import filecmp
import pickle
from pathlib import Path

from rtwin.diagnose.trace.sources import WrittenFile
from rtwin.errors import RtwinError
from rtwin.files import pairs
from rtwin.files.formats import PICKLES, READERS, load, stem, suffix
from rtwin.files.options import Options, for_each_side
from rtwin.files.scope import Scope
from rtwin.files.sides import LANGUAGES, Side
from rtwin.files.table import as_value
from rtwin.labels.renames import renaming
from rtwin.message import Message, Name
from rtwin.results import journal
from rtwin.results.comparison import Comparison, Difference, Quantity
from rtwin.scripts.layout import with_layout
from rtwin.scripts.options import RunOptions
from rtwin.scripts.outputs import FilePair, Written, is_picture, paired, spellings
from rtwin.scripts.results.result import Result, with_flags_for
from rtwin.scripts.running import Both


def file_results(both: Both, options: RunOptions, scope: Scope) -> list[Result]:
    written = both.sides[0].written, both.sides[1].written
    return [_result(files, written, both, options, scope) for files in paired(*map(list, written))]


def _result(
    files: FilePair, written: tuple[Written, Written], both: Both, options: RunOptions, scope: Scope
) -> Result:
    names, title, reading = spellings(files), _title(files), for_each_side(options.reading)

    def excluded(reason: Message) -> Result:
        return Result(journal.Check(title, None, excluded=reason), files)

    if scope.is_ignored(names):
        return excluded(Message("in --ignore"))
    if all(name and is_picture(name) for name in files):
        return excluded(Message("pictures are not compared"))
    with renaming(scope.renames(names)):
        found = _copied(files, both) or _open(files, written, reading)
    if isinstance(found, journal.Check):
        if scope.is_wanted(names) or _may_be_wanted(scope, files, written, reading):
            return Result(with_layout(found, files, options.strict), files)
        return excluded(Message("not in --only"))
    r, python = found
    if not scope.is_wanted(names, r.value, python.value):
        return excluded(Message("not in --only"))
    check = pairs.evaluate(r, python, title, scope.compare_options(names, r.value, python.value))
    check = with_layout(with_flags_for(check, stem(Path(names[0]))), files, options.strict)
    in_r, in_python = (
        WrittenFile(name, paths[name].stat().st_mtime, side.value)
        for name, paths, side in zip(filter(None, files), written, found, strict=True)
    )
    return Result(check, files, (r.value, python.value), (in_r, in_python))


def _copied(names: FilePair, both: Both) -> journal.Check | None:
    """An error if one side read what the other had written in an earlier run, and so may only repeat it."""
    for side, (writer, reader) in enumerate((both.sides, both.sides[::-1])):
        name = names[side]
        real = name and (name if name.is_absolute() else writer.real(writer.written[name]))
        if all(names) and real in reader.inputs and real not in writer.inputs:
            said = f"{LANGUAGES[1 - side]} read {name}, which {LANGUAGES[side]} writes, from an earlier run."
            return journal.Check(
                _title(names), None, f"{said} So the two are no independent answers. Remove it."
            )
    return None


def _open(
    names: FilePair, written: tuple[Written, Written], given: list[Options]
) -> tuple[Side, Side] | journal.Check:
    """The two files' values, or their check if it is decided without them."""
    title = _title(names)
    if names[1] is None:
        reason = Message("Python wrote no such file. To leave it out, pass --ignore {}", Name(title))
        return journal.Check(title, None, reason, no_verdict="no partner")
    if names[0] is None:
        extra = Difference(title, "names", Message("only Python wrote it"))
        return journal.Check(title, Comparison(Message("1 file"), differences=(extra,)))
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


def _may_be_wanted(
    scope: Scope, files: FilePair, written: tuple[Written, Written], reading: list[Options]
) -> bool:
    """Whether files that were not compared hold a field in `--only`. One that cannot be read might."""
    values = []
    for language, name, paths, options in zip(LANGUAGES, files, written, reading, strict=True):
        if name and suffix(name) in (*READERS, *PICKLES):
            try:
                values.append(as_value(_output(language, name.name, paths[name], options).value))
            except RtwinError:
                return scope.wants_fields(
                    spellings(files),
                    {name for side in written for path in side for name in spellings((path, None))},
                )
    return scope.is_wanted(spellings(files), *values)


def _output(language: str, name: str, path: Path, options: Options) -> Side:
    if language == "R" or suffix(path) not in PICKLES:
        return Side(language, name, load(path, options, name))
    try:
        # The user's own script has just written it, so it can do nothing that the script could not.
        return Side(language, name, pickle.loads(path.read_bytes()))
    except Exception as error:
        raise RtwinError(f"{name} cannot be loaded outside its script: {error}") from None


def _title(names: FilePair) -> str:
    return " and ".join(dict.fromkeys(name.as_posix() for name in names if name))
