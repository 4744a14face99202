"""Logistic regression on mtcars: R's glm against statsmodels and scikit-learn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression

from rtwin import check, check_differs, dataset, r

pytestmark = pytest.mark.rtwin(
    title="Logistic regression on mtcars",
    family="Documented examples",
    r_call='glm(am ~ mpg + vs, data = mtcars, family = binomial(link = "logit"))',
    python_call='smf.glm("am ~ mpg + vs", mtcars, family=sm.families.Binomial()).fit()',
    trap="scikit-learn's LogisticRegression has an L2 penalty by default and stops early: set C=np.inf, "
    'solver="newton-cholesky" and a small tol. R\'s predict gives log-odds unless type = "response". '
    "Both sides model the probability of am = 1, a manual transmission.",
)

PUBLISHED = [-9.9183, 0.5359, -2.7957]  # the intercept, mpg and vs
RTOL = 1e-8  # for every field, since both sides iterate to the same maximum


@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # scikit-learn 1.10 writes C=np.inf as alpha=0
def test_glm_mtcars():
    in_r = r.script("r_scripts/glm_mtcars.R", keep=["fit", "new", "probability"])
    mtcars, new = dataset("mtcars"), in_r["new"]

    # statsmodels gives all that summary(fit) does. atol and rtol imitate R's rule for stopping.
    fit = smf.glm("am ~ mpg + vs", mtcars, family=sm.families.Binomial()).fit(atol=1e-9, rtol=1e-8)
    draw(mtcars, fit)
    check(in_r["fit"], fit, rtol=RTOL, name="statsmodels: the fitted model")
    check(in_r["probability"], fit.predict(new), rtol=RTOL, name="statsmodels: new cars")

    # scikit-learn gives estimates and probabilities, once its penalty is off.
    x, y = mtcars[["mpg", "vs"]], mtcars["am"]
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x, y)
    check(in_r["fit"], model, rtol=RTOL, name="scikit-learn: the estimates")
    check(in_r["probability"], model.predict_proba(new)[:, 1], rtol=RTOL, name="scikit-learn: new cars")

    assert list(in_r["fit"]["estimate"].round(4)) == list(fit.params.round(4)) == PUBLISHED

    check_differs(
        in_r["fit"],
        LogisticRegression().fit(x, y),
        rtol=RTOL,
        name="LogisticRegression(), with its default L2 penalty",
        reason="The penalty pulls the slopes towards zero; glm has none.",
    )


def draw(mtcars, fit):
    _, ax = plt.subplots()
    mpg = np.linspace(mtcars["mpg"].min(), mtcars["mpg"].max(), 101)
    for vs, shape in enumerate(["V-shaped", "straight"]):
        cars = mtcars[mtcars["vs"] == vs]
        ax.scatter(cars["mpg"], cars["am"], label=f"{shape} (vs = {vs})")
        ax.plot(mpg, fit.predict(pd.DataFrame({"mpg": mpg, "vs": vs})))
    ax.set(title="The fitted curve for each engine shape", xlabel="mpg")
    ax.set_ylabel("probability of a manual transmission")
    ax.legend(loc="center right")
