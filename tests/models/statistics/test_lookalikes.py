"""What rtwin calls a lookalike does differ from R's function."""

import lifelines
import statsmodels.api as sm
from lifelines.statistics import proportional_hazard_test
from statsmodels.gam.api import BSplines, GLMGam

# Far looser than any check, so that it is the method that differs and no stopping rule.
LOOSE = {"rtol": 1e-3}


def zph(d):
    rows = d[["untied", "died", "x", "z"]]
    fit = lifelines.CoxPHFitter().fit(rows, "untied", "died")
    return proportional_hazard_test(fit, rows, "km").test_statistic


FORMS = {
    "loess": (
        "unname(fitted(loess(y ~ z, d)))",
        lambda d: sm.nonparametric.lowess(d.y, d.z, frac=0.75, it=0, return_sorted=False),
    ),
    "gam": (
        "unname(fitted(mgcv::gam(rate ~ s(z), data = d)))",
        lambda d: GLMGam.from_formula("rate ~ 1", d, smoother=BSplines(d[["z"]], [10], [3])).fit().predict(),
    ),
    "cox.zph": ("unname(cox.zph(coxph(Surv(untied, died) ~ x + z, d))$table[1:2, 'chisq'])", zph),
}


def test_the_lookalike_has_the_shape_and_not_the_values(verdict, form):
    assert [difference.kind for difference in verdict(form, **LOOSE).differences] == ["values"]
