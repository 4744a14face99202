import io
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest

from rtwin import cli, compare, settings
from rtwin.report import folder, provenance
from rtwin.report.cases import Case, Description
from rtwin.results.journal import Check

collect_ignore = ["project"]

PROJECT = Path(__file__).with_name("project")
RTWIN = shutil.which("rtwin", path=Path(sys.executable).parent)
COMMANDS = {
    "diff": "diff data/sales.csv data/other.csv --key id",
    "run": "run",
    "trace": "trace totals.R totals.py --ignore log.txt",
    "package": "package ./fees fees_port.py",
    "report": "report test_totals.py --junit-xml out/junit.xml",
    "merge": "merge out/diff out/run out/trace out/package out/report",
}


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def origin(tmp_path_factory):
    return provenance.gather(tmp_path_factory.mktemp("project"), "rtwin report tests", "tests")


@pytest.fixture(scope="session")
def case():
    """Makes a test that checked `in_r` against `in_python`."""

    def make(title, in_r=1.0, in_python=1.0, *, reason=None, options=None, said=None, **fields):
        check = Check("the check", compare(in_r, in_python, **options or {}), reason=reason)
        made = Case(f"test_it.py::{title}", Description(title, **said or {}), checks=(check,))
        return replace(made, **fields)

    return make


@pytest.fixture
def written(origin, tmp_path):
    """Writes a run's report, and gives its folder."""
    return lambda run: folder.write(run, origin, tmp_path / "reports").parent


def run_commands(root, names):
    """Each command's exit code and what it printed. Its report is in out/NAME."""
    before, finished = settings.activate(None), {}
    try:
        for name in names:
            out, err = io.StringIO(), io.StringIO()
            words = [*shlex.split(COMMANDS[name]), "--out", f"out/{name}"]
            if name == "report":  # pytest cannot run inside itself
                done = subprocess.run([RTWIN, *words], cwd=root, capture_output=True, text=True)
                finished[name] = Finished(done.returncode, done.stdout, done.stderr)
                continue
            with chdir(root), redirect_stdout(out), redirect_stderr(err):
                finished[name] = Finished(cli.main(words), out.getvalue(), err.getvalue())
    finally:
        settings.activate(before)
    return finished


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    """Every command, run once in a copy of project/. Gives the copy, and how each finished."""
    root = shutil.copytree(PROJECT, tmp_path_factory.mktemp("commands") / "sales")
    return root, run_commands(root, COMMANDS)


@pytest.fixture(scope="session")
def confidential_commands(tmp_path_factory):
    root = shutil.copytree(PROJECT, tmp_path_factory.mktemp("confidential") / "sales")
    file = root / "pyproject.toml"
    file.write_text(file.read_text().replace("r-repos", "confidential = true\nr-repos"))
    return root, run_commands(root, COMMANDS)
