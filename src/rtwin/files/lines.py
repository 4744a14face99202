"""Compare two text files that are not tables, line by line."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from pathlib import Path

from rtwin.files.formats import content_of
from rtwin.message import Count, Message, Words
from rtwin.results.comparison import Alignment, Comparison, Difference, Quantity

_FIELD = Words("lines")
_MOST_SHOWN = 5
_SHOWN_WIDTH = 70  # characters of a line, around the first that differs
_MOST_MATCHED = 3000  # lines. Finding insertions takes quadratic time, so more are paired by position.

Pair = tuple[int | None, int | None]  # the positions of R's line and of Python's


def read(path: Path, encoding: str) -> list[str] | None:
    """The lines without their ends or blank ones at the bottom, or None if the file is not text."""
    try:
        text = str(content_of(path), encoding).removeprefix("\ufeff")
    except (OSError, UnicodeError):
        return None
    if "\0" in text:
        return None
    text = text.rstrip("\r\n ")
    return re.split("\r\n|\r|\n", text) if text else []


def compare(r: list[str], python: list[str]) -> Comparison:
    """Text is exact, but for spaces at the end of a line, which R's cat() leaves."""
    in_r, in_python = ([line.rstrip(" ") for line in lines] for lines in (r, python))
    total = max(len(r), len(python))
    scope = Message("{} of text", Count(total, "line"))
    if in_r == in_python:
        note = Alignment(_FIELD, "conversion", Message("spaces at the ends of lines were not compared"))
        return Comparison(
            scope, (Quantity(_FIELD, "agrees", total),), alignments=() if r == python else (note,)
        )
    pairs = list(_differing(in_r, in_python))
    total = max(total, len(pairs))
    summary = Message(
        "{} of {} differ" if len(pairs) > 1 else "{} of {} differs", Count(len(pairs)), Count(total, "line")
    )
    examples = tuple(_shown(pair, in_r, in_python) for pair in islice(pairs, _MOST_SHOWN))
    quantity = Quantity(_FIELD, "differs", total, len(pairs))
    return Comparison(scope, (quantity,), (Difference(_FIELD, "values", summary, examples),))


def _differing(r: list[str], python: list[str]) -> Iterator[Pair]:
    start = _shared_start(r, python)
    end = _shared_start(r[start:][::-1], python[start:][::-1])
    rest = r[start : len(r) - end], python[start : len(python) - end]
    blocks = [("replace", 0, len(rest[0]), 0, len(rest[1]))]
    if max(map(len, rest)) <= _MOST_MATCHED:
        blocks = list(SequenceMatcher(None, *rest).get_opcodes())
    for _, r_from, r_to, python_from, python_to in blocks:
        ranges = range(start + r_from, start + r_to), range(start + python_from, start + python_to)
        for at, there in zip_longest(*ranges):
            if at is None or there is None or r[at] != python[there]:
                yield at, there


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def _shown(pair: Pair, r: list[str], python: list[str]) -> Message:
    at, there = pair
    if at is None:
        assert there is not None
        return Message("line {}, only in Python: {!r}", Count(there + 1), _cut(python[there], 0))
    if there is None:
        return Message("line {}, only in R: {!r}", Count(at + 1), _cut(r[at], 0))
    first = _shared_start(r[at], python[there])
    return Message(
        "line {}: R {!r}, Python {!r}", Count(at + 1), _cut(r[at], first), _cut(python[there], first)
    )


def _cut(line: str, position: int) -> str:
    start = max(0, min(position - _SHOWN_WIDTH // 2, len(line) - _SHOWN_WIDTH))
    end = start + _SHOWN_WIDTH
    return f"{'...' if start else ''}{line[start:end]}{'...' if end < len(line) else ''}"
