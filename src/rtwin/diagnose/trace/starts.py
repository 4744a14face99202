"""A result of R's beside the port's, and the ways in which the two differ: where the search starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtwin.diagnose.trace import lineage, log
from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.history import History, RecordedColumn, RecordedTable, Step
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.tokens import plain
from rtwin.diagnose.trace.vectors import equal
from rtwin.rcode.effects import effects_of
from rtwin.rcode.lexer import Language
from rtwin.results import journal
from rtwin.results.comparison import Comparison

_CLOCK_TICK = 0.02  # seconds by which a file's time may lag behind the clock
_MOST_STARTS = 8  # differing columns of one result; more would only repeat the search


@dataclass(frozen=True, eq=False)
class TracedResult:
    """`columns` pairs R's with Python's. It is empty if the result cannot be traced."""

    check: journal.Check
    columns: tuple[tuple[RecordedColumn, RecordedColumn], ...] = ()

    @property
    def differs(self) -> bool:
        return self.check.comparison is not None and not self.check.comparison.agrees


def written_table(history: History, name: Path, file: Path, value: Any) -> RecordedTable | None:
    """Add a file's content to the history, as made by the statement that wrote it."""
    writer = _writer(history, name, file.stat().st_mtime)
    if writer is None:
        return None
    found = [table for table in log.tables_of(value) if table["columns"]]
    if (
        len(found) != 1 or found[0]["kind"] == "model"
    ):  # a model, a list or a text: what the statement was given stands for it
        given = [table for table in writer.inputs if table.columns[0].vector]
        return next((table for table in given if not table.columns[0].vector.is_text), None)  # type: ignore[union-attr]
    table = lineage.add(history, name.name, found[0], writer, writer)
    table.is_file = True
    return table


def _writer(history: History, name: Path, modified: float) -> Step | None:
    """The statement that calls a writing function, names this file, and ended when the file last changed."""

    def fit(step: Step) -> tuple[bool, ...]:
        code = step.statement.code
        has_data = any(table.rows.length > 1 or table.kind != "vector" for table in step.inputs)
        is_named = any(name.name in text for text in (code + step.context).names)
        is_then = step.time - modified >= -_CLOCK_TICK
        language: Language = "r" if history.language == "r" else "python"
        writes = any(
            effects_of(token, language) & {"write", "print"} for token in code.tokens if token[0].isalpha()
        )
        return writes, is_then, is_named, has_data, step.time >= modified

    return max((step for step in history.steps if step.kind == "statement"), key=fit, default=None)


def paired_columns(
    r_table: RecordedTable, python_table: RecordedTable
) -> tuple[tuple[RecordedColumn, RecordedColumn], ...]:
    """By name, and what is left by position."""
    in_python = {plain(column.name): column for column in python_table.columns if column.name}
    pairs = [(in_r, in_python[plain(in_r.name)]) for in_r in r_table.columns if plain(in_r.name) in in_python]
    taken = {column for pair in pairs for column in pair}
    rest = [[column for column in table.columns if column not in taken] for table in (r_table, python_table)]
    return (*pairs, *zip(rest[0][::-1], rest[1][::-1], strict=False))


def divergences(matcher: Matcher, result: TracedResult) -> list[Divergence]:
    """Each way in which the result differs: its rows, the values of some columns, or else its order."""
    comparison = result.check.comparison
    assert comparison is not None
    if any(column.version.table.kind == "model" for column in result.columns[-1]):
        return [_of_values(matcher, *result.columns[-1])]
    rows = result.columns[0][0].rows, result.columns[0][1].rows
    match, masks = matcher.match(*rows), matcher.unmatched_rows(*rows)
    is_reordered = match is not None and not match.keeps_order
    faulty = {plain(found.field.rpartition(".")[2]) for found in comparison.differences}
    passed = _passed(comparison, by_position=not is_reordered and match is not None) - faulty

    has_other_rows = masks is None or any(mask.any() for mask in masks)
    found = [Divergence("rows", rows, masks)] if has_other_rows else []
    for in_r, in_python in result.columns:
        # Columns that are equal where they were made differ here only by the rows that they have.
        by_rows = has_other_rows and in_python.version in matcher.equals(in_r.version)
        if plain(in_r.name) not in passed and not by_rows and _differ(matcher, in_r, in_python):
            found.append(_of_values(matcher, in_r, in_python))
    if found or is_reordered:
        return found[:_MOST_STARTS] or [Divergence("order", rows, None)]
    # What is left is a difference that the search ignores, such as text for a number.
    named = next((pair for pair in result.columns if plain(pair[0].name) in faulty), None)
    return [_of_values(matcher, *named) if named else Divergence("rows", rows, None)]


def _passed(comparison: Comparison, *, by_position: bool) -> set[str]:
    """The columns that were left out or agreed. One that both sides sorted by agrees even if it is wrong."""
    agreed = [one for one in comparison.quantities if one.status != "differs" and by_position]
    return {plain(one.field) for one in agreed} | {plain(one.field) for one in comparison.not_compared}


def _differ(matcher: Matcher, in_r: RecordedColumn, in_python: RecordedColumn) -> bool:
    match = matcher.match(in_r.rows, in_python.rows)
    if not (match and in_r.vector and in_python.vector):
        return True
    return not equal(in_r.vector.cells(match.left), in_python.vector.cells(match.right), matcher.rtol).all()


def _of_values(matcher: Matcher, in_r: RecordedColumn, in_python: RecordedColumn) -> Divergence:
    return Divergence(
        "values", (in_r.version, in_python.version), matcher.differing(in_r.version, in_python.version)
    )
