"""What a hint is shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtwin.labels.terms import is_intercept

SAME = 1e-9  # a signature holds if it does to nine digits: far from chance, and far above rounding noise
_ERROR = 4e-15  # relative, in a decimal that is stored as a double and then scaled


@dataclass(frozen=True)
class Evidence:
    """A field that differs. A table is shown whole first, and then column by column.

    Of a long field, `r` and `python` are a part of the rows that includes some that differ.
    """

    field: str
    r: NDArray[Any]  # floats with NaN for missing, or else objects with None; rows aligned
    python: NDArray[Any]
    differs: NDArray[np.bool_] | None  # None if the shapes differ
    rows: int  # in all
    labels: tuple[Any, ...] = ()  # of the rows, where they have any
    python_labels: tuple[Any, ...] = ()
    only_r: Mapping[Any, Any] = default(default_factory=dict)  # label: value
    only_python: Mapping[Any, Any] = default(default_factory=dict)
    family: str | None = None  # of the model that the field belongs to
    whole: Any = None  # a function that gives every row of both sides

    @cached_property
    def numeric(self) -> bool:
        """Numbers of one shape, in the same rows."""
        alike = self.differs is not None and not self.only_r and not self.only_python
        return alike and self.r.dtype == self.python.dtype == float

    @cached_property
    def numbers(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The finite pairs. None are given unless those are all that differ."""
        if self.numeric and self.differs is not None:
            finite = np.isfinite(self.r) & np.isfinite(self.python)
            if self.differs.any() and not (self.differs & ~finite).any():
                return self.r[finite], self.python[finite]
        return np.empty(0), np.empty(0)

    @cached_property
    def r_decimals(self) -> int | None:
        """How many decimals R's numbers have, if they are rounded."""
        return decimals(self.numbers[0])

    @cached_property
    def varied(self) -> bool:
        """Whether R has enough distinct numbers to show that a ratio or an offset is constant."""
        r = self.numbers[0]
        sizes, few = np.abs(r[r != 0]), 1 if self.r_decimals is None else 2
        return len(set(sizes[:10].tolist())) > few or len(np.unique(sizes)) > few

    @cached_property
    def wrong(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The pairs that differ."""
        if self.differs is None:
            return np.empty(0), np.empty(0)
        return self.r[self.differs], self.python[self.differs]

    @cached_property
    def near(self) -> bool:
        """Whether the sides differ so little that any rearrangement which changes nothing would fit."""
        return self.r.shape == self.python.shape and close(self.r, self.python, 1e-6)

    @cached_property
    def coefficients(self) -> bool:
        """Whether the values are a model's estimates."""
        if self.family is not None:
            return self.named("estimate")
        labels = (*self.labels, *self.python_labels, *self.only_r, *self.only_python)
        others = self.named(r"std|se|err\w*|[tzp]|pr|\w*value|statistic") and self.field != "value"
        return (
            self.r.ndim == 1
            and not others
            and (any(map(is_intercept, labels)) or self.named(r"coef\w*|betas?"))
        )

    def named(self, pattern: str) -> bool:
        """Whether a word of the field's name fits."""
        return re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", self.field.lower()) is not None


def close(one: Any, other: Any, rtol: float = SAME) -> bool:
    """Alike in every cell, missing ones too, allowing for noise beside zero."""
    if isinstance(one, float) and isinstance(other, float) and abs(other - one) > (rtol + 1e-13) * abs(one):
        return False
    one, other = np.asarray(one), np.asarray(other)
    if one.dtype != float or other.dtype != float:
        try:
            return bool(np.array_equal(one, other))
        except ValueError:  # the cells of a list column have no single truth value
            return False
    if one.shape != other.shape:
        return False
    sizes = np.where(np.isfinite(one), np.abs(one), 0)
    allowed = rtol * sizes + 1e-13 * sizes.max(initial=0) * (one < 0).any()
    return bool(((np.abs(other - one) <= allowed) | (one == other) | (np.isnan(one) & np.isnan(other))).all())


def whole(values: Any) -> bool:
    return bool(np.all(values == np.round(values)))


def decimals(values: np.ndarray) -> int | None:
    """The fewest decimals that hold every value, if that is clearly fewer than a double has."""
    largest, first = float(np.abs(values).max(initial=0)), float(values.flat[0]) if values.size else 0.0
    for digits in range(9):
        if not largest * 10.0**digits <= 1e10:
            break
        one = first * 10.0**digits
        if abs(one - round(one)) <= _ERROR * abs(one):  # most often the first value settles it
            scaled = values * 10.0**digits
            if (np.abs(scaled - np.round(scaled)) <= _ERROR * np.abs(scaled)).all():
                return digits
    return None
