"""Which R call a checked value came from, and how to take the same part from another answer of that call.

Values from R are plain Python values with no mark on them, so a value is found among those handed out.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd

MOST_REMEMBERED = 500  # values: those of a module's fixtures must outlast the calls of its tests
MOST_PARTS = 2000  # of one value; past that its members are data, which nobody checks one by one

Step = Callable[[Any], Any]
Steps = tuple[Step, ...]


@dataclass(frozen=True)
class Origin:
    call: Any  # as given to `remember`
    variable: str | None  # of a script; None for the value of the code, or of `then`
    steps: Steps = ()

    def pick(self, whole: Any) -> Any:
        """The same part of another answer. Raises LookupError if that has none."""
        try:
            for step in self.steps:
                whole = step(whole)
        except (AttributeError, TypeError, ValueError) as error:
            raise LookupError(str(error)) from None
        return whole


_remembered: deque[tuple[Any, str | None, Any]] = deque(maxlen=MOST_REMEMBERED)


def remember(call: Any, variable: str | None, value: Any) -> None:
    """Note a value as it is handed to the user. That keeps it alive, so do it only if it may be sought."""
    _remembered.append((call, variable, value))


def find(value: Any) -> Origin | None:
    """The latest call that gave this very object, or else one that gave its equal."""
    latest_first = list(_remembered)[::-1]
    for steps_to in (_if_identical, _if_equal):
        for call, variable, whole in latest_first:
            for steps, part in _parts(whole):
                if (last := steps_to(part, value)) is not None:
                    return Origin(call, variable, (*steps, *last))
    return None


def _parts(whole: Any) -> Iterator[tuple[Steps, Any]]:
    """The value, then its members, then theirs."""
    waiting: deque[tuple[Steps, Any]] = deque([((), whole)])
    for _ in range(MOST_PARTS):
        if not waiting:
            return
        steps, part = waiting.popleft()
        yield steps, part
        waiting.extend(((*steps, step), step(part)) for step in _members(part))


def _members(part: Any) -> list[Step]:
    if isinstance(part, Mapping | pd.DataFrame):
        return [itemgetter(name) for name in list(part)[:MOST_PARTS] if _is_single(part, name)]
    if isinstance(part, pd.Series) and not isinstance(part.index, pd.RangeIndex) and part.index.is_unique:
        return [_labelled(label) for label in part.index[:100]]
    if isinstance(part, list):
        return [itemgetter(at) for at in range(min(len(part), 100))]
    return []


def _is_single(part: Any, name: Any) -> bool:
    return isinstance(part, Mapping) or isinstance(part[name], pd.Series)


def _labelled(label: Any) -> Step:
    return lambda series: series.loc[label]


def _if_identical(part: Any, value: Any) -> Steps | None:
    # Python shares one object among all uses of a small number or a short text.
    return () if part is value and not isinstance(value, int | str) else None


def _if_equal(part: Any, value: Any) -> Steps | None:
    for steps in _ways(part, value):
        try:
            if _equal(Origin(None, None, steps).pick(part), value):
                return steps
        except LookupError:
            continue
    return None


def _ways(part: Any, value: Any) -> Iterator[Steps]:
    """What people do to a result before they check it: choose columns and rows, set an index, drop labels."""
    yield ()
    if isinstance(value, pd.Series | pd.DataFrame) and isinstance(part, pd.Series | pd.DataFrame):
        yield from _selections(part, value)
    elif isinstance(value, np.ndarray | list) and isinstance(part, pd.Series | pd.DataFrame | np.ndarray):
        yield (np.asarray,)
        yield (np.asarray, np.ravel)
        yield (np.asarray, np.transpose)
        if isinstance(part, np.ndarray):
            yield (itemgetter(slice(len(value))),)


def _selections(part: pd.Series | pd.DataFrame, value: pd.Series | pd.DataFrame) -> Iterator[Steps]:
    steps: Steps = ()
    if isinstance(part, pd.DataFrame):
        if all(name in part.columns for name in value.index.names):
            steps = (methodcaller("set_index", list(value.index.names)),)
        steps += (itemgetter(value.name if isinstance(value, pd.Series) else list(value.columns)),)
    yield steps
    yield (*steps, methodcaller("dropna"))
    yield (*steps, _labelled(value.index))
    if isinstance(part, pd.DataFrame) and isinstance(value.index, pd.RangeIndex):
        for name in part.columns[:20]:
            yield (methodcaller("sort_values", name, ignore_index=True), *steps)


def _equal(one: Any, other: Any) -> bool:
    if isinstance(other, pd.Series | pd.DataFrame):
        return type(one) is type(other) and bool(one.equals(other))
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray | list):
        other = np.asarray(other, dtype=object) if isinstance(other, list) else other
        if one.shape != other.shape:
            return False
        missing = pd.isna(one)
        return bool((missing == pd.isna(other)).all() and (one[~missing] == other[~missing]).all())
    if pd.api.types.is_scalar(one) and pd.api.types.is_scalar(other):
        if pd.isna(one) or pd.isna(other):
            return bool(pd.isna(one) and pd.isna(other))
        return bool(one == other)
    return False
