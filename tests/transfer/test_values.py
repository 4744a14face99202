"""Values survive the trip between rtwin and the port's process."""

import collections
import dataclasses
import datetime as dt
import decimal
import enum
import fractions
import os
import pickle
import sys
import types
import zoneinfo
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rtwin import RtwinError, compare
from rtwin.sandbox.transfer import NotCarried, dumps, loads

PARIS = zoneinfo.ZoneInfo("Europe/Paris")


def carried(value):
    return loads(dumps(value), Path(sys.executable))


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 2**70, -0.0, 1 + 2j, "é\ud800", b"x", (1, {2}), frozenset({3}), range(1, 9, 2)],
        [decimal.Decimal("1.10"), fractions.Fraction(1, 3), Path("a/b"), collections.Counter("aab")],
        [dt.date(2020, 2, 29), dt.time(1, 2, 3, 4), dt.timedelta(-1, 2, 3), dt.datetime(2020, 1, 1, 1)],
        [dt.datetime(2020, 10, 25, 2, 30, tzinfo=PARIS, fold=1), dt.datetime(2020, 1, 1, tzinfo=dt.UTC)],
        [np.float32(0.1), np.int8(3), np.True_, np.datetime64("2020-01"), np.str_("a"), np.str_("")],
        [np.array([[1, 2]], "uint8"), np.array(["a", "bc"]), np.array([[1], None], object), np.empty((0, 2))],
        [np.ma.array([1, 2], mask=[0, 1]), np.array([(1, "a")], [("n", int), ("s", "U2")])],
        [pd.NA, pd.NaT, pd.Timestamp("2020-01-01 00:00:00.000000001", tz="Asia/Tokyo"), pd.Timedelta(1)],
        [pd.Period("2020Q1"), pd.Period("2020"), pd.Interval(0, 1, "left")],
    ],
)
def test_scalars_and_containers_keep_their_type_and_value(value):
    assert repr(carried(value)) == repr(value)


def every_dtype():
    times = pd.date_range("2020-03-28", periods=3, freq="D", tz="Europe/Paris")
    columns = {
        "float": [0.1, np.nan, np.inf],
        "text": ["a", None, "c"],
        "objects": pd.array(["a", None, [1]], object),
        "string": pd.array(["a", None, "c"], "string"),
        "Int": pd.array([2**62 + 1, None, 3], "Int64"),
        "boolean": pd.array([True, None, False], "boolean"),
        "levels": pd.Categorical(["b", None, "a"], ["b", "unused", "a"], ordered=True),
        "bins": pd.cut([1, 5, 9], 2),
        "zoned": times,
        "naive": times.tz_localize(None).as_unit("s"),
        "lengths": pd.to_timedelta([1, None, 3], "D"),
        "months": pd.period_range("2020-01", periods=3, freq="M"),
        "arrow": pd.array([1, None, 3], "int64[pyarrow]"),
    }
    return pd.DataFrame(columns, times.rename("day"))


def test_frames_keep_their_dtypes_labels_and_attributes():
    frame = every_dtype()
    frame.attrs["r"] = {"class": ("table",)}
    several = pd.DataFrame(np.eye(2), pd.MultiIndex.from_tuples([("a", 1), ("a", None)], names=["k", None]))
    for one in frame, frame.iloc[:0], frame[[]], frame.set_axis(["same"] * frame.shape[1], axis=1), several:
        pd.testing.assert_frame_equal(carried(one), one, check_exact=True, check_index_type=True)
    pd.testing.assert_series_equal(carried(frame["levels"]), frame["levels"])
    assert carried(frame).attrs == frame.attrs


def test_polars_and_arrow():
    frame = pl.DataFrame(
        {"n": [1, None], "x": [np.nan, None], "e": pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"]))}
    )
    assert carried(frame.lazy()).equals(frame)
    assert carried(frame).schema == frame.schema
    assert carried(frame["n"]).equals(frame["n"])
    assert carried(pa.table({"n": [1, None]})).equals(pa.table({"n": [1, None]}))


@dataclasses.dataclass(slots=True)
class Summary:
    mean: float
    parts: list

    @property
    def double(self):
        return 2 * self.mean

    @property
    def next(self):
        return Summary(self.mean + 1, [])

    @property
    def broken(self):
        raise ValueError("a secret")


def test_result_objects_are_compared_by_their_attributes_and_properties():
    Limits = collections.namedtuple("Limits", "low high")
    summary = carried(
        Summary(1.5, [Limits(1, 2), types.SimpleNamespace(n=3), enum.Enum("Side", "left").left])
    )
    limits, space, side = summary.parts
    assert (limits, limits.high, space.n, side.name) == ((1, 2), 2, 3, "left")
    assert [field.name for field in dataclasses.fields(summary)] == ["mean", "parts"]
    assert compare({"mean": 1.5, "double": 3.0}, summary).agrees
    assert not compare({"mean": 1.5, "double": 3.1}, summary).agrees
    assert isinstance(summary.next.next.next, NotCarried)
    assert summary.broken.why == "reading it raised ValueError"


def test_an_object_may_contain_itself():
    summary = Summary(1.0, [])
    summary.parts.append(summary)
    copy = carried(summary)
    assert copy.parts[0] is copy


def test_what_is_not_data_becomes_a_placeholder_and_is_left_alone():
    numbers = iter([1, 2])
    found = carried([len, numbers, os, object(), sys.stdin, pd.Series([1]).groupby([1]), 7])
    assert [type(one) for one in found] == [NotCarried] * 6 + [int]
    assert list(numbers) == [1, 2]
    with pytest.raises(RtwinError, match=r"list_iterator could not be copied.*it is not data"):
        compare([1, 2], found[1])


def test_a_function_can_be_sent_by_reference():
    data = dumps({"f": len, "x": np.ones(1)}, refer=lambda value: value.__name__)
    assert loads(data, Path(sys.executable), resolve=str.upper) == {"f": "LEN", "x": 1}


def test_loading_runs_none_of_the_senders_code():
    with pytest.raises(pickle.UnpicklingError, match="does not write"):
        loads(pickle.dumps(Summary(1.0, [])), Path(sys.executable))
