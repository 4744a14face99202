"""What counts as evidence, and how far two numbers may differ."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from rtwin import RtwinError, compare
from rtwin.agreement.equal import equal_numbers

NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        (1.5, 1.5 * (1 + 9e-9)),
        ([INF, -INF, NAN, 1.0], [INF, -INF, None, 1.0]),
        (0.0, -0.0),
        (3, 3.0),
        (18, 18.000000000000004),
        (True, 1),
        (1 + 2j, 1 + 2.00000000001j),
        (0.1, Decimal("0.1")),
        ([1.0, -1.0, 1e-17], [1.0, -1.0, -3e-17]),
        (2**70, 2**70),
        (1e20, 1e20 * (1 + 1e-12)),
        (pd.Series([1, None], dtype="Int64"), np.ma.masked_array([1, 5], [False, True])),
        (pd.Series([1.5, None], dtype="Float64"), pd.Series([1.5, None], dtype="double[pyarrow]")),
    ],
)
def test_agrees(in_r, in_python):
    assert compare(in_r, in_python).agrees


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        (1.5, 1.5 * (1 + 2e-8)),
        ([0.5, 1.39e-53], [0.5, 1.55e-53]),
        ([-3.7, 1.39e-53], [-3.7, 1.55e-53]),
        (
            pd.Series({"t": -3.7, "df": 9.0, "p.value": 1e-15}),
            pd.Series({"t": -3.7, "df": 9.0, "p.value": 2e-15}),
        ),
        (pd.Series({"t": -3.7, "df": 9.0, "x": 1e-15}), {"t": -3.7, "df": 9.0, "x": 2e-15}),
        (0.0, 1e-300),
        (INF, -INF),
        (INF, 1e308),
        (1e308, INF),
        (1e308, -1e308),
        ([1.0, NAN], [1.0, 0.0]),
        ([1.0, INF], [1.0, NAN]),
        (1_000_000_001, 1_000_000_002),
        (1_000_000_001.0, 1_000_000_002.0),
        (2**62, 2**62 + 1),
        (2**53 + 1, float(2**53)),
        (2**70, 2**70 + 1),
        ([2**53 + 1, 0.5], [2**53, 0.5]),
        (np.array([2**63 - 1]), np.array([2**63], dtype=np.uint64)),
        (1 + 2j, 1 - 2j),
        (True, 2),
        ([1e12, -1.0, 1.0, 1e-3], [1e12, -1.0, 1.0, 1.001e-3]),
        ([1.0, 5.0], np.ma.masked_array([1.0, 5.0], [False, True])),
    ],
)
def test_differs(in_r, in_python):
    assert not compare(in_r, in_python).agrees


def test_r_is_the_reference():
    assert compare(100.0, 90.5, rtol=0.1).agrees
    assert not compare(90.5, 100.0, rtol=0.1).agrees


def test_one_large_error_is_not_averaged_away():
    in_r = np.linspace(1, 2, 100_000)
    in_python = in_r.copy()
    in_python[777] *= 1 + 1e-7
    (quantity,) = compare(in_r, in_python).quantities
    assert (quantity.differing, quantity.shown[0].where) == (1, "[777]")


def test_counts_are_exact_unless_a_tolerance_names_them():
    in_r, in_python = {"n": 1000, "mean": 2.0}, {"n": 1001, "mean": 2.001}
    assert [d.field for d in compare(in_r, in_python, rtol=0.01).differences] == ["n"]
    assert compare(in_r, in_python, rtol={"n": 0.01, "mean": 0.01}).agrees


def test_cells_that_pass_only_by_atol_are_counted():
    comparison = compare([1.0, 0.0, 0.0], [1.0, 1e-9, 0.0], atol=1e-8)
    assert comparison.quantities[0].by_atol == 1
    assert "Passed only by atol: 1 of 3" in str(comparison)


def test_an_atol_of_zero_takes_the_noise_floor_away():
    assert not compare([1.0, -1.0, 1e-17], [1.0, -1.0, 3e-17], atol=0).agrees


def test_each_column_of_a_matrix_has_its_own_floor():
    in_r = np.array([[1e9, 1e-6], [-1e9, -1e-6]])
    assert not compare(in_r, in_r * [1, 1.001]).agrees


def test_the_worst_gap_is_kept_when_the_check_passes():
    comparison = compare([2.5, 4.5], [2.5, 4.5 + 4.5e-10])
    assert comparison.quantities[0].worst_gap == pytest.approx(4.5e-10)
    assert comparison.digits == pytest.approx(10, abs=0.01)
    assert (comparison.agreement, compare(2.5, 2.5).agreement) == ("tolerance", "identical")


def test_a_comparison_is_as_true_as_its_verdict():
    assert compare(1.5, 1.5)
    assert not compare(1.5, 2.5)


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        (None, None),
        (None, 1.0),
        (1.0, None),
        ([], []),
        ({}, {}),
        (NAN, NAN),
        (pd.NA, NAN),
        ({"a": None, "b": []}, {"a": None, "b": []}),
        (pd.DataFrame({"a": []}), pd.DataFrame({"a": []})),
        (pd.DataFrame(index=range(3)), pd.DataFrame(index=range(3))),
        (np.empty((0, 3)), np.empty((0, 3))),
        (pd.Series([[], []]), pd.Series([[], []])),
        (pd.Series({"a": NAN}), pd.Series({"a": NAN})),
    ],
)
def test_no_evidence_is_an_error(in_r, in_python):
    with pytest.raises(RtwinError, match="Nothing to compare"):
        compare(in_r, in_python)


@pytest.mark.parametrize("bad", [{"rtol": -1}, {"rtol": NAN}, {"atol": INF}, {"rtol": 1}, {"rtol": "1e-6"}])
def test_a_tolerance_that_means_nothing_is_refused(bad):
    with pytest.raises(RtwinError, match=next(iter(bad))):
        compare(1.0, 1.0, **bad)


@pytest.mark.parametrize(
    ("values", "wrong"),
    [
        ([2.1e13, 3.3e13, -1.7e12, 0.021], 0.15),
        ([2.1e13, -2.1e13, *[1e13, -1e13] * 6, 0.25], 0.5),
        ([-9.1, 45, 1e-15], 2e-15),
        ([-9.1, 45, 1e-15], 0.0),
        ([-3.2, 1.7, 2.1e-14], -2.1e-14),
        ([*np.linspace(-3, 4, 20), 1e-40], 0.0),
    ],
)
@pytest.mark.parametrize("form", [np.array, lambda values: pd.Series(values).add_prefix("n")])
def test_the_noise_floor_spares_a_value_that_could_be_meant(values, wrong, form):
    assert not compare(form(values), form([*values[:-1], wrong])).agrees


def test_only_a_centred_column_has_a_default_atol():
    assert compare(pd.Series([-1.3, 0.2, 1.1, 3.3e-16]).add_prefix("n"), [-1.3, 0.2, 1.1, 1.1e-16]).agrees
    found = compare([-1.5, 2.5, 0.1 + 0.2 - 0.3], [-1.5, 2.5, 0.0])
    assert not found.agrees
    assert found.proposals[0].keywords == "atol=1e-15"


@pytest.mark.parametrize("size", [5, 70_000])
@pytest.mark.parametrize(
    ("at_r", "at_python"), [(INF, 1.0), (1.0, INF), (INF, -INF), (0.0, 1e-9), (NAN, 1.0)]
)
def test_no_odd_cell_hides_among_close_ones(size, at_r, at_python):
    in_r = np.linspace(1.1, 2, size)
    in_python = in_r * (1 + 1e-12)
    assert compare(in_r, in_python).digits == pytest.approx(12, abs=0.01)
    in_r[-2], in_python[-2] = at_r, at_python
    assert compare(in_r, in_python).quantities[0].differing == 1


def test_equal_numbers_is_the_rule_of_compare():
    pairs = [
        (1.5, 1.5 + 1e-9),
        (1.5, 1.5001),
        (1e9, 1e9 + 1),
        (NAN, NAN),
        (NAN, 1.0),
        (INF, INF),
        (0.0, 1e-300),
    ]
    assert equal_numbers(*zip(*pairs, strict=True)).tolist() == [True, False, False, True, False, True, False]
    assert equal_numbers(1e9, 1e9 + 1, rtol=1e-6)
    assert not equal_numbers(1000, 1001, rtol=0.01)
