"""A result of R's beside the port's, and the ways in which the two differ: where the search starts."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtwin.diagnose.trace import lineage, log
from rtwin.diagnose.trace.cells import equal
from rtwin.diagnose.trace.history import Column, History, Step, Table
from rtwin.diagnose.trace.matching import Matcher
from rtwin.diagnose.trace.partings import Parting
from rtwin.diagnose.trace.words import plain
from rtwin.results import journal
from rtwin.results.comparison import Comparison

_WRITES = re.compile(
    r"^(f?write|to_|save|sink|dump|export|cat$|print$|capture|copy|file\.copy)|\.(write|save)"
)
_CLOCK_TICK = 0.02  # seconds by which a file's time may lag behind the clock
_MOST_STARTS = 8  # differing columns of one result; more would only repeat the search


@dataclass(frozen=True, eq=False)
class Result:
    """`columns` pairs R's with Python's. It is empty if the trace has no hold on the result."""

    check: journal.Check
    columns: tuple[tuple[Column, Column], ...] = ()

    @property
    def differs(self) -> bool:
        return self.check.comparison is not None and not self.check.comparison.agrees


def written_table(history: History, name: Path, file: Path, value: Any) -> Table | None:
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
    """The statement that speaks of writing and of this file, and ended when the file was last changed."""

    def fit(step: Step) -> tuple[bool, ...]:
        words = step.statement.words
        has_data = any(table.rows.length > 1 or table.kind != "vector" for table in step.inputs)
        is_named = any(name.name in text for text in (words + step.context).names)
        is_then = step.time - modified >= -_CLOCK_TICK
        return any(map(_WRITES.search, words.tokens)), is_then, is_named, has_data, step.time >= modified

    return max((step for step in history.steps if step.kind == "statement"), key=fit, default=None)


def paired_columns(in_r: Table, in_python: Table) -> tuple[tuple[Column, Column], ...]:
    """By name, and what is left by position."""
    theirs = {plain(column.name): column for column in in_python.columns if column.name}
    pairs = [(ours, theirs[plain(ours.name)]) for ours in in_r.columns if plain(ours.name) in theirs]
    taken = {column for pair in pairs for column in pair}
    left = [[column for column in table.columns if column not in taken] for table in (in_r, in_python)]
    return (*pairs, *zip(left[0][::-1], left[1][::-1], strict=False))


def partings(matcher: Matcher, result: Result) -> list[Parting]:
    """Each way in which the result differs: its rows, the values of some columns, or else its order."""
    comparison = result.check.comparison
    assert comparison is not None
    if any(column.version.table.kind == "model" for column in result.columns[-1]):
        return [_of_values(matcher, *result.columns[-1])]
    rows = result.columns[0][0].rows, result.columns[0][1].rows
    pairing, masks = matcher.pairing(*rows), matcher.unshared(*rows)
    is_reordered = pairing is not None and not pairing.keeps_order
    faulty = {plain(found.field.rpartition(".")[2]) for found in comparison.differences}
    passed = _passed(comparison, by_position=not is_reordered and pairing is not None) - faulty

    has_other_rows = masks is None or any(mask.any() for mask in masks)
    found = [Parting("rows", rows, masks)] * has_other_rows
    for ours, theirs in result.columns:
        # Columns that are equal where they were made differ here only by the rows that they have.
        by_rows = has_other_rows and theirs.version in matcher.twins(ours.version)
        if plain(ours.name) not in passed and not by_rows and _differ(matcher, ours, theirs):
            found.append(_of_values(matcher, ours, theirs))
    if found or is_reordered:
        return found[:_MOST_STARTS] or [Parting("order", rows, None)]
    # What is left is a difference that the search does not mind, such as text for a number.
    named = next((pair for pair in result.columns if plain(pair[0].name) in faulty), None)
    return [_of_values(matcher, *named) if named else Parting("rows", rows, None)]


def _passed(comparison: Comparison, *, by_position: bool) -> set[str]:
    """The columns that were left out or agreed. One that both sides sorted by agrees even if it is wrong."""
    agreed = [one for one in comparison.quantities if one.status != "differs" and by_position]
    return {plain(one.field) for one in agreed} | {plain(one.field) for one in comparison.not_compared}


def _differ(matcher: Matcher, ours: Column, theirs: Column) -> bool:
    pairing = matcher.pairing(ours.rows, theirs.rows)
    if not (pairing and ours.vector and theirs.vector):
        return True
    return not equal(ours.vector.cells(pairing.ours), theirs.vector.cells(pairing.theirs), matcher.rtol).all()


def _of_values(matcher: Matcher, ours: Column, theirs: Column) -> Parting:
    return Parting("values", (ours.version, theirs.version), matcher.differing(ours.version, theirs.version))
