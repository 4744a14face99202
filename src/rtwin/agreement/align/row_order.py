"""Rows that were matched by their labels may stand in another order. Is that a difference?

A data frame's order belongs to it: someone may have sorted it. A vector's or a matrix's does not.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align.nodes import Table
from rtwin.agreement.options import Profile


def counts(table: Table, profile: Profile) -> bool:
    if table.has_given_key or table.field is not None:
        return False
    if profile == "functions":
        return True
    return table.r.is_frame and not _are_sorted_groups(table)


def _are_sorted_groups(table: Table) -> bool:
    """Whether the labels have a name, as groups do, and each side is sorted by them in its own way."""
    if table.key:
        in_r = [table.r.arrays[pair.r] for pair in table.key]
        in_python = [table.python.arrays[pair.python] for pair in table.key]
    elif table.r.rows is None or table.python.rows is None or None in table.python.rows.names:
        return False
    else:
        in_r, in_python = _levels(table.r.rows), _levels(table.python.rows)
    # dplyr and pandas sort by the first column first, and aggregate() by the last.
    return _is_sorted(in_python, str) and any(
        _is_sorted(columns, collation) for collation in _R_COLLATIONS for columns in (in_r, in_r[::-1])
    )


def _levels(index: pd.Index) -> list[Any]:
    return [index.get_level_values(at).array for at in range(index.nlevels)]


def _is_sorted(columns: Sequence[Any], collation: Callable[[str], str]) -> bool:
    order = np.lexsort([_ranks(column, collation) for column in columns[::-1]])
    return bool((np.diff(order) == 1).all())


def _ranks(column: Any, collation: Callable[[str], str]) -> Any:
    """Each value's place in sorted order, with missing values last. A factor sorts by its levels."""
    if isinstance(column, pd.Categorical):
        codes = column.codes
    else:
        values = pd.Series(column)
        if collation is not str and pd.api.types.infer_dtype(values) == "string":
            values = values.map(collation, na_action="ignore")
        codes = pd.factorize(values, sort=True)[0]
    return np.where(codes < 0, np.iinfo(np.int64).max, codes.astype(np.int64))


def _without_case_or_accents(text: str) -> str:
    return "".join(
        char for char in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(char)
    )


# How R sorts text: by code point in dplyr; in base R by the locale, with or without punctuation.
_R_COLLATIONS: tuple[Callable[[str], str], ...] = (
    str,
    _without_case_or_accents,
    lambda text: re.sub(r"[\W_]", "", _without_case_or_accents(text)),
)
