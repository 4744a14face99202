"""A recorded vector, with every cell as one double, so that any two vectors can be set side by side.

Text that holds a number, a date or a truth value counts as that, since one side often converts a column
later than the other. Other text becomes a whole number by a hash. This only steers the search: every verdict
comes from `compare`, on the values as they were.
"""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.agreement.equal import equal_numbers
from rtwin.labels.normal_form import normalise_interval

Floats = NDArray[np.float64]
Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

SAME_SIDE = 1e-13  # a value that was only passed on, though perhaps through a file with 15 digits
_NEAR_ZERO = 1e-6  # below this size only rounding noise may be left, so the tolerance stops shrinking
SKETCH_SIZE = 256  # hashes; they tell the overlap of two sets of values to within a few percent
_FEW_LABELS = 1000  # past this, text is no factor, and is not looked at cell by cell
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
_TRUTH = {"TRUE": 1.0, "True": 1.0, "true": 1.0, "FALSE": 0.0, "False": 0.0, "false": 0.0}


class Vector:
    def __init__(self, kind: str, length: int, content: memoryview) -> None:
        self.kind, self.length, self._content = kind, length, content
        self._stored: NDArray[Any] = np.frombuffer(
            content, np.int32 if kind == "text" else np.float64, length
        )

    def labels(self) -> list[str]:
        """The distinct texts of a vector of text."""
        return str(self._content[4 * self.length :], "utf-8", "replace").split("\0")[:-1]

    def cells(self, rows: Any = slice(None)) -> Floats:
        stored = self._stored[rows]
        return self._label_cells[stored] if self.kind == "text" else stored

    def values(self, rows: Any = slice(None)) -> "pd.Series[Any]":
        """The cells as the script had them."""
        stored = self._stored[rows]
        if self.kind == "text":
            return pd.Series(np.array([*self.labels(), None], dtype=object)[stored], dtype=object)
        if self.kind in ("time", "duration"):
            micro = pd.Series(np.where(np.isfinite(stored), np.round(stored * 1e6), np.nan)).astype("Int64")
            unit = "M8[us]" if self.kind == "time" else "m8[us]"
            return pd.Series(micro.to_numpy("int64", na_value=np.iinfo("int64").min).view(unit))
        return pd.Series(stored.copy()).astype("boolean" if self.kind == "logical" else float)

    def hashes(self, rows: Any = slice(None)) -> Hashes:
        """Equal for cells that are equal but for rounding noise."""
        if self.kind == "text":
            return self._label_hashes[self._stored[rows]]
        return self._hashes[rows] if self.length <= _FEW_LABELS else _hashed(self._stored[rows])

    @cached_property
    def _hashes(self) -> Hashes:
        return _hashed(self._stored)

    @cached_property
    def _label_hashes(self) -> Hashes:
        return _hashed(self._label_cells)

    @cached_property
    def sketch(self) -> tuple[frozenset[int], int]:
        """The smallest hashes of the distinct values, and about how many such values there are."""
        hashes = self.hashes()
        # Where most cells differ, a small share of the hashes holds the smallest.
        share = min(1.0, 4 * SKETCH_SIZE / max(self.length, 1))
        low = np.unique(hashes[hashes <= np.uint64(share * (2**64 - 2**12))])
        if len(low) >= SKETCH_SIZE:
            return frozenset(low[:SKETCH_SIZE].tolist()), min(self.length, round(len(low) / share))
        distinct = np.sort(pd.unique(hashes))
        return frozenset(distinct[:SKETCH_SIZE].tolist()), len(distinct)

    def may_equal(self, other: "Vector") -> bool:
        """A quick test: whether the ranges of the two overlap."""
        (low, high), (other_low, other_high) = self._range, other._range
        slack = 1e-4 * max(abs(low), abs(high))
        return not (low - slack > other_high or high + slack < other_low)

    @cached_property
    def is_text(self) -> bool:
        """Whether it is text that holds no numbers or dates."""
        return self.kind == "text" and not self._range[1] < 2**40

    @cached_property
    def _range(self) -> tuple[float, float]:
        cells = self._label_cells if self.kind == "text" else self._stored
        return float(np.fmin.reduce(cells, initial=np.nan)), float(np.fmax.reduce(cells, initial=np.nan))

    @cached_property
    def is_constant(self) -> bool:
        parts = (self._stored[:64], self._stored)
        return all(equal(part, part[:1], 0).all() for part in parts)

    @cached_property
    def _label_cells(self) -> Floats:
        labels = self.labels()
        is_few = len(labels) <= _FEW_LABELS
        if is_few:
            labels = [normalise_interval(label) for label in labels]
        texts = np.array(labels, dtype=object)
        cells = (pd.util.hash_array(texts, categorize=False) >> np.uint64(12)).astype(float)
        if not np.isnan(_parsed(texts[:_FEW_LABELS])).all():
            parsed = _parsed(texts)
            cells = np.where(np.isnan(parsed) | (np.abs(parsed) >= 2**53), cells, parsed)
        return np.append(cells, np.nan)


def _hashed(cells: Floats) -> Hashes:
    with np.errstate(over="ignore"):
        cells = np.where(cells == np.floor(cells), cells + 0.0, cells.astype(np.float32))
    cells[np.isnan(cells)] = np.nan
    return pd.util.hash_array(cells)


def _parsed(texts: NDArray[Any]) -> Floats:
    """The number, time or truth value that each text holds, or NaN."""
    if len(texts) and _ISO_DATE.fullmatch(max(texts[:2], key=len)):
        times = pd.to_datetime(pd.Series(texts), format="ISO8601", errors="coerce", utc=True)
        return (times.dt.tz_convert(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    numbers = np.asarray(pd.to_numeric(texts, errors="coerce"), dtype=float)
    if len(texts) <= len(_TRUTH):
        return np.array([_TRUTH.get(text, number) for text, number in zip(texts, numbers, strict=True)])
    return numbers


def equal(one: Floats, other: Floats, rtol: float) -> Mask:
    """Cell by cell. Whole numbers, and so text, must be the same, and a missing cell equals another."""
    same = one == other
    if not same.all():
        same |= (one != one) & (other != other)
    if rtol and not same.all():
        near = equal_numbers(one, other, rtol=rtol, atol=rtol * _NEAR_ZERO)
        same |= near & ((one != np.floor(one)) | (other != np.floor(other)))
    return same


def spread(length: int, most: int) -> Positions:
    """At most so many positions, evenly spread."""
    return np.arange(0, length, -(-length // most) or 1)
