"""What the trace found, as the notes and listings of a check."""

import re
from itertools import zip_longest
from typing import Literal

from rtwin import settings
from rtwin.diagnose.trace.first_difference import FirstDifference
from rtwin.diagnose.trace.history import History, Statement, Step
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.suspects import Suspect
from rtwin.rcode import notebooks
from rtwin.results import confidential, journal

Mark = Literal["matched", "first", "downstream"]

_WIDTH = 116  # of a note, which is shown indented


def place(statement: Statement, line: int | None = None) -> str:
    line = line or statement.first
    cell = (
        f" (cell {notebooks.cell_at(statement.file, line)})" if notebooks.is_notebook(statement.file) else ""
    )
    return f"{settings.current().relative(statement.file)}:{line}{cell}"


def named(matcher: Matcher, cause: FirstDifference) -> list[str]:
    """The statements, R's above Python's, the likeliest pair first."""
    rows = []
    for rank, pair in enumerate(zip_longest(*cause.suspects)):
        present = [_quoted(history, one) for history, one in zip(matcher.histories, pair, strict=True) if one]
        titles = ("or else" if rank else "first at", "")
        rows += [(title, *quoted) for title, quoted in zip(titles, present, strict=False)]
    width = max(len(where) for _, where, _ in rows)
    notes = [
        f"{title:<8}  {where:<{width}}  {confidential.data(code, '')}".rstrip() for title, where, code in rows
    ]
    return [note if len(note) <= _WIDTH else f"{note[: _WIDTH - 4]} ..." for note in notes]


def _quoted(history: History, suspect: Suspect) -> tuple[str, str]:
    """Where the statement is, and its code. In a long one, that starts at the line which sets the column."""
    statement, name = suspect.statement, re.escape(suspect.column)
    lines = history.sources[statement.file].split("\n")[statement.first - 1 : statement.last]
    sets = re.compile(rf"""(?<![\w.]){name}["'`]?\s*(:?=(?!=)|:)|alias\(["']{name}["']""")
    at = next((at for at, line in enumerate(lines) if name and sets.search(line)), 0)
    code = " ".join(line.strip() for line in (lines[at : at + 1] if at else lines))
    return place(statement, statement.first + at), "".join(c if c.isprintable() else " " for c in code)


def listings(matcher: Matcher, cause: FirstDifference | None) -> tuple[journal.Listing, ...]:
    """Every file that ran, R's first, with each statement that made something marked."""
    if confidential.is_on():
        return ()
    found = []
    for side, history in enumerate(matcher.histories):
        marked: dict[Mark, list[Statement]] = {"matched": [], "downstream": [], "first": []}
        for step in history.steps:
            if step.kind == "statement" and (mark := _mark(matcher, step, cause)):
                marked[mark].append(step.statement)
        marked["first"] = [cause.suspects[side][0].statement] if cause else []
        for file, code in history.sources.items():
            marks = {
                line: mark
                for mark, statements in marked.items()
                for statement in statements
                if statement.file == file
                for line in range(statement.first, statement.last + 1)
            }
            is_document = side == 0 and file.suffix.lower() != ".r"
            text = file.read_text(settings.current().encoding, "replace") if is_document else code
            found.append(
                journal.Listing(settings.current().relative(file), ("r", "python")[side], text, marks)
            )
    return tuple(found)


def _mark(matcher: Matcher, step: Step, cause: FirstDifference | None) -> Mark | None:
    """None for a statement that made nothing, or only what the other side has no need of."""
    versions = [version for version in step.made if version.vector]
    unmatched = [version for version in versions if not matcher.is_matched(version)]
    rows = [table.rows for table in step.tables if table.rows.step is step and table.rows.parent]
    if cause and not cause.affected.isdisjoint(unmatched if versions else rows):
        return "downstream"
    if versions:
        return "matched" if len(unmatched) < len(versions) else None
    right = (
        {table.rows for one in matcher.histories[1 - matcher.side(rows[0])].steps for table in one.tables}
        if rows
        else ()
    )
    return "matched" if any(matcher.same_rows(rows[0], other) for other in right) else None
