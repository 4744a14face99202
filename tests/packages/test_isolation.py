"""The port runs apart from rtwin, and one broken file of R's costs only its own calls."""

import subprocess
import sys

import pytest

from rtwin import RtwinError

FUNCTIONS = {"a": "function(x) x + 1", "fabs": "function(x) abs(x)", "pay": "function(d) d$pay * 2"}
CALLS = 'a(1); a(2); fabs(c(-2.5, 1)); pay(read.csv("d.csv"))'
RIGHT = "def fabs(x): return abs(x)\ndef pay(d): return d.pay * 2\n"


@pytest.fixture(scope="module")
def pk(shared_project):
    data = {"pk/tests/d.csv": "name,pay\nZebulon Quartz,73519.25\nTess Sorrel,1.5\n"}
    return shared_project.package(FUNCTIONS, CALLS).write(data)


def test_a_port_that_exits_as_it_is_imported(pk):
    with pytest.raises(RtwinError, match="Cannot import the port"):
        pk.validate("./pk", "import sys\ndef a(x): return 0\nsys.exit()\n")


def test_a_port_named_like_a_loaded_module(pk):
    pk.write({"port/math.py": "def fabs(x): return x\n"})
    found = pk.validate("./pk", "", {"python-module": "port/math.py", "only": ["fabs"]})
    assert found["fabs"].comparison.differences[0].kind == "values"


def test_a_port_changes_no_real_file_and_a_crash_names_its_line(pk):
    pk.write({"rates.csv": "precious\n"})
    port = "import os\ndef a(x):\n    open(os.path.dirname(__file__) + '/rates.csv', 'w')\n    {}['k']\n"
    found = pk.validate("./pk", port + RIGHT)
    assert (pk.folder / "rates.csv").read_text() == "precious\n"
    assert "at port.py:4" in found["a"].failing_calls[0].summary


@pytest.mark.parametrize(
    ("body", "said"), [("time.sleep(60)", "still running after 3 s"), ("os._exit(0)", "crashed")]
)
@pytest.mark.slow
def test_a_function_that_stops_the_port_costs_only_its_own_calls(pk, body, said):
    pk.validate("./pk", "")
    found = pk.validate("./pk", f"import os, time\ndef a(x): {body}\n{RIGHT}", timeout=3)
    assert found.verdicts() == {"a": "not understood"}
    assert said in found["a"].error


def test_a_confidential_run_shows_no_value(pk, capfd):
    port = "import logging\ndef pay(d):\n    logging.warning(d.name[0])\n    raise KeyError(d.name[0])\n"
    pk.write({"port.py": port})
    secret = "[tool.rtwin]\nconfidential = true\n"
    assert pk.command("./pk", "port.py", "--only", "pay", "--out", "report", pyproject=secret) == 1
    files = (
        file.read_text("utf-8", "replace") for file in (pk.folder / "report").rglob("*") if file.is_file()
    )
    said = "".join([*capfd.readouterr(), *files])
    assert "port.py:4" in said
    assert "Zebulon" not in said
    assert "73519" not in said


def test_a_port_in_a_python_without_numpy(pk):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", pk.folder / "bare"], check=True)
    port = "def a(x): return x + 1\ndef fabs(x): return [abs(one) for one in x]\ndef pay(d): ...\n"
    found = pk.validate("./pk", port, {"python": str(pk.folder / "bare")})
    assert found.verdicts() == {"pay": "not understood"}
    assert "pandas" in found["pay"].error


def test_a_slow_or_broken_file_is_named(project):
    project.package(FUNCTIONS, "a(1)").write(
        {
            "pk/tests/a_slow.R": "repeat {}",
            "pk/tests/b_crash.R": "tools::pskill(Sys.getpid(), tools::SIGKILL)",
            "pk/tests/c_syntax.R": "a(",
            "pk/tests/d_writes.R": f"writeLines('', '{project.folder.parent.as_posix()}/outside.txt')",
        }
    )
    port = "def a(x): return x + 1\n"
    found = project.validate("./pk", port, {"only": ["a"]}, timeout=3)
    lost = ["tests/a_slow.R", "tests/b_crash.R", "tests/c_syntax.R", "tests/d_writes.R"]
    assert found.verdicts(but=None) == {"a": "agrees"} | dict.fromkeys(lost, "no case")
    for name, said in zip(lost, ("after 3 s", "crashed", "could not run", "tried to write"), strict=True):
        assert said in found[name].error
    found = project.validate("./pk", port, {"only": ["a"], "ignore": [*lost[:3], "d_writes.R"]})
    assert found.verdicts() == dict.fromkeys(lost, "excluded")
