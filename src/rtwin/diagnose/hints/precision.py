"""One side holds fewer digits than the other."""

import numpy as np
from numpy.typing import NDArray

from rtwin.diagnose.hints.evidence import Evidence, close, decimals
from rtwin.diagnose.hints.registry import register_hint
from rtwin.message import Count, Message, Words
from rtwin.results.comparison import Hint

FEWEST_DIGITS = 3  # that rounding must reproduce, in all the values that differ together
MANY = 5  # values that each lie within half a unit by chance
FEWEST_HALVES, HALVES_DIGITS = 3, 8  # values that are one unit off, and their digits in all
HALF = 0.5 + 1e-6  # of the last decimal, with room for the error of a double


@register_hint
def single_precision(evidence: Evidence) -> Hint | None:
    r, python = evidence.numbers
    single = len(r) > 0 and (python == python.astype(np.float32)).all() and (r != r.astype(np.float32)).any()
    if single and close(r, python, 1e-5) and decimals(python) is None:
        text = Message("Python's values are float32, which holds about 7 digits; R computes in float64")
        return Hint("float32", text)
    return None


@register_hint
def rounded(evidence: Evidence) -> Hint | None:
    r, python = evidence.numbers
    if len(r) == 0 or evidence.r.ndim > 1:
        return None
    for language, short, full in (("Python", python, r), ("R", r, python)):
        places = decimals(short)
        if places is None or (places < 3 and len(np.unique(short)) < 3):  # one price does not show rounding
            continue
        if _is_rounding(short * 10**places, full * 10**places):
            template = "{}'s values are the other side's rounded to {}"
            return Hint("rounded", Message(template, Words(language), Count(places, "decimal")))
    return None


@register_hint
def halves(evidence: Evidence) -> Hint | None:
    """Both sides are rounded alike, and a few values lie one unit of the last decimal apart."""
    if evidence.r.ndim > 1 or not evidence.numeric:
        return None
    finite = np.isfinite(evidence.r) & np.isfinite(evidence.python)
    r, python = evidence.r[finite], evidence.python[finite]
    places = decimals(np.concatenate([r, python]))
    if not places:  # among whole numbers, a gap of 1 has many causes
        return None
    units = np.abs(np.round(r * 10**places) - np.round(python * 10**places))
    # A bug of another kind would hardly miss by just one unit, several times, in numbers of many digits.
    digits = np.log10(np.abs(np.unique(r[units > 0])) * 10**places + 1).sum()
    if units.max() != 1 or units.sum() < FEWEST_HALVES or digits < HALVES_DIGITS or units.mean() > HALF:
        return None
    template = (
        "each gap is one unit of the last decimal, as when a half is rounded another way. "
        "For R's round() in Python, use r_round (from rtwin.ports import r_round)"
    )
    return Hint("halves", Message(template))


def _is_rounding(short: NDArray[np.float64], full: NDArray[np.float64]) -> bool:
    """Whether `short` is `full` rounded to whole numbers."""
    moves = np.abs(short - full)
    # Where each value has moved by a half or not at all, tied ranks are as likely a cause.
    telling = (moves > HALF - 0.5) & (moves < 1 - HALF)
    digits = np.log10(np.abs(np.unique(short[telling])) + 1).sum()
    # One cell that was changed by a little is not a column that was rounded.
    most = 2 * telling.sum() > np.count_nonzero(full) or telling.sum() >= MANY
    return bool(moves.max() <= HALF and most and digits >= FEWEST_DIGITS)
