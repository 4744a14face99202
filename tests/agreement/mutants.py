"""Right ports of each kind of value, other right forms of them, and every way we know to make one wrong.

benchmarks/mutants.py runs these on many seeds. A mutant is made from the right port alone, and a
mutation that changes nothing is dropped, so no comparison decides what counts as wrong.
"""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from rtwin import RtwinError, compare, r

CODE = """
day <- as.Date(day, origin = "1970-01-01")
time <- as.POSIXct(ms / 1000, origin = "1970-01-01", tz = "UTC")
d <- data.frame(id, x, n, g = factor(g), day, stringsAsFactors = FALSE)
list(
  numbers = x, with_missing = replace(x, 2, NA), positive = exp(x * 9), centred = c(x - mean(x), 0),
  counts = n, large_counts = n + 1e10, logical = x > 0, text = g, factor = factor(g),
  ordered = ordered(g, c("lo", "mid", "Hi")), dates = day, times = time, durations = diff(time),
  named = setNames(x, id), table = table(n), by_year = tapply(x, 2000 + n, sum), two_way = table(g, n),
  monthly = ts(x, start = c(2001, 3), frequency = 12), matrix = matrix(x, 4), array = array(x, c(2, 3, 4)),
  frame = d, sorted = data.frame(x, n, row.names = id)[order(x), ], keyed = d,
  groups = aggregate(x ~ g, d, sum),
  terms = data.frame(term = c("(Intercept)", "gmid", "log(x)", "gmid:x"), estimate = x[1:4]),
  record = list(mean = mean(x), n = length(x), inner = list(label = g[1], values = x[1:3])),
  ragged = list(x[1:2], x[3:5], g[1]),
  records = lapply(1:60, function(i) list(i = i, v = x[i %% 24 + 1], at = list(g = g[i %% 24 + 1])))
)
"""
SIZE = 24


def cases(seed):
    """{kind: (R's value, the right port, options)}"""
    rng = np.random.default_rng(seed)
    x, n = rng.normal(size=SIZE), rng.permutation(np.r_[1:5, rng.integers(1, 5, SIZE - 4)])
    g = rng.permutation(np.r_[["lo", "mid", "Hi"], rng.choice(["lo", "mid", "Hi"], SIZE - 3)]).astype(object)
    ids, days = [f"P{at}" for at in rng.permutation(SIZE)], rng.integers(18_000, 20_000, SIZE)
    ms = 1_700_000_000_000 + rng.integers(0, 10**9, SIZE)
    in_r = r(CODE, x=x, n=n, g=g, id=ids, day=days, ms=ms.astype(float))
    times = pd.Series(pd.to_datetime(ms, unit="ms", utc=True))
    d = pd.DataFrame({"id": ids, "x": x, "n": n, "g": g, "day": pd.to_datetime(days, unit="D")})
    ports = {
        "numbers": d.x,
        "with_missing": d.x.mask(d.index == 1),
        "positive": np.exp(d.x * 9),
        "centred": pd.Series([*(x - x[::-1].sum() / SIZE), 0.0]),
        "counts": d.n,
        "large_counts": d.n + 1e10,
        "logical": d.x > 0,
        "text": d.g,
        "factor": d.g.astype("category"),
        "ordered": d.g.astype(pd.CategoricalDtype(["lo", "mid", "Hi"], ordered=True)),
        "dates": d.day,
        "times": times,
        "durations": times.diff()[1:].reset_index(drop=True),
        "named": pd.Series(x, ids),
        "table": pd.Series(n).value_counts(),
        "by_year": d.x.groupby(2000 + n).sum(),
        "two_way": pd.crosstab(d.g, d.n),
        "monthly": pd.Series(x, pd.period_range("2001-03", periods=SIZE, freq="M")),
        "matrix": x.reshape(4, -1, order="F"),
        "array": x.reshape(2, 3, 4, order="F"),
        "frame": d,
        "sorted": pd.DataFrame({"x": x, "n": n}, ids).sort_values("x"),
        "keyed": d.sample(frac=1, random_state=seed),
        "groups": d.groupby("g")[["x"]].sum(),
        "terms": pd.DataFrame({"estimate": x[:4]}, ["Intercept", "g[T.mid]", "np.log(x)", "x:g[T.mid]"]),
        "record": {"mean": x.mean(), "n": SIZE, "inner": {"label": g[0], "values": list(x[:3])}},
        "ragged": [x[:2], x[2:5], g[0]],
        "records": [{"i": i, "v": x[i % SIZE], "at": {"g": g[i % SIZE]}} for i in range(1, 61)],
    }
    return {
        kind: (in_r[kind], port, {"key": "id"} if kind == "keyed" else {}) for kind, port in ports.items()
    }


ANY_ORDER = {"named", "table", "by_year", "two_way", "monthly", "keyed"}


def variants(kind, port):
    """Other forms of a right port."""
    yield port
    if kind in ANY_ORDER:
        yield port.iloc[::-1]
    if isinstance(port, pd.Series | pd.DataFrame):
        yield port.astype(object)
        yield port.convert_dtypes()
    if isinstance(port, pd.DataFrame):
        yield port.iloc[:, ::-1]
        if kind in ("frame", "keyed"):
            yield from (
                port.rename(columns=str.upper),
                {name: list(port[name]) for name in port},
                port.set_index("id"),
            )
            yield pa.Table.from_pandas(port, preserve_index=False)
    elif isinstance(port, pd.Series) and kind not in ANY_ORDER:
        yield from (port.tolist(), port.to_numpy(), port.set_axis(port.index + 7), port.to_frame("v"))
    elif isinstance(port, pd.Series) and kind != "monthly":
        yield port.to_dict()
    elif isinstance(port, np.ndarray):
        yield from (port.tolist(), port * (1 + 1e-12), np.ascontiguousarray(port))


def other_cells(cell):
    if isinstance(cell, bool | np.bool_):
        return [not cell, None, 2]
    if isinstance(cell, str):
        return [cell.swapcase(), f"{cell} ", "", None, 0]
    if isinstance(cell, pd.Timestamp | pd.Timedelta):
        return [cell + pd.Timedelta(1, unit) for unit in ("us", "s", "h", "D")] + [None, cell.value / 1e9]
    if pd.isna(cell):
        return [0.0, np.inf, "NA"]
    if float(cell).is_integer():
        return [cell + 1, cell - 1, cell + 0.5 + cell * 1e-7, None, str(cell)]
    return [
        cell * (1 + 1e-6),
        -cell,
        0.0,
        float(f"{cell:.3g}") * (1 + 1e-6),
        np.inf,
        None,
        str(cell),
        cell * 100,
    ]


def wrong_values(values, rng):
    """Lists of the same length."""
    at = int(rng.integers(len(values)))
    for cell in other_cells(values[at]):
        yield [*values[:at], cell, *values[at + 1 :]]
    for way in range(2):
        yield [other_cells(cell)[way] for cell in values]
    yield from (values[::-1], values[1:] + values[:1], [values[0]] * len(values), [None] * len(values))
    yield [values[at] for at in rng.permutation(len(values))]
    if all(isinstance(cell, float) for cell in values):
        for change in (np.abs, np.float32, np.cumsum, np.sort, lambda x: np.round(x, 4), np.nan_to_num):
            changed = change(np.array(values)).astype(float)
            if not np.allclose(changed, values, rtol=2e-8, atol=0, equal_nan=True):
                yield changed.tolist()


def wrong_labels(index):
    labels = list(index)
    yield from (index[::-1], pd.Index(labels[1:] + labels[:1], name=index.name))
    if isinstance(labels[0], str):
        yield pd.Index([f"{labels[0]}2", *labels[1:]], name=index.name)
        yield pd.Index([labels[1], *labels[1:]], name=index.name)
        if "Intercept" not in labels:
            yield index.str.swapcase()
    else:
        yield from (index + 1, index - 1)


def wrong_series(port, rng):
    for values in wrong_values(port.tolist(), rng):
        yield pd.Series(values, port.index, name=port.name)
    if isinstance(port.dtype, pd.CategoricalDtype):
        yield port.cat.codes
        yield port.cat.rename_categories(list(port.cat.categories[::-1]))


def mutants(port, rng, labelled=False):
    """Wrong forms of a right port."""
    if isinstance(port, pd.Series | pd.DataFrame):
        yield from (port.iloc[1:], port.iloc[:-1], port.iloc[:1], pd.concat([port, port.iloc[:1]]))
        yield from (port.set_axis(index) for index in (wrong_labels(port.index) if labelled else ()))
    if isinstance(port, pd.Series):
        yield from wrong_series(port, rng)
    elif isinstance(port, pd.DataFrame):
        yield from (port.assign(extra=1), port.T, port.set_axis(port.columns[::-1], axis=1))
        for name, column in port.items():
            yield from (port.drop(columns=name), port.rename(columns={name: f"{name}2"}))
            for changed in wrong_series(column, rng):
                yield pd.DataFrame(
                    {other: changed if other == name else port[other] for other in port}
                ).rename_axis(columns=port.columns.name)
    elif isinstance(port, np.ndarray):
        yield from (port.T, port.reshape(port.shape[::-1]), port[:1], port[..., 1:], port[::-1], port.ravel())
        yield from (
            np.array(cells, dtype=object).reshape(port.shape)
            for cells in wrong_values(port.ravel().tolist(), rng)
        )
    elif isinstance(port, dict):
        yield from (port | {"extra": 1}, list(port.values()))
        for name, member in port.items():
            yield {other: value for other, value in port.items() if other != name}
            yield from (port | {name: changed} for changed in mutants(member, rng))
    elif isinstance(port, list):
        yield from (port[1:], port + port[:1], port[::-1])
        for at in rng.choice(len(port), min(3, len(port)), replace=False):
            yield from ([*port[:at], changed, *port[at + 1 :]] for changed in mutants(port[at], rng))
    else:
        yield from (*other_cells(port), [port, port], [])


def wrong_ports(kind, port, rng):
    labelled = kind in ANY_ORDER - {"keyed"} | {"sorted", "groups", "terms"}
    yield from (mutant for mutant in mutants(port, rng, labelled) if cells_of(mutant) != cells_of(port))
    if kind in ("frame", "sorted"):
        yield from (port.iloc[::-1], port.sort_values(["n", "x"], ascending=False))
    if kind == "ordered":
        yield port.cat.reorder_categories(["Hi", "lo", "mid"])


def cells_of(value):
    """The value as text, to tell whether a mutation changed it. Labelled cells are in no order."""
    if isinstance(value, pd.Series | pd.DataFrame):
        columns = pd.DataFrame(value).astype(object).items()
        return sorted(
            repr((name, *cell))
            for name, column in columns
            for cell in column.where(column.notna(), None).items()
        )
    if isinstance(value, list | np.ndarray):
        return list(map(cells_of, value))
    return repr(value.item() if isinstance(value, np.generic) else value)


def outcome(in_r, in_python, options):
    try:
        return "agrees" if compare(in_r, in_python, **options) else "differs"
    except RtwinError:
        return "no verdict"


def hunt(kind, case, seed):
    """The outcomes of the right forms and of the wrong, and the ports that got the wrong one."""
    in_r, port, options = case
    right = [(outcome(in_r, form, options), form) for form in variants(kind, port)]
    wrong = [
        (outcome(in_r, form, options), form) for form in wrong_ports(kind, port, np.random.default_rng(seed))
    ]
    misjudged = [one for one in right if one[0] != "agrees"] + [one for one in wrong if one[0] == "agrees"]
    return Counter(found for found, _ in right), Counter(found for found, _ in wrong), misjudged
