"""What comes of calling a function, a value or an error, and whether R's outcome and Python's agree."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.verdict import NothingToCompare
from rtwin.diagnose.comparing import compare
from rtwin.labels import match_labels
from rtwin.results.comparison import Alignment, Comparison, Difference, NotCompared, Quantity
from rtwin.values import ROpaque

FIELD = "outcome"
_MOST_EXAMPLES = 3
# They say that the port is unfinished or broken, and not that it refuses the input as R does.
_NO_REFUSAL = (NotImplementedError, NameError, ImportError, SyntaxError, TimeoutError)
_NOT_ABOUT_THE_INPUT = (DeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: str | None = None
    warning: str | None = None  # the first
    is_broken: bool = False  # the error is one that agrees with none of R's

    @property
    def is_nothing(self) -> bool:
        return self.value is None and self.error is None


def of_python(call: Callable[[], Any]) -> Outcome:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found = Outcome(call())
        except (Exception, SystemExit) as error:
            found = Outcome(error=_said(error), is_broken=isinstance(error, _NO_REFUSAL))
    relevant = (one.message for one in caught if not issubclass(one.category, _NOT_ABOUT_THE_INPUT))
    return replace(found, warning=next(map(_said, relevant), None)) if caught else found


def _said(raised: object) -> str:
    return f"{type(raised).__name__}: {raised}".removesuffix(": ")


def judge(
    in_r: Outcome, in_python: Outcome, arguments: Iterable[Any], options: Mapping[str, Any]
) -> Comparison:
    """Two errors agree, as do two results that hold nothing. A warning on one side is only shown."""
    if in_r.error is not None or in_python.error is not None:
        found = _errors(in_r, in_python)
    elif in_r.value is None or in_python.value is None:
        found = _nothings(in_r.value, in_python.value)
    else:
        found = _values(in_r.value, in_python.value, options)
        is_respelled = any(one.kind == "names" for one in found.alignments) and not options.get("rename")
        if is_respelled and (missed := _renamings_missed(in_r.value, in_python.value, arguments)):
            summary = "R renames what it was given, and Python does not give the same names"
            found = replace(
                found, differences=(*found.differences, Difference(FIELD, "names", summary, missed))
            )
    if (in_r.warning is None) == (in_python.warning is None):
        return found
    text = "only R warned" if in_python.warning is None else "only Python warned"
    note = Alignment(FIELD, "conversion", text, f"{text}: {in_r.warning or in_python.warning}")
    return replace(found, alignments=(*found.alignments, note))


def _values(in_r: Any, in_python: Any, options: Mapping[str, Any]) -> Comparison:
    no_data, ignored = dict(_no_data_in(in_r)), options.get("ignore") or ()
    if no_data:
        options = {**options, "ignore": [*([ignored] if isinstance(ignored, str) else ignored), *no_data]}
    try:
        found = compare(in_r, in_python, **options)
    except NothingToCompare:
        if options.get("only") or ignored or (no_data and no_data.keys() >= in_r.keys()):
            raise
        found = _alike("both are missing or empty")
    if not no_data:
        return found
    others = (one for one in found.not_compared if one.field not in no_data)
    return replace(found, not_compared=(*others, *(NotCompared(*pair) for pair in no_data.items())))


def _no_data_in(value: Any) -> Iterator[tuple[str, str]]:
    """The fields of a list that hold a plot, a function or the like, each with what it holds."""
    for name, part in value.items() if isinstance(value, dict) else ():
        if isinstance(part, ROpaque) and not part.why:
            yield name, f"it is {part.what}"
        yield from ((f"{name}.{inner}", reason) for inner, reason in _no_data_in(part))


def _renamings_missed(in_r: Any, in_python: Any, arguments: Iterable[Any]) -> tuple[str, ...]:
    """`compare` takes "First Name" for first_name. Where R made the one from the other, that is its work."""
    given = list(dict.fromkeys(name for argument in arguments for name in _names_in(argument)))
    made = [name for name in _names_in(in_r) if name not in given and name not in _names_in(in_python)]
    pairs = match_labels(made, given).pairs(made, given)
    return tuple(f"{old!r} becomes {new!r}" for new, old in pairs)[:_MOST_EXAMPLES]


def _names_in(value: Any) -> list[str]:
    has_names = isinstance(value, pd.DataFrame | pd.Series | Mapping)
    return [name for name in value.keys() if isinstance(name, str)] if has_names else []  # noqa: SIM118


def _errors(in_r: Outcome, in_python: Outcome) -> Comparison:
    said = tuple(
        f"{side}: {one.error}" for side, one in (("R", in_r), ("Python", in_python)) if one.error is not None
    )
    if in_python.is_broken:
        return unlike("Python cannot make the call", *said[::-1])
    if len(said) == 2:
        return _alike("both stop with an error")
    return unlike(
        "only Python stops with an error" if in_r.error is None else "only R stops with an error", *said
    )


def _nothings(in_r: Any, in_python: Any) -> Comparison:
    """At least one is None, which is also Python's usual word for a lone missing value."""
    if in_r is None and in_python is None:
        return _alike("both return nothing")
    if in_r is None:
        return unlike("R returns NULL, and Python a value")
    is_lone = pd.api.types.is_scalar(in_r) or (isinstance(in_r, pd.Series) and len(in_r) == 1)
    if is_lone and np.all(pd.isna(in_r)):
        return _alike("both are missing")
    return unlike("R returns a value, and Python None")


def _alike(how: str) -> Comparison:
    return Comparison(how, (Quantity(FIELD, "agrees", 1),))


def unlike(summary: str, *examples: str) -> Comparison:
    lines = tuple(" ".join(example.split())[:200] for example in examples)
    return Comparison("in outcome", differences=(Difference(FIELD, "type", summary, lines),))
