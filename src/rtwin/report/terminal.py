"""A run in the terminal: a line for each result, then the details, then the next step."""

from collections.abc import Iterator, Sequence

from rtwin.report import blocks, causes, formats, headlines, signoff
from rtwin.report.kinds import KINDS
from rtwin.report.results import ReportedResult
from rtwin.report.run import MOST_NEXT_STEPS, Run

MOST_LISTED = 20  # lines of one list; the report has the rest
MOST_NOT_REACHED = 10  # lines under "Not reached:", which lists what the run did not exercise
WIDEST_NAME = 40  # a longer name does not push the other lines to the right


def of_command(run: Run) -> str:
    """All that `rtwin run`, `trace`, `package` and `diff` print on standard output."""
    named = [result for result in run.results if not _is_failed_group(result)]
    described = (result for result in named if not _is_error(result, run))
    paragraphs = [
        _table(named, hints=False),
        *([result.name, blocks.indented(text)] for result in described if (text := _details(result))),
        [*_facts(run), *notices(run)],
        [*([f"{headlines.tally(run.results)}."] if len(named) > 1 else []), *_next_steps(run)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _is_failed_group(result: ReportedResult) -> bool:
    """Whether a whole group failed, as when a script stops, and not one named result."""
    return result.kind == "broken" and not (result.check and result.check.name)


def _is_error(result: ReportedResult, run: Run) -> bool:
    """Whether its details go to standard error."""
    return result.kind == "broken" or (len(run.results) == 1 and bool(result.check and result.check.error))


def remarks(run: Run) -> Iterator[str]:
    """What a command prints on standard error before its results: warnings, paths and versions."""
    calls = [call for case in run.cases for call in case.calls]
    yield from dict.fromkeys(f"R warned: {warning}" for call in calls for warning in call.warnings)
    notes = [note for call in calls for note in call.notes]
    yield from dict.fromkeys([*notes, *(note for one in run.sections for note in one.overview.notes)])


def errors(run: Run) -> Iterator[str]:
    """What a command prints on standard error after its results."""
    for result in run.results:
        if result.check and _is_error(result, run):
            where = result.name if result.check.name and len(run.results) > 1 else ""
            if not where and len(run.cases) > 1:
                where = ": ".join(filter(None, (result.section.title, result.case.data_set)))
            text = blocks.block(result.check, flags=True)
            yield f"rtwin: {where}: {text}" if where else f"rtwin: {text}"
    yield from (f"rtwin: {problem}" for problem in run.problems)
    if not (run.has_evidence or run.problems or any(result.is_fault for result in run.results)):
        yield "rtwin: nothing was compared."


def summary(run: Run) -> list[str]:
    """The closing lines of pytest and of `rtwin merge`. pytest has printed the details."""
    listed = [result for result in run.results if result.is_fault or result.kind == "not_run"]
    lines = [headlines.headline(run), *run.problems]
    lines += [f"  {line}" for line in _truncated(_table(listed, hints=True))]
    if any(case.checks for case in run.cases):
        lines.append(f"{headlines.tally(run.results)}.")
    elif not run.cases and not run.problems:
        lines.append(headlines.NO_CHECK)
    return [*lines, *_truncated(list(map(headlines.change, run.changes))), *notices(run), *_next_steps(run)]


def notices(run: Run) -> list[str]:
    """Warnings that are printed even when no report is written.

    A drift means that R's live answer is no longer the recorded one.
    """
    drifts = [
        f"  drift in {case.id}{f' ({name})' if name else ''}: {drift.summary}\n"
        f"    recorded with {formats.versions(drift.recorded_versions)}\n"
        f"    now {formats.versions(case.versions)}"
        for case in run.cases
        for name, drift in case.drifts
    ]
    return [
        *headlines.notices(run),
        *_truncated(drifts),
        *_truncated([f"  unused {name}" for name in run.unused_recordings]),
    ]


def _table(results: Sequence[ReportedResult], hints: bool) -> list[str]:
    labels = [KINDS[result.kind].label.upper() for result in results]
    name_width = max((len(one.name) for one in results if len(one.name) <= WIDEST_NAME), default=0)
    label_width = max(map(len, labels), default=0)
    return [
        f"{result.name:<{name_width}}  {label:<{label_width}}  "
        + _printable(causes.cause(result, hints=hints))
        for result, label in zip(results, labels, strict=True)
    ]


def _printable(text: str) -> str:
    """Escape newlines and other control characters, so that a result stays on one line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _details(result: ReportedResult) -> str:
    """The text to print below the table. Empty if the result's line in the table says it all."""
    check = result.check
    if check is None or check.excluded:
        return ""
    text = blocks.block(check, flags=True)
    if check.comparison is None and not check.error:
        return "\n".join(check.notes) if len(check.notes) > 1 else text if check.proposals else ""
    return text if "\n" in text or result.kind == "differs" else ""


def _facts(run: Run) -> Iterator[str]:
    """Lines about each pair or package as a whole, such as the R code that never ran."""
    sections = signoff.sections_with_facts(run)
    for section in sections:
        lines = list(section.overview.lines)
        if not_reached := signoff.facts_of(section, run).not_reached:
            lines += ["Not reached:", *(f"  {line}" for line in _truncated(not_reached, MOST_NOT_REACHED))]
        if lines and len(run.sections) > 1:
            lines = [section.title, *map(blocks.indented, lines)]
        yield from lines


def _next_steps(run: Run) -> list[str]:
    first = dict.fromkeys(_to_fix(result) for result in run.results if result in run.to_fix_first)
    advice = [f"Fix {name} first." for name in list(first)[:MOST_NEXT_STEPS]]
    return [*advice, *(f"{step.purpose}: {step.command}" for step in run.next_steps)]


def _to_fix(result: ReportedResult) -> str:
    """The place of the port's statement, if a trace has found it, or else the result's name."""
    trace = result.check and result.check.trace
    in_python = trace.candidates[0][1] if trace and trace.candidates else None  # of the likeliest pair
    return causes.place(in_python) if in_python else result.name


def _truncated(lines: list[str], most: int = MOST_LISTED) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most:,} more"]
