"""Everyday analyses, each with a right port and the wrong ones that people write, in one check each.

In ports.json, `setup` and then a port's lines are Python that sets `result`, given `data`.
"""

import json
from functools import cache
from pathlib import Path

import pytest

from rtwin import compare, dataset, r

pytestmark = pytest.mark.filterwarnings("ignore")

CASES = {case["id"]: case for case in json.loads(Path(__file__).with_name("ports.json").read_text("utf-8"))}
# Right ports that report something by another definition: the option that the hint names, and where it goes.
TO_FIX = {
    "arima_default_errors": ('cov_type="approx"', ".fit()", ".fit({})"),
    "geeglm_gaussian": ("ddof_scale=0", ".fit()", ".fit({})"),
    "survfit_lifelines": ('conf.type = "log-log"', "~ 1, lung)", "~ 1, lung, {})"),
}

OPTIONS = {"lme_intercept": {"ignore": ["p_value", "conf_low", "conf_high"]}}  # MixedLM has no t tests

run, load = cache(lambda code: r(code)), cache(dataset)


def in_r(name):
    return run(CASES[name]["r"])


def ported(name, lines):
    variables = {"data": lambda *which: load(*which).copy()}
    exec("\n".join([*CASES[name]["setup"], *lines]), variables)
    return variables["result"]


@pytest.mark.parametrize("name", [name for name in CASES if name not in TO_FIX])
def test_a_right_port_agrees(agrees, name):
    agrees(in_r(name), ported(name, CASES[name]["right"]), **OPTIONS.get(name, {}))


@pytest.mark.parametrize("name", TO_FIX)
def test_a_difference_of_definition_names_the_option_that_fixes_it(agrees, name):
    (option, old, new), lines = TO_FIX[name], CASES[name]["right"]
    found = compare(in_r(name), ported(name, lines))
    assert any(option in hint.text for hint in found.hints), str(found)
    code, *lines = (text.replace(old, new.format(option)) for text in (CASES[name]["r"], *lines))
    agrees(run(code), ported(name, lines))


@pytest.mark.parametrize(
    ("name", "fault"), [(name, fault) for name in CASES for fault in CASES[name]["wrong"]]
)
def test_a_wrong_port_is_refused(name, fault):
    assert not compare(in_r(name), ported(name, CASES[name]["wrong"][fault]), **OPTIONS.get(name, {})).agrees
