"""Small integers that stand for the same value on both sides, for joining and counting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.equal import WHOLE_LIMIT, Allowance
from rtwin.agreement.equal_times import time_codes
from rtwin.agreement.forms.columns import Column
from rtwin.labels import Positions
from rtwin.labels.normal_form import may_hold_intervals, normalise, normalise_interval

_MOST_SPARSE = 8  # integers spread over more than this many times their number are hashed

Codes = tuple[Positions, Positions, int]  # R's, Python's, and a number above them all


def shared_codes(r: Column, python: Column, allowance: Allowance | None = None) -> Codes:
    """Missing is a value of its own. With an allowance, a run of numbers each near the next is one value."""
    if r.kind != python.kind or r.kind == "objects" or r.unread is not None or python.unread is not None:
        # Text is never a number here: `harmonise` has already read what could be.
        items = [side.item(at) for side in (r, python) for at in range(len(side))]
        codes = pd.factorize(np.array([f"{isinstance(x, str)}{normalise(x)}" for x in items], dtype=object))[
            0
        ]
    elif r.kind == "numbers":
        codes = _number_codes(r, python, allowance)
    elif r.kind in ("times", "durations"):
        codes = time_codes(r, python, allowance)
    else:
        values = [pd.Series(side.words()) for side in (r, python)]
        codes, distinct = pd.factorize(pd.concat(values))
        if r.kind == "text" and may_hold_intervals(distinct):
            codes = pd.factorize(distinct.map(normalise_interval))[0][codes]
    size = int(codes.max(initial=0)) + 2
    codes[np.concatenate([r.absent, python.absent])] = size - 1
    return codes[: len(r)], codes[len(r) :], size


def _number_codes(r: Column, python: Column, allowance: Allowance | None) -> Any:
    values = np.concatenate([r.values, python.values])
    if values.dtype.kind == "f" and (r.integer or python.integer) and (np.abs(values) >= WHOLE_LIMIT).any():
        values = np.concatenate([r.values.astype(object), python.values.astype(object)])
    if values.dtype.kind == "i" and len(values):
        lowest = int(values.min())
        if int(values.max()) - lowest < _MOST_SPARSE * len(values):
            codes = values.astype(np.intp, copy=False)
            codes -= lowest
            return codes
    codes, distinct = pd.factorize(values, sort=values.dtype.kind == "f")
    if values.dtype.kind != "f" or len(distinct) < 2:
        return codes
    size = np.abs(distinct)
    if allowance is not None:
        atol = allowance.default_atol() if allowance.default_atol else allowance.atol
        near = np.diff(distinct) <= allowance.rtol * np.maximum(size[1:], size[:-1]) + np.max(atol)
        if allowance.exact_whole_floats:
            whole = (distinct == np.round(distinct)) & (size < WHOLE_LIMIT)
            near &= ~(whole[1:] & whole[:-1])
    else:
        # A fraction keeps only 15 digits in a file that R wrote.
        near = (np.diff(distinct) <= 1e-14 * size[1:]) & (size[1:] < 1e9)
    return np.concatenate([[0], np.cumsum(~(near & np.isfinite(size[1:] + size[:-1])))])[codes]


def combine(columns: Sequence[Codes]) -> Codes:
    """One code for each combination of the columns' codes."""
    r, python, size = columns[0]
    for next_r, next_python, next_size in columns[1:]:
        r, python, size = r * next_size + next_r, python * next_size + next_python, size * next_size
        if size > 4 * (len(r) + len(python)):
            codes, distinct = pd.factorize(np.concatenate([r, python]))
            r, python, size = codes[: len(r)], codes[len(r) :], len(distinct)
    return r, python, size
