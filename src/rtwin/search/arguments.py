"""Seeded variations of a function's calls. They depend on R's code and calls alone, never on the port."""

import math
import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from rtwin.search.candidates import NO_MISSING_VALUES, Cell, InputVector
from rtwin.search.draws import LARGEST_NUMBER, Draws
from rtwin.search.edits import Edit
from rtwin.search.literals import Literals

_LEAST_VALUES = 3  # A shorter vector is often a pair of limits.
_LEAST_TABLE_ROWS = 5  # On a smaller table most statistics are degenerate.
_MOST_ROWS = 30  # A longer input is mostly cut to this, so that calls are quick and an edit weighs.
_MOST_GROWN_ROWS = 100
_SEPARATORS = (" ", "-", "_", ";", ",")  # which mean the same as a pattern and as text
_LARGEST_COUNT = 20  # Whole numbers up to this are taken for counts or codes, and stay whole.
_ROUNDING = ("ceiling", "floor", "round", "trunc", "as.integer")
_ATTEMPTS = 3  # for each call that is wanted. A function of one switch has few distinct calls.


@dataclass(frozen=True)
class Parameter:
    """An argument of a call, or a default that the call could have replaced."""

    name: str
    shape: Literal["scalar", "vector", "matrix", "table"]
    columns: tuple[InputVector, ...]  # one, unless it is a table. A matrix has its cells column by column.
    rows: int = 0  # 0 if rows cannot be taken from it
    has_labels: bool = False  # so a row cannot be repeated
    is_given: bool = True
    has_default: bool = False
    choices: tuple[str, ...] = ()  # those of match.arg


@dataclass(frozen=True)
class Variation:
    """`base` numbers the call that is varied. `rows` are kept of each argument with `main_rows` rows."""

    base: int
    edits: tuple[Edit, ...] = ()
    rows: tuple[int, ...] | None = None


def main_rows(call: Sequence[Parameter]) -> int:
    """Arguments of one length belong together, as values and their weights do, so they keep one length."""
    lengths = {parameter.rows for parameter in call if parameter.rows >= _LEAST_VALUES}
    data = {length for length in lengths if length > _MOST_ROWS} or lengths  # beside a few settings
    return data.pop() if len(data) == 1 else 0


def with_rows(variation: Variation, rows: Sequence[int], call: Sequence[Parameter]) -> Variation:
    """Without the edits of other rows."""
    count = main_rows(call)
    edits = (
        edit
        for edit in variation.edits
        if edit.action != "set" or call[edit.target].rows != count or edit.row % count in rows
    )
    return Variation(variation.base, tuple(edits), tuple(rows))


def least_rows(call: Sequence[Parameter]) -> int:
    count = main_rows(call)
    has_table = any(parameter.rows == count and parameter.shape != "vector" for parameter in call)
    return min(count, _LEAST_TABLE_ROWS if has_table else _LEAST_VALUES)


class Mutator:
    """`calls` are the logged calls of one function, and `literals` are those of its code.

    `skipped` is the setting vary-skip.
    """

    def __init__(
        self, calls: Sequence[Sequence[Parameter]], literals: Literals, seed: str, skipped: Collection[str]
    ) -> None:
        self._calls, self._literals, self._random = calls, literals, random.Random(seed)
        self._skipped = skipped
        self._draws = Draws(literals, self._random)
        self._lengths = [
            int(limit) for limit in literals.limits() if _LEAST_VALUES < limit <= _MOST_GROWN_ROWS
        ]
        self._namesakes: dict[str, list[InputVector]] = {}
        for vector in (vector for call in calls for parameter in call for vector in parameter.columns):
            self._namesakes.setdefault(vector.name, []).append(vector)

    def variations(self, count: int) -> list[Variation]:
        """Each call as it is, and then distinct variations."""
        found = dict.fromkeys(Variation(base) for base in range(len(self._calls)))
        for _ in range(_ATTEMPTS * count):
            if len(found) < count:
                found[self._variation(self._random.randrange(len(self._calls)))] = None
        return list(found)

    def _variation(self, base: int) -> Variation:
        call, chance = self._calls[base], self._random.random
        rows = self._rows(call)
        edits: dict[tuple[int, int, int], Edit] = {}
        values = []
        for at, parameter in enumerate(call):
            if parameter.name in self._skipped:
                continue
            if options := self._options(parameter, call):
                if chance() < 0.4:
                    edits[at, 0, 0] = Edit(at, "set", value=self._random.choice(options))
            elif parameter.columns and not self._is_fixed_text(parameter, at):
                values.append(at)
            if parameter.is_given and parameter.has_default and chance() < 0.05:
                edits[at, 0, 0] = Edit(at, "omit")
        # The data has more ways to matter than a setting has.
        weights = [1 if call[at].shape == "scalar" else 3 for at in values]
        count = self._random.choice((0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6)) if values else 0
        for at in self._random.choices(values, weights, k=count) if count else ():
            column = self._random.randrange(len(call[at].columns))
            vector = call[at].columns[column]
            if vector.kind == "other" or not vector.values or edits.get((at, 0, 0)) == Edit(at, "omit"):
                continue
            positions = self._positions(call[at], vector, rows, main_rows(call))
            at_hand = self._at_hand(call, at, vector, edits.values())
            value = self._draws.value(vector, vector.values[positions[0]], at_hand)
            if isinstance(value, float) and (vector.kind == "integer" or self._is_count(vector)):
                value = float(round(value))
            # With one column all missing, or two all alike, most statistics of a table are degenerate.
            is_edited = any(target == at for target, _, _ in edits)
            if len(call[at].columns) > 1 and len(positions) > 2 and (value is None or is_edited):
                positions = positions[:1]
            for row in positions if self._is_sensible(call[at], vector, value) else ():
                if value != vector.values[row]:
                    edits[at, column, row] = Edit(at, "set", row, column, value)
        return Variation(base, tuple(edit for _, edit in sorted(edits.items())), rows)

    def _rows(self, call: Sequence[Parameter]) -> tuple[int, ...] | None:
        """Fewer rows, another order, or some rows twice."""
        count, chance = main_rows(call), self._random.random()
        if not count or chance > (0.9 if count > _MOST_ROWS else 0.35):
            return None
        varied = [parameter for parameter in call if parameter.rows == count]
        if chance < 0.02 and all(parameter.shape == "vector" for parameter in varied):
            size = self._random.randint(1, _LEAST_VALUES - 1)
        elif count > _MOST_ROWS and chance > 0.1:
            size = _MOST_ROWS
        else:
            size = self._random.randint(least_rows(call), min(count, _MOST_ROWS))
        rows = self._random.sample(range(count), size)
        if self._random.random() < 0.5:
            rows.sort()
        if self._random.random() < 0.4 and not any(parameter.has_labels for parameter in varied):
            # The code may have a limit for the length itself, as in `if (n < 30)`.
            lengths = [
                size + self._random.randint(1, 4) for _ in range(len(self._lengths) + 1)
            ] + self._lengths
            rows += self._random.choices(rows, k=max(self._random.choice(lengths) - size, 0))
        return tuple(rows)

    def _positions(
        self, parameter: Parameter, vector: InputVector, rows: tuple[int, ...] | None, count: int
    ) -> list[int]:
        """Mostly one. Now and then two or all get the same value."""
        positions = list(range(len(vector.values)))
        if rows is not None and parameter.rows == count:
            positions = [row + start for start in positions[::count] for row in dict.fromkeys(rows)]
        [size] = self._random.choices((1, 2, len(positions)), (16, 3, 1))
        return self._random.sample(positions, min(size, len(positions), _MOST_ROWS))

    def _options(self, parameter: Parameter, call: Sequence[Parameter]) -> list[Cell]:
        """The other values of a switch, of a choice between names, or of a column's name."""
        if parameter.shape != "scalar" or parameter.columns[0].kind not in ("logical", "text"):
            return []
        [vector] = parameter.columns
        if vector.kind == "logical":
            return [value for value in (True, False) if value != vector.values[0]]
        listed = [*self._literals.limits_of(parameter.name), *self._literals.alternatives_to(vector.held)]
        choices = (
            parameter.choices
            or vector.levels
            or [one for one in dict.fromkeys(listed) if isinstance(one, str) and one]
        )
        if not choices and vector.values[0] in _SEPARATORS:
            choices = _SEPARATORS
        for table in (one for one in call if one.shape == "table"):
            kinds = {column.name: column.kind for column in table.columns}
            if vector.values[0] in kinds:
                taken = {
                    value for one in call if one.shape != "table" for c in one.columns for value in c.values
                }
                choices = [
                    name for name in kinds if kinds[name] == kinds[vector.values[0]] and name not in taken
                ]
        return [choice for choice in choices if choice != vector.values[0]]

    def _is_fixed_text(self, parameter: Parameter, at: int) -> bool:
        """A text after the first argument is often a format or a name, which nonsense would break."""
        return (
            at > 0
            and len(parameter.columns) == 1
            and parameter.columns[0].kind == "text"
            and (parameter.shape == "scalar" or parameter.has_default)
        )

    def _is_sensible(self, parameter: Parameter, vector: InputVector, value: Cell) -> bool:
        if vector.name in self._skipped:
            return False
        if value is None:
            # One missing value on its own is only an input if the code looks for it.
            is_data = len(vector.values) > 1 and not parameter.has_default and vector.kind != "logical"
            is_expected = is_data or self._literals.is_tested_for_missing(parameter.name)
            return is_expected and NO_MISSING_VALUES not in self._skipped
        if isinstance(value, float):
            if not math.isfinite(value) or abs(value) > LARGEST_NUMBER * max([1, *map(abs, vector.held)]):
                return False
            if self._is_count(vector) and not self._may_count(parameter, value):
                return False
        return vector.accepts(value)

    def _may_count(self, parameter: Parameter, value: float) -> bool:
        """A count, such as of groups, stays positive unless the code has a limit there."""
        held = parameter.columns[0].held
        if parameter.shape != "scalar" or not held or value > 0 or value >= held[0]:
            return True
        if value == 0 and not parameter.is_given:
            return True
        return any(
            value == limit or (operator not in ("==", "!=", "%in%") and abs(value - limit) <= 1)
            for name, operator, limit in self._literals.conditions
            if name == parameter.name and isinstance(limit, float)
        )

    def _is_count(self, vector: InputVector) -> bool:
        is_small = (
            vector.is_numeric
            and vector.step == 1
            and all(abs(value) <= _LARGEST_COUNT for value in vector.held)
        )
        return is_small and not any(self._literals.are_near(vector.name, name) for name in _ROUNDING)

    def _at_hand(
        self, call: Sequence[Parameter], at: int, vector: InputVector, edits: Iterable[Edit]
    ) -> Cell:
        """A value from this argument in any call, or from another argument or column as it now is."""
        pick = self._random.choice
        others = [
            (place, one) for place in range(len(call)) for one in call[place].columns if one is not vector
        ]
        if others and self._random.random() < 0.5:
            at, source = pick(others)
        else:
            source = pick(self._namesakes[vector.name])
        edited = [edit.value for edit in edits if edit.target == at and edit.value is not None]
        return pick(edited or source.held or [None])
