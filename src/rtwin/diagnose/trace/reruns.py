"""`--explain`: have R rerun with small changes, up to a statement, until it gives the port's value there."""

from collections.abc import Sequence
from typing import Any

from rtwin.bridge.request import Request
from rtwin.diagnose import explain
from rtwin.diagnose.trace import compare_recorded, log
from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.equal_vectors import is_equal
from rtwin.diagnose.trace.first_difference import FirstDifference
from rtwin.diagnose.trace.history import RecordedColumn, RecordedTable, Rows, Version
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.row_match import RowMatch, match_rows
from rtwin.diagnose.trace.starts import TracedResult
from rtwin.diagnose.trace.vectors import Vector
from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.results.comparison import Comparison

Wanted = dict[int, Vector]  # the port's cells, by the position of the column in R's table


class Reruns:
    def __init__(self, request: Request, matcher: Matcher, first: FirstDifference) -> None:
        self._request, self._matcher, self._first = request, matcher, first
        # Only a global variable can be asked for, once a statement at the top level has run.
        steps = (step for step in matcher.histories[0].steps if not step.scope)
        self._tables = [table for step in steps for table in step.tables if table.is_global]

    def at_first_difference(self) -> explain.Explanation | None:
        """The change that removes the earliest divergence that R has a variable for."""
        for divergence in reversed(self._first.path):
            if divergence.behind != 0 and (found := self._asked_for(divergence)):
                return self._search(*found, divergence.rows(1), every_row=divergence.kind != "values")
        return None

    def of_result(self, result: TracedResult) -> explain.Explanation | None:
        """The changes, one after another, that make R's result the port's. None if no variable holds it."""
        in_python = {in_r.version: column.vector for in_r, column in result.columns if column.vector}

        def wanted(table: RecordedTable) -> Wanted:
            return {
                at: in_python[one.version] for at, one in enumerate(table.columns) if one.version in in_python
            }

        table = max(reversed(self._tables), key=lambda table: len(wanted(table)), default=None)
        if table is None or not wanted(table):
            return None
        return self._search(table, wanted(table), result.columns[0][1].rows, every_row=True)

    def _asked_for(self, divergence: Divergence) -> tuple[RecordedTable, Wanted] | None:
        in_r, in_python = divergence.sides
        if isinstance(in_r, Version) and isinstance(in_python, Version) and in_python.vector:
            holding = (
                (table, at)
                for table in self._tables
                for at, one in enumerate(table.columns)
                if one.version is in_r
            )
            return next(((table, {at: in_python.vector}) for table, at in holding), None)
        table = next((table for table in self._tables if table.rows is divergence.rows(0)), None)
        wanted = self._alike(table.columns, divergence.rows(1)) if table and divergence.kind == "rows" else {}
        return (table, wanted) if table and wanted else None

    def _alike(self, columns: Sequence[RecordedColumn], in_python: Rows) -> Wanted:
        """The columns that the port's rows have too, by which rows can be told apart."""
        found = {}
        for at, column in enumerate(columns):
            equals = self._matcher.equals(column.version)
            match = self._matcher.match(column.rows, in_python)
            for vector, other in in_python.columns.items():
                is_same = match and column.vector and is_equal(column.vector, vector, match)
                if (
                    column.vector
                    and vector.kind == column.vector.kind
                    and (other.version in equals or is_same)
                ):
                    found[at] = vector
        return found

    def _search(
        self, table: RecordedTable, wanted: Wanted, in_python: Rows, *, every_row: bool
    ) -> explain.Explanation:
        def judge(value: Any) -> Comparison:
            return self._compared(value, table, wanted, in_python, every_row)

        statement = list(table.step.outwards())[-1].statement
        variable = "`" + table.variable.replace("\\", "\\\\").replace("`", "\\`") + "`"
        return explain.script(
            self._request,
            file=statement.file,
            line=statement.first,
            value=f"unname(stats::coef({variable}))" if table.kind == "model" else variable,
            judge=judge,
            suspects=[(one.statement.file, one.statement.first) for one in self._first.suspects[0]],
        )

    def _compared(
        self, value: Any, table: RecordedTable, wanted: Wanted, in_python: Rows, every_row: bool
    ) -> Comparison:
        """A rerun's value of R's table against the port's cells."""
        columns: list[tuple[str, Vector]] = next((one["columns"] for one in log.tables_of(value)), [])
        if table.kind == "model" and columns:
            return compare_recorded.of_models(columns[-1][1], wanted[0], self._matcher.rtol)
        # Row names may come and go on their way from R, so positions count from the right.
        named = dict(columns)
        pairs = {}
        for at, vector in wanted.items():
            name, from_right = table.columns[at].name, len(table.columns) - at
            if (name and name in named) or from_right <= len(columns):
                in_r = named[name] if name and name in named else columns[-from_right][1]
                pairs[name or table.columns[at].version.name or "labels"] = in_r, vector
        if len(pairs) < len(wanted):
            raise RtwinError(Message("The rerun's value lacks a column."))
        match = match_rows([vector for _, vector in columns], [*in_python.columns])
        if columns[0][1].length == in_python.length and (not match or len(columns) == 1):
            match = RowMatch.by_position(in_python.length)
        if not match or (not every_row and len(match) < self._rows_paired(table, in_python)):
            raise RtwinError(Message("The rerun's value has other rows."))
        return compare_recorded.of_columns(pairs, match, every_row=every_row, rtol=self._matcher.rtol)

    def _rows_paired(self, table: RecordedTable, in_python: Rows) -> int:
        """A change that only drops the rows in question proves nothing."""
        return len(self._matcher.match(table.rows, in_python) or ())
