"""Values as R sends them: a label gives numbers their meaning, and belongs to the value."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rtwin import RtwinError, compare, dataset, r
from rtwin.results.proposal import NoVerdict

VALUES = [1.5, 2.5, 3.5]
TERMS = ["Intercept", "age", "sex"]
CODE = """
v <- c(1.5, 2.5, 3.5)
list(
  by_year = tapply(v, 2001:2003, sum), split_by_year = sapply(split(v, 2001:2003), sum),
  split_by_gear = sapply(split(v, 3:5), sum), year_rows = data.frame(v, row.names = 2001:2003),
  by_level = tapply(v, 1:3, sum), counts = table(c(4, 4, 4, 6, 6, 8)), by_word = table(c("a", "a", "b")),
  two_way = table(c("a", "a", "b"), c(1, 2, 2)),
  places = tapply(v, c("North", "St. Louis", "W_1"), sum),
  means = colMeans(cbind(Sepal.Length = 1.5, Age = 2.5)),
  rows = fitted(lm(y ~ 1, data.frame(y = c(NA, 1.5, NA, 1.5)))),
  yearly = ts(v, start = 2000), quarterly = ts(v, start = c(2000, 4), frequency = 4),
  monthly = ts(v, start = c(2000, 12), frequency = 12), daily = ts(v, start = c(2021, 32), frequency = 365),
  weekly = ts(v, start = c(2021, 2), frequency = 52), undated = ts(v, frequency = 12),
  decades = ts(v, start = 2000, deltat = 10), trading = ts(v, start = 2020, frequency = 252),
  several = ts(cbind(a = v, b = v), start = 2000),
  ordered = ordered(c("lo", "mid", "hi"), c("lo", "mid", "hi")), graded = ordered(c(3, 1, 2), c(3, 2, 1)),
  tidy = data.frame(term = c("(Intercept)", "age", "sex"), estimate = v),
  hazards = data.frame(term = c("age", "sexM", "log(bmi)"), estimate = v),
  cities = data.frame(city = c("Oslo", "Bern", "Rome"), v = v),
  sorted = data.frame(v = v, row.names = c("Oslo", "Bern", "Rome")),
  matrix = cbind(v = c(Oslo = 1.5, Bern = 2.5, Rome = 3.5), w = 0.5),
  wide = table(c("a", "a", "b"), c(4, 6, 6)), split_by_cyl = sapply(split(v, c(4, 6, 8)), sum),
  id_rows = data.frame(v, row.names = c(17L, 5L, 9L)), unnamed = ts(cbind(v, v), start = 2000, names = NULL),
  summary = data.frame(n = 3L, mean = 2.5), row = t(c(a = 1.5, b = 2.5)), lags = array(v, c(3, 1, 1)),
  long = as.data.frame(table(g = c("a", "a", "b"))),
  coefficients = data.frame(v = v, row.names = c("(Intercept)", "age", "sex"))
)
"""


@pytest.fixture(scope="module")
def in_r():
    return r(CODE)


def series(index, values=VALUES):
    return pd.Series(values, index)


def periods(start, frequency):
    return series(pd.period_range(start, periods=3, freq=frequency))


def dates(start, frequency):
    return series(pd.date_range(start, periods=3, freq=frequency))


def ordered(values, levels, ordered=True):
    return pd.Categorical(values, levels, ordered=ordered)


def frame(index, name="v"):
    return pd.DataFrame({name: VALUES}, index)


CITIES = frame(["Oslo", "Bern", "Rome"])
GRADES = ["lo", "mid", "hi"]
CASES = [
    ("by_year", series([2001, 2002, 2003]), series([2000, 2001, 2002]), {}),
    ("split_by_year", series([2001, 2002, 2003]), series([2000, 2001, 2002]), {}),
    ("split_by_gear", series([3, 4, 5]), series([2, 3, 4]), {}),
    ("year_rows", frame([2001, 2002, 2003]), frame(pd.Index([2000, 2001, 2002], name="year")), {}),
    ("by_level", np.array(VALUES), series([0, 1, 2]), {}),
    ("by_level", series([1, 2, 3]), pd.Series(VALUES), {}),
    (
        "counts",
        pd.Series([8, 6, 6, 4, 4, 4]).value_counts(),
        pd.Series([0, 0, 0, 1, 1, 2]).value_counts(),
        {},
    ),
    ("by_word", pd.Series(list("baa")).value_counts(), pd.Series([0, 1, 1]).value_counts(), {}),
    (
        "two_way",
        pd.crosstab(np.array(list("aab")), np.array([1, 2, 2])),
        pd.DataFrame([[1, 1], [0, 1]], ["a", "b"]),
        {},
    ),
    ("places", series(["North", "St. Louis", "W_1"]), series(["north", "St. Louis", "W_1"]), {}),
    ("places", series(["North", "St. Louis", "W_1"])[::-1], series(["North", "St Louis", "W_1"]), {}),
    (
        "places",
        {"North": 1.5, "St. Louis": 2.5, "W_1": 3.5},
        {"North": 1.5, "St. Louis": 2.5, "w_1": 3.5},
        {},
    ),
    (
        "means",
        series(["sepal_length", "age"], VALUES[:2]),
        series(["age", "sepal_length"], VALUES[:2]),
        {},
    ),
    ("rows", series([1, 3], [1.5, 1.5]), series([1, 2], [1.5, 1.5]), {}),
    ("yearly", periods("2000", "Y"), periods("2001", "Y"), {}),
    ("yearly", series([2000, 2001, 2002]), series([1999, 2000, 2001]), {}),
    ("yearly", dates("2000", "YE"), dates("2000", "MS"), {}),
    ("yearly", pd.Series(VALUES), series(["2001", "2002", "2003"]), {}),
    ("quarterly", periods("2000Q4", "Q"), periods("2000Q3", "Q"), {}),
    ("quarterly", series([2000.75, 2001, 2001.25]), series([2001, 2001.25, 2001.5]), {}),
    ("monthly", dates("2000-12", "ME"), dates("2001-01", "MS"), {}),
    ("monthly", series([12, 13, 14]), periods("2000Q4", "Q"), {}),
    ("quarterly", series(["2000Q4", "2001Q1", "2001Q2"]), series(["2001Q1", "2001Q2", "2001Q3"]), {}),
    (
        "monthly",
        *(series(pd.MultiIndex.from_arrays([[2000, 2001, 2001], at])) for at in ([12, 1, 2], [12, 2, 3])),
        {},
    ),
    ("decades", dates("2000", "10YS"), dates("2001", "10YS"), {}),
    ("trading", dates("2020", "B"), dates("2021", "B"), {}),
    ("tidy", *(frame(at, "estimate").reset_index() for at in (TERMS, TERMS[::-1])), {}),
    ("daily", dates("2021-02-01", "D"), dates("2021-02-02", "D"), {}),
    ("daily", dates("2021-02-01", "D"), dates("2021-02-01", "W-MON"), {}),
    ("weekly", dates("2021-01-10", "W"), dates("2021-01-17", "W"), {}),
    ("undated", dates("2020-01", "MS"), dates("2020-01", "MS")[::-1], {}),
    ("several", *(pd.DataFrame({"a": s, "b": s}) for s in (periods("2000", "Y"), periods("2001", "Y"))), {}),
    ("ordered", ordered(GRADES, GRADES), ordered(GRADES, None), {}),
    ("ordered", GRADES, ordered(GRADES, None, ordered=False), {}),
    ("graded", ordered([3, 1, 2], [3, 2, 1]), ordered([3, 1, 2], None), {}),
    (
        "tidy",
        frame(TERMS, "estimate")[::-1],
        frame(["Intercept", "sex", "age"], "estimate"),
        {"only": "estimate"},
    ),
    *(
        ("tidy", right.reset_index(names="term"), wrong.reset_index(names="term"), options)
        for right, wrong in [(frame(TERMS, "estimate")[::-1], frame(TERMS[::-1], "estimate"))]
        for options in ({}, {"key": "term"})
    ),
    (
        "hazards",
        frame(pd.Index(["age", "sex[T.M]", "np.log(bmi)"], name="covariate"), "coef")[::-1],
        frame(pd.Index(["age", "sex[T.F]", "np.log(bmi)"], name="covariate"), "coef"),
        {"rename": {"term": "covariate", "estimate": "coef"}},
    ),
    ("cities", CITIES, frame(["Bern", "Oslo", "Rome"]), {"only": "v"}),
    ("cities", CITIES.rename_axis("city").sort_index(), CITIES.rename_axis("city")[::-1], {}),
    ("sorted", CITIES, CITIES[::-1], {}),
    ("sorted", CITIES.rename_axis("city").sort_index(), CITIES.sort_index(), {}),
    ("sorted", CITIES[::-1], frame(["Bern", "Oslo", "Rome"]), {"up_to": "order"}),
    ("matrix", CITIES.assign(w=0.5)[::-1], frame(["Bern", "Oslo", "Rome"]).assign(w=0.5), {}),
    ("counts", pd.Series([3, 2, 1]), pd.Series([1, 2, 3]), {}),
    ("wide", pd.DataFrame([[1, 1], [0, 1]]), pd.crosstab(np.array(list("aab")), np.array([0, 1, 1])), {}),
    ("split_by_cyl", pd.Series(VALUES), series([0, 1, 2]), {}),
    ("id_rows", *(frame(pd.Index(ids, name="id")) for ids in ([17, 5, 9], [5, 9, 17])), {}),
    ("unnamed", *(pd.concat([periods(year, "Y")] * 2, axis=1) for year in ("2000", "2001")), {}),
    ("counts", *(pl.Series("x", x).value_counts() for x in ([8, 6, 6, 4, 4, 4], [4, 6, 6, 8, 8, 8])), {}),
    ("by_word", *(pd.Series(list(x)).value_counts().reset_index() for x in ("baa", "abb")), {}),
    ("long", *(pd.DataFrame({"g": list(x)}).groupby("g").size() for x in ("baa", "abb")), {}),
    ("summary", pd.Series({"mean": 2.5, "n": 3}), pd.Series({"mean": 3, "n": 2.5}), {}),
    ("row", series(["b", "a"], [2.5, 1.5]), series(["b", "a"], [1.5, 2.5]), {}),
    ("means", *(pl.DataFrame({"Age": a, "Sepal.Length": b}) for a, b in ((2.5, 1.5), (1.5, 2.5))), {}),
    ("lags", VALUES, VALUES[::-1], {}),
    (
        "cities",
        *(t.reset_index(names="city").to_dict("records") for t in (CITIES[::-1], CITIES * 2)),
        {"key": "city"},
    ),
    ("coefficients", frame(TERMS)[::-1], frame(TERMS[::-1]), {}),
]


# The rules alone do not pair the rows of some right ports of these.
MAY_NEED_AN_OPTION = {
    "means",
    "hazards",
    "rows",
    "trading",
    "tidy",
    "cities",
    "sorted",
    "counts",
    "wide",
    "coefficients",
}


def verdict(in_r, in_python, **options):
    """Whether the two agree, and the options that were proposed."""
    try:
        found = compare(in_r, in_python, **options)
    except NoVerdict as error:
        return False, error.proposals
    return found.agrees, found.proposals


@pytest.mark.parametrize(("name", "right", "wrong", "options"), CASES, ids=[case[0] for case in CASES])
def test_a_port_with_the_wrong_labels_is_refused(in_r, name, right, wrong, options):
    assert not verdict(in_r[name], wrong, **options)[0]
    agrees, proposals = verdict(in_r[name], right, **options)
    if not agrees:
        assert name in MAY_NEED_AN_OPTION
        assert compare(in_r[name], right, **options | proposals[0].options).agrees


def test_a_default_index_that_may_be_off_by_one_gets_a_proposal(in_r):
    assert "by_position=True" in str(compare(in_r["by_level"], pd.Series(VALUES)))


def test_an_index_does_not_make_groups_of_rows_that_were_sorted():
    in_r = pd.DataFrame({"id": list("abcdefg"), "v": [3.5, 1.5, 4.5, 7.5, 5.5, 9.5, 2.5]})
    assert not compare(in_r, in_r.set_index("id")[::-1]).agrees
    assert not compare(in_r, in_r.set_index("id").sort_values("v")).agrees
    assert not compare(in_r.sort_values("v"), in_r.set_index("id")).agrees
    assert compare(in_r.sort_values("v"), in_r.set_index("id"), key="id").agrees


def test_a_few_groups_that_r_sorted_keep_their_order():
    grouped = pd.DataFrame({"n": [7, 30, 2, 11]}, pd.Index(["east", "north", "south", "west"], name="region"))
    in_r = grouped.sort_values("n", ascending=False).reset_index()
    assert not compare(in_r, grouped).agrees
    assert compare(in_r, grouped.sort_values("n", ascending=False)).agrees


def test_an_order_that_python_does_not_hold_is_listed(in_r):
    assert [skipped.field for skipped in compare(in_r["ordered"], GRADES).not_compared] == ["levels"]


@pytest.mark.parametrize("name", ["term", "index"])
def test_only_does_not_hide_labels_in_another_order(in_r, name):
    right, wrong = (frame(terms, "estimate").reset_index(names=name) for terms in (TERMS, TERMS[::-1]))
    assert verdict(in_r["tidy"], right, only="estimate")[0]
    assert not verdict(in_r["tidy"], wrong, only="estimate")[0]


def test_a_column_of_terms_that_is_ignored_labels_nothing(in_r):
    assert compare(in_r["tidy"], frame(["x0", "x1", "x2"], "estimate"), ignore="term").agrees


def test_terms_match_alike_in_a_model_and_in_its_estimates():
    formulas = pytest.importorskip("statsmodels.formula.api")
    cars = dataset("mtcars").rename(columns={"wt": "weight"})
    fit = formulas.ols("mpg ~ np.maximum(weight, 3) + hp:qsec", cars).fit()
    in_r = r("m <- lm(mpg ~ pmax(wt, 3) + I(hp * qsec), mtcars); list(model = m, estimates = coef(m))")
    assert compare(in_r, {"model": fit, "estimates": fit.params}, rename={"wt": "weight"}).agrees
    assert not compare(in_r["estimates"], fit.params).agrees


def test_terms_match_in_a_long_table():
    in_r = pd.DataFrame({"model": list("aabb"), "term": ["(Intercept)", "sexM"] * 2, "v": [1.5, 2, 3, 4]})
    in_python = in_r.assign(term=["Intercept", "sex[T.M]"] * 2)
    assert compare(in_r, in_python).proposals[0].keywords == 'key=["model", "term"]'
    assert compare(in_r, in_python[::-1], key=["model", "term"]).agrees
    assert not compare(in_r, in_python[::-1]).agrees


class TestRename:
    @pytest.mark.parametrize(
        "form",
        [
            dict,
            pd.Series,
            lambda values: pd.DataFrame([values]),
            lambda values: [{"inner": values}] * 60,
            lambda values: pd.Series(values).rename_axis("k").to_frame("v"),
            lambda values: pd.Series({("g", name): value for name, value in values.items()}),
        ],
    )
    def test_it_pairs_columns_members_and_labels(self, form):
        in_r, rename = form({"wt": 1.5, "hp": 2.5}), {"wt": "weight"}
        assert not compare(in_r, form({"weight": 1.5, "hp": 2.5})).agrees
        assert compare(in_r, form({"weight": 1.5, "hp": 2.5}), rename=rename).agrees
        assert not compare(in_r, form({"weight": 2.5, "hp": 1.5}), rename=rename).agrees

    def test_it_outranks_equal_names(self):
        in_r = {"a": 1.5, "b": 2.5}
        assert compare(in_r, {"a": 2.5, "b": 1.5}, rename={"a": "b", "b": "a"}).agrees
        assert not compare(in_r, in_r, rename={"a": "b", "b": "a"}).agrees
        assert not compare({"a": 1.5}, {"a": 1.5, "b": 2.5}, rename={"a": "b"}).agrees

    def test_it_reaches_into_terms_and_keys(self):
        in_r = series(["(Intercept)", "cyl6", "log(wt):cyl6"])
        in_python = series(["Intercept", "C(n)[T.6]", "C(n)[T.6]:np.log(weight)"])
        assert compare(in_r, in_python, rename={"wt": "weight", "cyl": "n"}).agrees
        cities = CITIES.reset_index(names="city")
        other = cities.replace("Rome", "Roma").rename(columns={"city": "town"})[::-1]
        assert compare(cities, other, key="city", rename={"city": "town", "Rome": "Roma"}).agrees

    @pytest.mark.parametrize("rename", [{"x": "y"}, {"a": "c", "b": "c"}, ["a"], {"a": ["b"]}])
    def test_one_that_cannot_serve_is_an_error(self, rename):
        with pytest.raises(RtwinError, match="rename="):
            compare({"a": 1}, {"a": 1}, rename=rename)


class TestKeyForEachFrame:
    IN_R = {  # noqa: RUF012
        "sales": pd.DataFrame({"region": list("nns"), "year": [1, 2, 1], "v": VALUES}),
        "regions": pd.DataFrame({"region": list("nse"), "v": VALUES}),
    }

    def reversed(self):
        return {name: table[::-1] for name, table in self.IN_R.items()}

    def test_each_frame_takes_its_own(self):
        assert compare(self.IN_R, self.reversed(), key={"sales": ["region", "year"], "regions": "region"})
        found = compare(self.IN_R, self.reversed(), key={"regions": "region"})
        assert {difference.field.split(".")[0] for difference in found.differences} == {"sales"}

    def test_a_key_serves_all_below_its_field(self):
        in_r, in_python = ({"all": [tables["regions"]] * 2} for tables in (self.IN_R, self.reversed()))
        assert compare(in_r, in_python, key={"all": "region"}).agrees

    @pytest.mark.parametrize(
        ("key", "message"),
        [
            (["region", "year"], "not a column of regions.*key of its own"),
            ({"regions": "year"}, "not a column of regions"),
            ({"sale": "region"}, "Did you mean 'sales'"),
            ({"v": "region"}, "names no column"),
        ],
    )
    def test_a_key_that_a_frame_lacks_in_part_is_an_error(self, key, message):
        with pytest.raises(RtwinError, match=message):
            compare(self.IN_R, self.IN_R, key=key)
