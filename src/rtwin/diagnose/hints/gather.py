"""Evidence from the comparison's own forms, cut to a size that keeps every hint quick."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtwin.agreement.align.conversions import harmonise
from rtwin.agreement.align.matched_rows import MatchedRows
from rtwin.agreement.align.nodes import ColumnPair
from rtwin.agreement.findings import FailedColumn, FailedTable, Findings
from rtwin.agreement.forms.columns import Column, Mask
from rtwin.agreement.forms.grid import Grid
from rtwin.diagnose.hints.evidence import SAME, Evidence
from rtwin.diagnose.hints.registry import first_hint
from rtwin.diagnose.hints.row_rules import MOST_COLUMNS, rule_for
from rtwin.results.comparison import Comparison, Hint

MOST_ROWS = 4000
MOST_CELLS = 250_000
MOST_TABLES = 100  # fields that differ, of a nested value: more than a screen shows
MOST_HINTED = 30  # columns of one table: more than a screen shows
MOST_RULED = 10  # columns of one table for which a rule on the rows is sought


def with_hints(comparison: Comparison, found: Findings) -> Comparison:
    """The comparison, with a hint on the first difference of each field that has one."""
    hints = _hints_by_field(found)
    for vector in found.vectors:
        if whole := _hints_by_field(vector.as_whole()):
            hints = {field: hint for field, hint in hints.items() if field not in vector.fields}
            hints[vector.fields[0]] = next(iter(whole.values()))
    differences = []
    for difference in comparison.differences:
        hint = hints.pop(difference.field, None)
        added = () if hint is None else (replace(hint, field=difference.field),)
        differences.append(replace(difference, hints=(*difference.hints, *added)) if added else difference)
    return replace(comparison, differences=tuple(differences))


def _hints_by_field(found: Findings) -> dict[str, Hint]:
    """A model gets one hint at most, since one cause spoils many of its fields."""
    hints: dict[str, Hint] = {}
    seen, explained = set(), set()
    for failed in found.tables[:MOST_TABLES]:
        if failed.is_explained or failed.model in explained:
            continue
        for field, hint in _hints_for(failed):
            # A field that follows from another that differs is easily off by a constant.
            if failed.model not in seen or hint.cause not in ("ratio", "offset"):
                hints[field] = hint
                if failed.model is not None:
                    explained.add(failed.model)
                    break
        if failed.model is not None:
            seen.add(failed.model)
    return hints


def _hints_for(failed: FailedTable) -> Iterator[tuple[str, Hint]]:
    if hint := _for_whole_table(failed):
        yield failed.first, hint
        return
    for number, column in enumerate(failed.columns[:MOST_HINTED]):
        assert failed.rows is not None
        evidence = column_evidence(
            column.field, column.unaligned, column.aligned, column.differs, failed.rows, failed.family
        )
        if hint := first_hint(evidence) or (_row_rule(failed, column) if number < MOST_RULED else None):
            yield column.field if column.differs.any() else failed.first, hint


def _for_whole_table(failed: FailedTable) -> Hint | None:
    table = failed.table
    field, r, python = table.place.field, table.r, table.python
    if failed.rows is None:
        return first_hint(table_evidence(field, r, python, failed.family))
    if r.is_vector or failed.up_to is not None or not (failed.columns or failed.is_structural):
        return None
    if table.key and not failed.is_structural and len(failed.columns) < len(table.pairs) - len(table.key):
        return None  # the rows are paired, and some columns agree: no cause is common to the whole table
    # Rows and columns that found no partners may be each other's.
    aligned = None if failed.is_structural else failed.rows
    hint = first_hint(table_evidence(field, r, python, failed.family, aligned, table.pairs))
    return hint if hint and (hint.cause == "transposed" or not failed.is_structural) else None


def _row_rule(failed: FailedTable, column: FailedColumn) -> Hint | None:
    table, rows = failed.table, failed.rows
    if rows is None or failed.family or failed.up_to or not (table.children or table.r.is_vector):
        return None
    r, python = column.aligned
    if not column.differs.any() or (column.differs | (r.missing & python.missing)).all():
        return None
    differing = {other.field for other in failed.columns}
    # A column that differs too is more likely a fellow victim than the cause, so it is asked last.
    pairs = sorted(table.pairs, key=lambda pair: pair.place.field in differing)
    others = [
        (pair.place.path[-1], rows.align_r(table.r.column(pair.r)))
        for pair in pairs[: MOST_COLUMNS + 1]
        if pair.place.field != column.field
    ]
    return rule_for(column.differs, others, r)


def column_evidence(
    field: str,
    unaligned: tuple[Column, Column],
    aligned: tuple[Column, Column],
    differs: Mask,
    rows: MatchedRows,
    family: str | None,
) -> Evidence | None:
    at = _sample(differs)
    labels: list[tuple[Any, ...]] = [(), ()]
    only: list[dict[Any, Any]] = [{}, {}]
    matching = rows.matching
    if rows.labels is not None:
        for side, name in enumerate(rows.labels):
            if len(differs) <= MOST_ROWS // 8 and not rows.key:
                rows_at = at if matching is None else (matching.r, matching.python)[side]
                labels[side] = tuple(map(name, rows_at))
            lone: Any = (
                [] if matching is None else _spread((matching.only_r, matching.only_python)[side], 200)
            )
            try:
                only[side] = {name(row): unaligned[side].item(row) for row in lone}
            except TypeError:  # rows matched by content may hold lists
                return None
    r, python = (_frozen(column.take(at).plain()) for column in aligned)

    def every() -> tuple[NDArray[Any], NDArray[Any]]:
        return (aligned[0].plain(), aligned[1].plain()) if len(at) < len(differs) else (r, python)

    return Evidence(
        field, r, python, differs[at], len(differs), labels[0], labels[1], only[0], only[1], family, every
    )


def table_evidence(
    field: str,
    r: Grid,
    python: Grid,
    family: str | None,
    rows: MatchedRows | None = None,
    pairs: Sequence[ColumnPair] = (),
) -> Evidence | None:
    """Two whole tables. Of a long frame, the first rows are too few to tell anything, so there is none."""
    if max(r.length * r.width, python.length * python.width) > MOST_CELLS or 0 in r.shape + python.shape:
        return None
    if pairs and rows is not None:
        alike = (harmonise(r.column(pair.r), python.column(pair.python))[:2] for pair in pairs)
        sides = zip(*(rows.align(*both) for both in alike), strict=True)
        one, other = (np.column_stack([column.plain() for column in side]) for side in sides)
    else:
        one, other = (grid.cells().plain().reshape(grid.shape) for grid in (r, python))
    differs = None
    if one.shape == other.shape:
        numeric = one.dtype == other.dtype == float
        differs = (
            ~np.isclose(other, one, rtol=SAME, atol=0, equal_nan=True)
            if numeric
            else np.zeros(one.shape, bool)
        )
    return Evidence(
        field, _frozen(one), _frozen(other), differs, len(one), family=family, whole=lambda: (one, other)
    )


def _sample(differs: Mask) -> NDArray[np.intp]:
    """Every row of a short field. Of a long one, rows from all over it, and as many that differ."""
    if len(differs) <= MOST_ROWS:
        return np.arange(len(differs))
    chosen = np.zeros(len(differs), dtype=bool)
    chosen[:: len(differs) // (MOST_ROWS // 2) + 1] = True
    chosen[_spread(np.flatnonzero(differs))] = True
    return np.flatnonzero(chosen)


def _spread(positions: NDArray[np.intp], most: int = MOST_ROWS // 2) -> NDArray[np.intp]:
    return positions[:: len(positions) // most + 1]


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
