"""Which columns and rows both scripts have, judged by their values."""

import re
from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from rtwin.diagnose.trace.equal_vectors import FEW, candidates, is_equal
from rtwin.diagnose.trace.history import RETURNED, History, RecordedColumn, Rows, Statement, Version
from rtwin.diagnose.trace.passed_on import MOST_ROWS
from rtwin.diagnose.trace.row_match import RowMatch
from rtwin.diagnose.trace.vectors import Floats, Mask, equal, spread
from rtwin.labels.terms import name_key

MODEL_RTOL = 1e-6  # two optimisers seldom come closer
_COMMON = 100  # a whole number up to this may be equal by chance
_SAMPLE = 2000  # rows on which similarity is judged
_ENOUGH_TO_CORRELATE = 10
_MANY_VALUES = 20  # a column with fewer, such as a band or a flag, may hide a fault in what it was made from


class Matcher:
    """The two histories side by side. A version is confirmed where the other side has equal values."""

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
        self.equals, self.unmatched_rows = cache(self._equals), cache(self._unmatched_rows)
        self.is_confirmed, self.confirmed = cache(self._is_confirmed), cache(self._confirmed)
        self._candidates = cache(self._find_candidates)

    def side(self, made: Version | Rows) -> int:
        """0 for R, 1 for Python."""
        return self._side[made.step]

    def match(self, left: Rows, right: Rows) -> RowMatch | None:
        """By their values, or else, if they are as many, by position."""
        if (left.length == 1) != (right.length == 1) and min(len(left.columns), len(right.columns)) == 1:
            return None
        found = left.match(right)
        is_bare = min(len(left.columns), len(right.columns)) == 1
        if left.length == right.length and (not found or (is_bare and len(found) < left.length)):
            return RowMatch.by_position(left.length)
        return found

    def _equals(self, version: Version) -> list[Version]:
        """The other side's versions that equal this one on all the rows that they share."""
        if version.vector is None:
            return []
        return [
            other
            for rows, others in self._versions[1 - self.side(version)].items()
            if (rows.length == 1) == (version.rows.length == 1)
            for other in (others if len(others) <= FEW else self._candidates(version.rows, rows)[version])
            if self._are_equal(version, other)
        ]

    def _find_candidates(self, left: Rows, right: Rows) -> dict[Version, list[Version]]:
        """For each version on the left rows, those on the other side's right rows that may equal it."""
        side = self.side(left)
        versions, others = self._versions[side][left], self._versions[1 - side][right]
        found: dict[Version, list[Version]] = defaultdict(list)
        if match := self.match(left, right):
            vectors = [[one.vector for one in group if one.vector] for group in (versions, others)]
            for version, positions in zip(
                versions, candidates(vectors[0], vectors[1], match, self.rtol), strict=True
            ):
                found[version] = [others[at] for at in positions]
        return found

    def _are_equal(self, one: Version, other: Version) -> bool:
        assert one.vector
        assert other.vector
        if "model" in (one.table.kind, other.table.kind):  # The order of the terms may differ.
            cells = np.sort(one.vector.cells()), np.sort(other.vector.cells())
            return len(cells[0]) == len(cells[1]) and bool(equal(*cells, max(self.rtol, MODEL_RTOL)).all())
        if _is_picked_from(one, other) or _is_picked_from(other, one):
            return False
        if not one.vector.may_equal(other.vector) or not (match := self.match(one.rows, other.rows)):
            return False
        if not is_equal(one.vector, other.vector, match, self.rtol):
            return False
        first = one.vector.cells(match.left[:1])[0]
        is_plain = np.isnan(first) or (abs(first) <= _COMMON and first % 1 == 0)
        by_chance = is_plain and equal(one.vector.cells(match.left), np.array([first]), 0).all()
        return not by_chance or name_similarity(one, other) > 0

    def _confirmed(self, version: Version) -> Mask:
        """The rows on which the other side has this version too."""
        rows = np.zeros(version.rows.length, bool)
        for equal_one in self.equals(version):
            match = self.match(version.rows, equal_one.rows)
            rows[slice(None) if version.table.kind == "model" or not match else match.left] = True
        return rows

    def is_matched(self, version: Version) -> bool:
        """Whether the other side has this version, on most of its rows at least."""
        return bool(self.equals(version)) and self.confirmed(version).mean() >= 0.5

    def _is_confirmed(self, column: RecordedColumn) -> bool:
        """Whether the other side has this column, on every row that the table holding it has."""
        version = column.version
        if not self.equals(version):
            return False
        confirmed, match = self.confirmed(version), column.rows.match(version.rows)
        return bool(confirmed[match.right].all() if match else confirmed.all())

    @cached_property
    def likely_right(self) -> set[Version]:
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
        """The statements that make one number in each run, and the same numbers as one of the other side."""
        left, right = map(_numbers_by_statement, self.histories)
        return {
            statement
            for one, numbers in left.items()
            for other, others in right.items()
            if len(numbers) == len(others) and equal(numbers, others, self.rtol).all()
            for statement in (one, other)
        }

    def differing(self, one: Version, other: Version) -> tuple[Mask, Mask] | None:
        """Of each one's rows, those that are paired and differ. None if the rows cannot be paired."""
        match = self.match(one.rows, other.rows)
        if not (match and one.vector and other.vector):
            return None
        differs = ~equal(one.vector.cells(match.left), other.vector.cells(match.right), self.rtol)
        masks = np.zeros(one.rows.length, bool), np.zeros(other.rows.length, bool)
        masks[0][match.left[differs]] = masks[1][match.right[differs]] = True
        return masks

    def _unmatched_rows(self, left: Rows, right: Rows) -> tuple[Mask, Mask] | None:
        """Of each one's rows, those that the other lacks. Two rows with one key may still be two rows."""
        match = self.match(left, right)
        if not match:
            return None
        same = np.ones(len(match), bool)
        inherited = {column.version: vector for vector, column in right.columns.items()}
        for vector, column in left.columns.items():
            if column.version.rows is left and left.parent:
                continue
            equals = [equal_one for equal_one in self.equals(column.version) if equal_one in inherited]
            if (
                equals
                and self.is_confirmed(column)
                and self.is_confirmed(right.columns[inherited[equals[0]]])
            ):
                same &= equal(vector.cells(match.left), inherited[equals[0]].cells(match.right), self.rtol)
        masks = np.ones(left.length, bool), np.ones(right.length, bool)
        masks[0][match.left[same]] = masks[1][match.right[same]] = False
        return masks

    def same_rows(self, left: Rows, right: Rows) -> bool:
        masks = self.unmatched_rows(left, right) if left.length == right.length else None
        return masks is not None and not masks[0].any()

    def similarity(self, one: Version, other: Version) -> float:
        """From 0 to 1: how surely the two are meant to be the same thing."""
        kinds = one.table.kind, other.table.kind
        if "model" in kinds or not (one.vector and other.vector):
            return 0.9 if kinds == ("model", "model") else 0.0
        match = self.match(one.rows, other.rows)
        if not match:
            return 0.0
        part = spread(len(match), _SAMPLE)
        cells = one.vector.cells(match.left[part]), other.vector.cells(match.right[part])
        is_text = one.vector.is_text, other.vector.is_text
        by_value = _share_equal(*cells, self.rtol)
        if not any(is_text):
            by_value = max(by_value, _nearness(*cells))
        by_name = name_similarity(one, other)
        if one.rows.length == 1:
            return 0.6 * by_name + 0.4 * by_value if is_text[0] == is_text[1] else 0.0
        return 1 - (1 - 0.85 * by_value) * (1 - (0.7 if is_text[0] == is_text[1] else 0.3) * by_name)


def _is_picked_from(summary: Version, column: Version) -> bool:
    """Whether the summary may only be found in the column, as each group's maximum is, right or wrong."""
    picks = [one.step.statement.code.picks_from_groups for one in (summary, column)]
    is_number = summary.vector is not None and not summary.vector.is_text
    return is_number and picks == [True, False] and summary.rows.length <= MOST_ROWS * column.rows.length


def _numbers_by_statement(history: History) -> dict[Statement, Floats]:
    """The numbers that each statement made in its runs, sorted. Only where they vary enough to compare."""
    found: dict[Statement, list[float]] = defaultdict(list)
    for step in history.steps:
        for table in step.tables:
            vector = table.columns[0].vector
            if vector and vector.length == 1 and step.statement.code.defines(table.variable):
                found[step.statement].append(vector.cells()[0])
    return {statement: np.sort(numbers) for statement, numbers in found.items() if len(set(numbers)) > 2}


def name_similarity(one: Version, other: Version) -> float:
    """1 for the same name in any spelling, less for names with a word in common."""
    names = [set(map(name_key, version.names - {"", RETURNED})) for version in (one, other)]
    if names[0] & names[1]:
        return 1.0
    parts = [{part for name in version.names for part in _parts(name)} for version in (one, other)]
    return 0.8 * len(parts[0] & parts[1]) / max(len(parts[0]), len(parts[1]), 1)


def _parts(name: str) -> list[str]:
    """The words of a name, cut short so that `promise` is `promised`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name.replace(RETURNED, ""))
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
