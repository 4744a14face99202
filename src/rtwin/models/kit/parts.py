"""Models of several parts, whose terms R tells apart by a prefix, as in count_x and zero_x."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rtwin.labels import Renames, match_terms
from rtwin.labels.terms import INTERCEPT
from rtwin.models.kit.kinds import is_a

# A part's terms by their position among all the parameters. None stands for one that has no name.
SubmodelTerms = dict[int, str | None]

_ZERO_INFLATED = ("statsmodels.ZeroInflatedPoisson", "statsmodels.ZeroInflatedNegativeBinomialP")
# The Python models that have several parts.
IN_PARTS = (*_ZERO_INFLATED, "statsmodels.HurdleCountModel", "statsmodels.BetaModel")
# statsmodels' names for an array's columns. parameters.py adds " (3)", the position, to a repeated name.
_DEFAULT_NAME = re.compile(r"(x?\d*|const|precision)( \(\d+\))?")


def with_prefixes(result: Any, names: list[str], terms: list[str], renames: Renames | None) -> list[str]:
    """Python's parameter `names`, renamed to R's `terms` where the two match only within a part.

    In a zero-inflated model, "inflate_x" becomes "zero_x" and "x" becomes "count_x".
    """
    matched = match_terms(terms, names, renames)
    unmatched, only_python_at = [terms[at] for at in matched.only_r], set(matched.only_python.tolist())
    renamed: dict[int, str] = {}
    for prefix, part in _parts(result, names):
        remaining = [term for term in unmatched if term.startswith(prefix) and term not in renamed.values()]
        part = {at: name for at, name in part.items() if at in only_python_at and at not in renamed}
        renamed |= _within_part(remaining, prefix, part, renames)
    return [renamed.get(at, name) for at, name in enumerate(names)]


def _parts(result: Any, names: list[str]) -> Iterator[tuple[str, SubmodelTerms]]:
    """Yield R's prefix for each part, and Python's terms in that part."""
    if is_a(result, *_ZERO_INFLATED):
        model, first = result.model, result.model.k_inflate
        yield "zero_", _part(model.exog_infl, [name.removeprefix("inflate_") for name in names[:first]], 0)
        yield "count_", _part(model.exog, names[first:], first)
    elif is_a(result, "statsmodels.HurdleCountModel"):
        columns = list(getattr(result.model.data.orig_exog, "columns", ()))
        yield "zero_", _part(result.model.exog, columns, 0)
        yield "count_", _part(result.model.exog, columns, len(result.results_zero.params))
    elif is_a(result, "statsmodels.BetaModel"):
        first = result.model.exog.shape[1]
        precisions = [name.removeprefix("precision-") for name in names[first:]]
        yield "(phi)_", _part(result.model.exog_precision, precisions, first)
        yield "(phi)", {first: None} if len(precisions) == 1 else {}  # betareg's constant precision
        yield "", _part(result.model.exog, names, 0)
    else:
        # fixest puts fit_ before an instrumented term, and arima writes ar1 for ar.L1.
        yield "fit_", dict(enumerate(names))
        yield "", {at: re.sub(r"^(ar|ma)\.L", r"\1", name) for at, name in enumerate(names)}


def _part(design: Any, names: Sequence[str], start: int) -> SubmodelTerms:
    """A term for each column of `design`, numbered from `start`. A column of ones is the intercept."""
    is_constant = (np.asarray(design).reshape(len(design), -1) == 1).all(axis=0)
    is_named = not all(_DEFAULT_NAME.fullmatch(str(name)) for name in names[: len(is_constant)])
    return {
        start + at: INTERCEPT if constant else names[at] if is_named else None
        for at, constant in enumerate(is_constant)
    }


def _within_part(
    terms: list[str], prefix: str, part: SubmodelTerms, renames: Renames | None
) -> dict[int, str]:
    """R's term for each position in `part` that has a match.

    Positions with no name take R's remaining terms in order, if there are equally many of both.
    """
    named = {at: name for at, name in part.items() if name is not None}
    matched = match_terms([term.removeprefix(prefix) for term in terms], list(named.values()), renames)
    found = {list(named)[other]: terms[at] for at, other in zip(matched.r, matched.python, strict=True)}
    nameless, remaining = [at for at in part if at not in named], [terms[at] for at in matched.only_r]
    return found | (dict(zip(nameless, remaining, strict=True)) if len(nameless) == len(remaining) else {})
