"""The labels that SAS, Stata and SPSS files give to their columns, such as "Units sold"."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from rtwin.labels import Renames, match_labels
from rtwin.message import Count, Message, Name, Words
from rtwin.results.comparison import Comparison, Difference, NotCompared, Quantity

FIELD = Words("variable-labels")  # for --ignore; also the key in a frame's `attrs`
_MOST_SHOWN = 5

Labels = Mapping[str, str]  # by column; empty text where a column has none


def of(value: Any) -> Labels | None:
    """None if the file's format cannot store labels."""
    return value.attrs.get(FIELD) if isinstance(value, pd.DataFrame) else None


def added_to(
    comparison: Comparison, r: Labels | None, python: Labels | None, options: Mapping[str, Any]
) -> Comparison:
    """The comparison of two tables, with that of their labels. A missing label is a difference."""
    ignored, only = options.get("ignore") or (), options.get("only") or ()
    if not any(label for labels in (r, python) for label in (labels or {}).values()):
        return comparison
    if r is None or python is None or FIELD in ignored:
        reason = Message("ignored" if FIELD in ignored else "only one of the two formats stores them")
        return replace(comparison, not_compared=(*comparison.not_compared, NotCompared(FIELD, reason)))
    names = list(r), list(python)
    matching = match_labels(*names, Renames.of(options.get("rename")))
    pairs = [
        (names[0][at], r[names[0][at]], python[names[1][there]])
        for at, there in zip(matching.r, matching.python, strict=True)
        if names[0][at] not in ignored and (not only or names[0][at] in only)
    ]
    differing = [pair for pair in pairs if pair[1] != pair[2]]
    quantity = Quantity(FIELD, "differs" if differing else "agrees", len(pairs), len(differing))
    comparison = replace(comparison, quantities=(*comparison.quantities, quantity))
    if not differing:
        return comparison
    template = "{} of {} differ" if len(differing) > 1 else "{} of {} differs"
    summary = Message(template, Count(len(differing)), Count(len(pairs), "label"))
    examples = (
        Message("{}: R {!r}, Python {!r}", Name(name), *both) for name, *both in differing[:_MOST_SHOWN]
    )
    difference = Difference(FIELD, "values", summary, tuple(examples))
    # A proposal was checked on the values alone, so it would no longer make the two agree.
    proposals = tuple(replace(proposal, agrees=False) for proposal in comparison.proposals)
    return replace(comparison, differences=(*comparison.differences, difference), proposals=proposals)
