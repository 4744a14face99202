"""Random values for one place in a vector: its candidates, and values near those at hand."""

import math
import random
from datetime import date, timedelta
from typing import Any

from rtwin.search.candidates import Cell, InputVector, at_and_beside, candidates, month_end
from rtwin.search.literals import Literals

LARGEST_NUMBER = 1e7  # It may be a length to allocate.
_SHARE_OF_CANDIDATES = 0.35
_HOUR, _DAY = 3600, 86400  # seconds


class Draws:
    def __init__(self, literals: Literals, generator: random.Random) -> None:
        self._literals, self._random = literals, generator
        self._numbers = [number for number in literals.numbers() if abs(number) <= LARGEST_NUMBER] or [1.0]
        self._candidates: dict[int, list[list[Cell]]] = {}  # of each vector, by reason

    def value(self, vector: InputVector, old: Any, at_hand: Any) -> Cell:
        """A value in place of `old`. `at_hand` is one from elsewhere in the call, of any kind."""
        pick = self._random.choice
        if not vector.held or self._random.random() < _SHARE_OF_CANDIDATES:
            return pick(pick(self._candidates_of(vector)))
        old, at_hand = (
            one if type(one) is type(vector.held[0]) else pick(vector.held) for one in (old, at_hand)
        )
        if vector.is_numeric:
            return round(float(self._number(vector, old, at_hand)), 12)
        if vector.kind == "date":
            return self._date(old, at_hand)
        if vector.kind == "time":
            return self._time(old, at_hand)
        if vector.kind == "text":
            return pick(vector.levels) if vector.levels else self._text(old, at_hand)
        return not old

    def _candidates_of(self, vector: InputVector) -> list[list[Cell]]:
        if id(vector) not in self._candidates:
            by_reason: dict[str, list[Cell]] = {}
            for reason, value in candidates(vector, self._literals):
                by_reason.setdefault(reason, []).append(value)
            self._candidates[id(vector)] = list(by_reason.values())
        return self._candidates[id(vector)]

    def _number(self, vector: InputVector, old: float, at_hand: float) -> Any:
        pick, step, literal = self._random.choice, vector.step, self._random.choice(self._numbers)
        weights = {
            "at hand": 4,
            "literal": 4,
            "derived": 2,
            "step": 2,
            "scale": 2,
            "any": 3,
            "half": 2,
            "round": 1,
        }
        match self._random.choices(list(weights), list(weights.values()))[0]:
            case "at hand":
                return pick([at_hand, *at_and_beside(vector, at_hand)])
            case "literal":
                return pick([literal, *at_and_beside(vector, literal)])
            case "derived":  # so that a sum, a difference, a product or a ratio meets the literal
                others = sum(value for value in vector.values if value is not None) - old
                sums = literal + at_hand, literal - at_hand, at_hand - literal, literal - others
                return pick((*sums, literal * at_hand, literal / (at_hand or 1), 2 * literal))
            case "step":
                return old + pick((-3, -2, -1, 1, 2, 3)) * step
            case "scale":
                return old * pick((0.01, 0.1, 0.5, 2, 3, 10, 100))
            case "any":
                return step * round(
                    self._random.uniform(min(vector.held[0], 0), 2 * abs(vector.held[-1])) / step
                )
            case (
                "half"
            ):  # Halves and eighths are exact in binary, so they are true ties when they are rounded.
                return math.floor(old) + pick((0.5, 0.5, 0.25, 0.125, 0.625))
        return pick((1, 1, 2, 10, 100))

    def _date(self, old: date, at_hand: date) -> date:
        pick, between = self._random.choice, self._random.randint
        start = pick((old, at_hand))
        months = start.year * 12 + start.month - 1 + pick((0, between(-12, 12), 6 * between(-8, 100)))
        first = date(min(max(months // 12, 1900), 2200), months % 12 + 1, 1)
        same_day = first.replace(day=min(start.day, month_end(first).day))
        anniversaries = same_day, same_day, same_day + timedelta(pick((-1, 1)))
        edges = first, month_end(first), month_end(first) - timedelta(1)
        days = pick((between(-7, 7), between(-400, 400), int(pick(self._numbers)) % 1000))
        return pick((at_hand, *anniversaries, *edges, old + timedelta(days), at_hand + timedelta(days)))

    def _time(self, old: float, at_hand: float) -> float:
        pick, between = self._random.choice, self._random.randint
        unit = pick((60, _HOUR, _HOUR, _DAY))
        start = pick((old, at_hand, old // unit * unit))
        return (
            start + unit * pick((0, between(-30, 30), int(pick(self._numbers)) % 1000)) + pick((0, 0, -1, 1))
        )

    def _text(self, old: str, at_hand: str) -> str:
        pick, cut = self._random.choice, self._random.randint(0, len(old))
        if self._random.random() < 0.5:
            return old[:cut] + pick((" ", "  ", "1", "42", "-", "_", ".", "'", "é", "A")) + old[cut:]
        cases = old.upper(), old.lower(), old.title()
        return pick((at_hand, at_hand, "", *cases, f" {old} ", old[:cut], f"{old} {at_hand}"))
