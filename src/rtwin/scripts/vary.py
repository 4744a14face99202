"""`--vary` for scripts: run both sides again on edited copies of the tables that both read."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words, message_of
from rtwin.rcode import effects, lexer, notebooks
from rtwin.rcode.lexer import Language
from rtwin.results.comparison import Comparison, Difference
from rtwin.results.journal import Check
from rtwin.scripts.options import RunOptions
from rtwin.scripts.running import Both, Plan, Ran
from rtwin.scripts.tested import reach_of
from rtwin.search.edits import Edit
from rtwin.search.file_search import FileSearch, Finding, Trial, described
from rtwin.search.inputs import InputTable, open_table
from rtwin.search.literals import Literals
from rtwin.search.reach import Reach

# Runs both sides of a plan, and gives what they did with the checks of their results.
RunPlan = Callable[[Plan, RunOptions], tuple[Both, list[Check], Reach]]

# With these R reads a blank text cell as missing. read.csv() reads it as "".
_READS_BLANKS = frozenset(("read_csv", "read_csv2", "read_tsv", "read_delim", "vroom", "na.strings"))
# An edit can send code into an endless loop. A run may take this many times as long as those that agreed.
_SLOWDOWN = 10
_LEAST_TIMEOUT = 60.0  # seconds
_FILE_DATABASES = ("sqlite", "duckdb")  # They are files, so they are written in the scratch copy.


class Varied(NamedTuple):
    checks: list[Check]
    lines: tuple[Message, ...] = ()  # for the summary


def vary(plan: Plan, options: RunOptions, first: Both, checks: list[Check], run_plan: RunPlan) -> Varied:
    """The checks of the run `first`, with each result that some edit makes differ in place of its own."""
    if not any(check.passed for check in checks) or any(
        check.failed and check.no_verdict != "no partner" for check in checks
    ):
        return Varied(checks, (Message("The input files were not varied. Make R and Python agree first."),))
    reach = reach_of(first.r)
    literals = Literals(*reach.sources.values())
    try:
        if settings.current().mode == "replay":
            raise RtwinError(Message("To vary the input files, R must run. Pass --mode auto."))
        _require_no_outside_effects(plan, first, reach)
        tables, unedited = _tables(first, literals)
    except RtwinError as error:
        return Varied([*checks, Check(Words("--vary"), None, message_of(error))])

    def with_edits(edits: Sequence[Edit]) -> Plan:
        own = {at: [edit for edit in edits if edit.target == at] for at in {edit.target for edit in edits}}
        return replace(plan, replaced={tables[at].path: tables[at].edited(own[at]) for at in own})

    seconds: list[float] = []

    def run_trial(edits: Sequence[Edit]) -> Trial:
        timeout = max(_LEAST_TIMEOUT, _SLOWDOWN * max(seconds)) if seconds else math.inf
        started = time.monotonic()
        try:
            with settings.held(timeout=min(timeout, settings.current().timeout)):
                outcome = run_plan(with_edits(edits), replace(options, trace=False, explain=False))
        except RtwinError as error:
            return Trial("refused", Reach(), refusal=Message("there is no verdict: {}", message_of(error)))
        trial = _trial(*outcome, first, {check.name for check in checks if check.failed})
        if trial.outcome == "agrees":
            seconds.append(time.monotonic() - started)
        return trial

    search = FileSearch(tables, literals, run_trial, reach)
    search.search()
    results = list(checks)
    if finding := search.difference:
        differing = finding.trial.checks
        if options.trace:  # --explain would run R on the unedited files.
            traced = run_plan(with_edits(finding.edits), replace(options, explain=False))[1]
            names = {check.name for check in differing}
            differing = tuple(check for check in traced if check.failed and check.name in names) or differing
        for check in differing:
            results = _with_difference(results, check, described(finding.edits, tables))
    return Varied(results, tuple(_summary(search, unedited)))


def _trial(both: Both, checks: list[Check], reach: Reach, first: Both, unpartnered: set[str | None]) -> Trial:
    """`unpartnered` names the results that had no partner on the real data."""
    if both.r.error:
        return Trial("refused", reach, refusal=_first_line(message_of(both.r.error)))
    usual = set(map(_without_counts, first.r.warnings))
    if warnings := [warning for warning in both.r.warnings if _without_counts(warning) not in usual]:
        return Trial("refused", reach, refusal=Message("R warns: {}", _first_line(warnings[0])))
    if both.python.error:
        return Trial("differs", reach, tuple(checks))
    if differing := tuple(check for check in checks if check.failed and check.comparison is not None):
        return Trial("differs", reach, differing)
    undecided = tuple(check for check in checks if check.failed and check.name not in unpartnered)
    has_lone_file = (
        both.r.written.keys() - first.r.written or first.python.written.keys() - both.python.written
    )
    if has_lone_file and (lone := tuple(check for check in undecided if check.no_verdict == "no partner")):
        return Trial("differs", reach, lone)
    if undecided:  # R may print a remark on odd data, which a right port need not.
        reason = Message("there is no verdict: {}", _first_line(undecided[0].error or ""))
        return Trial("refused", reach, refusal=reason)
    return Trial("agrees", reach)


def _without_counts(warning: str) -> str:
    """Many warnings count rows, and an edit changes the count."""
    place, _, text = warning.partition(": ")
    return place + re.sub(r"\d", "", text)


def _first_line(text: str) -> str:
    return text.partition("\n")[0] if "\n" in text else text


def _with_difference(checks: list[Check], found: Check, edit: Message) -> list[Check]:
    """The checks with `found` in place of the one of its name."""
    if found.no_verdict == "no partner":
        absent = Difference(Name(found.name), "names", Message("only R wrote it"))
        found = Check(found.name, Comparison(Message("1 file"), differences=(absent,)))
    elif found.comparison is None:
        stop = Difference(Words("run"), "values", Message("R finishes, and the port stops. {}", found.error))
        found = Check(
            Words("the port's run"), Comparison(Message("1 run"), differences=(stop,)), trace=found.trace
        )
    at = next((at for at, check in enumerate(checks) if check.name == found.name), len(checks))
    assert found.comparison is not None
    scope = Message("with {}. The real data shows no difference.", edit)
    found = replace(found, comparison=replace(found.comparison, scope=scope))
    return [*checks[:at], found, *checks[at + 1 :]]


def _tables(first: Both, literals: Literals) -> tuple[list[InputTable], list[Path]]:
    """The tables to edit, and the other files that both sides read."""
    reads_blanks = bool(_READS_BLANKS & literals.names)
    shared = [file for file in first.r.inputs if file in first.python.inputs and file.is_file()]
    copied = [file for file in shared if all(_is_copied(file, side) for side in first.sides)]
    tables = [table for file in copied if (table := open_table(file, blank_text_is_missing=reads_blanks))]
    if not tables:
        template = (
            "There is no input to vary. Both sides must read the same CSV, TSV, Parquet, Feather or "
            ".xlsx file, inside the project and with named columns. Or else run without --vary."
        )
        raise RtwinError(Message(template))
    return tables, [file for file in shared if file not in {table.path for table in tables}]


def _is_copied(file: Path, side: Ran) -> bool:
    in_force = side.tree.settings
    folders = (*side.tree.roots, *(in_force.locate(substitute) for _, substitute in in_force.paths))
    return any(map(file.is_relative_to, folders))


def _require_no_outside_effects(plan: Plan, first: Both, reach: Reach) -> None:
    """Results that are made from invented data must not reach a real folder or a server."""
    for side in first.sides:
        for name in filter(Path.is_absolute, side.written):
            template = (
                "The inputs were not varied, since that would write invented data to {}, "
                "in a `writable` folder. Have the scripts write inside the project."
            )
            raise RtwinError(Message(template, Name(name)))
    python_files = [command.script for command in plan.python if command.script]
    python_files += [file for file in first.python.inputs if file.suffix == ".py"]
    sources: list[tuple[Language, str]] = [("r", text) for text in reach.sources.values()]
    sources += [("python", notebooks.code_of(file)) for file in python_files]
    for language, text in sources:
        has_file_database = any(word in text.lower() for word in _FILE_DATABASES)
        for call in lexer.calls(text, language):
            used = effects.effects_of(call.name, language)
            if "network" in used or ("database" in used and not has_file_database):
                template = (
                    "The inputs were not varied, since {}() might send invented data to a server. "
                    "Vary a pair that only reads and writes files."
                )
                raise RtwinError(Message(template, Name(call.name)))


def _summary(search: FileSearch, unedited: list[Path]) -> Iterator[Message]:
    shown = settings.current().shown
    files = Message(", ").join(Name(shown(table.path)) for table in search.tables)
    tried = Message(
        "--vary tried {} of {} in {}", Count(search.edits_tried, "edit"), files, Count(search.runs, "run")
    )
    if search.reach.sources and not search.difference:
        yield Message("{}, and reached {}.", tried, search.reach.summary())
    else:
        yield tried + Message(".")
    if search.changes_left and not search.difference:
        template = "The budget left {} untried. Raise the settings vary-runs and vary-seconds to try them."
        yield Message(template, Count(search.changes_left, "change"))
    for finding in search.refusals:
        yield _refusal(finding, search.tables)
    if left := [*map(shown, unedited), *settings.current().vary_skip]:
        yield Message("Not varied: {}.", Message(", ").join(map(Name, left)))


def _refusal(finding: Finding, tables: Sequence[InputTable]) -> Message:
    return Message("Not a difference, with {}: {}", described(finding.edits, tables), finding.trial.refusal)
