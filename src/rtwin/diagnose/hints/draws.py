"""Values that come from another stream of random numbers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtwin.diagnose.hints.evidence import Evidence, whole
from rtwin.diagnose.hints.registry import register_hint
from rtwin.message import Message, Words
from rtwin.rcode import lexer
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
    """Say so if these calls of R drew random numbers, most values differ, and nothing else explains it."""
    if comparison.agrees or comparison.hints or comparison.proposals or comparison.statistical:
        return comparison
    first, *rest = comparison.differences
    is_unrelated = any(
        2 * one.differing > one.cells and one.worst_relative_gap > ANOTHER_SAMPLE
        for one in comparison.quantities
    )
    hint = _for_calls(calls) if first.kind == "values" and is_unrelated else None
    if hint is None:
        return comparison
    return replace(comparison, differences=(replace(first, hints=(replace(hint, field=first.field),)), *rest))


def _for_calls(calls: Sequence[RCall]) -> Hint | None:
    if any(call.unseeded for call in calls):
        template = "R drew random numbers with no seed set; call set.seed(). {}"
        return Hint("unseeded", Message(template, _SAME_DRAWS))
    names = [one.name for call in calls for one in lexer.calls(call.code) if not one.is_method]
    if drawing := next(filter(_DRAWING.__contains__, names), None):
        template = "R's code calls {}(), and numpy draws other numbers from the same seed. {}"
        return Hint("random", Message(template, Words(drawing), _SAME_DRAWS))
    return None
