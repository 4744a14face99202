"""What each side has that the other has too, judged by value."""

import re
from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from rtwin.diagnose.trace.cells import Floats, Mask, equal, spread
from rtwin.diagnose.trace.history import Column, History, Rows, Statement, Version
from rtwin.diagnose.trace.lineage import is_equal
from rtwin.diagnose.trace.pairing import Pairing
from rtwin.diagnose.trace.words import plain

MODEL_RTOL = 1e-6  # two optimisers seldom come closer
_COMMON = 100  # a whole number up to this may be equal by chance
_SAMPLE = 2000  # rows on which likeness is judged
_ENOUGH_TO_CORRELATE = 10
_MANY_VALUES = 20  # a column with fewer, such as a band or a flag, may hide a fault in what it was made from


class Matcher:
    def __init__(self, r: History, python: History, rtol: float) -> None:
        self.histories, self.rtol = (r, python), rtol
        self._side = {
            step: side for side in (0, 1) for one in self.histories[side].steps for step in one.outwards()
        }
        self._versions: list[dict[Rows, list[Version]]] = [defaultdict(list), defaultdict(list)]
        for history, by_rows in zip(self.histories, self._versions, strict=True):
            for version in history.versions:
                if version.vector:
                    by_rows[version.rows].append(version)
        self.twins, self.unshared = cache(self._twins), cache(self._unshared)
        self.is_cleared, self.confirmed = cache(self._is_cleared), cache(self._confirmed)

    def side(self, made: Version | Rows) -> int:
        """0 for R, 1 for Python."""
        return self._side[made.step]

    def pairing(self, ours: Rows, theirs: Rows) -> Pairing | None:
        """By their values, or else, if they are as many, by position."""
        if (ours.length == 1) != (theirs.length == 1) and min(len(ours.columns), len(theirs.columns)) == 1:
            return None
        found = ours.pairing(theirs)
        is_bare = min(len(ours.columns), len(theirs.columns)) == 1
        if ours.length == theirs.length and (not found or (is_bare and len(found) < ours.length)):
            return Pairing.by_position(ours.length)
        return found

    def _twins(self, version: Version) -> list[Version]:
        """The other side's versions that equal this one on all the rows that they share."""
        if version.vector is None:
            return []
        return [
            other
            for rows, others in self._versions[1 - self.side(version)].items()
            if (rows.length == 1) == (version.rows.length == 1)
            for other in others
            if self._are_twins(version, other)
        ]

    def _are_twins(self, one: Version, other: Version) -> bool:
        assert one.vector
        assert other.vector
        if "model" in (one.table.kind, other.table.kind):  # The order of the terms may differ.
            cells = np.sort(one.vector.cells()), np.sort(other.vector.cells())
            return len(cells[0]) == len(cells[1]) and bool(equal(*cells, max(self.rtol, MODEL_RTOL)).all())
        if not one.vector.may_equal(other.vector) or not (pairing := self.pairing(one.rows, other.rows)):
            return False
        if not is_equal(one.vector, other.vector, pairing, self.rtol):
            return False
        first = one.vector.cells(pairing.ours[:1])[0]
        is_plain = np.isnan(first) or (abs(first) <= _COMMON and first % 1 == 0)
        by_chance = is_plain and equal(one.vector.cells(pairing.ours), np.array([first]), 0).all()
        return not by_chance or name_likeness(one, other) > 0

    def _confirmed(self, version: Version) -> Mask:
        """The rows on which the other side has this version too."""
        rows = np.zeros(version.rows.length, bool)
        for twin in self.twins(version):
            pairing = self.pairing(version.rows, twin.rows)
            rows[slice(None) if version.table.kind == "model" or not pairing else pairing.ours] = True
        return rows

    def is_matched(self, version: Version) -> bool:
        """Whether the other side has this version, on most of its rows at least."""
        return bool(self.twins(version)) and self.confirmed(version).mean() >= 0.5

    def _is_cleared(self, column: Column) -> bool:
        """Whether the other side has this column, on every row that the table holding it has."""
        version = column.version
        if not self.twins(version):
            return False
        confirmed, pairing = self.confirmed(version), column.rows.pairing(version.rows)
        return bool(confirmed[pairing.theirs].all() if pairing else confirmed.all())

    @cached_property
    def vouched_for(self) -> set[Version]:
        """The versions that went into something which both sides have, and so are likely to be right."""
        made = [version for history in self.histories for version in history.versions]
        waiting: list[Version | Rows] = [
            one
            for one in made
            if one.vector and one.vector.sketch[1] > _MANY_VALUES and self.confirmed(one).all()
        ]
        found: set[Version] = set()
        for one in waiting:
            fresh = {use.version for use in one.uses} - found
            found |= fresh
            waiting += fresh
        return found

    @cached_property
    def alike_in_every_run(self) -> set[Statement]:
        """The statements that make one number in each run, where one of the other side's makes the same."""
        ours, theirs = map(_numbers_by_statement, self.histories)
        return {
            statement
            for one, numbers in ours.items()
            for other, others in theirs.items()
            if len(numbers) == len(others) and equal(numbers, others, self.rtol).all()
            for statement in (one, other)
        }

    def differing(self, one: Version, other: Version) -> tuple[Mask, Mask] | None:
        """Of each one's rows, those that are paired and differ. None if the rows cannot be paired."""
        pairing = self.pairing(one.rows, other.rows)
        if not (pairing and one.vector and other.vector):
            return None
        differs = ~equal(one.vector.cells(pairing.ours), other.vector.cells(pairing.theirs), self.rtol)
        masks = np.zeros(one.rows.length, bool), np.zeros(other.rows.length, bool)
        masks[0][pairing.ours[differs]] = masks[1][pairing.theirs[differs]] = True
        return masks

    def _unshared(self, ours: Rows, theirs: Rows) -> tuple[Mask, Mask] | None:
        """Of each one's rows, those that the other lacks. Two rows with one key may still be two rows."""
        pairing = self.pairing(ours, theirs)
        if not pairing:
            return None
        same = np.ones(len(pairing), bool)
        inherited = {column.version: vector for vector, column in theirs.columns.items()}
        for vector, column in ours.columns.items():
            if column.version.rows is ours and ours.parent:
                continue
            twins = [twin for twin in self.twins(column.version) if twin in inherited]
            if twins and self.is_cleared(column) and self.is_cleared(theirs.columns[inherited[twins[0]]]):
                same &= equal(
                    vector.cells(pairing.ours), inherited[twins[0]].cells(pairing.theirs), self.rtol
                )
        masks = np.ones(ours.length, bool), np.ones(theirs.length, bool)
        masks[0][pairing.ours[same]] = masks[1][pairing.theirs[same]] = False
        return masks

    def same_rows(self, ours: Rows, theirs: Rows) -> bool:
        masks = self.unshared(ours, theirs) if ours.length == theirs.length else None
        return masks is not None and not masks[0].any()

    def likeness(self, one: Version, other: Version) -> float:
        """From 0 to 1: how surely the two are meant to be the same thing."""
        kinds = one.table.kind, other.table.kind
        if "model" in kinds or not (one.vector and other.vector):
            return 0.9 * (kinds == ("model", "model"))
        pairing = self.pairing(one.rows, other.rows)
        if not pairing:
            return 0.0
        part = spread(len(pairing), _SAMPLE)
        cells = one.vector.cells(pairing.ours[part]), other.vector.cells(pairing.theirs[part])
        is_text = one.vector.is_text, other.vector.is_text
        by_value = _share_equal(*cells, self.rtol)
        if not any(is_text):
            by_value = max(by_value, _nearness(*cells))
        by_name = name_likeness(one, other)
        if one.rows.length == 1:
            return 0.6 * by_name + 0.4 * by_value if is_text[0] == is_text[1] else 0.0
        return 1 - (1 - 0.85 * by_value) * (1 - (0.7 if is_text[0] == is_text[1] else 0.3) * by_name)


def _numbers_by_statement(history: History) -> dict[Statement, Floats]:
    """Sorted, and only where they vary enough to tell."""
    found: dict[Statement, list[float]] = defaultdict(list)
    for step in history.steps:
        for table in step.tables:
            vector = table.columns[0].vector
            if vector and vector.length == 1 and step.statement.words.defines(table.variable):
                found[step.statement].append(vector.cells()[0])
    return {statement: np.sort(numbers) for statement, numbers in found.items() if len(set(numbers)) > 2}


def name_likeness(one: Version, other: Version) -> float:
    """1 for the same name in any spelling, less for names with a word in common."""
    names = [{plain(name) for name in version.names} - {"", "returned"} for version in (one, other)]
    if names[0] & names[1]:
        return 1.0
    parts = [{part for name in version.names for part in _parts(name)} for version in (one, other)]
    return 0.8 * len(parts[0] & parts[1]) / max(len(parts[0]), len(parts[1]), 1)


def _parts(name: str) -> list[str]:
    """The words of a name, cut short so that `promise` is `promised`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name.replace("<returned>", ""))
    return [word.lower()[:4] for word in words]


def _share_equal(one: Floats, other: Floats, rtol: float) -> float:
    """Beyond chance, as Cohen's kappa."""
    share = equal(one, other, rtol).mean()
    shifts = {max(1, len(one) * fifth // 5) for fifth in range(1, 5)}
    chance = np.mean([equal(one, np.roll(other, shift), rtol).mean() for shift in shifts])
    return float(max(0.0, (share - chance) / (1 - chance))) if chance < 1 else 0.0


def _nearness(one: Floats, other: Floats) -> float:
    """High for numbers that are close, and nearly as high for ones that only rise and fall together."""
    both = np.isfinite(one) & np.isfinite(other)
    one, other = one[both], other[both]
    if not len(one):
        return 0.0
    with np.errstate(all="ignore"):
        size = np.abs(one - one.mean()).mean() if len(one) >= _ENOUGH_TO_CORRELATE else np.abs(one).mean() / 2
        close = 1 - np.abs(one - other).mean() / size
        together = abs(np.corrcoef(one, other)[0, 1]) if len(one) >= _ENOUGH_TO_CORRELATE else 0.0
    return float(np.nanmax([0.0, 0.95 * close, 0.75 * together]))
