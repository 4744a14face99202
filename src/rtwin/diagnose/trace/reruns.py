"""`--explain`: have R rerun with small changes, up to a statement, until it gives the port's value there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rtwin.diagnose import explain
from rtwin.diagnose.trace import log, showing
from rtwin.diagnose.trace.causes import Cause
from rtwin.diagnose.trace.cells import Vector
from rtwin.diagnose.trace.history import Column, Rows, Table, Version
from rtwin.diagnose.trace.lineage import is_equal
from rtwin.diagnose.trace.matching import Matcher
from rtwin.diagnose.trace.pairing import Pairing, pair_rows
from rtwin.diagnose.trace.partings import Parting
from rtwin.diagnose.trace.results import Result
from rtwin.errors import RtwinError
from rtwin.results import journal
from rtwin.results.comparison import Comparison
from rtwin.scripts.running import Scripts

Wanted = dict[int, Vector]  # the port's cells, by the position of the column in R's table


class Reruns:
    def __init__(self, scripts: Scripts, matcher: Matcher, cause: Cause) -> None:
        self._scripts, self._matcher, self._cause = scripts, matcher, cause
        # Only a global variable can be asked for, once a statement at the top level has run.
        steps = (step for step in matcher.histories[0].steps if not step.scope)
        self._tables = [table for step in steps for table in step.tables if table.is_global]

    def of_first(self, check: journal.Check) -> journal.Check:
        """The check with the change that mends the earliest parting which R has a variable for."""
        for parting in reversed(self._cause.way):
            if parting.behind != 0 and (found := self._asked_for(parting)):
                return self._explained(check, *found, parting.rows(1), every_row=parting.kind != "values")
        return check

    def of_result(self, check: journal.Check, result: Result) -> journal.Check:
        """The check with the changes, one after another, that make R's result the port's."""
        theirs = {ours.version: column.vector for ours, column in result.columns if column.vector}

        def wanted(table: Table) -> Wanted:
            return {at: theirs[one.version] for at, one in enumerate(table.columns) if one.version in theirs}

        table = max(reversed(self._tables), key=lambda table: len(wanted(table)), default=None)
        if table is None or not wanted(table):
            return replace(check, notes=(*check.notes, "not rerun: R keeps this result in no variable"))
        return self._explained(check, table, wanted(table), result.columns[0][1].rows, every_row=True)

    def _asked_for(self, parting: Parting) -> tuple[Table, Wanted] | None:
        ours, theirs = parting.sides
        if isinstance(ours, Version) and isinstance(theirs, Version) and theirs.vector:
            holding = (
                (table, at)
                for table in self._tables
                for at, one in enumerate(table.columns)
                if one.version is ours
            )
            return next(((table, {at: theirs.vector}) for table, at in holding), None)
        table = next((table for table in self._tables if table.rows is parting.rows(0)), None)
        wanted = self._alike(table.columns, parting.rows(1)) if table and parting.kind == "rows" else {}
        return (table, wanted) if table and wanted else None

    def _alike(self, columns: Sequence[Column], theirs: Rows) -> Wanted:
        """The columns that the port's rows have too, by which rows can be told apart."""
        found = {}
        for at, column in enumerate(columns):
            twins = self._matcher.twins(column.version)
            pairing = self._matcher.pairing(column.rows, theirs)
            for vector, other in theirs.columns.items():
                is_same = pairing and column.vector and is_equal(column.vector, vector, pairing)
                if (
                    column.vector
                    and vector.kind == column.vector.kind
                    and (other.version in twins or is_same)
                ):
                    found[at] = vector
        return found

    def _explained(
        self, check: journal.Check, table: Table, wanted: Wanted, theirs: Rows, *, every_row: bool
    ) -> journal.Check:
        def judge(value: Any) -> Comparison:
            return self._compared(value, table, wanted, theirs, every_row)

        statement, scripts = list(table.step.outwards())[-1].statement, self._scripts
        variable = "`" + table.variable.replace("\\", "\\\\").replace("`", "\\`") + "`"
        found = explain.script(
            scripts.r,
            scripts.cwd,
            file=statement.file,
            line=statement.first,
            value=f"unname(stats::coef({variable}))" if table.kind == "model" else variable,
            judge=judge,
            suspects=[(one.statement.file, one.statement.first) for one in self._cause.suspects[0]],
            until=scripts.until,
            skip=scripts.skip,
        )
        assert check.comparison is not None
        return replace(check, comparison=found.added_to(check.comparison), notes=(*check.notes, *found.notes))

    def _compared(
        self, value: Any, table: Table, wanted: Wanted, theirs: Rows, every_row: bool
    ) -> Comparison:
        """A rerun's value of R's table against the port's cells."""
        columns: list[tuple[str, Vector]] = next((one["columns"] for one in log.tables_of(value)), [])
        if table.kind == "model" and columns:
            return showing.of_models(columns[-1][1], wanted[0], self._matcher.rtol)
        # Row names may come and go on their way from R, so positions count from the right.
        named = dict(columns)
        pairs = {}
        for at, vector in wanted.items():
            name, from_right = table.columns[at].name, len(table.columns) - at
            if (name and name in named) or from_right <= len(columns):
                ours = named[name] if name and name in named else columns[-from_right][1]
                pairs[name or table.columns[at].version.name or "labels"] = ours, vector
        if len(pairs) < len(wanted):
            raise RtwinError("The rerun's value lacks a column.")
        pairing = pair_rows([vector for _, vector in columns], [*theirs.columns])
        if columns[0][1].length == theirs.length and (not pairing or len(columns) == 1):
            pairing = Pairing.by_position(theirs.length)
        if not pairing or (not every_row and len(pairing) < self._rows_paired(table, theirs)):
            raise RtwinError("The rerun's value has other rows.")
        return showing.of_columns(pairs, pairing, every_row=every_row, rtol=self._matcher.rtol)

    def _rows_paired(self, table: Table, theirs: Rows) -> int:
        """A change that only drops the rows in question proves nothing."""
        return len(self._matcher.pairing(table.rows, theirs) or ())
