"""Which of Python's labels is which of R's."""

from rtwin.labels.matching import (
    AmbiguousLabels,
    Matching,
    Positions,
    match_labels,
    match_row_labels,
    match_terms,
)
from rtwin.labels.renames import Renames

__all__ = [
    "AmbiguousLabels",
    "Matching",
    "Positions",
    "Renames",
    "match_labels",
    "match_row_labels",
    "match_terms",
]
