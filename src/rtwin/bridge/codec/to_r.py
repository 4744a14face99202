"""Python's values as R's. docs/values.md has the table."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.bridge.codec import times
from rtwin.bridge.codec.nodes import MAX_DEPTH, NA_INTEGER, NULL, Node, Refusal, text, vector
from rtwin.bridge.codec.to_python import RList
from rtwin.bridge.codec.to_r_vectors import from_array, from_scalars, kind_of, labels
from rtwin.values import RModel, ROpaque
from rtwin.values.arrow import as_pandas

_ARRAYS = (np.ndarray, pd.DataFrame, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


@dataclass(frozen=True)
class _Room:
    """The levels of nesting and the bytes that a value may still use. All its parts share the bytes."""

    levels: int
    take: Callable[[int], None]

    def deeper(self) -> "_Room":
        if not self.levels:
            raise Refusal(f"it is nested more than {MAX_DEPTH} levels deep, or holds itself")
        return _Room(self.levels - 1, self.take)


def convert(value: Any, most_mb: float = math.inf) -> Node:
    """Raises Refusal. A value that is sure to pass `most_mb` is refused before it is laid out in memory."""
    taken = 0

    def take(size: int) -> None:
        nonlocal taken
        taken += size
        if taken > most_mb * 1e6:
            raise too_large(most_mb)

    return _convert(value, _Room(MAX_DEPTH, take))


def too_large(most_mb: float) -> Refusal:
    return Refusal(f"the inputs pass the limit of {most_mb:g} MB (max-value-mb)")


def _least_bytes(value: Any) -> int:
    """No cell of R's takes under 4 bytes. In Python, those of a range or a sparse array take none."""
    if isinstance(value, range):
        return 4 * max(0, (value.stop - value.start) // value.step)
    return 4 * int(value.size) if isinstance(value, _ARRAYS) else 0


def _convert(value: Any, room: _Room) -> Node:
    value = as_pandas(value)
    room.take(_least_bytes(value))
    if value is None:
        return NULL
    if value is pd.NA or kind_of(type(value)):
        return _vector(_objects([value]), room)
    if isinstance(value, pd.DataFrame):
        return _matrix(value, room) if _was_matrix(value) else _frame(value, room)
    if isinstance(value, pd.Series):
        return _series(value, room)
    if isinstance(value, np.ndarray):
        flat = _vector(
            np.ravel(np.asarray(value) if isinstance(value, np.matrix) else value, order="F"), room
        )
        return flat.having({"dim": vector("integer", value.shape)}) if value.ndim > 1 else flat
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray) and not isinstance(
        value, pd.MultiIndex
    ):
        return _vector(value.array if isinstance(value, pd.Index) else value, room)
    return _other(value, room)


def _other(value: Any, room: _Room) -> Node:
    """A value that is neither a scalar nor an array."""
    if isinstance(value, bytes | bytearray):
        return Node("raw", np.frombuffer(value, "u1"))
    if isinstance(value, os.PathLike):
        return _convert(os.fspath(value), room)
    if isinstance(value, range):
        return _vector(np.arange(value.start, value.stop, value.step), room)
    if isinstance(value, RModel) and value.members:
        value = value.members
    if isinstance(value, ROpaque | RModel):
        raise Refusal(
            f"{'it is not data' if isinstance(value, ROpaque) else 'models travel one way'}. "
            'Use it in the R that made it: r.script(path, then="p <- predict(fit, new)")'
        )
    if isinstance(value, Mapping):
        return _named(list(value.items()), room)
    if isinstance(value, list | tuple):
        return _sequence(value, room)
    raise Refusal(f"R has nothing like a {type(value).__name__}. Pass numbers, text, arrays, frames or dicts")


def _objects(values: Any) -> np.ndarray:
    return np.fromiter(values, object, len(values))


def _list(items: Iterable[tuple[Any, Any]], room: _Room) -> Node:
    elements = []
    for key, value in items:
        try:
            elements.append(_convert(value, room.deeper()))
        except Refusal as refusal:
            raise refusal.within(f"[{key!r}]") from None
    return Node("list", elements)


def _named(pairs: Any, room: _Room) -> Node:
    names = pd.Index([name for name, _ in pairs], dtype=object, tupleize_cols=False)
    return _list(pairs, room).having({"names": labels(names)})


def _sequence(values: Any, room: _Room) -> Node:
    if values and all(
        type(one) is tuple and len(one) == 2 and isinstance(one[0], str | None) for one in values
    ):
        return _named(values, room)
    if isinstance(values, RList) or not values:
        return _list(enumerate(values), room)
    return _vector(_objects(values), room)


def _vector(values: Any, room: _Room) -> Node:
    return from_array(values) or _list(enumerate(values), room)


def _is_positional(index: pd.Index) -> bool:
    return index.name is None and index.dtype.kind in "iu" and not index.hasnans


def _series(series: pd.Series, room: _Room) -> Node:
    index, kept = series.index, series.attrs.get("r", {})
    if _is_positional(index) and not index.is_monotonic_increasing and "dim" not in kept:
        # Once reordered, the values no longer fit a dist's Labels or a time series' tsp.
        kept = {name: kept[name] for name in kept.keys() & {"units"}}
    if isinstance(index, pd.MultiIndex):
        axes = [index.unique(level) for level in range(index.nlevels)]
        shape = [len(axis) for axis in axes]
        if np.prod(shape) != len(index) or index.has_duplicates:
            raise Refusal("its MultiIndex does not fill an array. Make it a frame with .reset_index()")
        cells = [axis.get_indexer(index.get_level_values(level)) for level, axis in enumerate(axes)]
        by_column = np.argsort(np.ravel_multi_index(cells, shape, order="F"))
        return _restored(_shaped(_vector(series.array[by_column], room), axes), kept)
    if isinstance(series.array, pd.arrays.TimedeltaArray) and "units" in kept:
        node = times.from_timedeltas(series.array, kept["units"][0])
    else:
        node = _vector(series.array, room)
    if kept.get("dim") == [len(series)]:
        return _restored(_shaped(node, [index]), kept)
    return _restored(node if _is_positional(index) else node.having({"names": labels(index)}), kept)


def _shaped(node: Node, axes: list[pd.Index]) -> Node:
    dimnames = Node("list", [NULL if _is_positional(axis) else labels(axis) for axis in axes])
    if any(axis.name is not None for axis in axes):
        dimnames = dimnames.having({"names": text(["" if a.name is None else str(a.name) for a in axes])})
    shaped = node.having({"dim": vector("integer", [len(axis) for axis in axes])})
    return shaped if all(map(_is_positional, axes)) else shaped.having({"dimnames": dimnames})


def _restored(node: Node, kept: Mapping[str, Any]) -> Node:
    """Give back the attributes that a value had in R, so long as it has the same shape."""
    if (kept.get("dim"), kept.get("length")) not in ((node.attribute("dim"), None), (None, len(node.data))):
        return node
    attributes = {}
    for name in kept.keys() - {"dim", "length", *node.attributes}:
        values = kept[name]
        attribute = from_scalars(_objects(list(values.values()) if isinstance(values, dict) else values))
        if attribute:
            attributes[name] = attribute.having(
                {"names": text(list(values))} if isinstance(values, dict) else {}
            )
    dimnames = node.attributes.get("dimnames")
    if dimnames and "table" in kept.get("class", ()) and "names" not in dimnames.attributes:
        attributes["dimnames"] = dimnames.having({"names": text([""] * len(dimnames.data))})
    return node.having(attributes)


def _was_matrix(frame: pd.DataFrame) -> bool:
    """It came from R as a matrix, and has not been given more columns or other types since."""
    shape = frame.attrs.get("r", {}).get("dim", ())
    return len(shape) == 2 and frame.shape[1] in shape and frame.dtypes.nunique() == 1


def _matrix(frame: pd.DataFrame, room: _Room) -> Node:
    if isinstance(frame.dtypes.iloc[0], np.dtype):
        values = frame.to_numpy().ravel(order="F")
    else:
        values = pd.concat([column for _, column in frame.items()]).array
    return _restored(_shaped(_vector(values, room), [frame.index, frame.columns]), frame.attrs["r"])


def _frame(frame: pd.DataFrame, room: _Room) -> Node:
    columns = []
    for name, column in frame.items():
        try:
            columns.append(_vector(column.array, room.deeper()))
        except Refusal as refusal:
            raise refusal.within(f"[{name!r}]", is_column=True) from None
    attributes = {"names": labels(frame.columns), "row.names": _row_names(frame.index)}
    return Node("list", columns, {**attributes, "class": text(["data.frame"])})


def _row_names(index: pd.Index) -> Node:
    if not _is_positional(index) and len(index):
        names = labels(index)
        if names.data.null_count or len(names.data.unique()) < len(index):
            raise Refusal("R's row names cannot be repeated or missing, as its index is. Use .reset_index()")
        return names
    # Positions that repeat, as after concat, say nothing; R numbers such rows afresh.
    if index.equals(pd.RangeIndex(len(index))) or not len(index) or index.has_duplicates:
        return vector("integer", [NA_INTEGER, -len(index)] if len(index) else [])
    if index.min() < 0 or index.max() >= 2**31 - 1:
        return labels(index)
    return vector("integer", index.to_numpy(np.int64) + 1)
