"""The generic family, and the tables that stand for a fit: classes that rtwin knows nothing else of."""

import lifelines
import linearmodels
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression, QuantileRegressor, Ridge
from statsmodels.base.model import GenericLikelihoodModel
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel

from rtwin import RtwinError, check_differs, compare, r

pytestmark = pytest.mark.filterwarnings("ignore")

TIGHT = {"disp": False, "maxiter": 500, "gtol": 1e-7}
COX = "survival::coxph(survival::Surv(positive, event) ~ x + g, d)"
PANEL = "plm::plm(y ~ x + z, d, index = c('firm', 'year')"
ROBUST = "estimatr::lm_robust(y ~ x + g, d)"
BETA = "betareg::betareg(share ~ x, d)"
SANDWICH = "local({m <- glm(event ~ x, binomial, d); lmtest::coeftest(m, sandwich::sandwich)})"
CLUSTERED = "local({m <- lm(y ~ x, d); lmtest::coeftest(m, sandwich::vcovCL(m, d$firm))})"


def ols(d, **options):
    return smf.ols("y ~ x + g", d).fit(**options)


def cox(d):
    return lifelines.CoxPHFitter().fit(d, "positive", "event", formula="x + g")


def feols(*arguments, **options):
    return pytest.importorskip("pyfixest", reason="it has no wheel for the newest Python").feols(
        *arguments, **options
    )


def panel(model, formula, d):
    return model.from_formula(formula, d.set_index(["firm", "year"]))


def inflated(d):
    return sm.ZeroInflatedPoisson(d.zeros, sm.add_constant(d[["x"]]), sm.add_constant(d[["z"]])).fit(**TIGHT)


def clustered(d, **options):
    return smf.ols("y ~ x", d).fit(cov_type="cluster", cov_kwds={"groups": d.firm, **options}, use_t=True)


RIGHT = {
    "pscl::zeroinfl(zeros ~ x | z, d)": inflated,
    "pscl::hurdle(zeros ~ x + z, d, zero.dist = 'poisson')": lambda d: HurdleCountModel(
        d.zeros, sm.add_constant(d[["x", "z"]])
    ).fit(**TIGHT),
    BETA: lambda d: BetaModel.from_formula("share ~ x", d, link_precision=sm.families.links.Identity()).fit(
        **TIGHT
    ),
    "betareg::betareg(share ~ x | z, d)": lambda d: BetaModel.from_formula(
        "share ~ x", d, exog_precision_formula="~ z"
    ).fit(**TIGHT),
    "MASS::rlm(y ~ x + g, d)": lambda d: smf.rlm("y ~ x + g", d).fit(),
    "quantreg::rq(y ~ x + z, 0.3, d)": lambda d: smf.quantreg("y ~ x + z", d).fit(0.3, p_tol=1e-9),
    "ordinal::clm(choice ~ x + z, data = d, link = 'probit')": lambda d: OrderedModel(
        d.choice.cat.codes, d[["x", "z"]]
    ).fit(method="bfgs", **TIGHT),
    "fixest::feols(y ~ x | firm | z ~ positive, d, vcov = 'iid')": lambda d: feols(
        "y ~ x | firm | z ~ positive", d, vcov="iid"
    ),
    "fixest::feols(y ~ x | g, d, vcov = 'iid')": ols,
    "fixest::feglm(event ~ x, d, binomial)": lambda d: smf.logit("event ~ x", d).fit(disp=False),
    f"{PANEL})": lambda d: panel(linearmodels.PanelOLS, "y ~ 1 + x + z + EntityEffects", d).fit(),
    f"{PANEL}, model = 'pooling')": lambda d: panel(linearmodels.PooledOLS, "y ~ 1 + x + z", d).fit(),
    ROBUST: lambda d: ols(d, cov_type="HC2", use_t=True),
    "mgcv::gam(count ~ x + g, poisson, d)": lambda d: smf.glm(
        "count ~ x + g", d, family=sm.families.Poisson()
    ).fit(),
    "stats4::mle(function(a = 0, b = 0) -sum(dpois(d$count, exp(a + b * d$x), TRUE)))": lambda d: sm.Poisson(
        d["count"].to_numpy(), sm.add_constant(d.x.to_numpy())
    ).fit(disp=False),
    "summary(lm(y ~ x + g, d, weights = w))": lambda d: smf.wls("y ~ x + g", d, weights=d.w).fit(),
    "coef(summary(lm(y ~ x + z, d)))": lambda d: LinearRegression().fit(d[["x", "z"]], d.y),
    "summary(glm(event ~ x, binomial, d))": lambda d: smf.glm(
        "event ~ x", d, family=sm.families.Binomial()
    ).fit(),
    "summary(glm(event ~ x, binomial('probit'), d))": lambda d: smf.probit("event ~ x", d).fit(disp=False),
    "summary(MASS::glm.nb(spread ~ x, d))": lambda d: smf.negativebinomial("spread ~ x", d).fit(**TIGHT),
    "summary(pscl::zeroinfl(zeros ~ x | z, d))": inflated,
    f"summary({COX})": cox,
    f"broom::tidy({COX}, conf.int = TRUE, exponentiate = TRUE)": cox,
    "broom::tidy(survival::survreg(survival::Surv(positive, event) ~ x, d), conf.int = TRUE)": lambda d: (
        lifelines.WeibullAFTFitter().fit(d, "positive", "event", formula="x")
    ),
    "broom::tidy(lm(y ~ x + g, d), conf.int = TRUE, conf.level = 0.9)": ols,
    SANDWICH: lambda d: smf.logit("event ~ x", d).fit(disp=False, cov_type="HC0"),
    CLUSTERED: lambda d: clustered(d, df_correction=False),
}
MEANS, PPR = "emmeans::emmeans(lm(y ~ g, d), 'g')", "ppr(y ~ x + z, data = d, nterms = 1)"
SHARED_FITS = [*RIGHT, MEANS, PPR]


@pytest.mark.parametrize("code", RIGHT)
def test_a_right_port_agrees_and_its_mutants_do_not(fits, rows, refuses_mutants, code):
    # These have no intercept, or sweep it out.
    shifts = "coxph" in code or "feols" in code or code == f"{PANEL})"
    refuses_mutants(fits[code], RIGHT[code], rows, ["x"], "x shifted" if shifts else None)


@pytest.mark.parametrize(
    ("code", "port", "field", "option"),
    [
        (ROBUST, ols, "std_error", 'cov_type="HC2", use_t=True'),
        (ROBUST, lambda d: ols(d, cov_type="HC2"), "p_value", "use_t=True"),
        (SANDWICH, lambda d: smf.logit("event ~ x", d).fit(disp=False), "std_error", 'cov_type="HC0"'),
        (CLUSTERED, clustered, "p_value", '"df_correction": False'),
        (BETA, lambda d: BetaModel.from_formula("share ~ x", d).fit(**TIGHT), "precision_link", "Identity()"),
        (
            f"{PANEL}, model = 'pooling')",
            lambda d: panel(linearmodels.PooledOLS, "y ~ 1 + x + z", d).fit(cov_type="robust"),
            "std_error",
            'cov_type="unadjusted", debiased=True',
        ),
        (
            "coef(summary(lm(y ~ x + z, d)))",
            lambda d: Ridge(1e-6).fit(d[["x", "z"]], d.y),
            "penalty",
            "alpha=0",
        ),
        ("quantreg::rq(y ~ x + z, 0.3, d)", lambda d: smf.quantreg("y ~ x + z", d).fit(), "tau", "q=0.3"),
    ],
)
def test_the_option_that_fixes_a_port_is_named(fits, rows, differs, code, port, field, option):
    found = differs(fits[code], port(rows), field)
    assert any(option in hint.text for hint in found.hints), str(found)


def test_a_term_that_r_lacks_is_not_taken_for_a_fixed_effect(fits, rows, differs):
    differs(
        fits["fixest::feols(y ~ x | g, d, vcov = 'iid')"], smf.ols("y ~ x + g + C(w)", rows).fit(), "estimate"
    )


def test_it_says_that_it_is_generic_and_what_it_could_not_see(fits, rows, agrees):
    found = agrees(fits["MASS::rlm(y ~ x + g, d)"], smf.rlm("y ~ x + g", rows).fit())
    assert "rlm, by the generic family" in str(found).splitlines()[0]
    assert {"settings", "log_likelihood"} <= {entry.field for entry in found.not_compared}


@pytest.mark.parametrize(
    "port",
    [
        lambda d: lifelines.KaplanMeierFitter().fit(d.positive),
        lambda d: sm.tsa.ExponentialSmoothing(d.y).fit(),
        lambda d: smf.mnlogit("w ~ x", d).fit(disp=False),
        lambda d: linearmodels.IV2SLS.from_formula("y ~ 1 + x", d),
    ],
)
def test_an_object_with_no_one_table_gets_no_verdict(fits, rows, port):
    with pytest.raises(RtwinError, match=r"no one table|several equations|not fitted"):
        compare(fits[ROBUST], port(rows))


def test_tables_stay_plain_values(fits, agrees):
    table, digest = fits[SANDWICH], fits["summary(lm(y ~ x + g, d, weights = w))"]
    assert isinstance(table, pd.DataFrame)
    assert isinstance(digest, dict)
    agrees(table, table.copy())


def test_a_model_that_is_not_understood_gets_no_verdict(fits, d):
    with pytest.raises(RtwinError, match="ppr"):
        check_differs(fits[PPR], ols(d), "why")


def test_a_parents_methods_do_not_answer_for_a_class_whose_package_is_not_loaded(d):
    own = r("structure(lm(y ~ x + g, d), class = c('unloaded', 'lm'))", d=d)
    with pytest.raises(RtwinError, match="unloaded"):
        compare(own, ols(d))


def test_marginal_means_arrive_as_their_summary(fits, d):
    means = fits[MEANS]
    assert means["emmean"].tolist() == pytest.approx(d.y.groupby(d.g).mean().tolist(), rel=1e-12)


def test_a_search_that_ends_in_rounding_is_not_blamed(fits, rows, differs):
    fit = BetaModel.from_formula("share ~ z", rows).fit(disp=False, maxiter=500, gtol=1e-30)
    assert not fit.mle_retvals["converged"]
    assert "converge" not in str(differs(fits[BETA], fit, "estimate"))


def test_rq_against_scikit_learn(fits, rows, agrees, differs):
    def port(**options):
        return QuantileRegressor(**{"quantile": 0.3, "alpha": 0} | options).fit(rows[["x", "z"]], rows.y)

    own = fits["quantreg::rq(y ~ x + z, 0.3, d)"]
    agrees(own, port())
    differs(own, port(quantile=0.5), "tau")
    differs(own, port(alpha=1e-9), "penalty")
    differs(own, port().fit(rows[["x", "z"]], rows.y * 1.001), "estimate")


def test_the_scale_of_a_likelihood_written_by_hand_is_no_coefficient(in_r, d, agrees):
    class Normal(GenericLikelihoodModel):
        def nloglikeobs(self, p):
            return p[-1] + ((self.endog - self.exog @ p[:-1]) / np.exp(p[-1])) ** 2 / 2

    fit = Normal(d.y, sm.add_constant(d.x), extra_params_names=["log_sigma"]).fit([5, 0, 0], "bfgs", **TIGHT)
    found = agrees(in_r("coef(summary(lm(y ~ x, d)))"), fit, only="estimate")
    assert "other_parameters" in [each.field for each in found.not_compared]
