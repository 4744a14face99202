"""What the port reports is what is compared: nothing is worked out again and then certified."""

from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LogisticRegression

from rtwin import RtwinError, compare, r
from rtwin.models import RModel

EXACT = {"C": np.inf, "solver": "newton-cholesky", "tol": 1e-12}
LABELLED = "glm(factor(ifelse(event == 1, 'high', 'low'), c('low', 'high')) ~ x, binomial, d)"
TABLE = ("params", "bse", "tvalues", "pvalues", "llf", "aic", "fittedvalues")
OF_GLM = (*TABLE, "bic_llf", "deviance", "null_deviance", "resid_response")
FITS = {
    "lm(y ~ x, d)": (lambda d: smf.ols("y ~ x", d).fit(), (*TABLE, "bic", "rsquared", "fvalue", "resid")),
    "glm(event ~ x, binomial, d)": (
        lambda d: smf.glm("event ~ x", d, family=sm.families.Binomial()).fit(),
        OF_GLM,
    ),
    "glm(positive ~ x, Gamma('log'), d)": (
        lambda d: smf.glm("positive ~ x", d, family=sm.families.Gamma(sm.families.links.Log())).fit(
            use_t=True
        ),
        OF_GLM,
    ),
    "glm(event ~ x, binomial('probit'), d)": (
        lambda d: smf.probit("event ~ x", d).fit(disp=False),
        (*TABLE, "bic"),
    ),
    "MASS::glm.nb(spread ~ x, d)": (
        lambda d: smf.negativebinomial("spread ~ x", d).fit(disp=False),
        (*TABLE, "bic"),
    ),
}


def advice(in_r, in_python):
    return " ".join(hint.text for hint in compare(in_r, in_python).hints)


@pytest.mark.parametrize(
    ("code", "name"), [(code, name) for code, (_, names) in FITS.items() for name in names]
)
def test_a_report_that_is_off_is_refused(in_r, d, agrees, code, name):
    result = FITS[code][0](d)
    agrees(in_r(code), result)
    held = result._results
    (vars(held) if name in vars(held) else held._cache)[name] = getattr(held, name) * 1.001
    assert not compare(in_r(code), result).agrees


def test_p_values_are_the_ports_own(data, agrees):
    cars = data("mtcars")[:8]
    own, model = r("glm(mpg ~ wt + qsec, gaussian, d)", d=cars), smf.glm("mpg ~ wt + qsec", cars)
    assert "use_t=True" in advice(own, model.fit())  # R has 0.074 for qsec, and this fit 0.024
    agrees(own, model.fit(use_t=True))


def test_observed_information_is_a_difference_where_an_option_gives_rs(in_r, d, agrees, differs):
    own = in_r("glm(event ~ x, binomial('probit'), d)")
    model = smf.glm("event ~ x", d, family=sm.families.Binomial(sm.families.links.Probit()))
    differs(own, model.fit(method="newton"), "std_error", "information")
    agrees(own, model.fit(method="newton", cov_type="eim"))


def test_bic_is_rs_own():
    both = r("m <- glm(breaks ~ wool, poisson, warpbreaks, weights = rep(c(0, 1, 1), 18)); list(m, BIC(m))")
    assert both[0]["bic"] == pytest.approx(both[1], rel=1e-12)


def test_the_event_of_a_classifier(in_r, d, agrees, differs):
    inverted = np.where(d.event == 1, "low", "high")  # so Python's event, "low", is R's "high"
    differs(in_r(LABELLED), LogisticRegression(**EXACT).fit(d[["x"]], inverted), "event", "event")
    agrees(in_r(LABELLED), LogisticRegression(**EXACT).fit(d[["x"]], d.event == 1))
    # A formula's event is the first level.
    first = d.assign(label=np.where(d.event == 1, "high", "low"), other=np.where(d.event == 1, "a", "b"))
    agrees(in_r(LABELLED), smf.glm("label ~ x", first, family=sm.families.Binomial()).fit())
    differs(in_r(LABELLED), smf.glm("other ~ x", first, family=sm.families.Binomial()).fit(), "event")


def test_an_older_recording_cannot_vouch_for_the_event_or_bic(in_r, d, agrees):
    new = in_r(LABELLED)
    details = {name: value for name, value in new.details.items() if "response" not in name}
    old = RModel("glm", new.r_class, {**new, **dict.fromkeys(new.inapplicable), ".details": details})
    assert old["bic"] == new["bic"]
    (left_out,) = agrees(old, smf.logit("event ~ x", d).fit(disp=False)).not_compared
    assert (left_out.field, "record again" in left_out.reason) == ("bic", True)
    with pytest.raises(RtwinError, match="record again"):
        compare(old, LogisticRegression(**EXACT).fit(d[["x"]], np.where(d.event == 1, "low", "high")))
    with pytest.raises(RtwinError, match="record again"):
        compare(old, {"bic": new["bic"]}, only="bic")


def test_an_estimate_that_python_has_is_compared(in_r, agrees, differs):
    own = in_r("t.test(extra ~ group, sleep)")
    result = {"statistic": own["statistic"], "pvalue": own["p_value"]}
    differs(own, SimpleNamespace(**result, estimate=99.0), "estimate")
    differs(own, SimpleNamespace(**result, df=18), "df")
    agrees(own, SimpleNamespace(**result, estimate=0.75 - 2.33))


def test_a_p_value_of_zero_is_no_evidence(in_r, agrees):
    table = "matrix(c(9000, 1000, 1000, 9000), 2)"
    with pytest.raises(RtwinError, match="underflowed"):
        compare(in_r(f"fisher.test({table})"), stats.fisher_exact([[7000, 3000], [3000, 7000]]))
    found = agrees(in_r(f"chisq.test({table})"), stats.chi2_contingency([[9000, 1000], [1000, 9000]]))
    assert "p_value" in [entry.field for entry in found.not_compared]


@pytest.mark.parametrize(
    ("code", "fit"),
    [
        ("glm(am ~ wt, binomial, mtcars, model = FALSE)", lambda d: smf.logit("am ~ wt", d).fit(disp=False)),
        (
            "lm(mpg ~ g, transform(mtcars, g = factor(cyl)), contrasts = list(g = 'contr.helmert'))",
            lambda d: smf.ols("mpg ~ C(g, Helmert)", d.assign(g=d.cyl.astype(int))).fit(),
        ),
    ],
)
def test_right_models(in_r, data, agrees, code, fit):
    agrees(in_r(code), fit(data("mtcars")))


@pytest.mark.parametrize("method", ["IRLS", "bfgs"])
def test_other_data_are_not_blamed_on_a_stopping_rule(in_r, data, method):
    cars = data("mtcars")
    model = smf.glm(
        "am ~ wt", cars.assign(wt=cars.wt + 1e-5 * np.sin(cars.hp)), family=sm.families.Binomial()
    )
    assert "tol" not in advice(in_r("glm(am ~ wt, binomial, mtcars)"), model.fit(method=method))


def test_a_column_added_to_a_table_must_be_excluded_by_name(d, in_r, agrees):
    table = in_r("cbind(coef(summary(lm(y ~ x, d))), vif = 1:2)")
    fit = smf.ols("y ~ x", d).fit()
    with pytest.raises(RtwinError, match=r"also has vif.*ignore='other_columns'"):
        compare(table, fit)
    agrees(table, fit, ignore="other_columns")


@pytest.mark.parametrize("code", ["lm(y ~ x, d)", "summary(lm(y ~ x, d))"])
def test_linregress(d, in_r, agrees, differs, code):
    agrees(in_r(code), stats.linregress(d.x, d.y))
    differs(in_r(code), stats.linregress(d.y, d.x), "estimate")
    differs(in_r(code), stats.linregress(d.x, d.y, alternative="greater"), "p_value")


def test_the_rows_of_an_anova_are_terms(d, in_r, agrees):
    table = sm.stats.anova_lm(smf.ols("y ~ C(G)", d.rename(columns={"g": "G"})).fit())
    agrees(in_r("anova(lm(y ~ g, d))"), table)
