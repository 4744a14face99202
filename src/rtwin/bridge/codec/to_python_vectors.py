"""R's atomic vectors as numpy and pandas arrays, scalars and labels."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from rtwin.bridge.codec import times
from rtwin.bridge.codec.nodes import (
    MARKED_NAN,
    NA_INTEGER,
    NA_INTEGER64,
    NA_MARK,
    Node,
    Refusal,
    has_mark,
    text,
)
from rtwin.values import arrow

_MOST_REMEMBERED_LABELS = 200


def to_array(node: Node) -> Any:
    classes = node.attribute("class")
    if node.type == "character":
        return arrow.text(node.data)
    if node.type == "raw":
        return node.data
    if "factor" in classes and node.type == "integer":
        return _categorical(node)
    if "Date" in classes:
        return times.with_infinities(_floats(node), times.dates)
    if "POSIXct" in classes:
        zone = next(iter(node.attribute("tzone")), "") or "UTC"
        return times.with_infinities(_floats(node), partial(times.instants, zone=zone))
    if "difftime" in classes:
        units = "".join(node.attribute("units"))
        return times.with_infinities(_floats(node), partial(times.durations, units=units))
    if node.type == "complex":
        return _marked(node.data.view("<f8")).view("<c16")
    if node.type == "double":
        return _doubles(node.data)
    missing = node.data == (NA_INTEGER64 if node.type == "integer64" else NA_INTEGER)
    values = node.data.astype(bool if node.type == "logical" else np.int64)
    if not missing.any():
        return values
    return (pd.arrays.BooleanArray if node.type == "logical" else pd.arrays.IntegerArray)(values, missing)


def _floats(node: Node) -> np.ndarray:
    return node.data if node.type == "double" else np.where(node.data == NA_INTEGER, np.nan, node.data)


def _marked(doubles: np.ndarray) -> np.ndarray:
    absent = np.flatnonzero(np.isnan(doubles))
    if len(absent):
        doubles = doubles.copy()
        doubles[absent] = np.where(has_mark(doubles[absent], NA_MARK), np.nan, MARKED_NAN)
    return doubles


def _doubles(doubles: np.ndarray) -> Any:
    """float64, unless NA and NaN both occur: only the nullable dtype shows them apart."""
    is_na = has_mark(doubles[np.isnan(doubles)], NA_MARK)
    if is_na.any() and not is_na.all():
        return pd.arrays.FloatingArray(_marked(doubles), has_mark(doubles, NA_MARK))
    return _marked(doubles) if len(is_na) else doubles


def _categorical(node: Node) -> pd.Categorical:
    levels = to_index(node.attributes.get("levels"))
    if levels is None or levels.has_duplicates or node.data.max(initial=0) > len(levels):
        raise Refusal("it is a malformed factor, with repeated or absent levels")
    codes = np.maximum(node.data, 0) - 1
    if levels.hasnans:  # addNA() makes NA a level, which pandas cannot; R prints it as <NA>.
        if "<NA>" in levels:
            raise Refusal('it is a factor with both NA and "<NA>" as levels')
        levels = levels.fillna("<NA>")
    dtype = pd.CategoricalDtype(levels, ordered="ordered" in node.attribute("class"))
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def to_scalar(node: Node) -> Any:
    (value,) = node.tolist()
    if node.type in ("double", "complex"):
        return _marked(node.data.view("<f8")).view(node.data.dtype).item() if value != value else value
    if value in (None, NA_INTEGER64 if node.type == "integer64" else NA_INTEGER):
        return pd.NA
    return bool(value) if node.type == "logical" else value


def to_numpy(values: Any) -> np.ndarray:
    """numpy has no missing integer, logical or text."""
    if isinstance(values, np.ndarray):
        return values
    if values.dtype.kind == "f" or (values.dtype.kind == "i" and (abs(values.dropna()) <= 2**53).all()):
        return values.to_numpy(float, na_value=np.nan)
    return np.asarray(values) if values.dtype.kind in "mM" else values.to_numpy(object, na_value=None)


def to_index(node: Node | None, name: str | None = None) -> pd.Index | None:
    if node is None or node.type == "null":
        return None
    if node.type == "refused":
        raise Refusal(node.data)
    if node.type == "character" and len(node.data) > _MOST_REMEMBERED_LABELS:
        return _index(node, name or None)
    labels = node.tolist() if node.type == "character" else map(str, node.tolist())
    return _remembered_index(tuple(labels)).copy(name=name or None)


def _index(labels: Node, name: str | None = None) -> pd.Index:
    values = arrow.text(labels.data)
    return pd.Index(values, dtype=values.dtype, name=name, copy=False)


@lru_cache(maxsize=32)
def _remembered_index(labels: tuple[str | None, ...]) -> pd.Index:
    """A model's fields repeat the same few labels, and pandas is slow to make an index."""
    return _index(text(labels))
