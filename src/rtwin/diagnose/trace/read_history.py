"""Turn a script's log into a `History`, keeping track of its variables, calls and loops."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from rtwin.diagnose.trace import lineage, piecewise
from rtwin.diagnose.trace.history import RETURNED, History, RecordedTable, Statement, Step
from rtwin.diagnose.trace.log import Line
from rtwin.diagnose.trace.tokens import Tokens
from rtwin.rcode.lexer import Language

# From a file's name in the log to the user's file and its code.
ReadCode = Callable[[str], tuple[Path, str]]

_MOST_NAMES = 100  # a longer vector of text is data, and no list of columns


def history_of(
    language: Language, logs: Iterable[Iterable[Line]], source: ReadCode, scripts: Iterable[str] = ()
) -> History:
    """The history of one side, from the log of each of its commands in turn.

    `scripts` names files to list even if none of their statements ran.
    """
    history = History(language, sources=dict(map(source, scripts)))
    writers: dict[str, Step] = {}
    for lines in logs:
        history.variables.clear()
        reader = _LogReader(history, source, writers)
        for line in lines:
            if "begin" in line:
                reader.begin(line)
            else:
                reader.end(line)
    return history


class _LogReader:
    def __init__(self, history: History, source: ReadCode, writers: dict[str, Step]) -> None:
        self.history, self._source = history, cache(source)
        self._writers = writers  # the step that last wrote each file, by the file's name
        self._running: dict[int, Step] = {}
        self._statements: dict[tuple[str, int, int], Statement] = {}
        self._parameters: dict[Step, set[str]] = {}

    def begin(self, line: Line) -> None:
        statement = self._statement(line["file"], line["first"], line["last"], line["within"])
        # A statement that raised, where the script caught the error, never ends.
        for serial, step in list(self._running.items()):
            same_level = step.scope == line["scope"] and step.statement.file == statement.file
            if same_level and not step.statement.first <= statement.first <= step.statement.last:
                del self._running[serial]
        outer = next(reversed(self._running.values()), None)
        context = sum((head.code for head in statement.heads), Tokens(()))
        step = self._running[line["begin"]] = Step(statement, line["kind"], line["scope"], outer, context)
        if outer:
            outer.inner.append(step)
        variables = self.history.variables
        unread = set()
        for name in (statement.code + context).variables if step.kind != "entry" else ():
            if (step.scope, name) not in variables and name in line.get("parameters", ()):
                unread.add(name)
            else:
                self._read(step, variables.get((step.scope, name)) or self._outside(step, name))
        self._parameters[step] = unread

    def end(self, line: Line) -> None:
        step = self._running.pop(line["end"], None)
        if step is None:
            return
        self._add_inputs_of_calls(step)
        self._follow_files(step)
        step.order, step.time = len(self.history.steps) + 1, line["time"]
        self.history.steps.append(step)
        # What is not assigned to, such as a loop's variable, was there first.
        for value in sorted(line["values"], key=lambda value: value["target"]):
            place = step.scope if value["local"] else 0, value["name"]
            before = {table.path: table for table in self.history.variables.get(place, ())}
            maker = self._maker(step, value["name"])
            tables = [
                before[found["path"]]
                if not _has_changed(before.get(found["path"]), found, step, value)
                else lineage.add(self.history, value["name"], found, maker, step)
                for found in value["tables"]
            ]
            self.history.variables[place] = tables
            if not value["target"] and not before:
                self._read(step, tables)

    def _follow_files(self, step: Step) -> None:
        """A step that reads a file which an earlier one wrote has the same inputs as that one."""
        code = step.statement.code
        if step.kind != "statement" or not code.file_names:
            return
        if code.has_effect(self.history.language, "write"):
            self._writers |= dict.fromkeys(code.file_names, step)
        elif code.has_effect(self.history.language, "read"):
            step.writers = [self._writers[name] for name in sorted(code.file_names & self._writers.keys())]
            for writer in step.writers:
                step.inputs += [one for one in writer.inputs if one not in step.inputs]

    def _statement(self, file: str, first: int, last: int, within: Iterable[int] = ()) -> Statement:
        if (file, first, last) not in self._statements:
            path, source = self._source(file)
            self.history.sources[path] = source
            heads = tuple(self._statement(file, at, at) for at in within if not first <= at <= last)
            code = Tokens.of("\n".join(source.split("\n")[first - 1 : last]), self.history.language)
            self._statements[file, first, last] = Statement(path, first, last, code, heads)
        return self._statements[file, first, last]

    def _outside(self, step: Step, name: str) -> list[RecordedTable]:
        """A variable of a function around this one, or a global."""
        places = [*((outer.scope, name) for outer in step.outwards()), (0, name)]
        return next(filter(None, map(self.history.variables.get, places)), [])

    def _read(self, step: Step, tables: list[RecordedTable]) -> None:
        are_pieces = piecewise.are_pieces(tables)
        names = (step.statement.code if are_pieces else step.statement.code + step.context).names
        named = [table for table in tables if table.path.rpartition(".")[2] in names]
        if are_pieces and not named:
            _read_through(step, tables[-1].step)
            return
        # A frame is read along with the models or tables that are nested in it.
        for table in [one for one in tables if one in named or not one.path] if named else tables:
            if table not in step.inputs:
                step.inputs.append(table)
                step.context += _tokens_in(table)
                if table.kind == "opaque":  # a grouping, a formula, a model before it is fitted
                    _read_through(step, table.step)

    def _add_inputs_of_calls(self, step: Step) -> None:
        """A step reads what its calls return. In a function, it reads what the caller passed."""
        step.inputs[:0] = _returned_to(step)
        caller = step.caller
        if caller and (self._parameters.pop(step, None) or step.kind == "entry"):
            # R evaluates an argument when it is first used, so a call there may have run in an earlier step.
            earlier = [one for one in caller.inner if one.scope == step.scope and one is not step]
            passed = [table for one in earlier for table in _returned_to(one)[:1]]
            passed += [*_returned_to(caller)[:1], *caller.inputs]
            if caller in self._parameters and self._parameters[caller] and caller.caller:
                passed += caller.caller.inputs
            step.inputs += [table for table in dict.fromkeys(passed) if table not in step.inputs]
            step.context += caller.statement.code + caller.context

    @staticmethod
    def _maker(step: Step, variable: str) -> Step:
        """The step that is responsible for a change which is first seen as this one ends."""
        if step.kind == "entry":
            return step.caller or step
        if step.kind == "loop":
            changing = (one for one in step.inwards() if variable in (table.variable for table in one.tables))
            return [step, *(one for one in changing if one.scope == step.scope)][-1]
        return step


def _read_through(step: Step, earlier: Step) -> None:
    """Give the step the inputs of an earlier step, since that one's output cannot be looked into."""
    step.inputs += [one for one in earlier.inputs if one not in step.inputs]
    step.gathers += [one for one in earlier.outwards() if one.scope == earlier.scope and one.order]


def _returned_to(step: Step) -> list[RecordedTable]:
    """The values of the step's own calls, the last first."""
    inner = [one for one in step.inwards() if one.caller is step]
    return [table for one in reversed(inner) for table in one.tables if table.variable == RETURNED]


def _has_changed(before: RecordedTable | None, found: Line, step: Step, value: Line) -> bool:
    if before is None or before.kind != found["kind"] or value["name"] == RETURNED:
        return True
    if found["kind"] == "opaque":  # by an assignment, or by a method as in scaler.fit(x)
        is_subject = step.statement.code.tokens[:1] == (value["name"],) and not found["path"]
        return step.kind == "statement" and (value["target"] or is_subject)
    return [(column.name, column.vector) for column in before.columns] != found["columns"]


def _tokens_in(table: RecordedTable) -> Tokens:
    """What a variable adds to a statement's code: the names that it holds, or the code that made it."""
    if table.kind == "opaque":
        return table.step.statement.code + table.step.context
    if table.kind != "vector" or table.rows.length > _MOST_NAMES:
        return Tokens(())
    vectors = [column.vector for column in table.columns if column.vector and column.vector.kind == "text"]
    texts = (re.sub(r"[\"\\]", "", text) for vector in vectors for text in vector.labels())
    return Tokens(tuple(f'"{text}"' for text in texts))
