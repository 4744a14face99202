"""Each cause is named from its signature, and chance gets no hint."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from rtwin import compare, r, register_hint
from rtwin.diagnose.hints import registry

# A hint that raises is only a warning to users.
pytestmark = pytest.mark.filterwarnings("error:The hint")

RNG = np.random.default_rng(5)
X = RNG.normal(size=(40, 3)) + 2
LONG = RNG.normal(size=30_000)
GROUPS = pd.Series(X[:, 0]).groupby(np.repeat(list("abc"), [9, 13, 18]))
DAYS = pd.date_range("2024-01-01", periods=6, freq="60D")
CHANCES = 1 / (1 + np.exp(X[:, 0]))


def terms(*values, **more):
    return pd.Series({"(Intercept)": values[0], **dict(zip("xyz", values[1:], strict=False)), **more})


def python_terms(intercept, effects):
    return pd.Series({"Intercept": intercept, **effects})


def causes(in_r, in_python, **options):
    comparison = compare(in_r, in_python, **options)
    assert not comparison.agrees
    return {hint.cause for hint in comparison.hints}


@pytest.mark.parametrize(
    ("cause", "in_r", "in_python"),
    [
        ("ddof", X.std(ddof=1), X.std()),
        ("ddof", X[:31, 0].var(ddof=1), X[:31, 0].var()),
        ("ddof", np.cov(X[:31].T), np.cov(X[:31].T, ddof=0)),
        ("ddof", GROUPS.std(), GROUPS.std(ddof=0)),
        ("ddof", LONG / LONG.std(ddof=1), LONG / LONG.std()),
        ("ddof", {"sd": LONG.std(ddof=1)}, {"sd": LONG.std()}),
        ("mad", 1.4826 * 3.7, 3.7),
        ("mad", 1.4826 * 3.7, 1.482602218505602 * 3.7),
        ("log_base", np.log(7), np.log10(7)),
        ("ratio", X, X * 100),
        ("ratio", X[:, 0], X[:, 0] * 1.01),
        ("ratio", X[:, 0], X[:, 0] * np.sqrt(1 - 1 / 473_580)),
        ("formula", np.pi, 1 / np.pi),
        ("distances", pdist(X), squareform(pdist(X))),
        ("distances", squareform(pdist(X)), pdist(X)),
        ("halves", np.round(LONG[:400] * 90, 2), np.round(LONG[:400] * 90, 2) + 0.01 * (LONG[400:800] > 2)),
        ("formula", X[:, 0], np.exp(X[:, 0])),
        ("formula", np.pi, np.pi - 3),
        ("offset", DAYS, DAYS + pd.Timedelta(days=2)),
        ("offset", DAYS, DAYS.tz_localize("Europe/Berlin").tz_convert(None)),
        ("offset", [4, 9, 2], [3, 8, 1]),
        ("offset", X[:, 0], X[:, 0] + 0.25),
        ("sign", terms(1.327, -0.4), -terms(1.327, -0.4)),
        ("event_level", CHANCES, 1 - CHANCES),
        ("sign", -3.767, 3.767),
        ("sign", X, X * [1, -1, 1]),
        ("reference_level", terms(5.0, gb=1.2, gc=-0.7), python_terms(6.2, {"g[T.a]": -1.2, "g[T.c]": -1.9})),
        ("reference_level", terms(5.0, 1.2, -0.7), np.array([6.2, -1.2, -1.9])),
        (
            "contrasts",
            terms(5.0, **{"g.L": 1.2, "g.Q": 0.3}),
            python_terms(4.1, {"g[T.b]": 0.5, "g[T.c]": 1.7}),
        ),
        ("contrasts", terms(6.0, g1=-1.0, g2=0.2), python_terms(5.0, {"g[T.b]": 1.2, "g[T.c]": 1.8})),
        ("contrasts", terms(5.0, 1.2, 1.8), np.array([6.0, -1.0, 0.2])),
        ("order", X[:, 0], X[::-1, 0]),
        ("order", LONG, np.sort(LONG)),
        ("order", X, X[::-1]),
        ("order", X, X[:, ::-1]),
        ("order", list("abcd"), list("dabc")),
        ("labels", [1, 2, 3, 3] * 4, [2, 3, 1, 1] * 4),
        ("transposed", X, X.T),
        ("transposed", X[:3], X[:3].T),
        ("transposed", X[0], X[:1]),
        ("column_major", X.ravel("F"), X.ravel()),
        ("column_major", X.ravel().reshape(40, 3, order="F"), X),
        ("column_major", X, X.ravel("F")),
        (
            "transposed",
            pd.DataFrame(X[:2], ["u", "v"], ["a", "b", "c"]),
            pd.DataFrame(X[:2], ["u", "v"], ["a", "b", "c"]).T,
        ),
        ("rounded", X[:, 0], X[:, 0].round(4)),
        ("float32", X[:, 0], X[:, 0].astype(np.float32)),
        ("text_as_missing", ["NA", "SE", "None"], [None, "SE", None]),
        ("text_as_missing", [None, "SE"], ["nan", "SE"]),
        ("na_group", pd.Series({"a": 9, None: 14}), pd.Series({"a": 9})),
        ("na_group", pd.Series({"a": 9}), pd.Series({"a": 9, None: 14})),
        ("aliased", terms(19.7, -5.0, np.nan), terms(19.7, -3.6, -1.4)),
        ("factor_as_number", terms(35.2, gear4=2.1, gear5=-0.9), terms(38.9, gear=-0.3)),
        ("factor_as_number", terms(38.9, gear=-0.3), python_terms(35.2, {"C(gear)[T.4]": 2.1})),
        (
            "anova_order",
            pd.Series({"wt": 847.7, "cyl": 95.3, "Residuals": 183.1}),
            pd.Series({"cyl": 824.8, "wt": 118.2, "Residual": 183.1}),
        ),
        ("random", RNG.integers(2**32, size=4) / 2**32, RNG.random(4)),
    ],
)
def test_a_cause_is_named(cause, in_r, in_python):
    assert causes(in_r, in_python) == {cause}


def test_a_dropped_na_group_shows_in_a_keyed_frame():
    in_r = pd.DataFrame({"g": ["a", None], "x": [1.5, 2.5]})
    assert causes(in_r, in_r.dropna(), key="g") == {"na_group"}


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ({"n": 1155}, {"n": 1154}),
        ([0.625, 0.531, 11430.54248], [0.625, 0.531, 11430.54234]),
        ([False, False, False, True], [True] * 4),
        (
            pd.DataFrame({"g": ["a", "b"], "x": [1.5, 2.5]}),
            pd.DataFrame({"g": ["a", "b"], "x": [1.5, 2.50000006]}),
        ),
        ({"n": 100}, {"n": 99}),
        (2.5, 2.525),
        (2.5, 2.0),
        ({"coefficients": X[:4, 0]}, {"coefficients": X[:3, 0]}),
        (31, 30),
        (151 / 311, 150 / 311),
        (156.6523, 154.6523),
        ([1.0, 0.0], [1.0, 2e-16]),
        ([12.31, 8.07, 2.67], [12.31, 8.07, 2.68]),
        (terms(2.1, 0.74, 0.0094), python_terms(1.9, {"x": 0.62, "y": 0.0066})),
        ([0.5, 1.39e-53], [0.5, 1.55e-53]),
        ([3, 8, 5, 7], [3, 9, 5, 7]),
        (["a", "b"], [None, "b"]),
        (X[:4, 0], X[:4, 0] * [0.5, 0.6, 0.7, 0.8]),
    ],
)
def test_a_near_miss_gets_no_hint(in_r, in_python):
    assert causes(in_r, in_python) == set()


def test_a_tight_tolerance_does_not_make_equal_values_look_rearranged():
    noise = 1 + RNG.normal(0, 1e-11, 40)
    assert causes(X[:, 0], X[:, 0] * noise, rtol=1e-14) == set()
    assert causes(X.T @ X, X.T @ X * noise[:3], rtol=1e-14) == set()


def corruptions(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 2, 3, 5, 12, 60, 400]))
    values = [
        rng.normal(size=n) * 10.0 ** rng.integers(-3, 6),
        rng.random(n),
        rng.lognormal(3, 1, n).round(2),
        rng.integers(1, 500, n).astype(float),
    ][seed % 4]
    hit = rng.choice(n, rng.integers(1, n // 3 + 2), replace=False)
    scaled, shifted, lost = values.copy(), values.copy(), values.copy()
    scaled[hit] *= rng.uniform(1.02, 3, len(hit)) ** rng.choice([-1, 1], len(hit))
    shifted[hit] += rng.normal(size=len(hit)) * np.abs(values).max()
    lost[hit] = np.nan
    noisy = values * (1 + rng.normal(0, 0.02, n))
    labels = ["(Intercept)", *(f"v{at}" for at in range(1, n))]
    for corrupt in (scaled, shifted, lost, noisy):
        yield values, corrupt
        yield pd.DataFrame({"a": values, "b": values}), pd.DataFrame({"a": values, "b": corrupt})
    yield pd.Series(values, labels), pd.Series(lost, labels)
    if n > 5:
        yield pd.Series(values, labels), pd.Series(scaled, labels)
        yield pd.Series(values, labels), pd.Series(noisy, labels)


def test_random_corruption_gets_no_hint():
    hinted = [(seed, found) for seed in range(60) for pair in corruptions(seed) if (found := causes(*pair))]
    assert hinted == []


@pytest.fixture
def own_hints(monkeypatch):
    monkeypatch.setattr(registry, "_finders", dict(registry._finders))


@pytest.mark.usefixtures("own_hints")
def test_a_user_adds_a_hint():
    @register_hint
    def fahrenheit(evidence):
        if evidence.numeric and np.allclose(evidence.python, evidence.r * 1.8 + 32):
            return "Python is in Fahrenheit"
        return None

    (hint,) = compare([0.0, 100.0], [32.0, 212.0]).hints
    assert (hint.cause, str(hint)) == ("fahrenheit", "Python is in Fahrenheit")


@pytest.mark.usefixtures("own_hints")
def test_a_hint_cannot_change_the_values_or_the_verdict():
    @register_hint
    def meddling(evidence):
        evidence.python[:] = evidence.r

    in_python = np.array([7.3])
    with pytest.warns(RuntimeWarning, match="meddling"):
        assert not compare(np.array([1.1]), in_python).agrees
    assert in_python[0] == 7.3


@pytest.mark.parametrize(
    ("expected", "in_r", "in_python"),
    [
        ({"ratio"}, X[:2, 0], 2 * X[:2, 0]),
        ({"offset"}, X[:, 0], X[:, 0] - 2),
        (set(), [1.5, 1.5, 3, 4.5, 4.5, 6], [1, 1, 3, 4, 4, 6]),
    ],
    ids=["twice is no ddof", "a long column is no AIC", "tied ranks are not rounded"],
)
def test_a_lookalike_is_not_taken_for_a_cause(expected, in_r, in_python):
    assert causes(in_r, in_python) == expected


def test_two_rates_are_no_ddof():
    pay = X[:, 0] * 1000
    assert (
        causes(pay * 1.1, pay * 1.2) == causes(pay * 1.2, pay * 1.1) == causes(pay, pay * 0.95) == {"ratio"}
    )


def test_no_advice_hides_a_bug():
    arms = pd.DataFrame({"id": range(40), "arm": ["Placebo", "Active"] * 20})
    effects = pd.DataFrame({"contrast": ["a - b", "a - c", "b - c"], "estimate": [0.371, -0.494, -0.865]})
    flow = pd.Series(r("as.numeric(Nile)[1:20]"))
    for found in (
        compare(arms, arms.assign(arm=["Active", "Placebo"] * 20), key="id"),
        compare(effects, effects.assign(estimate=-effects.estimate), key="contrast"),
        compare(r("as.numeric(stats::filter(Nile[1:20], rep(0.2, 5)))"), flow.rolling(5).mean()),
        compare(X, X * [1, -1, 1]),
        compare(X, X[::-1]),
    ):
        assert not found.agrees
        assert not re.search("up_to|key=|tol", " ".join(map(str, found.hints)))


def realistic_faults(seed):
    """R's values, Python's, and the causes that would be true of them."""
    rng = np.random.default_rng(seed)
    n, total = int(rng.choice([1, 2, 4, 12, 60])), int(rng.integers(30, 2000))
    values = [
        rng.integers(1, total, n) / total,  # shares
        rng.lognormal(3, 1, n).round(2),  # prices
        rng.normal(50, 10, n),
        rng.integers(1990, 2030, n).astype(float),  # years
    ][seed % 4]
    changed, at = values.copy(), rng.integers(n)
    changed[at] += rng.choice([1, -1, 0.01, -0.01, 1 / total, -1 / total])
    yield values, changed, {"offset"} if n == 1 else set()
    yield values, values.round(rng.integers(1, 5)), {"rounded"}
    yield values, np.r_[np.nan, values[:-1]], set()
    yield values, np.roll(values, 1), {"order"}
    yield values, values + rng.choice([1, -1, -2, -3, 273.15]), {"offset"}
    yield (
        values,
        values * rng.choice([100, 0.001, 2.54, 1 / 2.2046, 1.2, 0.8, 0.95, 1 / 1.1, 11 / 12]),
        {"ratio"},
    )
    yield values, values * 1.8 + 32, set()
    labels = ["(Intercept)", *(f"v{at}" for at in range(1, n))]
    errors = rng.lognormal(-1, 1, n)
    robust, z = errors * rng.uniform(0.6, 1, n), rng.normal(0, 2, n)
    yield pd.Series(errors, labels), pd.Series(robust, labels), set()
    yield pd.Series(2 * stats.t.sf(abs(z), 20), labels), pd.Series(2 * stats.norm.sf(abs(z)), labels), set()
    yield pd.Series(z, labels), pd.Series(z * (1 + rng.normal(0, 1e-5, n)), labels), set()


def test_realistic_wrong_data_gets_no_false_cause():
    false = [
        (seed, in_r, in_python, str(hint))
        for seed in range(100)
        for in_r, in_python, true in realistic_faults(seed)
        for hint in compare(in_r, in_python).hints
        if hint.cause not in true and not (hint.cause == "formula" and true & {"offset", "ratio"})
    ]
    assert false == []


ROWS = np.random.default_rng(1)
PARCELS = pd.DataFrame(
    {
        "id": ROWS.permutation(3000),
        "depot": np.sort(ROWS.choice(list("abcdefgh"), 3000)),
        "town": ROWS.choice(["Ely", "Ayr", "Łódź", "Köln", "Ærø", "Åre", "Nîmes", "Rye"], 3000),
        "kg": ROWS.integers(1, 30, 3000).astype(float),
        "age": np.where(ROWS.random(3000) < 0.02, np.nan, ROWS.normal(40, 9, 3000).round(1)),
        "paid": pd.Series(pd.date_range("2024", periods=3000)).mask(ROWS.random(3000) < 0.02),
        "score": ROWS.integers(0, 300_000, 3000),
        "fee": ROWS.random(3000),
    }
)


@pytest.mark.parametrize(
    ("rows", "rule"),
    [
        (PARCELS.kg.isin([2, 10]), "where kg is 2 or 10"),
        (PARCELS.age.isna(), "where age is missing"),
        (PARCELS.age.isna() | PARCELS.paid.isna(), "where age or paid is missing"),
        (PARCELS.depot == "c", "where depot is c"),
        (PARCELS.depot == "h", "where depot is h"),
        (PARCELS.kg > 20, "where kg is 21 or more"),
        (PARCELS.score.duplicated(keep=False), "where score is tied with another row's"),
        (PARCELS.depot != PARCELS.depot.shift(fill_value="a"), "where depot starts a new group"),
        (~PARCELS.town.isin(["Ely", "Ayr", "Rye"]), "where town holds a character outside ASCII"),
        (PARCELS.index >= 1234, "from row 1,235 on"),
    ],
)
def test_a_rule_picks_out_the_rows(rows, rule):
    (hint,) = compare(PARCELS, PARCELS.assign(fee=PARCELS.fee + rows), key="id").hints
    assert (hint.cause, hint.detail) == ("rows", f"exactly those {rule}")


def test_rows_that_no_rule_picks_exactly_get_none():
    rng = np.random.default_rng(2)
    almost = PARCELS.age.isna() & (PARCELS.index > PARCELS.age.isna().idxmax())
    assert causes(PARCELS, PARCELS.assign(fee=PARCELS.fee + almost)) == set()
    for _ in range(60):
        few = PARCELS.sample(rng.choice([5, 12, 40, 200]), random_state=rng).reset_index(drop=True)
        rows = few.index.isin(rng.choice(len(few), rng.integers(1, 4)))
        assert causes(few, few.assign(fee=few.fee + rows)) == set()


def test_a_day_read_as_the_month_is_no_shift():
    days = ["03/04/2024", "05/06/2024", "01/02/2024"]  # each is then 30 days early
    [hint] = compare(pd.to_datetime(days, dayfirst=True), pd.to_datetime(days)).hints
    assert "the day and the month" in str(hint)


def test_rows_in_another_order_get_one_hint_whatever_the_zone_of_their_times():
    rows = pd.DataFrame({"at": pd.date_range("2024", periods=8), "v": np.arange(8) / 7})
    found = compare(rows.assign(at=rows["at"].dt.tz_localize("UTC")), rows[::-1])
    assert list(map(str, found.hints)) == ["the rows are the same, in another order"]


@pytest.mark.parametrize(("in_r", "in_python"), [(365.25, 365), (365, 366)])
def test_another_length_of_year_is_not_ddof(in_r, in_python):
    days = np.array([10_957.0, 14_003, 21_611, 30_001])
    assert "ddof" not in causes(days / in_r, days / in_python)


@pytest.mark.parametrize(
    ("in_r", "in_python"), [(1.2345678e-200, 0.0), (-812.345678912, 0.0), (41.23456789123, 1.0)]
)
def test_a_formula_that_underflows_or_levels_off_is_no_cause(in_r, in_python):
    assert causes(in_r, in_python) == set()
