"""A Parquet or Feather file to edit. It is written again, with the same schema."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from rtwin.search.candidates import Cell, InputVector, Kind
from rtwin.search.edits import Edit
from rtwin.search.inputs.table import MOST_ROWS, InputTable, copies_of_rows


class ArrowFile(InputTable):
    def __init__(self, path: Path) -> None:
        from pyarrow import feather, parquet

        self.path = path
        is_parquet = path.suffix.lower() in (".parquet", ".pq")
        self._table = parquet.read_table(path) if is_parquet else feather.read_table(path, memory_map=False)
        self._write = parquet.write_table if is_parquet else feather.write_feather
        self._top = self._table.slice(0, MOST_ROWS)
        self.can_drop_levels = len(self._table) <= MOST_ROWS
        self.columns = [self._vector(field, self._top[at]) for at, field in enumerate(self._table.schema)]

    def edited(self, edits: Sequence[Edit]) -> bytes:
        top = self._top
        for at in {edit.column for edit in edits if edit.action == "set"}:
            field, cells = top.field(at), top[at].to_pylist()
            for edit in edits:
                if edit.action == "set" and edit.column == at:
                    cells[edit.row] = _fitted(edit.value, field.type, cells[edit.row])
            top = top.set_column(at, field, pa.array(cells, field.type))
        copies = copies_of_rows(self.columns, edits)
        top = top.take(
            pa.array([row for row in range(len(top)) for _ in range(copies.get(row, 1))], pa.int64())
        )
        stream = io.BytesIO()
        self._write(pa.concat_tables([top, self._table.slice(MOST_ROWS)]), stream)
        return stream.getvalue()

    @staticmethod
    def _vector(field: pa.Field, cells: pa.ChunkedArray) -> InputVector:
        tests: dict[Kind, bool] = {
            "integer": pa.types.is_integer(field.type),
            "number": pa.types.is_floating(field.type),
            "text": field.type in (pa.string(), pa.large_string()),
            "date": pa.types.is_date32(field.type),
            "logical": pa.types.is_boolean(field.type),
        }
        kind: Kind = next((kind for kind, holds in tests.items() if holds and field.nullable), "other")
        if kind == "other":
            return InputVector(field.name, kind, (None,) * len(cells))
        typed = cells.cast(pa.float64(), safe=False) if kind in ("integer", "number") else cells
        return InputVector(field.name, kind, tuple(typed.to_pylist()))


def _fitted(value: Cell, arrow_type: pa.DataType, old: Any) -> Any:
    """The value for a column of this type. One that the type cannot hold leaves the old value."""
    if not isinstance(value, float) or not pa.types.is_integer(arrow_type):
        return value
    try:
        return pa.scalar(int(value), arrow_type).as_py()
    except (OverflowError, pa.ArrowException):
        return old
