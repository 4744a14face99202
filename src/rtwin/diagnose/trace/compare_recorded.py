"""Recorded values, made into frames again and handed to `compare`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtwin.diagnose.comparing import compare
from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.history import RecordedColumn, RecordedTable, Rows, Version
from rtwin.diagnose.trace.lineage import is_equal
from rtwin.diagnose.trace.matcher import MODEL_RTOL, Matcher
from rtwin.diagnose.trace.row_match import RowMatch
from rtwin.diagnose.trace.vectors import Mask, Positions, Vector
from rtwin.files.sides import LANGUAGES
from rtwin.labels.spelling import MISSING, spell
from rtwin.results.comparison import Alignment, Comparison, Difference
from rtwin.results.describe import count

Columns = Mapping[str, tuple[Vector, Vector]]  # R's and Python's, by R's name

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
            return of_columns(columns, match, every_row=False, same=beside, rtol=matcher.rtol)
    if divergence.kind == "order":
        found = [Difference("rows", "rows", "the same, in another order")]
    elif divergence.kind == "rows" and divergence.masks:
        found = [
            _only_in(*side) for side in zip(LANGUAGES, rows, divergence.masks, strict=True) if side[2].any()
        ]
    else:
        summary = f"R has {count(rows[0].length, 'row')}, and Python {rows[1].length:,}"
        found = [Difference("rows", "rows", summary)] * (rows[0].length != rows[1].length)
    return Comparison("the rows", differences=tuple(found))


def _only_in(language: str, rows: Rows, extra: Mask) -> Difference:
    at = np.flatnonzero(extra)[:_MOST_EXAMPLES]
    columns = [column for column in rows.columns.values() if column.vector][:_MOST_BESIDE]
    cells = [
        [f"{one.name or one.version.name}={spell(cell)}" for cell in one.vector.values(at)]
        for one in columns
        if one.vector
    ]
    examples = (", ".join(row).replace(MISSING, "NA") for row in zip(*cells, strict=True))
    shown = tuple(ascii(example)[1:-1] if not example.isprintable() else example for example in examples)
    return Difference("rows", "rows", f"{count(int(extra.sum()), 'row')} only in {language}", shown)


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


def of_columns(
    columns: Columns, match: RowMatch, *, every_row: bool, same: Collection[str] = (), **options: Any
) -> Comparison:
    """The paired rows, and with `every_row` also those that only one side has.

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
        return compare(*frames, **options)
    key = str(frames[0].columns[0])
    is_key = frames[0][key][: len(match)].equals(frames[1][key][: len(match)])
    if is_key and len(columns) > 1 and _identifies(frames, key, len(match)):
        return compare(*frames, **{**options, "key": key})
    # Rows go by their number in R. Those that only Python has are numbered on from R's last.
    extra = lengths[0] + np.arange(len(rows[1]) - len(match))
    for frame, numbers in zip(frames, (rows[0], np.append(match.left, extra)), strict=True):
        frame.index = pd.Index(numbers + 1, name="R's row")
    return compare(*frames, **options)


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
    found = compare(*sides, rtol=max(rtol, MODEL_RTOL))
    note = Alignment(
        "coefficients", "order", "of a model only the coefficients were compared, in order of size"
    )
    return replace(found, alignments=(*found.alignments, note))


def _named(table: RecordedTable, pairs: list[tuple[RecordedColumn, RecordedColumn]]) -> Columns:
    """The pairs under R's names. A vector's cells go by its variable's."""
    labels = table.columns[: table.labels]
    return {
        in_r.name or ("labels" if in_r in labels else table.name): (in_r.vector, in_python.vector)
        for in_r, in_python in pairs
        if in_r.vector and in_python.vector
    }


def of_endings(
    matcher: Matcher,
    tables: tuple[RecordedTable, RecordedTable],
    pairs: list[tuple[RecordedColumn, RecordedColumn]],
    is_result: bool,
    options: Mapping[str, Any],
) -> Comparison:
    """A result must have the same rows, in the same order unless they are labelled. Others need not."""
    columns = _named(tables[0], pairs)
    if tables[0].kind == "model":
        return of_models(*columns[tables[0].name], matcher.rtol)
    given = {name: value for name, value in options.items() if name in ("rtol", "atol", "up_to")}
    key = [name for name in options.get("key") or () if name in columns]
    match = matcher.match(tables[0].rows, tables[1].rows)
    if match and not key and (not is_result or any(table.labels for table in tables)):
        # A label is the same one whether it is the text "3" or the number 3.
        same = [name for name in list(columns)[: tables[0].labels] if is_equal(*columns[name], match)]
        same = same if len(same) < len(columns) else []
        return of_columns(columns, match, every_row=is_result, same=same, **given)
    return compare(*_frames(columns, [slice(None)] * 2), key=key or None, **given)
