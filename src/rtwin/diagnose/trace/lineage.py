"""Where a table came from: which rows it has, which columns it only passes on, and what the others use."""

from itertools import chain

from rtwin.diagnose.trace import piecewise
from rtwin.diagnose.trace.cells import SAME_SIDE, Vector, equal, spread
from rtwin.diagnose.trace.history import RETURNED, Column, History, Rows, Step, Table, Version
from rtwin.diagnose.trace.log import Line
from rtwin.diagnose.trace.pairing import Pairing
from rtwin.diagnose.trace.words import Words

_MOST_ROWS = 0.75  # of a table's rows must come from its parent, for its columns to count as passed on
_TELLING_LENGTH = 20  # two longer vectors of one length are, all but surely, about the same rows
_MOST_SOURCES = 12  # tables that are searched for a column


def add(history: History, variable: str, found: Line, maker: Step, step: Step) -> Table:
    """The table that was `found` as `step` ended. `maker` answers for what is new in it."""
    columns: list[tuple[str, Vector]] = found["columns"]
    sources = _sources(columns, maker, step) if columns else []
    sources = [one for one in sources if not piecewise.has_grown(one, variable, columns[0][1].length, maker)]
    rows = _rows_of(history, found, sources, maker) if columns else Rows(0, maker)
    table = Table(variable, found["path"], found["kind"], found["labels"], maker, rows)
    maker.tables.append(table)
    if not columns:
        maker.made.append(Version(None, rows, maker, table, variable, maker.statement.words, []))
        table.columns.append(Column("", None, maker.made[-1], rows))
        return table
    _add_columns(table, variable, columns, sources, step)
    if rows.step is maker and not rows.uses:
        rows.uses = _uses(maker.statement.words, step, "")
    return table


def _add_columns(
    table: Table, variable: str, columns: list[tuple[str, Vector]], sources: list[Table], step: Step
) -> None:
    """Give each column its version: that of the source which passed it on, or else a new one."""
    rows, maker = table.rows, table.step
    origins = [_origin(name, vector, rows, sources) for name, vector in columns]
    fresh = frozenset(name for (name, _), origin in zip(columns, origins, strict=True) if origin is None)
    by_piece = []
    for at, ((name, vector), version) in enumerate(zip(columns, origins, strict=True)):
        called = name or ("" if at < table.labels else (table.path.rpartition(".")[2] or variable))
        # A group's largest value, say, is found in another column, and yet it was computed.
        is_new = version is None or name not in version.names
        if is_new and (filled := piecewise.filling(table, name, frozenset(dict(columns)), step)):
            version = Version(vector, rows, filled.step, table, called, filled.words, filled.uses)
            version.fed_by = filled.fed_by
            filled.step.made.append(version)
            by_piece.append(version)
        elif version is None:
            words = maker.statement.words.about(name, fresh)
            version = Version(vector, rows, maker, table, called, words, _uses(words, step, name))
            maker.made.append(version)
        version.names.add(called)
        version.name = called if version.name == RETURNED else version.name
        table.columns.append(Column(name, vector, version, rows))
        rows.columns[vector] = rows.columns.get(vector) or table.columns[-1]
    _link_siblings([column for column in table.columns if column.version.table is table])
    for version in by_piece:
        _link_earlier(version, table)


def _sources(columns: list[tuple[str, Vector]], maker: Step, step: Step) -> list[Table]:
    """The tables that these columns may be passed on from."""
    length = columns[0][1].length
    changed_inside = [table for inner in step.inwards() for table in inner.tables if table.kind == "frame"]
    tables = [table for table in (*step.inputs, *changed_inside[::-1]) if table.kind != "opaque"]
    if length > 1:
        tables = [table for table in tables if table.rows.length > 1]
    # Each group's maximum is some row's value, and yet it was computed.
    choices = maker.statement.words.choices
    if "group_by" in choices and not choices.isdisjoint(("min", "max", "first", "last", "median")):
        names = {name for name, _ in columns}
        tables = [
            table
            for table in tables
            if length > _MOST_ROWS * table.rows.length or names.issuperset(one.name for one in table.columns)
        ]
    return list(dict.fromkeys(tables))[:_MOST_SOURCES]


def _link_siblings(columns: list[Column]) -> None:
    """In mutate(a = ..., b = a + 1), b uses the new a."""
    for column in columns:
        version = column.version
        if version.words is not version.step.statement.words:
            version.uses += [one for one in columns if one is not column and version.words.sets(one.name)]


def _link_earlier(version: Version, table: Table) -> None:
    """In a loop over rows, row["b"] = row["a"] + 1 uses the a that an earlier statement has set."""
    names = version.words.names.union(*(step.statement.words.names for step in version.fed_by))
    version.uses += [
        column
        for column in table.columns
        if column.name in names
        and column.version.table is table
        and column.version.step.order < version.step.order
    ]


def _rows_of(history: History, found: Line, sources: list[Table], maker: Step) -> Rows:
    vectors = [vector for _, vector in found["columns"]]
    rows = Rows(vectors[0].length, maker, dict.fromkeys(vectors))  # type: ignore[arg-type]
    if found["kind"] == "model" or (rows.length == 1 and len(vectors) == 1):
        return rows
    sources = [table for table in sources if table.kind != "model"]
    alike = [table for table in sources if table.rows.length == rows.length]
    if same := _plainly_same(history, vectors, alike):
        return same.rows
    pairings = {one.rows: pairing for one in sources if (pairing := rows.pairing(one.rows))}
    if not pairings:
        is_bare = alike and (not found["labels"] or rows.length > _TELLING_LENGTH)
        return alike[0].rows if is_bare else rows
    rows.parent = max(pairings, key=lambda parent: len(pairings[parent]))
    pairing = pairings[rows.parent]
    return rows.parent if len(pairing) == rows.length == rows.parent.length and pairing.keeps_order else rows


def _plainly_same(history: History, vectors: list[Vector], alike: list[Table]) -> Table | None:
    """A table with the same rows, of those as long: most columns are its own, or this is a bare vector."""
    for table in alike:
        kept = sum(vector in table.rows.columns and not vector.is_constant for vector in vectors)
        if 2 * kept > min(len(vectors), len(table.columns)):
            return table
    length = vectors[0].length
    if len(vectors) > 1 or not (alike or length > _TELLING_LENGTH):
        return None
    earlier = (table for step in reversed(history.steps) for table in step.tables)
    return next((table for table in chain(alike, earlier) if table.rows.length == length), None)


def _origin(name: str, vector: Vector, rows: Rows, sources: list[Table]) -> Version | None:
    """The version that this column only passes on, under its old name or a new one."""
    columns = [column for table in sources for column in table.columns]
    columns.sort(key=lambda column: column.name != name)
    may_be_renamed = not vector.is_constant or vector.length == 1
    columns = [column for column in columns if column.name == name or may_be_renamed]
    for column in columns:
        if column.vector is vector:
            return column.version
    for column in columns:
        pairing = rows.pairing(column.rows) if rows.length > 1 or column.rows is rows.parent else None
        least = rows.length * (_MOST_ROWS if column.rows is rows.parent else 1)
        if pairing and column.vector and len(pairing) >= least and is_equal(vector, column.vector, pairing):
            return column.version
    return None


def is_equal(one: Vector, other: Vector, pairing: Pairing, rtol: float = SAME_SIDE) -> bool:
    """Whether the two are equal on all rows that are paired."""
    sample = spread(len(pairing), 32)
    if not equal(one.cells(pairing.ours[sample]), other.cells(pairing.theirs[sample]), rtol).all():
        return False
    # A slice needs no copy.
    ours = slice(None) if len(pairing) == one.length else pairing.ours
    theirs = slice(None) if len(pairing) == other.length and pairing.keeps_order else pairing.theirs
    return bool(equal(one.cells(ours), other.cells(theirs), rtol).all())


def _inputs(words: Words, step: Step) -> list[Table]:
    """The step's inputs, less those that only its other arguments need."""
    for_others = set(step.statement.words.variables) - set(words.variables)
    opaque = (table for table in step.inputs if table.kind == "opaque" and table.variable in for_others)
    for_others |= {one.variable for table in opaque for one in table.step.inputs} - set(words.variables)
    return [table for table in step.inputs if not table.is_counter and table.variable not in for_others]


def _uses(words: Words, step: Step, own_name: str) -> list[Column]:
    """The columns that the words name. Of a table in which they name none, all."""
    names = (words + step.context).names | {own_name}
    inserted = [name for name in step.context.names if len(name) > 2 and name.isidentifier()]
    uses = []
    for table in _inputs(words, step):
        named = [
            column
            for column in table.columns
            if column.name in names or any(column.name.startswith(f"{stem}_") for stem in inserted)
        ]
        takes_all = table.kind != "frame" or all(column in table.columns[: table.labels] for column in named)
        uses += table.columns if takes_all or _has_dot(words) else named
    return uses


def _has_dot(words: Words) -> bool:
    """Whether they stand for columns that they do not name, as `y ~ .` and `across(where(...))` do."""
    pairs = set(zip(words.tokens, words.tokens[1:], strict=False))
    return ("~", ".") in pairs or not words.names.isdisjoint(
        ("across", ".SD", "everything", "starts_with", "ends_with", "select_dtypes")
    )
