"""One project that ends in every way a test can, run once in series and once over two workers."""

import html
import re
from xml.etree import ElementTree

import pytest

VERDICT = re.compile("test_(agrees|known|expected|differs|failed|broken|not_run|unchecked)")


@pytest.fixture(scope="module")
def suite(project):
    return project("verdicts")


@pytest.fixture(scope="module")
def serial(suite):
    return suite.pytest("--rtwin-report=reports", "--junit-xml=junit.xml")


def shown(page, anchor):
    article = re.search(f'<article id="{anchor}".*?</article>', page, re.DOTALL)[0]
    return html.unescape(re.sub("<[^>]*>", "", article))


def test_each_ending_gets_its_verdict(suite, serial):
    names = re.findall(r"def (test_\w+)", (suite.root / "test_verdicts.py").read_text())
    wanted = {name: VERDICT.match(name)[1] for name in names if name != "test_unrelated"}
    assert {name: serial.tests[name]["verdict"] for name in wanted} == wanted
    assert "test_unrelated" not in serial.tests


def test_faults_come_first_and_set_the_exit_code(serial):
    verdicts = [pair["verdict"] for pair in serial.results["comparisons"]]
    assert verdicts[:18] == ["broken"] * 8 + ["differs"] * 7 + ["failed"] * 3
    assert serial.code == serial.results["exit_code"] == 2
    outcomes = [result["outcome"] for result in serial.results["results"]]
    assert f"No verdict on 8 of {len(outcomes)} results" in serial.output
    assert f"{len(outcomes)} results: 8 have no verdict, " in serial.output


def test_a_file_that_never_made_its_marks_keeps_its_title(serial):
    assert serial.pair("Cannot be imported")["verdict"] == "broken"
    assert "the port is gone" in shown(serial.page, "cannot-be-imported")
    assert serial.pair("Needs a library")["verdict"] == "not_run"
    assert "a_library_that_is_absent" in shown(serial.page, "needs-a-library")


def test_a_misspelt_mark_is_the_only_error_of_its_test(serial):
    message = serial.tests["test_broken_mark"]["message"]
    assert "got titel='misspelt'" in message
    assert "KeyError" not in message


def test_a_closer_mark_overrides_key_by_key(serial):
    assert serial.pair("Figures")["r_call"] == "sum(x)"


def test_a_shared_fixture_shows_with_each_test_that_uses_it(serial):
    tests = serial.pair("Totals")["tests"]
    assert [[call["script"] for call in test["r_calls"]] for test in tests] == [["totals.R"]] * 3
    assert serial.tests["test_figures"]["r_calls"] == []
    assert serial.page.count("R\u2019s figure 1 for Totals") == 1


def test_the_code_shown_is_what_the_test_uses(serial):
    text = shown(serial.page, "totals")
    for used in (
        "total <- sum(x)",
        "VALUES = [",
        "# The port, with",
        "def in_r()",
        "class TestIn",
        "def total(values)",
    ):
        assert used in text
    for unused in ("UNUSED", "never_called", "test_figures", "open sesame"):
        assert unused not in text
    assert list(serial.tests["test_first"]["hashes"]) == ["test_exhibits.py", "port.py", "totals.R"]


def test_figures_attach_whether_cleared_closed_shown_or_undrawable(serial):
    assert len(set(serial.tests["test_figures"]["figures"])) == 4
    assert len(serial.tests["test_next_figure"]["figures"]) == 1
    assert serial.pair("One more figure")["verdict"] == "agrees"


def test_warnings_of_r_show(serial):
    assert "NAs introduced by coercion" in shown(serial.page, "test-agrees-with-a-warning")


def test_junit_carries_the_explanation(suite, serial):
    cases = {case.get("name"): case for case in ElementTree.parse(suite.root / "junit.xml").iter("testcase")}
    assert "ddof" in cases["test_differs"].find("failure").text
    assert "use check_differs" in cases["test_differs_though_swallowed"].find("failure").text


@pytest.mark.slow
def test_workers_give_the_same_report(project, serial):
    spread = project("verdicts").pytest("--rtwin-report=reports", "-n", "2", "--dist=loadfile")

    def without_tracebacks(finished):
        pairs = finished.results["comparisons"]
        return [{**pair, "tests": [{**test, "message": ""} for test in pair["tests"]]} for pair in pairs]

    assert without_tracebacks(spread) == without_tracebacks(serial)
    assert (spread.code, spread.results["counts"]) == (serial.code, serial.results["counts"])
    assert shown(spread.page, "totals") == shown(serial.page, "totals")
