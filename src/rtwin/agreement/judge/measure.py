"""Two aligned columns, cell by cell, with R as the reference."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.agreement.equal import WHOLE_LIMIT, Allowance, Gauge, NumberGauge
from rtwin.agreement.equal_times import TimeGauge, unequal_times
from rtwin.agreement.findings import Inspect
from rtwin.agreement.forms.columns import Column, Mask, as_column
from rtwin.labels.normal_form import may_hold_intervals, normalise_interval

SHORT = 20  # a field of up to this many cells is shown in full
WORST = 5  # and of a longer one, this many
CHUNK = 32_768  # cells at a time, so that the working arrays stay in the processor's cache


class Gaps(NamedTuple):
    """How far apart the cells are that both sides have."""

    differs: Mask
    worst: Sequence[int] = ()  # a few cells, those that differ first
    worst_gap: float = 0.0
    worst_relative_gap: float = 0.0
    by_atol: int = 0
    gauge: Gauge | None = None
    empty: int = 0  # cells of a list column that hold nothing on either side
    by_bounds: bool = False  # intervals were matched by their bounds


def gaps(r: Column, python: Column, both: Mask, allowance: Allowance, inspect: Inspect) -> Gaps:
    """`both` marks the cells that neither side lacks."""
    if r.kind != python.kind:
        return exact_gaps(both)
    if r.kind == "numbers":
        return _number_gaps(r, python, both, allowance)
    if r.kind == "objects":
        return _object_gaps(r, python, both, allowance, inspect)
    if r.kind == "text":
        return _text_gaps(r, python, both)
    return _measured_gaps(unequal_times(r.values, python.values) & both, TimeGauge(r, python, allowance))


def exact_gaps(unequal: Mask) -> Gaps:
    worst = unequal.nonzero()[0][:WORST].tolist()
    return Gaps(unequal, worst, worst_relative_gap=np.inf if worst else 0.0)


def _number_gaps(r: Column, python: Column, both: Mask, allowance: Allowance) -> Gaps:
    gauge = NumberGauge(r, python, allowance)
    floats = r.values.dtype.kind == python.values.dtype.kind == "f"
    if floats and (close := _within_rtol(r.values, python.values, gauge)):
        return close
    return _measured_gaps(_unequal_numbers(r.values, python.values) & both, gauge)


def _within_rtol(r: NDArray[Any], python: NDArray[Any], gauge: NumberGauge) -> Gaps | None:
    """The usual case, in few passes: every cell passes by rtol alone. None if one may not."""
    worst_gap = worst_relative = 0.0
    worst_start = -1
    for start in range(0, len(r), CHUNK):
        in_r, in_python = r[start : start + CHUNK], python[start : start + CHUNK]
        if worst_start < 0 and not np.count_nonzero(in_r != in_python):
            continue
        # fmax passes over NaN, which comes of a missing cell, of equal infinities and of 0 / 0.
        sizes = in_python - in_r
        gap = np.fmax.reduce(np.abs(sizes, out=sizes))
        sizes /= in_r
        relative = np.fmax.reduce(np.abs(sizes, out=sizes))
        # A gap of 1 may be between two whole numbers, which must be equal.
        if relative > gauge.allowance.rtol or gap == np.inf or (gap >= 1 and gauge.is_whole_exact):
            return None
        worst_gap = max(worst_gap, gap)
        if relative > worst_relative:
            worst_relative, worst_start, ranks = relative, start, sizes
    worst = []
    if worst_start >= 0 and len(r) > SHORT:
        worst = [worst_start + at for at in _largest(np.fmax(ranks, 0)) if ranks[at] > 0]
    return Gaps(np.zeros(len(r), dtype=bool), worst, float(worst_gap), float(worst_relative), 0, gauge)


def _largest(ranks: NDArray[Any], number: int = WORST) -> list[int]:
    """The positions of the few largest, in order. It overwrites them."""
    positions = []
    for _ in range(min(number, len(ranks))):
        positions.append(at := int(ranks.argmax()))
        ranks[at] = -np.inf
    return positions


def _measured_gaps(differs: Mask, gauge: Gauge) -> Gaps:
    """`differs` comes in as the cells that are unequal, and is narrowed to those that differ."""
    worst: list[tuple[bool, float, int]] = []
    widest: list[tuple[float, int]] = []
    worst_gap = worst_relative = 0.0
    by_atol = 0
    for start in range(0, len(differs), CHUNK):
        unequal = differs[start : start + CHUNK]
        at = start + unequal.nonzero()[0]
        if len(at) == 0:
            continue
        every = len(at) == len(unequal)
        cells = gauge.measure(slice(start, start + CHUNK) if every else at)
        differs[slice(start, start + CHUNK) if every else at] = cells.differs
        by_atol += cells.by_atol
        worst_gap, worst_relative = max(worst_gap, cells.gap.max()), max(worst_relative, cells.relative.max())
        failing = np.count_nonzero(cells.differs)
        ranks = (
            np.where(cells.differs, cells.relative, -1) if 0 < failing < len(at) else cells.relative.copy()
        )
        few = _largest(ranks, 1 if len(worst) >= WORST else WORST)
        worst += [(not cells.differs[i], -cells.relative[i], int(at[i])) for i in few]
        if failing:
            # The worst relative gaps are often beside zero, so the widest gap leads.
            i = (cells.gap if failing == len(at) else np.where(cells.differs, cells.gap, -1)).argmax()
            widest = max(widest, [(cells.gap[i], -int(at[i]))])
    positions = list(dict.fromkeys([-at for _, at in widest] + [at for *_, at in sorted(worst)]))[:WORST]
    return Gaps(differs, positions, float(worst_gap), float(worst_relative), by_atol, gauge)


def _unequal_numbers(r: NDArray[Any], python: NDArray[Any]) -> Mask:
    unequal = np.asarray(r != python, dtype=bool)
    if {r.dtype.kind, python.dtype.kind} in ({"i", "f"}, {"u", "f"}, {"i", "u"}):
        large = np.flatnonzero(np.abs(r if r.dtype.kind == "f" else python) >= WHOLE_LIMIT)
        unequal[large] = r[large].astype(object) != python[large].astype(object)
    return unequal


def _text_gaps(r: Column, python: Column, both: Mask) -> Gaps:
    if isinstance(r.values, pd.Categorical) and isinstance(python.values, pd.Categorical):
        partner = python.values.categories.get_indexer(r.values.categories)
        unequal = (partner[r.values.codes] != python.values.codes) & both
    else:
        unequal = r.words() != python.words()
        if not isinstance(unequal, np.ndarray):
            unequal = unequal.to_numpy(bool, na_value=False)
        unequal = unequal & both
    if not unequal.any() or not may_hold_intervals(getattr(r.values, "categories", r.values)):
        return exact_gaps(unequal)
    at = np.flatnonzero(unequal)
    normalised = []
    for side in (r, python):
        codes, texts = pd.factorize(side.values.take(at))
        normalised.append(np.array([normalise_interval(text) for text in texts], dtype=object)[codes])
    unequal[at] = normalised[0] != normalised[1]
    return exact_gaps(unequal)._replace(by_bounds=not unequal[at].all())


def _object_gaps(r: Column, python: Column, both: Mask, allowance: Allowance, inspect: Inspect) -> Gaps:
    """Cells that are themselves values, as in a list column."""
    differs, gap, relative, empty = np.zeros(len(r), dtype=bool), 0.0, 0.0, 0
    floats = []
    for at in np.flatnonzero(both).tolist():
        in_r, in_python = r.values[at], python.values[at]
        if isinstance(in_r, float) and isinstance(in_python, float):
            floats.append(at)
        elif not (type(in_r) is type(in_python) in (str, int, bool) and in_r == in_python):
            found = inspect(in_r, in_python)
            differs[at] = bool(found.differences)
            empty += not (found.quantities or found.differences)
            for quantity in found.quantities:
                gap, relative = max(gap, quantity.worst_gap), max(relative, quantity.worst_relative_gap)
    relative = np.inf if differs.any() else relative
    if floats:
        sides = [as_column(side.values[floats].astype(float)) for side in (r, python)]
        atol = allowance.atol[floats] if np.ndim(allowance.atol) else allowance.atol
        each = allowance._replace(atol=atol, default_atol=None)
        numbers = _number_gaps(sides[0], sides[1], both[floats], each)
        differs[floats] = numbers.differs
        gap, relative = max(gap, numbers.worst_gap), max(relative, numbers.worst_relative_gap)
    return Gaps(differs, exact_gaps(differs).worst, gap, relative, empty=empty)
