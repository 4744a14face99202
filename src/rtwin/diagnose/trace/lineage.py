"""Where a table came from: its rows, the columns that it only passes on, and the inputs of the rest."""

from collections import defaultdict
from functools import cache
from itertools import chain

from rtwin.diagnose.trace import passed_on, piecewise
from rtwin.diagnose.trace.history import RETURNED, History, RecordedColumn, RecordedTable, Rows, Step, Version
from rtwin.diagnose.trace.log import Line
from rtwin.diagnose.trace.tokens import Tokens
from rtwin.diagnose.trace.vectors import Vector

_DISTINCTIVE_LENGTH = 20  # two longer vectors of equal length almost surely have the same rows
_MOST_SOURCES = 12  # tables that are searched for a column


def add(history: History, variable: str, found: Line, maker: Step, step: Step) -> RecordedTable:
    """The table that was `found` as `step` ended. `maker` is responsible for what is new in it."""
    columns: list[tuple[str, Vector]] = found["columns"]
    sources = _sources(columns, maker, step) if columns else []
    sources = [one for one in sources if not piecewise.has_grown(one, variable, columns[0][1].length, maker)]
    rows = _rows_of(history, found, sources, maker) if columns else Rows(0, maker)
    table = RecordedTable(variable, found["path"], found["kind"], found["labels"], maker, rows)
    maker.tables.append(table)
    if not columns:
        maker.made.append(Version(None, rows, maker, table, variable, maker.statement.code, []))
        table.columns.append(RecordedColumn("", None, maker.made[-1], rows))
        return table
    _add_columns(table, variable, columns, sources, step)
    if rows.step is maker and not rows.uses:
        rows.uses = _Uses(maker.statement.code, step).by("")
    return table


def _add_columns(
    table: RecordedTable,
    variable: str,
    columns: list[tuple[str, Vector]],
    sources: list[RecordedTable],
    step: Step,
) -> None:
    """Give each column its version: that of the source which passed it on, or else a new one."""
    rows, maker = table.rows, table.step
    origins = passed_on.origins(columns, rows, sources)
    names = frozenset(name for name, _ in columns)
    uses_of = cache(lambda code: _Uses(code, step))
    fresh = frozenset(name for (name, _), origin in zip(columns, origins, strict=True) if origin is None)
    by_piece = []
    for at, ((name, vector), version) in enumerate(zip(columns, origins, strict=True)):
        called = name or ("" if at < table.labels else (table.path.rpartition(".")[2] or variable))
        # A group's largest value, say, is found in another column, and yet it was computed.
        is_new = version is None or name not in version.names
        if is_new and (filled := piecewise.filling(table, name, names, step)):
            version = Version(vector, rows, filled.step, table, called, filled.code, filled.uses)
            version.fed_by = filled.fed_by
            filled.step.made.append(version)
            by_piece.append(version)
        elif version is None:
            code = maker.statement.code.about(name, fresh)
            version = Version(vector, rows, maker, table, called, code, uses_of(code).by(name))
            if step.kind == "loop" and maker is not step and table.kind != "frame":
                # The loop ran more often than is recorded. Its recorded runs show how the value came about.
                version.uses += [one for one in _Uses(code, maker).by(name) if one not in version.uses]
            maker.made.append(version)
        version.names.add(called)
        version.name = called if version.name == RETURNED else version.name
        table.columns.append(RecordedColumn(name, vector, version, rows))
        rows.columns[vector] = rows.columns.get(vector) or table.columns[-1]
    _link_siblings([column for column in table.columns if column.version.table is table])
    for version in by_piece:
        _link_earlier(version, table)


def _sources(columns: list[tuple[str, Vector]], maker: Step, step: Step) -> list[RecordedTable]:
    """The tables that these columns may be passed on from."""
    length = columns[0][1].length
    changed_inside = [table for inner in step.inwards() for table in inner.tables if table.kind == "frame"]
    tables = [table for table in (*step.inputs, *changed_inside[::-1]) if table.kind != "opaque"]
    if length > 1:
        tables = [table for table in tables if table.rows.length > 1]
    if maker.statement.code.picks_from_groups:
        names = {name for name, _ in columns}
        tables = [
            table
            for table in tables
            if length > passed_on.MOST_ROWS * table.rows.length
            or names.issuperset(one.name for one in table.columns)
        ]
    return list(dict.fromkeys(tables))[:_MOST_SOURCES]


def _link_siblings(columns: list[RecordedColumn]) -> None:
    """In mutate(a = ..., b = a + 1), b uses the new a."""
    for column in columns:
        version = column.version
        if version.code is not version.step.statement.code:
            version.uses += [one for one in columns if one is not column and version.code.sets(one.name)]


def _link_earlier(version: Version, table: RecordedTable) -> None:
    """In a loop over rows, row["b"] = row["a"] + 1 uses the a that an earlier statement has set."""
    names = version.code.names.union(*(step.statement.code.names for step in version.fed_by))
    version.uses += [
        column
        for column in table.columns
        if column.name in names
        and column.version.table is table
        and column.version.step.order < version.step.order
    ]


def _rows_of(history: History, found: Line, sources: list[RecordedTable], maker: Step) -> Rows:
    vectors = [vector for _, vector in found["columns"]]
    rows = Rows(vectors[0].length, maker, dict.fromkeys(vectors))  # type: ignore[arg-type]
    if found["kind"] == "model" or (rows.length == 1 and len(vectors) == 1):
        return rows
    sources = [table for table in sources if table.kind != "model"]
    alike = [table for table in sources if table.rows.length == rows.length]
    if same := _with_same_rows(history, vectors, alike):
        return same.rows
    row_matches = {one.rows: match for one in sources if (match := rows.match(one.rows))}
    if not row_matches:
        is_bare = alike and (not found["labels"] or rows.length > _DISTINCTIVE_LENGTH)
        return alike[0].rows if is_bare else rows
    rows.parent = max(row_matches, key=lambda parent: len(row_matches[parent]))
    match = row_matches[rows.parent]
    return rows.parent if len(match) == rows.length == rows.parent.length and match.keeps_order else rows


def _with_same_rows(
    history: History, vectors: list[Vector], alike: list[RecordedTable]
) -> RecordedTable | None:
    """A table of equal length that clearly has the same rows: it shares most columns, or this is a vector."""
    for table in alike:
        kept = sum(vector in table.rows.columns and not vector.is_constant for vector in vectors)
        if 2 * kept > min(len(vectors), len(table.columns)):
            return table
    length = vectors[0].length
    if len(vectors) > 1 or not (alike or length > _DISTINCTIVE_LENGTH):
        return None
    earlier = (table for step in reversed(history.steps) for table in step.tables)
    return next((table for table in chain(alike, earlier) if table.rows.length == length), None)


def _inputs(code: Tokens, step: Step) -> list[RecordedTable]:
    """The step's inputs, less those that only its other arguments need."""
    for_others = set(step.statement.code.variables) - set(code.variables)
    opaque = (table for table in step.inputs if table.kind == "opaque" and table.variable in for_others)
    for_others |= {one.variable for table in opaque for one in table.step.inputs} - set(code.variables)
    return [table for table in step.inputs if not table.is_counter and table.variable not in for_others]


class _Uses:
    """The input columns that some code uses. They are indexed once, as it may make thousands of columns."""

    def __init__(self, code: Tokens, step: Step) -> None:
        self._names = (code + step.context).names
        self._prefixes = tuple(
            f"{name}_" for name in step.context.names if len(name) > 2 and name.isidentifier()
        )
        self._uses_all = _uses_unnamed_columns(code)
        self._inputs = [(table, self._named(table), _positions(table)) for table in _inputs(code, step)]

    def by(self, own_name: str) -> list[RecordedColumn]:
        """Those that the code names, and any of the new column's name. If it names none of a table, all."""
        uses = []
        for table, named, positions in self._inputs:
            chosen = sorted({*named, *positions.get(own_name, ())})
            if self._uses_all or table.kind != "frame" or all(at < table.labels for at in chosen):
                uses += table.columns
            else:
                uses += (table.columns[at] for at in chosen)
        return uses

    def _named(self, table: RecordedTable) -> list[int]:
        names = enumerate(column.name for column in table.columns)
        return [at for at, name in names if name in self._names or name.startswith(self._prefixes)]


def _positions(table: RecordedTable) -> dict[str, list[int]]:
    found = defaultdict(list)
    for at, column in enumerate(table.columns):
        found[column.name].append(at)
    return found


def _uses_unnamed_columns(code: Tokens) -> bool:
    """Whether the code uses columns that it does not name, as `y ~ .` and `across(where(...))` do."""
    pairs = set(zip(code.tokens, code.tokens[1:], strict=False))
    return ("~", ".") in pairs or not code.names.isdisjoint(
        ("across", ".SD", "everything", "starts_with", "ends_with", "select_dtypes")
    )
