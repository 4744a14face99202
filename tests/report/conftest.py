import io
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest

from rtwin import cli, compare, progress, settings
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


def run_command(root, words):
    if words[0] == "report":  # pytest cannot run inside itself
        done = subprocess.run([RTWIN, *words], cwd=root, capture_output=True, text=True)
        return Finished(done.returncode, done.stdout, done.stderr)
    out, err = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, chdir(root), redirect_stdout(out), redirect_stderr(err):
        patch.setattr(settings, "_active", None)
        patch.setattr(progress, "uncaptured", nullcontext)  # which would undo the redirection
        code = cli.main(words)
    return Finished(code, out.getvalue(), err.getvalue())


def run_commands(root):
    """How each command finished. Its report is in out/NAME."""
    return {
        name: run_command(root, [*shlex.split(command), "--out", f"out/{name}"])
        for name, command in COMMANDS.items()
    }


@pytest.fixture(scope="session")
def rtwin():
    return run_command


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    """Every command, run once in a copy of project/. Gives the copy, and how each finished."""
    root = shutil.copytree(PROJECT, tmp_path_factory.mktemp("commands") / "sales")
    return root, run_commands(root)


@pytest.fixture(scope="session")
def confidential_commands(tmp_path_factory):
    root = shutil.copytree(PROJECT, tmp_path_factory.mktemp("confidential") / "sales")
    file = root / "pyproject.toml"
    file.write_text(file.read_text().replace("r-repos", "confidential = true\nr-repos"))
    return root, run_commands(root)
