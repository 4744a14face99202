"""Each kind of call, on our own package odd: a right port agrees, and a wrong one is refused."""

import re
import sys
import types
from pathlib import Path

import pytest

PORT = Path(__file__).with_name("odd_port.py").read_text("utf-8")
NO_VERDICT = dict.fromkeys(("halfUsed", "marked", "say", "seeded", "setRate"), "no case")

# The export that must then differ, and the edit that breaks it.
FAULTS = {
    "signed": ("sign + one", "one + sign"),
    "root": ("np.square", "np.exp"),
    "twice": ("g(g(x)) + 1", "g(g(x)) + 2"),
    "mapped": ("return g(x)\n", "return g(x)[::-1]\n"),
    "named": ('"apply": g}', '"apply": abs}'),
    "sorted": ("np.char.lower(x)", "x"),
    "summed": ("*more, *others))", "*more))"),
    "counter": ("lambda: next(counts)", "lambda: 1"),
    "account": ("self.balance += amount\n        return self.balance", "return self.balance + amount"),
    "meanOf": ('split("~")[0]', 'split("~")[1]'),
    "pick": ("d[column].max()", "100"),
    "slope": ("fit.params[term]", "fit.bse[term]"),
    "errors": ("fit.bse.to_numpy()", "fit.bse.to_numpy() * (1 + 1e-6)"),
    "tested": ('"parameter": len(x)', '"parameter": len(x) - 1'),
    "total": ("m.amounts.sum()", "m.amounts.max()"),
    "centre": ('{"middle": x.mean()}', '{"middle": -x.mean()}'),
    "centred": (
        'x - fit["middle"]',
        'x + fit["middle"]',
    ),  # R's list is given, so the two faults cannot cancel
    "size": ("len(x) * multiplier", "len(x)"),
    "lines_in": ("read_text().splitlines()", "read_text()"),
    "cost": ("BOOK[name] = rate", "BOOK.setdefault(name, rate)"),
    "unit": ('BOOK["unit"]', 'BOOK["unit"].upper()'),
    "nth": ("x[at - 1]", "x[at - 2]"),  # after an option was set, which it does not read
    "square": ("x**2\n", "x**3\n"),
    "clip (inner calls)": ("np.minimum(x, high)", "np.minimum(x, abs(high))"),
    "doubled": ("return 2 * x", "return 3 * x"),
    "booted": ('"estimate": x.mean()', '"estimate": np.median(x)'),
    "checked": ('raise ValueError("negative")', "return math.nan"),
    "reversed": ("f.cat.reorder_categories(f.cat.categories[::-1])", "f"),
    "tidied": ('d.rename(columns={"First Name": "first_name"})', "d"),
}


def edited(*edits):
    port = PORT
    for old, new in edits:
        assert port.count(old) == 1, old
        port = port.replace(old, new)
    return port


@pytest.fixture(scope="module")
def odd(shared_project):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CI", "true")
        shared_project.copy("odd").validate("./odd", "", mode="record")
    return shared_project


def test_a_right_port(odd):
    found = odd.validate("./odd", PORT, mode="replay")
    assert found.verdicts() == NO_VERDICT
    assert "in its result: unused." in found["halfUsed"].error
    assert "depends on chance" in found["seeded"].error
    assert "R package that is not installed" in found["optional"].notes[0]
    left_out = {
        name: [one.field for one in check.comparison.not_compared]
        for name, check in found.items()
        if check.passed
    }
    assert {name: fields for name, fields in left_out.items() if fields} == {
        "booted": ["error"],
        "drawn": ["plot"],
        "labelled": ["label"],
        "money": ["call"],
        "named": ["apply"],
        "root": ["forward", "backward"],
        "tested": ["conf.int.conf.level", "data.name"],
    }
    assert "methods of other packages' generics: print.money." in found.summary
    assert "they are not functions: limit." in found.summary
    assert "calls may be missing, in: man/odd.Rd" in found.summary
    assert re.search(r"rest on a single call: \d+ of \d+ \(absent, area,", found.summary)


@pytest.mark.slow
def test_each_fault_is_found_and_its_pasted_test_fails_until_it_is_fixed(odd, monkeypatch):
    wrong = edited(*FAULTS.values())
    found = odd.validate("./odd", wrong, mode="replay", r="no-r-here")
    assert found.verdicts() == NO_VERDICT | dict.fromkeys(FAULTS, "differs")

    assert "functions.reversed" not in found.summary  # ignoring the levels would let it do nothing

    def run(test, port):
        monkeypatch.setitem(sys.modules, "port", types.ModuleType("port"))
        exec(port, vars(sys.modules["port"]))
        exec(test, names := {})
        names.popitem()[1]()

    for call in (call for name in FAULTS for call in found[name].failing_calls):
        run(call.test, PORT)
        with pytest.raises((AssertionError, pytest.fail.Exception)):
            run(call.test, wrong)


@pytest.mark.slow
def test_a_call_that_might_have_shown_a_fault_keeps_its_function_from_agreeing(odd):
    port = edited(
        ("g(g(x)) + 1", "g(g(x + 2) - (1 if x > 2 else 4)) + 1"),  # R never gave its function 18
        ("def set_rate(", "def set_tariff("),
        ("np.minimum(x, -1)", "x"),  # after the failed setter, but it reads no state
        ('return "hello"', 'return "hi"'),
        ('raise ValueError("negative")', "return x.negative"),
    )
    found = odd.validate("./odd", port, mode="replay")
    unclear = dict.fromkeys(("twice", "cost", "greeting"), "not understood")
    assert found.verdicts() == NO_VERDICT | unclear | {"setRate": "not ported", "capped": "differs"}
    assert "on values that R did not" in found["twice"].error
    assert "an earlier call of setRate" in found["cost"].error
    assert "had changed odd.greeting" in found["greeting"].error
    assert found["checked"].comparison.scope.startswith("1 call")  # a crash does not agree with R's error


@pytest.mark.slow
def test_only_needs_no_new_recording_and_still_sets_up_state(odd):
    found = odd.validate("./odd", PORT, {"only": ["cost", "doubled", "total"]}, mode="replay")
    assert found.verdicts(but=None) == dict.fromkeys(("cost", "doubled", "total"), "agrees")


@pytest.mark.slow
def test_a_glm_from_the_users_starting_values_is_no_false_alarm(project):
    project.package(
        {"errors": "function(fit) unname(sqrt(diag(vcov(fit))))"},
        "errors(glm(am ~ wt, binomial, mtcars)); errors(glm(mpg ~ wt, gaussian, mtcars))\n"
        "errors(glm(am ~ wt, binomial, mtcars, start = c(12, -4)))",
    )
    found = project.validate("./pk", "def errors(fit):\n    return fit.bse.to_numpy()\n")
    assert found.verdicts() == {}
    assert found["errors"].comparison.scope.startswith("2 calls")
    assert "statsmodels cannot repeat" in found["errors"].notes[0]
