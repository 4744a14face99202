"""Pair R's items with those that the port printed.

Printed values have no names, so this is the one place where alignment looks at the values. Partners are
found in this order, and each step sees only what the steps before it left:

1. Items with the same label or variable name.
2. Items that agree, in the order of printing. Out of order, only if their words single each other out.
3. Items that differ, but stand between the same partners and show signs of being the same thing.
4. The same again for the parts of R's objects, since the port may print a test as two numbers.
5. Items that are all that is left between two partners, if both sides have as many, of the same kinds.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rtwin.scripts.results import parts
from rtwin.scripts.results.items import Item
from rtwin.scripts.results.judging import Judge
from rtwin.scripts.results.likeness import RELATED, Likeness, Mask, Matrix, is_distinctive, likeness
from rtwin.scripts.results.record import Printed

# So many of each side's items are weighed against each other at a time, which bounds the memory.
_WINDOW = 1500
# Signs this strong make partners even of items that are printed in another order.
_UNMISTAKABLE = 0.9


class Partners:
    """`found` has the partner of each of R's items or parts. `pieces` has the parts of a split item."""

    def __init__(self, in_r: Sequence[Item], in_python: Sequence[Item], judge: Judge) -> None:
        self.found: dict[Item, Item] = {}
        self.pieces: dict[Item, list[Item]] = {}
        self._r, self._python = list(in_r), list(in_python)
        self._positions = {item: at for side in (in_r, in_python) for at, item in enumerate(side)}
        self._weigh = lambda r, python: likeness(r, python, judge)

    def search(self) -> None:
        self._by_name()
        self._pair_agreeing(self._left(), self._python)
        if not self._left():
            return
        offered = [part for item in self._python for part in _with_parts(item)]
        self._pair_agreeing(self._left(), offered)
        self._pair_related(self._left(), self._python)
        for split in parts.members, parts.cells:
            self._pair_parts(split, offered)
        self._pair_related(self._left(), offered)
        self._pair_by_order()

    def _left(self) -> list[Item]:
        return [item for item in self._r if item not in self.found and item not in self.pieces]

    def _free(self, items: Sequence[Item]) -> list[Item]:
        taken = set(self.found.values())
        return [item for item in items if item not in taken]

    def _by_name(self) -> None:
        groups: dict[tuple[str, str], tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
        for side, items in enumerate((self._left(), self._free(self._python))):
            for item in items:
                # The words above an object are a heading, which may stand over several.
                if item.kind == "number" or (item.variable and item.kind != "other"):
                    for name in sorted(item.names):
                        groups[name, item.kind][side].append(item)
        taken: set[Item] = set()
        for in_r, in_python in groups.values():
            is_open = taken.isdisjoint((*in_r, *in_python))
            if len(in_r) == len(in_python) and is_open:
                self.found.update(zip(in_r, in_python, strict=True))
                taken.update(in_r, in_python)

    def _pair_agreeing(self, in_r: list[Item], in_python: Sequence[Item]) -> None:
        in_python = self._free(in_python)
        while in_r and in_python:
            rows, columns = in_r[:_WINDOW], in_python[:_WINDOW]
            alike = self._weigh(rows, columns)
            # Among equal values, the one with the closest words is meant.
            is_whole = np.array([one.whole is None for one in columns])
            pairs = _in_order(
                alike.agrees * (1 + 0.1 * alike.words + 0.01 * is_whole) * self._may_pair(rows, columns)
            )
            pairs += _singled_out(alike, alike.agrees, pairs, alike.strength + alike.words)
            self.found.update((rows[row], columns[column]) for row, column in pairs)
            if (len(in_r) <= _WINDOW and len(in_python) <= _WINDOW) or not pairs:
                break
            in_r, in_python = (
                side[max(pair[at] for pair in pairs) + 1 :] for at, side in enumerate((in_r, in_python))
            )
        self._pair_repeats()

    def _pair_repeats(self) -> None:
        """R may show one thing twice, as a fit and then its summary, where the port shows it once."""
        rows = [item for item in self._left() if is_distinctive(item)][:_WINDOW]
        owners = list(self.found)[:_WINDOW]
        columns = [self.found[item] for item in owners]
        if rows and columns:
            alike, own = (
                self._weigh(rows, columns),
                self._weigh(owners, columns) if len(owners) < 100 else None,
            )
            agrees = alike.agrees & (own.agrees.diagonal() if own else False)
            self.found.update(
                (rows[row], columns[column]) for row, column in zip(*agrees.nonzero(), strict=True)
            )

    def _pair_related(self, in_r: list[Item], in_python: Sequence[Item]) -> None:
        rows, columns = in_r[:_WINDOW], self._free(in_python)[:_WINDOW]
        if not rows or not columns:
            return
        alike = self._weigh(rows, columns)
        # What agrees with something in another place is not known to be wrong.
        is_open = ~alike.agrees.any(axis=1)[:, None] & ~alike.agrees.any(axis=0)
        needed = np.array([RELATED if one.whole is None else _UNMISTAKABLE for one in columns])
        needed = np.maximum.outer([0 if one.is_required else _UNMISTAKABLE for one in rows], needed)
        related = is_open & (alike.strength >= needed)
        pairs = _in_order(related * alike.strength * self._may_pair(rows, columns))
        pairs += _singled_out(alike, related & (alike.strength >= _UNMISTAKABLE), pairs, alike.strength)
        self.found.update((rows[row], columns[column]) for row, column in pairs)

    def _pair_parts(self, split: Callable[[Item], list[Item]], offered: list[Item]) -> None:
        for item in self._left()[:_WINDOW]:
            pieces = split(item)
            before = dict(self.found)
            self._pair_agreeing(pieces, offered)
            agreeing = [one for one in pieces if one in self.found]
            self._pair_related([one for one in pieces if one not in self.found], offered)
            required = [one for one in pieces if one.is_required]
            paired = [one for one in required if one in self.found]
            is_evident = len(paired) == len(required) or any(map(is_distinctive, agreeing))
            if paired and is_evident and 2 * len(paired) >= len(required):
                self.pieces[item] = pieces
            else:
                self.found = before

    def _pair_by_order(self) -> None:
        touched = {item.root for item in self.found.values()}
        rows = [item for item in self._left() if item.kind != "other"][:_WINDOW]
        columns = [item for item in self._python if item not in touched and _is_shown(item)][:_WINDOW]
        if not rows or not columns:
            return
        alike, may_pair = self._weigh(rows, columns), self._may_pair(rows, columns)
        gaps = defaultdict(list)
        for row, allowed in enumerate(may_pair):
            gaps[tuple(allowed.nonzero()[0])].append(row)
        is_all = len(rows) == len(columns) and len(self._left()) == len(rows)
        for in_gap, gap_rows in gaps.items():
            pairs = list(zip(gap_rows, in_gap, strict=False))
            if len(gap_rows) == len(in_gap) and all(alike.is_comparable[pair] for pair in pairs):
                for row, column in pairs:
                    is_elsewhere = alike.agrees[row].any() or alike.agrees[:, column].any()
                    is_printed = isinstance(rows[row].source, Printed)
                    has_sign = alike.strength[row, column] >= RELATED / 2 or (is_all and is_printed)
                    if has_sign and not is_elsewhere:
                        self.found[rows[row]] = columns[column]

    def _may_pair(self, rows: Sequence[Item], columns: Sequence[Item]) -> Mask:
        """Whether the two stand between the same partners. Partners that are out of order do not count."""
        fixed = sorted(
            (self._positions[r.root], self._positions[python.root]) for r, python in self.found.items()
        )
        chain = np.array(_longest_rising(fixed), int).reshape(-1, 2)
        r_at, python_at = (np.array([self._positions[one.root] for one in side]) for side in (rows, columns))
        bounds = np.concatenate([[-1], chain[:, 1], [len(self._python)]])
        lowest = bounds[chain[:, 0].searchsorted(r_at, "left")]
        highest = bounds[chain[:, 0].searchsorted(r_at, "right") + 1]
        allowed: Mask = (lowest[:, None] <= python_at) & (python_at <= highest[:, None])
        return allowed


def _with_parts(item: Item) -> list[Item]:
    members = parts.members(item)
    return [item, *(one for one in members if one.kind != "number"), *parts.cells(item)]


def _is_shown(item: Item) -> bool:
    """Whether it is a value that the port printed, and not a heading or a look at a table."""
    if item.line is not None and item.kind == "text":
        return bool(item.line.data_words) and not item.line.numbers
    code = item.statement.code if item.statement else ""
    is_look = any(look in code for look in (".head(", ".tail(", ".dtypes", ".columns", ".info("))
    return item.kind != "other" and not is_look and not item.is_behind


def _in_order(weights: Matrix) -> list[tuple[int, int]]:
    """The heaviest set of pairs that do not cross."""
    best = np.zeros((weights.shape[0] + 1, weights.shape[1] + 1))
    for row, own in enumerate(weights):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + own))
    pairs, (row, column) = [], weights.shape
    while row and column and best[row, column]:
        if best[row, column] == best[row, column - 1]:
            column -= 1
        elif best[row, column] == best[row - 1, column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((row, column))
    return pairs[::-1]


def _singled_out(
    alike: Likeness, wanted: Mask, taken: list[tuple[int, int]], signs: Matrix
) -> list[tuple[int, int]]:
    """The wanted pairs in which each item has stronger signs for the other than for any rival."""
    signs, wanted = np.where(alike.is_comparable, signs, -1.0), wanted.copy()
    for row, column in taken:
        wanted[row], wanted[:, column] = False, False
    return [
        (row, column)
        for row, column in zip(*wanted.nonzero(), strict=True)
        if (signs[row] >= signs[row, column]).sum() == 1
        and (signs[:, column] >= signs[row, column]).sum() == 1
    ]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of pairs sorted by their first number, the most whose second numbers never fall."""
    ends: list[int] = []
    chains: list[Any] = []  # for each length, the last pair of a chain and the chain before it
    for pair in pairs:
        length = bisect_right(ends, pair[1])
        ends[length : length + 1] = [pair[1]]
        chains[length : length + 1] = [(pair, chains[length - 1] if length else None)]
    found, link = [], chains[-1] if chains else None
    while link:
        found.append(link[0])
        link = link[1]
    return found[::-1]
