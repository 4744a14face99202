"""Many items are compared together, and get the verdict that a few would."""

import dataclasses
import pickle
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from rtwin import compare

Point = namedtuple("Point", "x y")


@dataclasses.dataclass
class Size:
    n: int


def in_r(at):
    return {
        "id": at,
        "big": 1e10 + at,
        "the.name": f"n{at}",
        "note": None,
        "at": {"x": at / 7, "y": 0.5},
        "size": {"n": 1000},
        "range": pd.Series({"lo": 0.5, "hi": 1.5}),
        "draws": pd.Series([0.5, 1.5]) if at % 2 else 0.5,
    }


def in_python(at):
    changed = {"at": Point(at / 7, 0.5), "size": Size(1000), "range": {"hi": 1.5, "lo": 0.5}}
    record = in_r(at) | changed | {"draws": [0.5, 1.5][: 1 + at % 2]}
    return {name.replace(".", "_"): value for name, value in record.items()}


FAULTS = [
    {"id": 99},
    {"id": "3"},
    {"big": 1e10 + 4},
    {"the_name": "N3"},
    {"the_name": None},
    {"note": 0},
    {"at": Point(0.5, 3 / 7)},
    {"at": None},
    {"size": Size(1001)},
    {"range": {"lo": 1.5, "hi": 0.5}},
    {"range": {"lo": 0.5}},
    {"draws": [1.5, 0.5]},
    {"draws": [0.5]},
    {"draws": [0.5, float("nan")]},
    {"extra": 1},
]


@pytest.mark.parametrize("form", [list, lambda items: {f"k{at}": item for at, item in enumerate(items)}])
@pytest.mark.parametrize("size", [4, 120])
def test_one_wrong_item_is_found_and_named(form, size):
    records, ported = form([in_r(at) for at in range(size)]), [in_python(at) for at in range(size)]
    assert compare(records, form(ported)).agreement == "identical"
    for fault in FAULTS:
        found = compare(records, form([*ported[:3], ported[3] | fault, *ported[4:]]))
        assert not found.agrees, fault
        assert "[3]" in str(found) or "k3" in str(found)


def test_options_reach_pooled_fields():
    records = [{"a": at + 0.5, "n": 1000} for at in range(200)]
    ported = [{"a": (at + 0.5) * 1.001, "n": 1001} for at in range(200)]
    assert [found.field for found in compare(records, ported).differences] == ["[*].a", "[*].n"]
    assert [found.field for found in compare(records, ported, rtol=0.01).differences] == ["[*].n"]
    assert compare(records, ported, rtol={"a": 0.01}, known={"n": (1, "why")}).agrees
    assert compare(records, [*records[:7], ported[7], *records[8:]], ignore="[7]").agrees


def test_a_long_named_vector_against_a_dict():
    vector = pd.Series(np.arange(500) / 7, [f"k{at}" for at in range(500)])
    ported = vector[::-1].to_dict()
    assert compare(vector, ported).agrees
    assert "k17: R 2.428571429, Python 9" in str(compare(vector, ported | {"k17": 9.0}))
    assert compare(vector, ported | {"k17": 9.0}, ignore="k17").agrees
    assert "400 names are only in R" in str(compare(vector, vector[:100].to_dict()))


def test_a_result_survives_pickling_and_later_changes():
    in_r = np.arange(100) / 7
    ported = np.where(in_r > 10, 0.0, in_r)
    found = compare(in_r, ported)
    copy = pickle.loads(pickle.dumps(found))
    ported[:] = -1
    assert copy == found
    assert found.quantities[0].shown[0].python == "0"
    assert len(copy.details[0].rows()) == 29


def test_a_fault_in_the_layout_of_every_item_is_said_once():
    records, ported = [{"a": 1, "v": [1.5, 2.5], "x": 1.5}] * 200, [{"b": 1, "v": [1.5], "x": 1.5}] * 200
    assert [(found.field, found.summary) for found in compare(records, ported).differences] == [
        ("[*].a", "only R has it, in 200 items"),
        ("[*].b", "only Python has it, in 200 items"),
        ("[*].v", "R has 2 values, and Python has 1 value, in 200 items"),
    ]
    assert compare(records, ported, only="x").agrees


def test_thousands_of_names_still_match_by_rule():
    in_r = {f"Gene.{at}": 1.5 for at in range(1100)}
    assert compare(in_r, {f"gene_{at}": 1.5 for at in range(1100)}).agrees
    assert not compare(in_r, {f"probe_{at}": 1.5 for at in range(1100)}).agrees
