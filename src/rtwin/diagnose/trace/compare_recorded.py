"""Turn recorded values into frames again, and compare them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtwin.diagnose.comparing import compare
from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.equal_vectors import is_equal
from rtwin.diagnose.trace.history import RecordedColumn, Rows, Version
from rtwin.diagnose.trace.matcher import MODEL_RTOL, Matcher
from rtwin.diagnose.trace.row_match import RowMatch
from rtwin.diagnose.trace.vectors import Mask, Positions, Vector
from rtwin.labels.normal_form import MISSING, normalise
from rtwin.message import Count, Message, Words
from rtwin.results.comparison import Alignment, Comparison, Difference
from rtwin.strict import compare_strictly

Columns = Mapping[str, tuple[Vector, Vector]]  # R's and Python's, by R's name

_ROWS = Words("rows")  # the field of a difference in whole rows
_MOST_EXAMPLES = 3
_MOST_BESIDE = 4  # columns that are shown with the one that differs, for a rule that picks its rows


def of_divergence(matcher: Matcher, divergence: Divergence) -> Comparison:
    in_r, in_python = divergence.sides
    rows = divergence.rows(0), divergence.rows(1)
    if isinstance(in_r, Version) and isinstance(in_python, Version) and in_r.vector and in_python.vector:
        if in_r.table.kind == "model":
            return of_models(in_r.vector, in_python.vector, matcher.rtol)
        if match := matcher.match(*rows):
            name = in_r.name or "labels"
            beside = {
                key: pair for key, pair in _beside(matcher, rows, in_r.uses, match).items() if key != name
            }
            columns = beside | {name: (in_r.vector, in_python.vector)}
            return of_columns(
                columns, match, every_row=False, same=beside, rtol=matcher.rtol, judge=_with_hints
            )
    if divergence.kind == "order":
        found = [Difference(_ROWS, "rows", Message("the same rows are in another order"))]
    elif divergence.kind == "rows" and divergence.masks:
        found = [
            _only_in(*side)
            for side in zip(("R", "Python"), rows, divergence.masks, strict=True)
            if side[2].any()
        ]
    else:
        summary = Message("R has {}, and Python has {}", *(Count(one.length, "row") for one in rows))
        found = [Difference(_ROWS, "rows", summary)] if rows[0].length != rows[1].length else []
    return Comparison(Message("the rows"), differences=tuple(found))


def _only_in(language: str, rows: Rows, extra: Mask) -> Difference:
    at = np.flatnonzero(extra)[:_MOST_EXAMPLES]
    columns = [column for column in rows.columns.values() if column.vector][:_MOST_BESIDE]
    cells = [
        [f"{one.name or one.version.name}={normalise(cell)}" for cell in one.vector.values(at)]
        for one in columns
        if one.vector
    ]
    examples = (", ".join(row).replace(MISSING, "NA") for row in zip(*cells, strict=True))
    shown = tuple(ascii(example)[1:-1] if not example.isprintable() else example for example in examples)
    summary = Message("only {} has {}", Words(language), Count(int(extra.sum()), "row"))
    return Difference(_ROWS, "rows", summary, shown)


def _beside(
    matcher: Matcher, rows: tuple[Rows, Rows], uses: list[RecordedColumn], match: RowMatch
) -> dict[str, tuple[Vector, Vector]]:
    """The first column, which often identifies the rows, and those that the statement used."""
    used = {use.version for use in uses}
    first, *rest = rows[0].columns.values()
    found = {}
    for column in [first, *(column for column in rest if column.version in used)][:_MOST_BESIDE]:
        assert column.vector
        same = (one for one in rows[1].columns if is_equal(column.vector, one, match, matcher.rtol))
        if equal_one := next(same, None):
            found[column.name or column.version.name or "labels"] = column.vector, equal_one
    return found


def _with_hints(in_r: pd.DataFrame, in_python: pd.DataFrame, **options: Any) -> Comparison:
    """With no proposals, since no option of the user's applies to a value halfway through a script."""
    return replace(compare(in_r, in_python, **options), proposals=())


def of_columns(
    columns: Columns,
    match: RowMatch,
    *,
    rtol: float,
    every_row: bool,
    same: Collection[str] = (),
    judge: Callable[..., Comparison] = compare_strictly,
) -> Comparison:
    """The matched rows, and with `every_row` also those that only one side has.

    The columns in `same` are known to be equal, though one side may still hold them as text.
    """
    lengths = [vector.length for vector in next(iter(columns.values()))]
    rows = [match.left, match.right]
    if every_row:
        rows = [
            np.append(some, np.setdiff1d(np.arange(n), some)) for some, n in zip(rows, lengths, strict=True)
        ]
    frames = _frames(columns, rows)
    for name in same:
        if len(rows[0]) == len(rows[1]) == len(match):
            frames[1][name] = frames[0][name]
    if lengths == [1, 1]:
        return judge(*frames, rtol=rtol)
    key = str(frames[0].columns[0])
    is_key = frames[0][key][: len(match)].equals(frames[1][key][: len(match)])
    if not (is_key and len(columns) > 1 and _identifies(frames, key, len(match))):
        # Rows go by their number in R. Those that only Python has are numbered on from R's last.
        key, extra = "R's row", lengths[0] + np.arange(len(rows[1]) - len(match))
        for frame, numbers in zip(frames, (rows[0], np.append(match.left, extra)), strict=True):
            frame.insert(0, key, numbers + 1)
    return judge(*frames, rtol=rtol, key=key)


def _identifies(frames: list[pd.DataFrame], key: str, paired: int) -> bool:
    every = (
        pd.concat([frames[0][key], frames[1][key][paired:]]) if len(frames[1]) > paired else frames[0][key]
    )
    return every.is_unique and not every.hasnans and not (every.dtype.kind == "f" and (every % 1).any())


def _frames(columns: Columns, rows: Sequence[Positions | slice]) -> list[pd.DataFrame]:
    return [
        pd.DataFrame({name: pair[side].values(rows[side]) for name, pair in columns.items()})
        for side in (0, 1)
    ]


def of_models(in_r: Vector, in_python: Vector, rtol: float) -> Comparison:
    sides = ({"coefficients": np.sort(one.cells())} for one in (in_r, in_python))
    found = compare_strictly(*sides, rtol=max(rtol, MODEL_RTOL))
    text = Message("of a model only the coefficients were compared, in order of size")
    note = Alignment(Words("coefficients"), "order", text)
    return replace(found, alignments=(*found.alignments, note))
