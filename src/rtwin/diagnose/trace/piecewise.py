"""Columns that are filled a row or a group at a time, by a loop or by a function that is applied to each.

The log holds the first few pieces, and then the whole column, as the loop ends or the pieces are bound. A
piece has no counterpart on a side that works on whole columns. So the column is credited to the statement
that sets it in each piece, and is taken to use the whole tables that the pieces were cut from.
"""

from dataclasses import dataclass

from rtwin.diagnose.trace.history import RecordedColumn, RecordedTable, Step
from rtwin.diagnose.trace.log import MOST_RUNS
from rtwin.diagnose.trace.tokens import Tokens


@dataclass(frozen=True)
class Filling:
    step: Step  # the last recorded run of the statement that sets the column
    code: Tokens  # the part of it that does
    fed_by: list[Step]  # those that make its temporaries, in every recorded run
    uses: list[RecordedColumn]


def are_pieces(tables: list[RecordedTable]) -> bool:
    """Whether the members of a variable are one table's rows, or more of its groups than are recorded."""
    if len({tuple(column.name for column in table.columns) for table in tables}) != 1:
        return False
    are_rows = all(table.kind == "frame" and table.rows.length == 1 for table in tables)
    return tables[0].kind != "model" and len(tables) > (1 if are_rows else MOST_RUNS)


def has_grown(table: RecordedTable, variable: str, length: int, maker: Step) -> bool:
    """Whether `table` is the variable as an earlier run of the same statement left it, with fewer rows."""
    return (table.variable, table.step.statement) == (
        variable,
        maker.statement,
    ) and table.rows.length < length


def filling(table: RecordedTable, name: str, columns: frozenset[str], step: Step) -> Filling | None:
    """How a column that is first seen as `step` ends was filled, if piece by piece."""
    for whole in _wholes(table, name, step):
        runs = [one for one in whole.inwards() if one.kind == "statement" and one.statement.code.fills(name)]
        runs = [one for one in runs if one.order and one.statement == runs[-1].statement]
        if len(runs) > 1 and not any(_is_group(made, table) for made in runs[-1].tables):
            return _filling(runs, runs[-1].statement.code.about(name, columns), whole)
    return None


def _wholes(table: RecordedTable, name: str, step: Step) -> list[Step]:
    """The loops and calls within which the column may have been filled."""
    if not name or table.kind != "frame":
        return []
    if step.kind == "loop" or not step.statement.code.fills(name):
        return [step, *step.gathers]
    grows = any(has_grown(one, table.variable, table.rows.length, step) for one in step.inputs)
    return [step.outer] if grows and step.outer else []


def _is_group(made: RecordedTable, table: RecordedTable) -> bool:
    """A piece of several rows can be compared with the other side as it is."""
    is_other = made.variable != table.variable and not made.is_loop_variable
    return is_other and made.kind == "frame" and made.rows.length > 1


def _filling(runs: list[Step], code: Tokens, whole: Step) -> Filling:
    temporaries = [table for run in reversed(runs) for table in _temporaries(run, code, whole)]
    fed_by = list(dict.fromkeys(table.step for table in temporaries))
    statements = [*dict.fromkeys(step.statement for step in fed_by), *runs[-1].statement.heads]
    mentioned = sum((statement.code for statement in statements), code)
    inputs = (one for one in whole.inputs if not one.is_loop_variable and not _is_within(one.step, whole))
    uses = [
        column
        for table in inputs
        for column in table.columns
        if (
            column.name in mentioned.names if table.kind == "frame" else table.variable in mentioned.variables
        )
    ]
    uses += [table.columns[0] for table in temporaries if table.kind == "model"]
    if fed_by and code.only_passes_on(temporaries[0].variable):
        maker = fed_by[0]
        earlier = [step for step in fed_by if step.statement != maker.statement]
        return Filling(maker, maker.statement.code, earlier, uses)
    return Filling(runs[-1], code, fed_by, uses)


def _temporaries(step: Step, code: Tokens, whole: Step) -> list[RecordedTable]:
    """The variables, set within `whole`, that this code of the step reads, however indirectly."""
    found: list[RecordedTable] = []
    waiting = [(step, code)]
    for reader, mentioned in waiting:
        fresh = [
            table
            for table in reader.inputs
            if table.variable in mentioned.variables
            and table not in found
            and _is_within(table.step, whole)
            and table.step.statement != step.statement
            and table.step.statement.code.defines(table.variable)
        ]
        found += fresh
        waiting += [(table.step, table.step.statement.code) for table in fresh]
    return found


def _is_within(step: Step, whole: Step) -> bool:
    return step is not whole and whole in step.outwards()
