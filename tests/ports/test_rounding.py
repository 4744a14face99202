import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rtwin import r
from rtwin.ports import r_round


def test_halves_at_every_number_of_digits_and_every_magnitude():
    rng = np.random.default_rng(0)
    x, digits = [], []
    for places in range(-330, 331):
        halves = [float(f"{units}5e{-places - 1}") for units in rng.integers(10 ** rng.integers(18, size=40))]
        others = [float(f"{rng.uniform(1, 10)}e{power}") for power in rng.integers(-324, 309, 8)]
        values = [*halves, *others, 0.0, 5e-324, np.finfo(float).max, np.inf]
        x += values
        digits += [places] * len(values)
    x, digits = np.array(x) * rng.choice([-1, 1], len(x)), np.array(digits)
    in_r, in_python = r("round(x, digits)", x=x, digits=digits).to_numpy(), r_round(x, digits)
    assert_array_equal(in_python, in_r)
    assert_array_equal(np.signbit(in_python), np.signbit(in_r))


def test_money_where_numpy_and_python_differ_from_r():
    x = np.arange(40_000) / 1000
    in_r = r("round(x, 2)", x=x)
    assert_array_equal(r_round(x, 2), in_r)
    assert (np.round(x, 2) != in_r).any()
    assert [round(value, 2) for value in x.tolist()] != in_r.tolist()


def test_odd_digits():
    digits = np.array([0.5, 1.5, 2.4, -0.5, np.inf, -np.inf, np.nan])
    assert_array_equal(r_round(12.3456, digits), r("round(12.3456, digits)", digits=digits))


def test_numbers_stay_numbers_and_integers_stay_exact():
    assert repr([r_round(0.15, 1), r_round(2.5), r_round(25, -1), r_round(2**62 + 1)]) == repr(
        [0.1, 2.0, 20, 2**62 + 1]
    )
    assert r_round(np.int8([127]), -1).tolist() == [130]
    assert r_round([[0.15], [np.nan]], 1).shape == (2, 1)
    assert r_round([]).shape == (0,)


def test_tables_keep_labels_types_and_missing_values():
    def table(plain, nullable, whole):
        columns = {"a": plain, "b": pd.array(nullable, "Float64"), "c": pd.array(whole, "Int64")}
        return pd.DataFrame(columns, index=["x", "x"])

    given = table([0.15, np.nan], [0.15, None], [2**62 + 1, None])
    pd.testing.assert_frame_equal(
        r_round(given, 1), table([0.1, np.nan], [0.1, None], [2**62 + 1, None]), check_exact=True
    )
    assert given.iloc[0, 0] == 0.15


@pytest.mark.parametrize(
    ("x", "digits", "message"),
    [
        ("1.5", 0, "x is of type"),
        (1j, 0, "complex"),
        (1.5, None, "digits"),
        (pd.DataFrame({"id": ["7"]}), 0, "'id'"),
    ],
)
def test_what_is_not_a_real_number_is_refused(x, digits, message):
    with pytest.raises(TypeError, match=message):
        r_round(x, digits)
