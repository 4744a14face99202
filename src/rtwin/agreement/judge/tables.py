"""Judge two array-likes: match the rows, apply any invariance, then judge each field's cells."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from rtwin.agreement.align import invariance
from rtwin.agreement.align.conversions import harmonise, with_r_labels
from rtwin.agreement.align.matched_rows import MatchedRows
from rtwin.agreement.align.nodes import ColumnPair, Table, TableField
from rtwin.agreement.align.rows import CannotPair, RowMatcher
from rtwin.agreement.equal import Allowance, allowance_for, default_atol
from rtwin.agreement.equal_times import allowance_for_times
from rtwin.agreement.findings import FailedColumn, FailedTable, Findings, Inspect
from rtwin.agreement.judge.attributes import AttributeJudge
from rtwin.agreement.judge.cells import CellJudge, Cells
from rtwin.agreement.options import Options, Rules, Seconds
from rtwin.message import Count, Message
from rtwin.results.comparison import Alignment, Difference, NotCompared, Quantity

_WORTH_THREADS = 50_000  # rows


@dataclass(slots=True)
class TableJudge:
    table: Table
    rules: Rules
    options: Options
    found: Findings
    judge: CellJudge
    inspect: Inspect

    def run(self, columns: list[tuple[ColumnPair, Rules]]) -> None:
        """`columns` are those wanted of a table with named columns."""
        table, found, start = self.table, self.found, len(self.found.differences)
        fields, failed = self._fields(columns), []
        matcher = RowMatcher(table, self.rules, self.options, found)
        try:
            rows = (
                None
                if fields is None
                else matcher.match(fields, partial(self._allowance, rows=MatchedRows(0)))
            )
        except CannotPair:
            found.not_compared.append(NotCompared(table.place.field, Message("its rows cannot be paired")))
            return
        if fields is None or rows is None:
            summary = Message("R has {}, and Python has {}", table.r.describe(), table.python.describe())
            found.differences.append(Difference(table.place.field, "shape", summary))
        else:
            if table.children:
                found.rows.append(Message(" ").join(filter(None, [Count(rows.length, "row"), rows.how])))
            if table.key and not fields and len(table.children) == len(table.key):
                self._count_keys(rows)
            failed = self._judge_cells(fields, rows)
        if len(found.differences) > start or len(table.pairs) < len(table.children):
            first = next((one.field for one in found.differences[start:]), table.place.field)
            found.tables.append(FailedTable(table, rows, self.rules.up_to, first, failed))
        if rows is not None:
            self._judge_attributes(columns)

    def _count_keys(self, rows: MatchedRows) -> None:
        """In a table that holds nothing but its key, the rows that found a partner are the evidence."""
        for pair in self.table.key if rows.length else ():
            self.found.quantities.append(Quantity(pair.place.field, "agrees", rows.length))

    def _judge_attributes(self, columns: list[tuple[ColumnPair, Rules]]) -> None:
        table = self.table
        if not (table.r.arrays or self.options.profile == "functions"):
            return
        judge = AttributeJudge(table, self.options, self.found)
        is_one_column = not table.children and table.r.is_vector
        for pair, rules in [(ColumnPair(table.place, 0, 0), self.rules)] if is_one_column else columns:
            judge.judge_column(pair, rules)
        if self.options.profile == "functions":
            judge.judge_others(self.rules, self.inspect)

    def _fields(self, columns: list[tuple[ColumnPair, Rules]]) -> list[TableField] | None:
        """The fields, but for the key. None if the shapes differ."""
        table, r, python = self.table, self.table.r, self.table.python
        if table.children:
            return [self._field(pair, rules) for pair, rules in columns if pair not in table.key]
        if r.is_vector and python.is_vector:
            return [self._field(ColumnPair(table.place, 0, 0), self.rules)]
        if r.shape[1:] != python.shape[1:]:
            return None
        if self.rules.up_to in ("order", "labels"):
            return [
                self._field(ColumnPair(table.place.column(at), at, at), self.rules) for at in range(r.width)
            ]
        if r.length != python.length:
            return None
        return [TableField(table.place, self.rules, *harmonise(r.cells(), python.cells())[:2], None)]

    def _field(self, pair: ColumnPair, rules: Rules) -> TableField:
        r, python = self.table.r.column(pair.r), self.table.python.column(pair.python)
        if pair in self.table.labels:
            python = with_r_labels(r, python, self.options.renames)[0]
        if not (rules.up_to and invariance.relabels(rules, r, python)):
            r, python, note = harmonise(r, python)
            if note:
                self.found.alignments.append(Alignment(pair.place.field, "conversion", note))
        return TableField(pair.place, rules, r, python, pair.r)

    def _judge_cells(self, fields: list[TableField], rows: MatchedRows) -> list[FailedColumn]:
        found, failed = self.found, []
        aligned = _aligned(fields, rows)
        if any(field.rules.up_to for field in fields):
            aligned = invariance.apply(self.table.place.field, aligned, self.table.r.width, found)
        for whole, field in zip(fields, aligned, strict=True):
            name, differs = field.place.field, None
            if rows.length == 0 and rows.partial:
                found.not_compared.append(NotCompared(name, Message("no rows in common")))
            else:
                cells = Cells(name, field.r, field.python, self._where(field, rows))
                inspect = partial(self.inspect, rules=field.rules)
                differs = self.judge(cells, self._allowance(field, rows), field.rules.known, inspect, found)
            if differs is None and rows.partial and whole is fields[0]:  # its lone rows may show a cause
                differs = np.zeros(len(field.r), dtype=bool)
            if differs is not None:
                failed.append(FailedColumn(name, (whole.r, whole.python), (field.r, field.python), differs))
        return failed

    def _where(self, field: TableField, rows: MatchedRows) -> Callable[[int], str]:
        if field.at is None:
            shape = self.table.r.shape
            return lambda at: str(list(map(int, np.unravel_index(at, shape))))
        if self.options.profile == "files" and self.table.children and rows.labels is None:
            return lambda at: f"row {rows.in_r(at) + 1}"  # as a person counts them in a file
        return self.table.where or rows.where

    def _allowance(self, field: TableField, rows: MatchedRows) -> Allowance:
        table, rules = self.table, field.rules
        if field.r.kind in ("times", "durations"):
            is_own = rules.has_own_tolerance or not field.place.path
            return allowance_for_times(rules, field.place.field, field.r.kind, is_own)
        if table.field is None:
            return allowance_for(
                rules, table.pooled_atol if table.where else partial(self._default_atol, field)
            )
        atol = None if isinstance(rules.atol, Seconds) else rules.atol
        if atol is None:
            floor = np.nan_to_num(np.asarray(table.field.floor, dtype=float), nan=0.0, posinf=0.0)
            atol = self._for_cells(field, rows, floor) if np.ndim(floor) else float(floor)
        rtol = table.field.rtol if rules.rtol is None else rules.rtol
        # A family gives its counts an integer type, so a whole float is not a count.
        plain = allowance_for(rules, None)
        return Allowance(rtol, atol, None, plain.exact_integers, field.r.integer and plain.exact_whole_floats)

    def _for_cells(self, field: TableField, rows: MatchedRows, floor: Any) -> Any:
        """From an array that broadcasts to R's value, one entry for each cell that is compared."""
        floor = np.broadcast_to(floor, self.table.r.shape).reshape(self.table.r.length, -1)
        return floor.ravel() if field.at is None else floor[rows.in_r(slice(None)), field.at]

    def _default_atol(self, field: TableField) -> Any:
        if field.at is None:
            columns = field.r.plain().reshape(self.table.r.length, -1).T
            return np.tile([default_atol(column) for column in columns], self.table.r.length)
        whole = self.table.r.column(field.at)  # with the rows that found no partner
        return default_atol(whole.plain()) if whole.kind == "numbers" else 0.0


def _aligned(fields: list[TableField], rows: MatchedRows) -> list[TableField]:
    def align(field: TableField) -> TableField:
        return TableField(field.place, field.rules, *rows.align(field.r, field.python), field.at)

    if rows.matching is None:
        return fields
    if rows.length < _WORTH_THREADS:
        return list(map(align, fields))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # gathering shuffled rows is most of a keyed comparison
        return list(pool.map(align, fields))
