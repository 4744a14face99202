"""Where a script holds a result, and the recorded table that stands for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtwin.diagnose.trace import lineage, log
from rtwin.diagnose.trace.history import History, RecordedTable, Step

_CLOCK_TICK = 0.02  # seconds by which a file's time may lag behind the clock


@dataclass(frozen=True)
class WrittenFile:
    name: Path
    modified: float
    value: Any


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Shown:
    """A value that the statement at this line of the user's file printed."""

    file: Path
    line: int
    value: Any


Source = WrittenFile | Variable | Shown


def table_of(history: History, source: Source) -> RecordedTable | None:
    """None if the log does not show where the value came from."""
    if isinstance(source, Variable):
        # A global variable comes first, and then one of a function such as main().
        places = sorted(place for place in history.variables if place[1] == source.name)
        tables = [table for place in places for table in history.variables[place]]
        return next((table for table in tables if table.columns[0].vector), None)
    if isinstance(source, WrittenFile):
        step, name = _writer(history, source), source.name.name
    else:
        step, name = _printer(history, source), ""
    return _add_output(history, step, name, source.value) if step else None


def _add_output(history: History, step: Step, name: str, value: Any) -> RecordedTable | None:
    """Add the value to the history, as made by this step."""
    found = [table for table in log.tables_of(value) if table["columns"]]
    if len(found) != 1 or found[0]["kind"] == "model":
        # A model, a list or a text: what the statement was given stands for it.
        vectors = ((table, table.columns[0].vector) for table in step.inputs)
        return next((table for table, vector in vectors if vector and not vector.is_text), None)
    table = lineage.add(history, name, found[0], step, step)
    table.is_output = True
    return table


def _printer(history: History, shown: Shown) -> Step | None:
    """The last run of the shortest statement that holds the line."""
    steps = (step for step in reversed(history.steps) if step.statement.file == shown.file)
    holding = [step for step in steps if step.statement.first <= shown.line <= step.statement.last]
    return min(holding, key=lambda step: step.statement.last - step.statement.first, default=None)


def _writer(history: History, file: WrittenFile) -> Step | None:
    """The statement that calls a writing function, names this file, and ended when the file last changed."""

    def fit(step: Step) -> tuple[bool, ...]:
        code = step.statement.code
        has_data = any(table.rows.length > 1 or table.kind != "vector" for table in step.inputs)
        is_named = any(file.name.name in text for text in (code + step.context).names)
        is_then = step.time - file.modified >= -_CLOCK_TICK
        writes = code.has_effect(history.language, "write", "print")
        return writes, is_then, is_named, has_data, step.time >= file.modified

    return max((step for step in history.steps if step.kind == "statement"), key=fit, default=None)
