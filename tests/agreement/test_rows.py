"""Rows go by key, then by label, then by position."""

import numpy as np
import pandas as pd
import pytest

from rtwin import RtwinError, compare

FRAME = pd.DataFrame({"policy.id": [11, 12, 13, 14], "x": [0.5, 1.5, 2.5, 3.5], "g": list("aabb")})


def found(comparison):
    return [
        (difference.kind, difference.summary, *difference.examples) for difference in comparison.differences
    ]


@pytest.mark.parametrize("key", ["policy.id", "policy_id", ["g", "x"]])
def test_a_key_matches_rows_in_any_order(key):
    comparison = compare(FRAME, FRAME.iloc[::-1, ::-1].rename(columns={"policy.id": "policy_id"}), key=key)
    assert comparison.agrees
    assert "Aligned: policy.id = policy_id; column order differs; row order differs" in str(comparison)


def test_every_differing_column_is_named_with_its_keys():
    in_python = FRAME.assign(x=[0.5, 1.5, 9.5, None], g=list("zabb"))
    assert found(compare(FRAME, in_python, key="policy.id")) == [
        ("values", "1 of 4 values differs", "policy.id=13: R 2.5, Python 9.5 (allowed 2.5e-08)"),
        ("missing", "1 value is NA only in Python", "policy.id=14: R 3.5, Python NA"),
        ("values", "1 of 4 values differs", 'policy.id=11: R "a", Python "z"'),
    ]


def test_rows_on_one_side_only():
    assert found(compare(FRAME.iloc[:3], FRAME.iloc[2:], key="policy.id")) == [
        ("rows", "2 rows are only in R", "policy.id=11; policy.id=12"),
        ("rows", "1 row is only in Python", "policy.id=14"),
    ]


def test_no_row_in_common_differs():
    assert not compare(FRAME.iloc[:2], FRAME.iloc[2:], key="policy.id").agrees
    assert not compare(FRAME, FRAME.iloc[:0], key="policy.id").agrees


def test_a_key_that_one_side_repeats_is_a_difference():
    assert found(compare(FRAME, FRAME.iloc[[0, 1, 1, 2, 3]], key="policy.id")) == [
        ("keys", "1 key is repeated, and those rows were left out", "policy.id=12: 1 row in R, 2 in Python")
    ]


@pytest.mark.parametrize(
    ("in_python", "key", "message"),
    [
        (FRAME, "g", "does not identify a row"),
        (FRAME, "policy", "Did you mean 'policy.id'"),
        (FRAME.drop(columns="g"), "g", "only in R"),
        (FRAME.astype({"policy.id": str}), "policy.id", "numbers in R and text in Python"),
        (FRAME.to_numpy(), "g", "names no column"),
    ],
)
def test_a_key_that_cannot_serve_is_an_error(in_python, key, message):
    with pytest.raises(RtwinError, match=message):
        compare(FRAME, in_python, key=key)


@pytest.mark.parametrize(
    ("in_r", "in_python", "agrees"),
    [
        (pd.Categorical(["4", "6"]), [6, 4], True),
        (pd.array([1, None], "Int64"), [np.nan, 1.0], True),
        (["a", None], [None, "a"], True),
        ([0.3, 0.7], [0.7, 0.1 + 0.2], True),
        (pd.Categorical(["(0,1]", "(1,2]"]), pd.cut([1.5, 0.5], [0, 1, 2]), True),
        (
            pd.to_datetime(["2020-01-01", "2020-01-02"]).as_unit("s"),
            pd.to_datetime(["2020-01-02", "2020-01-01"]),
            True,
        ),
        (pd.Categorical(["007", "8"]), [8, 7], False),
        (["a", "b"], ["B", "a"], False),
        (["a", "NA"], [None, "a"], False),
        ([1, 2**53 + 1], [float(2**53), 1.0], False),
        ([1.0, 1e15 + 1], [1e15 + 2, 1.0], False),
        ([1.0, 1e15], [1e15 + 0.5, 1.0], False),
    ],
)
def test_keys_are_matched_by_value(in_r, in_python, agrees):
    frames = pd.DataFrame({"k": in_r, "x": [1.5, 2.5]}), pd.DataFrame({"k": in_python, "x": [2.5, 1.5]})
    assert compare(*frames, key="k").agrees == agrees


def test_matching_keys_beside_empty_columns_are_no_evidence():
    frame = FRAME[["policy.id"]].assign(x=np.nan)
    with pytest.raises(RtwinError, match="Nothing to compare"):
        compare(frame, frame, key="policy.id")
    assert compare(frame[["policy.id"]], frame[["policy.id"]], key="policy.id").agrees


def test_groupby_leaves_the_key_in_the_index():
    in_r = pd.DataFrame({"g": ["a", "b"], "x": [1.0, 3.0]})
    groups = FRAME.groupby("g")
    assert compare(in_r, groups[["x"]].mean()).agrees
    assert compare(in_r, groups["x"].mean(), key="g").agrees
    assert not compare(in_r, groups["x"].max()).agrees


def test_a_two_way_table_meets_a_groupby_on_two_keys():
    in_r = pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["0", "1"])
    in_python = pd.Series([1, 2, 3, 4], pd.MultiIndex.from_product([["a", "b"], [0, 1]]))
    assert compare(in_r, in_python).agrees
    assert not compare(in_r, in_python.iloc[:3]).agrees


def test_a_key_serves_the_frames_of_a_list_that_have_it():
    assert compare({"d": FRAME, "n": 4}, {"d": FRAME.iloc[::-1], "n": 4}, key="policy.id").agrees


@pytest.mark.parametrize(
    ("labels", "python_labels", "agrees"),
    [
        (["a", "b"], ["b", "a"], True),
        (["a", "b"], ["a", "b"], False),
        (["a", "b"], ["B", "A"], False),
        (["a", "b"], ["c", "d"], False),
        (["4", "6"], [6, 4], True),
        (["4", "6"], pd.Index([9, 4], name="cyl"), False),
        (["1", "0"], [0, 1], True),
        (["5%", "50%"], [0.5, 0.05], True),
        (["TRUE", "FALSE"], [False, True], True),
        (["a", None], [np.nan, "a"], True),
        (["(Intercept)", "Sepal.Width"], ["Sepal_Width", "const"], True),
        (["(Intercept)", "Sepal.Width"], ["sepal_width", "const"], False),
        (["2020-01-01", "2020-01-02"], pd.to_datetime(["2020-01-02", "2020-01-01"]), True),
        ([("a", "4"), ("a", "6")], [("a", 6), ("a", 4)], True),
    ],
)
def test_labels_beat_positions(labels, python_labels, agrees):
    in_r, in_python = pd.Series([1.5, 2.5], pd.Index(labels)), pd.Series([2.5, 1.5], pd.Index(python_labels))
    assert compare(in_r, in_python).agrees == agrees


def test_other_labels_in_the_same_positions_differ():
    assert not compare(pd.Series({"4": 11, "6": 7}), pd.Series({4: 11, 9: 7}).rename_axis("cyl")).agrees
    assert not compare(pd.Series({"a": 11, "b": 7}), pd.Series({"c": 11, "d": 7})).agrees


def test_integers_that_may_be_ids_or_row_numbers_get_no_verdict():
    in_r, in_python = FRAME.set_axis([7, 3, 9, 1]), FRAME.set_axis([0, 5, 6, 8])
    with pytest.raises(RtwinError, match="With by_position=True they agree"):
        compare(in_r, in_python)
    assert compare(in_r, in_python, by_position=True).agrees
    assert not compare(in_r, in_python.assign(x=0.5)).agrees
    assert compare(FRAME, FRAME.set_axis([3, 2, 1, 0])).agrees


def test_going_by_position_is_reported():
    comparison = compare(pd.Series({"a": 1.5, "b": 2.5}), [1.5, 2.5])
    assert [alignment.kind for alignment in comparison.alignments] == ["position"]


def test_repeated_labels_in_another_order_are_ambiguous():
    in_r = pd.Series([1, 2, 3], list("aab"))
    assert compare(in_r, in_r).agrees
    with pytest.raises(RtwinError, match="repeated"):
        compare(in_r, in_r.iloc[::-1])


def test_many_labels():
    in_r = pd.Series(np.arange(20_000) / 3, [f"id{at}" for at in range(20_000)])
    assert compare(in_r, in_r.iloc[::-1]).agrees
    assert found(compare(in_r, in_r.iloc[:0:-1])) == [("rows", "1 row is only in R", "id0")]


def test_sorted_row_numbers_do_not_undo_the_sort():
    in_r = FRAME.iloc[::-1]
    assert compare(in_r, in_r.reset_index(drop=True)).agrees
    assert compare(in_r["x"], in_r["x"].reset_index(drop=True)).agrees
    assert not compare(in_r, FRAME.iloc[[1, 0, 2, 3]]).agrees


def test_the_row_numbers_that_one_filter_leaves_are_labels():
    in_r = FRAME.set_axis([4, 6, 8, 9])
    assert compare(in_r, in_r.iloc[::-1], up_to="order").agrees
    assert not compare(in_r, in_r.iloc[::-1]).agrees
    assert not compare(in_r, in_r.set_axis([9, 8, 6, 4]), up_to="order").agrees
