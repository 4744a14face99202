"""Rule 2, and values that are not numbers."""

import dataclasses
import datetime
from collections import namedtuple
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from rtwin import RtwinError, compare

NOON = pd.Timestamp("2021-03-28 12:00", tz="Europe/Oslo")
Fit = namedtuple("Fit", "slope p_value")


def factor(values, levels=None):
    return pd.Series(pd.Categorical(values, levels))


def untyped(**columns):
    frame = pd.DataFrame(columns)
    frame.attrs["untyped"] = True
    return frame


@dataclasses.dataclass
class Summary:
    mean: float
    extra: int = 0


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        (2.5, [2.5]),
        (2.5, np.array([[2.5]])),
        (pd.Series([1.5, 2.5]), np.array([[1.5], [2.5]])),
        (pd.DataFrame({"x": [1.5, 2.5]}), (1.5, 2.5)),
        (np.array([[1.5, 2], [3, 4]]), [[1.5, 2], [3, 4]]),
        (np.eye(2), sparse.eye(2)),
        (np.eye(2), pd.DataFrame(np.eye(2), columns=["a", "b"])),
        (factor(["a", None]), ["a", None]),
        (factor(["a", "b"]), factor(["a", "b"], ["b", "a"])),
        (factor(["4", "6"]), [4, 6]),
        (factor(["4", "1e+05"]), factor([4.0, 100000.0])),
        (factor(["TRUE", "FALSE"]), [True, False]),
        (factor(["(18,25]", "(25,1e+03]"]), pd.Series(pd.cut([20, 30], [18, 25, 1000]))),
        (factor(["(18,25]"]), ["(18, 25]"]),
        (untyped(x=["4", "2.5"]), pd.DataFrame({"x": [4, 2.5]})),
        (pd.DataFrame({"d": pd.to_datetime(["2020-01-31", None])}), untyped(d=["2020-01-31", None])),
        (pd.Series(pd.to_datetime(["2020-01-31"])), [datetime.date(2020, 1, 31)]),
        (NOON, NOON.tz_convert("UTC")),
        (NOON, NOON.tz_localize(None)),
        (pd.Timedelta(days=1), np.timedelta64(24, "h")),
        ({"a.b": 1.5, "c": {"d": "x", "e": None}}, {"c": {"e": None, "d": "x"}, "a_b": 1.5}),
        ({"slope": 1.5, "p.value": 0.1}, Fit(1.5, 0.1)),
        ({"slope": 1.5}, SimpleNamespace(slope=1.5)),
        (pd.Series([1.5, 0.1]), Fit(1.5, 0.1)),
        (pd.Series({"a": 1.5, "b": 2.5}), {"b": 2.5, "a": 1.5}),
        ({"a": 1.5, "b": 2.5}, pd.Series({"b": 2.5, "a": 1.5})),
        (pd.DataFrame({"a": [1.5, 2], "b": ["x", "y"]}), {"a": [1.5, 2], "b": ["x", "y"]}),
        ([[1.5], [2.5, 3.5], {"a": "x"}], ([1.5], np.array([2.5, 3.5]), {"a": "x"})),
        ([("a", 1.5), ("", "x")], [("a", 1.5), ("", "x")]),
        (pd.DataFrame({"l": [[1.5, 2], [3.0]]}), pd.DataFrame({"l": [np.array([1.5, 2]), 3.0]})),
        (b"\x00\x01", b"\x00\x01"),
    ],
)
def test_agrees(in_r, in_python):
    assert compare(in_r, in_python).agrees


@pytest.mark.parametrize(
    ("in_r", "in_python", "kind"),
    [
        (2.5, [2.5, 2.5], "shape"),
        ([2.5, 2.5], 2.5, "shape"),
        ([1.5, 2.5], np.array([[1.5, 2.5]]), "shape"),
        (np.ones((2, 3)), np.ones((3, 2)), "shape"),
        (np.ones((2, 3)), np.ones((1, 3)), "shape"),
        (np.ones((2, 3)), np.ones(6), "shape"),
        (np.ones((2, 2, 2)), np.ones((2, 4)), "shape"),
        ([1.5], [], "shape"),
        (pd.DataFrame({"a": [1, 1]}), pd.DataFrame({"a": [1]}), "shape"),
        ([[1.5], [2.5, 3.5]], [[1.5], [2.5, 3.5], []], "shape"),
        ("a", "A", "values"),
        ("a", "a ", "values"),
        ("4", "4.0", "values"),
        ("4", 4, "type"),
        (factor(["007", "8"]), [7, 8], "values"),
        (untyped(x=["007"]), pd.DataFrame({"x": [7]}), "type"),
        (factor(["x", "8"]), [None, 8], "missing"),
        (factor(["a", "b"]), [0, 1], "type"),
        (factor(["a", "b"]), factor(["b", "a"], ["b", "a"]), "values"),
        (factor(["a", "b"]), factor(["a", "c"]), "values"),
        (factor(["(18,25]"]), pd.Series(pd.cut([20], [18, 25], right=False)), "values"),
        (["NA", "a"], [None, "a"], "missing"),
        (NOON, NOON + pd.Timedelta(microseconds=1), "values"),
        (NOON, NOON.tz_localize(None).tz_localize("UTC"), "values"),
        (pd.Timestamp("1970-01-02"), 1, "type"),
        (pd.Timedelta(days=1), 1, "type"),
        ({"a": 1}, {"a": 1, "b": 2}, "names"),
        ({"a": 1, "b": 2}, {"a": 1}, "names"),
        ({"a": 1, "b": 2}, SimpleNamespace(a=1), "names"),
        ({"a": 1, "b": None}, {"a": 1, "b": 0}, "type"),
        ({"a": 1, "b": 0}, {"a": 1, "b": None}, "missing"),
        ({"a": 1}, [1], "type"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), "names"),
        (pd.DataFrame({"l": [[1.5, 2], [3.0]]}), pd.DataFrame({"l": [[1.5, 2], [3.1]]}), "values"),
        ([1, "a"], ["1", "a"], "values"),
        (b"\x00", b"\x01", "values"),
    ],
)
def test_differs(in_r, in_python, kind):
    assert compare(in_r, in_python).differences[0].kind == kind


def test_what_a_result_object_has_besides_is_listed():
    assert [skipped.field for skipped in compare({"mean": 1.5}, Summary(1.5)).not_compared] == ["extra"]


def test_a_labelled_array_meets_an_ndarray():
    block = np.arange(24.0).reshape(2, 3, 4)
    index = pd.MultiIndex.from_product([list("wxyz"), list("pqr"), list("ba")]).reorder_levels([2, 1, 0])
    in_r = pd.Series(block.ravel("F"), index)
    assert compare(in_r, block).agrees
    assert not compare(in_r, block[::-1]).agrees


def test_a_value_that_contains_itself_is_refused():
    loop = {}
    loop["self"] = loop
    with pytest.raises(RtwinError, match="nested"):
        compare(loop, loop)


def test_the_values_are_left_as_they_were():
    in_r = pd.DataFrame({"k": [2, 1, None], "x": [1.5, -2, 3], "g": factor(["a", None, "b"])})
    in_python = in_r.iloc[::-1].assign(x=lambda frame: -frame.x)
    before = in_r.copy(), in_python.copy()
    assert compare(in_r, in_python, key="k", up_to="sign").agrees
    assert in_r.equals(before[0])
    assert in_python.equals(before[1])


def test_a_dict_of_columns_is_a_frame():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert compare(frame, {"a": [2, 1], "b": [4, 3]}, key="a").agrees
    assert compare(frame, {"a": [2, 1], "b": [4, 3]}, up_to="order").agrees
    assert not compare(frame, {"a": [1, 2], "b": [4, 3]}, up_to="order").agrees
    assert not compare({"a": [1, 2], "b": [4, 3]}, frame, up_to="order").agrees
    assert not compare(frame, {"a": [-1, -2], "b": [3, 5]}, up_to="rotation").agrees


@pytest.mark.parametrize("form", [dict, SimpleNamespace])
def test_one_sign_serves_a_whole_named_vector(form):
    axis = pd.Series({"a": 0.6, "b": 0.8})
    assert compare(axis, form(a=-0.6, b=-0.8), up_to="sign").agrees
    assert not compare(axis, form(a=-0.6, b=0.8), up_to="sign").agrees
    with pytest.raises(RtwinError, match="as a whole"):
        compare(axis, form(a=-0.6, b=0.8), up_to="sign", rtol={"a": 1e-3})


def test_groups_in_a_dict_are_relabelled_together():
    groups = pd.Series({"a": 1, "b": 1, "c": 2})
    assert compare(groups, {"a": 5, "b": 5, "c": 0}, up_to="labels").agrees
    assert not compare(groups, {"a": 5, "b": 0, "c": 0}, up_to="labels").agrees


def test_a_known_number_of_cells_is_a_total():
    in_r, in_python = ({"x": pd.DataFrame({"a": [1, last], "b": [1, last]})} for last in (2, 3))
    assert compare(in_r, in_python, known={"x": {"cells": 2, "reason": "why"}}).agrees
    assert not compare(in_r, in_python, known={"x": {"cells": 1, "reason": "why"}}).agrees


def test_named_axes_beat_positions():
    d = pd.DataFrame({"a": [0, 0, 0, 1], "b": [0, 1, 1, 1]})
    table = pd.crosstab(d.a, d.b)
    assert not compare(table, table.rename_axis(index="b", columns="a")).agrees
    assert not compare(table.stack(), table.stack().rename_axis(["b", "a"])).agrees
    assert compare(table.stack(), table.T.stack()).agrees
    in_r = pd.DataFrame([[1, 2]], columns=["1", "0"])
    assert not compare(in_r, pd.DataFrame([[1, 2]])).agrees
    assert compare(in_r, pd.DataFrame([[2, 1]])).agrees


def test_zoned_labels_are_instants():
    in_r = pd.Series([1.5], pd.DatetimeIndex(["2020-01-01"], tz="UTC"))
    assert compare(in_r, in_r.tz_convert("Asia/Tokyo")).agrees
    assert not compare(in_r, in_r.tz_localize(None).tz_localize("Asia/Tokyo")).agrees


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ([2**60], [Decimal(2**60 + 1)]),
        ([1e10 + 1, np.inf], [1e10 + 2, np.inf]),
        (np.eye(2), [np.ma.array([1.0, 0], mask=[0, 1]), np.array([0, 1.0])]),
        (np.array([[1, 2]]), [np.array([1, 2], "M8[ns]")]),
        (pd.Series([1.0, 2], [pd.NA, "a"]), pd.Series([3.0, 5], [pd.NA, "a"])),
    ],
)
@pytest.mark.filterwarnings("error")
def test_odd_values_differ(in_r, in_python):
    assert not compare(in_r, in_python).agrees


def nested(depth):
    value = [1.5]
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("in_r", "in_python", "cause"),
    [
        ([1], ["\ud800"], "not valid Unicode"),
        ([1], [10**400], "beyond the range"),
        (1.5, 10**400, "beyond the range"),
        ({"a": [1.5, "x"]}, {"a": [10**400, "x"]}, "beyond the range"),
        (nested(5000), nested(5000), "nested"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_that_r_cannot_hold_are_errors(in_r, in_python, cause):
    with pytest.raises(RtwinError, match=cause):
        compare(in_r, in_python)


@pytest.mark.parametrize(
    ("in_r", "in_python", "named"),
    [
        (1.5, object(), "object"),
        ([1.5, 2.5], iter([1.5, 2.5]), "list_iterator"),
        ({"a": 1.5}, SimpleNamespace(b=1.5), "SimpleNamespace"),
        ({"mean": 1.5}, {"mean": pd.Series([1.5]).mean}, "method.*Call it"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"g": [1]}).groupby("g"), "DataFrameGroupBy"),
    ],
)
def test_an_object_that_is_not_understood_gets_no_verdict(in_r, in_python, named):
    with pytest.raises(RtwinError, match=named):
        compare(in_r, in_python)


@pytest.mark.parametrize("form", ["eager", "lazy", "arrow", "nested"])
def test_polars_and_arrow_keep_whole_numbers_whole(form):
    polars = pytest.importorskip("polars")

    def agrees(in_r, in_python, **options):
        table = polars.DataFrame({"n": [in_python, None]})
        table = {"lazy": table.lazy(), "arrow": table.to_arrow()}.get(form, table)
        sides = pd.DataFrame({"n": in_r}), table
        return compare(*([side] if form == "nested" else side for side in sides), **options).agrees

    assert not agrees([20000.0, np.nan], 20001, rtol=1e-4)
    assert agrees(pd.array([1234567890123456789, None]), 1234567890123456789)
    assert not agrees(pd.array([1234567890123456789, None]), 1234567890123456788)


def test_unordered_items_are_paired_on_the_fields_wanted():
    in_r, in_python = [{"a": 1, "b": 2}, {"a": 2, "b": 3}], [{"a": 2, "b": 9}, {"a": 1, "b": 9}]
    assert compare(in_r, in_python, up_to="order", only="a").agrees
    assert not compare(in_r, in_python, up_to="order").agrees


def test_labels_that_serve_as_fields_have_placeholders():
    pay = pd.Series({"Zelda": 1.5, "Quincy": 2.5, "Mary.Ann": 3.5, "Ulla": np.nan})
    other = {"Zelda": 9.0, "Mary_Ann": 3.5, "Bob": 2.0, "Ulla": np.nan}
    for sides in ((pay, other), (other, pay), ({"pay": pay}, {"pay": other})):
        found = compare(*sides)
        fields = {part.field for part in (*found.quantities, *found.differences, *found.not_compared)}
        assert fields == dict(found.placeholders).keys()
        with pytest.raises(RtwinError) as error:
            compare(*sides, only="typo")
        shown = f"{dict(found.placeholders).values()} {error.value}"
        assert not any(name in shown for name in ("Zelda", "Quincy", "Mary", "Bob", "Ulla"))


def test_an_arrow_column_that_pandas_cannot_hold_is_an_error():
    with pytest.raises(RtwinError, match=r"Cast the column of type time64\[ns\]"):
        compare([1, 2], pa.array([1, 2], pa.time64("ns")))
