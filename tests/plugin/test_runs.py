"""How a run as a whole ends."""

import sys

import pytest

from rtwin import cli

pytestmark = pytest.mark.slow

# An entry of the journal's, which spares these runs the import of pandas.
AGREES = """
import os
import pytest
from rtwin.results import journal
from rtwin.results.comparison import Comparison, Difference, Quantity

def agree():
    journal.add(journal.Check(None, Comparison("1 value", (Quantity("value", "agrees", 1),))))

def differ():
    journal.add(journal.Check(None, Comparison("1 value", (), (Difference("value", "values", "1 row"),))))

def test_agrees():
    agree()
"""


@pytest.fixture
def suite(project):
    made = project()
    made.write("test_it.py", AGREES)
    return made


def test_an_unrelated_run_loads_nothing_heavy_and_says_nothing(project):
    made = project()
    made.write(
        "test_it.py",
        "import sys\n"
        "import rtwin\n"
        "def test_it():\n"
        "    heavy = {'numpy', 'pandas', 'matplotlib', 'jinja2', 'rpy2', 'rattler', 'hypothesis'}\n"
        "    assert not {*heavy, 'rtwin.bridge.processes.workers', 'rtwin.report'} & set(sys.modules)\n",
    )
    finished = made.pytest("-q")
    assert finished.code == 0, finished.output
    assert "rtwin" not in finished.output


def test_a_damaged_pyproject_stops_no_unrelated_run(project):
    made = project()
    made.write("pyproject.toml", "[tool.other")
    made.write("test_it.py", "def test_it(): pass")
    assert made.pytest("-q", "-c", "pytest.ini").code == 0


HIDDEN = """
import multiprocessing
attempts = []

@pytest.mark.flaky(reruns=1)
def test_rerun():
    attempts.append(1)
    if len(attempts) == 1:
        differ()
        raise AssertionError
    agree()

@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_child(method):
    agree()
    child = multiprocessing.get_context(method).Process(target=differ)
    child.start()
    child.join()
"""


@pytest.mark.parametrize("options", [[], ["--rtwin-report=reports"]])
def test_a_difference_in_an_earlier_attempt_or_a_child_process_fails_the_test(suite, options):
    suite.write("test_it.py", AGREES + HIDDEN)
    finished = suite.pytest(*options)
    assert finished.code == 1
    assert "3 failed, 1 passed" in finished.output
    assert "in an earlier attempt" in finished.output
    assert "in a child process" in finished.output
    if options:
        assert finished.results["counts"]["tests"]["differs"] == 3


@pytest.mark.parametrize(
    ("more", "options", "code", "headline"),
    [
        ("", [], 0, "R and Python agree"),
        ("", ["-k", "nothing"], 2, "Nothing was compared"),
        ("def test_agrees(): pass", [], 2, "Nothing was compared"),
        ("def test_agrees(): agree(); pytest.skip()", [], 2, "Nothing was compared"),
        ("def test_b(): pytest.skip()", [], 0, "R and Python agree, but 1 of 2 results was not run"),
        ("def test_b(): differ()", [], 1, "R and Python differ in 1 of 2 results"),
        (
            "@pytest.mark.xfail\ndef test_b(): differ(); assert 0",
            [],
            1,
            "R and Python differ in 1 of 2 results",
        ),
        ("def test_b(): raise KeyboardInterrupt", [], 2, "The run did not finish"),
        ("def test_b(): pytest.exit('enough', 0)", [], 2, "The run did not finish"),
        ("def test_b(): os._exit(0)", ["-n", "1"], 2, "No verdict on 1 of 2 results"),
    ],
)
def test_exit_code_and_headline(suite, more, options, code, headline):
    suite.write("test_it.py", AGREES + more)
    finished = suite.rtwin("report", ".", "--", *options)
    assert (finished.code, finished.results["headline"]) == (code, headline), finished.output
    assert finished.results["exit_code"] == code


def test_junit_fails_a_failed_check_that_the_test_excuses(suite):
    excused = "@pytest.mark.xfail\ndef test_b(): differ(); assert 0\ndef test_c(): differ(); pytest.skip()"
    suite.write("test_it.py", AGREES + excused)
    finished = suite.rtwin("report", ".", "--junit-xml=junit.xml")
    assert [finished.tests[name]["verdict"] for name in ("test_b", "test_c")] == ["differs"] * 2
    assert (suite.root / "junit.xml").read_text().count('<failure message="DIFFERS') == 2


def test_stopping_at_a_failure_counts_what_was_left_out(suite):
    suite.write("test_it.py", AGREES + "def test_b(): differ()\ndef test_c(): agree()")
    finished = suite.pytest("--rtwin-report=reports", "-x")
    assert (finished.code, finished.results["left_out"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [("conftest.py", "import no_such_module"), ("test_z.py", "import os\ndef test_z(): os._exit(3)")],
)
def test_an_earlier_report_does_not_outlive_a_run_that_dies(suite, name, text):
    assert suite.rtwin("report", ".").results["exit_code"] == 0
    suite.write(name, text)
    finished = suite.rtwin("report", ".")
    assert finished.code != 0
    assert finished.results["headline"] == "The run did not finish"


def test_without_a_report_a_test_may_expect_a_check_to_fail(suite):
    suite.write("test_it.py", AGREES + "def test_b(): differ()")
    finished = suite.pytest()
    assert (finished.code, finished.results) == (0, None)


def test_listing_tests_leaves_the_report_alone(suite):
    assert suite.pytest("--rtwin-report=reports", "--collect-only").results is None


def test_a_foreign_file_stops_the_run_before_any_test(suite):
    suite.write("reports/index.html", "mine")
    finished = suite.pytest("--rtwin-report=reports")
    assert finished.code != 0
    assert "was not written by rtwin" in finished.output
    assert "passed" not in finished.output
    assert (suite.root / "reports/index.html").read_text() == "mine"


def test_settings_are_those_of_the_root_from_the_first_conftest_on(suite):
    suite.write("pyproject.toml", "[tool.rtwin]\ntimeout = 7")
    suite.write(
        "deep/conftest.py",
        "from rtwin.settings import current\nassert (current().mode, current().timeout) == ('replay', 7)",
    )
    suite.write("deep/test_deep.py", "def test_deep(): pass")
    suite.root /= "deep"
    assert suite.pytest("--rtwin-mode=replay").code == 0


def test_a_wrong_setting_is_named_without_a_traceback(suite):
    suite.write("pyproject.toml", "[tool.rtwin]\nconfidental = true")
    finished = suite.rtwin("report", ".")
    assert finished.code == 2
    assert "confidental" in finished.output
    assert "Traceback" not in finished.output


def test_the_install_of_r_speaks_past_the_capture(project):
    made = project()
    made.write(
        "test_it.py",
        "from rtwin import progress\ndef test_it():\n    progress.say('halfway there')\n",
    )
    assert "halfway there" in made.pytest("-q").output


def test_the_catalogue_without_r_says_so_in_its_report(project):
    finished = project().rtwin("report", RTWIN_R="no/such/home")
    assert finished.code == 2
    assert "is not an R home" in finished.results["problems"][0]
    assert "Traceback" not in finished.output


def test_the_catalogue_takes_the_projects_r_and_passes_over_a_package_that_is_not_to_be_had(suite):
    suite.write("project/pyproject.toml", '[tool.rtwin]\nchannel = "mirror"\ntimeout = 7')
    more = """
from rtwin import errors, settings

def test_settings():
    assert (settings.current().channel, settings.current().explain) == ("mirror", True)
    assert settings.current().timeout != 7

@pytest.fixture(scope="module")
def in_r():
    raise errors.RPackageMissing("There is no arules for this platform.")

def test_package(in_r): pass
"""
    suite.write("test_it.py", AGREES + more)
    finished = suite.rtwin("report", "test_it.py", "--explain", "--", "--rtwin-catalogue=project")
    assert finished.code == 0, finished.output
    assert "test_package  NOT RUN  There is no arules" in finished.output


def test_the_catalogue_names_the_extra_that_is_missing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for library in ("matplotlib", "xdist"):
        monkeypatch.setitem(sys.modules, library, None)
    assert cli.main(["report"]) == 2
    assert (
        'needs matplotlib. Install rtwin with its extra: pip install "rtwin[catalogue]"'
        in capsys.readouterr().err
    )
