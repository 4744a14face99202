"""Causes that show in which values are missing."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rtwin.diagnose.hints.evidence import Evidence
from rtwin.diagnose.hints.registry import register_hint
from rtwin.labels.normal_form import is_missing
from rtwin.message import Message, Words
from rtwin.results.comparison import Hint

# What pandas.read_csv documents as missing by default.
_PANDAS_MISSING = {
    *("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
}


@register_hint
def text_read_as_missing(evidence: Evidence) -> Hint | None:
    r, python = evidence.wrong
    if words := _read_as_missing(r, python):
        return Hint(
            "text_as_missing", Message("pandas.read_csv reads {} as missing; see keep_default_na", words)
        )
    if words := _read_as_missing(python, r):
        template = "Python holds the text {} where R has NA; see na_values, and beware of astype(str)"
        return Hint("text_as_missing", Message(template, words))
    return None


def _read_as_missing(text: Any, other: Any) -> Message:
    """The words that one side has where the other has nothing, if all are among pandas' words for that."""
    if all(isinstance(word, str) and word in _PANDAS_MISSING for word in text) and pd.isna(other).all():
        return Words(", ".join(f'"{word}"' for word in sorted(set(text))))
    return Message()


@register_hint
def dropped_missing_group(evidence: Evidence) -> Hint | None:
    if len(evidence.wrong[0]):
        return None
    if _all_missing(evidence.only_r) and not evidence.only_python:
        return Hint("na_group", Message("R keeps the NA group, which pandas drops; pass dropna=False"))
    if _all_missing(evidence.only_python) and not evidence.only_r:
        return Hint("na_group", Message("Python keeps the NA group, which R's table() and aggregate() drop"))
    return None


def _all_missing(rows: Mapping[Any, Any]) -> bool:
    parts = (label if isinstance(label, tuple) else (label,) for label in rows)
    return bool(rows) and all(any(map(is_missing, label)) for label in parts)
