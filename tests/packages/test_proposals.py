"""A harmless difference of interface gets a proposal that can be pasted. A wrong number gets none."""

import tomllib

import pytest

FUNCTIONS = {
    "fit.line": "function(x) list(b0 = min(x), b1 = max(x), method = 'Two points', n = length(x))",
    "solved": "function(y) uniroot(function(x) x^3 - y, c(0, 9), tol = 1e-5)$root",
    "scaled": "function(x, by = 2, type = 'a') x * by + (type == 'b')",
    "wt.mean": "function(x) mean(x)",
    "scaler": "function() list(forward = function(x) 2 * x, backward = function(x) x / 2)",
    "loud": "function(x, verbose = FALSE) x + 1",
    "shifted": "function(x, by = 0) x + by",
    "off": "function(x) x / 3",
    "spread": "function(x) list(centre = mean(x), sd = sd(x), label = 'A spread')",
}
CALLS = """
fit.line(c(1, 5)); fit.line(c(2, 3, 9)); solved(2); solved(30); scaled(c(1, 2), type = 'b'); wt.mean(c(1, 4))
loud(1, TRUE); shifted(1, 2); scaler()$forward(3); off(1); spread(c(1, 2, 7, 15))
"""
PORT = """
def fit_line(x): return {"low": x.min(), "high": x.max(), "method": "two points", "n": len(x), "extra": "e"}
def solved(y): return y ** (1 / 3)
def scaled(x, by=2, scale_type="a"): return x * by + (scale_type == "b")
def wtd_mean(x): return x.mean()
def scaler(): return {"forward": lambda x: x + x}
def loud(x): return x + 1
def shifted(x): return x
def off(x): return x * 0.3333
def spread(x): return {"centre": x.mean(), "sd": x.std(), "label": "a spread"}
"""


@pytest.fixture(scope="module")
def pk(shared_project):
    return shared_project.package(FUNCTIONS, CALLS)


def test_one_block_settles_the_harmless_differences(pk):
    found = pk.validate("./pk", PORT)
    assert not any(check.passed for check in found.values())
    assert "uniroot" in found["solved"].comparison.proposals[0].overlooks
    lines = [line for line in found.summary.split("\n") if line.startswith("functions.")]
    table = tomllib.loads("\n".join(lines))
    assert table["functions"]["fit.line"] == {
        "fields": {"b0": "low", "b1": "high"},
        "ignore": ["extra", "method"],
    }
    assert pk.validate("./pk", PORT, table).verdicts() == dict.fromkeys(
        ("off", "spread", "shifted"), "differs"
    )


def test_an_option_by_field_serves_calls_that_lack_the_field(pk):
    table = {"only": ["off"], "functions": {"off": {"ignore": ["absent"], "rtol": 1e-3}}}
    assert pk.validate("./pk", PORT, table).verdicts() == {}


def test_explain_reruns_the_packages_own_code(pk):
    found = pk.validate(
        "./pk", PORT, {"only": ["spread"], "explain": True, "functions": {"spread": {"ignore": "label"}}}
    )
    (hint,) = found["spread"].comparison.hints
    assert hint.cause == "rerun"
    assert "sd(" in hint.text
