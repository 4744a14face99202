"""Which row of one table is which row of another, from their values alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rtwin.diagnose.trace.vectors import SKETCH_SIZE, Hashes, Mask, Positions, Vector, spread

Key = tuple[Vector, Vector]

_LEAST_OVERLAP = 0.5  # of two columns' values, for them to be tried as a key
_LEAST_SCORE = 0.25  # below this, too few rows were paired, or on too little evidence
_SAMPLE = 200  # rows on which a match is judged
_MOSTLY = 0.9  # of the cells: two columns are the same one, though a bug may have touched it
_MOST_KEYS = 12  # pairs of columns that are tried to tell equal rows apart
_MOST_OF_A_KIND = 30  # columns, where a table has too many to try them all
_FEW_ROWS = 30
LARGE = 20_000  # rows, from which on the first convincing match is taken


@dataclass(frozen=True, eq=False)
class RowMatch:
    """Row `left[i]` of one table is row `right[i]` of the other. `left` ascends."""

    left: Positions
    right: Positions

    def __len__(self) -> int:
        return len(self.left)

    @classmethod
    def by_position(cls, length: int) -> "RowMatch":
        rows = np.arange(length)
        return cls(rows, rows)

    @cached_property
    def swapped(self) -> "RowMatch":
        if self.keeps_order:
            return RowMatch(self.right, self.left)
        order = np.argsort(self.right)
        return RowMatch(self.right[order], self.left[order])

    @cached_property
    def keeps_order(self) -> bool:
        return bool((self.right[1:] > self.right[:-1]).all())

    def then(self, onward: "RowMatch", length: int) -> "RowMatch":
        """From the left table to a third one, through the right table, which has `length` rows."""
        partner = np.full(length, -1)
        partner[onward.left] = onward.right
        found = partner[self.right]
        return RowMatch(self.left[found >= 0], found[found >= 0])

    def carry(self, mask: Mask, length: int) -> Mask:
        """Turn a mask on the left table's rows into one on the right table's `length` rows."""
        carried = np.zeros(length, bool)
        carried[self.right[mask[self.left]]] = True
        return carried


def match_rows(left: Sequence[Vector], right: Sequence[Vector]) -> RowMatch | None:
    """The match under which the most rows, and then the most columns, agree.

    None if the tables are about different things, as a table and its summary are.
    """
    left, right = _likely_keys(left), _likely_keys(right)
    lengths = left[0].length, right[0].length
    if min(lengths) <= 1 and lengths[0] == lengths[1]:
        return RowMatch.by_position(lengths[0])
    if max(lengths) > LARGE and min(lengths) < _FEW_ROWS:
        return None
    best, best_score = None, (_LEAST_SCORE, 0.0)
    for match in _attempts(left, right) if min(lengths) else ():
        told_apart, information = _evidence(left, right, match)
        score = round(told_apart * len(match) / min(lengths), 2), information
        if score > best_score:
            best, best_score = match, score
        is_clear = score[0] == 1 or (told_apart == 1 and score[0] > _MOSTLY and min(lengths) > LARGE)
        if is_clear and information > 1.5 * math.log(min(len(match), _SAMPLE)) > 0:
            break
    return best


def _likely_keys(columns: Sequence[Vector]) -> Sequence[Vector]:
    """Every pair of columns is tried, so of a very wide table take some text and the outer columns."""
    if len(columns) <= 3 * _MOST_OF_A_KIND:
        return columns
    text = [column for column in columns if column.kind == "text"][:_MOST_OF_A_KIND]
    return list(dict.fromkeys([*columns[:_MOST_OF_A_KIND], *text, *columns[-_MOST_OF_A_KIND:]]))


def _attempts(left: Sequence[Vector], right: Sequence[Vector]) -> Iterator[RowMatch]:
    if left[0].length == right[0].length:
        yield RowMatch.by_position(left[0].length)
    tried: list[Key] = []
    # In a large table an identifier usually does, and saves a look at all the other columns.
    for only_identifiers in (True, False) if left[0].length > LARGE else (False,):
        sides = [
            [one for one in side if not only_identifiers or _may_identify(one)] for side in (left, right)
        ]
        keys = _keys(*sides)
        surest = sorted(keys, key=lambda key: (-round(keys[key][0], 1), key[0].kind != "text", -keys[key][1]))
        for first in [*sorted(keys, key=lambda key: -keys[key][1])[:2], *surest[:2]]:
            if first not in tried:
                tried.append(first)
                further = [key for key in surest if key[0] is not first[0] and key[1] is not first[1]]
                if match := _join(first, further, (left, right) if only_identifiers else None):
                    yield match


def _may_identify(vector: Vector) -> bool:
    cells = vector.cells(spread(vector.length, 20 * _SAMPLE))
    return bool((cells == np.floor(cells)).all()) and len(np.unique(cells)) > _MOSTLY * len(cells)


def _keys(left: Sequence[Vector], right: Sequence[Vector]) -> dict[Key, tuple[float, float]]:
    """Pairs of columns that share values: what share of the one with fewer, and about how many."""
    keys = {}
    for one in left:
        for other in right:
            sketches = one.sketch[0], other.sketch[0]
            if not (shared := sketches[0] & sketches[1]):
                continue
            limit = min(max(sketch) if len(sketch) == SKETCH_SIZE else math.inf for sketch in sketches)
            sizes = [sum(value <= limit for value in s) if limit < math.inf else len(s) for s in sketches]
            overlap = len(shared) / min(sizes)
            if overlap >= _LEAST_OVERLAP:
                keys[one, other] = overlap, overlap * min(one.sketch[1], other.sketch[1])
    return keys


def _join(
    first: Key, further: list[Key], tables: tuple[Sequence[Vector], Sequence[Vector]] | None
) -> RowMatch | None:
    """Pair the rows that the first key tells apart, the rest by further keys, and what is left in order.

    With `tables`, the further keys are their columns that agree on the rows which the first one pairs.
    """
    rows = [np.arange(vector.length) for vector in first]
    codes, counts = _coded(first[0].hashes(), first[1].hashes())
    partner = np.full(first[0].length, -1)
    turns = None
    while True:
        is_single = (counts[0] == 1) & (counts[1] == 1)
        row_of = np.full(len(is_single), -1)
        row_of[codes[1]] = rows[1]
        settled = is_single[codes[0]]
        partner[rows[0][settled]] = row_of[codes[0][settled]]
        is_open = (counts[0] > 0) & (counts[1] > 0) & ~is_single
        rows = [side[is_open[coded]] for side, coded in zip(rows, codes, strict=True)]
        codes = [coded[is_open[coded]] for coded in codes]
        pairs = np.minimum(*counts)[is_open].sum()
        if turns is None:
            keys = list(_agreeing(*tables, _paired(partner))) if tables and settled.any() else further
            # A column that loses no pair is used before one that a bug may have touched.
            turns = [(key, kept) for kept in (1.0, _MOSTLY) for key in keys[:_MOST_KEYS] if key != first]
        if not pairs or not (finer := _refined(rows, codes, turns, pairs)):
            break
        codes, counts = finer
    if pairs:
        numbered = [
            _combined(coded, pd.Series(coded).groupby(coded).cumcount().to_numpy()) for coded in codes
        ]
        found = pd.Index(numbered[1]).get_indexer(numbered[0])
        partner[rows[0][found >= 0]] = rows[1][found[found >= 0]]
    match, left_over = _paired(partner), max(map(len, rows)) - pairs
    return match if len(match) > left_over else None


def _paired(partner: Positions) -> RowMatch:
    rows = np.flatnonzero(partner >= 0)
    return RowMatch(rows, partner[rows])


def _refined(
    rows: list[Positions], codes: list[Positions], turns: list[tuple[Key, float]], pairs: int
) -> tuple[list[Positions], list[Positions]] | None:
    while turns:
        key, kept = turns.pop(0)
        finer = _coded(*(_combined(codes[side], key[side].hashes(rows[side])) for side in (0, 1)))
        if np.minimum(*finer[1]).sum() >= kept * pairs:
            turns[:] = [turn for turn in turns if turn[0][0] is not key[0] and turn[0][1] is not key[1]]
            return finer
    return None


def _combined(codes: Positions, more: Hashes | Positions) -> Hashes:
    return codes.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + more.astype(np.uint64)


def _coded(left: Hashes, right: Hashes) -> tuple[list[Positions], list[Positions]]:
    """For each side: a number for each row's value, and how many rows have each number."""
    codes, distinct = pd.factorize(np.concatenate([left, right]))
    sides = [codes[: len(left)], codes[len(left) :]]
    return sides, [np.bincount(side, minlength=len(distinct)) for side in sides]


def _sample(match: RowMatch) -> Positions:
    """Runs of neighbours, so that in a sorted table equal rows are sampled together."""
    runs = spread(len(match), _SAMPLE // 4)[:, None] + np.arange(4)
    return np.unique(runs[runs < len(match)])


def _agreeing(left: Sequence[Vector], right: Sequence[Vector], match: RowMatch) -> dict[Key, Hashes]:
    """Each left column that mostly equals a right one, with its hashes in the sample."""
    sample = _sample(match)
    others = np.array([other.hashes(match.right[sample]) for other in right])
    found: dict[Vector, tuple[Key, Hashes]] = {}
    for one in left:
        hashes = one.hashes(match.left[sample])
        shares = (others == hashes).mean(axis=1)
        if shares.max() >= _MOSTLY:
            other = right[int(shares.argmax())]
            found.setdefault(other, ((one, other), hashes))
    return dict(found.values())


def _evidence(left: Sequence[Vector], right: Sequence[Vector], match: RowMatch) -> tuple[float, float]:
    """What share of the distinct rows the agreeing columns tell apart, and their information content."""
    keys, sample = _agreeing(left, right, match), _sample(match)
    agreeing = list(keys.values())
    if not keys or _may_be_chance(left, right, list(keys), match):
        return 0.0, 0.0
    sides = (left, match.left[sample]), (right, match.right[sample])
    distinct = min(_distinct([one.hashes(rows) for one in columns]) for columns, rows in sides)
    information = sum(math.log(_distinct([hashes])) for hashes in agreeing)
    return min(1.0, _distinct(agreeing) / distinct), information


def _may_be_chance(left: Sequence[Vector], right: Sequence[Vector], keys: list[Key], match: RowMatch) -> bool:
    """A few values are soon found in another table, as a median is in its column. More must agree then."""
    shorter, longer = sorted((left[0].length, right[0].length))
    narrower = min(len(left), len(right))
    if shorter >= _FEW_ROWS or 2 * len(keys) > narrower:
        return False
    return longer > 3 * shorter or (
        len(match) < longer and not any(key[0].is_text for key in keys) and len(keys) == 1
    )


def _distinct(columns: list[Hashes]) -> int:
    return len(set(zip(*(column.tolist() for column in columns), strict=True)))
