"""Which edits to make to the input files, and which of them go into one run."""

import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal, get_args

from rtwin.search.candidates import NO_MISSING_VALUES, Cell, InputVector, Reason, at_and_beside, candidates
from rtwin.search.edits import Edit
from rtwin.search.inputs import InputTable
from rtwin.search.literals import Condition, Literals
from rtwin.search.reach import Probe

# A change is made in several rows, since the code may filter one out or send it down another branch.
_MOST_COPIES = 4
# Narrowing takes one or two runs each time that the edits double.
_MOST_CHANGES_IN_A_RUN = 32
_MOST_LEVELS = 12  # A column with more values names things, and is not a grouping.
_HOLDS: dict[str, Callable[[float, float], bool]] = {
    "<": float.__lt__, "<=": float.__le__, ">": float.__gt__, ">=": float.__ge__,
    "==": float.__eq__, "%in%": float.__eq__, "!=": float.__ne__,
}  # fmt: skip


@dataclass(frozen=True)
class Change:
    """An edit whose row is still to be chosen."""

    table: int
    column: int
    reason: Reason
    how: Literal["set", "tie", "beside column", "repeat row", "drop level"] = "set"
    value: Cell = None
    other_column: int = 0  # for "beside column": the value is so many steps above this column's
    steps: int = 0
    also: tuple[tuple[int, Cell], ...] = ()  # more cells of the same row, by column


Placed = tuple[Change, list[Edit]]  # a change, and its edits in one row


class Planner:
    """`skipped` is the setting vary-skip."""

    def __init__(
        self, tables: Sequence[InputTable], literals: Literals, seed: int, skipped: Collection[str]
    ) -> None:
        self._tables, self._literals, self._random = tables, literals, random.Random(seed)
        self._skipped = skipped
        # read.csv() and janitor turn `Unit Price` into Unit.Price and unit_price.
        self._names = set(map(_letters, literals.names))
        self.changes = [change for at in range(len(tables)) for change in self._changes_of(at)]

    def aimed_at(self, missed: Iterable[Probe]) -> list[Change]:
        """For each branch not taken, a row that meets every part of its condition that names a column."""
        found = []
        for probe in missed:
            conditions = [*self._conditions_of(probe)]
            for at, table in enumerate(self._tables):
                cells = {
                    column: value
                    for column, vector in enumerate(table.columns)
                    if vector.name not in self._skipped
                    for value in _meeting(vector, conditions)[:1]
                }
                if cells:
                    (column, value), *also = cells.items()
                    found.append(Change(at, column, "limit", value=value, also=tuple(also)))
        return list(dict.fromkeys(found))

    def runs(self, changes: Sequence[Change], *, missing_apart: bool) -> Iterator[list[Placed]]:
        """The changes, each in rows of its own. Those of one kind go together, the likeliest first.

        A missing value can make a total missing on both sides, which hides any other difference. So these
        never share a run with other changes, and with `missing_apart` not with each other.
        """
        for reason in get_args(Reason):
            waiting = [change for change in changes if change.reason == reason]
            self._random.shuffle(waiting)
            while waiting:
                run = self._fill(
                    waiting[: 1 if reason == "missing" and missing_apart else _MOST_CHANGES_IN_A_RUN]
                )
                placed = {change for change, _ in run} or {waiting[0]}
                waiting = [change for change in waiting if change not in placed]
                if run:
                    yield run

    def _fill(self, changes: list[Change]) -> list[Placed]:
        run: list[Placed] = []
        for at, table in enumerate(self._tables):
            own = [change for change in changes if change.table == at]
            free = list(range(len(table.columns[0].values)))
            self._random.shuffle(free)
            # Half of the rows stay as they are, unless that leaves a change no row.
            copies = max(1, min(_MOST_COPIES, len(free) // 2 // max(len(own), 1)))
            for copy in range(copies):
                for change in own:
                    if change.how == "drop level" and any(one.how == change.how for one, _ in run):
                        continue
                    # The same new value in two rows would be a repeated key too.
                    vector = table.columns[change.column]
                    if copy and change.how == "set" and vector.kind != "number" and _is_key(vector):
                        continue
                    if edits := self._place(change, free):
                        run.append((change, edits))
        return sorted(run, key=lambda placed: changes.index(placed[0]))

    def _place(self, change: Change, free: list[int]) -> list[Edit]:
        """The change's edits in the first free row that it alters. It takes its rows out of `free`."""
        if change.how == "drop level":
            return [Edit(change.table, "drop level", column=change.column, value=change.value)]
        columns = self._tables[change.table].columns
        vector = columns[change.column]
        for row in free:
            value, used = change.value, [row]
            if change.how == "repeat row":
                free.remove(row)
                return [Edit(change.table, "repeat row", row)]
            if change.how == "tie":
                used += [
                    next((one for one in free if vector.values[one] not in (None, vector.values[row])), row)
                ]
                value = vector.values[used[1]]
            elif change.how == "beside column":
                other = columns[change.other_column].values[row]
                value = vector.values[row] if other is None else vector.beside(other, change.steps)
            cells = (change.column, value), *change.also
            edits = [
                Edit(change.table, "set", row, at, new) for at, new in cells if columns[at].values[row] != new
            ]
            if edits and vector.accepts(value):
                free[:] = [one for one in free if one not in used]
                return edits
        return []

    def _changes_of(self, at: int) -> Iterator[Change]:
        table = self._tables[at]
        editable = {
            column: vector
            for column, vector in enumerate(table.columns)
            if vector.kind != "other" and vector.name not in self._skipped
        }
        named = [column for column, vector in editable.items() if _letters(vector.name) in self._names]
        for column, vector in editable.items():
            for change in self._changes_of_column(at, column, vector):
                # Code may use a column that it does not name: by its position, or in na.omit().
                is_likely = column in named or not named or change.reason == "missing"
                yield change if is_likely else replace(change, reason="extreme")
        for column, other in permutations(named, 2):
            if self._are_related(table.columns[column], table.columns[other]):
                yield from (
                    Change(at, column, "sign", "beside column", None, other, steps) for steps in (0, 1)
                )
        if table.can_repeat_rows and not any(
            vector.name in self._skipped and _is_key(vector) for vector in table.columns
        ):
            yield Change(at, -1, "tie", "repeat row")

    def _changes_of_column(self, at: int, column: int, vector: InputVector) -> Iterator[Change]:
        for reason, value in candidates(vector, self._literals):
            if value is not None or NO_MISSING_VALUES not in self._skipped:
                yield Change(at, column, reason, value=value)
        if len(vector.held) > _MOST_LEVELS or _is_key(vector):
            yield Change(at, column, "tie", "tie")
        elif vector.kind == "text" and len(vector.held) > 1 and self._tables[at].can_drop_levels:
            yield Change(at, column, "level", "drop level", self._random.choice(vector.held))

    def _are_related(self, vector: InputVector, other: InputVector) -> bool:
        """Whether the two may be compared or subtracted, as a start and an end are."""
        is_alike = (vector.is_numeric and other.is_numeric) or vector.kind == other.kind == "date"
        if not (is_alike and vector.held and other.held and self._literals.are_near(vector.name, other.name)):
            return False
        return vector.kind == "date" or (
            vector.held[0] <= other.held[-1] and other.held[0] <= vector.held[-1]
        )

    def _conditions_of(self, probe: Probe | None) -> Iterator[tuple[Condition, bool]]:
        """What must hold, or not hold, for the probe to run."""
        while probe:
            if probe.kind in ("true", "case", "false"):
                yield from ((one, probe.kind != "false") for one in self._literals.conditions_in(probe.code))
            probe = probe.parent


def _is_key(vector: InputVector) -> bool:
    return len(vector.held) == len(vector.values)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _meeting(vector: InputVector, conditions: list[tuple[Condition, bool]]) -> list[Cell]:
    """Values near the limits for which each condition on this column comes out as wanted."""
    own = [(condition, wanted) for condition, wanted in conditions if condition.name == vector.name]
    near = [value for condition, _ in own for value in at_and_beside(vector, condition.value)]

    def holds(value: Cell, condition: Condition) -> bool:
        if isinstance(value, float) and isinstance(condition.value, float):
            return _HOLDS[condition.operator](value, condition.value)
        return (str(value) == condition.value) != (condition.operator == "!=")

    def is_wanted(value: Cell) -> bool:
        # One value cannot equal each member of a set, so any of those will do.
        return all(holds(value, one) == wanted or (wanted and one.operator == "%in%") for one, wanted in own)

    return [value for value in near if vector.accepts(value) and is_wanted(value)]
