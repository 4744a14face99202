"""The statements that may be at fault where two counterparts differ."""

from dataclasses import dataclass

from rtwin.diagnose.trace.divergence import Divergence, upstream
from rtwin.diagnose.trace.history import Rows, Statement, Step, Version
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.tokens import ACROSS_ROWS, Tokens, family

# The weight of a statement before its text is looked at.
MADE_IT, _FED_IT, _UNLIKELY = 1.0, 0.8, -1.0


@dataclass(frozen=True, eq=False)
class Suspect:
    statement: Statement
    code: Tokens  # the part of it that matters
    weight: float
    column: str = ""  # that it made
    is_constant: bool = False  # it only assigns a literal


def group_at(matcher: Matcher, divergence: Divergence, side: int) -> list[Suspect]:
    """The step that made this side's value, and those that fed it with what the other side lacks."""
    made = divergence.sides[side]
    if divergence.kind == "order":
        return _sorts(divergence.rows(side))
    group = [_suspect(made, MADE_IT)]
    steps = [made.step]
    doubtful = [version for version in upstream(matcher, made).suspects if not matcher.is_matched(version)]
    doubtful = [version for version in doubtful if not _only_makes_room(version, [made, *doubtful])]
    for version in doubtful:
        is_likely = (version.uses or _is_constant(version)) and version not in matcher.likely_right
        group.append(_suspect(version, _FED_IT if is_likely else _UNLIKELY))
        steps += [version.step] if version.uses else []
    fed_by = [step for one in (made, *doubtful) if isinstance(one, Version) for step in one.fed_by]
    fed_by = [step for step in fed_by if not any(map(matcher.is_matched, step.made))]
    inner = fed_by + _cell_by_cell(steps + fed_by)
    conditions = _conditions(steps + inner)
    unseen = _unseen(matcher, steps, side)
    if isinstance(made, Version) and made.code.choices.isdisjoint(ACROSS_ROWS):
        # A filter cannot change a value that is computed from its own row alone.
        unseen = [step for step in unseen if not _is_idle_filter(step)]
    others = _idle(matcher, made) + _arranging(made) + inner + unseen
    statements = [*(step.statement for step in others), *conditions]
    constants = [_suspect(version, _FED_IT) for version in _constants(matcher, inner)]
    group += constants + [Suspect(one, one.code, _FED_IT) for one in statements]
    return [group[0], *(one for one in group[1:] if one.statement not in matcher.alike_in_every_run)]


def _only_makes_room(version: Version, others: list[Version | Rows]) -> bool:
    """Whether it is a blank vector, such as numeric(n), that one of the others fills."""
    if version.table.kind != "vector" or version.rows.length < 2 or not version.vector:
        return False
    return version.vector.is_constant and any(
        isinstance(one, Version) and one is not version and one.table.variable == version.table.variable
        for one in others
    )


def _unseen(matcher: Matcher, steps: list[Step], side: int) -> list[Step]:
    """Steps that prepared these steps' inputs, and left no new value in the log.

    One wrote its result straight to a file, or was a filter that happened to keep every row.
    """
    makers = [table.step for step in steps for table in step.inputs if table.kind == "frame"]
    found = [writer for step in steps + makers for writer in step.writers]
    found += [step for step in makers if _is_idle_filter(step)]
    history = matcher.histories[side].steps
    for step in dict.fromkeys(steps):
        for table in step.inputs:
            between = history[table.step.order : step.order - 1] if table.kind == "frame" else []
            found += [one for one in between if not one.tables and one.statement.code.defines(table.variable)]
    return found


def _is_idle_filter(step: Step) -> bool:
    """Whether the step has a comparison, and yet only passed on its input's rows and columns."""
    compares = any(family(choice) == "comparison" for choice in step.statement.code.choices)
    keeps_rows = all(table.rows.step is not step for table in step.tables)
    return step.kind == "statement" and compares and keeps_rows and not step.made


def _conditions(steps: list[Step]) -> list[Statement]:
    """The `if` and `elif` that these steps stand under."""
    heads = (head for step in steps for head in step.statement.heads)
    return [head for head in heads if not {"if", "elif"}.isdisjoint(head.code.tokens)]


def _arranging(made: Version | Rows) -> list[Step]:
    """Steps that computed nothing for it, and yet affect it: they chose its columns, or sorted its rows."""
    code = made.step.statement.code
    taken_whole = [
        table
        for table in made.step.inputs
        if table.kind == "frame" and code.names.isdisjoint(column.name for column in table.columns)
    ]
    is_model = isinstance(made, Version) and made.table.kind == "model"
    steps = [table.step for table in taken_whole if is_model]
    if "first" in code.choices and "arrange" not in code.choices:
        steps += [use.rows.step for use in made.uses[:1] if "arrange" in use.rows.step.statement.code.choices]
    return steps


def _cell_by_cell(steps: list[Step]) -> list[Step]:
    """The steps of functions that these apply to one cell at a time. They make no column of their own."""
    called = [one for step in steps for one in step.inwards() if one.scope != step.scope]
    return [
        one for one in called if one.kind != "entry" and all(table.rows.length == 1 for table in one.tables)
    ]


def _constants(matcher: Matcher, steps: list[Step]) -> list[Version]:
    """The global constants that these steps read, and that the other side lacks."""
    read = (column.version for step in steps for table in step.inputs for column in table.columns)
    return [
        one
        for one in read
        if not (one.step.scope or one.uses or matcher.is_matched(one)) and _is_constant(one)
    ]


def _idle(matcher: Matcher, made: Version | Rows) -> list[Step]:
    """The later steps that set this column, and left it as it was."""
    idle = []
    for step in matcher.histories[matcher.side(made)].steps[made.step.order :]:
        code = step.statement.code
        names = {column.name for table in step.inputs for column in table.columns if column.version is made}
        if code.assigns and not (step.tables or step.inner or names.isdisjoint(code.names)):
            idle.append(step)
    return idle


def _is_constant(version: Version) -> bool:
    """Whether the value is a literal in the statement, as opposed to reading a file."""
    return not any("read" in name or "scan" in name or "load" in name for name in version.code.tokens)


def _suspect(made: Version | Rows, weight: float) -> Suspect:
    if isinstance(made, Rows):
        return Suspect(made.step.statement, made.step.statement.code, weight)
    return Suspect(made.step.statement, made.code, weight, made.name, not made.uses and _is_constant(made))


def _sorts(rows: Rows) -> list[Suspect]:
    """The steps that put the rows in their order, the last first."""
    moved = [one for one in rows.ancestry() if not (one.parent and _keeps_order(one, one.parent))]
    moved.sort(key=lambda one: "arrange" not in one.step.statement.code.choices)
    return [_suspect(one, 10 * MADE_IT / (1 + at)) for at, one in enumerate(moved[:2])]


def _keeps_order(rows: Rows, parent: Rows) -> bool:
    match = rows.match(parent)
    return match is not None and match.keeps_order
