import json
import os
import platform
import re
import tempfile
import venv
from pathlib import Path

import pytest

from rtwin.scripts.outputs import paired


def in_r(**files):
    return "\n".join(f'writeLines({text!r}, "{name}.csv")' for name, text in files.items())


def in_python(**files):
    return "\n".join(f'print({text!r}, file=open("{name}.csv", "w"))' for name, text in files.items())


def state(folder):
    return {
        path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")
    }


def test_outputs_are_compared_and_the_folder_is_left_alone(run, write, tmp_path, monkeypatch):
    write("x\n1\n2\n", "project/data.csv")
    write(
        "total\n3\n", "project/out/sum.csv"
    )  # from an earlier run, with the very bytes that are written again
    write("old\n1\n", "project/out/stale.csv")
    write("def total(cells):\n    return sum(map(int, cells))\n", "project/adding.py")
    r_code = 'write.csv(data.frame(total = sum(read.csv("data.csv")$x)), "out/sum.csv")'
    python_code = (
        "import adding, pathlib\n"
        "total = adding.total(open('data.csv').read().split()[1:])\n"
        "(pathlib.Path(__file__).parent / 'out/sum.csv').write_text(f'total\\n{total}\\n')"
    )
    made = []
    mkdtemp = tempfile.mkdtemp
    monkeypatch.setattr(tempfile, "mkdtemp", lambda **given: made.append(mkdtemp(**given)) or made[-1])
    before = state(tmp_path)
    checks = run(r_code, python_code)
    assert {name: check.passed for name, check in checks.items()} == {"out/sum.csv": True}
    assert {path: stamp for path, stamp in state(tmp_path).items() if path.stem != "a"} == before
    assert not Path(made[0]).exists()
    assert checks.overview.notes[1:] == ("R read data.csv.", "Python read adding.py, data.csv.")


def test_a_file_left_from_an_earlier_run_is_no_output(run, write):
    write("x\n1\n", "project/a.csv")
    checks = run(in_r(a="x\n1"), in_python(b="x\n1"))
    assert checks["a.csv"].no_verdict == "no partner"
    assert "only Python wrote it" in str(checks["b.csv"].comparison)
    assert not any(check.passed for check in checks.values())


def test_each_file_takes_the_part_of_the_key_that_it_has(run):
    checks = run(
        in_r(
            rows="id,g\n1,a\n2,a",
            groups="g,n\na,1\nb,2",
            repeats="g,n\na,1\na,2",
            total="n\n3",
            own="k,n\n1,1\n2,2",
        ),
        in_python(
            rows="id,g\n2,a\n1,a",
            groups="g,n\nb,2\na,1",
            repeats="g,n\na,1\na,2",
            total="n\n3",
            own="k,n\n2,2\n1,1",
        ),
        key=["id", "g", "own:k"],
    )
    assert [check.passed for check in checks.values()] == [True] * 5


@pytest.mark.parametrize("keyword", ["key", "only", "ignore"])
def test_a_name_that_is_in_no_file_is_an_error(run, keyword):
    checks = run(in_r(a="id\n1"), in_python(a="id\n1"), **{keyword: ["idd"]})
    assert checks[None].error == f"--{keyword} names 'idd', which is in no result. Did you mean 'id'?"
    assert keyword == "only" or checks["a.csv"].passed


@pytest.mark.parametrize("options", [{"ignore": ["y", "b", "log.csv"]}, {"only": ["a:x"]}])
def test_columns_and_files_can_be_left_out(run, options):
    checks = run(in_r(a="x,y\n1,2", b="z\n1", log="r\n1"), in_python(a="x,y\n1,3", b="z\n2"), **options)
    assert list(checks) == ["a.csv"]
    assert checks["a.csv"].passed
    assert {entry.field for entry in checks["a.csv"].comparison.not_compared} == {"y"}
    assert checks.excluded == ["b.csv", "log.csv"]


def test_files_that_are_not_tables(run):
    r_code = (
        'saveRDS(list(n = 3), "n.rds"); saveRDS(list(m = 1), "m.rds"); plot(1)\n'
        'for (name in c("same.log", "other.log", "plot.png")) writeBin(charToRaw("R"), name)'
    )
    python_code = (
        "import json, pickle\n"
        "json.dump({'n': 3}, open('n.json', 'w')); pickle.dump({'m': 2}, open('m.pkl', 'wb'))\n"
        "for name, text in {'same.log': 'R', 'other.log': 'Python', 'plot.svg': ''}.items():\n"
        "    open(name, 'w').write(text)"
    )
    checks = run(r_code, python_code)
    assert {name for name, check in checks.items() if check.passed} == {"n.rds and n.json", "same.log"}
    assert len(checks) == 4
    assert checks.excluded == ["plot.png and plot.svg"]
    assert not checks["other.log"].comparison.agrees


def test_scripts_in_folders_of_their_own(run, write, tmp_path, monkeypatch):
    write("x\n1\n", "project/data.csv")
    write("import pathlib\nROOT = pathlib.Path(__file__).parents[1]\n", "project/src/paths.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "project/src"))
    checks = run(
        'invisible(file.copy("../data.csv", "a.csv"))',
        "import paths, shutil; shutil.copy('data.csv', paths.ROOT / 'a.csv')",
        scripts=("project/R/a.R", "project/python/a.py"),
        cwd=tmp_path / "project",
    )
    assert checks["R/a.csv and a.csv"].passed
    assert not list(tmp_path.rglob("a.csv"))


def test_a_python_script_outside_cwd_runs_as_a_copy(run, tmp_path):
    python_code = "import pathlib; pathlib.Path(__file__).with_name('a.csv').write_text('x\\n1')"
    checks = run(in_r(a="x\n1"), python_code, scripts=("old/a.R", "new/a.py"), cwd=tmp_path / "old")
    assert checks["a.csv"].passed
    assert not list(tmp_path.rglob("a.csv"))


@pytest.mark.parametrize(
    ("r_code", "python_code", "message"),
    [
        ('stop("no data")', in_python(a="x\n1"), "no data"),
        ("1", in_python(a="x\n1") + "\n1 / 0", "ZeroDivisionError at a.py:2"),
    ],
)
def test_a_script_that_fails_is_an_error(run, r_code, python_code, message):
    assert message in run(r_code, python_code)[None].error


def test_scripts_in_the_wrong_order(run):
    assert "R's comes first" in run("1", "1", scripts=("a.py", "a.R"))[None].error


@pytest.mark.parametrize(
    ("from_r", "from_python", "expected"),
    [
        ("out/a.rds", "results/a.csv.gz", ["out/a.rds results/a.csv.gz"]),
        ("a.csv a.rds", "a.parquet a.csv", ["a.csv a.csv", "a.rds a.parquet"]),
        (
            "r/19/a.csv r/20/a.csv",
            "py/20/a.csv py/19/a.csv",
            ["r/19/a.csv py/19/a.csv", "r/20/a.csv py/20/a.csv"],
        ),
        ("19/a.csv 20/a.csv", "20/a.csv", ["19/a.csv None", "20/a.csv 20/a.csv"]),
        ("a.png", "a.csv", ["None a.csv", "a.png None"]),
    ],
)
def test_pairing(from_r, from_python, expected):
    pairs = paired(*([Path(name) for name in side.split()] for side in (from_r, from_python)))
    assert sorted(f"{r_line} {python_line}" for r_line, python_line in pairs) == expected


@pytest.mark.parametrize("step", ["os.chmod('old/a.csv', 0o600)", "os.rename('old/a.csv', 'a.csv')"])
def test_an_old_file_that_was_only_handled_is_no_output(run, write, step):
    write("x\n1\n", "project/old/a.csv")
    assert run(in_r(a="x\n1"), f"import os; {step}")["a.csv"].no_verdict == "no partner"


def test_only_keeps_a_file_that_may_hold_the_column(run):
    checks = run(
        in_r(a="p\n1", lone="p\n1", other="q\n1", bad="p,q\n1,2"),
        in_python(a="p\n1", bad="p,q\n1"),
        only=["p"],
    )
    assert {name: check.passed for name, check in checks.items()} == {
        "a.csv": True,
        "lone.csv": False,
        "bad.csv": False,
    }


def test_a_notebook_is_its_code_cells(run, write):
    cells = [
        {"cell_type": "markdown", "source": ["raise SystemExit(1)"]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "!pip install pandas\n", "%time x = 7"]},
        {"cell_type": "code", "source": "x = (x\n% 4)\ndisplay(x)\nopen('a.csv', 'w').write(f'x\\n{x}')"},
    ]
    scripts = "project/a.R", "project/a.ipynb"
    assert run(in_r(a="x\n3"), json.dumps({"cells": cells}), scripts=scripts)["a.csv"].passed
    cells.append({"cell_type": "code", "source": "%run other.py"})
    assert re.search(
        r"Cell 4 of a\.ipynb uses %run", run("1", json.dumps({"cells": cells}), scripts=scripts)[None].error
    )
    assert re.search("is not a Jupyter notebook", run("1", "x = 1", scripts=scripts)[None].error)


def test_the_port_runs_in_the_users_python(run, tmp_path, monkeypatch):
    """That Python has neither rtwin nor pandas."""
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    python_code = "import sys, pathlib; open('a.csv', 'w').write('x\\n' + pathlib.Path(sys.prefix).name)"
    checks = run(in_r(a="x\nenv"), python_code, python=tmp_path / "env")
    assert checks["a.csv"].passed
    assert f"Python {platform.python_version()} at {tmp_path / 'env'}" in checks.overview.notes[0]
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    assert re.search(r"(?s)No module named 'pandas'.*--python", run("1", "import pandas")[None].error)
    assert re.search("there is no such Python", run("1", "1", python=tmp_path / "none")[None].error)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "gone"))
    assert re.search("has no Python", run("1", "1")[None].error)
