"""Which R call a checked value came from, and how to take the same part from another answer of that call.

Values from R are plain Python values that carry no mark, so a value is looked up among those handed out.
It is found if it is one of them, a member of one, or a selection that its own labels describe.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

MOST_REMEMBERED = 500  # values: those of a module's fixtures must outlast the calls of its tests
MOST_PARTS = 2000  # of one value; past that its members are data, which nobody checks one by one
MOST_ELEMENTS = 100  # of a list or a labelled vector, for the same reason

Keys = tuple[Any, ...]  # the keys that lead from a value to one of its members


@dataclass(frozen=True, eq=False)
class Origin:
    call: Any  # as given to `remember`
    variable: str | None  # of a script; None for the value of the code, or of `then`
    path: Keys
    selection: Any = None  # the checked value, if its labels or its type select from the member
    has_all_rows: bool = True

    def pick(self, whole: Any) -> Any:
        """The same part of another answer. Raises LookupError if that has none."""
        try:
            for key in self.path:
                whole = _member(whole, key)
            return whole if self.selection is None else _selected(whole, self.selection, self.has_all_rows)
        except (AttributeError, TypeError, ValueError) as error:
            raise LookupError(str(error)) from None


_remembered: deque[tuple[Any, str | None, Any]] = deque(maxlen=MOST_REMEMBERED)


def remember(call: Any, variable: str | None, value: Any) -> None:
    """Note a value as it is handed to the user. That keeps it alive, so do it only if it may be needed."""
    _remembered.append((call, variable, value))


def find(value: Any) -> Origin | None:
    """The latest call that gave this very object, or else one that holds a copy of it."""
    latest_first = list(_remembered)[::-1]
    # Python shares one object among all uses of a small number or a short text.
    for call, variable, whole in () if isinstance(value, int | str) else latest_first:
        for path, part in _parts(whole):
            if part is value:
                return Origin(call, variable, path)
    for call, variable, whole in latest_first:
        for path, part in _parts(whole):
            has_all_rows = not isinstance(part, pd.Series | pd.DataFrame) or _has_rows_of(part, value)
            try:
                if _is_copy(Origin(call, variable, (), value, has_all_rows).pick(part), value):
                    return Origin(call, variable, path, value, has_all_rows)
            except LookupError:
                continue
    return None


def _parts(whole: Any) -> Iterator[tuple[Keys, Any]]:
    """The value and its nested members, breadth first."""
    waiting: deque[tuple[Keys, Any]] = deque([((), whole)])
    for _ in range(MOST_PARTS):
        if not waiting:
            return
        path, part = waiting.popleft()
        yield path, part
        waiting.extend(((*path, key), _member(part, key)) for key in _keys(part))


def _keys(part: Any) -> list[Any]:
    if isinstance(part, Mapping) or (isinstance(part, pd.DataFrame) and part.columns.is_unique):
        return list(islice(part, MOST_PARTS))
    if isinstance(part, pd.Series) and not isinstance(part.index, pd.RangeIndex) and part.index.is_unique:
        return list(part.index[:MOST_ELEMENTS])
    return list(range(min(len(part), MOST_ELEMENTS))) if isinstance(part, list) else []


def _member(part: Any, key: Any) -> Any:
    return part.loc[key] if isinstance(part, pd.Series) else part[key]


def _has_rows_of(part: pd.Series | pd.DataFrame, value: Any) -> bool:
    return not isinstance(value, pd.Series | pd.DataFrame) or _indexed_like(part, value).index.equals(
        value.index
    )


def _indexed_like(
    part: pd.Series | pd.DataFrame, value: pd.Series | pd.DataFrame
) -> pd.Series | pd.DataFrame:
    names = list(value.index.names)
    return (
        part.set_index(names) if isinstance(part, pd.DataFrame) and set(names) <= set(part.columns) else part
    )


def _selected(part: Any, like: Any, has_all_rows: bool) -> Any:
    """The part with the index, the columns and the rows that `like` has; or as an array, if that is one."""
    if isinstance(like, np.ndarray | list) and isinstance(part, pd.Series | pd.DataFrame | np.ndarray):
        return np.asarray(part)
    if not (isinstance(like, pd.Series | pd.DataFrame) and isinstance(part, pd.Series | pd.DataFrame)):
        return part
    part = _indexed_like(part, like)
    if isinstance(part, pd.DataFrame):
        part = part[like.name if isinstance(like, pd.Series) else list(like.columns)]
    return part if has_all_rows else part.loc[like.index]


def _is_copy(part: Any, value: Any) -> bool:
    """Whether the two hold the very same cells. This finds a value, and gives no verdict."""
    if isinstance(value, pd.Series | pd.DataFrame):
        return type(part) is type(value) and bool(part.equals(value))
    if isinstance(part, np.ndarray) and isinstance(value, np.ndarray | list):
        value = np.asarray(value, dtype=object) if isinstance(value, list) else value
    elif pd.api.types.is_scalar(part) and pd.api.types.is_scalar(value):
        part, value = np.array([part], dtype=object), np.array([value], dtype=object)
    else:
        return False
    if part.shape != value.shape:
        return False
    missing = pd.isna(part)
    return bool((missing == pd.isna(value)).all() and (part[~missing] == value[~missing]).all())
