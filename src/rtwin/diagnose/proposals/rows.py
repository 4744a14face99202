"""`key=`, `up_to="order"` and `by_position`, for rows that may have been paired wrongly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align.nodes import ColumnPair, Mismatch, Table
from rtwin.agreement.findings import FailedTable
from rtwin.agreement.forms.columns import Column
from rtwin.agreement.forms.grid import is_numbered
from rtwin.diagnose.proposals.names import fingerprint
from rtwin.diagnose.proposals.strict_run import Guess, StrictRun
from rtwin.labels import AmbiguousLabels, match_terms
from rtwin.message import Message, Name

SAMPLE = 1000  # rows on which a key is tried before it is tried on all
SAME_SUM = 1e-5  # relative: far above what a tolerance or another order of adding would leave
MOST_CANDIDATES = 8  # columns; a key is among the first few that could be one
_ROW_ORDER = Message("the order of the rows")
_LABELS_AND_ORDER = Message("the labels and the order of the rows")


def keys(run: StrictRun) -> Iterator[Guess]:
    found = {failed.table.place.field: _key_for(failed) for failed in run.plain_tables}
    for mismatch in run.found.lone:
        if isinstance(run.root, Table) and _may_hold_labels(mismatch, run.root):
            found[run.root.place.field] = [Name(mismatch.place.path[-1])]
            break
    entries = {field: key[0] if len(key) == 1 else key for field, key in found.items() if key}
    if entries and (value := run.for_fields("key", entries)):
        has_labels = any(map(_has_other_labels, run.plain_tables))
        overlooks = _LABELS_AND_ORDER if has_labels else _ROW_ORDER
        yield Guess({"key": value}, overlooks, is_step=True)


def any_order(run: StrictRun) -> Iterator[Guess]:
    found = run.found
    fields = [doubt.field for doubt in found.doubts if doubt.kind == "set"]
    fields += [difference.field for difference in found.differences if difference.kind == "order"]
    fields += [failed.table.place.field for failed in run.plain_tables if _may_be_reordered(failed)]
    if fields and (value := run.for_fields("up_to", dict.fromkeys(fields, Message("order")))):
        is_frame = isinstance(run.root, Table) and run.root.children
        if run.options.get("profile") == "functions":
            yield Guess({"up_to": value}, Message("the order of the values, rows and columns"))
        elif any(doubt.kind == "labels" for doubt in found.doubts):
            yield Guess({"by_position": True, "up_to": value}, _LABELS_AND_ORDER)
        else:
            yield Guess({"up_to": value}, _ROW_ORDER if is_frame else Message("the order of the values"))


def by_position(run: StrictRun) -> Iterator[Guess]:
    if run.options.get("by_position") is True:
        return
    doubted = [doubt.field for doubt in run.found.doubts if doubt.kind == "labels"]
    fields = doubted + [failed.table.place.field for failed in run.plain_tables if _has_other_labels(failed)]
    if fields:
        value = True if isinstance(run.root, Table) else run.with_names("by_position", fields)
        if value != run.options.get("by_position"):
            is_step = fields == doubted and not run.found.differences
            yield Guess({"by_position": value}, Message("the labels of the rows"), is_step, is_step)


def _has_other_labels(failed: FailedTable) -> bool:
    table, rows = failed.table, failed.rows
    if rows is None or table.has_given_key or table.r.length != table.python.length:
        return False
    has_lone_columns = not table.r.is_frame and len(table.pairs) < len(table.children)
    return has_lone_columns or (rows.matching is not None and failed.up_to != "order" and rows.partial)


def _may_be_reordered(failed: FailedTable) -> bool:
    """Whether the rows went by position, and each column that differs holds the same values."""
    if failed.rows is None or failed.rows.matching is not None or not failed.columns:
        return False
    pairs = [column.aligned for column in failed.columns]
    # A sum rules out most columns of numbers, at a fraction of the cost.
    sums = (
        (r.plain().sum(), python.plain().sum()) for r, python in pairs if r.kind == python.kind == "numbers"
    )
    if any(abs(r - python) > SAME_SUM * max(abs(r), 1) for r, python in sums):
        return False
    return all((one := fingerprint(r)) is not None and one == fingerprint(python) for r, python in pairs)


def _may_hold_labels(mismatch: Mismatch, table: Table) -> bool:
    """Whether this column, which has no partner, holds what the other side has as row labels."""
    assert mismatch.lone is not None
    other = table.python if mismatch.lone.language == "R" else table.r
    if table.key or other.rows is None or is_numbered(other.rows):
        return False
    return _share_values(list(mismatch.lone.value[:SAMPLE]), other.rows[:SAMPLE].tolist())


def _share_values(one: list[Any], other: list[Any]) -> bool:
    try:
        return len(match_terms(one, other).r) > 0
    except AmbiguousLabels:
        return False


def _key_for(failed: FailedTable) -> list[Message]:
    table, rows = failed.table, failed.rows
    if table.has_given_key or not table.pairs or table.r.names is None or table.python.names is None:
        return []
    is_reordered = rows is not None and rows.matching is not None and rows.matching.reordered
    if table.key:  # labels that became columns
        return [Name(pair.place.path[-1]) for pair in table.key] if is_reordered else []
    if rows is not None and (is_reordered or not failed.columns):  # their labels have paired them
        return []
    key = _identifying(table)
    differing = {column.field for column in failed.columns}
    # If the key agrees row by row, then the rows are already paired as it would pair them.
    if rows is not None and rows.matching is None and differing.isdisjoint(pair.place.field for pair in key):
        return []
    return [Name(pair.place.path[-1]) for pair in key]


def _identifying(table: Table) -> list[ColumnPair]:
    """The first column that tells the rows apart or, if the leading columns do so together, those."""
    sample = np.arange(min(table.r.length, SAMPLE))
    candidates = []
    for pair in table.pairs:
        column = table.r.column(pair.r).take(sample)
        if _could_identify(column):
            candidates.append((pair, pd.factorize(column.plain(), use_na_sentinel=False)[0]))
        if len(candidates) == MOST_CANDIDATES:
            break
    for end in range(1, len(candidates) + 1):
        for chosen in candidates[end - 1 : end], candidates[:end]:
            is_unique_so_far = len(np.unique([codes for _, codes in chosen], axis=1).T) == len(sample)
            if is_unique_so_far and _is_unique(table, [pair for pair, _ in chosen]):
                return [pair for pair, _ in chosen]
    return []


def _could_identify(column: Column) -> bool:
    if column.kind == "numbers" and not column.integer:
        return bool((column.values == np.round(column.values))[~column.missing].all())
    return column.kind in ("numbers", "text", "times")


def _is_unique(table: Table, pairs: list[ColumnPair]) -> bool:
    if table.r.length <= SAMPLE:
        return True
    return not pd.DataFrame({pair.r: table.r.arrays[pair.r] for pair in pairs}, copy=False).duplicated().any()
