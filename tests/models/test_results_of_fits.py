"""What an analysis takes from its fits: tests, limits, deletions and sandwiches."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import diagnostic, proportion, weightstats

from rtwin import RtwinError, compare

pytestmark = pytest.mark.filterwarnings("ignore")

R_SETUP = """small <- lm(y ~ x, d); large <- lm(y ~ x + g, d); logit <- glm(event ~ x + g, binomial, d)
classes <- nnet::multinom(choice ~ x + g, d, trace = FALSE, Hess = TRUE, model = TRUE)"""
NEWEY_WEST = "lmtest::coeftest(small, sandwich::NeweyWest(small, 2, prewhite = FALSE))"
HC3 = "lmtest::coeftest(logit, sandwich::vcovHC(logit))"
SHARES = "prop.test(table(d$x > 0, d$event == 0), correct = FALSE)"
ONE_SHARE = "prop.test(15, 50, 0.4, correct = FALSE)"
FISHER = "fisher.test(d$x > 0, d$event)"


def large(d, **options):
    return smf.ols("y ~ x + g", d).fit(**options)


def logit(d, **options):
    return smf.logit("event ~ x + g", d).fit(disp=False, **options)


def classes(d):
    return smf.mnlogit("code ~ x + g", d.assign(code=d.choice.cat.codes)).fit(disp=False)


def newey_west(d, lags=2):
    return smf.ols("y ~ x", d).fit(cov_type="HAC", cov_kwds={"maxlags": lags}, use_t=True)


def shares(d):
    arms = d.event.groupby(d.x > 0)
    return arms.sum().to_numpy(), arms.size().to_numpy()


def within(d):
    from linearmodels import PanelOLS

    model = PanelOLS.from_formula("y ~ x + EntityEffects", d.set_index(["firm", "year"]))
    return model.fit(cov_type="clustered", cluster_entity=True, debiased=False)


RIGHT = {
    "lmtest::bptest(large)": lambda d: diagnostic.het_breuschpagan(large(d).resid, large(d).model.exog),
    "lmtest::bgtest(large, 2, type = 'F')": lambda d: diagnostic.acorr_breusch_godfrey(large(d), 2),
    "Box.test(d$y, 4, 'Ljung-Box')": lambda d: diagnostic.acorr_ljungbox(d.y, 4),
    "Box.test(d$y, 4)": lambda d: diagnostic.acorr_ljungbox(d.y, [4], boxpierce=True),
    "t.test(d$y, d$z)": lambda d: weightstats.ttest_ind(d.y, d.z, usevar="unequal"),
    "broom::tidy(t.test(d$y, d$z, conf.level = 0.9))": lambda d: stats.ttest_ind(d.y, d.z, equal_var=False),
    "broom::tidy(cor.test(d$x, d$y))": lambda d: stats.pearsonr(d.x, d.y),
    "broom::tidy(chisq.test(d$g, d$event))": lambda d: stats.chi2_contingency(
        stats.contingency.crosstab(d.g, d.event).count
    ),
    SHARES: lambda d: proportion.proportions_ztest(*shares(d)),
    "anova(small, large)": lambda d: large(d).compare_f_test(smf.ols("y ~ x", d).fit()),
    "lmtest::lrtest(large, small)": lambda d: large(d).compare_lr_test(smf.ols("y ~ x", d).fit()),
    "lmtest::waldtest(large, small)": lambda d: large(d).f_test(np.eye(4)[1:3]),
    "lmtest::waldtest(small, large, test = 'Chisq')": lambda d: large(d).wald_test(
        np.eye(4)[1:3], use_f=False, scalar=True
    ),
    "drop1(large, test = 'F')": lambda d: sm.stats.anova_lm(large(d), typ=2),
    "confint(large, level = 0.9)": large,
    "confint.default(logit)": logit,
    "broom::tidy(classes, exponentiate = TRUE)": classes,
    "summary(classes)": classes,
    NEWEY_WEST: newey_west,
    "lmtest::coeftest(logit, sandwich::vcovCL(logit, d$firm, type = 'HC1'))": lambda d: logit(
        d, cov_type="cluster", cov_kwds={"groups": d.firm}
    ),
    "lmtest::coeftest(plm::plm(y ~ x, d, index = c('firm', 'year')), plm::vcovHC)": within,
    "fixest::feols(y ~ x, d, weights = ~w)": lambda d: smf.wls("y ~ x", d, weights=d.w).fit(),
}
SHARED_FITS = [*RIGHT, HC3, FISHER, ONE_SHARE]


@pytest.mark.parametrize("code", RIGHT)
def test_a_right_port_agrees_and_not_with_a_row_dropped(fits, rows, agrees, code):
    agrees(fits[code], RIGHT[code](rows))
    assert not compare(fits[code], RIGHT[code](rows[1:])).agrees


def test_a_z_test_keeps_its_direction(fits, rows, agrees, differs):
    counts, sizes = shares(rows)
    differs(fits[SHARES], proportion.proportions_ztest(counts[::-1], sizes[::-1]), "statistic")
    agrees(fits[SHARES], proportion.proportions_chisquare(counts, sizes))


def test_the_variance_of_one_proportion_is_named(fits, agrees, differs):
    agrees(fits[ONE_SHARE], proportion.proportions_ztest(15, 50, 0.4, prop_var=0.4))
    found = differs(fits[ONE_SHARE], proportion.proportions_ztest(15, 50, 0.4), "statistic")
    assert [hint.cause for hint in found.hints] == ["null_variance"]


def test_a_tuple_gives_no_verdict_on_a_p_value_alone(fits):
    with pytest.raises(RtwinError, match="bare tuple"):
        compare(fits[FISHER], (0.5, fits[FISHER]["p_value"]))


def test_limits_from_the_normal_are_not_those_from_t(fits, rows, differs):
    differs(fits["confint(large, level = 0.9)"], large(rows, use_t=False), "conf_low")


def test_hints_at_sandwiches(fits, rows, differs):
    assert "'maxlags': 2" in str(differs(fits[NEWEY_WEST], newey_west(rows, 3), "std_error"))
    assert "gives HC0" in differs(fits[HC3], logit(rows, cov_type="HC3"), "std_error").hints[0].text
