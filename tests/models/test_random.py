"""Right ports with the libraries' defaults, on seeded random data of many sizes and scales."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor
from statsmodels.genmod.families import Binomial, Gamma, Gaussian, InverseGaussian, Poisson, links

from rtwin import compare, r
from rtwin.ports import CTreeClassifier, CTreeRegressor, HartiganKMeans

pytestmark = pytest.mark.slow

# Later versions of scikit-learn drop small singular values by default.
EVERY_COLUMN = {"tol": 0} if "tol" in LinearRegression().get_params() else {}
SETS = 6
SMALL = 3  # the seed of a set with few rows


def draw(seed):
    rng = np.random.default_rng(seed)
    n = int(10 ** rng.uniform(1.8, 3))
    x, z, noise = rng.normal(size=(3, n))
    g = rng.permutation(np.arange(n) % 3)
    eta = rng.uniform(-0.6, 0.6) * x + rng.uniform(-0.3, 0.3) * z + 0.3 * (g == 1)
    units = 10 ** rng.uniform(-3, 3, 2)
    unit, mean = 10 ** rng.uniform(-6, 6), 10 ** rng.uniform(0, 4) * np.exp(eta)
    return pd.DataFrame(
        {
            "x": (x + rng.choice([0, 5, 100])) * units[0],
            "z": z * units[1],
            "g": pd.Categorical(np.array(list("abc"))[g]),
            "w": rng.uniform(0.5, 2, n),
            "y": (rng.choice([0, 10, 1e4]) + eta + noise * 10 ** rng.uniform(-2, 1)) * unit,
            "positive": rng.gamma(8, np.exp(eta)) * 10 ** rng.uniform(-2, 4),
            "event": rng.binomial(1, 1 / (1 + np.exp(-eta))),
            "count": rng.poisson(mean),
            "spread": rng.negative_binomial(1.5, 1.5 / (1.5 + 4 * np.exp(eta))),
            "choice": np.digitize(eta + rng.logistic(size=n), [-0.6, 0.6]),
        }
    )


def glm(response, family):
    use_t = not isinstance(family, Binomial | Poisson)
    return lambda d: smf.glm(f"{response} ~ x + z + g", d, family=family).fit(use_t=use_t)


PORTS = {
    "lm(y ~ x * g + z, d)": lambda d: smf.ols("y ~ x * g + z", d).fit(),
    "lm(y ~ x + z, d, weights = w)": lambda d: smf.wls("y ~ x + z", d, weights=d.w).fit(),
    "lm(y ~ x + z, d)": lambda d: LinearRegression(**EVERY_COLUMN).fit(d[["x", "z"]], d.y),
    "glm(y ~ x + z + g, gaussian, d)": glm("y", Gaussian()),
    "glm(event ~ x + z + g, binomial, d)": glm("event", Binomial()),
    "glm(event ~ x + z + g, binomial('cloglog'), d)": glm("event", Binomial(links.CLogLog())),
    "glm(event ~ x + z, binomial('probit'), d)": lambda d: smf.probit("event ~ x + z", d).fit(disp=False),
    "glm(event ~ x + z, binomial, d)": lambda d: LogisticRegression(
        C=np.inf, solver="newton-cholesky", tol=1e-12
    ).fit(d[["x", "z"]], d.event),
    "glm(count ~ x + z + g, poisson, d)": glm("count", Poisson()),
    "glm(positive ~ x + z + g, Gamma('log'), d)": glm("positive", Gamma(links.Log())),
    "glm(positive ~ x + z + g, inverse.gaussian('log'), d)": glm("positive", InverseGaussian(links.Log())),
    "MASS::glm.nb(spread ~ g + w, d)": lambda d: smf.negativebinomial("spread ~ g + w", d).fit(disp=False),
    "nnet::multinom(choice ~ g + w, d, trace = FALSE)": lambda d: smf.mnlogit("choice ~ g + w", d).fit(
        disp=False
    ),
    "anova(lm(y ~ g * x, d))": lambda d: sm.stats.anova_lm(smf.ols("y ~ g * x", d).fit()),
    "t.test(d$y, d$x)": lambda d: stats.ttest_ind(d.y, d.x, equal_var=False),
    "cor.test(d$y, d$x)": lambda d: stats.pearsonr(d.y, d.x),
    "shapiro.test(d$positive)": lambda d: stats.shapiro(d.positive),
    "fisher.test(d$event, d$z > 0)": lambda d: stats.fisher_exact(pd.crosstab(d.event, d.z > 0)),
    "prcomp(d[c('x', 'z', 'w')])": lambda d: PCA().fit(d[["x", "z", "w"]]),
    "prcomp(d[c('x', 'y', 'z', 'w')])": lambda d: PCA(svd_solver="full").fit(d[["x", "y", "z", "w"]]),
    "princomp(d[c('x', 'z', 'w')])": lambda d: PCA(svd_solver="full").fit(d[["x", "z", "w"]]),
    "{set.seed(1); kmeans(d[c('x', 'z')], 3, 100)}": lambda d: HartiganKMeans(
        3, max_iter=100, random_state=1
    ).fit(d[["x", "z"]]),
    "kmeans(d[c('x', 'z')], d[1:3, c('x', 'z')], 300, algorithm = 'Lloyd')": lambda d: KMeans(
        3, init=d[["x", "z"]][:3], tol=0
    ).fit(d[["x", "z"]]),
    "partykit::ctree(positive ~ x + z + g, d)": lambda d: CTreeRegressor().fit(
        d[["x", "z", "g"]], d.positive
    ),
    "party::ctree(positive ~ x + z, d)": lambda d: CTreeRegressor().fit(d[["x", "z"]], d.positive),
    "partykit::ctree(factor(choice) ~ x + z + g, d)": lambda d: CTreeClassifier().fit(
        d[["x", "z", "g"]], d.choice
    ),
    "rpart::rpart(positive ~ z + w, d, xval = 0)": lambda d: DecisionTreeRegressor(
        min_samples_split=20, min_samples_leaf=7, ccp_alpha=0.01 * d.positive.var(ddof=0)
    ).fit(d[["z", "w"]], d.positive),
}


# The mutants that leave a result as it is: by its mathematics, or since no row crosses a cut.
SAME = {
    "anova(lm(y ~ g * x, d))": "x rescaled|x shifted|g swapped|y shifted",
    "t.test(d$y, d$x)": ". shuffled",
    "cor.test(d$y, d$x)": ". rescaled|. shifted|x for y",
    "shapiro.test(d$positive)": "positive (shuffled|rescaled|shifted)",
    "fisher.test(d$event, d$z > 0)": "z (nudged|rescaled|rounded)",
    "partykit::ctree(positive ~ x + z + g, d)": "z nudged|g .*",
    "party::ctree(positive ~ x + z, d)": "z nudged",
    "rpart::rpart(positive ~ z + w, d, xval = 0)": "w nudged",
}
# On the small set this tree has no split, and so shows little of its data.
MUTATED = [code for code in PORTS if "ctree(factor" not in code]


@cache
def fits(code):
    return r(f"lapply(sets, function(d) {code})", sets=[draw(seed) for seed in range(SETS)])


@pytest.mark.parametrize("code", PORTS)
def test_no_false_alarm(code):
    found = [compare(own, PORTS[code](draw(seed))) for seed, own in enumerate(fits(code))]
    assert [str(one) for one in found if not one.agrees] == []


@pytest.mark.parametrize("code", MUTATED)
def test_no_false_pass(refuses_mutants, code):
    d = draw(SMALL)
    columns = [name for name in d if name in re.findall(r"\w+", code)]
    refuses_mutants(fits(code)[SMALL], PORTS[code], d, columns, SAME.get(code))
