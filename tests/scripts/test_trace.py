"""`rtwin trace`. benchmarks/trace_blame.py scores it on every planted bug; here are two of each workload."""

import json
import runpy
from pathlib import Path

import pytest

from rtwin import cli

blame = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "trace_blame.py"))

DATA = "id,g,x\n" + "".join(f"{at},{'abc'[at % 3]},{at * 37 % 101 / 4}\n" for at in range(1, 61))
IN_R = """d <- read.csv("data.csv")
d <- d[d$x > 2, ]
d$y <- d$x * 1.5
total <- sum(d$y)
"""
# The standard library starts far sooner than pandas.
IN_PYTHON = """import csv
rows = [{"id": int(r["id"]), "g": r["g"], "x": float(r["x"])} for r in csv.DictReader(open("data.csv"))]
rows = [row for row in rows if row["x"] > 2]
scaled = [row["x"] * 1.5 for row in rows]
result = sum(scaled)
"""
WRITES = 'write.csv(data.frame(total), "out.csv")', 'open("out.csv", "w").write(f"total\\n{result}")'


@pytest.fixture(autouse=True)
def data(write):
    write(DATA, "project/data.csv")


def first_lines(checks):
    [trace] = (check.trace for check in checks.values() if check.trace)
    return [f"{one.file}:{one.line}" for one in trace.candidates[0]]


PLANTED = {
    "parcels": "inner-join cut-left-closed",  # a document in the tidyverse
    "clinic": "bmi-power keep-last",  # a sourced file, a module, functions on both sides
    "shop": "sorted-by-id diff-ungrouped",  # data.table, which changes in place, against lazy polars
    "sensors": "ddof weights-swapped",  # matrices against numpy, with no key and no file
    "library": "renewal-cap not-distinct",  # split and lapply, against loops that fill one record at a time
    "energy": "adjusted back-fill",  # models nested in a frame, against a function applied to each group
    "fleet": "us-gallon window",
    "league": "own-goals from-zero",
    "orchard": "mean-fill threshold",
    "payroll": "overall-median tax-rate",
    "river": "lead sorted-by-rain",
    "school": "best-paper log1p",
    "survey": "reversal weights-ignored",
    "trial": "completers denominator",
}
# Plain `tox` runs the first.
WORKLOADS = [*list(PLANTED)[:1], *(pytest.param(name, marks=pytest.mark.slow) for name in list(PLANTED)[1:])]


@pytest.mark.parametrize("workload", WORKLOADS)
def test_planted_bugs_are_traced_to_their_statements(workload, tmp_path, configure):
    folder = blame["CASES"] / workload
    code = "".join(file.read_text("utf-8") for file in folder.rglob("*.py"))
    for library in "polars", "statsmodels":
        if library in code:
            pytest.importorskip(library)
    bugs = {bug["id"]: bug for bug in json.loads((folder / "bugs.json").read_text("utf-8"))}
    configure()
    found = {}
    for name in PLANTED[workload].split():
        status, results = blame["traced"](folder, bugs[name], tmp_path / "project")
        found[name] = status, blame["ranks"](results, bugs[name])
    assert found == dict.fromkeys(found, (1, [1, 1]))


def test_statements_are_marked_and_the_output_is_downstream(trace):
    checks = trace(IN_R + WRITES[0], IN_PYTHON.replace("1.5", "1.25") + WRITES[1])
    assert first_lines(checks) == ["a.R:3", "a.py:4"]
    in_r, in_python = checks["out.csv"].trace.listings
    assert [in_r.marks[line] for line in (1, 2, 3, 4)] == ["matched", "matched", "first", "downstream"]
    assert [in_python.marks[line] for line in (2, 3, 4, 5)] == ["matched", "matched", "first", "downstream"]


def test_a_variable_or_a_printed_value_is_traced(trace):
    checks = trace(IN_R, IN_PYTHON + "result = result + 1\n", rename="total=result")
    assert first_lines(checks) == ["a.R:4", "a.py:6"]
    checks = trace(IN_R + "print(total)", IN_PYTHON.replace("1.5", "1.25") + "print(result)")
    assert first_lines(checks) == ["a.R:3", "a.py:4"]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("step > 1", "step >= 1", ["a.R:5", "a.py:4"]),
        ("+= step", "+= step * 1.01", ["a.R:5", "a.py:5"]),
        ("append(total)", "append(total - 1)", ["a.R:6", "a.py:6"]),
    ],
)
def test_a_loop_that_runs_more_often_than_is_recorded(trace, old, new, lines):
    r_code = """total <- 0
sums <- numeric(100)
for (i in seq_along(sums)) {
  step <- i %% 7 / 2
  if (step > 1) total <- total + step
  sums[i] <- total
}
"""
    python_code = """total, sums = 0, []
for i in range(1, 101):
    step = i % 7 / 2
    if step > 1:
        total += step
    sums.append(total)
"""
    assert first_lines(trace(r_code, python_code.replace(old, new))) == lines


def test_a_port_that_is_half_written_does_not_agree(trace):
    *_, last = trace(IN_R, IN_PYTHON.rpartition("result")[0]).values()
    assert last.no_verdict == "no partner"
    assert last.notes[-1] == "The two agree as far as a.R:3 and a.py:4."


def test_a_script_that_stops_says_how_far_the_two_agreed(trace):
    [check] = trace(IN_R + WRITES[0], IN_PYTHON.replace("sum(scaled)", "todo()")).values()
    assert "NameError" in check.error
    assert check.notes[0] == "The two agree as far as a.R:3 and a.py:4."
    checks = trace(IN_R.replace("sum(d$y)", 'stop("no")'), IN_PYTHON.replace("1.5", "1.25"))
    assert first_lines(checks) == ["a.R:3", "a.py:4"]
    assert "R stopped at a.R:4: no" in checks[None].error


def test_recording_changes_nothing_that_the_scripts_do(trace):
    r_code = """
    lazy <- function(unused, code) { set.seed(1); named <- deparse(substitute(code)); c(nchar(named), code) }
    describe <- function(x, ...) UseMethod("describe")
    describe.default <- function(x, kind = c("one", "two")) {
      on.exit(seen <<- TRUE)
      kind <- match.arg(kind)
      for (i in 1:30) { if (i < 20) next; if (i > 25) break; x <- x + 1 }
      if (missing(kind)) return(0)
      x + identical(parent.frame(), globalenv())
    }
    main <- function() {
      write.csv(data.frame(v = c(lazy(stop("never"), sample(9, 1)), described, seen)), "out.csv")
    }
    described <- describe(1)
    closeAllConnections()
    if (sys.nframe() == 0) main()
    """
    python_code = """'''The docstring.'''
from __future__ import annotations
import concurrent.futures, dataclasses, pickle
@dataclasses.dataclass
class Box:
    items: object
def numbers():
    'Doc.'
    yield from (12, 9)
lazy = Box(numbers())
with concurrent.futures.ThreadPoolExecutor() as pool:
    values = list(pool.map(lambda x: pickle.loads(pickle.dumps(Box(x))).items, lazy.items))
values += [len(numbers.__doc__) * 2, int(__doc__ == "The docstring." and __name__ == "__main__")]
print("v", *values, sep="\\n", file=open("out.csv", "w"))
"""
    assert trace(r_code, python_code)["out.csv"].passed


def test_no_data_is_shown_under_confidential(write, tmp_path, monkeypatch, capsys, configure):
    write(DATA.replace(",a,", ",Zanzibar,"), "project/data.csv")
    write(IN_R + WRITES[0], "project/a.R")
    write(IN_PYTHON.replace("> 2", "> 3.75") + WRITES[1], "project/a.py")
    monkeypatch.chdir(tmp_path / "project")
    shown = {}
    for is_on in False, True:
        configure(confidential=is_on)
        assert cli.main(["trace", "a.R", "a.py", "--out", str(tmp_path / str(is_on))]) == 1
        files = (file.read_text("utf-8") for file in (tmp_path / str(is_on)).glob("*.*"))
        shown[is_on] = "".join([*capsys.readouterr(), *files])
    assert "a.R:2" in shown[True]
    for secret in "Zanzibar", "3.75":
        assert secret in shown[False]
        assert secret not in shown[True]


def test_explain_proves_the_cause_at_the_statement(trace):
    r_code = IN_R.replace("d$x * 1.5", "d$x / sd(d$x)") + WRITES[0]
    python_code = "import statistics; " + IN_PYTHON.replace(
        "* 1.5", "/ statistics.pstdev(r['x'] for r in rows)"
    )
    hints = trace(r_code, python_code + WRITES[1], explain=True)["out.csv"].trace.comparison.hints
    assert any(hint.cause == "rerun" and "sd" in hint.text for hint in hints)
