"""Accelerated failure time models: R's survreg against a likelihood written for statsmodels."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.base.model import GenericLikelihoodModel

from rtwin import check, check_differs, r

pytestmark = pytest.mark.rtwin(
    title="Accelerated failure time models",
    family="Statistics",
    r_call='survreg(Surv(time, died) ~ x, dist = "weibull" or "lognormal")',
    python_call="a GenericLikelihoodModel of ten lines; or lifelines' WeibullAFTFitter",
    trap="statsmodels has no such model. R's scale is one over the Weibull's shape, so Log(scale) is minus "
    "lifelines' rho_. A row that was censored adds its survival to the likelihood, not its density.",
)

# Both fits stop some 1e-5 standard errors short of the optimum, and a prediction is no more exact.
RTOL = 1e-4
ERRORS = {"weibull": stats.gumbel_l, "lognormal": stats.norm}  # of the logarithm of the time


def survreg(patients, errors):
    class FailureTimes(GenericLikelihoodModel):
        def loglikeobs(self, params):
            z = (self.endog - self.exog @ params[:-1]) / np.exp(params[-1])
            density = errors.logpdf(z) - params[-1] - self.endog
            return np.where(patients["died"], density, errors.logsf(z))

    x = sm.add_constant(patients[["age", "female"]])
    model = FailureTimes(np.log(patients["time"]), x, extra_params_names=["Log(scale)"])
    return model.fit([6, 0, 0, 0], method="bfgs", gtol=1e-7, disp=False)


@pytest.mark.parametrize("distribution", ERRORS)
def test_accelerated_failure_time(distribution):
    in_r = r.script(
        "r_scripts/accelerated_failure_time.R",
        inputs={"distribution": distribution},
        keep=["patients", "coefficients", "log_likelihood", "new", "medians"],
    )
    patients, new, errors = in_r["patients"], in_r["new"], ERRORS[distribution]

    fit = survreg(patients, errors)
    *slopes, log_scale = fit.params
    medians = np.exp(sm.add_constant(new) @ slopes + np.exp(log_scale) * errors.median())
    draw(new.assign(median=medians), distribution)
    check(in_r["coefficients"], fit, name="The table of coefficients")
    check(in_r["log_likelihood"], fit.llf, name="The log-likelihood")
    check(in_r["medians"], medians.to_numpy(), rtol=RTOL, name="Median survival of new patients")

    check_differs(
        in_r["coefficients"],
        survreg(patients.assign(died=1), errors),
        name="With no censoring",
        reason="Patients who were still alive count as having died on the day they were last seen.",
    )


def draw(predicted, title):
    _, ax = plt.subplots()
    for female, rows in predicted.groupby("female"):
        ax.plot(rows["age"], rows["median"], label="female" if female else "male")
    ax.set(title=title, xlabel="age", ylabel="median survival, in days")
    ax.legend()
