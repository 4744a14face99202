"""Which options hold for which result."""

import pandas as pd
import pytest

from rtwin.files.scope import Scope
from rtwin.pairs.table import parse_options

TOTALS = ["out/totals.csv", "totals.csv", "totals"]
FRAME = pd.DataFrame({"region": ["a", "b"], "gross": [1.5, 2.5], "a:b": [1, 2]})


def scope(**table):
    return Scope(parse_options("the test", {key.replace("_", "-"): one for key, one in table.items()}).flags)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"atol": 0.1}, {"atol": 0.1}),
        ({"atol": [{"totals": 0.5}, 0.1]}, {"atol": 0.5}),
        ({"atol": {"gross": 0.5}}, {"atol": {"gross": 0.5}}),
        ({"atol": [0.1, "totals:gross:0.5"]}, {"atol": {"*": 0.1, "gross": 0.5}}),
        ({"atol": {"other": 0.5}, "key": "other:region"}, {}),
        ({"key": {"totals": ["region", "a:b"]}}, {"key": ["region", "a:b"]}),
        ({"key": "totals:inner:id"}, {"key": {"inner": ["id"]}}),
        ({"ignore": "a:b"}, {"ignore": ["a:b"]}),
        ({"only": ["totals", "gross"]}, {}),
        ({"up_to": {"totals": "order"}}, {"up_to": "order"}),
        ({"by_position": "totals"}, {"by_position": True}),
        (
            {"rename": {"wt": "weight", "totals": {"gross": "net"}}},
            {"rename": {"wt": "weight", "gross": "net"}},
        ),
    ],
)
def test_the_keywords_of_one_result(table, expected):
    assert (
        scope(**table).compare_options(TOTALS, FRAME, FRAME)
        == {"rename": {}, "check_renames": False} | expected
    )


@pytest.mark.parametrize("pattern", ["out", "out/", "./out", "out/*", "*.csv", "out\\totals.csv", "totals"])
def test_a_folder_or_a_glob_is_ignored(pattern):
    assert scope(ignore=pattern).is_ignored(TOTALS)


@pytest.mark.parametrize("pattern", ["ou", "work/*", "*.rds", "gross"])
def test_a_pattern_must_cover_rs_file(pattern):
    assert not scope(ignore=pattern).is_ignored([*TOTALS, "work/totals.rds"])


def test_only_a_plain_name_must_be_used():
    options = scope(ignore=["logs/*", "gross", "nett"], key="regoin")
    options.compare_options(TOTALS, FRAME, FRAME)
    assert [error.split("'")[1] for error in options.unused()] == ["nett", "regoin"]
