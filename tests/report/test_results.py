"""The order in which to fix, the file of differing rows, and the pictures."""

import csv
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from rtwin import compare
from rtwin.report import causes, formats, headlines
from rtwin.report.cases import Case
from rtwin.report.run import Run
from rtwin.results.journal import Check, RCall

ROWS = np.arange(200)
DATA = pd.DataFrame({"id": ROWS + 1000, "size": ROWS * 1.5 + 1, "kind": np.where(ROWS % 10, "a", "None")})


def run_of(**pairs):
    checks = (Check(name, compare(*sides[:2], key=[*sides[2:]] or None)) for name, sides in pairs.items())
    return Run((Case("test_it.py::test_it", checks=tuple(checks)),))


def wrong_at(frame, rows):
    return frame.assign(size=frame["size"].mask(frame.index.isin(rows), frame["size"] + 1))


def sources(run):
    return [(result.name, result.source and result.source.name) for result in run.results]


SCRIPT = """
d <- read.csv("d.csv"); other <- 1
early <- d$size * 2
d$size <- round(d$size)
total = sum(d$size) +
  1
by_kind <- table(d$kind)
large <- d[d$id > 1100, ]
complete <- na.omit(large)
model <- lm(id ~ kind,
            data = complete)
twice <- function(d) d * 2
shadow <- list(d = 1)$d
"""


def script_run(names):
    wrong = wrong_at(DATA, [3, 50, 120, 121])
    sides = {"d": (DATA, wrong), "large": (DATA[101:], wrong[101:])}
    cases = (
        Case(
            f"test_it.py::test_result[{name}]",
            position=position,
            checks=(Check(None, compare(*sides.get(name, (1.5, 2.5)))),),
            calls=(RCall("script", SCRIPT, "a.R"),),
        )
        for position, name in enumerate(names)
    )
    return Run(tuple(cases))


def test_what_r_computes_from_a_result_follows_from_it():
    run = script_run(["by_kind", "early", "large", "model", "other", "shadow", "total", "d"])
    assert sources(run)[:4] == [("d", None), ("large", "d"), ("model", "d"), ("total", "d")]
    assert sources(run)[4:] == [(name, None) for name in ("by_kind", "early", "other", "shadow")]
    assert [result.name for result in run.to_fix_first] == ["d"]
    assert causes.cause(run.results[1]) == "follows from d, which R uses to compute it"


def test_the_order_of_the_checks_changes_no_advice():
    wrong = wrong_at(DATA, [3, 50, 120, 121])
    sides = {"data": (DATA, wrong, "id"), "tail": (DATA[100:], wrong[100:], "id"), "apart": (1.5, 2.5)}
    for names in permutations(sides):
        run = run_of(**{name: sides[name] for name in names})
        assert sources(run) == [("data", None), ("tail", "data"), ("apart", None)]
    for names in permutations(["d", "total", "other"]):
        assert sources(script_run(names)) == [("d", None), ("total", "d"), ("other", None)]


def test_a_group_that_is_lost_follows_from_the_values_that_are():
    wrong = DATA.assign(kind=DATA.kind.mask(DATA.kind == "None"))
    totals = [frame.groupby("kind", as_index=False)["size"].sum() for frame in (DATA, wrong)]
    assert sources(run_of(data=(DATA, wrong, "id"), totals=(*totals, "kind")))[1] == ("totals", "data")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((1.0, 2.0), (1.0, 2.0)),
        ((DATA, wrong_at(DATA, [0, 5]), "id"), (DATA, wrong_at(DATA, [0, 5]), "id")),
        ((DATA, DATA.assign(size=0.5), "id"), (DATA, DATA.assign(kind="b"), "id")),
        ((DATA, wrong_at(DATA, [0]), "id"), (DATA, wrong_at(DATA, [0]).drop(columns="kind"), "id")),
        ((DATA["size"], wrong_at(DATA, range(5))["size"]), ([1.5, 2.5, 3.5], [0.5, 0.25, 0.75])),
    ],
)
def test_without_evidence_no_result_is_the_first_to_fix(first, second):
    run = run_of(first=first, second=second)
    assert sources(run) == [("first", None), ("second", None)]
    assert not run.to_fix_first


def test_a_check_may_name_its_source():
    (case,) = run_of(output=(1.5, 2.5), line=(3.5, 4.5)).cases
    run = Run((replace(case, checks=(replace(case.checks[0], downstream_of="line"), case.checks[1])),))
    assert sources(run) == [("line", None), ("output", "line")]


def rows_in(place):
    with (place / "differences.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_differing_row_is_in_a_file_until_none_differs(written):
    place = written(run_of(data=(DATA, wrong_at(DATA, range(150))[:-2], "id"), right=(1, 1)))
    rows = rows_in(place)
    assert len(rows) == 152
    assert {
        "result": "data",
        "field": "size",
        "where": "id=1001",
        "r": "2.5",
        "python": "3.5",
        "gap": "1.0",
    } in rows
    written(run_of(data=(DATA, DATA)))
    assert not (place / "differences.csv").exists()


def test_a_confidential_run_leaves_no_rows_behind(written):
    run = run_of(data=(DATA, wrong_at(DATA, [1])))
    written(run)
    assert not (written(replace(run, confidential=True)) / "differences.csv").exists()


def test_text_stays_text_in_a_spreadsheet(written):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "007", "1-2", "TRUE", "MARCH1"]
    in_r = pd.DataFrame({"=name": [*risky, 'Łódź, "x"\ny'], "n": -1.5})
    rows = rows_in(
        written(run_of(**{"=title": (in_r, in_r.assign(**{"=name": "z", "n": -2.5})), "b": (1, 1)}))
    )
    assert [row["r"] for row in rows if row["field"] == "'=name"] == [
        *(f"'{text}" for text in risky),
        in_r.iloc[-1, 0],
    ]
    assert {(row["result"], row["r"]) for row in rows if row["field"] == "n"} == {("'=title", "-1.5")}


def test_a_shift_a_ratio_and_an_outlier_look_different():
    x = np.linspace(1.5, 50.5, 40)
    run = run_of(shift=(x, x + 0.5), ratio=(x * 3, x * 3.3), outlier=(x * 2, np.where(x == x[7], 99, x * 2)))
    shift, ratio, outlier = (result.check.pictures[0] for result in run.results)
    assert {y for _, y in shift.differing} == {0}
    assert np.corrcoef(np.transpose(ratio.differing))[0, 1] < -0.999
    assert (len(outlier.differing), {y for _, y in outlier.agreeing}) == (1, {outlier.zero})


def test_a_headline_is_never_better_than_its_details(case):
    near = DATA.assign(size=DATA["size"] * 1.0004)
    assert (
        formats.gap([compare(DATA, near.assign(kind=near.kind.mask(ROWS == 5)))]) == "missing values differ"
    )
    assert formats.gap([compare(DATA, near[1:], key="id")]) in ("the rows differ", "the keys differ")
    assert formats.gap([compare(DATA, near.assign(kind="a"))]) == "20 of 200 values differ"
    known = Run((case("a", {"x": 1.5, "y": 1}, {"x": 1.65, "y": 1}, options={"known": {"x": (0.2, "why")}}),))
    assert (formats.digits(known.sections[0].digits), formats.port_gap(known.sections[0])) == (
        "1",
        "off by up to 10%",
    )
    assert headlines.tone(known) == "known"
    assert headlines.tone(Run((case("a"), case("b", ending="skipped", checks=())))) == "not_run"


def test_the_summary_names_every_result(written):
    summary = (written(run_of(right=(1, 1), wrong=(1.5, 2.5))) / "summary.md").read_text("utf-8")
    table = [line for line in summary.splitlines() if line.startswith("| ")]
    assert [row.split(" | ")[:2] for row in table[1:]] == [["| wrong", "**Differs**"], ["| right", "Agrees"]]
    assert "Fix the port" in summary
