"""A result of R's beside the port's, and the ways in which the two differ: where the search starts."""

from dataclasses import dataclass

from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.history import RecordedColumn, RecordedTable
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.vectors import equal
from rtwin.labels.terms import name_key
from rtwin.results import journal
from rtwin.results.comparison import Comparison

_MOST_STARTS = 8  # differing columns of one result; more would only repeat the search


@dataclass(frozen=True, eq=False)
class TracedResult:
    """`columns` pairs R's with Python's. It is empty if the result cannot be traced."""

    check: journal.Check
    columns: tuple[tuple[RecordedColumn, RecordedColumn], ...] = ()

    @property
    def differs(self) -> bool:
        return self.check.comparison is not None and not self.check.comparison.agrees


def paired_columns(
    r_table: RecordedTable, python_table: RecordedTable
) -> tuple[tuple[RecordedColumn, RecordedColumn], ...]:
    """By name, and what is left by position."""
    in_python = {name_key(column.name): column for column in python_table.columns if column.name}
    pairs = [
        (in_r, in_python[name_key(in_r.name)]) for in_r in r_table.columns if name_key(in_r.name) in in_python
    ]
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
    faulty = {name_key(found.field.rpartition(".")[2]) for found in comparison.differences}
    passed = _passed(comparison, by_position=not is_reordered and match is not None) - faulty

    has_other_rows = masks is None or any(mask.any() for mask in masks)
    found = [Divergence("rows", rows, masks)] if has_other_rows else []
    for in_r, in_python in result.columns:
        if len(found) == _MOST_STARTS:
            break
        if name_key(in_r.name) in passed:
            continue
        # Columns that are equal where they were made differ here only by the rows that they have.
        by_rows = has_other_rows and in_python.version in matcher.equals(in_r.version)
        if not by_rows and _differ(matcher, in_r, in_python):
            found.append(_of_values(matcher, in_r, in_python))
    if found or is_reordered:
        return found or [Divergence("order", rows, None)]
    # What is left is a difference that the search ignores, such as text for a number.
    named = next((pair for pair in result.columns if name_key(pair[0].name) in faulty), None)
    return [_of_values(matcher, *named) if named else Divergence("rows", rows, None)]


def _passed(comparison: Comparison, *, by_position: bool) -> set[str]:
    """The columns that were left out or agreed. One that both sides sorted by agrees even if it is wrong."""
    agreed = [one for one in comparison.quantities if one.status != "differs" and by_position]
    return {name_key(one.field) for one in agreed} | {name_key(one.field) for one in comparison.not_compared}


def _differ(matcher: Matcher, in_r: RecordedColumn, in_python: RecordedColumn) -> bool:
    match = matcher.match(in_r.rows, in_python.rows)
    if not (match and in_r.vector and in_python.vector):
        return True
    return not equal(in_r.vector.cells(match.left), in_python.vector.cells(match.right), matcher.rtol).all()


def _of_values(matcher: Matcher, in_r: RecordedColumn, in_python: RecordedColumn) -> Divergence:
    return Divergence(
        "values", (in_r.version, in_python.version), matcher.differing(in_r.version, in_python.version)
    )
