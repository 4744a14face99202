"""A made-up insurance analysis in R, and a port whose bugs can be switched on one by one."""

import runpy
from pathlib import Path

import pytest

from rtwin import check, compare, r

LEGACY = Path(__file__).parent / "legacy"
port = runpy.run_path(str(LEGACY / "port.py"))
RESULTS = ["d", "agg", "qs", "tt", "ct", "av", "fit", "pc", "logit", "test", "km", "desc"]

TRUE_CAUSES = {
    "none_as_missing": {"text_as_missing"},
    "rounding": {"halves"},
    "scale_ddof": {"ddof"},
    "ifelse_missing": {"rows"},
    "pooled_t": {"welch"},
    "anova_order": {"anova_order"},
    "pca_ddof": {"ddof"},
    "event_level": {"sign"},
    "penalty": {"shrinkage"},
    "mad_constant": {"mad"},
}


@pytest.fixture(scope="module")
def in_r():
    return r.script(LEGACY / "analysis.R")


@pytest.fixture(scope="module")
def correct():
    return port["run"]()


@pytest.mark.parametrize("name", RESULTS)
def test_the_correct_port_passes_with_one_check_a_result(in_r, correct, name):
    assert list(correct) == RESULTS
    check(in_r[name], correct[name], key=port["KEYS"].get(name))


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize(("bug", "name"), port["BUGS"].items())
def test_each_bug_fails_alone(in_r, bug, name):
    comparison = compare(in_r[name], port["run"]({bug})[name], key=port["KEYS"].get(name))
    assert not comparison.agrees
    if bug in TRUE_CAUSES:
        assert {hint.cause for hint in comparison.hints} == TRUE_CAUSES[bug], comparison
