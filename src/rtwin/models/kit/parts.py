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
IN_PARTS = (*_ZERO_INFLATED, "statsmodels.HurdleCountModel", "statsmodels.BetaModel")
_MADE_UP = re.compile(r"(x?\d*|const|precision)( \(\d+\))?")  # statsmodels' names for an array's columns


def with_prefixes(result: Any, names: list[str], terms: list[str], renames: Renames | None) -> list[str]:
    """Python's names, with R's term in place of each that matches it only within its part."""
    matched = match_terms(terms, names, renames)
    unmatched, spare = [terms[at] for at in matched.only_r], set(matched.only_python.tolist())
    renamed: dict[int, str] = {}
    for prefix, part in _parts(result, names):
        left = [term for term in unmatched if term.startswith(prefix) and term not in renamed.values()]
        part = {at: name for at, name in part.items() if at in spare and at not in renamed}
        renamed |= _within_part(left, prefix, part, renames)
    return [renamed.get(at, name) for at, name in enumerate(names)]


def _parts(result: Any, names: list[str]) -> Iterator[tuple[str, SubmodelTerms]]:
    """Each part, after R's prefix for it."""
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
        yield "(phi)", {first: None} if len(precisions) == 1 else {}
        yield "", _part(result.model.exog, names, 0)
    else:
        # fixest puts fit_ before an instrumented term, and arima writes ar1 for ar.L1.
        yield "fit_", dict(enumerate(names))
        yield "", {at: re.sub(r"^(ar|ma)\.L", r"\1", name) for at, name in enumerate(names)}


def _part(design: Any, names: Sequence[str], start: int) -> SubmodelTerms:
    is_constant = (np.asarray(design).reshape(len(design), -1) == 1).all(axis=0)
    is_named = not all(_MADE_UP.fullmatch(str(name)) for name in names[: len(is_constant)])
    return {
        start + at: INTERCEPT if constant else names[at] if is_named else None
        for at, constant in enumerate(is_constant)
    }


def _within_part(
    terms: list[str], prefix: str, part: SubmodelTerms, renames: Renames | None
) -> dict[int, str]:
    """R's term for each of a part's positions. Those that have no name are R's other terms, in order."""
    named = {at: name for at, name in part.items() if name is not None}
    matched = match_terms([term.removeprefix(prefix) for term in terms], list(named.values()), renames)
    found = {list(named)[other]: terms[at] for at, other in zip(matched.r, matched.python, strict=True)}
    nameless, left = [at for at in part if at not in named], [terms[at] for at in matched.only_r]
    return found | (dict(zip(nameless, left, strict=True)) if len(nameless) == len(left) else {})
