"""The results of an R script, each compared with its partner in the port. docs/run.md has the rules."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rtwin import settings
from rtwin.diagnose.hints.draws import with_hint_at_draws
from rtwin.errors import RtwinError
from rtwin.files.scope import Scope
from rtwin.message import Message, Name, Words
from rtwin.rcode.lexer import Language
from rtwin.results import confidential
from rtwin.results.journal import Check
from rtwin.sandbox.commands import Recorder
from rtwin.scripts.options import RunOptions
from rtwin.scripts.outputs import is_picture, spellings
from rtwin.scripts.results import record
from rtwin.scripts.results.files import file_results
from rtwin.scripts.results.result import Result
from rtwin.scripts.running import Both, Ran

__all__ = ["Result", "recorder_for", "results_of", "unseen_code"]


def recorder_for(options: RunOptions) -> Recorder:
    """The recorder that `results_of` needs. It must be the first."""

    def unneeded(written: Iterable[Path]) -> tuple[str, ...]:
        return record.FILES if _has_result_files(written, options) else ()

    return replace(record.RECORDER, unneeded=unneeded)


def results_of(both: Both, options: RunOptions) -> list[Result]:
    """A result for each thing that R produced, and an error for each option that names none of them."""
    scope = Scope(options.flags)
    results = file_results(both, options, scope)
    if not _has_result_files(both.r.written, options):
        results = _value_results(both, scope) + [one for one in results if one.files and one.files[0]]
    results = [_with_hint_at_draws(result, both) for result in results]
    if any(result.check.error and not result.check.no_verdict for result in results):
        return results  # A file that could not be read may hold the name.
    return results + [Result(Check(None, None, error)) for error in scope.unused()]


def _with_hint_at_draws(result: Result, both: Both) -> Result:
    if result.check.comparison is None:
        return result
    comparison = with_hint_at_draws(result.check.comparison, both.r.calls)
    return replace(result, check=replace(result.check, comparison=comparison))


def unseen_code(both: Both, options: RunOptions) -> list[Message]:
    """A line for each file of code that a side loaded in a way that the recorders do not follow."""
    if not options.trace and _has_result_files(both.r.written, options):
        return []
    template = "rtwin could not see inside {}, because of how it is loaded. To have it seen, use {}."
    return [
        Message(template, Name(settings.current().shown(file)), Words(how))
        for side, suffix, how in ((both.r, ".r", "source()"), (both.python, ".py", "import"))
        if side.records
        for file in sorted(set(side.inputs) - _followed(side))
        if file.suffix.lower() == suffix and "renv" not in file.parts
    ]


def _followed(side: Ran) -> set[Path]:
    return record.followed_files(side.records, lambda name: side.real(settings.current().locate(name)))


def _has_result_files(written: Iterable[Path], options: RunOptions) -> bool:
    scope = Scope(options.flags)
    return not all(is_picture(name) or scope.is_ignored(spellings((name, None))) for name in written)


def _value_results(both: Both, scope: Scope) -> list[Result]:
    from rtwin.scripts.results.values import value_results

    for command in (*both.r.commands, *both.python.commands):
        if command.record is None:
            template = (
                "R wrote no result file, and rtwin cannot see what {} prints. "
                "Name the Rscript or python command itself, or have both sides write their results to files."
            )
            raise RtwinError(Message(template, Name(command.command.text)))
    if both.r.written and not any((folder / record.FILES[0]).exists() for folder in both.r.records):
        template = "R's recording holds only its files, and all of them are now ignored. Pass --mode record."
        raise RtwinError(Message(template))
    in_r, in_python = _record(both.r, "r"), _record(both.python, "python")
    confidential.learn(*_followed(both.r), *_followed(both.python))
    results = value_results(in_r, in_python, scope)
    if not results:
        template = (
            "Nothing to compare: R wrote no result file, printed no result, and computed no variable. "
            "Have it print its results, or write them to files."
        )
        raise RtwinError(Message(template))
    return results


def _record(side: Ran, language: Language) -> record.SideRecord:
    locate = settings.current().locate
    return record.read_record(side.records, language, lambda name: side.real(locate(name)), side.interpreter)
