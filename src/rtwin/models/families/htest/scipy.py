"""R's hypothesis tests, against scipy's."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Words
from rtwin.models import RModel, Sheet, floats, kind, register_counterpart
from rtwin.models.families.htest import _fields as fields
from rtwin.models.kit.kinds import unsupported


@dataclass(frozen=True)
class KnownTest:
    name: str
    r_method: str  # a pattern for the title that R prints
    results: tuple[str, ...]  # the classes of scipy's results
    functions: str
    add: Callable[[Sheet, Any], None] = fields.statistic


# scipy gives one class to several of its tests.
_PLAIN, _RANKS = "SignificanceResult", "rank correlation"
TESTS = (
    KnownTest(
        "t-test",
        r"t-test$",
        ("TtestResult", "Ttest_indResult"),
        "ttest_ind, ttest_rel or ttest_1samp",
        fields.t_test,
    ),
    KnownTest("goodness of fit", r"given probabilities", ("Power_divergenceResult",), "chisquare"),
    KnownTest(
        "chi-squared test",
        r"^Pearson's Chi-squared|equality of proportions",
        ("Chi2ContingencyResult",),
        "chi2_contingency",
        fields.chi_squared,
    ),
    KnownTest(
        "rank-sum test", r"^Wilcoxon rank sum", ("MannwhitneyuResult",), "mannwhitneyu", fields.rank_sum
    ),
    KnownTest(
        "signed-rank test", r"^Wilcoxon signed rank", ("WilcoxonResult",), "wilcoxon", fields.signed_rank
    ),
    KnownTest("Fisher's exact test", r"^Fisher's Exact", (_PLAIN,), "fisher_exact", fields.fisher),
    KnownTest(
        "Pearson's correlation", r"^Pearson's product", ("PearsonRResult",), "pearsonr", fields.pearson
    ),
    KnownTest(
        "rank correlation",
        r"^(Spearman|Kendall)'s rank",
        (_RANKS,),
        "spearmanr or kendalltau",
        fields.rank_correlation,
    ),
    KnownTest("Shapiro-Wilk test", r"^Shapiro-Wilk", ("ShapiroResult",), "shapiro", fields.shapiro),
    KnownTest("binomial test", r"^Exact binomial", ("BinomTestResult",), "binomtest", fields.binomial),
    KnownTest("Kolmogorov-Smirnov test", r"Kolmogorov-Smirnov", ("KstestResult",), "kstest"),
    KnownTest("Kruskal-Wallis test", r"^Kruskal-Wallis", ("KruskalResult",), "kruskal"),
    KnownTest("Bartlett's test", r"^Bartlett", ("BartlettResult",), "bartlett"),
    KnownTest("Fligner-Killeen test", r"^Fligner-Killeen", ("FlignerResult",), "fligner"),
    KnownTest("Friedman's test", r"^Friedman", ("FriedmanchisquareResult",), "friedmanchisquare"),
    KnownTest("one-way analysis of means", r"^One-way analysis", ("F_onewayResult",), "f_oneway"),
)


@register_counterpart("tidy_test", python=("scipy.*", "statsmodels.*"), when=lambda it: hasattr(it, "pvalue"))
@register_counterpart("htest")
def pair_htest(in_r: RModel, result: Any) -> Sheet:
    if not (hasattr(result, "statistic") and hasattr(result, "pvalue")):
        raise unsupported(
            in_r,
            result,
            [Message("the result of a test in scipy.stats"), Message("any object with statistic and pvalue")],
        )
    if np.size(result.pvalue) != 1:
        template = "The {} holds {} tests, and R's result one."
        raise RtwinError(Message(template, Words(kind(result)), Count(np.size(result.pvalue))))
    if all(np.isnan(floats(in_r.get(name, np.nan))).all() for name in ("statistic", "p_value")):
        raise RtwinError(
            Message("R's test has neither a statistic nor a p-value, so there is nothing to compare.")
        )

    sheet = Sheet(in_r)
    r_test = next((test for test in TESTS if re.search(test.r_method, in_r.get("test", ""))), None)
    python_test = _scipy_test(result)
    if sheet.has("test") and r_test and python_test:
        sheet.add("test", python_test.name, r=r_test.name, decisive=True)
        sheet.hint(
            "test",
            "wrong_test",
            Message("in scipy.stats, R's {} is {}", Words(r_test.name), Words(r_test.functions)),
        )
    # A small p-value magnifies the relative error of its statistic.
    rtol = fields.SHAPIRO_RTOL if r_test and r_test.add is fields.shapiro else 1e-7
    sheet.add("p_value", floats(result.pvalue).item(), rtol=rtol, floor=fields.p_floor(in_r, result))
    if r_test and r_test is python_test:
        r_test.add(sheet, result)
    else:
        fields.by_name(sheet, result)
    if np.isnan(result.pvalue):
        template = 'scipy gave NaN, as it does for missing values, which R drops; see nan_policy="omit"'
        sheet.hint("p_value", "missing", Message(template))
    if "simulated p-value" in in_r.get("test", ""):
        sheet.hint("p_value", "random", Message("R's p-value is simulated, from R's random numbers"))
    if in_r.family == "tidy_test" and in_r.details["level"] is None:
        sheet.skip(Message("R's row does not show their level; check the test itself"), "conf_int")
    fields.skip_if_underflowed(sheet, result.pvalue)
    sheet.skip(Message("Python's result does not have it"))
    return sheet


def _scipy_test(result: Any) -> KnownTest | None:
    package, _, name = kind(result).partition(".")
    if name == _PLAIN:
        name = _RANKS if hasattr(result, "correlation") else _PLAIN
    return next((test for test in TESTS if package == "scipy" and name in test.results), None)
