"""`--vary` on packages. benchmarks/search.py scores it on many more bugs."""

import json
import shutil
from pathlib import Path

import pytest

RATEBOOK = Path(__file__).parents[1] / "cases" / "ratebook"
BUGS = {bug["id"]: bug for bug in json.loads((RATEBOOK / "bugs.json").read_text())}


@pytest.mark.slow
def test_planted_bugs_are_found_and_shrunk_and_replay_without_r(project):
    shutil.copytree(RATEBOOK, project.folder / "ratebook")
    right = wrong = (RATEBOOK / "port.py").read_text()
    for name in "franchise-boundary", "zero-rate-branch-lost", "same-day-refused":
        wrong = wrong.replace(BUGS[name]["old"], BUGS[name]["new"])
    table = {"only": ["claimPayout", "annuityPayment", "yearFrac"], "vary": True}

    found = project.validate("./ratebook", wrong, table, vary_calls=250, mode="record")
    assert found.verdicts() == dict.fromkeys(sorted(table["only"]), "differs")
    [call] = found["annuityPayment"].failing_calls
    assert call.r_code == "annuityPayment(principal = 2e+05, rate = 0, years = 25)"
    assert "rate = 0 in a call from tests/t.R" in call.origin
    assert "franchise = TRUE" in found["claimPayout"].failing_calls[0].r_code
    assert "end is before start" in found["yearFrac"].failing_calls[0].traceback

    found = project.validate("./ratebook", right, table, vary_calls=250, mode="replay", r="no-r-here")
    assert found.verdicts() == {}
    assert found["claimPayout"].comparison.scope.startswith("250 calls")
    marks = found.group.overview.listings[0].marks
    assert (marks[17], marks[2]) == ("checked", "unchecked")  # the basis 30/360, and another function


def test_silly_inputs_do_not_fail_a_right_port(project):
    functions = {
        "root": "function(x) sqrt(x)",
        "dot": "function(x, w) sum(x * w)",
        "third": "function(x) x[[3]]",
        "solved": "function(a) uniroot(function(x) x^3 - a, c(-1e3, 1e3))$root",
        "scaled": "function(x, by = 2, shift = 0) x * by + shift",
        "logged": "function(x) { stopifnot(x > 0); log(x) }",
        "sized": "function(size = c('small', 'large')) nchar(match.arg(size))",
        "year": "function(day) as.POSIXlt(as.Date(day))$year + 1900",
    }
    port = """import math
import numpy as np
def root(x): return [math.sqrt(one) for one in np.atleast_1d(x)]
def dot(x, w): return float(np.dot(x, w))
def third(x): return np.atleast_1d(x)[min(2, np.size(x) - 1)]
def solved(a): return np.cbrt(a)
def scaled(x, by): return np.asarray(x) * by
def logged(x): return math.log(x) if x > 0 else math.nan
def sized(size="small"): return len(size)
def year(day): return np.datetime64(day).item().year
"""
    calls = "root(c(4, 9, 2)); dot(c(1, 2, 3, 5), c(2, 1, 4, 3))"
    calls += "; third(c(1, 2, 3)); solved(0); scaled(c(1, 2), 3); logged(2.5); sized('large')"
    calls += "; year('2024-03-01')"
    project.package(functions, calls)
    table = {"vary": True, "functions": {"solved": {"atol": 1e-9}}}
    found = project.validate("./pk", port, table, vary_calls=120)
    assert found.verdicts() == {}
    assert "R refuses the input" in "".join(found["logged"].notes)
    assert found["sized"].comparison.scope.startswith("3 calls")  # one of them with no argument
    assert "R warns" in "".join(found["root"].notes)
    assert "the tolerance of R's solver" in "".join(found["solved"].notes)
    assert "the port lacks R's default for by" in "".join(found["scaled"].notes)
    assert "the port has no parameter for shift" in "".join(found["scaled"].notes)


@pytest.mark.slow
def test_columns_factors_and_names_of_columns_are_varied(project):
    functions = {"total": 'function(d, column = "a") sum(d[[column]][d$g != "x"])'}
    project.package(functions, 'total(data.frame(g = factor(c("x", "y", "y", "z")), a = 1:4, b = 4:1))')
    port = 'def total(d, column="a"): return d[column][d.g != "x"].sum()'
    [call] = project.validate("./pk", port, {"vary": True}, vary_calls=100)["total"].failing_calls[:1]
    assert "= NA" in call.origin
    found = project.validate("./pk", port, {"vary": True}, vary_calls=100, vary_skip=["NA"])
    assert found.verdicts() == {}
    found = project.validate(
        "./pk", port.replace("[column]", ".a"), {"vary": True}, vary_calls=100, vary_skip=["NA"]
    )
    assert 'column = "b"' in found["total"].failing_calls[0].r_code


@pytest.mark.slow
def test_an_argument_that_defaults_to_null_is_given_beside_others(project):
    project.package(
        {
            "area": """function(width = NULL, height = NULL, size = NULL) {
              if (is.null(width) + is.null(height) + is.null(size) != 1) stop("leave out one")
              if (is.null(size)) width * height else if (is.null(height)) size / width else size / height
            }"""
        },
        "area(width = 2.5, height = 4.5); area(width = 2.5, size = 30.5)",
    )
    port = (
        "def area(width=None, height=None, size=None):\n"
        "    if [width, height, size].count(None) != 1:\n"
        "        raise ValueError('leave out one')\n"
        "    return width * height if size is None else size / width if height is None else size / height\n"
    )
    assert project.validate("./pk", port, {"vary": True}).verdicts() == {}
    found = project.validate("./pk", port.replace("size / height", "height / size"), {"vary": True})
    assert found.verdicts() == {"area": "differs"}
    assert "width left to its default" in found["area"].failing_calls[0].origin
