"""Whole trees against partykit: every test, split and row, and the random numbers used."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rtwin import dataset, r
from rtwin.ports import CTreeClassifier, CTreeRegressor, RRandom

FITS = Path(__file__).with_name("ctree.R").read_text(encoding="utf-8")


def rule(split):
    return split and [split.variable, [split.point] if split.left_levels is None else list(split.left_levels)]


def matches(seed, case, in_r):
    """True if all is as in R, False if R took a cut that the port lists as tied. Anything else fails."""
    x, y, rng = case["data"].drop(columns="y"), case["data"]["y"], RRandom(seed)
    kind = CTreeClassifier if y.dtype == "category" else CTreeRegressor
    tree = kind(**case["control"], random_state=rng).fit(x, y)
    for node, r_node in zip(tree.nodes_.values(), in_r["nodes"], strict=True):
        where = f"case {seed}, node {node.id}"
        assert list(node.tests) == [name for name, _, _ in r_node["tests"]], where
        for name, statistic, p_value in r_node["tests"]:
            # The floor is for statistics that are 0 but for rounding.
            assert node.tests[name].statistic == pytest.approx(statistic, rel=1e-8, abs=1e-10), where
            assert node.tests[name].p_value == pytest.approx(p_value, rel=1e-7, abs=0), where
        if rule(node.split) != r_node["split"]:
            assert r_node["split"] in [rule(rival) for rival in node.split.rivals], where
            return False
    assert_array_equal(tree.leaves_, in_r["leaves"])
    assert_array_equal(tree.apply(x), in_r["predicted_leaves"])
    if kind is CTreeClassifier:
        assert_array_equal(tree.predict(x), in_r["predictions"])
    else:
        assert_allclose(tree.predict(x), in_r["predictions"], rtol=1e-12, atol=1e-13 * y.std())
    assert rng.runif(1) == in_r["next_draw"]
    return True


def compare_all(cases):
    fits = r(FITS, cases=cases)
    return [matches(seed, *pair) for seed, pair in enumerate(zip(cases, fits, strict=True), 1)]


def case(data, **control):
    return {"data": pd.DataFrame(data), "control": {"alpha": 0.05, **control}}


def draw(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([25, 60, 150])
    columns, signal = {}, rng.normal(size=n)
    for name in "abcd"[: rng.integers(1, 5)]:
        effect, levels = rng.normal(size=n), rng.integers(2, 8)
        kind = rng.choice(["number", "number", "tied", "constant", "factor", "ordered"])
        if kind in ("factor", "ordered"):
            codes = rng.choice(levels, n, p=rng.dirichlet(np.ones(levels)))
            column = pd.Categorical.from_codes(codes, list("zYxWvUt"[:levels]), ordered=kind == "ordered")
            effect = rng.normal(size=levels)[codes]
        else:
            column = {"number": effect, "tied": effect.round(), "constant": np.ones(n)}[kind]
            column = column * 10.0 ** rng.choice([-5, 0, 0, 0, 5])
        columns[name] = pd.Series(column).mask(rng.random(n) < rng.choice([0, 0, 0, 0.3]))
        signal += effect * rng.choice([0, 1, 3])
    if seed % 4 < 2:
        y = (signal.round() if seed % 4 else signal) * 10.0 ** rng.choice([-4, 0, 0, 4])
    else:
        codes = np.searchsorted(
            np.quantile(signal, np.sort(rng.uniform(0.1, 0.9, rng.integers(1, 4)))), signal
        )
        y = pd.Categorical.from_codes(codes, list("DBCA"), ordered=seed % 4 == 3)
    if rng.random() < 0.5:
        return case({**columns, "y": y})
    choices = {
        "alpha": [0.01, 0.5],
        "minsplit": [4, 30],
        "minbucket": [2, 12],
        "minprob": [0, 0.2],
        "maxdepth": [1, 4],
    }
    return case({**columns, "y": y}, **{name: values[rng.integers(2)] for name, values in choices.items()})


@pytest.mark.slow
def test_random_data():
    identical = compare_all([draw(seed) for seed in range(160)])
    assert sum(identical) >= 155


def test_real_data():
    air = dataset("airquality")
    tables = [
        (dataset("readingSkills", "party"), "nativeSpeaker"),
        (dataset("iris"), "Species"),
        (air.dropna(subset="Ozone"), "Ozone"),
        (air, "Temp"),
        (dataset("warpbreaks"), "breaks"),
        (dataset("esoph"), "ncases"),
        (dataset("esoph"), "agegp"),
        (dataset("Boston", "MASS"), "medv"),
        (dataset("fgl", "MASS"), "type"),
        (dataset("survey", "MASS").dropna(subset="Sex"), "Sex"),
    ]
    assert all(compare_all([case(table.rename(columns={response: "y"})) for table, response in tables]))


def test_columns_that_are_constant_or_far_from_zero_have_the_rounding_errors_of_r():
    cases = []
    for seed in range(24):
        rng = np.random.default_rng(seed)
        group, x = rng.integers(3, size=150), rng.normal(size=150)
        price = 1e4 * (x + 3 * group + rng.normal(size=150))
        y = [price, pd.Categorical(np.where(price > 3e4, "dear", "cheap")), pd.qcut(price, 3, list("abc"))][
            seed % 3
        ]
        kept = [2000.1 + group, pd.Categorical(group.astype(str), ordered=seed % 4 == 1)][seed % 2]
        cases.append(case({"group": kept, "x": x + 1e6, "y": y}))
    assert all(compare_all(cases))


def test_p_values_at_and_past_underflow():
    cases = []
    for n in [900, 1440, 1470, 3000]:
        rng = np.random.default_rng(n)
        x = rng.normal(size=n)
        bands = pd.qcut(x, 12, list("abcdefghijkl")).as_unordered()
        for blur in 0.05, 0.24:
            y = x + 0.05 * rng.normal(size=n)
            cases.append(case({"x": x + blur * rng.normal(size=n), "bands": bands, "y": y}, maxdepth=1))
    assert all(compare_all(cases))


def test_tied_cuts_fall_as_the_rounding_errors_of_r_make_them():
    cases = []
    for seed in range(24):
        rng = np.random.default_rng(seed)
        side, middle = rng.integers(7, 25, 2)
        steps = np.repeat([0, 1, 2], [side, middle, side])
        y = 0.3 + 3.7 * steps if seed % 2 else pd.Categorical(np.where(steps == 1, "in", "out"))
        x = steps + rng.integers(3, size=len(steps)) / 3
        cases.append(
            case(pd.DataFrame({"x": x, "y": y}).sample(frac=1, random_state=seed), alpha=1, maxdepth=1)
        )
    assert all(compare_all(cases))


def test_a_cut_between_equal_means_is_made_only_where_rounding_parts_them():
    rng = np.random.default_rng(0)
    halves = rng.integers(-30, 30, (20, 7)) / 10
    cases = [case({"x": np.arange(14.0), "y": np.r_[y, np.sort(y)]}, alpha=1, minsplit=14) for y in halves]
    assert all(compare_all(cases))


def test_many_levels():
    rng = np.random.default_rng(0)
    codes = rng.integers(18, size=200)
    y = rng.normal(size=18)[codes] + rng.normal(size=200)
    assert all(compare_all([case({"g": pd.Categorical(codes.astype(str)), "y": y}, maxdepth=1)]))


def test_the_comparison_refuses_another_tree():
    iris = case(dataset("iris").rename(columns={"Species": "y"}))
    (in_r,) = r(FITS, cases=[iris])
    with pytest.raises(AssertionError):
        matches(1, case(iris["data"], minbucket=20), in_r)
