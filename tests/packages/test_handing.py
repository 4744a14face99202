"""How R's arguments reach a port. The values are those that R's become."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import pandas as pd
import polars as pl
import pytest

from rtwin.packages import pasted
from rtwin.packages.handing import description_of, usage_of
from rtwin.packages.literals import literal
from rtwin.sandbox.in_port.package_arguments import Binding, call_with
from rtwin.sandbox.in_port.package_signatures import signature_of

VECTOR, WORDS = pd.Series([1.0, np.nan]), pd.Series(["a", "b"])
FRAME, DAY = pd.DataFrame({"a": [1.5]}), pd.Series(np.array(["2024-02-29"], "M8[s]"))
NONE = object()


def binding(port, r_parameters, call, others=(), defaults=()):
    """`others` are what other calls give for x. `defaults` names the arguments that equal R's default."""
    arguments = []
    for name, value in call:
        seen = [value, *others] if name == "x" else [value]
        arguments.append((name, description_of(value), usage_of(map(description_of, seen)), name in defaults))
    return Binding(signature_of(port), r_parameters, arguments, {})


def to_polars(kind, table, is_lazy):
    return pl.from_pandas(table)


def handed(value, annotation=NONE, others=()):
    def port(x): ...

    port.__annotations__ = {} if annotation is NONE else {"x": annotation}
    return binding(port, ["x"], [("x", value)], others).bound(to_polars)[1]["x"]


@pytest.mark.parametrize(
    ("value", "annotation", "expected"),
    [
        (VECTOR, NONE, np.array([1.0, np.nan])),
        (VECTOR, npt.ArrayLike, np.array([1.0, np.nan])),
        (VECTOR, "pd.Series | None", VECTOR),
        (pd.Series([1, None], dtype="Int64"), NONE, np.array([1.0, np.nan])),
        (WORDS, NONE, np.array(["a", "b"])),
        (pd.Series(["a", None]), NONE, np.array(["a", None])),
        (WORDS, Sequence[str], ["a", "b"]),
        (pd.Series([1.0, 2.0]), list[int], [1, 2]),
        (pd.Series({"a": 1.5, "b": 2}), NONE, pd.Series({"a": 1.5, "b": 2})),
        (pd.Series({"a": 1.5}), float, 1.5),
        (DAY, NONE, pd.Timestamp("2024-02-29")),
        (pd.concat([DAY, DAY], ignore_index=True), NONE, np.array(["2024-02-29"] * 2, "M8[s]")),
        (pd.Series({"a": 1.5}), dict[str, float], {"a": 1.5}),
        (2.0, NONE, 2),
        (2.0, float, 2.0),
        (2.5, int, 2.5),
        (2.0, npt.NDArray[np.float64], np.array([2.0])),
        ("a", list[str], ["a"]),
        (pd.NA, NONE, np.nan),
        (pd.NA, str, None),
        (np.nan, float | str | None, np.nan),
        (pd.Series(["a", None], dtype="string"), list, ["a", None]),
        (DAY, dt.date, dt.date(2024, 2, 29)),
        (FRAME, NONE, FRAME),
        (FRAME, pl.DataFrame, pl.DataFrame({"a": [1.5]})),
        (FRAME, Sequence[tuple[float]], [(1.5,)]),
        (FRAME, np.ndarray, np.array([[1.5]])),
        ({"w": WORDS}, NONE, {"w": np.array(["a", "b"])}),
    ],
)
def test_the_annotation_decides(value, annotation, expected):
    found = handed(value, annotation)
    assert (type(found), repr(found)) == (type(expected), repr(expected))


def test_a_time_series_keeps_its_frequency():
    series = pd.Series([1.0, 2.0, 4.0])
    series.attrs["r"] = {"tsp": [2020.75, 2021.25, 4.0]}
    assert list(map(str, handed(series).index)) == ["2020Q4", "2021Q1", "2021Q2"]
    series.attrs["r"] = {"tsp": [1.0, 1.4, 5.0]}
    assert handed(series).attrs["r"]["tsp"][2] == 5


def test_a_single_value_is_a_vector_where_other_calls_give_vectors():
    assert repr(handed(2.0, others=[VECTOR])) == "array([2.])"
    assert repr(handed(2.0, others=[0.5])) == "2.0"


def test_a_single_value_has_its_other_form_in_reserve_unless_it_is_annotated():
    def port(x, y, z: float, n=None): ...

    call = [("x", 1.5), ("y", 2.5), ("z", 3.5), ("n", 1.0)]
    found = binding(port, ["x", "y", "z", "n"], call, [VECTOR])
    bound = [found.bound(None), *(found.bound(None, form) for form in found.other_forms())]
    dimensions = [[np.ndim(value) for value in keywords.values()] for _, keywords in bound]
    assert dimensions == [[1, 0, 0, 0], [0, 0, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0]]
    assert [type(keywords["n"]) for _, keywords in (bound[0], bound[-1])] == [int, float]
    many = binding(port, ["x", "y"], [("x", VECTOR), ("y", FRAME)])
    kinds = [[*map(type, many.bound(None, form)[1].values())] for form in many.other_forms()]
    assert kinds == [[np.ndarray, np.ndarray], [list, list]]


def test_a_port_of_single_values_is_called_for_each():
    def port(x: float, by: float = 1.0):
        return x * by if x > 0 else 0.0

    _, keywords = binding(port, ["x", "by"], [("x", pd.Series([1.5, -1.0, 2.0])), ("by", 2.0)]).bound(None)
    assert call_with(port, **keywords) == [3.0, 0.0, 4.0]


def test_dots_follow_the_named_arguments_and_a_missing_parameter_is_named():
    def port(values, *more, sep_text=" "): ...

    parameters, call = (
        ["x", "...", "sep.text", "collapse"],
        [("x", "a"), ("sep.text", "-"), ("", "b"), ("", "c")],
    )
    assert binding(port, parameters, call).bound(None) == (["a", "b", "c"], {"sep_text": "-"})
    assert binding(port, parameters, [*call, ("collapse", "")]).lacking() == ["collapse"]
    assert binding(port, parameters, [*call, ("collapse", "")], defaults=["collapse"]).lacking() == []
    assert binding(port, parameters, call[1:2]).unfilled() == ["values"]


def test_a_value_is_printed_as_code_that_gives_it_again():
    given = {"x": np.array([1.5, np.nan]), "d": FRAME, "e": np.array([]), "w": ["a", None], "n": -np.inf}
    given |= {"day": DAY, "date": dt.date(2024, 2, 29), "twice": pd.concat([FRAME, FRAME], axis=1)}
    assert repr(eval(literal(given), {"np": np, "pd": pd, "pasted": pasted})) == repr(given)
