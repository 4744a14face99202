"""The kinds of column. A column first draws a style, such as ties or a wide scale, and then its cells.

Everything is listed from simple to difficult, which is the order in which Hypothesis shrinks.
"""

import datetime
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

Kind = str | st.SearchStrategy[Any]

# R sorts a, A, b, B and Python A, B, a, b. As text, 10 comes before 9. pandas reads None as missing.
LEVELS = ("a", "b", "B", "A", "c", "10", "9", "None", "é", "a b")
_WORDS = (*LEVELS, "NA", "", " a", "007", "ß", "a_b", "a.b", "TRUE")
MOST_LEVELS = 5
_POWERS = st.sampled_from([3, -3, 6, -6, 9, -9, 12, -12])
_DECIMALS = st.integers(-9999, 9999)

_IS_MISSING = st.sampled_from([False, True, False, False, False])
_TIES = st.integers(-3, 3)
_NUMBERS = [
    st.just(_TIES.map(float)),
    # Halves at each decimal place, where rounding rules differ.
    st.integers(1, 3).map(lambda places: _DECIMALS.map(lambda digits: digits / 10**places)),
    st.just(st.floats(-100, 100).map(lambda x: x if abs(x) > 1e-3 else 0.0)),
]
_WIDE_NUMBERS = [
    _POWERS.map(lambda power: _DECIMALS.map(lambda digits: float(f"{digits}e{power - 3}"))),
    st.sampled_from([1e3, 1e6, 1e9]).map(lambda offset: _DECIMALS.map(lambda digits: offset + digits / 100)),
    st.just(st.builds(lambda digits, power: float(f"{digits}e{power}"), _TIES, st.just(0) | _POWERS)),
]
# Weeks of the year are numbered in several ways, which differ around New Year.
_NEW_YEAR = st.builds(
    lambda year, days: datetime.date(year, 1, 1) + datetime.timedelta(days),
    st.integers(2020, 2027),
    st.integers(-7, 7),
)
_DATES = _NEW_YEAR | st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 12, 31))


def _few(words: tuple[str, ...]) -> st.SearchStrategy[list[str]]:
    return st.lists(st.sampled_from(words), min_size=2, max_size=MOST_LEVELS, unique=True)


_LEVELS = _few(LEVELS)
# Each kind's plain styles, its wide ones, and its dtype. Text has the one that this pandas gives it.
_KINDS: dict[str, tuple[list[Any], list[Any], Any]] = {
    "numeric": (_NUMBERS, _WIDE_NUMBERS, "float64"),
    "integer": (
        [st.just(_TIES), st.just(st.integers(-1000, 1000))],
        [st.just(st.integers(1 - 2**31, 2**31 - 1))],
        "int64",
    ),
    "logical": ([st.just(st.booleans())], [], "bool"),
    "character": ([_few(_WORDS).map(st.sampled_from)], [], pd.Series([""]).dtype),
    "date": ([st.just(_DATES)], [], "datetime64[us]"),
}
KINDS = (*_KINDS, "factor", "ordered")


@dataclass(frozen=True)
class Traps:
    """What a column may hold. A user switches off those that the port is not meant to handle."""

    missing: bool
    constant: bool
    wide: bool
    unused_levels: bool


@dataclass(frozen=True)
class Style:
    values: st.SearchStrategy[Any]
    dtype: Any
    has_missing: bool = False

    @property
    def cells(self) -> st.SearchStrategy[Any]:
        if not self.has_missing:
            return self.values
        return st.tuples(_IS_MISSING, self.values).map(lambda cell: None if cell[0] else cell[1])

    def series(self, cells: list[Any], traps: Traps) -> pd.Series:
        nullable = {"int64": "Int64", "bool": "boolean"} if any(cell is None for cell in cells) else {}
        if not isinstance(self.dtype, pd.CategoricalDtype):
            return pd.Series(cells, dtype=nullable.get(self.dtype, self.dtype))
        column = pd.Series(cells, dtype=self.dtype)
        return column if traps.unused_levels else column.cat.remove_unused_categories()


def require_kind(kind: Kind) -> None:
    if not isinstance(kind, st.SearchStrategy) and kind not in KINDS:
        raise InvalidArgument(
            f"{kind!r} is not a kind of column. Use a strategy, or one of {', '.join(KINDS)}."
        )


def draw_style(draw: st.DrawFn, kind: Kind, traps: Traps) -> Style:
    if isinstance(kind, st.SearchStrategy):
        style = Style(kind, None)
    elif kind in _KINDS:
        plain, wide, dtype = _KINDS[kind]
        style = Style(draw(st.one_of(plain + wide if traps.wide else plain)), dtype)
    else:
        levels = draw(_LEVELS)
        unused = (
            draw(st.none() | st.sampled_from(levels)) if traps.unused_levels and len(levels) > 2 else None
        )
        used = [level for level in levels if level != unused]
        style = Style(st.sampled_from(used), pd.CategoricalDtype(levels, ordered=kind == "ordered"))
    if traps.constant and draw(st.integers(0, 9)) == 9:
        style = replace(style, values=st.just(draw(style.values)))
    return replace(style, has_missing=traps.missing and draw(st.booleans()))
