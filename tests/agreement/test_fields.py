"""Rules 7 and 8: only, ignore, known, and tolerances by field."""

import pandas as pd
import pytest

from rtwin import RtwinError, compare

IN_R = {"fit.stats": {"aic": 102.5, "r2": 0.75}, "d": pd.DataFrame({"value": [1.5, 2.5], "g": ["a", "b"]})}
IN_PYTHON = {
    "fit_stats": {"aic": 100.5, "r2": 0.75},
    "d": pd.DataFrame({"value": [1.5, 2.5], "g": ["a", "z"]}),
}


def fields(**options):
    return [difference.field for difference in compare(IN_R, IN_PYTHON, **options).differences]


@pytest.mark.parametrize("name", ["aic", "fit.stats.aic", "fit_stats.aic", "fit.stats"])
def test_a_field_answers_to_its_path_in_either_language(name):
    assert fields(ignore=name) == ["d.g"]
    assert fields(only=name) == ["fit.stats.aic"]
    assert fields(rtol={name: 0.1}) == fields(atol={name: 3}) == ["d.g"]


def test_the_deepest_tolerance_holds():
    assert fields(only="aic", rtol={"fit.stats": 0.1, "aic": 1e-3}) == ["fit.stats.aic"]


def test_what_was_left_out_is_listed():
    comparison = compare(IN_R, IN_PYTHON, only=["r2", "d"], ignore="g")
    assert comparison.agrees
    assert [(s.field, s.reason) for s in comparison.not_compared] == [
        ("fit.stats.aic", "not in only="),
        ("d.g", "ignored"),
    ]


def test_a_column_named_value_is_only_that_column():
    assert not compare(IN_R["d"], IN_PYTHON["d"], ignore="value").agrees


def test_a_field_on_one_side_can_be_ignored_but_not_passed_over():
    assert compare({"a": 1}, {"a": 1, "b": 2}, ignore="b").agrees
    assert compare({"a": 1}, {"a": 1, "b": 2}, only="a").agrees
    assert not compare({"a": 1}, {"a": 1, "b": 2}, only=["a", "b"]).agrees


def test_the_names_of_a_vector_are_fields():
    in_r, in_python = pd.Series({"a": 1.5, "b": 2.5}), pd.Series({"a": 1.5, "b": 2.6})
    assert compare(in_r, in_python, ignore="b").agrees
    assert not compare(in_r, in_python, ignore="a").agrees


@pytest.mark.parametrize(
    "options",
    [
        {"only": "aicc"},
        {"ignore": ["aicc"]},
        {"rtol": {"aicc": 0.1}},
        {"atol": {"aicc": 0.1}},
        {"up_to": {"aicc": "sign"}},
        {"known": {"aicc": (2, "why")}},
    ],
)
def test_a_name_that_matches_nothing_is_an_error(options):
    with pytest.raises(RtwinError, match=r"'aicc', which is not a field.*fit\.stats\.aic"):
        compare(IN_R, IN_PYTHON, **options)


@pytest.mark.parametrize("options", [{"only": []}, {"ignore": ["d", "fit.stats"]}])
def test_leaving_everything_out_is_an_error(options):
    with pytest.raises(RtwinError, match="othing"):
        compare(IN_R, IN_PYTHON, **options)


@pytest.mark.parametrize(
    "bound", [(2, "sigma"), {"rtol": 0.02, "reason": "sigma"}, {"cells": 1, "reason": "sigma"}]
)
def test_a_known_difference_passes_and_shows(bound):
    comparison = compare(IN_R, IN_PYTHON, only="fit.stats", known={"aic": bound})
    assert comparison.agrees
    assert comparison.agreement != "identical"
    assert [(known.field, known.reason) for known in comparison.known] == [("fit.stats.aic", "sigma")]
    assert "sigma" in str(comparison)


@pytest.mark.parametrize(
    "bound", [(1.99, "why"), {"rtol": 0.01, "reason": "why"}, {"cells": 0, "reason": "why"}]
)
def test_a_known_difference_fails_past_its_bound(bound):
    (difference,) = compare(IN_R, IN_PYTHON, only="aic", known={"aic": bound}).differences
    assert "beyond the known bound" in difference.summary


def test_a_known_difference_fails_once_it_is_gone():
    (difference,) = compare(IN_R, IN_PYTHON, only="r2", known={"r2": (1, "why")}).differences
    assert (difference.field, difference.kind) == ("r2", "known")


@pytest.mark.parametrize("in_python", [[1.5, None], [1.5, float("inf")], [1.5], ["a", "b"]])
def test_a_bound_on_the_gap_excuses_nothing_but_a_gap(in_python):
    assert not compare({"x": [1.5, 2.5]}, {"x": in_python}, known={"x": (1e9, "why")}).agrees


@pytest.mark.parametrize("entry", ["why", 2, (2, ""), (float("inf"), "why"), {"reason": "why"}])
def test_a_known_difference_needs_a_bound_and_a_reason(entry):
    with pytest.raises(RtwinError, match="bound"):
        compare(IN_R, IN_PYTHON, known={"aic": entry})
