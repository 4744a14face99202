"""The right values in the wrong places."""

from collections import Counter

import numpy as np
import pandas as pd

from rtwin.diagnose.hints.evidence import Evidence, close, whole
from rtwin.diagnose.hints.registry import register_hint
from rtwin.message import Message, Words
from rtwin.results.comparison import Hint

MOST_TEXTS = 50_000  # sorting more would take longer than the comparison did
ROWS_A_GROUP = 4  # on average; groups of one row match any others
GLANCE = 12  # rows that are looked at first, since they rule out most columns
FEWEST_MOVED = 6  # among a few codes, fewer can change places by chance
_COLUMN_MAJOR = Message("R fills and flattens a matrix column by column, numpy row by row; see order='F'")


def _same_values(r: np.ndarray, python: np.ndarray) -> bool:
    if r.size != python.size or r.dtype != python.dtype:
        return False
    if r.dtype == float:
        totals = r.sum(), python.sum()  # they rule out most columns, at a fraction of the cost of sorting
        is_other_total = abs(totals[0] - totals[1]) > 1e-6 + 1e-9 * abs(totals[0])
        return not is_other_total and close(np.sort(r), np.sort(python))
    return Counter(_keys(r)) == Counter(_keys(python))


def _keys(cells: np.ndarray, digits: int = 7) -> list[str]:
    return [f"{cell + 0.0:.{digits}g}" if isinstance(cell, float) else repr(cell) for cell in cells.tolist()]


def _same_rows(r: np.ndarray, python: np.ndarray) -> bool:
    if r.shape != python.shape or not all(map(_same_values, r.T, python.T)):
        return False
    in_r, in_python = (list(zip(*map(_keys, side.T), strict=True)) for side in (r, python))
    return in_r != in_python and Counter(in_r) == Counter(in_python)


def _are_codes(cells: np.ndarray) -> bool:
    if len(cells) == 0 or pd.isna(cells).any():
        return False
    return whole(cells) if cells.dtype == float else isinstance(cells[0], str)


@register_hint
def relabelled(evidence: Evidence) -> Hint | None:
    r, python = evidence.r, evidence.python
    if r.ndim != 1 or r.shape != python.shape or evidence.family or len(evidence.wrong[0]) < FEWEST_MOVED:
        return None
    if not (_are_codes(r[:GLANCE]) and _shared_groups(r[:GLANCE], python[:GLANCE])):
        return None
    if _are_codes(r) and _are_codes(python) and 1 < _shared_groups(r, python) <= len(r) / ROWS_A_GROUP:
        return Hint("labels", Message("the rows fall into the same groups, under other names"))
    return None


def _shared_groups(r: np.ndarray, python: np.ndarray) -> int:
    """The number of groups, if both sides put the rows into the same ones. Else 0."""
    in_r, in_python = _keys(r, digits=17), _keys(python, digits=17)
    groups = len(set(zip(in_r, in_python, strict=True)))
    return groups if groups == len(set(in_r)) == len(set(in_python)) else 0


@register_hint
def reordered_table(evidence: Evidence) -> Hint | None:
    r, python = evidence.r, evidence.python
    if not r.ndim == python.ndim == 2 or evidence.near:
        return None
    if _same_rows(r, python):
        return Hint("order", Message("the rows are the same, in another order"))
    if r.dtype == float and _same_rows(r.T, python.T):
        return Hint("order", Message("the columns are the same, in another order"))
    return None


@register_hint
def reordered(evidence: Evidence) -> Hint | None:
    if not evidence.r.ndim == evidence.python.ndim == 1 or evidence.near or relabelled(evidence):
        return None
    moved = len(evidence.wrong[0])
    if moved < 2 or (evidence.r.dtype != float and evidence.rows > MOST_TEXTS):
        return None
    r, python = evidence.whole()
    # A few flags or codes that change at random often keep their totals.
    by_chance = moved < FEWEST_MOVED and len(set(map(str, r[:100]))) * 2 <= len(r[:100])
    # Where only the missing values have moved, a window or a lag is set otherwise.
    if by_chance or not _same_values(r, python) or close(r[~pd.isna(r)], python[~pd.isna(python)]):
        return None
    if moved >= FEWEST_MOVED and _read_across(r, python):
        return Hint(
            "column_major", Message("the same values, in the order of a table read across: {}", _COLUMN_MAJOR)
        )
    if evidence.labels:
        return Hint("order", Message("the values are the same, under other labels"))
    return Hint("order", Message("the values are the same, in another order"))


def _read_across(r: np.ndarray, python: np.ndarray) -> bool:
    heights = (size for size in range(2, min(len(r), 2000)) if len(r) % size == 0)
    return any(
        close(r[::size][:50], python[: len(r) // size][:50]) and close(r.reshape(-1, size).T.ravel(), python)
        for size in heights
    )


@register_hint
def transposed(evidence: Evidence) -> Hint | None:
    r, python = evidence.r, evidence.python
    if r.size != python.size or r.size < 2 or max(r.ndim, python.ndim) < 2 or evidence.near:
        return None
    if r.T.shape == python.shape and close(r.T, python):
        return Hint(
            "transposed", Message("Python's matrix is R's transposed (.T), or was filled by rows (order='F')")
        )
    lined_up = r.shape != python.shape and r.squeeze().shape == python.squeeze().shape
    if lined_up and close(r.ravel(), python.ravel()):
        template = "the same values, as a row on one side and a column on the other; see .ravel()"
        return Hint("transposed", Message(template))
    if close(r.ravel("F"), python.ravel()) or close(r.ravel(), python.ravel("F")):
        return Hint("column_major", _COLUMN_MAJOR)
    return None


@register_hint
def distances(evidence: Evidence) -> Hint | None:
    """R's dist() and SciPy's pdist() list each pair once; as.matrix() and squareform() fill a square."""
    for listed, square, text in (
        (evidence.r, evidence.python, "R's dist() lists each pair once, and Python has the square matrix"),
        (evidence.python, evidence.r, "Python lists each pair once, and R has the square matrix"),
    ):
        is_square = square.ndim == 2 and len(square) == square.shape[1] > 2 and square.dtype == float
        if is_square and close(listed.ravel(), square[np.triu_indices(len(square), 1)]):
            template = (
                "{}; squareform turns one into the other (from scipy.spatial.distance import squareform)"
            )
            return Hint("distances", Message(template, Words(text)))
    return None
