"""For each of R's items and each of the port's: whether they agree, and how strong the signs are that the
two are meant to be the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.results.comparison import Comparison
from rtwin.scripts.results.items import OutputItem, has_same_words
from rtwin.scripts.results.judging import ItemJudge
from rtwin.scripts.results.words import WordSet, names_in, similarity

Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]

# From this strength on, two values that stand in the same place are partners even if they differ.
RELATED = 0.6
# Numbers this close are the same quantity, whether or not the tolerance allows the gap.
_SAME_QUANTITY = 1e-5
# Two unrelated numbers are seldom this close. A slip such as n for n - 1 seldom moves one further.
_NEAR = 0.15
# A number with fewer significant digits may turn up in a table by chance.
_DISTINCTIVE_DIGITS = 3
# Code has many words that say little, so a rival's must be closer by this much.
_CLEARLY_CLOSER = 0.25
# Two tables that share so many labels are meant to be the same table.
_SAME_LABELS = 0.5
# A first look at a long value needs only so many of its numbers.
_SAMPLE = 200
_ESTIMATES = ("estimate", "params", "params_", "coef_")


@dataclass(frozen=True)
class Likeness:
    """A row for each of R's items, and a column for each of the port's."""

    agrees: Mask
    names: Matrix  # the similarity of their names and labels
    signs: Matrix  # the similarity of their names, code and labels, which does not look at the numbers
    strength: Matrix  # from 0 to about 1. It also counts numbers that are near, or in part the same
    is_comparable: Mask


def likeness(in_r: Sequence[OutputItem], in_python: Sequence[OutputItem], judge: ItemJudge) -> Likeness:
    shape = len(in_r), len(in_python)
    words = _similarities([one.words for one in in_r], [one.words for one in in_python])
    origins = _similarities([one.origin_words for one in in_r], [one.origin_words for one in in_python])
    words = np.maximum(words, origins)
    names = _similarities([one.name_words for one in in_r], [one.name_words for one in in_python])
    agrees, strength, is_comparable = np.zeros(shape, bool), np.zeros(shape), np.zeros(shape, bool)

    rows, columns = (
        [at for at, one in enumerate(side) if one.kind == "number"] for side in (in_r, in_python)
    )
    block = np.ix_(rows, columns)
    agrees[block], is_near = _numbers([in_r[at] for at in rows], [in_python[at] for at in columns], judge)
    strength[block] = np.maximum(names[block], words[block]) + 0.2 * is_near * (words[block] > 0)
    is_comparable[block] = True
    signs = words + names
    # A number inside a larger object counts only if it cannot be there by chance, or has the same name.
    is_part = np.array([one.whole is not None and _may_be_chance(one) for one in in_python], bool)
    is_whole = np.array([one.whole is None for one in in_r], bool)
    agrees &= ~(is_whole[:, None] & is_part & (words == 0))

    others = [(at, one) for at, one in enumerate(in_python) if one.kind != "number"]
    for row, r_item in enumerate(in_r):
        for column, python_item in others if r_item.kind != "number" else ():
            found = _objects(r_item, python_item, judge)
            if found:
                is_comparable[row, column], agrees[row, column] = True, found[0]
                signs[row, column] += found[1]
                strength[row, column] = found[2] + 0.4 * words[row, column]

    # Values under each other's names, as when the lower and the upper limit are swapped, are no pair.
    is_crossed = _is_crossed(names * is_comparable, 0) | _has_other_labels(in_r, in_python, names)
    # Two models that agree have the same terms, which says more than the words of the code.
    is_same_model = agrees & np.array([one.kind == "model" for one in in_r], bool)[:, None]
    is_crossed |= _is_crossed(words * is_comparable, _CLEARLY_CLOSER) & ~is_same_model
    return Likeness(agrees & ~is_crossed, names, signs, strength * ~is_crossed, is_comparable & ~is_crossed)


def are_alike_as_wholes(in_r: OutputItem, in_python: OutputItem, judge: ItemJudge) -> bool:
    """Whether the two must not be compared part by part. The parts could agree though one has more rows."""
    if in_r.kind == in_python.kind == "model":
        return judge.compare(in_r, in_python) is not None
    r, python = in_r.contents, in_python.contents
    if not in_r.kind == in_python.kind == "array" or r.shape[1:] != python.shape[1:]:
        return False
    if not r.labels:
        return len(python.numbers) > len(r.numbers)
    return similarity(r.labels, python.labels) >= _SAME_LABELS


def _has_other_labels(in_r: Sequence[OutputItem], in_python: Sequence[OutputItem], names: Matrix) -> Mask:
    """Whether R's is a labelled cell, and the port printed the number under another group's name."""
    is_cell = [one.whole is not None and one.whole.kind == "array" and bool(one.label) for one in in_r]
    is_group = [bool(one.line and one.line.data_words and one.label) for one in in_python]
    found: Mask = np.logical_and.outer(is_cell, is_group) & (names == 0)
    return found


def _is_crossed(similarities: Matrix, margin: float) -> Mask:
    """Whether each of the two is more like some other item than like each other."""
    needed = similarities + margin
    found: Mask = (similarities.max(axis=1, initial=0)[:, None] > needed) & (
        similarities.max(axis=0, initial=0) > needed
    )
    return found


def _similarities(in_r: list[WordSet], in_python: list[WordSet]) -> Matrix:
    """A loop prints many items with the same words, so each distinct pair is worked out once."""
    (r_codes, r_sets), (python_codes, python_sets) = map(_distinct, (in_r, in_python))
    shared = sorted(frozenset().union(*r_sets) & frozenset().union(*python_sets))
    has = [
        np.array([[word in one for word in shared] for one in sets], float).reshape(len(sets), len(shared))
        for sets in (r_sets, python_sets)
    ]
    sizes = np.add.outer(list(map(len, r_sets)), list(map(len, python_sets)))
    found: Matrix = (2 * (has[0] @ has[1].T) / np.maximum(sizes, 1))[np.ix_(r_codes, python_codes)]
    return found


def _distinct(sets: list[WordSet]) -> tuple[list[int], list[WordSet]]:
    numbers = {one: at for at, one in enumerate(dict.fromkeys(sets))}
    return [numbers[one] for one in sets], list(numbers)


def _numbers(in_r: list[OutputItem], in_python: list[OutputItem], judge: ItemJudge) -> tuple[Mask, Mask]:
    rtol, atol = np.array(list(map(judge.tolerances, in_r))).reshape(-1, 2).T[:, :, None]
    r, python = (np.array([one.value for one in side], float) for side in (in_r, in_python))
    r_units, python_units = (np.array([one.half_unit for one in side]) for side in (in_r, in_python))
    r_percent, python_percent = (np.array([one.is_percent for one in side]) for side in (in_r, in_python))
    factors = [np.ones((1, 1))]
    if r_percent.any() or python_percent.any():  # 12.5% may stand for 12.5 or for 0.125
        factors.append(np.divide.outer(np.where(r_percent, 100, 1), np.where(python_percent, 100, 1)))
    same = np.equal.outer(r, python) | np.logical_and.outer(np.isnan(r), np.isnan(python))
    is_near, sizes = np.zeros_like(same), np.abs(r)[:, None]
    for factor in factors:
        with np.errstate(invalid="ignore"):
            gaps = np.abs(r[:, None] - python * factor)
            allowed = np.maximum(r_units[:, None], python_units * factor) + atol
            same |= np.isfinite(gaps) & (gaps <= allowed + np.maximum(rtol, _SAME_QUANTITY) * sizes)
            is_near |= gaps <= _NEAR * sizes
    return same, is_near


def _may_be_chance(item: OutputItem) -> bool:
    return item.kind == "number" and not is_distinctive(item)


def is_distinctive(item: OutputItem) -> bool:
    """Whether it has digits enough that an equal value is not there by chance."""
    numbers = item.contents.numbers[:_SAMPLE]
    digits = sum(
        len(f"{abs(one):.9e}".partition("e")[0].replace(".", "").rstrip("0")) for one in set(numbers)
    )
    return item.kind == "model" or digits >= _DISTINCTIVE_DIGITS


def _objects(in_r: OutputItem, in_python: OutputItem, judge: ItemJudge) -> tuple[bool, float, float] | None:
    """Whether they agree, the signs in their labels, and the strength. None if they are not alike."""
    if "text" in (in_r.kind, in_python.kind):
        return (has_same_words(in_r, in_python), 0.0, 0.0) if in_r.kind == in_python.kind else None
    if "other" in (in_r.kind, in_python.kind):
        return None
    if "model" in (in_r.kind, in_python.kind):
        return _models(in_r, in_python, judge.compare(in_r, in_python))
    found = _share_found(in_r, in_python)
    labels = similarity(in_r.contents.labels, in_python.contents.labels)
    has_same_shape = in_r.contents.shape == in_python.contents.shape
    has_same_length = in_r.contents.shape[:1] == in_python.contents.shape[:1]
    if not (labels or has_same_length or found > 0.5):
        return None
    if found == 1 or has_same_length or labels >= _SAME_LABELS:
        comparison = judge.compare(in_r, in_python)
        if comparison is not None and comparison.agrees:
            return True, labels, 1.0
    if in_python.whole is not None and not has_same_length:
        return None
    if _is_another_table(in_r, in_python):
        return None
    both_ways = min(found, _share_found(in_python, in_r)) if is_distinctive(in_r) else 0.0
    is_near = has_same_shape and _are_near(in_r, in_python)
    # The same labels alone say little of a vector: a mean and a count by group have the same.
    is_table = isinstance(in_r.value, pd.DataFrame) or in_r.kind == "list" or _is_estimate(in_r)
    return (
        False,
        labels,
        both_ways + labels * (0.7 if is_table else 0.35) + 0.35 * is_near + 0.1 * has_same_shape,
    )


def _is_another_table(in_r: OutputItem, in_python: OutputItem) -> bool:
    """One mistake changes the rows or the columns, and seldom both. A mere look must have both the same."""
    if not isinstance(in_r.value, pd.DataFrame) or not isinstance(in_python.value, pd.DataFrame):
        return False
    r, python = in_r.value, in_python.value
    # Labels may be in the index on one side, and in columns on the other.
    widths = [{one.shape[1], one.shape[1] + sum(map(bool, one.index.names))} for one in (r, python)]
    same = len(r) == len(python), not widths[0].isdisjoint(widths[1])
    is_cut = in_python.statement and "head" in names_in(in_python.statement.code, "python")
    return not (any(same) if in_python.is_shown and not is_cut else all(same))


def _is_estimate(item: OutputItem) -> bool:
    return item.whole is not None and item.whole.kind == "model" and item.is_required


def _models(
    in_r: OutputItem, in_python: OutputItem, comparison: Comparison | None
) -> tuple[bool, float, float] | None:
    if comparison is None or not comparison.quantities:
        return None
    if comparison.agrees:
        return True, 1.0, 1.0
    has_same_terms = all(one.kind in ("values", "missing") for one in comparison.differences)
    agreeing = sum(one.status == "agrees" for one in comparison.quantities) / len(comparison.quantities)
    if not agreeing and in_python.kind == "array" and not in_python.contents.labels:
        return None  # Any two numbers can be read as a statistic and its p-value.
    if any(one.field == "test" for one in comparison.differences):  # such as a t-test and a rank-sum test
        return False, 0.0, 0.1
    shared = 1.0 if has_same_terms else _share_of_terms(in_r, in_python, comparison)
    return False, shared, 0.25 + 0.45 * shared + 0.5 * agreeing


def _share_of_terms(in_r: OutputItem, in_python: OutputItem, comparison: Comparison) -> float:
    """The share of the larger model's terms that the other has too."""
    terms = max(np.size(one.fields.get(name, ())) for one in (in_r, in_python) for name in _ESTIMATES)
    found = sum(one.cells for one in comparison.quantities if one.field == "estimate")
    return found / terms if terms else 0.0


def _half_unit(*items: OutputItem) -> float:
    return max(one.rounding.of_numbers(one.contents.numbers) for one in items)


def _share_found(item: OutputItem, within: OutputItem) -> float:
    """The share of one item's numbers that the other has too."""
    wanted, held = item.contents.numbers, within.contents.numbers
    if not len(wanted) or not len(held):
        return 0.0
    wanted = wanted[:: max(1, len(wanted) // _SAMPLE)]
    with np.errstate(invalid="ignore"):
        allowed = _half_unit(item, within) + _SAME_QUANTITY * np.abs(wanted)
        return float(
            np.mean(held.searchsorted(wanted - allowed) < held.searchsorted(wanted + allowed, "right"))
        )


def _are_near(in_r: OutputItem, in_python: OutputItem) -> bool:
    r, python = in_r.contents.numbers, in_python.contents.numbers
    if len(r) != len(python) or not len(r):
        return False
    with np.errstate(invalid="ignore"):
        return bool(np.mean(np.abs(r - python) <= _NEAR * np.abs(r)) > 0.5)
