"""A result for each file that R wrote, compared with the port's file of that name."""

from dataclasses import replace
from pathlib import Path

from rtwin.diagnose.trace.sources import WrittenFile
from rtwin.errors import RtwinError
from rtwin.files.databases import is_log
from rtwin.files.formats import PICKLES, READERS, stem, suffix
from rtwin.files.options import ReadOptions, for_each_side
from rtwin.files.scope import Scope
from rtwin.files.sides import LANGUAGES
from rtwin.files.table import as_value
from rtwin.files.two_files import ResultFile, TwoFiles
from rtwin.message import Message, Name, Words
from rtwin.results import journal
from rtwin.results.comparison import Comparison, Difference
from rtwin.scripts.layout import with_layout
from rtwin.scripts.options import RunOptions
from rtwin.scripts.outputs import FilePair, Written, is_picture, paired, spellings
from rtwin.scripts.results.result import Result, with_flags_for
from rtwin.scripts.running import Both


def file_results(both: Both, options: RunOptions, scope: Scope) -> list[Result]:
    written = both.sides[0].written, both.sides[1].written
    names = ([name for name in side if not is_log(name)] for side in written)
    pairs = paired(*names)
    results = [_result(files, written, both, options, scope) for files in pairs]
    if len(results) == 1:
        return results
    # Among several files, a proposal names the one that it is for.
    return [
        replace(result, check=with_flags_for(result.check, stem(files[0]))) if files[0] else result
        for result, files in zip(results, pairs, strict=True)
    ]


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
    check = _copied(files, both) or _unpaired(files)
    sides = _result_files(files, written, reading)
    opened = None if check else TwoFiles(sides[0], sides[1], scope.renames(names))
    if opened is None or opened.values is None:
        if not (scope.is_wanted(names) or _may_be_wanted(scope, files, written, reading)):
            return excluded(Message("not in --only"))
        if opened and (check := opened.check(title, {})).error:
            advice = Message("\nTo leave it out, pass --ignore {}", Name(Path(names[0]).name))
            check = replace(check, error=Message("{}{}", check.error, advice))
        assert check
        return Result(with_layout(check, files, options.strict), files)
    if not scope.is_wanted(names, *opened.values):
        return excluded(Message("not in --only"))
    check = opened.check(title, scope.compare_options(names, *opened.values))
    check = with_layout(check, files, options.strict)
    in_r, in_python = (
        WrittenFile(name, paths[name].stat().st_mtime, value)
        for name, paths, value in zip(filter(None, files), written, opened.values, strict=True)
    )
    return Result(check, files, opened.values, (in_r, in_python))


def _copied(names: FilePair, both: Both) -> journal.Check | None:
    """An error if one side read what the other had written in an earlier run, and so may only repeat it."""
    for side, (writer, reader) in enumerate((both.sides, both.sides[::-1])):
        name = names[side]
        real = name and (name if name.is_absolute() else writer.real(writer.written[name]))
        if all(names) and real in reader.inputs and real not in writer.inputs:
            template = (
                "{} read {}, which {} wrote in an earlier run, and so may only repeat it. Remove that file."
            )
            error = Message(template, Words(LANGUAGES[1 - side]), Name(name), Words(LANGUAGES[side]))
            return journal.Check(_title(names), None, error)
    return None


def _unpaired(names: FilePair) -> journal.Check | None:
    title = _title(names)
    if names[1] is None:
        reason = Message("Python wrote no such file. To leave it out, pass --ignore {}", Name(title))
        return journal.Check(title, None, reason, no_verdict="no partner")
    if names[0] is None:
        extra = Difference(title, "names", Message("only Python wrote it"))
        return journal.Check(title, Comparison(Message("1 file"), differences=(extra,)))
    return None


def _result_files(
    files: FilePair, written: tuple[Written, Written], reading: list[ReadOptions]
) -> list[ResultFile]:
    return [
        ResultFile(
            paths[name], Message("{}'s {}", Words(language), Name(name)), options, language == "Python"
        )
        for language, name, paths, options in zip(LANGUAGES, files, written, reading, strict=True)
        if name
    ]


def _may_be_wanted(
    scope: Scope, files: FilePair, written: tuple[Written, Written], reading: list[ReadOptions]
) -> bool:
    """Whether files that were not compared hold a field in `--only`. One that cannot be read might."""
    values = []
    for file in _result_files(files, written, reading):
        if suffix(file.path) in (*READERS, *PICKLES):
            try:
                values.append(as_value(file.load()))
            except RtwinError:
                return scope.wants_fields(
                    spellings(files),
                    {name for side in written for path in side for name in spellings((path, None))},
                )
    return scope.is_wanted(spellings(files), *values)


def _title(names: FilePair) -> str:
    return " and ".join(dict.fromkeys(name.as_posix() for name in names if name))
