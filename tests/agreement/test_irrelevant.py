"""Something irrelevant never changes a verdict: more rows, columns or labels, a name, a default."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from rtwin import RtwinError, compare

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

# R's cell and Python's, each near some rule's edge.
CELLS = st.sampled_from(
    [
        (1.234e-9, 7.891e-9), (1e-15, 0.0), (3e-16, -1e-16), (1e9, 1e9 + 1), (1e12, 1e12 + 0.5),
        (2.5, 2.5 + 1e-9), (2.5, 2.5 + 1e-7), (0.0, 1e-17), (np.nan, 0.0), (4.0, 4.0),
    ]
)  # fmt: skip
LABELS = st.sampled_from(
    [
        ("North", "north"), ("New.York", "new_york"), ("a.b", "a_b"), ("a", "a"), ("4", 4), ("g2", "g_2"),
        ("sexM", "sex[T.M]"), ("(Intercept)", "const"), ("St. Louis", "St Louis"), ("5%", 0.05),
    ]
)  # fmt: skip
NAMES = st.sampled_from(["estimate", "price", "term", "count", "p.value", "value", "x", "Std. Error", "id"])
SIZES = st.sampled_from([1, 2, 3, 4, 8, 9, 10, 11, 49, 50, 101, 250, 1200])


def verdict(in_r, in_python, **options):
    try:
        return "agrees" if compare(in_r, in_python, **options).agrees else "differs"
    except RtwinError:
        return "no verdict"


def others(size, whole=False):
    """Values of both signs that do not sum to zero."""
    values = np.linspace(-3e5, 7.3e5, size) + 0.123
    return list(values.round() if whole else values)


@quick
@given(CELLS, SIZES, st.booleans())
def test_more_rows(cell, size, whole):
    assert verdict(*([*others(size, whole), one] for one in cell)) == verdict(*([1.0, one] for one in cell))


@quick
@given(CELLS, NAMES, st.sampled_from([list("abc"), [1, 2, 3], pd.date_range("2024", periods=3)]))
def test_another_column_and_the_name_of_a_column(cell, name, column):
    alone = [pd.DataFrame({"v": [*others(2), one]}) for one in cell]
    assert verdict(*(side.rename(columns={"v": name}).assign(other=column) for side in alone)) == verdict(
        *alone
    )


@quick
@given(LABELS, LABELS, SIZES)
def test_other_labels_that_agree(label, other, size):
    def verdict_with(r_labels, python_labels):
        sides = [label[0], *r_labels], [*python_labels, label[1]]
        return verdict(*(pd.Series(1.5, pd.Index(side, dtype=object)) for side in sides))

    plain = [f"k{at}" for at in range(size)]
    assert verdict_with(plain, plain) == verdict_with([], [])
    if other != label and verdict(pd.Series(1.5, [other[0]]), pd.Series(1.5, [other[1]])) == "agrees":
        assert verdict_with([other[0]], [other[1]]) == verdict_with([], [])


@quick
@given(NAMES, SIZES.filter(lambda size: size > 1), st.booleans())
def test_a_ranking_that_the_port_never_sorted(name, size, as_row_names):
    groups = pd.DataFrame(
        {name: np.arange(size) + 0.5}, pd.Index([f"g{at:04}" for at in range(size)], name="g")
    )
    ranking = groups[::-1].rename_axis(None) if as_row_names else groups[::-1].reset_index()
    assert verdict(ranking, groups) == "differs"


@quick
@given(CELLS, st.sampled_from([float, "Int64", "timedelta64[ns]", "datetime64[s]"]), st.booleans())
def test_a_default_that_is_passed(cell, dtype, by_field):
    if dtype is not float:
        cell = 10**9, 10**9 + 1
    sides = [pd.Series([one, 7]).astype(dtype) for one in cell]
    assert verdict(*sides, rtol={"value": 1e-8} if by_field else 1e-8, by_position=False) == verdict(*sides)


@quick
@given(CELLS | st.just((2e-16, -1e-16)), SIZES.filter(lambda size: size < 300), st.booleans())
def test_more_items_in_a_list(cell, size, is_centred):
    first, rest = [-1.5, 1.5] if is_centred else [-1.5, 2.5], [{"v": np.array([0.5, 2.5])}] * size
    sides = [[{"v": np.array([*first, one])}] for one in cell]
    assert verdict(*(side + rest for side in sides)) == verdict(*sides)


@quick
@given(st.sampled_from([["t"], ["t", "x"], ["t", "text"]]))
def test_the_columns_beside_times(names):
    in_r = pd.DataFrame({"t": pd.date_range("2024", periods=2), "x": [1.5, 2.5], "text": ["a", "b"]})[names]
    assert verdict(in_r, in_r.assign(t=in_r.t + pd.Timedelta(seconds=1)), atol=2) == "differs"
