"""Everyday right ports agree with no option, and wrong ports aimed at each rule are refused."""

# ruff: noqa: E501

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from rtwin import RtwinError, compare, r

RNG = np.random.default_rng(11)
D = pd.DataFrame(
    {
        "id": RNG.permutation(40) * 3 + 100,
        "city": RNG.choice(["Oslo", "bern", "St. Louis", "Århus", "Zug"], 40),
        "size": RNG.choice([4, 6, 8], 40),
        "flag": RNG.integers(0, 2, 40),
        "x": RNG.normal(50, 9, 40).round(1),
        "y": RNG.gamma(2, 3, 40),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 99, 40), "D"),
    }
).assign(w=lambda d: d.y.mask(d.index % 7 == 3))
TENTHS = pd.Series(np.arange(1, 10) / 10 + 0.2)
BY_CITY, MEANS = D.groupby("city"), D.groupby("city")[["x"]].mean()
HOURS = pd.date_range("2024-01-01", periods=40, freq="h")
DAYS = pd.date_range("2023-03-01", periods=40)


def series(index):
    return pd.Series(D.y.to_numpy()[: len(index)], index)


RIGHT = [
    ("d[d$x > 50, ]", D[D.x > 50]),
    ("d[d$x > 50, ]", D[D.x > 50].reset_index(drop=True)),
    ("subset(d, flag == 1, c(id, y))", D.query("flag == 1")[["id", "y"]]),
    ("`rownames<-`(d[d$x > 50, ], NULL)", D[D.x > 50]),
    ("d[order(-d$y), ]", D.sort_values("y", ascending=False)),
    ("head(d[order(d$y), ], 5)", D.nsmallest(5, "y")),
    ("na.omit(d)", D.dropna()),
    ("d[!duplicated(d$city), ]", D.drop_duplicates("city")),
    ("d$y[d$x > 50]", D.y[D.x > 50]),
    ("d[d$x > 50, ]", D[D.x > 50].set_index("id")),
    ("d[d$x > 50, c(1:3, 5)]", pl.from_pandas(D[["id", "city", "size", "x"]]).filter(pl.col("x") > 50)),
    ("aggregate(x ~ city, d, mean)", MEANS),
    ("aggregate(x ~ city, d, mean)", MEANS.x),
    ("aggregate(x ~ size, d, mean)", D.groupby("size", as_index=False).x.mean()),
    ("aggregate(y ~ city + size, d, sum)", D.groupby(["city", "size"]).y.sum()),
    ("aggregate(y ~ flag, d, median)", D.groupby("flag").y.median()),
    ("aggregate(list(n = d$id), d['city'], length)", BY_CITY.size()),
    ("aggregate(y ~ day, d, sum)", D.groupby("day").y.sum()),
    ("tapply(d$x, d$city, mean)", MEANS.x),
    ("tapply(d$x, d$flag, sd)", D.groupby("flag").x.std()),
    ("sapply(split(d$x, d$size), max)", D.groupby("size").x.max()),
    ("tapply(d$y, d[c('size', 'flag')], mean)", D.pivot_table("y", "size", "flag")),
    ("tapply(d$y, d[c('size', 'flag')], mean)", D.groupby(["size", "flag"]).y.mean()),
    ("ave(d$y, d$city)", BY_CITY.y.transform("mean")),
    ("table(d$city)", D.city.value_counts()),
    ("table(d$size)", D["size"].value_counts()),
    ("table(d$flag)", np.bincount(D.flag)),
    ("table(d$x > 50)", (D.x > 50).value_counts()),
    ("table(d$size)", D["size"].value_counts().to_dict()),
    ("table(d$city)", pl.Series("city", D.city.tolist()).value_counts()),
    ("sort(table(d$city), decreasing = TRUE)", D.city.value_counts()),
    ("prop.table(table(d$city))", D.city.value_counts(normalize=True)),
    ("table(cut(d$x, c(0, 45, 55, 100)))", pd.cut(D.x, [0, 45, 55, 100]).value_counts()),
    ("table(d$city, d$size)", pd.crosstab(D.city, D["size"])),
    ("table(d$size, d$flag)", pd.crosstab(D["size"], D.flag)),
    ("xtabs(~ flag + city, d)", pd.crosstab(D.flag, D.city)),
    ("prop.table(table(d$city, d$flag), 1)", pd.crosstab(D.city, D.flag, normalize="index")),
    ("cor(d[c('x', 'y', 'size')])", D[["x", "y", "size"]].corr()),
    ("cov(d[c('x', 'y')])", np.cov(D[["x", "y"]].T)),
    ("colMeans(data.frame(start.age = d$x, y = d$y))", D[["y", "x"]].rename(columns={"x": "start_age"}).mean()),
    ("quantile(d$y)", D.y.quantile([0, 0.25, 0.5, 0.75, 1])),
    ("quantile(d$y, c(.025, .975))", np.quantile(D.y, [0.025, 0.975])),
    ("sapply(d[c('x', 'y')], quantile, c(.1, .9))", D[["x", "y"]].quantile([0.1, 0.9])),
    ("scale(d$x)", (D.x - D.x.mean()) / D.x.std()),
    ("as.vector(scale(1:9 / 10 + 0.2))", (TENTHS - sum(TENTHS[::-1]) / 9) / TENTHS.std()),
    ("scale(d[c('x', 'y')])", stats.zscore(D[["x", "y"]], ddof=1)),
    ("transform(d, z = as.vector(scale(w)))", D.assign(z=(D.w - D.w.mean()) / D.w.std())),
    ("resid(lm(y ~ x, d))", D.y - np.polyval(np.polyfit(D.x, D.y, 1), D.x)),
    ("coef(lm(y ~ x, d))", pd.Series(np.polyfit(D.x, D.y, 1), ["x", "Intercept"])),
    ("diff(d$y)", D.y.diff().dropna()),
    ("cumsum(d$y)", D.y.cumsum()),
    ("ts(d$y, start = c(2023, 60), frequency = 365)", series(DAYS)),
    ("ts(d$y, start = c(2024, 1), frequency = 24 * 366)", series(HOURS)),
    ("ts(d$y, start = c(2020, 3), frequency = 12)", series(pd.period_range("2020-03", periods=40, freq="M"))),
    ("ts(d$y, frequency = 7)", series(DAYS)),
    ("ts(d$y, frequency = 4)", series(pd.period_range("2020Q3", periods=40, freq="Q"))),
    ("diff(ts(d$y))", D.y.diff().dropna()),
    ("list(n = nrow(d), p.value = 0.031, means = tapply(d$x, d$city, mean))", {"n": 40, "p_value": 0.031, "means": MEANS.x}),
]  # fmt: skip

LOWER = MEANS.rename(str.lower)
WRONG = [
    # Names and labels.
    ("tapply(d$x, d$city, mean)", LOWER.x),
    ("aggregate(x ~ city, d, mean)", LOWER),
    ("tapply(d$x, d$city, mean)", LOWER.x.to_dict()),
    ("tapply(d$x, d$city, mean)", MEANS.x.rename({"St. Louis": "St_ Louis"})),
    ("table(d$flag, d$city)", pd.crosstab(D.flag, D.city.str.upper())),
    ("c(v1.2 = 1.5, v1.3 = 2.5)", pd.Series({"v1_2": 1.5, "v1_3": 2.5})),
    ("c(A1 = 1.5, B1 = 2.5)", pd.Series({"A_1": 1.5, "B_1": 2.5})),
    ("c(`Fund(A)` = 1.5, `Fund(B)` = 2.5)", pd.Series({"fund(a)": 1.5, "fund(b)": 2.5})),
    ("c(`U.S. Fund(A)` = 1.5, x = 2.5)", pd.Series({"US Fund(A)": 1.5, "x": 2.5})),
    ("c(`NYC:LAX` = 1.5, x = 2.5)", pd.Series({"LAX:NYC": 1.5, "x": 2.5})),
    ("c(`1:2` = 1.5, `1:3` = 2.5)", pd.Series({"2:1": 1.5, "3:1": 2.5})),
    ("c(`(Intercept)` = 1.5, North = 2.5)", pd.Series({"Intercept": 1.5, "north": 2.5})),
    ("data.frame(estimate = d$y)", pd.DataFrame({"coef": D.y})),
    ("data.frame(mean = d$x, sd = d$y)", pd.DataFrame({"sd": D.x, "mean": D.y})),
    ("data.frame(v = 1:2 + .5, row.names = c('a', 'b'))", pd.DataFrame({"k": ["b", "a"], "v": [1.5, 2.5]})),
    ("data.frame(k = c('a.b', 'c'), v = 1:2 + .5)", pd.DataFrame({"v": [1.5, 2.5]}, ["a_b", "c"])),
    ("data.frame(k = c('1.0', 'c'), v = 1:2 + .5)", pd.DataFrame({"v": [1.5, 2.5]}, ["1", "c"])),
    ("aggregate(x ~ city, d, mean)", MEANS.to_numpy()),
    ("aggregate(list(n = d$id), d['city'], length)", BY_CITY.size().rename("share")),
    # Integers.
    ("c(a = 1.5, b = 2.5)", pd.Series([1.5, 2.5], [7, 9])),
    ("data.frame(v = 1:3 + .5, row.names = c(1001L, 1005L, 1009L))", pd.DataFrame({"v": [1.5, 2.5, 3.5]}, [7, 70, 700])),
    ("c(`11` = 1.5, `12` = 2.5, `14` = 3.5)", pd.Series([1.5, 2.5, 3.5], [10, 11, 13])),
    ("tapply(d$y, d$size, sum)", D.y.groupby((D["size"] - 1).to_numpy()).sum()),
    ("tapply(d$y, d$flag + 1, sum)", D.y.groupby(D.flag.to_numpy()).sum()),
    ("sapply(split(d$y, d$flag + 1), sum)", D.groupby("flag").y.sum()),
    ("rowsum(d$y, d$size)", D[["y"]].groupby((D["size"] - 1).to_numpy()).sum()),
    ("table(d$size, d$flag + 1)", pd.crosstab(D["size"], D.flag)),
    ("data.frame(y = d$y, row.names = d$id)", D[["y"]].set_axis(D.id.to_numpy() + 1)),
    ("data.frame(y = d$y, row.names = d$id)", D[["y"]].set_axis(D.id - 1)),
    ("data.frame(y = d$y, row.names = d$id)", D[["y"]].set_axis(D.id.astype(str).to_numpy()[::-1])),
    ("data.frame(y = d$y, row.names = d$id)", D[["y"]].set_axis(D.id.to_numpy()[::-1] + 0.0)),
    ("data.frame(y = d$y, row.names = d$id)", D[["y"]].set_axis([f"P{one}" for one in D.id[::-1]])),
    ("d[d$x > 50, 'flag', drop = FALSE] * 0", D.loc[D.x > 50, ["flag"]].rename(lambda row: row + 2) * 0),
    # Order.
    ("with(list(m = aggregate(x ~ city, d, mean)), m[order(-m$x), ])", MEANS),
    ("aggregate(x ~ city, d, mean)", MEANS.sort_values("x")),
    ("aggregate(x ~ size, d, mean)[3:1, ]", D.groupby("size").x.mean()),
    ("aggregate(x ~ flag, d, mean)[2:1, ]", D.groupby("flag").x.mean()),
    ("d[order(d$size, d$id), c('size', 'id', 'y')]", D.set_index(["size", "id"])[["y"]].sort_index(level="id")),
    ("d[order(d$y), ]", D),
    ("d[order(d$id), ]", D.set_index("id")),
    ("data.frame(estimate = 1:3 + .5, row.names = c('c', 'a', 'b'))", pd.DataFrame({"estimate": [2.5, 3.5, 1.5]}, list("abc"))),
    # Times.
    ("ts(d$y, start = c(2024, 1), frequency = 24 * 366)", series(HOURS + pd.DateOffset(months=6))),
    ("ts(d$y, start = c(2023, 60), frequency = 365)", series(DAYS[:20].append(DAYS[20:] + pd.Timedelta(days=1)))),
    ("ts(d$y, start = c(2023, 60), frequency = 365)", series(pd.bdate_range("2023-03-01", periods=40))),
    ("ts(d$y, start = c(2024, 1), frequency = 24 * 366)", series(HOURS + pd.Timedelta(hours=1))),
    ("ts(d$y, start = c(2024, 1), frequency = 24 * 366)", series(pd.date_range("2024", periods=40, freq="30min"))),
    ("ts(d$y, start = c(2024, 1), frequency = 24 * 366)", series(HOURS - pd.Timedelta(minutes=30))),
    ("ts(d$y, start = c(2023, 1), frequency = 52)", series(pd.date_range("2023-01-01", periods=40, freq="2W"))),
    ("ts(d$y, start = c(2023, 1), frequency = 252)", series(pd.bdate_range("2023-07-03", periods=40))),
    ("ts(d$y, start = 1990)", series(pd.RangeIndex(1991, 2031))),
    ("ts(d$y, start = c(2024, 1), frequency = 24 * 366)", series(HOURS + pd.Timedelta(minutes=30))),
    ("ts(d$y, frequency = 12)", series(DAYS)),
    ("ts(d$y)", series(DAYS[::-1])),
    ("ts(d$y, start = 3)", series(pd.RangeIndex(1, 41))),
    # Cells.
    ("c(-1.96, 1.96, 1e-20)", [-1.96, 1.96, 1e-40]),
    ("c(t = -9.1, df = 38, p = 1e-15)", [-9.1, 38, 0.0]),
    ("c(d$x - 50, 1e-14)", [*(D.x - 50), 3e-14]),
    ("c(0.5, 2e9)", [0.5, 2e9 + 1]),
    ("list(n = 2e9, share = 0.5)", {"n": 2e9 + 1, "share": 0.5}),
    ("c('4', '6')", [4, 6]),
    ("haven::labelled(c(1, 2), c(no = 1, yes = 2))", ["yes", "no"]),
    ("data.frame(a = haven::labelled(c(1, 2), c(no = 1, yes = 2)))", pd.DataFrame({"a": pd.Categorical(["yes", "no"])})),
    ("ordered(c('lo', 'hi'), c('lo', 'hi'))", pd.Categorical(["lo", "hi"], ordered=True)),
]  # fmt: skip


@pytest.fixture(scope="module")
def in_r():
    codes = list(dict.fromkeys(code for code, _ in RIGHT + WRONG))
    return dict(zip(codes, r(f"list({', '.join(codes)})", d=D), strict=True))


@pytest.mark.parametrize(("code", "port"), RIGHT, ids=[code for code, _ in RIGHT])
def test_an_everyday_port_needs_no_option(in_r, code, port):
    found = compare(in_r[code], port)
    assert found.agrees, found


@pytest.mark.parametrize(("code", "port"), WRONG, ids=[code for code, _ in WRONG])
def test_a_wrong_port_is_refused(in_r, code, port):
    try:
        found = compare(in_r[code], port)
    except RtwinError:
        return
    assert not found.agrees, found
