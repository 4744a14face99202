import re

import pytest

VERBOSE = ("-vv", "--showlocals", "-rA", "--junit-xml=junit.xml", "-o", "junit_logging=all")
SECRET = re.compile("Zebedee|73519|SECRET|91234|82345|data:image/png")


def test_no_value_reaches_any_output(project):
    suite = project("confidential")
    finished = suite.pytest("--rtwin-report=reports", *VERBOSE)
    written = [path.read_text("utf-8") for path in (*suite.root.glob("reports/*"), suite.root / "junit.xml")]
    assert len(written) == 4
    assert not [found for text in (finished.output, *written) for found in SECRET.findall(text)]

    verdicts = {name: test["verdict"] for name, test in finished.tests.items()}
    assert (verdicts["test_agrees"], verdicts["test_differs"]) == ("agrees", "differs")
    assert "DIFFERS  1 of 2 columns" in finished.output
    assert "test_leaks.py:" in finished.tests["test_python_error"]["message"]
    assert "test_leaks.py" in finished.tests["test_agrees"]["hashes"]
    (labelled, _) = (test for name, test in finished.tests.items() if name.startswith("test_labels"))
    assert re.fullmatch(r"pay of <label \d+>", labelled["checks"][0]["name"])
    assert [one["field"] for one in finished.tests["test_differs"]["checks"][0]["result"]["differences"]] == [
        "pay"
    ]


@pytest.mark.slow
def test_names_from_the_data_are_withheld_by_the_command_too(project):
    suite = project("confidential")
    finished = suite.rtwin(
        "report", "test_names.py", "-k", "list or split", "--junit-xml", "reports/junit.xml"
    )
    assert finished.code == 1
    written = [path.read_text("utf-8") for path in suite.root.glob("reports/*")]
    assert not [text for text in (finished.output, *written) if SECRET.search(text)]


def test_a_confidential_project_below_the_root_is_confidential(project):
    suite = project()
    suite.write("study/pyproject.toml", "[tool.rtwin]\nconfidential = true\n")
    suite.write("study/test_pay.py", "from rtwin import check\ndef test_pay(): check(73518.25 + 1, 1.5)\n")
    finished = suite.pytest("--rtwin-report=reports")
    assert (finished.code, finished.results["confidential"]) == (1, True)
    assert not SECRET.search(finished.output + finished.page)


def test_a_mirrors_password_is_never_shown(project):
    suite = project()
    address = f"file://user:made%40up123@{suite.root.as_posix()}/absent"
    suite.write("pyproject.toml", f'[tool.rtwin]\nchannel = "{address}"\n')
    suite.write(
        "test_one.py",
        "from rtwin import check, r\n"
        "def test_setting(): check(r('1.5'), 1.5)\n"
        f"def test_code(): check(r.options(channel='{address}')('1.5'), 1.5)\n",
    )
    finished = suite.rtwin(
        "report", ".", "--junit-xml", "reports/junit.xml", RTWIN_CACHE=str(suite.root / "cache")
    )
    assert finished.code == 2
    written = [path.read_text("utf-8") for path in suite.root.glob("reports/*")]
    assert not [text for text in (finished.output, *written) if "up123" in text]
