"""Which columns of a new table were only passed on from its inputs, and not computed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rtwin.diagnose.trace.equal_vectors import candidates, is_equal
from rtwin.diagnose.trace.history import RecordedColumn, RecordedTable, Rows, Version
from rtwin.diagnose.trace.row_match import RowMatch
from rtwin.diagnose.trace.vectors import Vector

MOST_ROWS = 0.75  # of a table's rows must come from its parent, for its columns to count as passed on


def origins(
    columns: Sequence[tuple[str, Vector]], rows: Rows, sources: list[RecordedTable]
) -> list[Version | None]:
    """For each column, the version that it passes on under its old name or a new one. None if it is new."""
    by_vector: dict[Vector | None, list[RecordedColumn]] = defaultdict(list)
    for table in sources:
        for column in table.columns:
            by_vector[column.vector].append(column)
    same = (next(_in_order(name, vector, by_vector[vector]), None) for name, vector in columns)
    found = [column.version if column else None for column in same]

    # A filter or a sort makes another vector, with the same cells on the rows that it keeps.
    rest = [at for at, version in enumerate(found) if version is None]
    vectors = [columns[at][1] for at in rest]
    possible: dict[int, list[RecordedColumn]] = defaultdict(list)
    matches: dict[Rows, RowMatch] = {}
    for table in sources if rest else ():
        if match := _match(rows, table.rows):
            matches[table.rows] = match
            held = [column.vector for column in table.columns if column.vector]
            for at, positions in zip(rest, candidates(vectors, held, match), strict=True):
                possible[at] += (table.columns[position] for position in positions)
    for at, others in possible.items():
        name, vector = columns[at]
        for other in _in_order(name, vector, others):
            if other.vector and is_equal(vector, other.vector, matches[other.rows]):
                found[at] = other.version
                break
    return found


def _match(rows: Rows, source: Rows) -> RowMatch | None:
    """None unless the source has enough of these rows."""
    is_parent = source is rows.parent
    match = rows.match(source) if rows.length > 1 or is_parent else None
    return match if match and len(match) >= rows.length * (MOST_ROWS if is_parent else 1) else None


def _in_order(name: str, vector: Vector, others: list[RecordedColumn]) -> Iterator[RecordedColumn]:
    """Those of the same name first. A constant equals others by chance, so it must keep its name."""
    yield from (other for other in others if other.name == name)
    if others and (vector.length == 1 or not vector.is_constant):
        yield from (other for other in others if other.name != name)
