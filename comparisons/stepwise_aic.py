"""Stepwise selection by AIC. statsmodels has nothing like R's step(), but a short loop does the same."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression

from rtwin import check, check_differs, r

pytestmark = pytest.mark.rtwin(
    title="Stepwise selection by AIC (a wrapper)",
    family="Feature selection",
    r_call="step(lm(y ~ ., data))",
    python_call="a loop over sm.OLS that drops the term whose loss lowers AIC most",
    trap="SequentialFeatureSelector scores by cross-validation and keeps half of the features, so it is "
    "another method. The AIC that step() prints is n log(RSS / n) + 2p: neither AIC() nor statsmodels' aic, "
    "but it ranks alike. The loop is for numeric terms; step() drops a factor's columns together.",
)


def aic_as_in_step(fit):
    return fit.nobs * np.log(fit.ssr / fit.nobs) + 2 * len(fit.params)


def step(x, y):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    path = {"dropped": [], "aic": [aic_as_in_step(fit)]}
    while True:
        kept = fit.model.data.orig_exog
        without = {term: sm.OLS(y, kept.drop(columns=term)).fit() for term in kept.columns.drop("const")}
        term = min(without, key=lambda term: without[term].aic, default=None)
        if term is None or without[term].aic >= fit.aic:
            return fit, path
        fit = without[term]
        path["dropped"].append(term)
        path["aic"].append(aic_as_in_step(fit))


@pytest.mark.parametrize("data_set", ["mtcars", "UScrime"])
def test_stepwise_aic(data_set):
    in_r = r.script(
        "r_scripts/stepwise_aic.R",
        inputs={"data_set": data_set},
        keep=["train", "new", "fit", "selected", "path", "predicted"],
    )
    train, new = in_r["train"].astype(float), in_r["new"].astype(float)
    x, y = train.drop(columns="y"), train["y"]

    fit, path = step(x, y)
    predicted = fit.predict(new.assign(const=1)[fit.params.index])

    _, ax = plt.subplots()
    ax.plot(["none", *path["dropped"]], path["aic"], "o-")
    ax.set(title=f"Backward elimination: {data_set}", xlabel="term dropped", ylabel="AIC")

    check(in_r["path"], path, name="Terms dropped, and the AIC at each step")
    check(in_r["fit"], fit, name="The final model")
    check(in_r["predicted"], predicted, by_position=True, name="Predictions for held-out rows")

    selector = SequentialFeatureSelector(LinearRegression(), direction="backward").fit(x.to_numpy(), y)
    check_differs(
        in_r["selected"],
        selector.get_feature_names_out(x.columns),
        up_to="order",
        name="SequentialFeatureSelector",
        reason="It scores by cross-validated R², not by AIC, and stops at half of the features.",
    )
