"""All the rows of a difference, made only when they are asked for."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.agreement.equal import Floats, Gauge
from rtwin.agreement.forms.columns import Column, Mask

MOST_POINTS = 2000  # a picture of more shows no more

Points = tuple[Floats, Floats, Mask]


class DifferingCells(NamedTuple):
    """A field that differs: R's column and Python's, row by row, and which rows differ."""

    aligned: tuple[Column, Column]
    differs: Mask


class Detail:
    """It reads the values that were compared, so ask before changing those. A pickle holds the answers."""

    def __init__(
        self,
        field: str,
        kind: str,
        rows: Callable[[], pd.DataFrame] | pd.DataFrame,
        points: Callable[[], Points | None] | Points | None = None,
        keys: Callable[[], pd.DataFrame] | pd.DataFrame | None = None,
    ) -> None:
        self.field, self.kind, self._rows, self._points = field, kind, rows, points
        self._keys = keys
        self.cells: DifferingCells | None = None  # not for a known difference, nor after pickling

    def rows(self) -> pd.DataFrame:
        """Every row that differs, with the columns `where`, `r`, `python` and `gap`."""
        if not isinstance(self._rows, pd.DataFrame):
            with np.errstate(all="ignore"):
                self._rows = self._rows()
        return self._rows

    def points(self) -> Points | None:
        """R's numbers, Python's, and which of them differ: a sample of a long field. None for no numbers."""
        if callable(self._points):
            self._points = self._points()
        return self._points

    def keys(self) -> pd.DataFrame | None:
        """The key columns of rows that one side lacks. None for other rows, and where there is no key."""
        if callable(self._keys):
            self._keys = self._keys()
        return self._keys

    def __reduce__(self) -> tuple[Any, ...]:
        return Detail, (self.field, self.kind, self.rows(), self.points(), self.keys())


def of_cells(
    field: str, r: Column, python: Column, where: Callable[[int], str], differs: Mask, gauge: Gauge | None
) -> Detail:
    def rows() -> pd.DataFrame:
        at = np.flatnonzero(differs)
        gap, present = np.full(len(at), np.nan), ~(r.missing | python.missing)[at]
        if gauge is not None and present.any():
            gap[present] = gauge.measure(at[present]).gap
        return _frame(list(map(where, at.tolist())), _values(r.take(at)), _values(python.take(at)), gap)

    def points() -> Points | None:
        if not r.kind == python.kind == "numbers" or "c" in (r.values.dtype.kind, python.values.dtype.kind):
            return None
        sides = r.plain(), python.plain()
        finite = np.isfinite(sides[0]) & np.isfinite(sides[1])
        groups = [np.flatnonzero(finite & among) for among in (differs, ~differs)]
        widest = groups[0][np.argsort(np.abs(sides[0][groups[0]] - sides[1][groups[0]]))[-10:]]
        most = (MOST_POINTS - len(widest)) // 2
        at = np.unique(np.concatenate([widest, *(group[:: len(group) // most + 1] for group in groups)]))
        return (sides[0][at], sides[1][at], differs[at]) if len(at) else None

    return Detail(field, "values", rows, points)


def of_lone_rows(
    field: str, language: str, names: Callable[[], Iterable[str]], keys: Callable[[], pd.DataFrame] | None
) -> Detail:
    def rows() -> pd.DataFrame:
        where = list(names())
        sides = np.full(len(where), "present", dtype=object), np.full(len(where), None)
        return _frame(where, *(sides if language == "R" else sides[::-1]), np.full(len(where), np.nan))

    return Detail(field, "rows", rows, keys=keys)


def _values(column: Column) -> NDArray[Any]:
    if column.kind == "numbers" and column.unread is None and not (column.integer and column.missing.any()):
        return column.values if column.integer else column.plain()
    return np.fromiter(map(column.item, range(len(column))), dtype=object, count=len(column))


def _frame(where: Sequence[str], *columns: NDArray[Any]) -> pd.DataFrame:
    values = {
        name: pd.Series(x, dtype=x.dtype) for name, x in zip(("r", "python", "gap"), columns, strict=True)
    }
    return pd.DataFrame({"where": where, **values})
