"""A simple rule on a table's columns that picks out exactly the rows that differ.

Were k of n rows to differ at random, one given rule would pick them once in C(n, k) times. A rule is said
only if that chance, times the number of rules that were open to us, is still small.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.display import label
from rtwin.agreement.forms.columns import Column, Mask
from rtwin.message import Message
from rtwin.results.comparison import Hint

CHANCE = 1e-4
MOST_LISTED = 4  # values in a rule such as "is 2 or 10"
MOST_COLUMNS = 60
SAMPLE = 1000  # rows on which a rule is tried before it is tried on all
_REPEAT_RULES = 6


@dataclass(frozen=True)
class Rule:
    words: str  # they follow the column's name
    picks: Any  # a mask of rows
    rivals: float = 1  # how many rules of this kind there are for one column


RuleFinder = Callable[[pd.Series, Mask], Iterator[Rule]]


def rule_for(differs: Mask, others: Sequence[tuple[str, Column]], own: Column) -> Hint | None:
    """`others` are R's other columns, and `own` is R's side of the one that differs."""
    rows, count = len(differs), int(np.count_nonzero(differs))
    columns = [(name, column) for name, column in others[:MOST_COLUMNS] if column.kind != "objects"]
    log_ways = math.lgamma(rows + 1) - math.lgamma(count + 1) - math.lgamma(rows - count + 1)
    log_most_rivals = log_ways + math.log(CHANCE / (len(columns) + 1))
    if log_most_rivals < 0:
        return None
    at = np.flatnonzero(differs)
    sample = np.union1d(np.arange(min(rows, SAMPLE)), at[:: count // SAMPLE + 1])
    own_column = [("R's value", own)] if own.kind != "objects" and not own.missing[differs].all() else []
    named = [(name, column, _series(column.take(sample))) for name, column in (*columns, *own_column)]
    run = _run(at, rows)
    # A threshold on any sorted column picks rows that stand together, and says less than their place does.
    for finder in (_missing, _one_group) if run else (_missing, _listed, _beyond, _odd_text, _repeated):
        for name, column, few in named:
            if _exact(finder, few, differs[sample]):
                rule = _exact(finder, _series(column), differs)
                if rule and math.log(rule.rivals) <= log_most_rivals:
                    return Hint("rows", Message(), f"exactly those where {name} {rule.words}")
    return Hint("rows", Message(), run) if run else _missing_in_either(columns, differs, log_most_rivals)


def _series(column: Column) -> pd.Series:
    values = np.asarray(column.values, dtype=object) if column.kind == "text" else column.values
    return pd.Series(values, dtype=object if column.kind == "text" else None).mask(column.missing)


def _exact(finder: RuleFinder, values: pd.Series, differs: Mask) -> Rule | None:
    return next((rule for rule in finder(values, differs) if np.array_equal(rule.picks, differs)), None)


def _run(at: Any, rows: int) -> str | None:
    if at[-1] - at[0] + 1 != len(at):
        return None
    if at[0] == 0:
        return f"exactly the first {len(at):,}"
    return f"exactly those from row {at[0] + 1:,} on" if at[-1] == rows - 1 else None


def _missing(values: pd.Series, differs: Mask) -> Iterator[Rule]:
    yield Rule("is missing", values.isna())


def _missing_in_either(
    columns: list[tuple[str, Column]], differs: Mask, log_most_rivals: float
) -> Hint | None:
    within = [(name, c.missing) for name, c in columns if c.missing.any() and not c.missing[~differs].any()]
    if not 1 < len(within) <= MOST_LISTED or (len(within) - 1) * math.log(len(columns)) > log_most_rivals:
        return None
    names, masks = zip(*within, strict=True)
    if np.array_equal(np.logical_or.reduce(masks), differs):
        return Hint("rows", Message(), f"exactly those where {_either(names)} is missing")
    return None


def _listed(values: pd.Series, differs: Mask, most: int = MOST_LISTED) -> Iterator[Rule]:
    found = values[differs].drop_duplicates()
    # Any rows can be listed by a column that identifies them.
    if len(found) <= most and 2 * len(found) <= np.count_nonzero(differs):
        words = [*map(_formatted, found.dropna().sort_values()), *["missing"] * found.hasnans]
        rivals = math.comb(values.nunique(dropna=False), len(found))
        yield Rule(
            f"is {_either(words)}", values.isin(found.dropna()) | (values.isna() & found.hasnans), rivals
        )


def _one_group(values: pd.Series, differs: Mask) -> Iterator[Rule]:
    return _listed(values, differs, most=1)


def _beyond(values: pd.Series, differs: Mask) -> Iterator[Rule]:
    found = values[differs]
    if values.dtype.kind not in "fiuMm" or found.hasnans:
        return
    if values.dtype.kind in "fi":
        yield Rule("is negative", values < 0)
    yield Rule(f"is {_formatted(found.min())} or more", values >= found.min(), 2)
    yield Rule(f"is {_formatted(found.max())} or less", values <= found.max(), 2)


def _odd_text(values: pd.Series, differs: Mask) -> Iterator[Rule]:
    if values.dtype == object and isinstance(first := values[differs].iloc[0], str):
        for words, is_odd in _ODD_TEXT.items():
            if is_odd(first):
                yield Rule(words, [isinstance(text, str) and is_odd(text) for text in values], len(_ODD_TEXT))


_ODD_TEXT: dict[str, Callable[[str], bool]] = {
    "starts or ends with a space": lambda text: text != text.strip(),
    "holds a character outside ASCII": lambda text: not text.isascii(),
    "starts with a zero": lambda text: text.startswith("0"),
}


def _repeated(values: pd.Series, differs: Mask) -> Iterator[Rule]:
    later = values.duplicated().to_numpy()
    if later.any():
        opens = ~later & (np.arange(len(values)) > 0)
        closes = ~values.duplicated(keep="last").to_numpy()
        yield Rule(
            "is tied with another row's", values.duplicated(keep=False) & values.notna(), _REPEAT_RULES
        )
        yield Rule("repeats an earlier row's", later, _REPEAT_RULES)
        for picks in (~later, opens):  # a lag that crosses groups is still right in the very first row
            yield Rule("starts a new group", picks, _REPEAT_RULES)
        for picks in (closes, closes & (np.arange(len(values)) < len(values) - 1)):
            yield Rule("ends a group", picks, _REPEAT_RULES)


def _formatted(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else label(value)


def _either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
