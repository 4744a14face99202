"""The values worth trying in a vector, be it an argument of a function or a column of a file."""

import calendar
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rtwin.search.literals import Constant, Literals

Cell = float | str | bool | date | None
Kind = Literal["integer", "number", "text", "date", "time", "logical", "other"]  # a time is in seconds
# In the order of how often each finds a bug.
Reason = Literal["limit", "sign", "level", "tie", "missing", "other limit", "extreme"]

NO_MISSING_VALUES = "NA"  # in the setting vary-skip

_MOST_DECIMALS = 6
_FAR = 10  # times the largest value. A limit beyond that belongs to another quantity.
# Code that calls these expects untidy text.
_TIDYING_CALLS = frozenset(
    ("trimws", "str_trim", "str_squish", "tolower", "toupper", "str_to_lower", "str_to_upper")
)
_WORD = re.compile(r"[^\W\d_][\w .'-]*")
_NUMBERED = re.compile(r"([^\W\d_][^\d]*)(\d+)")
_TIME_WORDS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr, *calendar.day_abbr)}


@dataclass(frozen=True)
class InputVector:
    name: str
    kind: Kind
    values: tuple[Any, ...]  # None where one is missing
    levels: tuple[str, ...] = ()  # of a factor, which takes no other value

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("integer", "number")

    @cached_property
    def held(self) -> list[Any]:
        """Its distinct values, in order."""
        known = {value for value in self.values if value is not None}
        return sorted(filter(math.isfinite, known) if self.is_numeric else known)

    @cached_property
    def step(self) -> float:
        """The least change that its numbers show: 0.01 for 12.34."""
        decimals = (
            places for places in range(_MOST_DECIMALS) if all(round(x, places) == x for x in self.held)
        )
        return 10.0 ** -next(decimals, _MOST_DECIMALS)

    def beside(self, value: Any, steps: int) -> Any:
        """A number or a date, moved by so many steps."""
        if isinstance(value, date):
            return value + timedelta(steps)
        return round(value + steps * self.step, 2 * _MOST_DECIMALS)

    def accepts(self, value: Cell) -> bool:
        """Whether the vector keeps its type with this value in it."""
        if value is None:
            return True
        if self.levels:
            return value in self.levels
        if isinstance(value, float):
            return self.kind in ("number", "time") or (
                self.kind == "integer" and value.is_integer() and abs(value) < 2**31
            )
        return self.kind == {bool: "logical", str: "text", date: "date"}[type(value)]


class Candidate(NamedTuple):
    reason: Reason
    value: Cell


def candidates(vector: InputVector, literals: Literals) -> list[Candidate]:
    """Each value once, under its first reason. Values that depend on the row, such as ties, are not here."""
    found: dict[Cell, Reason] = {}
    for reason, value in *_of_kind(vector, literals), Candidate("missing", None):
        if vector.accepts(value):
            found.setdefault(value, reason)
    return [Candidate(reason, value) for value, reason in found.items()]


def at_and_beside(vector: InputVector, limit: Constant) -> list[Cell]:
    """A limit as a value of the vector, and the nearest values on both sides. Text has no neighbours."""
    if isinstance(limit, str) and vector.kind == "text":
        return [limit]
    value = as_date(limit) if isinstance(limit, str) else limit
    if value is None or (vector.kind == "date") != isinstance(value, date):
        return []
    if isinstance(value, float) and vector.kind == "integer" and not value.is_integer():
        return [float(math.floor(value)), float(math.ceil(value))]
    is_ordered = vector.is_numeric or vector.kind == "date"
    return [value, vector.beside(value, -1), vector.beside(value, 1)] if is_ordered else []


def as_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _of_kind(vector: InputVector, literals: Literals) -> Iterator[Candidate]:
    for limit in literals.limits_of(vector.name):
        yield from _all("limit", at_and_beside(vector, limit))
    if not vector.held:
        return
    if vector.is_numeric:
        yield from _of_numbers(vector, literals)
    elif vector.kind == "date":
        yield from _all("extreme", _calendar_edges(vector.held[len(vector.held) // 2]))
    elif vector.kind == "logical":
        yield from _all("level", (True, False))
    elif vector.kind == "text":
        yield from _all("limit", literals.alternatives_to(set(vector.held)))
        yield from _all("level", _unseen_level(vector.held))
        if literals.names & _TIDYING_CALLS:
            yield from _all("level", (f" {vector.held[0]} ", vector.held[0].upper(), vector.held[0].lower()))


def _all(reason: Reason, values: Iterable[Cell]) -> Iterator[Candidate]:
    return (Candidate(reason, value) for value in values)


def _of_numbers(vector: InputVector, literals: Literals) -> Iterator[Candidate]:
    sizes = sorted(abs(value) for value in vector.held)
    typical = sizes[len(sizes) // 2] or 1.0
    yield from _all("sign", (0.0, -typical))
    for limit in literals.limits():
        if sizes[0] / _FAR <= abs(limit) <= sizes[-1] * _FAR:
            yield from _all("other limit", at_and_beside(vector, limit))
    if len(vector.held) > 2:  # which.max() and slice_min() must then choose
        yield from _all("tie", (vector.held[-1], vector.held[0]))
    if "round" in literals.names:
        yield from _all("extreme", (math.floor(typical) + 0.5, math.floor(typical) + 1.5))
    yield from _all("extreme", (vector.beside(sizes[-1] * _FAR, 0), vector.step))


def _calendar_edges(day: date) -> list[date]:
    leap_year = next(year for year in range(day.year, day.year + 9) if calendar.isleap(year))
    sunday = day + timedelta(6 - day.weekday())
    year_ends = date(day.year, 12, 31), date(day.year, 1, 1)
    return [
        month_end(day),
        day.replace(day=1),
        *year_ends,
        date(leap_year, 2, 29),
        sunday,
        sunday - timedelta(1),
    ]


def _unseen_level(held: list[str]) -> list[str]:
    """A value of the same form that the column lacks. None for text that is to be parsed, such as a date."""
    numbered = [_NUMBERED.fullmatch(value) for value in held]
    if all(numbered):
        stem, digits = max((match.groups() for match in numbered if match), key=lambda parts: int(parts[1]))
        return [stem + str(int(digits) + 1).zfill(len(digits))]
    is_words = all(_WORD.fullmatch(value) and value.split()[0].lower() not in _TIME_WORDS for value in held)
    if not is_words:
        return []
    # In the same letter case, since R and Python sort mixed cases differently whatever the port does.
    unseen = "UNSEEN" if held[0].isupper() else "Unseen" if held[0][0].isupper() else "unseen"
    return [] if unseen in held else [unseen]
