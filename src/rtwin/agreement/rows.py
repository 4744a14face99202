"""Which row of one table is which of the other: by key, by label, by content or by position."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtwin.agreement import row_labels
from rtwin.agreement.codes import combine, shared_codes
from rtwin.agreement.columns import Column
from rtwin.agreement.details import of_lone_rows
from rtwin.agreement.display import WIDEST_PLACE, clip, full_label, listing, renamings
from rtwin.agreement.findings import Findings
from rtwin.agreement.row_labels import Labels, are_row_numbers
from rtwin.agreement.tolerance import Allowance
from rtwin.errors import RtwinError
from rtwin.labels import Matching, Positions, renames
from rtwin.results.comparison import Alignment, Difference
from rtwin.results.describe import count

EXAMPLES = 3

Labeller = Callable[[int], Any]
Columns = Sequence[tuple[Column, Column]]


class Rows(NamedTuple):
    """`matching` is None where the rows already stand side by side."""

    length: int
    matching: Matching | None = None
    how: str = ""
    labels: tuple[Labeller, Labeller] | None = None  # of a row of R's and of Python's, by its own position
    key: tuple[str, ...] = ()
    partial: bool = False  # some rows found no partner

    def align(self, r: Column, python: Column) -> tuple[Column, Column]:
        if self.matching is None:
            return r, python
        return r if self.length == len(r) else r.take(self.matching.r), python.take(self.matching.python)

    def in_r(self, at: Any) -> Any:
        return at if self.matching is None else self.matching.r[at]

    def where(self, at: int) -> str:
        if self.labels is None:
            return f"[{self.in_r(at)}]" if self.length > 1 else ""
        return self.name(0, self.in_r(at))

    def name(self, side: int, at: int) -> str:
        assert self.labels is not None
        found = self.labels[side](at)
        if self.key:
            return ", ".join(
                f"{name}={full_label(value)}" for name, value in zip(self.key, found, strict=True)
            )
        return full_label(found)


def by_key(field: str, names: tuple[str, ...], keys: Columns, found: Findings) -> Rows:
    r, python, size = combine([shared_codes(*pair) for pair in keys])
    how = f"matched on {', '.join(names)}"
    rows = Rows(0, None, how, _contents(keys), names)
    matching = Matching.of(_partners(r, python, size), len(python))
    if len(r) == len(python) and len(matching.only_python) == 0:  # then each row has a partner of its own
        return _matched(field, rows, matching, found)
    counts = np.bincount(r, minlength=size), np.bincount(python, minlength=size)
    repeated = (counts[0] > 1) | (counts[1] > 1)
    if not repeated.any():
        return _matched(field, rows, matching, found)
    if (counts[0] == counts[1])[repeated].all():
        raise RtwinError(
            f"key={', '.join(names)} does not identify a row: both sides repeat "
            f"{count(int(repeated.sum()), 'key')}. Add a column to the key, or pass up_to='order' instead."
        )
    examples = []
    for code in np.flatnonzero(repeated & (counts[0] != counts[1]))[:EXAMPLES]:
        side = int(counts[0][code] == 0)
        name = clip(rows.name(side, int(np.argmax((r, python)[side] == code))), WIDEST_PLACE)
        examples.append(f"{name}: {count(int(counts[0][code]), 'row')} in R, {counts[1][code]:,} in Python")
    summary = f"{count(int(repeated.sum()), 'key')} repeated, whose rows were left out"
    found.differences.append(Difference(field, "keys", summary, tuple(examples)))
    matching = Matching.of(np.where(repeated[r], -1, _partners(r, python, size)), len(python))
    only = (
        matching.only_r[~repeated[r[matching.only_r]]],
        matching.only_python[~repeated[python[matching.only_python]]],
    )
    matching = replace(matching, only_r=only[0], only_python=only[1])
    return _matched(field, rows._replace(partial=True), matching, found)


def by_content(field: str, columns: Columns, allowances: Sequence[Allowance], found: Findings) -> Rows:
    """For `up_to="order"`. Values near a neighbour count as one; the cells are judged later."""
    codes = [shared_codes(*pair, allowance) for pair, allowance in zip(columns, allowances, strict=True)]
    r, python, size = combine(codes)
    ranked = []
    for side, side_codes in enumerate((r, python)):
        numbers = [pair[side].plain().real for pair in columns if pair[side].kind == "numbers"]
        numbers += [pair[side].values.asi8 for pair in columns if pair[side].kind in ("times", "durations")]
        order = np.lexsort([*numbers[::-1], side_codes])
        rank = np.empty(len(order), dtype=np.intp)
        rank[order] = np.arange(len(order)) - np.searchsorted(side_codes[order], side_codes[order])
        ranked.append(rank)
    ranks = ranked[0], ranked[1], max(len(r), len(python)) + 1
    matching = Matching.of(_partners(*combine([(r, python, size), ranks])), len(python))
    found.alignments.append(Alignment(field, "invariance", "compared up to order"))
    return _matched(field, Rows(0, None, "in any order", _contents(columns)), matching, found)


def by_label(field: str, labels: Labels, found: Findings) -> Rows:
    r, python = labels.r, labels.python
    if labels.note:
        found.alignments.append(Alignment(field, "names", labels.note))
    rows = Rows(len(r), None, "matched by label", (r.__getitem__, python.__getitem__))
    if not renames.in_force() and r.equals(python):
        return rows
    matching = row_labels.match(field, r, python)
    if matching.renamed:
        found.alignments.append(Alignment(field, "names", "labels matched", renamings(matching.renamed)))
    return _matched(field, rows, matching, found)


def note_order(field: str, rows: Rows, free: bool, found: Findings) -> None:
    """Python has the matched rows in another order, which is a difference unless their order is `free`."""
    assert rows.matching is not None
    if free:
        found.alignments.append(Alignment(field, "order", "row order differs"))
        return
    places = rows.matching.python
    at = int(np.argmax(places != np.sort(places)))
    example = f"[{at}]: R has {rows.where(at)}, Python {rows.name(1, int(np.sort(places)[at]))}"
    summary = "the rows are in another order, which counts in a data frame unless up_to='order'"
    found.differences.append(Difference(field, "order", summary, (example,)))


def by_position(
    field: str, length: int, r: pd.Index | None, python: pd.Index | None, found: Findings
) -> Rows:
    if r is None and python is None:
        return Rows(length)
    labelled = [index for index in (r, python) if index is not None and not are_row_numbers(index)]
    if not labelled:
        if r is not None and python is not None and not r.equals(python):
            found.alignments.append(
                Alignment(field, "position", "by position, as the index holds row numbers")
            )
        return Rows(length)
    side = "R" if labelled[0] is r else "Python"
    found.alignments.append(Alignment(field, "position", f"by position, as only {side} has labels"))
    return Rows(length, labels=(labelled[0].__getitem__, labelled[0].__getitem__))


def _contents(columns: Columns) -> tuple[Labeller, Labeller]:
    return (
        lambda at: tuple(r.item(at) for r, _ in columns),
        lambda at: tuple(python.item(at) for _, python in columns),
    )


def _partners(r: Positions, python: Positions, size: int) -> Positions:
    position = np.full(size, -1, dtype=np.intp)
    position[python] = np.arange(len(python))
    return position[r]


def _matched(field: str, rows: Rows, matching: Matching, found: Findings) -> Rows:
    for side, language, only in ((0, "R", matching.only_r), (1, "Python", matching.only_python)):
        if len(only):
            name = partial(rows.name, side)
            names = listing((clip(name(at), WIDEST_PLACE) for at in only[:EXAMPLES]), len(only), "; ")
            summary = f"{count(len(only), 'row')} only in {language}"
            found.differences.append(Difference(field, "rows", summary, (names,)))
            found.details.append(of_lone_rows(field, language, partial(map, name, only)))
    lone = len(matching.only_r) + len(matching.only_python)
    return rows._replace(length=len(matching.r), matching=matching, partial=rows.partial or lone > 0)
