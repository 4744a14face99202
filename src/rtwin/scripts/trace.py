"""`rtwin trace`: run both scripts with their recorders, and add the checks that tell where they part."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.diagnose.trace import compare_recorded, endings, log, starts, statements, unfinished
from rtwin.diagnose.trace.first_difference import FirstDifference, first_difference
from rtwin.diagnose.trace.history import History
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.read_history import history_of
from rtwin.diagnose.trace.starts import TracedResult
from rtwin.errors import RtwinError
from rtwin.rcode import documents, notebooks
from rtwin.results import confidential, journal
from rtwin.results.comparison import Comparison
from rtwin.scripts import run
from rtwin.scripts.outputs import is_picture
from rtwin.scripts.results.files import file_results
from rtwin.scripts.running import Both, Ran, Scripts, both_run

FIRST = "first difference"  # the name of the check that holds it

_RTOL = 1e-8  # as in `compare`
# An earlier gap this much smaller than the result's is noise, such as an optimiser's, and not its cause.
_NOISE_SHARE, _MOST_NOISE = 1e-4, 1e-6


def trace(scripts: Scripts, *, reading: Mapping[str, Any], explain: bool = False, **options: Any) -> None:
    with both_run(scripts, recorded=True) as both:
        run.record(checks_of(scripts, both, reading, options, explain), both)


def checks_of(
    scripts: Scripts, both: Both, reading: Mapping[str, Any], options: Mapping[str, Any], explain: bool
) -> list[journal.Check]:
    histories = _history(both.sides[0], scripts.r, "r"), _history(both.sides[1], scripts.port, "python")
    confidential.learn(*histories[0].sources, *histories[1].sources)
    rtol = options.get("rtol") or _RTOL
    if errors := [journal.Check(None, None, str(side.error)) for side in both.sides if side.error]:
        return _unfinished(Matcher(*histories, rtol), 0 if both.sides[0].error else 1, errors)
    if found := _of_files(both, histories, reading, options):
        matcher = Matcher(*histories, max(rtol, _noise(found)))
    else:
        endings.split_named_vectors(histories)
        matcher = Matcher(*histories, rtol)
        found = endings.compared(matcher, options)
    differing = [result for result in found if result.differs]
    if any(result.columns for result in differing):
        return _traced(scripts, matcher, found, explain)
    first, *rest = (result.check for result in found)
    if differing:  # One side lacks a result, as a port that is half written does.
        r_wrote, python_wrote = (side.workspace.written for side in both.sides)
        return _unfinished(matcher, 0 if python_wrote and not r_wrote else 1, [first, *rest])
    return [replace(first, notes=_harmless(matcher), listings=statements.listings(matcher, None)), *rest]


def _noise(found: list[TracedResult]) -> float:
    """The relative gap below which an earlier difference is too small to be the cause of these."""
    comparisons = [result.check.comparison for result in found if result.check.comparison is not None]
    gaps = [
        one.worst_relative_gap for each in comparisons for one in each.quantities if one.status == "differs"
    ]
    return min(_NOISE_SHARE * min(gaps, default=0), _MOST_NOISE)


def _history(side: Ran, script: Path, language: str) -> History:
    in_force = settings.current()

    def source(name: str) -> tuple[Path, str]:
        file = side.workspace.real(in_force.locate(name))
        if not file.is_file():  # The script wrote it, or named it from a folder that it has since left.
            return file, ""
        return file, documents.r_text(file, in_force) if language == "r" else notebooks.code_of(file)

    history = History(language, sources=dict([source(str(script))]))
    return history_of(log.read(side.workspace.record), history, source)


def _of_files(
    both: Both, histories: tuple[History, History], reading: Mapping[str, Any], options: Mapping[str, Any]
) -> list[TracedResult]:
    """Empty if the scripts wrote nothing but pictures."""
    if all(map(is_picture, (name for side in both.sides for name in side.workspace.written))):
        return []
    found = []
    for output in file_results(both, reading, options):
        result = TracedResult(output.check)
        if result.differs and output.values:
            tables = [
                name and starts.written_table(history, name, side.workspace.written[name], value)
                for history, side, name, value in zip(
                    histories, both.sides, output.files, output.values, strict=True
                )
            ]
            if tables[0] and tables[1]:
                result = TracedResult(output.check, starts.paired_columns(tables[0], tables[1]))
        found.append(result)
    return found


def _traced(
    scripts: Scripts, matcher: Matcher, found: list[TracedResult], explain: bool
) -> list[journal.Check]:
    origins = {
        result: starts.divergences(matcher, result) for result in found if result.differs and result.columns
    }
    cause = first_difference(matcher, [start for divergences in origins.values() for start in divergences])
    traced = next(result for result, divergences in origins.items() if any(map(cause.explains, divergences)))
    assert traced.check.comparison is not None
    first = _first(
        matcher, cause, f"{traced.check.name}, {traced.check.comparison.scope}", traced.check.comparison
    )
    checks = {result: result.check for result in found}
    for result, divergences in origins.items():
        if any(map(cause.explains, divergences)):
            checks[result] = replace(result.check, downstream_of=FIRST)
        if not all(map(cause.explains, divergences)):
            note = "Some of this has another cause. Mend the first, and trace again."
            checks[result] = replace(checks[result], notes=(note,))
    if explain:
        from rtwin.diagnose.trace.reruns import Reruns

        reruns = Reruns(scripts, matcher, cause)
        unexplained, first = first.comparison, reruns.of_first(first)
        is_proved = getattr(first.comparison, "hints", ()) != getattr(unexplained, "hints", ())
        for result in origins:
            if checks[result].notes or (result is traced and not is_proved):
                checks[result] = reruns.of_result(checks[result], result)
    return [first, *checks.values()]


def _first(
    matcher: Matcher, cause: FirstDifference, scope: str, otherwise: Comparison | None
) -> journal.Check:
    """The check of the first pair on the way that `compare`, too, finds to differ."""
    comparison = otherwise
    for divergence in reversed(cause.path):
        with suppress(RtwinError):
            if not (shown := compare_recorded.of_divergence(matcher, divergence)).agrees:
                comparison = replace(shown, scope=scope)
                break
    return journal.Check(
        FIRST,
        comparison,
        notes=tuple(statements.named(matcher, cause)),
        listings=statements.listings(matcher, cause),
    )


def _unfinished(matcher: Matcher, side: int, checks: list[journal.Check]) -> list[journal.Check]:
    """The checks, with how far the two agreed before this side stopped, or else where they parted."""
    if origins := unfinished.open_divergences(matcher, side):
        first = _first(matcher, first_difference(matcher, origins), "as far as both scripts ran", None)
        if first.comparison is not None:
            return [first, *checks]
    steps = unfinished.reached(matcher, side)
    places = " and ".join(statements.place(step.statement) for step in steps or ())
    note = f"The two agree as far as {places}." if steps else "The two have no value in common so far."
    last = max(at for at, check in enumerate(checks) if not check.passed)
    checks[last] = replace(checks[last], notes=(note,), listings=statements.listings(matcher, None))
    return checks


def _harmless(matcher: Matcher) -> tuple[str, ...]:
    """A note on a column that both sides compute under one name, in different ways, to no effect."""
    for divergence in unfinished.open_divergences(matcher, 1, by_name=True):
        places = " and ".join(statements.place(made.step.statement) for made in divergence.sides)
        return (f"{places} make values that differ, though no result shows it.",)
    return ()
