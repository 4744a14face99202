"""Values as short text, with just enough digits to show a gap."""

import json
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from rtwin.labels.normal_form import is_missing, normalise
from rtwin.message import Message, Words

EXAMPLES = 3  # of each difference
WIDTH = 48  # characters of a value
WIDEST_PLACE = 100  # and of the name of its row


def verb(number: int, singular: str) -> Message:
    """A verb such as "is" or "differs", in the form for that many things."""
    plural = "are" if singular == "is" else singular.removesuffix("s")
    return Words(singular if number == 1 else plural)


def show(value: Any, digits: int = 10, ascii_only: bool = False) -> str:
    if value != value if isinstance(value, float) else is_missing(value):
        return "NA"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=ascii_only)
    if isinstance(value, float | complex | np.inexact):
        # The shortest form that reads back, where that is short enough: 0.1, not 0.10000000000000001.
        return min(f"{value:.{digits}g}", str(value).removesuffix(".0"), key=len)
    return " ".join((str(value) if isinstance(value, tuple) else normalise(value)).split())


def show_pair(r: Any, python: Any) -> tuple[str, str]:
    r, python = (float(value) if isinstance(value, float) else value for value in (r, python))
    if isinstance(r, str) and isinstance(python, str):
        first = next((at for at, (a, b) in enumerate(zip(r, python, strict=False)) if a != b), None)
        start = min(len(r), len(python)) if first is None else first
        if r != python and start > WIDTH // 2:
            r, python = (f"...{text[start - 12 :]}" for text in (r, python))
        alike = r != python and unicodedata.normalize("NFKC", r) == unicodedata.normalize("NFKC", python)
        return clip(show(r, ascii_only=alike)), clip(show(python, ascii_only=alike))
    if isinstance(r, float) and isinstance(python, float) and r != python:  # most cells of a report
        digits = next((n for n in range(10, 17) if f"{r:.{n}g}" != f"{python:.{n}g}"), 17)
        return show(r, digits), show(python, digits)
    for digits in range(10, 18):
        shown = show(r, digits), show(python, digits)
        if shown[0] != shown[1] or not isinstance(r, float | complex) or r == python:
            break
    return clip(shown[0]), clip(shown[1])


def label(value: Any) -> str:
    return clip(full_label(value))


def full_label(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(full_label, value))
    if isinstance(value, str):
        return value if value.isprintable() and value.strip() == value != "" else show(value)
    return "NA" if is_missing(value) else normalise(value)


def clip(text: str, width: int = WIDTH) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def listing(items: Iterable[str], total: int, separator: str = ", ") -> str:
    shown = list(items)
    return separator.join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def renamings(pairs: tuple[tuple[Any, Any], ...], most: int = 200) -> str:
    return listing((f"{label(r)} = {label(python)}" for r, python in pairs[:most]), len(pairs))
