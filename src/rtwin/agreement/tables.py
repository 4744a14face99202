"""Compare two array-likes: match the rows, apply any invariance, judge the cells, look for the cause."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from rtwin.agreement import allowances, invariance, levels, noise, row_order, rows
from rtwin.agreement.cells import Cells, Judge
from rtwin.agreement.columns import Column, Mask, as_column
from rtwin.agreement.conversions import harmonise, respell
from rtwin.agreement.failures import ColumnFailure, TableFailure
from rtwin.agreement.findings import Findings
from rtwin.agreement.nodes import ColumnPair, Part, Table, names_matched
from rtwin.agreement.options import Rules
from rtwin.agreement.row_labels import are_all_row_numbers, labels_of
from rtwin.agreement.rows import Rows
from rtwin.agreement.tolerance import Allowance
from rtwin.diagnose.hints.gather import explain
from rtwin.errors import RtwinError
from rtwin.labels import match_labels, match_terms, renames
from rtwin.results.comparison import Alignment, Difference, NotCompared
from rtwin.results.describe import count

ONE_MEASURE = 10  # a shorter vector may be a few statistics put together, such as c(t, df, p)

Inspect = Callable[..., Findings]  # of R's value, Python's and `rules`


@dataclass
class TableComparison:
    table: Table
    rules: Rules
    family: str | None
    inspect: Inspect
    found: Findings
    judge: Judge
    alone: bool  # it is all that is compared
    hints: bool

    def run(self, columns: list[tuple[ColumnPair, Rules]]) -> None:
        """`columns` are those wanted of a table with named columns."""
        table, start = self.table, len(self.found.differences)
        parts = self._parts(columns)
        self.alone = self.alone and (len(parts or ()) == 1 or all(p.r.kind != "numbers" for p in parts or ()))
        matched = None if parts is None else self._match_rows(parts)
        if parts is None or matched is None:
            summary = f"R has {table.r.describe()}, Python {table.python.describe()}"
            self.found.differences.append(Difference(table.place.field, "shape", summary))
            self._explain([], None, len(self.found.differences) - 1, structural=True)
            return
        if table.children:
            self.found.rows = f"{count(matched.length, 'row')} {matched.how}".strip()
        if table.key and not parts and len(table.children) == len(table.key):
            parts = [self._part(pair, rules) for pair, rules in columns]
        self._judge(parts, matched, start)

    def _parts(self, columns: list[tuple[ColumnPair, Rules]]) -> list[Part] | None:
        """The fields, but for the key. None if the shapes differ."""
        table, r, python = self.table, self.table.r, self.table.python
        if table.children:
            return [self._part(pair, rules) for pair, rules in columns if pair not in table.key]
        if r.is_vector and python.is_vector:
            return [self._part(ColumnPair(table.place, 0, 0), self.rules)]
        if r.shape[1:] != python.shape[1:]:
            return None
        if self.rules.up_to in ("order", "labels"):
            places = (table.place.child(f"[:, {at}]") for at in range(r.width))
            return [self._part(ColumnPair(place, at, at), self.rules) for at, place in enumerate(places)]
        if r.length != python.length:
            return None
        return [Part(table.place.field, self.rules, *harmonise(r.cells(), python.cells())[:2], None)]

    def _part(self, pair: ColumnPair, rules: Rules) -> Part:
        table, field = self.table, pair.place.field
        r, python = table.r.column(pair.r), table.python.column(pair.python)
        if not (rules.up_to and invariance.relabels(rules, r, python)):
            r, python, note = harmonise(r, python)
            if note:
                self.found.alignments.append(Alignment(field, "conversion", note))
        if pair in table.terms or (pair in table.key and renames.in_force()):
            match = match_terms if pair in table.terms else partial(match_labels, names=False)
            python, renamed = respell(r, python, match)
            self.found.alignments += names_matched(pair.place, renamed)
        return Part(field, rules, r, python, pair.r)

    def _match_rows(self, parts: list[Part]) -> Rows | None:
        """None if the rows go by position, and their numbers differ."""
        table, field, found = self.table, self.table.place.field, self.found
        matched = self._by_key() if table.key else self._by_label()
        if matched is not None:
            if matched.matching is not None and matched.matching.reordered:
                free = self.rules.up_to == "order" or not row_order.counts(table)
                rows.note_order(field, matched, free, found)
            return matched
        if any(part.rules.up_to == "order" != self.rules.up_to for part in parts):
            raise RtwinError(
                f"up_to='order' moves whole rows: give it for {field}, not for one of its columns."
            )
        if self.rules.up_to == "order" and parts:
            allowed = [self._allowance(part, Rows(0)) for part in parts]
            return rows.by_content(field, [(part.r, part.python) for part in parts], allowed, found)
        if table.r.unordered or table.python.unordered:
            raise RtwinError(f"{field}: a set has no order. Pass up_to='order'.")
        if table.r.length != table.python.length:
            return None
        return rows.by_position(field, table.r.length, table.r.rows, table.python.rows, found)

    def _by_key(self) -> Rows:
        keys = [self._part(pair, Rules()) for pair in self.table.key]
        for key in keys:
            if len({key.r.kind, key.python.kind} - {"nothing"}) > 1:
                raise RtwinError(
                    f"The key {key.field} holds {key.r.kind} in R and {key.python.kind} in Python."
                )
        names = tuple(pair.place.path[-1] for pair in self.table.key)
        matched = rows.by_key(
            self.table.place.field, names, [(key.r, key.python) for key in keys], self.found
        )
        for key in keys:
            if key.r.levels is not None and key.r.levels.ordered:
                levels.judge(key.field, key.r, key.python, self.found)
        return matched

    def _by_label(self) -> Rows | None:
        table = self.table
        # Each language renumbers a frame's rows at other times, so a sorted 0, 1, 2... says nothing.
        if table.children and not table.r.tsp and are_all_row_numbers(table.r.rows):
            return None
        labels = labels_of(table.r, table.python)
        return labels and rows.by_label(table.place.field, labels, self.found)

    def _judge(self, parts: list[Part], matched: Rows, start: int) -> None:
        found, structural = self.found, matched.partial
        aligned = parts if matched.matching is None else [part.along(matched.align) for part in parts]
        if any(part.rules.up_to for part in parts):
            aligned = invariance.apply(self.table.place.field, aligned, self.table.r.width, found)
        failed = []
        for whole, part in zip(parts, aligned, strict=True):
            before, differs = len(found.differences), None
            if matched.length == 0 and structural:
                found.not_compared.append(NotCompared(part.field, "no rows in common"))
            else:
                inspect = partial(self.inspect, rules=part.rules)
                allowance = self._allowance(part, matched)
                differs = self.judge(self._cells(part, matched), allowance, part.rules.known, inspect, found)
            if differs is None and structural and whole is parts[0]:
                differs, before = np.zeros(len(part.r), dtype=bool), start
            if differs is not None:
                failed.append(self._failure(whole, part, matched, differs, before))
            if part.rules.up_to != "labels":
                levels.judge(part.field, part.r, part.python, found)
        if failed or structural:
            self._explain(failed, matched, start, structural)

    def _failure(self, whole: Part, part: Part, matched: Rows, differs: Mask, at: int) -> ColumnFailure:
        def agrees(python: Any, r: Any = None) -> bool:
            sides = harmonise(part.r if r is None else as_column(r), as_column(python))[:2]
            trial, found = part._replace(r=sides[0], python=sides[1]), Findings()
            inspect = partial(self.inspect, rules=part.rules)
            self.judge(self._cells(trial, matched), self._allowance(trial, matched), None, inspect, found)
            return bool(found.quantities) and not found.differences

        return ColumnFailure(part.field, (whole.r, whole.python), (part.r, part.python), differs, at, agrees)

    def _explain(
        self, failed: list[ColumnFailure], matched: Rows | None, start: int, structural: bool
    ) -> None:
        table = self.table
        if not self.hints:
            return

        def columns() -> dict[str, tuple[Column, Column]]:
            pairs = [pair for pair in table.children if isinstance(pair, ColumnPair)]
            sides = ((p.place.field, table.r.column(p.r), table.python.column(p.python)) for p in pairs)
            return {name: matched.align(*harmonise(*both)[:2]) for name, *both in sides} if matched else {}

        about = table.place.field, table.r, table.python, table.children, matched, self.family
        hints = explain(TableFailure(*about, self.rules.up_to, start, structural, cache(columns), failed))
        for at, hint in hints.items() if isinstance(hints, dict) else hints:
            self.found.explain(hint, at)

    def _cells(self, part: Part, matched: Rows) -> Cells:
        table = self.table
        if part.at is not None:
            noun = "row" if table.children else "value"
            return Cells(part.field, part.r, part.python, table.where or matched.where, noun)
        shape = table.r.shape
        return Cells(
            part.field,
            part.r,
            part.python,
            lambda at: str(list(map(int, np.unravel_index(at, shape)))),
            "cell",
        )

    def _allowance(self, part: Part, matched: Rows) -> Allowance:
        table = self.table
        if part.r.kind in ("times", "durations"):
            return allowances.for_times(part.rules, part.field, part.r.kind, self.alone)
        if table.field is None:
            floor = partial(self._noise_floor, part, matched)
            return allowances.for_numbers(part.rules, floor, "cell" if table.where else "column")

        return allowances.for_model(part.rules, table.field, partial(self._for_cells, part, matched))

    def _for_cells(self, part: Part, matched: Rows, floor: Any) -> Any:
        """From an array that broadcasts to R's value, one entry for each cell that is compared."""
        floor = np.broadcast_to(floor, self.table.r.shape).reshape(self.table.r.length, -1)
        return floor.ravel() if part.at is None else floor[matched.in_r(slice(None)), part.at]

    def _noise_floor(self, part: Part, matched: Rows) -> Any:
        """Rows that words tell apart may each be another quantity, so their column is not of one measure."""
        table = self.table
        worded = table.where is not None or table.r.has_words or table.python.has_words
        one_measure = not worded and (part.at is None or len(part.r) >= ONE_MEASURE)
        floors = noise.cell_floors(*part.matrices(table.r.width), one_measure).ravel()
        if self._diagonal_floors is None:
            return floors
        return np.maximum(floors, self._for_cells(part, matched, self._diagonal_floors))

    @cached_property
    def _diagonal_floors(self) -> Any:
        """None unless R's value is a square matrix of numbers."""
        r = self.table.r
        if r.is_frame or r.shape != (r.length, r.length) or (cells := r.cells()).kind != "numbers":
            return None
        return noise.diagonal_floors(cells.plain().reshape(r.shape))
