"""Pair R's items with those that the port printed.

Printed values have no names, so this is the one place where alignment looks at the values. Each step sees
only what the steps before it left:

1. Items with the same label or variable name, and those of two loops that print equally many.
2. Items that agree, in the order of printing.
3. Items that differ, but stand between the same partners and show signs of being the same thing.
4. The same for the parts of objects, since one side may print a test and the other its p-value.
5. Items that are all that is left between two partners, if both sides have as many, of the same kinds.
6. A model's other fields, with numbers that are printed beside its partners and labelled as those fields.

In steps 2 to 4, items may also be out of order, if their words and labels single each other out.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from rtwin.scripts.results import ordering, parts
from rtwin.scripts.results.items import OutputItem
from rtwin.scripts.results.judging import ItemJudge
from rtwin.scripts.results.likeness import RELATED, Mask, are_alike_as_wholes, is_distinctive, likeness
from rtwin.scripts.results.record import Printed
from rtwin.values import RModel

# So many of each side's items are weighed against each other at a time, which bounds the memory.
_WINDOW = 1500
# A statement that prints so many numbers is in a loop, and so many do not match by chance.
_LONG_RUN = 20
# Signs this strong are needed to call two items different out of order, or if one is a part of an object.
_UNMISTAKABLE = 0.9
# The fields of one model are printed within so many values and lines of text of each other.
_BESIDE = 8


class Partners:
    """`found` has the partner of each of R's items or parts. `pieces` has the parts of a split item."""

    def __init__(self, in_r: Sequence[OutputItem], in_python: Sequence[OutputItem], judge: ItemJudge) -> None:
        self.found: dict[OutputItem, OutputItem] = {}
        self.pieces: dict[OutputItem, list[OutputItem]] = {}
        self._r, self._python, self._judge = list(in_r), list(in_python), judge
        self._positions = {item: at for side in (in_r, in_python) for at, item in enumerate(side)}
        self._doubtful: set[OutputItem] = set()  # R's items that two of the port's have a claim to

    def search(self) -> None:
        self._pair_by_name()
        self._pair_loops()
        # Of a test, the port may print half the p-value. So what it prints comes before the test behind it.
        printed = [item for item in self._python if not _is_test_behind(item)]
        self._pair_agreeing(self._left(), printed)
        self._pair_repeats(self._left())
        if not self._left():
            return
        offered = [part for item in printed for part in parts.with_parts(item)]
        # R's objects come before its numbers, which could be blamed on a number that belongs to an object.
        for are_numbers in False, True:
            self._pair_related(self._left(are_numbers), printed, rivals=offered)
            self._pair_agreeing(self._left(are_numbers), offered)
            for split in parts.members, parts.cells:
                self._pair_parts(split, offered, may_differ=are_numbers)
        self._pair_repeats(self._left())
        self._pair_agreeing(self._left(), self._python)
        self._pair_related(self._left(), [*offered, *filter(_is_test_behind, self._python)])
        self._pair_by_order()
        self._pair_fields([(pieces, self._alone(pieces)) for pieces in self.pieces.values()], offered)

    def _left(self, are_numbers: bool | None = None) -> list[OutputItem]:
        """R's items that have no partner yet: the numbers, the others, or by default all."""
        settled = self.found.keys() | self.pieces.keys() | self._doubtful
        left = [item for item in self._r if item not in settled]
        return left if are_numbers is None else [one for one in left if (one.kind == "number") == are_numbers]

    def _pair_by_name(self) -> None:
        groups: dict[tuple[str, str], tuple[list[OutputItem], list[OutputItem]]] = defaultdict(
            lambda: ([], [])
        )
        for side, items in enumerate((self._r, self._python)):
            for item in items:
                for name in sorted(item.names) if item.kind != "other" else ():
                    groups[name, item.kind][side].append(item)
        taken: set[OutputItem] = set()
        for in_r, in_python in groups.values():
            if len(in_r) == len(in_python) and taken.isdisjoint((*in_r, *in_python)):
                self.found.update(zip(in_r, in_python, strict=True))
                taken.update(in_r, in_python)

    def _pair_loops(self) -> None:
        """Two statements that print equally many numbers, most of them the same, pair one by one."""
        taken = {*self.found, *self.found.values()}
        r_runs, python_runs = (_long_runs(side, taken) for side in (self._r, self._python))
        for in_r in r_runs:
            for in_python in (run for run in python_runs if len(run) == len(in_r)):
                first = likeness(in_r[:_LONG_RUN], in_python[:_LONG_RUN], self._judge)
                if first.agrees.diagonal().mean() > 0.5:
                    self.found.update(zip(in_r, in_python, strict=True))
                    python_runs.remove(in_python)
                    break

    def _pair_agreeing(self, in_r: list[OutputItem], in_python: Sequence[OutputItem]) -> None:
        taken = set(self.found.values())
        in_python = [item for item in in_python if item not in taken]
        while in_r and in_python:
            rows, columns = in_r[:_WINDOW], in_python[:_WINDOW]
            alike = likeness(rows, columns, self._judge)
            # Among equal values, the one with the closest words is meant.
            weights = 1 + 0.1 * alike.signs + 0.01 * np.array([one.whole is None for one in columns])
            pairs = self._pair(rows, columns, alike.agrees * weights, alike.agrees)
            if not pairs or max(len(in_r), len(in_python)) <= _WINDOW:
                return
            in_r, in_python = in_r[pairs[-1][0] + 1 :], in_python[pairs[-1][1] + 1 :]

    def _pair_related(
        self, in_r: list[OutputItem], in_python: Sequence[OutputItem], rivals: Sequence[OutputItem] = ()
    ) -> None:
        """An item that agrees with one of `rivals` may belong with that, so it takes more to blame it."""
        # An object that is a partner as a whole belongs to that result, with all its parts.
        taken = set(self.found.values())
        rows = in_r[:_WINDOW]
        columns = [one for one in in_python if one not in taken and one.root not in taken][:_WINDOW]
        if not rows or not columns:
            return
        alike = likeness(rows, columns, self._judge)
        # What agrees with something in another place is not known to be wrong.
        strength = alike.strength * ~(alike.agrees.any(axis=1, keepdims=True) | alike.agrees.any(axis=0))
        needed = np.array([RELATED if _stands_for_a_result(one) else _UNMISTAKABLE for one in columns])
        pairs = self._pair(rows, columns, strength * (strength >= needed), strength >= _UNMISTAKABLE)
        free_parts = [one for one in rivals if one.whole is not None and one not in taken][:_WINDOW]
        unsure = [rows[row] for row, column in pairs if strength[row, column] < _UNMISTAKABLE]
        if unsure and free_parts:
            has_rival = map(np.any, likeness(unsure, free_parts, self._judge).agrees)
            for item in (one for one, found in zip(unsure, has_rival, strict=True) if found):
                self._doubtful.add(item)
                del self.found[item]

    def _pair(
        self, rows: list[OutputItem], columns: Sequence[OutputItem], weights: np.ndarray, may_cross: Mask
    ) -> list[ordering.Positions]:
        """Add and return the pairs that are in order. Also add those of `may_cross` that are singled out."""
        pairs = ordering.heaviest_in_order(weights * self._may_pair(rows, columns))
        may_cross = may_cross.copy()
        for row, column in pairs:
            self.found[rows[row]] = columns[column]
            may_cross[row], may_cross[:, column] = False, False
        if may_cross.any():
            # Items that have their partners already are rivals too.
            r_rivals = list(dict.fromkeys([*rows, *list(self.found)[:_WINDOW]]))
            python_rivals = list(dict.fromkeys([*columns, *list(self.found.values())[:_WINDOW]]))
            alike = likeness(r_rivals, python_rivals, self._judge)
            signs = np.where(alike.is_comparable, alike.signs, -1.0)
            for row, column in zip(*may_cross.nonzero(), strict=True):
                own = signs[row, column]
                if (signs[row] >= own).sum() == 1 and (signs[:, column] >= own).sum() == 1:
                    self.found[rows[row]] = columns[column]
        return pairs

    def _pair_repeats(self, in_r: list[OutputItem]) -> None:
        """R may show one thing twice, as a fit and then its summary, where the port shows it once."""
        for item in in_r[:_WINDOW]:
            if not is_distinctive(item):
                continue
            numbers = item.contents.numbers
            same = (b for a, b in self.found.items() if np.array_equal(a.contents.numbers, numbers))
            partner = next(same, None)
            agrees = partner is not None and bool(self._judge.compare(item, partner))
            # If the port printed something else in this place, that is still to be compared.
            if partner and agrees and (item.whole is not None or not self._has_candidate(item)):
                self.found[item] = partner

    def _has_candidate(self, item: OutputItem) -> bool:
        taken = {one.root for one in self.found.values()}
        free = [one for one in self._python if one not in taken and one.is_shown and one.kind == item.kind]
        return bool(free) and bool(self._may_pair([item], free).any())

    def _pair_parts(
        self, split: Callable[[OutputItem], list[OutputItem]], offered: list[OutputItem], may_differ: bool
    ) -> None:
        for item in self._left()[:_WINDOW]:
            if pieces := split(item):
                before = dict(self.found)
                allowed = [one for one in offered if not are_alike_as_wholes(item, one.root, self._judge)]
                if self._pair_pieces(pieces, allowed, may_differ):
                    self._drop_other_models(pieces)
                    self.pieces[item] = pieces
                else:
                    self.found = before

    def _pair_pieces(self, pieces: list[OutputItem], offered: list[OutputItem], may_differ: bool) -> bool:
        """Whether enough of them found partners to show that the port prints this object."""
        required = [one for one in pieces if one.is_required]
        self._pair_agreeing(pieces, offered)
        self._pair_by_label(self._alone(pieces), offered)
        self._pair_repeats(self._alone(pieces))
        agreeing = [one for one in pieces if one in self.found]
        if not self._alone(required) or not may_differ:
            return bool(required) and not self._alone(required)
        is_evident = any(map(is_distinctive, agreeing))
        if is_evident and required == pieces:
            self._pair_neighbours(pieces, offered)
        self._pair_fields([(pieces, self._alone(required))], offered)
        self._pair_related(self._alone(required), offered)
        if is_evident:
            return 2 * len(self._alone(required)) <= len(required)
        return not self._alone(required) and not self._has_rivals(required[0], offered)

    def _alone(self, items: list[OutputItem]) -> list[OutputItem]:
        return [one for one in items if one not in self.found]

    def _has_rivals(self, piece: OutputItem, offered: list[OutputItem]) -> bool:
        """Whether R has more models in this place than the port has values with that label."""
        partner = self.found.pop(piece)
        rivals = [one for one in self._left() if one.kind == piece.root.kind == "model"]
        values = [one for one in self._free_for(piece, offered) if one.name_words & partner.name_words]
        count = self._may_pair(rivals, [partner]).sum() if rivals else 0
        self.found[piece] = partner
        return bool(count > max(len(values), 1))

    def _drop_other_models(self, pieces: list[OutputItem]) -> None:
        """Another model may have the same number of rows, or of degrees of freedom."""
        roots = {self.found[one].root for one in pieces if one.is_required and one in self.found}
        for piece in pieces:
            partner = self.found.get(piece)
            if partner and partner.root.kind == "model" and partner.root not in roots:
                del self.found[piece]

    def _free_for(self, piece: OutputItem, offered: list[OutputItem]) -> list[OutputItem]:
        """The port's items that have no partner yet, and stand between the same partners."""
        taken = set(self.found.values())
        free = [one for one in offered if one not in taken and one.root not in taken][:_WINDOW]
        return list(compress(free, self._may_pair([piece], free)[0])) if free else []

    def _pair_by_label(self, pieces: list[OutputItem], offered: list[OutputItem]) -> None:
        """The parts of one object may come in any order, if they agree under labels that fit."""
        free = self._free_for(pieces[0], offered) if pieces else []
        alike = likeness(pieces, free, self._judge)
        fits = alike.agrees * alike.names
        for row, piece in enumerate(pieces):
            if fits[row].any() and is_distinctive(piece):
                column = fits[row].argmax()
                self.found[piece], fits[:, column] = free[column], 0

    def _pair_fields(
        self, models: list[tuple[list[OutputItem], list[OutputItem]]], offered: list[OutputItem]
    ) -> None:
        """Pair fields by label, the nearest first. Each model is all its fields, and those to pair."""
        claims = []
        for fields, wanted in models:
            places = [self._positions[self.found[one].root] for one in fields if one in self.found]
            if not places or not isinstance(fields[0].root.value, RModel):
                continue
            # A table's column may be called z or p, and be no field of a test.
            for other in self._free_for(fields[0], [one for one in offered if one.root.kind != "array"]):
                distance = min(abs(self._positions[other.root] - place) for place in places)
                if distance <= _BESIDE:
                    claims += [(distance, one, other) for one in wanted if _is_field(one, other)]
        taken = set()
        for _, field, other in sorted(claims, key=lambda claim: claim[0]):
            if field not in self.found and other not in taken:
                self.found[field] = other
                taken.add(other)

    def _pair_neighbours(self, pieces: list[OutputItem], offered: list[OutputItem]) -> None:
        """If those that agree are printed in a row, the others belong with the rest of that row."""
        # The fields of a model are in no order that the port chose.
        numbers = [item for item in offered if item.kind == "number" and item.root.kind != "model"]
        at = {item: position for position, item in enumerate(numbers)}
        starts = {
            at.get(self.found[one], -1) - place for place, one in enumerate(pieces) if one in self.found
        }
        start = starts.pop()
        row = numbers[start : start + len(pieces)] if start >= 0 and not starts else []
        taken = set(self.found.values())
        rest = [(piece, other) for piece, other in zip(pieces, row, strict=False) if piece not in self.found]
        is_one_row = len(row) == len(pieces) and len({one.whole and one.root for one in row}) == 1
        if is_one_row and taken.isdisjoint(other for _, other in rest):
            alike = likeness([piece for piece, _ in rest], [other for _, other in rest], self._judge)
            if alike.is_comparable.diagonal().all():
                self.found.update(rest)

    def _pair_by_order(self) -> None:
        touched = {item.root for item in self.found.values()}
        left = [item for item in self._left() if item.kind != "other"][:_WINDOW]
        columns = [item for item in self._python if item not in touched and item.is_shown][:_WINDOW]
        if not left or not columns:
            return
        # The port may print one by one what R prints as a vector.
        has_arrays = any(item.kind != "number" for item in columns)
        pieces = {item: parts.cells(item) for item in left if item.kind == "array" and not has_arrays}
        rows = [one for item in left for one in pieces.get(item) or [item]]
        alike = likeness(rows, columns, self._judge)
        gaps = defaultdict(list)
        for row, allowed in enumerate(self._may_pair(rows, columns)):
            gaps[tuple(allowed.nonzero()[0])].append(row)
        # If nothing else is left on either side, the order alone pairs what was printed.
        is_all = len(rows) == len(columns) and len(left) == len(self._left())
        for in_gap, gap_rows in gaps.items():
            pairs = list(zip(gap_rows, in_gap, strict=False))
            if len(gap_rows) != len(in_gap) or not all(alike.is_comparable[pair] for pair in pairs):
                continue
            for row, column in pairs:
                is_elsewhere = alike.agrees[row].any() or alike.agrees[:, column].any()
                has_signs = alike.strength[row, column] >= RELATED / 2
                is_plain = is_all and isinstance(rows[row].source, Printed)
                if (has_signs or is_plain) and not is_elsewhere:
                    self.found[rows[row]] = columns[column]
        self.pieces |= {
            item: cells for item, cells in pieces.items() if not self.found.keys().isdisjoint(cells)
        }

    def _may_pair(self, rows: Sequence[OutputItem], columns: Sequence[OutputItem]) -> Mask:
        """Whether the two stand between the same partners. Partners that are out of order do not count."""
        at = self._positions
        chain = ordering.most_in_order([(at[r.root], at[python.root]) for r, python in self.found.items()])
        r_fixed, python_fixed = np.array(chain, int).reshape(-1, 2).T
        r_at, python_at = (np.array([at[one.root] for one in side]) for side in (rows, columns))
        bounds = np.concatenate([[-1], python_fixed, [len(self._python)]])
        lowest = bounds[r_fixed.searchsorted(r_at, "left")]
        highest = bounds[r_fixed.searchsorted(r_at, "right") + 1]
        allowed: Mask = (lowest[:, None] <= python_at) & (python_at <= highest[:, None])
        return allowed


def _long_runs(items: Sequence[OutputItem], taken: set[OutputItem]) -> list[list[OutputItem]]:
    by_statement = defaultdict(list)
    for item in items:
        if item.kind == "number" and item not in taken:
            by_statement[item.statement].append(item)
    return [run for run in by_statement.values() if len(run) >= _LONG_RUN]


def _is_field(piece: OutputItem, other: OutputItem) -> bool:
    """With the groups in the other order, a test has the same p-value, and its statistic the other sign."""
    if piece.kind != other.kind:
        return False
    is_negated = piece.label == "statistic" and piece.kind == "number" and is_distinctive(other)
    is_negated = is_negated and np.isclose(-piece.value, other.value, atol=other.half_unit)
    return is_negated or parts.is_labelled_as(piece, other)


def _stands_for_a_result(item: OutputItem) -> bool:
    """False for a part of an object, and for a table at which the port only looked."""
    return item.whole is None and (item.is_shown or item.kind == "model")


def _is_test_behind(item: OutputItem) -> bool:
    return item.is_behind and item.kind == "model" and hasattr(item.value, "pvalue")
