"""For each test, R's fields from scipy's result. All of them also have a p-value."""

import math
import re
from typing import Any

import numpy as np

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, floats
from rtwin.models.families.htest._contingency import hint_at_chi_squared
from rtwin.models.kit.kinds import libraries
from rtwin.models.kit.sheet import NOISE, UNDERFLOW, largest
from rtwin.models.kit.wald import DEFAULT_LEVEL

# The two libraries write the test's published approximations to different numbers of digits.
SHAPIRO_RTOL = 1e-5
_SCALE_FREE = 100 * NOISE  # the noise of a statistic or correlation that should be zero
_SIGNIFICANT = 1e-6  # below this p-value a statistic is far from zero, however small its units
_PERFECT = 1e-7  # rounding alone leaves a perfect correlation of three rows a p-value up to this
_ODDS_OF_ONE = 1e-3  # R's search for the odds ratio is good to about four digits
_DIFFERENCE = Message("the difference of R's two means")
_ATTRIBUTES = {
    "alternative": ("alternative",),
    "df": ("df", "dof"),
    "estimate": ("estimate", "estimates"),
    "conf_int": ("conf_int", "confint", "ci", "confidence_interval"),
    "expected": ("expected", "expected_freq"),
}


def statistic(sheet: Sheet, result: Any) -> None:
    sheet.add(
        "statistic", floats(result.statistic).item(), floor=_SCALE_FREE if result.pvalue > _SIGNIFICANT else 0
    )


def by_name(sheet: Sheet, result: Any) -> None:
    """For a result of no known kind: whichever of R's fields it has as an attribute."""
    statistic(sheet, result)
    for name, attributes in _ATTRIBUTES.items():
        values = (getattr(result, attribute, None) for attribute in attributes)
        value = next((value for value in values if value is not None and not callable(value)), None)
        if value is None or name not in sheet.in_r:
            continue
        if name == "alternative":
            sheet.add(name, {"smaller": "less", "larger": "greater"}.get(value, re.sub("[._]", "-", value)))
        elif name == "estimate" and np.size(value) == 1:
            means = floats(sheet.in_r[name])
            sheet.add(
                name,
                floats(value).item(),
                r=means[0] - means[1:].sum(),
                converted=_DIFFERENCE if len(means) == 2 else None,
            )
        else:
            sheet.add(name, floats(value), r=floats(sheet.in_r[name]))


def p_floor(in_r: RModel, result: Any) -> float:
    """statsmodels' Mantel-Haenszel test subtracts a probability from 1, which leaves nothing below 1e-16."""
    subtracts = "statsmodels" in libraries(result) and "Mantel-Haenszel chi-squared" in in_r.get("test", "")
    return float(np.finfo(float).eps) if subtracts else UNDERFLOW


def skip_if_underflowed(sheet: Sheet, p_value: Any) -> None:
    """Two p-values that have underflowed are equal whatever the data, so they are no evidence."""
    if floats(p_value).item() <= UNDERFLOW and sheet.in_r.get("p_value", 1) <= UNDERFLOW:
        reason = Message("it has underflowed to zero on both sides")
        if sheet.compares("statistic", "estimate"):
            sheet.skip(reason, "p_value")
        else:
            sheet.require(
                "p_value", Message("{}, and no other number can be compared; check the tests' data", reason)
            )


def shapiro(sheet: Sheet, result: Any) -> None:
    sheet.add("statistic", float(result.statistic), rtol=1e-7)


def t_test(sheet: Sheet, result: Any) -> None:
    in_r = sheet.in_r
    means, error = floats(in_r.get("estimate", 0.0)), in_r.details.get("std_error") or np.inf
    noise = NOISE * max(largest(means), largest(error))
    sheet.add("statistic", floats(result.statistic).item(), floor=noise / error)
    if not hasattr(result, "confidence_interval"):  # from summary statistics
        return
    sheet.add("df", floats(result.df).item())
    if np.isnan(result.pvalue):
        return
    interval = _add_interval(sheet, result, -np.inf, np.inf)
    # An interval that covers nothing, or half of one side, ends at the estimate.
    point = result.confidence_interval(1e-300 if np.isfinite(interval).all() else 0.5)
    estimate = float(np.ravel(point)[np.isfinite(np.ravel(point))][0])
    r_value, shift, converted = means[0] - means[1:].sum(), 0.0, None
    null = in_r.details.get("null_value") or 0.0
    if null and _is_against_zero(result, estimate):
        shift, converted = null, Message("minus R's mu, since Python's test is against 0")
    if sheet.has("estimate"):
        difference = _DIFFERENCE if len(means) == 2 else None
        sheet.add("estimate", estimate, r=r_value - shift, floor=noise, converted=converted or difference)
    if sheet.has("conf_int"):
        floor = noise + 1e-10 * largest(error)
        sheet.add("conf_int", interval, r=floats(in_r["conf_int"]) - shift, floor=floor, converted=converted)
    if "Welch" in in_r.get("test", "") and float(result.df).is_integer():
        sheet.hint("df", "welch", Message("t.test does not pool the variances (Welch); pass equal_var=False"))


def _is_against_zero(result: Any, estimate: float) -> bool:
    """scipy does not keep the value that it tested against, but the statistic gives it back."""
    error = floats(result._standard_error).item()
    return abs(estimate - floats(result.statistic).item() * error) <= 1e-9 * (abs(estimate) + error)


def chi_squared(sheet: Sheet, result: Any) -> None:
    in_r = sheet.in_r
    statistic(sheet, result)
    sheet.add("df", int(result.dof))
    if sheet.has("expected"):
        r_value, expected = (
            np.sort(floats(side), axis=None) for side in (in_r["expected"], result.expected_freq)
        )
        template = "sorted: the order of levels does not change the test"
        sheet.add("expected", expected, r=r_value, converted=Message(template))
        same_margins = r_value.shape == expected.shape and np.allclose(r_value, expected, 1e-9, 0)
        if same_margins:
            hint_at_chi_squared(sheet, float(result.statistic))
    sheet.skip(Message("chi2_contingency has only the test"), "estimate", "conf_int")


def rank_sum(sheet: Sheet, result: Any) -> None:
    statistic(sheet, result)
    if result.statistic == sheet.in_r.get("statistic"):
        _hint_at_method(sheet, "use_continuity")


def signed_rank(sheet: Sheet, result: Any) -> None:
    r_value, smaller = sheet.in_r.get("statistic", np.nan), floats(result.statistic).item()
    # The sums of the positive and of the negative ranks add up to 1 + 2 + ... + n.
    complementary = smaller < r_value and math.sqrt(8 * (r_value + smaller) + 1).is_integer()
    if complementary and sheet.in_r.get("alternative") == "two-sided":
        template = "R gives the sum of the positive ranks, and scipy the smaller of the two sums"
        sheet.skip(Message(template), "statistic")
    else:
        statistic(sheet, result)
    if complementary or smaller == r_value:
        _hint_at_method(sheet, "correction")


def fisher(sheet: Sheet, result: Any) -> None:
    reason = Message("R estimates the odds ratio by conditional likelihood, and scipy gives the sample's")
    sheet.skip(reason, "estimate", "conf_int")
    if "estimate" in sheet.in_r.inapplicable:
        text = Message("beyond 2 x 2, scipy estimates the p-value from random tables, and R's is exact")
        sheet.hint("p_value", "random", text)
    elif "estimate" in sheet.in_r and not np.isnan(result.statistic):
        # The two lie on the same side of 1, and R's is the nearer.
        r_value = sheet.in_r["estimate"]
        margin = 10 * _ODDS_OF_ONE if abs(r_value - 1) <= _ODDS_OF_ONE else 0
        sheet.add("direction", _side_of_one(result.statistic, margin), r=_side_of_one(r_value, margin))


def _side_of_one(ratio: float, margin: float) -> str:
    if abs(ratio - 1) <= margin:
        return "odds ratio near 1"
    return "odds ratio above 1" if ratio > 1 else "odds ratio below 1"


def pearson(sheet: Sheet, result: Any) -> None:
    _add_correlation(sheet, result)
    if not np.isnan(result.pvalue):
        sheet.add("conf_int", _add_interval(sheet, result, -1, 1), floor=_SCALE_FREE)
    sheet.skip(Message("scipy gives the correlation in its place"), "statistic")


def rank_correlation(sheet: Sheet, result: Any) -> None:
    _add_correlation(sheet, result)
    sheet.skip(Message("scipy gives the correlation in its place"), "statistic")
    if np.isclose(sheet.in_r.get("estimate", np.nan), result.statistic, 1e-9, _SCALE_FREE):
        text = Message(
            "the correlations agree, so the p-values come from different approximations or alternatives; "
            "cor.test(exact = FALSE) is scipy's for Spearman's, and kendalltau takes method="
        )
        sheet.hint("p_value", "exact", text)


def binomial(sheet: Sheet, result: Any) -> None:
    sheet.add("alternative", result.alternative)
    sheet.add("statistic", int(result.k), converted=Message("the count of successes"))
    sheet.add("estimate", float(result.statistic))
    interval = result.proportion_ci(sheet.in_r.details.get("level") or DEFAULT_LEVEL)
    # scipy finds each end by a root search, to 2e-12.
    sheet.add("conf_int", floats(interval), floor=4e-12)


def _add_correlation(sheet: Sheet, result: Any) -> None:
    sheet.add(
        "estimate", floats(result.statistic).item(), floor=_SCALE_FREE, converted=Message("scipy's statistic")
    )
    vanishing = max(sheet.in_r.get("p_value", 1), result.pvalue) < _PERFECT
    if vanishing and abs(sheet.in_r.get("estimate", 0)) > 1 - _SCALE_FREE:
        sheet.skip(Message("the correlation is perfect, so this is rounding noise"), "p_value")


def _add_interval(sheet: Sheet, result: Any, lowest: float, highest: float) -> Any:
    """Returns the interval at R's level. Adds the alternative, which only the interval shows."""
    interval = floats(result.confidence_interval(sheet.in_r.details.get("level") or DEFAULT_LEVEL)).ravel()
    ends = interval[0] == lowest, interval[1] == highest
    if not all(ends) and interval[0] != interval[1]:
        sheet.add("alternative", "less" if ends[0] else "greater" if ends[1] else "two-sided")
    return interval


def _hint_at_method(sheet: Sheet, continuity: str) -> None:
    test, alternative = sheet.in_r.get("test", ""), sheet.in_r.get("alternative", "two-sided")
    method = 'method="exact"'
    if "exact" not in test:
        method = f'method="asymptotic", {continuity}={"continuity correction" in test}'
    text = Message(
        'the ranks agree; R\'s p-value is that of {}, alternative="{}"', Words(method), Words(alternative)
    )
    sheet.hint("p_value", "exact", text)
