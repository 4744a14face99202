"""Bring Python's values to R's by a sign, a rotation or new names for the groups."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.agreement.align.nodes import TableField
from rtwin.agreement.findings import Findings
from rtwin.agreement.forms.columns import Column, as_column
from rtwin.agreement.options import Rules
from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.results.comparison import Alignment

MOST_ASSIGNED = 1000  # with more groups, each takes its commonest partner


def apply(field: str, parts: list[TableField], width: int, found: Findings) -> list[TableField]:
    """The aligned fields of a table that is `width` wide, each under the invariance that it was given."""
    changed = []
    for part in _rotated(field, parts, width, found):
        if relabels(part.rules, part.r, part.python):
            found.alignments.append(
                Alignment(part.place.field, "invariance", Message("compared up to labels"))
            )
            part = part._replace(python=relabel(part.r, part.python))
        elif part.rules.up_to == "sign" and part.r.kind == part.python.kind == "numbers" and len(part.r):
            part = _signed(part, width, found)
        changed.append(part)
    return changed


def relabels(rules: Rules, r: Column, python: Column) -> bool:
    if rules.up_to != "labels" or not (is_partition(r) and is_partition(python)):
        return False
    # Among other fields, an identifier or a count is not a set of groups, unless the user says so.
    return rules.has_own_up_to or len(set(r.plain().tolist())) < len(r)


def _signed(part: TableField, width: int, found: Findings) -> TableField:
    r, python = part.matrices(width)
    closest = signs(r, python)
    flipped = np.flatnonzero(closest < 0).tolist()
    how = "kept" if not flipped else f"flipped in columns {flipped}" if len(closest) > 1 else "flipped"
    found.alignments.append(
        Alignment(part.place.field, "invariance", Message("compared up to sign, {}", Words(how)))
    )
    return part._replace(python=as_column((python * closest).ravel())) if flipped else part


def _rotated(field: str, parts: list[TableField], width: int, found: Findings) -> list[TableField]:
    turning = [
        at
        for at, part in enumerate(parts)
        if part.rules.up_to == "rotation" and part.r.kind == part.python.kind == "numbers"
    ]
    if not turning:
        return parts
    r, python = (np.hstack(side) for side in zip(*(parts[at].matrices(width) for at in turning), strict=True))
    turned = rotate(field, r, python)
    found.alignments.append(Alignment(field, "invariance", Message("compared up to rotation")))
    parts = list(parts)
    for at, values in zip(turning, [turned.ravel()] if parts[0].at is None else turned.T, strict=True):
        parts[at] = parts[at]._replace(r=as_column(parts[at].r.plain()), python=as_column(values))
    return parts


def signs(r: NDArray[Any], python: NDArray[Any]) -> NDArray[Any]:
    """For each column, the sign that brings Python's closer to R's."""
    usable = np.isfinite(r) & np.isfinite(python)
    scale = np.abs(np.where(usable, r, 0)).max(axis=0, initial=np.finfo(float).tiny)
    return np.where(np.where(usable, r / scale * python, 0).sum(axis=0).real < 0, -1, 1)


def rotate(field: str, r: NDArray[Any], python: NDArray[Any]) -> NDArray[Any]:
    """Python's matrix times the orthogonal matrix that brings it closest to R's (Procrustes)."""
    complete = np.isfinite(r).all(axis=1) & np.isfinite(python).all(axis=1)
    if r.dtype.kind != "f" or python.dtype.kind != "f" or complete.sum() < 2:
        raise RtwinError(Message("{}: up_to='rotation' needs at least two complete rows of numbers.", field))
    left, _, right = np.linalg.svd(python[complete].T @ r[complete])
    return np.where(complete[:, None], python @ (left @ right), python)


def is_partition(column: Column) -> bool:
    """Whether the values could name groups. Measurements are all distinct, and any two would agree."""
    if column.kind == "numbers":
        values = column.values[~column.missing]
        return column.integer or column.coded or bool((values == np.round(values)).all())
    return column.kind == "text"


def relabel(r: Column, python: Column) -> Column:
    """Python's groups under the names of R's, one to one, so that the most rows agree."""
    from scipy.optimize import linear_sum_assignment

    (r_codes, r_names), (codes, names) = (pd.factorize(side.plain()) for side in (r, python))
    both = (r_codes >= 0) & (codes >= 0)
    pairs, counts = np.unique(codes[both] * len(r_names) + r_codes[both], return_counts=True)
    in_python, in_r = np.divmod(pairs, max(len(r_names), 1))
    partner = np.full(len(names) + 1, -1)
    if max(len(names), len(r_names)) <= MOST_ASSIGNED:
        table = np.zeros((len(names), len(r_names)))
        table[in_python, in_r] = counts
        in_python, in_r = linear_sum_assignment(table, maximize=True)
        partner[in_python] = in_r
    else:
        best = pd.DataFrame({"python": in_python, "r": in_r}).iloc[np.argsort(-counts, kind="stable")]
        best = best.drop_duplicates("python").drop_duplicates("r")
        partner[best["python"]] = best["r"]
    first_row = np.zeros(len(r_names) + 1, dtype=np.intp)
    first_row[r_codes[r_codes >= 0]] = np.flatnonzero(r_codes >= 0)
    renamed, spare = r.take(first_row[partner[codes]]), (partner[codes] < 0) & ~python.missing
    # A group with no partner must not pass for R's group of the same name.
    unread = (
        Column("objects", np.full(len(r), "a further group", dtype=object), ~spare) if spare.any() else None
    )
    return Column(r.kind, renamed.values, python.missing | spare, unread=unread)
