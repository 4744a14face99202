"""Whatever has named members, as a mapping: a dict, a labelled Series, a frame or a result object."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rtwin.agreement.forms.columns import objects_of
from rtwin.agreement.forms.grid import Grid, as_grid, is_list, is_numbered


@dataclass(frozen=True)
class Attributes(Mapping[str, Any]):
    """A result object as a mapping. Attributes are read only when asked for: some are costly, or raise."""

    source: Any
    names: tuple[str, ...]

    def __getitem__(self, name: str) -> Any:
        return getattr(self.source, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def declared(self) -> set[str]:
        """The attributes that hold its data, as against its methods and properties."""
        if dataclasses.is_dataclass(self.source):
            return {field.name for field in dataclasses.fields(self.source)}
        return {*getattr(self.source, "_fields", ()), *getattr(self.source, "__dict__", ())}


def as_record(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, pd.Series):
        if is_numbered(value.index):
            return None
        record = dict(zip(value.index.tolist(), value.tolist(), strict=True))
        return record if len(record) == len(value) else None
    if isinstance(value, pd.DataFrame):
        return dict(value.items()) if value.columns.is_unique else None
    if hasattr(value, "_fields") or not (is_list(value) or as_grid(value) is not None or callable(value)):
        return Attributes(value, tuple(name for name in dir(value) if not name.startswith("_")))
    return None


def as_series(record: Mapping[Any, Any]) -> pd.Series:
    return pd.Series(objects_of(list(record.values())), pd.Index(objects_of(list(record))), dtype=object)


def as_frame(value: Any, other: Any) -> Any:
    """Beside a frame, a dict of columns or a list of dicts is one too, and can have a key."""
    if isinstance(other, pd.DataFrame) and are_rows(value):
        return frame_of_rows(value)
    if not (isinstance(other, pd.DataFrame) and isinstance(value, Mapping) and value):
        return value
    columns = _as_columns(value)
    if columns is None:
        return value
    labelled = [grid.rows for grid in columns if grid.rows is not None and not is_numbered(grid.rows)]
    if not all(rows.equals(labelled[0]) for rows in labelled):
        return value
    arrays = (grid.arrays[0] if grid.block is None else grid.block for grid in columns)
    frame = pd.DataFrame({at: pd.Series(array, copy=False) for at, array in enumerate(arrays)}, copy=False)
    frame.columns = pd.Index(objects_of(list(value)), dtype=object)
    return frame.set_axis(labelled[0]) if labelled else frame


def are_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def frame_of_rows(rows: list[dict[Any, Any]]) -> pd.DataFrame:
    """Each cell keeps its type, and one that a row lacks is missing."""
    return pd.DataFrame(rows, dtype=object)


def _as_columns(record: Mapping[Any, Any]) -> list[Grid] | None:
    """None unless every member is a vector, and all have one length."""
    grids = [as_grid(column) for column in record.values()]
    columns = [grid for grid in grids if grid is not None and len(grid.shape) == 1 and not grid.unordered]
    return columns if len(columns) == len(grids) and len({grid.length for grid in columns}) == 1 else None
