import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from rtwin import dataset, r
from rtwin.ports import HartiganKMeans, RRandom

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FITS = """
lapply(seq_along(cases), function(seed) {
  set.seed(seed)
  fit <- tryCatch(suppressWarnings(do.call(kmeans, cases[[seed]])), error = function(e) NULL)
  if (!is.null(fit)) c(lapply(fit, as.numeric), next_draw = runif(1))
})
"""


def draw(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([3, 10, 40, 150]), rng.integers(1, 5)
    noise = rng.normal(size=(n, p))
    x = [
        noise,
        noise + 4 * rng.normal(size=(5, p))[rng.integers(5, size=n)],
        rng.integers(4, size=(n, p)) * 1.0,  # exact ties and repeated rows
        rng.integers(3, size=(n, p)) * 0.1,  # ties that rounding settles
        noise * 10.0 ** rng.integers(-8, 9, p) + 10.0 ** rng.integers(9),
        noise * 10.0 ** rng.choice([-155, 140]),
    ][seed % 6]
    k = int(rng.integers(1, min(n, 9) + 1))
    return {
        "x": x,
        "centers": k,
        "nstart": int(rng.choice([1, 1, 4])),
        "iter.max": int(rng.choice([1, 2, 10, 10])),
    }


def assert_fits_match(cases):
    faults = set()
    for seed, (case, in_r) in enumerate(zip(cases, r(FITS, cases=cases), strict=True), 1):
        rng = RRandom(seed)
        model = HartiganKMeans(case["centers"], case["nstart"], case["iter.max"], rng)
        if in_r is None:
            with pytest.raises(ValueError, match="n_clusters"):
                model.fit(case["x"])
            continue
        model.fit(case["x"])
        exact = {
            "cluster": model.labels_ + 1,
            "centers": model.cluster_centers_.ravel("F"),
            "withinss": model.withinss_,
            "size": model.sizes_,
            "iter": model.n_iter_,
            "next_draw": rng.runif(1),
        }
        if case["centers"] > 1:  # R gives no ifault for one cluster
            exact["ifault"] = model.ifault_
        for name, value in exact.items():
            assert_array_equal(value, in_r[name], err_msg=f"{name}, case {seed}")
        # These are sums in extended precision, whose last bit depends on the platform.
        assert_allclose([model.inertia_, model.totss_], [in_r["tot.withinss"], in_r["totss"]], rtol=1e-15)
        assert_allclose(model.betweenss_, in_r["betweenss"], rtol=0, atol=1e-15 * model.totss_)
        faults.add(model.ifault_)
    return faults


@pytest.mark.slow
def test_random_data(either_form):
    assert assert_fits_match([draw(seed) for seed in range(240)]) >= {0, 2}


def test_large_data_stops_at_the_step_limit_where_r_does():
    x = np.random.default_rng(0).normal(size=(30_000, 10))
    assert 4 in assert_fits_match(
        [{"x": x, "centers": 6, "nstart": starts, "iter.max": 10} for starts in (1, 1, 3)]
    )


@pytest.mark.parametrize(("kind", "sizes"), [("Rejection", [52, 48, 50]), ("Rounding", [50, 52, 48])])
def test_iris_clusters_have_the_numbers_of_r(kind, sizes):
    petals = dataset("iris").iloc[:, 2:4]
    code = "suppressWarnings(set.seed(20, sample.kind = kind)); kmeans(x, 3, nstart = 20)$cluster"
    model = HartiganKMeans(3, n_init=20, random_state=RRandom(20, kind)).fit(petals)
    assert model.sizes_.tolist() == sizes
    assert_array_equal(model.labels_ + 1, r(code, x=petals, kind=kind))


def test_an_integer_seeds_each_fit_and_a_generator_goes_on():
    x = np.random.default_rng(0).normal(size=(60, 2))
    first, second = r("set.seed(5); list(kmeans(x, 4)$cluster, kmeans(x, 4)$cluster)", x=x)
    seeded, streaming = HartiganKMeans(4, random_state=5), HartiganKMeans(4, random_state=RRandom(5))
    assert_array_equal([seeded.fit_predict(x) + 1 for _ in range(2)], [first, first])
    assert_array_equal([streaming.fit_predict(x) + 1 for _ in range(2)], [first, second])


def test_given_centres_are_used_and_left_alone():
    x = np.random.default_rng(0).normal(size=(60, 2))
    start = x[:3] + 0.1
    model = HartiganKMeans(3, init=start).fit(x)
    assert_array_equal(start, x[:3] + 0.1)
    assert_array_equal(model.labels_ + 1, r("kmeans(x, start)$cluster", x=x, start=start))
    assert_array_equal(model.predict(model.cluster_centers_ + 0.01), [0, 1, 2])


def test_non_convergence_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        HartiganKMeans(5, max_iter=1, random_state=1).fit(np.random.default_rng(0).normal(size=(200, 2)))


@pytest.mark.parametrize(
    ("options", "column", "message"),
    [
        ({"init": "k-means++"}, [1, 2, 3, 4], r"k-means\+\+"),
        ({"n_init": "auto"}, [1, 2, 3, 4], "n_init"),
        ({"random_state": np.random.default_rng(0)}, [1, 2, 3, 4], "Generator is not supported"),
        ({"init": [[1], [1]]}, [1, 2, 3, 4], "not distinct"),
        ({"init": [[1], [2], [3]]}, [1, 2, 3, 4], "shape"),
        ({"init": [[1], [99]]}, [1, 2, 3, 4], "nearest to no row"),
        ({}, [0.0, -0.0, 0.0, 0.0], "1 distinct rows"),
        ({}, [1, 2, np.nan, 4], "NaN"),
        ({}, pd.Categorical([1, 2, 3, 4]), "'a' is of type category"),
        ({}, list("1234"), "'a' is of type str"),
    ],
)
def test_refusals_name_their_cause(options, column, message):
    with pytest.raises((TypeError, ValueError), match=message):
        HartiganKMeans(2, **options).fit(pd.DataFrame({"a": column}))
