"""Whether R's answer to one call and Python's agree. `twin` and `rtwin package` share these rules."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rtwin import settings
from rtwin.agreement.verdict import NothingToCompare
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.packages import unchanged
from rtwin.results.comparison import Alignment, Comparison, Difference, NotCompared, Quantity
from rtwin.strict import compare_strictly
from rtwin.values import ROpaque

FIELD = Words("outcome")
_LONGEST_ERROR = 300  # characters that are shown
# R's words for code that cannot run at all, whatever its input.
_BROKEN_IN_R = re.compile(
    r"could not find function|object '.*' not found|there is no package|not an exported"
)

Comparing = Callable[..., Comparison]


@dataclass(frozen=True)
class Answer:
    """What came of a call on one side: a value or an error."""

    value: Any = None
    error: str | None = None
    warning: str | None = None  # the first
    is_broken: bool = False  # the port is unfinished, as a NameError shows
    lacks_module: bool = False
    is_deliberate: bool = False  # the port's own `raise` or `assert` raised the error
    places: Sequence[tuple[str, int]] = ()  # the files and lines of the port that led to the error
    traceback: str = ""


class NoEvidence(RtwinError):
    """The two answers say nothing about the port."""


def compare_answers(
    in_r: Answer,
    in_python: Answer,
    arguments: Callable[[], Iterable[Any]],
    options: Mapping[str, Any],
    comparing: Comparing = compare_strictly,
) -> Comparison:
    """`arguments` gives the call's arguments. Raises RtwinError if there is no verdict."""
    if in_r.error is not None or in_python.error is not None:
        found = _errors(in_r, in_python)
    elif in_r.value is None or in_python.value is None:
        found = _nothings(in_r.value, in_python.value)
    else:
        found = _values(in_r.value, in_python.value, options, comparing)
        if found.agrees and (
            summary := unchanged.missed_change(in_r.value, in_python.value, arguments, found, options)
        ):
            found = replace(found, differences=(Difference(FIELD, "names", summary),))
    if (in_r.warning is None) == (in_python.warning is None):
        return found
    text = Message("only R warned") if in_python.warning is None else Message("only Python warned")
    note = Alignment(FIELD, "conversion", text, Message("{}: {}", text, in_r.warning or in_python.warning))
    return replace(found, alignments=(*found.alignments, note))


def has_values(comparison: Comparison) -> bool:
    """Whether values were compared, and not only two errors or two empty results."""
    return any(quantity.field is not FIELD for quantity in comparison.quantities)


def _values(in_r: Any, in_python: Any, options: Mapping[str, Any], comparing: Comparing) -> Comparison:
    not_data = dict(_not_data_in(in_r))
    ignored = options.get("ignore") or ()
    try:
        found = comparing(in_r, in_python, **with_ignored(options, not_data), profile="functions")
    except NothingToCompare:
        if options.get("only") or ignored or (not_data and not_data.keys() >= in_r.keys()):
            raise
        found = _alike(Message("both are missing or empty"))
    return with_reasons(found, not_data)


def with_ignored(options: Mapping[str, Any], fields: Iterable[str]) -> Mapping[str, Any]:
    ignored = options.get("ignore") or ()
    names = [*([ignored] if isinstance(ignored, str) else ignored), *fields]
    return {**options, "ignore": names} if names else options


def with_reasons(found: Comparison, reasons: Mapping[str, str]) -> Comparison:
    """The comparison, with these reasons for the fields that rtwin itself left out."""
    if not reasons:
        return found
    others = (one for one in found.not_compared if one.field not in reasons)
    left_out = (NotCompared(Name(field), reason) for field, reason in reasons.items())
    return replace(found, not_compared=(*others, *left_out))


def _not_data_in(value: Any) -> Iterator[tuple[str, Message]]:
    """The members of a list that hold a plot, a function or the like, each with what it holds."""
    for name, member in value.items() if isinstance(value, dict) else ():
        if isinstance(member, ROpaque) and not member.why:
            yield name, Message("it is {}", Words(member.what))
        yield from ((f"{name}.{inner}", reason) for inner, reason in _not_data_in(member))


def _errors(in_r: Answer, in_python: Answer) -> Comparison:
    said = [
        f"{side}: {' '.join(one.error.split())[:_LONGEST_ERROR]}"
        for side, one in (("R", in_r), ("Python", in_python))
        if one.error is not None
    ]
    where = Message()
    for file, line in in_python.places[-1:]:
        where = Message(" at {}:{}", Name(_shown(file)), Count(line))
    if in_r.error is not None and _BROKEN_IN_R.search(in_r.error):
        raise NoEvidence(Message("R's code could not run. {}", said[0]))
    if in_python.lacks_module:
        text = "the port needs a module that its Python lacks{}. Install it there, or use --python. {}"
        raise RtwinError(Message(text, where, said[-1]))
    if in_python.is_broken:
        return unlike(Message("the port is unfinished or broken{}", where), *said)
    if in_r.error is None:
        return unlike(Message("only Python stops with an error{}", where), *said)
    if in_python.error is None:
        return unlike(Message("only R stops with an error"), *said)
    if not in_python.is_deliberate:
        raise NoEvidence(Message("both stop with an error, but the port does not raise it on purpose"))
    return _alike(Message("both stop with an error"))


def _shown(file: str) -> str:
    """From the project's root, or else from the folder in which the port is installed."""
    return settings.current().shown(Path(file)).rpartition("site-packages/")[2]


def _nothings(in_r: Any, in_python: Any) -> Comparison:
    """At least one is None, which is also Python's usual word for one missing value."""
    if in_r is None and in_python is None:
        raise NoEvidence(Message("both return nothing"))
    if in_r is None:
        return unlike(Message("R returns NULL, and Python a value"))
    is_single = pd.api.types.is_scalar(in_r) or (isinstance(in_r, pd.Series) and len(in_r) == 1)
    if is_single and np.all(pd.isna(in_r)):
        return _alike(Message("both are missing"))
    return unlike(Message("R returns a value, and Python None"))


def _alike(how: Message) -> Comparison:
    return Comparison(how, (Quantity(FIELD, "agrees", 1),))


def unlike(summary: Message, *examples: str) -> Comparison:
    return Comparison(Message("in outcome"), differences=(Difference(FIELD, "type", summary, examples),))
