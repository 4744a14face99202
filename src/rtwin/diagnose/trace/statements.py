"""The statements that a trace names, and the listings of both scripts with their marks."""

import re
from itertools import zip_longest
from typing import Literal

from rtwin import settings
from rtwin.diagnose.trace.first_difference import FirstDifference
from rtwin.diagnose.trace.history import History, Statement, Step
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.suspects import Suspect
from rtwin.message import Count, Message, Name
from rtwin.rcode import notebooks
from rtwin.results import confidential, journal
from rtwin.results.journal import SourceLine

Mark = Literal["matched", "first", "downstream"]


def place(statement: Statement) -> Message:
    """As in "port.py:12"."""
    line = _source_line(statement, statement.first, "")
    cell = Message() if line.cell is None else Message(" (cell {})", Count(line.cell))
    return Message("{}:{}{}", line.file, Count(line.line), cell)


def candidates(
    matcher: Matcher, first: FirstDifference
) -> tuple[tuple[SourceLine | None, SourceLine | None], ...]:
    """R's statement and Python's, the likeliest pair first."""
    in_r, in_python = (
        [_quoted(history, suspect) for suspect in suspects]
        for history, suspects in zip(matcher.histories, first.suspects, strict=True)
    )
    return tuple(zip_longest(in_r, in_python))


def _quoted(history: History, suspect: Suspect) -> SourceLine:
    """The statement or, if it is a long one, its line that sets the column."""
    statement, name = suspect.statement, re.escape(suspect.column)
    lines = history.sources[statement.file].split("\n")[statement.first - 1 : statement.last]
    sets = re.compile(rf"""(?<![\w.]){name}["'`]?\s*(:?=(?!=)|:)|alias\(["']{name}["']""")
    at = next((at for at, line in enumerate(lines) if name and sets.search(line)), 0)
    code = " ".join(line.strip() for line in (lines[at : at + 1] if at else lines))
    return _source_line(statement, statement.first + at, "".join(c if c.isprintable() else " " for c in code))


def _source_line(statement: Statement, line: int, code: str) -> SourceLine:
    cell = notebooks.cell_at(statement.file, line) if notebooks.is_notebook(statement.file) else None
    return SourceLine(Name(settings.current().relative(statement.file)), line, code, cell)


def listings(matcher: Matcher, first: FirstDifference | None) -> tuple[journal.Listing, ...]:
    """Every file that ran, R's first, with each statement that made something marked."""
    if confidential.is_on():
        return ()
    found = []
    for side, history in enumerate(matcher.histories):
        marked: dict[Mark, list[Statement]] = {"matched": [], "downstream": [], "first": []}
        for step in history.steps:
            if step.kind == "statement" and (mark := _mark(matcher, step, first)):
                marked[mark].append(step.statement)
        marked["first"] = [first.suspects[side][0].statement] if first else []
        for file, code in history.sources.items():
            marks = {
                line: mark
                for mark, statements in marked.items()
                for statement in statements
                if statement.file == file
                for line in range(statement.first, statement.last + 1)
            }
            is_document = file.suffix.lower() in (".rmd", ".qmd")  # its lines count the prose too
            text = file.read_text(settings.current().encoding, "replace") if is_document else code
            found.append(journal.Listing(settings.current().relative(file), history.language, text, marks))
    return tuple(found)


def _mark(matcher: Matcher, step: Step, first: FirstDifference | None) -> Mark | None:
    """None for a statement that made nothing, or only what the other side has no need of."""
    versions = [version for version in step.made if version.vector]
    unmatched = [version for version in versions if not matcher.is_matched(version)]
    rows = [table.rows for table in step.tables if table.rows.step is step and table.rows.parent]
    if first and not first.affected.isdisjoint(unmatched if versions else rows):
        return "downstream"
    if versions:
        return "matched" if len(unmatched) < len(versions) else None
    right = (
        {table.rows for one in matcher.histories[1 - matcher.side(rows[0])].steps for table in one.tables}
        if rows
        else ()
    )
    return "matched" if any(matcher.same_rows(rows[0], other) for other in right) else None
