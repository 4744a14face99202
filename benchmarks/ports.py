"""rtwin.ports against R on the same data, with identical output asserted.

R is timed inside R, so neither its start nor the transfer of data counts against it. Both sides are warm.
Run all of it, or the parts named: python benchmarks/ports.py [ctree] [kmeans] [random]
"""

import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from timing import header, race, ratio, row, seconds

from rtwin import r
from rtwin.ports import CTreeClassifier, CTreeRegressor, HartiganKMeans, RRandom, r_round

ROWS = (200, 10_000, 100_000)
COLUMNS = 10
TIMED = """
run <- function() {{ set.seed(1); suppressWarnings({call}) }}
seconds <- function(work) {{ start <- Sys.time(); work; as.numeric(Sys.time() - start, units = "secs") }}
times <- seconds(fit <- run())
if (times < 10) times <- replicate({rounds}, seconds(run()))  # a longer run needs no warming and no repeat
list(times = times, output = {output})
"""


def in_r(call, output, rounds, **inputs):
    result = r.options(timeout=1200)(TIMED.format(call=call, output=output, rounds=rounds), **inputs)
    return float(np.median(result["times"])), result["output"]


def rounds_for(n):
    return 21 if n < 1000 else 7 if n < 50_000 else 3


def ctree():
    header("ctree, response", "Rows", "Nodes", "party", "partykit", "rtwin", "Against the faster")
    for n in ROWS:
        rng = np.random.default_rng(n)
        x = pd.DataFrame(rng.normal(size=(n, COLUMNS))).add_prefix("x")
        signal = x.x0 + (x.x1 > 0) * x.x2 + 0.5 * x.x3 + rng.normal(size=n)
        mixed = x.assign(
            x1=pd.qcut(x.x1, 6, labels=list("abcdef")).cat.as_unordered(), x2=x.x2.mask(x.x9 > 1.3)
        )
        mixed["x3"] = pd.qcut(x.x3, 5, labels=list("abcde"))
        for name, tree, table, y in [
            ("numeric", CTreeRegressor(), x, signal),
            ("numeric; factors and missing values", CTreeRegressor(random_state=1), mixed, signal),
            (
                "2 classes",
                CTreeClassifier(),
                x,
                (signal > 0).map({False: "no", True: "yes"}).astype("category"),
            ),
            ("3 classes", CTreeClassifier(), x, pd.qcut(signal, 3, labels=list("abc")).cat.as_unordered()),
        ]:
            d, rounds = table.assign(y=y), rounds_for(n)
            party, _ = in_r("party::ctree(y ~ ., d)", "0", rounds, d=d)
            partykit, leaves = in_r("partykit::ctree(y ~ ., d)", 'fit$fitted[["(fitted)"]]', rounds, d=d)
            (python_time,) = race(partial(tree.fit, table, y), rounds=rounds)
            np.testing.assert_array_equal(tree.leaves_, leaves)
            times = map(seconds, (party, partykit, python_time))
            row(name, f"{n:,}", len(tree.nodes_), *times, ratio(min(party, partykit), python_time))


def kmeans():
    header("k-means, k = 10, 10 starts", "Rows", "R", "rtwin", "Against R")
    # The smallest runs twice: in a process that has compiled nothing, and in one that has.
    for n, form in zip((*ROWS, ROWS[0]), ("interpreted", "compiled", "compiled", "compiled"), strict=True):
        rng = np.random.default_rng(n)
        noise = rng.normal(size=(n, COLUMNS))
        blobs = noise + rng.uniform(-10, 10, (10, COLUMNS))[rng.integers(10, size=n)]
        for name, x in [("noise", noise), ("blobs", blobs)]:
            r_time, fit = in_r("kmeans(x, 10, nstart = 10)", "unclass(fit)", rounds_for(n), x=x)
            model = HartiganKMeans(10, n_init=10, random_state=1)
            with warnings.catch_warnings(action="ignore"):  # R does not converge here either
                (python_time,) = race(partial(model.fit, x), rounds=rounds_for(n))
            np.testing.assert_array_equal(model.labels_ + 1, fit["cluster"])
            np.testing.assert_array_equal(model.cluster_centers_, fit["centers"])
            np.testing.assert_array_equal(model.withinss_, fit["withinss"])
            assert (model.n_iter_, model.ifault_) == (fit["iter"], fit["ifault"])
            row(
                f"{name}, {form}", f"{n:,}", seconds(r_time), seconds(python_time), ratio(r_time, python_time)
            )


def random():
    header("1,000,000 values", "R", "rtwin", "Against R")
    n, weights = 1_000_000, np.arange(1.0, 1001)
    x = np.random.default_rng(0).normal(size=n)
    for call, port in [
        ("runif(n)", lambda: RRandom(1).runif(n)),
        ("rnorm(n)", lambda: RRandom(1).rnorm(n)),
        ("sample(n)", lambda: RRandom(1).sample(n)),
        ("sample(n, replace = TRUE)", lambda: RRandom(1).sample(n, replace=True)),
        ("sample(1e9, n)", lambda: RRandom(1).sample(1e9, n)),
        ("sample(10, n, TRUE, w[1:10])", lambda: RRandom(1).sample(10, n, True, weights[:10])),
        ("sample(1000, n, TRUE, w)", lambda: RRandom(1).sample(1000, n, True, weights)),
        ("round(x, 2)", lambda: r_round(x, 2)),
    ]:
        r_time, values = in_r(call, "fit", 7, n=n, w=weights, x=x)
        (python_time,) = race(port, rounds=7)
        np.testing.assert_array_equal(port(), values)
        row(f"`{call}`", seconds(r_time), seconds(python_time), ratio(r_time, python_time))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ctree, kmeans, random)}
    for name in sys.argv[1:] or parts:
        parts[name]()
