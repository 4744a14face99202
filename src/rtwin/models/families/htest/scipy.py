"""R's hypothesis tests, against scipy's."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rtwin.errors import RtwinError
from rtwin.models.families.htest import _fields as fields
from rtwin.models.kit.kinds import kind, unsupported
from rtwin.models.kit.sheet import Sheet, floats
from rtwin.models.registry import register_counterpart
from rtwin.values import RModel


@dataclass(frozen=True)
class Test:
    name: str
    r_method: str  # a pattern for the title that R prints
    results: tuple[str, ...]  # the classes of scipy's results
    functions: str
    add: Callable[[Sheet, Any], None] = fields.statistic


# scipy gives one class to several of its tests.
_PLAIN, _RANKS = "SignificanceResult", "rank correlation"
TESTS = (
    Test(
        "t-test",
        r"t-test$",
        ("TtestResult", "Ttest_indResult"),
        "ttest_ind, ttest_rel or ttest_1samp",
        fields.t_test,
    ),
    Test("goodness of fit", r"given probabilities", ("Power_divergenceResult",), "chisquare"),
    Test(
        "chi-squared test",
        r"^Pearson's Chi-squared|equality of proportions",
        ("Chi2ContingencyResult",),
        "chi2_contingency",
        fields.chi_squared,
    ),
    Test("rank-sum test", r"^Wilcoxon rank sum", ("MannwhitneyuResult",), "mannwhitneyu", fields.rank_sum),
    Test("signed-rank test", r"^Wilcoxon signed rank", ("WilcoxonResult",), "wilcoxon", fields.signed_rank),
    Test("Fisher's exact test", r"^Fisher's Exact", (_PLAIN,), "fisher_exact", fields.fisher),
    Test("Pearson's correlation", r"^Pearson's product", ("PearsonRResult",), "pearsonr", fields.pearson),
    Test(
        "rank correlation",
        r"^(Spearman|Kendall)'s rank",
        (_RANKS,),
        "spearmanr or kendalltau",
        fields.rank_correlation,
    ),
    Test("Shapiro-Wilk test", r"^Shapiro-Wilk", ("ShapiroResult",), "shapiro", fields.shapiro),
    Test("binomial test", r"^Exact binomial", ("BinomTestResult",), "binomtest", fields.binomial),
    Test("Kolmogorov-Smirnov test", r"Kolmogorov-Smirnov", ("KstestResult",), "kstest"),
    Test("Kruskal-Wallis test", r"^Kruskal-Wallis", ("KruskalResult",), "kruskal"),
    Test("Bartlett's test", r"^Bartlett", ("BartlettResult",), "bartlett"),
    Test("Fligner-Killeen test", r"^Fligner-Killeen", ("FlignerResult",), "fligner"),
    Test("Friedman's test", r"^Friedman", ("FriedmanchisquareResult",), "friedmanchisquare"),
    Test("one-way analysis of means", r"^One-way analysis", ("F_onewayResult",), "f_oneway"),
)


@register_counterpart("tidy_test", python=("scipy.*", "statsmodels.*"), when=lambda it: hasattr(it, "pvalue"))
@register_counterpart("htest")
def pair_htest(in_r: RModel, result: Any) -> Sheet:
    if not (hasattr(result, "statistic") and hasattr(result, "pvalue")):
        raise unsupported(
            in_r, result, ["the result of a test in scipy.stats", "any object with statistic and pvalue"]
        )
    if np.size(result.pvalue) != 1:
        raise RtwinError(f"The {kind(result)} holds {np.size(result.pvalue)} tests, and R's result one.")
    if all(np.isnan(floats(in_r.get(name, np.nan))).all() for name in ("statistic", "p_value")):
        raise RtwinError("R's test has neither a statistic nor a p-value, so there is nothing to compare.")

    sheet = Sheet(in_r)
    own = next((test for test in TESTS if re.search(test.r_method, in_r.get("test", ""))), None)
    other = _scipy_test(result)
    if sheet.has("test") and own and other:
        sheet.add("test", other.name, r=own.name, decisive=True)
        sheet.hint("test", "wrong_test", f"in scipy.stats, R's {own.name} is {own.functions}")
    # A small p-value magnifies the relative error of its statistic.
    rtol = fields.SHAPIRO_RTOL if own and own.add is fields.shapiro else 1e-7
    sheet.add("p_value", floats(result.pvalue).item(), rtol=rtol, floor=fields.p_floor(in_r, result))
    (own.add if own and own is other else fields.by_name)(sheet, result)
    if np.isnan(result.pvalue):
        sheet.hint(
            "p_value",
            "missing",
            'scipy gave NaN, as it does for missing values, which R drops; see nan_policy="omit"',
        )
    if "simulated p-value" in in_r.get("test", ""):
        sheet.hint("p_value", "random", "R's p-value is simulated, from R's random numbers")
    fields.discount_underflow(sheet, result.pvalue)
    sheet.skip("Python's result does not have it")
    return sheet


def _scipy_test(result: Any) -> Test | None:
    package, _, name = kind(result).partition(".")
    if name == _PLAIN:
        name = _RANKS if hasattr(result, "correlation") else _PLAIN
    return next((test for test in TESTS if package == "scipy" and name in test.results), None)
