"""What both sides report is compared, and is converted only by a rule of their classes and settings."""

from types import SimpleNamespace

import lifelines
import linearmodels
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.cluster.hierarchy import linkage
from scipy.optimize import minimize
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.duration.survfunc import SurvfuncRight
from statsmodels.tsa.arima.model import ARIMA

from rtwin import RtwinError, check, compare, dataset, r
from rtwin.message import Message

pytestmark = pytest.mark.filterwarnings("ignore")

TIMES = pd.DataFrame({"time": [5.0, 8, 12, 12, 20, 25, 30, 41, 50, 62], "e": [1, 1, 0, 1, 1, 0, 1, 0, 1, 0]})
R_SETUP = f"""
times <- data.frame(time = c({", ".join(map(str, TIMES.time))}), e = c({", ".join(map(str, TIMES.e))}))
curve <- survival::survfit(survival::Surv(time, e) ~ 1, times, conf.type = "log-log")
sexes <- data.frame(t = c(1, 2, 3, 4, 5, 7, 9, 11), sex = gl(2, 4, labels = c("male", "female")))
standard <- function(x) (x - mean(x)) / sqrt(mean((x - mean(x))^2))
cox <- survival::coxph(survival::Surv(positive, event) ~ x, d)
"""
SEXES = 'survival::survfit(survival::Surv(t) ~ sex, sexes, conf.type = "log-log")'
CHOSEN, CENSORED = "summary(curve, times = c(10, 24, 40))", "summary(curve, censored = TRUE)"
SATTERTHWAITE = "coef(summary(lmerTest::lmer(extra ~ group + (1 | ID), sleep[-c(3, 14), ])))"
NILE, HIGH = "arima(Nile, c(0, 1, 1))", "forecast::Arima(1e4 + cumsum(d$x), c(1, 1, 0))"
MINIMUM = 'optim(c(0, 0), function(p) sum((p - 2)^2) - 5, method = "BFGS")'
WEIGHTED = "fixest::feols(y ~ x | firm, d, weights = ~z, vcov = 'iid')"
UNADJUSTED = "fixest::feglm(event ~ x, d, binomial('probit'), ssc = fixest::ssc(K.adj = FALSE))"
RAW, SCALED = (
    "lm(y ~ x + z, d)",
    "lm(y ~ x + z, transform(d, x = standard(x), z = standard(z)))",
)
TABLE, SHIFTED = "chisq.test(matrix(c(12, 5, 7, 16), 2))", "t.test(d$x, d$z, mu = -2)"
TIDY_TESTS = {
    "broom::tidy(t.test(d$x, d$z, conf.level = 0.9))": lambda d: stats.ttest_ind(d.x, d.z, equal_var=False),
    "broom::tidy(t.test(d$x, alternative = 'less', conf.level = 0.8))": lambda d: stats.ttest_1samp(
        d.x, 0, alternative="less"
    ),
    "broom::tidy(cor.test(d$x, d$y, conf.level = 0.99))": lambda d: stats.pearsonr(d.x, d.y),
    "broom::tidy(binom.test(7, 20, conf.level = 0.9))": lambda d: stats.binomtest(7, 20),
}
WARD, SQUARED = "hclust(dist(d$x[1:9]), 'ward.D')", "hclust(dist(d$x[1:9])^2, 'ward.D')"
SMOOTH, LOESS = "mgcv::gam(y ~ s(x), data = d)", "loess(y ~ x, d)"
TIDY_COX, TIDY_CURVE = "broom::tidy(cox, conf.int = TRUE)", "broom::tidy(curve)"
PROFILED, LOGIT = (
    "broom::tidy(glm(event ~ x, binomial, d), conf.int = TRUE)",
    "summary(glm(event ~ x, binomial, d))",
)
SHARED_FITS = [
    *(
        "curve",
        "summary(curve)",
        CHOSEN,
        CENSORED,
        TIDY_CURVE,
        SEXES,
        "cox",
        TIDY_COX,
        "summary(cox, conf.int = 0.9)",
    ),
    *(SATTERTHWAITE, NILE, HIGH, MINIMUM, WEIGHTED, UNADJUSTED, RAW, SCALED, TABLE, SHIFTED, WARD, SQUARED),
    *(SMOOTH, LOESS, PROFILED, LOGIT, *TIDY_TESTS),
]


def hint_of(found):
    assert all(isinstance(hint.text, Message) for hint in found.hints)
    return " ".join(hint.text for hint in found.hints)


CURVES = {
    "lifelines": lambda time: lifelines.KaplanMeierFitter().fit(time, TIMES.e),
    "statsmodels": lambda time: SurvfuncRight(time, TIMES.e),
    "scipy": lambda time: stats.ecdf(stats.CensoredData.right_censored(time, TIMES.e == 0)),
}


@pytest.mark.parametrize("library", CURVES)
def test_times_of_censoring_count_though_they_change_no_step(fits, agrees, differs, library):
    curve, early = CURVES[library], TIMES.time.replace({25: 21, 41: 31})
    for code, field in (
        ("curve", "censor_time"),
        (TIDY_CURVE, "censor_time"),
        (CHOSEN, "at_risk"),
        (CENSORED, "at_risk"),
    ):
        agrees(fits[code], curve(TIMES.time))
        differs(fits[code], curve(early), field)
    agrees(fits["summary(curve)"], curve(early))  # it shows only the events


def test_curves_go_by_their_labels(fits, agrees, differs):
    def curves(*labels):
        groups = [1, 2, 3, 4], [5, 7, 9, 11]
        return [
            lifelines.KaplanMeierFitter().fit(t, label=name) for t, name in zip(groups, labels, strict=True)
        ]

    found = agrees(fits[SEXES], curves("male", "female"))
    assert not [entry for entry in found.not_compared if "median" in entry.field]  # both are flat at one half
    agrees(fits[SEXES], curves(None, None))
    differs(fits[SEXES], curves("female", "male"), "event_time")
    differs(fits[SEXES], curves("female", None), "rows_used")
    assert "rename=" in str(differs(fits[SEXES], curves("Female", "Male"), "rows_used"))


def test_p_values_from_the_normal_are_not_satterthwaites(fits, agrees, differs):
    sleep = dataset("sleep")
    fit = smf.mixedlm("extra ~ group", sleep.drop(sleep.index[[2, 13]]), groups="ID").fit()
    assert "ignore=['p_value']" in hint_of(differs(fits[SATTERTHWAITE], fit, "p_value", only="p_value"))


def test_arima_of_the_series_backwards(fits, agrees, differs):
    def port(series):
        return ARIMA(series, order=(0, 1, 1), concentrate_scale=True).fit(cov_type="approx")

    nile = dataset("Nile")["value"].to_numpy(float)
    agrees(fits[NILE], port(nile))
    assert [one.field for one in differs(fits[NILE], port(nile[::-1]), "residuals").differences] == [
        "residuals"
    ]


def test_forecasts_sigma2_of_a_series_at_a_high_level(fits, rows, agrees, differs):
    def port(scale):
        series = 1e4 + scale * rows.x.cumsum()
        return ARIMA(series, order=(1, 1, 0), concentrate_scale=True).fit(cov_type="approx")

    assert fits[HIGH].fields["sigma2"] > 1.5 * port(1).scale
    agrees(fits[HIGH], port(1))
    differs(fits[HIGH], port(1.01), "sigma2")


def test_a_minimum_of_the_other_sign(fits, agrees, differs):
    agrees(fits[MINIMUM], minimize(lambda p: sum((p - 2) ** 2) - 5, [0, 0]))
    differs(fits[MINIMUM], minimize(lambda p: sum((p - 2) ** 2) + 5, [0, 0]), "value", "sign")


def test_the_level_of_lifelines_limits(fits, rows, agrees, differs):
    def port(alpha):
        return lifelines.CoxPHFitter(alpha=alpha).fit(rows, "positive", "event", formula="x")

    for code in "cox", TIDY_COX:
        agrees(fits[code], port(0.05))
        assert "alpha=0.05" in hint_of(differs(fits[code], port(0.1), "conf_level"))
    found = agrees(fits["summary(cox, conf.int = 0.9)"], port(0.1))
    assert {"concordance", "log_likelihood", "conf_low"} <= {one.field for one in found.quantities}
    differs(fits["summary(cox, conf.int = 0.9)"], port(0.05), "conf_level")


def test_profile_limits_are_not_walds(fits, rows, agrees, differs):
    fit = smf.logit("event ~ x", rows).fit(disp=False)
    differs(fits[PROFILED], fit, "conf_low", "profile_limits")
    agrees(fits[PROFILED], fit, ignore=["conf_low", "conf_high"])
    found = agrees(fits[LOGIT], fit)
    assert {"link", "deviance", "null_deviance", "aic"} <= {one.field for one in found.quantities}


@pytest.mark.parametrize("code", TIDY_TESTS)
def test_the_limits_of_a_tidy_test_are_compared_at_their_own_level(fits, rows, agrees, differs, code):
    tidy, test = fits[code], TIDY_TESTS[code](rows)
    assert "conf_int" in [one.field for one in agrees(tidy, test).quantities]
    if "less" not in code:  # there, the one limit is all that shows the level
        differs(tidy.assign(**{"conf.high": tidy["conf.high"] + 0.01}), test, "conf_int")


def test_the_log_likelihood_of_weighted_fixed_effects(fits, rows, agrees):
    panel = rows.set_index(["firm", "year"])
    within = linearmodels.PanelOLS.from_formula("y ~ x + EntityEffects", panel, weights=panel.z).fit()
    for fit in within, smf.wls("y ~ x + C(firm)", rows, weights=rows.z).fit():
        assert "log_likelihood" in [one.field for one in agrees(fits[WEIGHTED], fit).quantities]


def test_errors_are_converted_by_the_settings_of_rs_fit(fits, rows, agrees):
    agrees(fits[UNADJUSTED], smf.probit("event ~ x", rows).fit(disp=False))


def test_a_pipeline_is_a_model_of_the_columns_that_it_is_given(fits, rows, agrees, differs):
    pipeline = make_pipeline(StandardScaler(), LinearRegression()).fit(rows[["x", "z"]], rows.y)
    agrees(fits[RAW], pipeline)
    assert "pipeline[-1]" in hint_of(differs(fits[SCALED], pipeline, "estimate"))
    agrees(fits[SCALED], pipeline[-1])


def test_heights_are_squared_by_rs_method_alone(fits, rows, agrees, differs):
    tree = linkage(rows[["x"]][:9], "ward")
    agrees(fits[SQUARED], tree)
    differs(fits[WARD], tree, "height", "method")


def test_rs_mu_is_subtracted_only_if_python_tested_against_zero(fits, rows, agrees, differs):
    agrees(fits[SHIFTED], stats.ttest_ind(rows.x + 2, rows.z, equal_var=False))
    differs(fits[SHIFTED], stats.ttest_ind(rows.x, rows.z, equal_var=False), "statistic")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"correction": False}, "R applied Yates' continuity correction; pass correction=True"),
        ({"lambda_": 0}, "Python's is a G-test, and R's is Pearson's; leave out lambda_"),
        ({"lambda_": 0, "correction": False}, "leave out lambda_, and pass correction=True"),
    ],
)
def test_a_hint_on_a_contingency_table_is_proved(fits, differs, options, advice):
    found = differs(fits[TABLE], stats.chi2_contingency([[12, 7], [5, 16]], **options), "statistic")
    assert found.hints[0].text.endswith(advice)


def test_a_function_with_no_match_is_named(fits, rows, differs):
    class TermList:
        pass

    class LinearGAM:
        terms = TermList()

    assert "mgcv::gam is another method" in hint_of(
        differs(fits[SMOOTH], smf.ols("y ~ x", rows).fit(), "estimate")
    )
    with pytest.raises(RtwinError, match=r"Cannot compare R's gam with a \w+\.LinearGAM.*pyGAM"):
        compare(fits[SMOOTH], LinearGAM())
    with pytest.raises(RtwinError, match="scikit-misc"):
        compare(fits[LOESS], sm.nonparametric.lowess(rows.y, rows.x))


def test_a_value_from_a_function_with_no_match_gets_a_hint(rows):
    smooth = sm.nonparametric.lowess(rows.y, rows.x, frac=0.75, it=0, return_sorted=False)
    with pytest.raises(AssertionError, match=r"calls loess\(\)"):
        check(r("unname(fitted(loess(y ~ x, d)))", d=rows), smooth)


def test_a_fit_that_a_family_cannot_read_has_no_verdict(fits, rows):
    fit = smf.ols("y ~ x + z", rows).fit()
    del fit.model.weights
    with pytest.raises(
        RtwinError, match=r"The family lm could not read this statsmodels\.OLS \(AttributeError"
    ):
        compare(fits[RAW], fit)


def test_an_object_is_read_by_rs_elements_only_if_it_has_most_of_them(fits):
    tree = fits[WARD]
    members = {name.replace(".", "_").title(): value for name, value in tree.members.items()}
    assert compare(tree, SimpleNamespace(**members), only=["merge", "height"]).agrees
    with pytest.raises(RtwinError, match="Cannot compare R's hclust"):
        compare(tree, SimpleNamespace(method="ward.D"))


def test_rows_in_another_order_are_the_same_fit(fits, rows, agrees):
    assert "matched by rank" in str(agrees(fits[RAW], smf.ols("y ~ x + z", rows[::-1]).fit()))
    assert "matched by rank" not in str(agrees(fits[RAW], smf.ols("y ~ x + z", rows).fit()))
