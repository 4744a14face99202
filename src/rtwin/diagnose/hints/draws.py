"""Values that come from other random numbers, or from another method, as R's code shows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtwin.diagnose.hints.evidence import Evidence, whole
from rtwin.diagnose.hints.registry import register_hint
from rtwin.message import Message, Words
from rtwin.rcode import lexer
from rtwin.rcode.no_match import advice_for_code
from rtwin.results.comparison import Comparison, Hint
from rtwin.results.journal import RCall

FEWEST_DRAWS = 4  # any one fraction above a half is a multiple of 2^-53
UNRELATED = 0.05  # two streams of uniform draws lie 1/3 apart on average
ANOTHER_SAMPLE = 1e-4  # relative; even the mean of a million draws moves more than this with the seed
_SAME_DRAWS = Message("For R's draws in Python, use RRandom(seed) (from rtwin.ports import RRandom)")
_DISTRIBUTIONS = "unif norm binom pois exp gamma beta chisq t lnorm logis weibull cauchy geom nbinom multinom"
_DRAWING = frozenset(
    {"sample", "sample.int", "sample_n", "sample_frac", "slice_sample", "mvrnorm", "boot"}
    | {f"r{name}" for name in _DISTRIBUTIONS.split()}
)


@register_hint
def other_draws(evidence: Evidence) -> Hint | None:
    """runif gives whole multiples of 2^-32 and numpy of 2^-53, which computed fractions all but never are."""
    r, python = evidence.numbers
    if len(r) < FEWEST_DRAWS or min(r.min(), python.min()) <= 0 or max(r.max(), python.max()) >= 1:
        return None
    from_runif = whole(r * 2**32) and not whole(r * 2**24)
    from_numpy = whole(python * 2**53) and not whole(python * 2**32) and python.min() < 0.5
    if from_runif and from_numpy and np.median(np.abs(r - python)) > UNRELATED:
        return Hint(
            "random", Message("R's values are draws from runif, and Python's are not. {}", _SAME_DRAWS)
        )
    return None


def with_hint_at_draws(comparison: Comparison, calls: Sequence[RCall]) -> Comparison:
    """Say so if these calls of R drew random numbers, and the two look like two samples or shuffles."""
    if comparison.agrees or comparison.statistical or any(hint.cause != "order" for hint in comparison.hints):
        return comparison
    kinds = [one.kind for one in comparison.differences]
    is_unrelated = any(
        2 * one.differing > one.cells and one.worst_relative_gap > ANOTHER_SAMPLE
        for one in comparison.quantities
    )
    is_explained = bool(comparison.proposals) and not comparison.hints
    # Two samples of rows each have rows that the other lacks.
    if is_explained or not (kinds[:2] == ["rows", "rows"] or (kinds[0] == "values" and is_unrelated)):
        return comparison
    return _with_hint(comparison, _for_calls(calls))


def with_hint_at_method(comparison: Comparison, calls: Sequence[RCall]) -> Comparison:
    """Say so if R's code calls a function that has no match in Python, and nothing else is to blame."""
    if comparison.agrees or comparison.hints or comparison.proposals:
        return comparison
    advice = next(filter(None, (advice_for_code(call.code) for call in calls)), None)
    if advice is None or comparison.differences[0].kind != "values":
        return comparison
    return _with_hint(comparison, Hint("another_method", advice))


def _with_hint(comparison: Comparison, hint: Hint | None) -> Comparison:
    if hint is None:
        return comparison
    first, *rest = comparison.differences
    hints = (*first.hints, replace(hint, field=first.field))
    return replace(comparison, differences=(replace(first, hints=hints), *rest))


def _for_calls(calls: Sequence[RCall]) -> Hint | None:
    if any(call.unseeded for call in calls):
        template = "R drew random numbers with no seed set; call set.seed(). {}"
        return Hint("unseeded", Message(template, _SAME_DRAWS))
    names = [one.name for call in calls for one in lexer.calls(call.code) if not one.is_method]
    if drawing := next(filter(_DRAWING.__contains__, names), None):
        template = "R's code calls {}(), and numpy draws other numbers from the same seed. {}"
        return Hint("random", Message(template, Words(drawing), _SAME_DRAWS))
    return None
