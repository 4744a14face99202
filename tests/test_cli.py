import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rtwin import settings
from rtwin.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A user's folder, with no settings left in force by the pytest that runs these tests."""
    monkeypatch.chdir(tmp_path)
    Path("r.csv").write_text('"id","pay"\n1,10.5\n2,73519.25\n')
    Path("same.csv").write_text("id,pay\n2,73519.25\n1,10.5\n")
    Path("other.csv").write_text("id,pay\n1,10.5\n2,73519.5\n")
    before = settings.activate(None)
    yield
    settings.activate(before)


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("r.csv same.csv --key id", 0, "AGREES"),
        ("r.csv same.csv", 1, "DIFFERS"),
        ("r.csv same.csv --up-to order", 0, "AGREES"),
        ("r.csv other.csv --key id", 1, "73519.25"),
        ("r.csv other.csv --rtol 1e-3", 0, "AGREES"),
        ("r.csv other.csv --atol 0.3", 0, "AGREES"),
        ("r.csv other.csv --ignore pay", 0, "AGREES"),
        ("r.csv other.csv --only id", 0, "AGREES"),
        ("r.csv other.csv --na 73519.25 --na 73519.5", 0, "AGREES"),
        ("r.csv other.csv --key nope", 2, "nope"),
        ("r.csv absent.csv", 2, "absent.csv"),
    ],
)
def test_diff(capsys, arguments, code, said):
    assert main(["diff", *arguments.split()]) == code
    printed = capsys.readouterr()
    assert said in (printed.err if code == 2 else printed.out)
    assert "Traceback" not in printed.err
    assert not Path("reports").exists()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("diff r.csv other.csv", 1),
        ("diff r.csv absent.csv", 2),
        ("diff r.csv --no-such-flag", 2),
        ("run absent.R absent.py", 2),
        ("trace no_such_pair", 2),
        ("package ./absent absent.py", 2),
        ("report absent", 2),
        ("merge absent", 2),
        ("doctor", 0),
    ],
)
def test_json_is_all_that_goes_to_standard_output(capfd, arguments, code):
    assert main([*arguments.split(), "--json"]) == code
    results = json.loads(capfd.readouterr().out)
    assert (results["format"], results["exit_code"]) == ("rtwin-results", code)
    assert code == 0 or results["problems"] or results["results"][0]["cause"]


def test_a_tolerance_must_be_a_size(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["diff", "r.csv", "other.csv", "--rtol", "nan"])
    assert "--rtol: 'nan' is not a number of 0 or more" in capsys.readouterr().err


def test_diff_reads_one_side_in_its_own_way():
    Path("r2.csv").write_text("made by R\nid;pay\n1;10,5\n2;73519,5\n")
    assert main(["diff", "r2.csv", "other.csv", "--r-skip", "1", "--r-sep", ";", "--r-decimal", ","]) == 0


@pytest.mark.parametrize(
    ("other", "code", "verdict"), [("other.csv", 1, "differs"), ("absent.csv", 2, "broken")]
)
def test_diff_writes_the_report(other, code, verdict):
    assert main(["diff", "r.csv", other, "--out", "out"]) == code
    results = json.loads(Path("out/results.json").read_text())
    (pair,) = results["comparisons"]
    assert (results["exit_code"], pair["verdict"]) == (code, verdict)
    assert "r.csv" in pair["tests"][0]["hashes"]
    assert results["provenance"]["command"].endswith(f"rtwin diff r.csv {other} --out out")


@pytest.mark.parametrize("here", [".", "deep/down"])
def test_diff_keeps_confidential_values_to_itself(capsys, monkeypatch, tmp_path, here):
    Path("pyproject.toml").write_text("[tool.rtwin]\nconfidential = true")
    Path(here).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(here)
    files = [str(tmp_path / name) for name in ("r.csv", "other.csv")]
    assert main(["diff", *files, "--key", "id", "--out", "out"]) == 1
    assert "73519" not in "".join(
        [*capsys.readouterr(), *(p.read_text("utf-8") for p in Path("out").iterdir())]
    )


def test_a_first_row_that_is_read_as_a_header_is_withheld(capsys):
    Path("pyproject.toml").write_text("[tool.rtwin]\nconfidential = true")
    name = "eedebeZ"[::-1]  # a name that this file spells would be shown
    Path("a.csv").write_text(f"{name},1\nAnn,2\n")
    Path("b.csv").write_text(f"{name},1\nBob,2\n")
    assert main(["diff", "a.csv", "b.csv", "--out", "out"]) == 1
    assert name not in "".join([*capsys.readouterr(), *(p.read_text("utf-8") for p in Path("out").iterdir())])


def test_run_compares_what_two_scripts_write(capsys):
    Path("a.R").write_text(
        'warning("careful")\n'
        'write.csv(data.frame(x = 1.5), "one.csv", row.names = FALSE)\n'
        'write.csv(data.frame(x = 2.5), "two.csv", row.names = FALSE)\n'
    )
    Path("a.py").write_text("for name in 'one', 'two':\n    open(name + '.csv', 'w').write('x\\n1.5\\n')\n")
    assert main(["run", "a.R", "a.py", "--out", "out"]) == 1
    printed = capsys.readouterr()
    assert "2 results: 1 differs, 1 agrees" in printed.out
    assert printed.err.count("careful") == 1
    page = Path("out/index.html").read_text("utf-8")
    assert "<figcaption>a.R</figcaption>" in page
    assert "<figcaption>a.py</figcaption>" in page


def test_doctor_names_the_r_in_use(capsys, monkeypatch):
    monkeypatch.setenv("RTWIN_MODE", "live")
    assert main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert re.search(r"^R +4\.\d", said, re.MULTILINE)
    assert said.endswith("Ready.\n")


@pytest.mark.parametrize(
    ("setting", "recording", "said"),
    [
        ('r = "no/such/home"', None, "is not an R home"),
        ("timeout = -1", None, "timeout must be a number"),
        ('mode = "replay"', None, "There is nothing to replay"),
        ('mode = "replay"', "<<<<<<< HEAD", "lm-0123456789ab.json is damaged"),
    ],
)
def test_doctor_names_a_problem(capsys, monkeypatch, setting, recording, said):
    for name in ("RTWIN_R", "RTWIN_MODE"):
        monkeypatch.delenv(name, raising=False)
    Path("pyproject.toml").write_text(f'[tool.rtwin]\nrecordings = "."\n{setting}')
    if recording:
        Path("lm-0123456789ab.json").write_text(recording)
    assert main(["doctor"]) == 2
    assert said in capsys.readouterr().out.partition("PROBLEM")[2]


def test_doctor_in_a_folder_of_a_project_points_to_its_root(capsys, monkeypatch, tmp_path):
    Path("pyproject.toml").write_text("[tool.rtwin]\ntimeout = 7")
    Path("deep").mkdir()
    monkeypatch.chdir("deep")
    monkeypatch.setenv("RTWIN_MODE", "replay")
    main(["doctor"])
    assert f"the project in {tmp_path} has settings" in capsys.readouterr().out


def test_report_names_a_path_that_is_not_there(capsys):
    assert main(["report", "tset_it.py"]) == 2
    assert capsys.readouterr().err == "rtwin: There is no file or folder tset_it.py.\n"


def test_a_fault_of_rtwin_does_not_exit_as_a_difference(monkeypatch, capsys):
    monkeypatch.setattr("rtwin.files.diff.diff", lambda *_, **__: 1 / 0)
    assert main(["diff", "r.csv", "same.csv"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "code"), [("--version", 0), ("diff --help", 0), ("", 2), ("report -n 0", 2), ("diff a", 2)]
)
def test_usage(arguments, code):
    with pytest.raises(SystemExit) as stop:
        main(arguments.split())
    assert stop.value.code == code


def test_rename_pairs_two_columns():
    Path("renamed.csv").write_text("id,salary\n1,10.5\n2,73519.25\n")
    assert main(["diff", "r.csv", "renamed.csv"]) == 1
    assert main(["diff", "r.csv", "renamed.csv", "--rename", "pay=salary"]) == 0


def test_output_that_nobody_reads_is_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-c", "from rtwin.cli import main; exit(main())", "diff", "r.csv", "other.csv"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (
        2,
        "rtwin: stopped, since a pipe was closed at its other end.\n",
    )
