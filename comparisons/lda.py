"""Linear discriminant analysis: the two libraries differ by one divisor in the pooled covariance."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rtwin import check, check_differs, r

pytestmark = pytest.mark.rtwin(
    title="Linear discriminant analysis",
    family="Dimension reduction",
    r_call="MASS::lda(class ~ ., data)",
    python_call="LinearDiscriminantAnalysis().fit(x, y).transform(x) * sqrt((n - K) / n)",
    trap="With K classes, MASS divides the pooled covariance by n - K and scikit-learn by n. Multiply "
    "scalings and scores by sqrt((n - K) / n), and the log-likelihood part of the decision function by "
    '(n - K) / n. predict_proba as it comes matches lda(method = "mle"). Each axis has an arbitrary sign. '
    "Older releases of scikit-learn, such as 1.5, divide by n - K and need none of this.",
)


@pytest.mark.parametrize("data_set", ["iris", "fgl"])
def test_lda(data_set):
    in_r = r.script(
        "r_scripts/lda.R",
        inputs={"data_set": data_set},
        then='mle_posterior <- predict(update(fit, method = "mle"), new)$posterior',
        keep=["train", "new", "fitted", "axes", "predicted", "mle_posterior"],
    )
    x, y = in_r["train"].drop(columns="class"), in_r["train"]["class"]
    new = in_r["new"].drop(columns="class")

    model = LinearDiscriminantAnalysis().fit(x, y)
    classes = model.classes_  # sorted, where R keeps the order of the factor's levels
    # Scores have a pooled variance of 1, so their squares within the classes sum to this release's divisor.
    scores = pd.Series(model.transform(x)[:, 0], x.index)
    divisor = round(((scores - scores.groupby(y, observed=True).transform("mean")) ** 2).sum())
    ratio = (len(x) - len(classes)) / divisor

    # Stacked, so that coefficients and scores have to share each axis's sign.
    axes = np.vstack([model.scalings_, model.transform(new)]) * np.sqrt(ratio)
    log_prior = np.log(model.priors_)
    log_posterior = (model.decision_function(new) - log_prior) * ratio + log_prior
    posterior = pd.DataFrame(softmax(log_posterior, axis=1), new.index + 1, classes)

    _, ax = plt.subplots()
    ax.scatter(*model.transform(x)[:, :2].T * np.sqrt(ratio), c=[f"C{code}" for code in y.cat.codes])
    ax.set(title=f"LDA: {data_set} (signs are arbitrary)", xlabel="LD1", ylabel="LD2")

    fitted = {
        "prior": pd.Series(model.priors_, classes),
        "means": pd.DataFrame(model.means_, classes, x.columns),
        "proportion_of_trace": model.explained_variance_ratio_,
    }
    check(in_r["fitted"], fitted, name="Priors, class means and proportion of trace")
    check(in_r["axes"], axes, up_to="sign", name="Coefficients, and scores of held-out rows")
    check(in_r["predicted"]["posterior"], posterior, name="Posteriors of held-out rows")
    check(in_r["predicted"]["class"], posterior.idxmax(axis=1).to_numpy(), name="Classes of held-out rows")

    obvious = pd.DataFrame(model.predict_proba(new), new.index + 1, classes)
    if divisor < len(x):  # an older scikit-learn, which needs no correction
        check(
            in_r["predicted"]["posterior"],
            obvious,
            name="predict_proba against lda's default",
        )
        return
    check(in_r["mle_posterior"], obvious, name='predict_proba against lda(method = "mle")')
    check_differs(
        in_r["predicted"]["posterior"],
        obvious,
        name="predict_proba against lda's default",
        reason="A covariance divided by n, not n - K, makes the posteriors more extreme.",
    )
