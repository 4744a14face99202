"""R's code calls a function whose usual counterpart in Python is another method."""

from collections.abc import Sequence
from dataclasses import replace

from rtwin.models.no_match import advice_for_code
from rtwin.results.comparison import Comparison, Hint
from rtwin.results.journal import RCall


def with_hint_at_method(comparison: Comparison, calls: Sequence[RCall]) -> Comparison:
    """Say so if one of these calls of R uses such a function, and nothing else explains the difference."""
    if comparison.agrees or comparison.hints or comparison.proposals:
        return comparison
    first, *rest = comparison.differences
    advice = next(filter(None, (advice_for_code(call.code) for call in calls)), None)
    if advice is None or first.kind != "values":
        return comparison
    hint = Hint("another_method", advice, field=first.field)
    return replace(comparison, differences=(replace(first, hints=(hint,)), *rest))
