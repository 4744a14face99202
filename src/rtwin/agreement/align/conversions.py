"""Two columns brought to one kind, where that changes no value."""

import datetime
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from rtwin.agreement.forms.columns import Column, as_column, objects_of
from rtwin.labels import AmbiguousLabels, Renames, match_row_labels
from rtwin.labels.normal_form import NUMBER, is_missing, normalise
from rtwin.message import Message, Words


def harmonise(r: Column, python: Column) -> tuple[Column, Column, Message | None]:
    """Both columns as one kind where that is sound, and a note of the conversion."""
    if "objects" in (r.kind, python.kind):
        return _as_objects(r), _as_objects(python), None
    if _is_read_as_labels(r, python):
        return _labels(r), python, Message("R's codes read as their value labels")
    if _is_read_as_labels(python, r):
        return r, _labels(python), Message("Python's codes read as their value labels")
    if r.kind == python.kind == "times":
        return _in_one_zone(r, python)
    if _may_be_read(r, python):
        return *_in_one_zone(_read(r, python), python)[:2], Message("R's text read as {}", Words(python.kind))
    if _may_be_read(python, r):
        return *_in_one_zone(r, _read(python, r))[:2], Message("Python's text read as {}", Words(r.kind))
    if r.kind == python.kind == "numbers" and (r.values.dtype == bool) != (python.values.dtype == bool):
        return r, python, Message("TRUE and FALSE read as 1 and 0")
    return r, python, None


def with_r_labels(r: Column, python: Column, renames: Renames) -> tuple[Column, tuple[tuple[Any, Any], ...]]:
    """Python's key with R's text for the labels that are renamed, or are terms; and the pairs matched."""
    if not r.kind == python.kind == "text":
        return python, ()
    codes, labels = pd.factorize(python.words())
    try:
        matching = match_row_labels(
            pd.Index(pd.factorize(r.words())[1]), pd.Index(labels), renames, as_key=True
        )
    except AmbiguousLabels:
        return python, ()
    if not matching.renamed:
        return python, ()
    in_r = {python_label: r_label for r_label, python_label in matching.renamed}
    return as_column(objects_of([*(in_r.get(label, label) for label in labels), None])).take(
        codes
    ), matching.renamed


def _is_read_as_labels(column: Column, other: Column) -> bool:
    """Codes with value labels stand for the labels beside a factor, and beside text unless they are text."""
    if column.value_labels is None or other.value_labels is not None or other.kind != "text":
        return False
    return column.kind != "text" or other.is_factor


def _labels(column: Column) -> Column:
    assert column.value_labels is not None
    codes, distinct = pd.factorize(column.plain())
    texts = [column.value_labels.get(code, normalise(code)) for code in distinct]
    return as_column(objects_of([*texts, None])).take(codes)


def _may_be_read(text: Column, other: Column) -> bool:
    """Plain text is never a number or a date. A factor's may be, and an untyped file's."""
    if text.kind != "text" or other.kind in ("text", "nothing"):
        return False
    return text.coded or (other.kind == "durations" and other.coded)


def _as_objects(column: Column) -> Column:
    if column.kind == "objects":
        return column
    return Column("objects", objects_of([column.item(at) for at in range(len(column))]), column.missing)


def _in_one_zone(r: Column, python: Column) -> tuple[Column, Column, Message | None]:
    if not r.kind == python.kind == "times" or str(r.values.tz) == str(python.values.tz):
        return r, python, None
    zone = r.values.tz or python.values.tz
    if r.values.tz and python.values.tz:
        return (
            r,
            replace(python, values=python.values.tz_convert(zone)),
            Message("instants shown in {}", Words(str(zone))),
        )
    naive = [replace(side, values=side.values.tz_localize(None)) for side in (r, python)]
    return naive[0], naive[1], Message("times without a zone read as clock times in {}", Words(str(zone)))


def _read(text: Column, like: Column) -> Column:
    """Text as values of the other side's kind. Text that is not such a value stays, and will differ."""
    codes, texts = pd.factorize(text.values)
    pattern, parse = _FORMATS["logicals" if like.values.dtype == bool else like.kind]
    values = [parse(word) if re.fullmatch(pattern, word) else None for word in texts]
    read = as_column(objects_of([*values, None])).take(codes)
    unread = read.missing & ~text.missing
    if read.kind != like.kind:
        return text
    return replace(read, unread=replace(text, missing=~unread) if unread.any() else None)


def _number(word: str) -> float:
    return int(word) if word.lstrip("-").isdigit() else float(word)


def _time(word: str) -> datetime.datetime | None:
    time = pd.to_datetime(word, errors="coerce")
    return None if is_missing(time) else time


_FORMATS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "logicals": ("TRUE|True|true|FALSE|False|false", lambda word: int(word[0] in "Tt")),
    "numbers": (f"{NUMBER}|-?[Ii]nf", _number),
    "times": (r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?", _time),
    "durations": (r"\d\d:[0-5]\d:[0-5]\d(\.\d+)?", pd.Timedelta),
}
