"""Differences of form: another folder, format, column order or spelling. `--strict` refuses them."""

from collections.abc import Iterator
from dataclasses import replace

from rtwin.message import Message, Name, Words
from rtwin.results.comparison import Alignment, Comparison, Difference
from rtwin.results.journal import Check
from rtwin.scripts.outputs import FilePair

_FILE = Words("file")  # the field of a difference in a file's path
_MOST_EXAMPLES = 3


def with_layout(check: Check, files: FilePair | None, strict: bool) -> Check:
    """The result with such differences listed or, if `strict`, counted."""
    comparison = check.comparison
    if comparison is None:
        return check
    paths = list(_other_path(files)) if files else []
    if strict:
        found = [*(Difference(_FILE, "names", text) for text in paths), *_other_columns(comparison)]
        comparison = replace(comparison, differences=(*comparison.differences, *found))
    else:
        listed = (Alignment(_FILE, "names", text) for text in paths)
        comparison = replace(comparison, alignments=(*listed, *comparison.alignments))
    return replace(check, comparison=comparison)


def _other_path(files: FilePair) -> Iterator[Message]:
    in_r, in_python = files
    if in_r and in_python and in_r != in_python:
        yield Message("R wrote {}, and Python wrote {}", Name(in_r.as_posix()), Name(in_python.as_posix()))


def _other_columns(comparison: Comparison) -> Iterator[Difference]:
    for alignment in comparison.alignments:
        shown = alignment.pairs[:_MOST_EXAMPLES]
        examples = tuple(Message("R has {}, where Python has {}", *map(Name, pair)) for pair in shown)
        if alignment.kind == "column order":
            yield Difference(alignment.field, "order", Message("the columns are in another order"), examples)
        elif alignment.kind == "names" and alignment.pairs:
            yield Difference(alignment.field, "names", Message("names are written differently"), examples)
