"""`rtwin diff` on R's CSV and pandas' CSV of one frame, against pandas.read_csv with datacompy."""

import csv
import logging
import tempfile
from functools import partial
from pathlib import Path

import datacompy
import numpy as np
import pandas as pd
from timing import header, race, ratio, row, seconds

from rtwin import read
from rtwin.files.diff import diff
from rtwin.pairs.table import parse_options


def policies(rows):
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            **{f"x{at}": rng.normal(size=rows) for at in range(4)},
            "gross": np.where(rng.random(rows) < 0.05, np.nan, rng.gamma(2, 200, rows).round(2)),
            "claims": rng.poisson(1, rows),
            "cover": rng.choice(["Basic", "Full", "Third party"], rows),
            "young": rng.random(rows) < 0.2,
            "start": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
        }
    )


def write_both(rows, folder):
    """One file in write.csv's style, and one in pandas' with the rows shuffled."""
    frame, paths = policies(rows), (folder / "r.csv", folder / "python.csv")
    as_r = frame.assign(cover='"' + frame.cover + '"', young=np.where(frame.young, "TRUE", "FALSE"))
    as_r.columns = [f'"{name}"' for name in frame]
    as_r.to_csv(
        paths[0], index=False, na_rep="NA", float_format="%.15g", quoting=csv.QUOTE_NONE, quotechar="'"
    )
    frame.sample(frac=1, random_state=1).to_csv(paths[1], index=False)
    return paths


def with_rtwin(paths):
    assert diff(*paths, reading={}, flags=parse_options("the benchmark", {"key": ["id"]}).flags).passed


def with_datacompy(paths):
    assert datacompy.PandasCompare(*map(pd.read_csv, paths), join_columns="id", rel_tol=1e-8).matches()


def main():
    logging.disable(logging.WARNING)
    header("10 columns of CSV", "rtwin", "Alternative", "Its time", "Speed-up")
    for rows, rounds in (200, 15), (1_000_000, 3):
        with tempfile.TemporaryDirectory() as folder:
            paths = write_both(rows, Path(folder))
            for job, by_rtwin, name, by_rival in (
                (
                    "read",
                    lambda paths: read(paths[0]),
                    "pandas.read_csv",
                    lambda paths: pd.read_csv(paths[0]),
                ),
                ("diff", with_rtwin, "pandas.read_csv and datacompy", with_datacompy),
            ):
                times = race(partial(by_rtwin, paths), partial(by_rival, paths), rounds=rounds)
                row(f"{job}, {rows:,} rows", seconds(times[0]), name, seconds(times[1]), ratio(*times[::-1]))


if __name__ == "__main__":
    main()
