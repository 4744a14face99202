"""`compare` against its rivals: `compare.py [keyed] [polars] [arrays] [nested] [wide]`.

rtwin's time includes its message, except on arrays that agree, where assert_allclose makes none either.
The rivals need datacompy 1.1 and, since that does not run on polars 2, polars 1.
"""

import contextlib
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial

import datacompy
import numpy as np
import pandas as pd
import polars as pl
import polars.testing
from deepdiff import DeepDiff
from timing import header, race, ratio, row, seconds

from rtwin import compare

ROUNDS = {100: 51, 100_000: 9, 1_000_000: 3}  # by the number of rows: a short time is a noisy one


def frame(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    numbers = {f"x{at}": rng.normal(size=rows) for at in range(5)}
    return pd.DataFrame(
        {
            "id": rng.permutation(rows) * 7 + 1000,
            **numbers,
            "count": rng.poisson(4, rows),
            "group": pd.Categorical(rng.choice(list("abcde"), rows)),
            "city": rng.choice([f"city {at}" for at in range(500)], rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D"),
        }
    )


def with_datacompy(in_r: pd.DataFrame, in_python: pd.DataFrame, key: str) -> bool:
    return datacompy.PandasCompare(in_r, in_python, join_columns=key, rel_tol=1e-8).matches()


def with_rtwin(in_r: object, in_python: object, key: str | None = None) -> bool:
    comparison = compare(in_r, in_python, key=key)
    str(comparison)
    return comparison.agrees


def peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def keyed() -> None:
    header("Rows", "Python's frame", "datacompy", "rtwin", "Ratio", "Peak / frame")
    for rows in ROUNDS:
        in_r = frame(rows)
        shuffled = in_r.sample(frac=1, random_state=1)
        as_text = [side.assign(id="P" + side["id"].astype(str)) for side in (in_r, shuffled)]
        cases = {
            "equal": (in_r, shuffled),
            "equal within tolerance": (
                in_r,
                shuffled.assign(**{f"x{at}": shuffled[f"x{at}"] * (1 + 1e-12) for at in range(5)}),
            ),
            "three columns differ": (
                in_r,
                shuffled.assign(x0=shuffled.x0 * 1.1, x1=shuffled.x1.round(2), city="x"),
            ),
            "equal, text key": tuple(as_text),
        }
        for name, frames in cases.items():
            rivals = [partial(one, *frames, "id") for one in (with_datacompy, with_rtwin)]
            assert rivals[0]() == rivals[1]() == name.startswith("equal")
            rival, rtwin = race(*rivals, rounds=ROUNDS[rows], warm=False)
            memory = peak(rivals[1]) / in_r.memory_usage(deep=True).sum()
            row(f"{rows:,}", name, seconds(rival), seconds(rtwin), ratio(rival, rtwin), f"{memory:.1f}x")


def with_numpy(in_r: np.ndarray, in_python: np.ndarray) -> None:
    with contextlib.suppress(AssertionError):
        np.testing.assert_allclose(in_python, in_r, rtol=1e-8)


def arrays() -> None:
    header("Shape", "Python's array", "assert_allclose", "rtwin", "Ratio")
    for shape in ((10,), (1000,), (1_000_000,), (1000, 1000)):
        in_r = np.random.default_rng(0).normal(size=shape)
        for name, in_python in (
            ("equal", in_r.copy()),
            ("within tolerance", in_r * (1 + 1e-12)),
            ("differs", in_r * 1.1),
        ):
            rival, rtwin = race(
                partial(with_numpy, in_r, in_python),
                partial(with_rtwin if name == "differs" else compare, in_r, in_python),
                rounds=301 if in_r.size <= 1000 else 15,
            )
            row(
                " x ".join(f"{size:,}" for size in shape),
                name,
                seconds(rival),
                seconds(rtwin),
                ratio(rival, rtwin),
            )


def with_polars_testing(in_r: pl.DataFrame, in_python: pl.DataFrame, key: str) -> bool:
    try:
        polars.testing.assert_frame_equal(in_python.sort(key), in_r.sort(key), rel_tol=1e-8, abs_tol=0)
    except AssertionError:
        return False
    return True


def with_polars_join(in_r: pl.DataFrame, in_python: pl.DataFrame, key: str) -> bool:
    """What a polars user would write: a full join, and a count of the rows that differ in each column."""

    def differs(name: str) -> pl.Expr:
        r, python = pl.col(name), pl.col(f"{name}_right")
        if in_r.schema[name].is_float():
            return ((r - python).abs() > 1e-8 * r.abs()).fill_null(r.ne_missing(python))
        return r.ne_missing(python)

    joined = in_r.lazy().join(in_python.lazy(), on=key, how="full")
    return not any(joined.select(differs(name).sum() for name in in_r.columns).collect().row(0))


def with_datacompy_polars(in_r: pl.DataFrame, in_python: pl.DataFrame, key: str) -> bool:
    return datacompy.PolarsCompare(in_r, in_python, join_columns=key, rel_tol=1e-8).matches()


def keyed_polars() -> None:
    """Every rival is handed polars frames, so rtwin's time includes reading them."""
    rivals = with_datacompy_polars, with_polars_testing, with_polars_join, with_rtwin
    header("Rows", "Python's frame", "rtwin", "datacompy on polars", "sort, assert_frame_equal", "a join")
    for rows in ROUNDS:
        in_r = pl.from_pandas(frame(rows).astype({"group": object}))
        shuffled = in_r.sample(fraction=1, shuffle=True, seed=1)
        changed = shuffled.with_columns(pl.col("x0") * 1.1, pl.col("x1").round(2), city=pl.lit("x"))
        for name, in_python in (("equal", shuffled), ("three columns differ", changed)):
            calls = [partial(one, in_r, in_python, "id") for one in rivals]
            assert {call() for call in calls} == {name == "equal"}
            *others, rtwin = race(*calls, rounds=ROUNDS[rows], warm=False)
            ratios = (f"{seconds(rival)} ({ratio(rival, rtwin)})" for rival in others)
            row(f"{rows:,}", name, seconds(rtwin), *ratios)


def records(size: int, factor: float = 1.0) -> list[dict]:
    return [
        {
            "id": at,
            "name": f"item {at}",
            "score": (at + 0.5) / 7 * factor,
            "place": {"x": at / 3, "y": at / 9 + 0.1},
            "tags": ["a", "b", "c"][: 2 + at % 2],
        }
        for at in range(size)
    ]


def with_deepdiff(in_r: object, in_python: object) -> bool:
    return not DeepDiff(in_r, in_python, math_epsilon=1e-8)


def nested() -> None:
    """R's side is as R sends it. DeepDiff is spared that, and gets plain lists and dicts."""
    header("Values", "Python's", "DeepDiff", "rtwin", "Ratio")
    plain, one_off = records(5000), records(5000)
    one_off[777]["score"] = 0.0
    from_r = [record | {"tags": pd.Series(record["tags"])} for record in records(5000)]
    named = {f"name {at}": (at + 0.5) / 7 for at in range(20_000)}
    copy = {name: value * 1.0 for name, value in named.items()}
    by_record, by_name = ("5,000 nested records", plain, from_r), ("20,000 names", named, pd.Series(named))
    for (title, as_plain, in_r), name, in_python in (
        (by_record, "equal", records(5000)),
        (by_record, "one differs", one_off),
        (by_record, "all differ", records(5000, 1.1)),
        (by_name, "equal", copy),
        (by_name, "equal, in another order", dict(reversed(copy.items()))),
        (by_name, "all differ", {name: value * 1.1 for name, value in named.items()}),
    ):
        rivals = partial(with_deepdiff, as_plain, in_python), partial(with_rtwin, in_r, in_python)
        assert rivals[0]() == rivals[1]() == name.startswith("equal")
        rival, rtwin = race(*rivals, rounds=3, warm=False)
        row(title, name, seconds(rival), seconds(rtwin), ratio(rival, rtwin))


def wide() -> None:
    header("Frame", "Python's", "datacompy", "rtwin", "Ratio")
    values = np.random.default_rng(0).normal(size=(100, 5000))
    in_r = pd.DataFrame(values).add_prefix("x").assign(id=range(100))
    for name, factor in (("equal", 1.0), ("every column differs", 1.1)):
        in_python = pd.DataFrame(values * factor).add_prefix("x").assign(id=range(100))
        rivals = [partial(one, in_r, in_python, "id") for one in (with_datacompy, with_rtwin)]
        rival, rtwin = race(*rivals, rounds=1, warm=False)
        row("100 x 5,000", name, seconds(rival), seconds(rtwin), ratio(rival, rtwin))


if __name__ == "__main__":
    TABLES = {"keyed": keyed, "polars": keyed_polars, "arrays": arrays, "nested": nested, "wide": wide}
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
