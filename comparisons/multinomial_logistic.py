"""Multinomial logistic regression: nnet::multinom against statsmodels and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from rtwin import check, check_differs, r

pytestmark = pytest.mark.rtwin(
    title="Multinomial logistic regression",
    family="Classification",
    r_call="nnet::multinom(y ~ ., data)",
    python_call='sm.MNLogit(y, x), or LogisticRegression(C=np.inf, solver="newton-cg")',
    trap="LogisticRegression has an L2 penalty unless C is infinite, and gives every class a row of "
    "coefficients: subtract the first row to get R's. multinom stops early by default, so tighten reltol. "
    'Before scikit-learn 1.6, solver="newton-cholesky" fits each class against the rest, another model. '
    "Where classes are separable only the probabilities can agree, not the coefficients.",
)

# multinom's quasi-Newton search watches the deviance, which fixes its probabilities to about seven digits.
RTOL = 1e-5


@pytest.mark.parametrize("data_set", ["iris", "cars"])
@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # scikit-learn 1.10 writes C=np.inf as alpha=0
def test_multinomial_logistic(data_set):
    in_r = r.script(
        "r_scripts/multinomial_logistic.R",
        inputs={"data_set": data_set},
        keep=["train", "new_x", "fit", "probabilities", "classes"],
    )
    x, y = in_r["train"].drop(columns="y").astype(float), in_r["train"]["y"]
    new_x = in_r["new_x"].astype(float)

    inference = sm.MNLogit(y, sm.add_constant(x)).fit(disp=False)
    check(in_r["fit"], inference, name="statsmodels: estimates and standard errors")

    fit = LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-12).fit(x, y)
    check(in_r["fit"], fit, name="scikit-learn: estimates")
    # scikit-learn sorts the classes; R keeps the factor's order.
    probabilities = in_r["probabilities"][fit.classes_]
    check(probabilities, fit.predict_proba(new_x), rtol=RTOL, name="Probabilities for new rows")
    check(in_r["classes"], fit.predict(new_x), name="Classes for new rows")

    check_differs(
        probabilities,
        LogisticRegression().fit(x, y).predict_proba(new_x),
        rtol=RTOL,
        name="LogisticRegression()",
        reason="its default penalty shrinks the slopes",
    )
