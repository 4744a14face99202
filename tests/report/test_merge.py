import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from rtwin import cli
from rtwin.report import folder
from rtwin.report.cases import Excerpt
from rtwin.report.run import Run
from rtwin.results.journal import Check, Listing, RCall


@pytest.fixture
def shard(origin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, *cases, r="4.2.2", **fields):
        calls = (RCall("code", "1", versions={"R": r, "stats": r}, figures=(b"png",)),)
        folder.write(Run(tuple(replace(case, calls=calls) for case in cases), **fields), origin, Path(name))
        return name

    return write


def merged(*arguments):
    code = cli.main(["merge", *arguments, "--out", "all"])
    return code, json.loads(Path("all/results.json").read_text("utf-8"))


def test_shards_make_the_report_that_one_run_would(case, shard):
    pay = pd.DataFrame({"pay": [0.0, 2.5, 3.5], "who": ["=1", "b", "c"]})
    noted = Check("noted", None, "no", notes=("a note",), listings=(Listing("a.R", "r", "x", {1: "first"}),))
    first = case("first", pay, pay.assign(pay=pay.pay + 1, who="d"), python=(Excerpt("port.py", 1, "x = 1"),))
    second = case("second", {"x": 1.5, "y": 2}, {"x": 1.6, "y": 2}, options={"known": {"x": (0.2, "why")}})
    third = case("third", checks=(noted,))
    shard("whole", first, second, third)
    code, results = merged(shard("a", first, deselected=(second.id, third.id)), shard("b", second, third))
    whole = json.loads(Path("whole/results.json").read_text("utf-8"))
    assert code == 2
    parts = [
        test.pop("part")
        for one in (results, whole)
        for entry in one["comparisons"]
        for test in entry["tests"]
    ]
    assert parts == ["b", "a", "b", "", "", ""]
    for key in ("headline", "counts", "results", "comparisons"):
        assert results[key] == whole[key]
    assert Path("all/differences.csv").read_bytes() == Path("whole/differences.csv").read_bytes()
    assert Path("all/index.html").read_text("utf-8").count("data:image/png") == 3


def test_one_suite_under_two_versions_says_what_changed(case, shard, capsys):
    old = shard("old", case("draw", 3.0, 3.0), case("mean", 1.5, 1.5), r="3.6.3")
    new = shard("new1", case("draw", 5.0, 3.0), r="4.5.1"), shard("new2", case("mean", 1.5, 1.5), r="4.5.1")
    code, results = merged(old, *new)
    assert (code, results["counts"]["checks"]["agrees"]) == (1, 3)
    assert [
        (one["what"], one["name"], list(one["by_environment"].values())) for one in results["changes"]
    ] == [
        ("verdict", "draw: the check", ["Agrees", "Differs"]),
        ("answer", "draw: the check, value", ["3", "5"]),
        ("version", "R", ["3.6.3", "4.5.1"]),
    ]
    assert "R 3.6.3: Agrees; R 4.5.1: Differs" in capsys.readouterr().out


def test_runs_under_one_version_are_told_apart_by_their_folders(case, shard):
    code, results = merged(shard("linux", case("a")), shard("windows", case("a", 1.0, 2.0)))
    assert (code, results["changes"][0]["by_environment"]) == (1, {"linux": "Agrees", "windows": "Differs"})


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (lambda shard, case: ["absent"], "absent holds no results.json"),
        (lambda shard, case: [shard("b", problems=("It was killed.",))], "b did not finish"),
        (lambda shard, case: [shard("b", case("b"), deselected=("test_it.py::c",))], "such as test_it.py::c"),
        (lambda shard, case: [shard("b", case("a"), case("b"), r="3.6.3")], "under R 4.2.2 ran 1 test"),
        (lambda shard, case: [shard("b", case("b")), "--shards", "3"], "--shards is 3"),
        (lambda shard, case: [shard("b", case("b"), confidential=True)], "a shows its values"),
        (lambda shard, case: ["./a"], "given twice"),
    ],
)
def test_reports_that_make_no_whole_are_refused(case, shard, capsys, other, said):
    assert merged(shard("a", case("a")))[0] == 0
    code, results = merged("a", *other(shard, case))
    assert (code, results["exit_code"]) == (2, 2)
    assert said in capsys.readouterr().err


def test_one_shard_that_ran_twice_is_not_two(case, shard, capsys):
    twice = [shard(name, case("a"), deselected=("test_it.py::b",)) for name in ("one", "two")]
    assert merged(*twice)[0] == 2
    assert "such as test_it.py::b" in capsys.readouterr().err
    same_paths = [shard(name, case("a")) for name in ("one", "two")]
    assert merged(*same_paths, "--shards", "2")[0] == 2
    assert "one and two both ran test_it.py::a" in capsys.readouterr().err


def test_tests_that_are_left_out_on_purpose_are_noted(case, shard):
    code, results = merged(shard("a", case("a"), deselected=("test_it.py::slow",)), "--partial")
    assert (code, results["notices"]) == (0, ["No report ran 1 test, such as test_it.py::slow."])


def test_a_report_of_the_earlier_release_merges(case, shard):
    code, results = merged(str(Path(__file__).with_name("earlier_release")), shard("new", case("a")))
    assert code == 1
    assert [(one["name"], one["outcome"]) for one in results["results"]] == [
        ("test_spread: sd", "differs"),
        ("test_spread: mean", "agrees"),
        ("a: the check", "agrees"),
    ]
    assert "test_spread: sd,value" in Path("all/differences.csv").read_text("utf-8")


def test_a_damaged_report_is_named(case, shard, capsys):
    file = Path(shard("a", case("a")), "results.json")
    file.write_text(file.read_text("utf-8")[:900], "utf-8")
    assert merged("a")[0] == 2
    assert "a is damaged" in capsys.readouterr().err
