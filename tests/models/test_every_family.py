"""What holds for every family: saved models, older recordings, silence, and the documented fields."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from rtwin import RtwinError, compare, r, read
from rtwin.models import RModel, registered
from rtwin.ports import CTreeClassifier, CTreeRegressor

EXACT = {"C": np.inf, "solver": "newton-cholesky", "tol": 1e-12}
PAIRS = {
    "lm(y ~ x + g, d)": lambda d: smf.ols("y ~ x + g", d).fit(),
    "lm(y ~ x, d)": lambda d: LinearRegression().fit(d[["x"]], d.y),
    "glm(positive ~ x, Gamma('log'), d)": lambda d: smf.glm(
        "positive ~ x", d, family=sm.families.Gamma(sm.families.links.Log())
    ).fit(use_t=True),
    "glm(event ~ x, binomial, d)": lambda d: LogisticRegression(**EXACT).fit(d[["x"]], d.event),
    "MASS::glm.nb(spread ~ x, d)": lambda d: smf.negativebinomial("spread ~ x", d).fit(disp=False),
    "nnet::multinom(choice ~ x, d, trace = FALSE, model = TRUE)": lambda d: sm.MNLogit(
        d.choice, sm.add_constant(d.x)
    ).fit(disp=False),
    "t.test(d$x, d$z)": lambda d: stats.ttest_ind(d.x, d.z, equal_var=False),
    "chisq.test(d$g, d$event)": lambda d: stats.chi2_contingency(
        stats.contingency.crosstab(d.g, d.event).count
    ),
    "anova(lm(y ~ g, d))": lambda d: sm.stats.anova_lm(smf.ols("y ~ g", d).fit()),
    "prcomp(d[c('x', 'z')])": lambda d: PCA().fit(d[["x", "z"]]),
    "kmeans(d['w'], matrix(1:3))": lambda d: KMeans(3, random_state=0).fit(d[["w"]]),
    "partykit::ctree(y ~ x + g, d)": lambda d: CTreeRegressor().fit(d[["x", "g"]], d.y),
    "party::ctree(choice ~ x, d)": lambda d: CTreeClassifier().fit(d[["x"]], d.choice),
    "rpart::rpart(y ~ x, d, maxdepth = 1, xval = 0)": lambda d: DecisionTreeRegressor(
        max_depth=1, min_samples_leaf=7
    ).fit(d[["x"]], d.y),
}


@pytest.fixture(scope="module")
def saved(d, tmp_path_factory):
    """Each model, read back by an R that has neither its data nor its package loaded."""
    path = tmp_path_factory.mktemp("models") / "models.rds"
    r.options(writable=[path.parent])(f"saveRDS(list({', '.join(PAIRS)}), path)", d=d, path=str(path))
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # R's warnings, and the one for random numbers without a seed
        return dict(zip(PAIRS, read(path), strict=True))


@pytest.mark.parametrize("code", PAIRS)
def test_a_saved_model(saved, d, agrees, code):
    fit = PAIRS[code](d)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        agrees(saved[code], fit)


@pytest.mark.parametrize("code", PAIRS)
def test_a_field_that_a_recording_lacks_is_listed(saved, d, code):
    whole, fit = saved[code], PAIRS[code](d)
    compared = {quantity.field.split(".")[0] for quantity in compare(whole, fit).quantities}
    for name in (*whole, ".details"):
        fields = dict(whole) | dict.fromkeys(whole.inapplicable) | {".details": whole.details}
        del fields[name]
        if whole.family == "anova" or compared == {name}:
            continue  # an anova's fields are its table's columns
        lacking = RModel(whole.family, whole.r_class, fields | {".version": whole.version})
        if name in registered()[whole.family].required:
            with pytest.raises(RtwinError, match=f"{name} cannot be compared"):
                compare(lacking, fit)
            continue
        found = compare(lacking, fit)
        assert name not in compared or name in [entry.field for entry in found.not_compared]
        assert found.agrees or name in ("estimate", "std_error", ".details"), (name, str(found))


DOCS = Path(__file__).parents[2] / "docs"


def test_every_field_is_documented(saved):
    page = (DOCS / "model-families.md").read_text("utf-8")
    assert [name for model in saved.values() for name in model if f"`{name}`" not in page] == []


def test_the_table_of_families_is_up_to_date():
    page = (DOCS / "model-families.md").read_text("utf-8")
    assert runpy.run_path(str(DOCS / "families.py"))["rewritten"](page) == page, "run docs/families.py"


@pytest.mark.parametrize(
    "code",
    [
        "lm(cbind(y, x) ~ z, d)",
        "lm(y ~ 0, d)",
        "summary(aov(cbind(y, x) ~ g, d))",
        "rpart::rpart(count ~ x, d, method = 'poisson', xval = 0)",
    ],
)
def test_other_models_come_as_plain_values(in_r, code):
    assert not isinstance(in_r(code), RModel)
