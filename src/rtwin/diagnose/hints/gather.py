"""Evidence from the comparison's own forms, cut to a size that keeps every hint quick."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtwin.agreement.columns import Column, Mask
from rtwin.agreement.conversions import harmonise
from rtwin.agreement.failures import ColumnFailure, TableFailure
from rtwin.agreement.grid import Grid
from rtwin.agreement.nodes import ColumnPair, Mismatch
from rtwin.agreement.rows import Rows
from rtwin.diagnose.hints.evidence import SAME, Evidence
from rtwin.diagnose.hints.registry import first_hint
from rtwin.diagnose.hints.row_rules import rule_for
from rtwin.results.comparison import Hint

MOST_ROWS = 4000
MOST_CELLS = 250_000
MOST_HINTED = 30  # columns of one table: more than a screen shows
MOST_RULED = 10  # columns of one table for which a rule on the rows is sought


def explain(failure: TableFailure) -> dict[int, Hint]:
    """The hints for a table, each under the position of the Difference that it explains."""
    if hint := _for_whole_table(failure):
        return {failure.start: hint}
    hints = {}
    for number, one in enumerate(failure.failed[:MOST_HINTED]):
        assert failure.rows is not None
        evidence = column_evidence(
            one.field, one.unaligned, one.aligned, one.differs, failure.rows, failure.family
        )
        if hint := first_hint(evidence) or (_row_rule(failure, one) if number < MOST_RULED else None):
            hints[one.at] = hint
    return hints


def _for_whole_table(failure: TableFailure) -> Hint | None:
    field, r, python = failure.field, failure.r, failure.python
    if failure.rows is None:
        return first_hint(table_evidence(field, r, python, failure.family))
    if r.is_vector or failure.up_to is not None:
        return None
    # Rows and columns that found no partners may be each other's.
    aligned = None if failure.structural else failure.rows
    hint = first_hint(table_evidence(field, r, python, failure.family, aligned, failure.children))
    return hint if hint and (hint.cause == "transposed" or not failure.structural) else None


def _row_rule(failure: TableFailure, one: ColumnFailure) -> Hint | None:
    if failure.family or failure.up_to or not (failure.children or failure.r.is_vector):
        return None
    r, python = one.aligned
    if (one.differs | (r.missing & python.missing)).all():
        return None
    differing = {other.field for other in failure.failed}
    # A column that differs too is more likely a fellow victim than the cause, so it is asked last.
    columns = sorted(failure.columns().items(), key=lambda item: item[0] in differing)
    others = [
        (name.removeprefix(f"{failure.field}."), sides[0]) for name, sides in columns if name != one.field
    ]
    return rule_for(one.differs, others, r)


def column_evidence(
    field: str,
    unaligned: tuple[Column, Column],
    aligned: tuple[Column, Column],
    differs: Mask,
    rows: Rows,
    family: str | None,
) -> Evidence | None:
    at = np.arange(0, len(differs), len(differs) // (MOST_ROWS // 2) + 1 if len(differs) > MOST_ROWS else 1)
    if len(at) < len(differs):
        at = np.union1d(at, _spread(np.flatnonzero(differs)))
    labels: list[tuple[Any, ...]] = [(), ()]
    only: list[dict[Any, Any]] = [{}, {}]
    matching = rows.matching
    if rows.labels is not None:
        for side, name in enumerate(rows.labels):
            if len(differs) <= MOST_ROWS // 8 and not rows.key:
                own = at if matching is None else (matching.r, matching.python)[side]
                labels[side] = tuple(map(name, own))
            lone: Any = (
                [] if matching is None else _spread((matching.only_r, matching.only_python)[side], 200)
            )
            try:
                only[side] = {name(row): unaligned[side].item(row) for row in lone}
            except TypeError:  # rows matched by content may hold lists
                return None
    r, python = (_frozen(column.take(at).plain()) for column in aligned)
    every = (
        (lambda: (aligned[0].plain(), aligned[1].plain()))
        if len(at) < len(differs)
        else (lambda: (r, python))
    )
    return Evidence(
        field, r, python, differs[at], len(differs), labels[0], labels[1], only[0], only[1], family, every
    )


def table_evidence(
    field: str,
    r: Grid,
    python: Grid,
    family: str | None,
    rows: Rows | None = None,
    columns: Sequence[ColumnPair | Mismatch] = (),
) -> Evidence | None:
    """Two whole tables. Of a long frame, the first rows are too few to tell anything, so there is none."""
    if max(r.length * r.width, python.length * python.width) > MOST_CELLS or 0 in r.shape + python.shape:
        return None
    pairs = [pair for pair in columns if isinstance(pair, ColumnPair)]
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


def _spread(positions: NDArray[np.intp], most: int = MOST_ROWS // 2) -> NDArray[np.intp]:
    return positions[:: len(positions) // most + 1]


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
