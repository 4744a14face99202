"""Any of the port's values as tables of stored vectors. This uses only libraries that the port imported."""

from __future__ import annotations

import datetime
import numbers
import os
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .vectors import Vectors, is_a

if TYPE_CHECKING:
    Table = dict[str, Any]

# A value beyond these limits is recorded as opaque.
_MOST_MEMBERS, _MOST_DEPTH = 50, 4
_MOST_MATRIX_COLUMNS = 50  # a wider matrix is one long vector, as in tables.R
# The attributes in which each library keeps a fit's coefficients.
_COEFFICIENTS = {
    "statsmodels": ("params",),
    "linearmodels": ("params",),
    "lifelines": ("params_",),
    "sklearn": ("intercept_", "coef_"),
}
_SCALARS = (str, numbers.Number, datetime.date, datetime.timedelta, os.PathLike, type(None))


def _errors_of_odd_values() -> tuple[type[Exception], ...]:
    """What a library raises for cells that have no order or no number, or for a lazy query that fails."""
    polars = sys.modules.get("polars.exceptions")
    of_polars = (polars.PolarsError,) if hasattr(polars, "PolarsError") else ()  # type: ignore[union-attr]
    return (TypeError, ValueError, ArithmeticError, LookupError, NotImplementedError, OSError, *of_polars)


def _table(path: str, kind: str, columns: list[tuple[str, int]], labels: int = 0) -> list[Table]:
    return [{"path": path, "kind": kind, "labels": labels, "columns": columns}]


def _is_scalar(value: Any) -> bool:
    return isinstance(value, _SCALARS) or is_a(value, "numpy", "generic")


def _are_scalars(values: Iterable[Any]) -> bool:
    """One value of each type is enough to ask."""
    return all(map(_is_scalar, dict(zip(map(type, values), values)).values()))


def _name(label: Any) -> str:
    return "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


class TableMaker:
    def __init__(self, vectors: Vectors, is_port_class: Callable[[type], bool]) -> None:
        self._store, self._is_port_class = vectors.store, is_port_class
        self._collected: tuple[Any, Any] = None, None

    def of(self, value: Any, path: str = "", depth: int = 0) -> list[Table]:
        if value is None or isinstance(value, (ModuleType, type)) or callable(value):
            return []
        try:
            tables = self._plain(value, path) or self._model(value, path) or self._members(value, path, depth)
        except _errors_of_odd_values():  # The port must run on as it would without the recorder.
            tables = []
        return tables or _table(path, "opaque", [])

    def _plain(self, value: Any, path: str) -> list[Table]:
        if _is_scalar(value):
            return _table(path, "vector", [("", self._store([value]))])
        if is_a(value, "pandas", "DataFrame", "Series"):
            return self._pandas(value, path)
        if is_a(value, "polars", "LazyFrame"):
            if self._collected[0] is not value:
                self._collected = value, value.collect()
            value = self._collected[1]
        if is_a(value, "polars", "DataFrame"):
            return _table(path, "frame", [(one.name, self._store(one)) for one in value.get_columns()])
        if is_a(value, "numpy", "ndarray") and value.ndim == 2 and 1 < value.shape[1] <= _MOST_MATRIX_COLUMNS:
            columns = sys.modules["numpy"].asarray(value).T
            return _table(path, "frame", [(str(at + 1), self._store(one)) for at, one in enumerate(columns)])
        if is_a(value, "numpy", "ndarray"):
            return _table(path, "vector", [("", self._store(value.flatten("F")))])
        if is_a(value, "polars", "Series") or is_a(value, "pandas", "Index", "Categorical"):
            return _table(path, "vector", [("", self._store(value))])
        return self._collection(value, path)

    def _collection(self, value: Any, path: str) -> list[Table]:
        if isinstance(value, dict) and value and _are_scalars(value.values()):
            columns = [("", self._store(list(map(_name, value)))), ("", self._store(list(value.values())))]
            return _table(path, "vector", columns, labels=1)
        if not isinstance(value, (list, tuple, set)) or hasattr(value, "_fields"):
            return []
        if _are_scalars(value):
            cells = sorted(value, key=str) if isinstance(value, set) else list(value)
            return _table(path, "vector", [("", self._store(cells))])
        rows = []
        for member in value:
            row = member if type(member) is dict else self._attributes(member)
            if type(member) is tuple and isinstance(value, list):  # as from zip, or a database's cursor
                row = {str(at): cell for at, cell in enumerate(member, start=1)}
            if not (row and _are_scalars(row.values())):
                return []
            rows.append(row)
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [(_name(name), self._store([row.get(name) for row in rows])) for name in names]
        return _table(path, "frame", columns)

    def _attributes(self, value: Any) -> dict[str, Any]:
        """Of a named tuple, or of an object of one of the port's own classes."""
        if hasattr(value, "_fields"):
            return {name: getattr(value, name) for name in value._fields}
        if not self._is_port_class(type(value)):
            return {}
        slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
        return slots or getattr(value, "__dict__", {})

    def _pandas(self, value: Any, path: str) -> list[Table]:
        index = value.index
        numbered = index.nlevels == 1 and index.name is None and index.dtype.kind in "iu"
        levels = [] if numbered else [index.get_level_values(at) for at in range(index.nlevels)]
        labels = [("" if one.name is None else _name(one.name), self._store(one)) for one in levels]
        if value.ndim == 1:
            return _table(path, "vector", [*labels, ("", self._store(value))], len(labels))
        columns = [(_name(name), self._store(one)) for name, one in value.items()]
        return _table(path, "frame", labels + columns, len(labels))

    def _model(self, value: Any, path: str) -> list[Table]:
        """A fitted model is known by its coefficients."""
        numpy = sys.modules.get("numpy")
        library = type(value).__module__.partition(".")[0]
        names = _COEFFICIENTS.get(library, ())
        if not (numpy and names and hasattr(value, names[-1])):
            return []
        coefficients = numpy.concatenate([numpy.ravel(getattr(value, name)) for name in names])
        return _table(path, "model", [("", self._store(coefficients))])

    def _members(self, value: Any, path: str, depth: int) -> list[Table]:
        if isinstance(value, dict):
            members = dict(value)
        elif isinstance(value, (list, tuple)) and not hasattr(value, "_fields"):
            members = dict(enumerate(value, start=1))
        else:
            members = self._attributes(value)
        if len(members) > _MOST_MEMBERS or depth >= _MOST_DEPTH:
            return []
        return [
            table
            for name, member in members.items()
            for table in self.of(member, f"{path}.{_name(name)}", depth + 1)
        ]
