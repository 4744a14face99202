"""Which row of one table is which of the other: by key, by label, by content or by position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from rtwin.agreement.align import row_order
from rtwin.agreement.align.codes import combine, shared_codes
from rtwin.agreement.align.conversions import harmonise, with_r_labels
from rtwin.agreement.align.matched_rows import Labeller, MatchedRows
from rtwin.agreement.align.nodes import ColumnPair, Table, TableField, names_matched
from rtwin.agreement.align.row_labels import RowLabels, labels_of, may_be_row_numbers
from rtwin.agreement.details import of_lone_rows
from rtwin.agreement.display import EXAMPLES, WIDEST_PLACE, clip, listing, verb
from rtwin.agreement.equal import Allowance
from rtwin.agreement.findings import Doubt, Findings
from rtwin.agreement.forms.columns import Column
from rtwin.agreement.options import Options, Rules
from rtwin.errors import RtwinError
from rtwin.labels import AmbiguousLabels, Matching, Positions, match_row_labels
from rtwin.message import Count, Message, Name, Words
from rtwin.results.comparison import Alignment, Difference

ColumnsOfBoth = Sequence[tuple[Column, Column]]


class CannotPair(Exception):
    """The rules do not say which row is which. The findings hold the doubt."""


@dataclass(slots=True)
class RowMatcher:
    """Matches the rows of one pair of tables, and adds what it sees to the findings."""

    table: Table
    rules: Rules
    options: Options
    found: Findings

    def match(
        self, fields: list[TableField], allowance: Callable[[TableField], Allowance]
    ) -> MatchedRows | None:
        """None if the rows go by position, and their numbers differ. Raises CannotPair."""
        table, any_order = self.table, self.rules.up_to == "order"
        if table.key:
            return self._with_order_checked(self._by_key())
        labels = None if self.rules.by_position else labels_of(table.r, table.python, any_order)
        if isinstance(labels, RowLabels):
            return self._with_order_checked(self._by_label(labels))
        if labels is not None:
            self._doubt(labels)
        if not any_order and any(field.rules.up_to == "order" for field in fields):
            text = "up_to='order' moves whole rows: give it for {}, not for one of its columns."
            raise RtwinError(Message(text, table.place.field))
        if any_order and fields:
            return self._by_content(
                [(field.r, field.python) for field in fields], list(map(allowance, fields))
            )
        if table.r.unordered or table.python.unordered:
            self._doubt(Message("a set has no order"), "set")
            raise CannotPair
        if table.r.length != table.python.length:
            return None
        if self._has_left_out_labels(fields):
            self._doubt(Message("the first columns hold the same labels in another order; name them in key="))
        return self._by_position() if labels is None else MatchedRows(table.r.length)

    def _doubt(self, reason: Message, kind: Literal["labels", "set"] = "labels") -> None:
        place = self.table.place
        where = Message(" in {}", place.field) if place.path else Message()
        sentence = Message("Cannot tell which row is which{}: {}.", where, reason)
        self.found.doubts.append(Doubt(place.field, kind, sentence))

    def _has_left_out_labels(self, fields: list[TableField]) -> bool:
        """Whether `only=` passes over first columns that hold the same labels in another order."""
        r, python = self.table.r, self.table.python
        if self.rules.wanted or self.rules.by_position or not self.table.pairs or r.names is None:
            return False
        is_ignored = self.options.mentions("ignore", self.table.place.child(r.names[0]).names())
        first = r.column(0), python.column(0)
        if (
            is_ignored
            or any(field.at == 0 for field in fields)
            or not first[0].kind == first[1].kind == "text"
        ):
            return False
        in_r, in_python = (pd.Index(side.words()) for side in first)
        try:
            matching = match_row_labels(in_r, in_python, self.options.renames)
        except AmbiguousLabels:
            return False
        return len(matching.only_r) == 0 and matching.reordered

    def _by_key(self) -> MatchedRows:
        keys = list(map(self._key_columns, self.table.key))
        r, python, size = combine([shared_codes(*pair) for pair in keys])
        matching = Matching.of(_partners(r, python, size), len(python))
        # Only now is it worth looking for other spellings of a label: the usual key has none.
        if self.options.renames or (len(matching.only_r) and len(matching.only_python)):
            relabelled = self._with_r_labels(keys)
            if any(new[1] is not old[1] for new, old in zip(relabelled, keys, strict=True)):
                r, python, size = combine([shared_codes(*pair) for pair in relabelled])
                matching = Matching.of(_partners(r, python, size), len(python))
        names = tuple(pair.place.path[-1] for pair in self.table.key)
        how = Message("matched on {}", Message(", ").join(map(Name, names)))
        rows = MatchedRows(0, None, how, _contents(keys), names)
        if len(r) == len(python) and len(matching.only_python) == 0:  # then each row has a partner of its own
            return self._matched(rows, matching)
        return self._without_repeated_keys(rows, matching, (r, python), size)

    def _key_columns(self, pair: ColumnPair) -> tuple[Column, Column]:
        field, r, python = (
            pair.place.field,
            self.table.r.column(pair.r),
            self.table.python.column(pair.python),
        )
        if pair in self.table.labels:  # R's labels are always text
            r, python = replace(r, coded=True), replace(python, coded=True)
        r, python, note = harmonise(r, python)
        if len({r.kind, python.kind} - {"nothing"}) > 1 and self.table.has_given_key:
            text = "The key {} holds {} in R and {} in Python. Give it one type on both sides."
            raise RtwinError(Message(text, field, Words(r.kind), Words(python.kind)))
        if note:
            self.found.alignments.append(Alignment(field, "conversion", note))
        return r, python

    def _with_r_labels(self, keys: ColumnsOfBoth) -> ColumnsOfBoth:
        relabelled = []
        for pair, (r, python) in zip(self.table.key, keys, strict=True):
            python, renamed = with_r_labels(r, python, self.options.renames)
            self.found.alignments += names_matched(pair.place, renamed, self.options.renames)
            relabelled.append((r, python))
        return relabelled

    def _without_repeated_keys(
        self, rows: MatchedRows, matching: Matching, codes: tuple[Positions, Positions], size: int
    ) -> MatchedRows:
        r, python = codes
        counts = np.bincount(r, minlength=size), np.bincount(python, minlength=size)
        repeated = (counts[0] > 1) | (counts[1] > 1)
        number = int(repeated.sum())
        if number == 0:
            return self._matched(rows, matching)
        if (counts[0] == counts[1])[repeated].all():
            text = (
                "key={} does not identify a row: both sides repeat {}. "
                "Add a column to the key, or pass up_to='order' instead."
            )
            raise RtwinError(Message(text, Message(", ").join(map(Name, rows.key)), Count(number, "key")))
        examples = []
        for code in np.flatnonzero(repeated & (counts[0] != counts[1]))[:EXAMPLES]:
            side = int(counts[0][code] == 0)
            name = clip(rows.name(side, int(np.argmax(codes[side] == code))), WIDEST_PLACE)
            examples.append(
                f"{name}: {Count(int(counts[0][code]), 'row')} in R, {counts[1][code]:,} in Python"
            )
        summary = Message(
            "{} {} repeated, and those rows were left out", Count(number, "key"), verb(number, "is")
        )
        self.found.differences.append(Difference(self.table.place.field, "keys", summary, tuple(examples)))
        matching = Matching.of(np.where(repeated[r], -1, _partners(r, python, size)), len(python))
        only_r = matching.only_r[~repeated[r[matching.only_r]]]
        only_python = matching.only_python[~repeated[python[matching.only_python]]]
        return self._matched(
            rows._replace(partial=True), replace(matching, only_r=only_r, only_python=only_python)
        )

    def _by_label(self, labels: RowLabels) -> MatchedRows:
        r, python = labels
        place, renames = self.table.place, self.options.renames
        rows = MatchedRows(len(r), None, Message("matched by label"), (r.__getitem__, python.__getitem__))
        if not renames and r.equals(python):
            return rows
        try:
            matching = match_row_labels(r, python, renames)
        except AmbiguousLabels:
            reason = Message(
                "labels are repeated, or match in more than one way; make them unique, or pass key="
            )
            self._doubt(reason)
            raise CannotPair from None
        self.found.alignments += names_matched(place, matching.renamed, renames)
        return self._matched(rows, matching)

    def _by_content(self, columns: ColumnsOfBoth, allowances: Sequence[Allowance]) -> MatchedRows:
        """For `up_to="order"`. Values near a neighbour count as one; the cells are judged later."""
        codes = [shared_codes(*pair, allowance) for pair, allowance in zip(columns, allowances, strict=True)]
        r, python, size = combine(codes)
        ranks = [
            _ranks_among_equals(side_codes, [pair[side] for pair in columns])
            for side, side_codes in enumerate((r, python))
        ]
        unique = combine([(r, python, size), (ranks[0], ranks[1], max(len(r), len(python)) + 1)])
        self.found.alignments.append(
            Alignment(self.table.place.field, "invariance", Message("compared up to order"))
        )
        rows = MatchedRows(0, None, Message("in any order"), _contents(columns))
        return self._matched(rows, Matching.of(_partners(*unique), len(python)))

    def _by_position(self) -> MatchedRows:
        r, python, length = self.table.r.rows, self.table.python.rows, self.table.r.length
        labelled = [index for index in (r, python) if index is not None and not may_be_row_numbers(index)]
        if self.rules.by_position and r is not None and python is not None:
            note = Message("by position, as was asked")
        elif len(labelled) == 1:
            note = Message("by position, as only {} has labels", Words("R" if labelled[0] is r else "Python"))
        elif r is not None and python is not None and not r.equals(python):
            note = Message("by position, as the index holds row numbers")
        else:
            return MatchedRows(length)
        self.found.alignments.append(Alignment(self.table.place.field, "position", note))
        return MatchedRows(length, labels=(labelled[0].__getitem__,) * 2 if labelled else None)

    def _with_order_checked(self, rows: MatchedRows) -> MatchedRows:
        if rows.matching is None or not rows.matching.reordered:
            return rows
        field = self.table.place.field
        if self.rules.up_to == "order" or not row_order.counts(self.table, self.options.profile):
            self.found.alignments.append(Alignment(field, "order", Message("row order differs")))
            return rows
        places = rows.matching.python
        at = int(np.argmax(places != np.sort(places)))
        example = f"[{at}]: R has {rows.where(at)}, Python {rows.name(1, int(np.sort(places)[at]))}"
        self.found.differences.append(
            Difference(field, "order", Message("the rows are in another order"), (example,))
        )
        return rows

    def _matched(self, rows: MatchedRows, matching: Matching) -> MatchedRows:
        field = self.table.place.field
        for side, language, only in ((0, "R", matching.only_r), (1, "Python", matching.only_python)):
            if len(only):
                name = partial(rows.name, side)
                names = listing((clip(name(at), WIDEST_PLACE) for at in only[:EXAMPLES]), len(only), "; ")
                summary = Message(
                    "{} {} only in {}", Count(len(only), "row"), verb(len(only), "is"), Words(language)
                )
                self.found.differences.append(Difference(field, "rows", summary, (names,)))
                keys = partial(rows.keys, side, only) if rows.key else None
                self.found.details.append(of_lone_rows(field, language, partial(map, name, only), keys))
        lone = len(matching.only_r) + len(matching.only_python)
        return rows._replace(length=len(matching.r), matching=matching, partial=rows.partial or lone > 0)


def _contents(columns: ColumnsOfBoth) -> tuple[Labeller, Labeller]:
    return (
        lambda at: tuple(r.item(at) for r, _ in columns),
        lambda at: tuple(python.item(at) for _, python in columns),
    )


def _partners(r: Positions, python: Positions, size: int) -> Positions:
    dtype = np.min_scalar_type(-len(python) - 1)  # a smaller table stays in the processor's cache
    position = np.full(size, -1, dtype=dtype)
    position[python] = np.arange(len(python), dtype=dtype)
    return position.take(r).astype(np.intp)


def _ranks_among_equals(codes: Positions, columns: list[Column]) -> Positions:
    """Rows with one code are numbered in the order of their numbers, so that the nearest are paired."""
    numbers = [column.plain().real for column in columns if column.kind == "numbers"]
    numbers += [column.values.asi8 for column in columns if column.kind in ("times", "durations")]
    order = np.lexsort([*numbers[::-1], codes])
    ranks = np.empty(len(order), dtype=np.intp)
    ranks[order] = np.arange(len(order)) - np.searchsorted(codes[order], codes[order])
    return ranks
