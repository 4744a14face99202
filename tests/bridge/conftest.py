import os
import subprocess
import sys
import textwrap
from dataclasses import replace

import pytest

from rtwin import models, r, settings
from rtwin.bridge import recordings
from rtwin.bridge.request import Tidier
from rtwin.results import journal


class Project:
    """An empty folder whose settings are in force."""

    def __init__(self, root):
        self.root = root
        root.mkdir(exist_ok=True)
        settings.activate(settings.load(root, mode="live"))

    def set(self, **changes):
        settings.activate(replace(settings.current(), **changes))

    def write(self, name, content):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return file

    def start_python(self, code, **environment):
        """A user's own process, in this folder."""
        return subprocess.Popen(
            [sys.executable, "-c", textwrap.dedent(code)],
            cwd=self.root,
            env=os.environ | {"RTWIN_MODE": "live"} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )

    def python(self, code, **environment):
        process = self.start_python(code, **environment)
        out, err = process.communicate(timeout=300)
        assert process.returncode == 0, err
        return out


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_open", [])  # These calls are no part of this run's own report.
    before = settings.activate(None)
    yield Project(tmp_path / "project")
    settings.activate(before)


@pytest.fixture
def calls(project):
    with journal.listening() as entries:
        yield entries


@pytest.fixture
def add_family(project, monkeypatch):
    """Register a model family for this test alone."""
    built_in, added = models.tidiers(), {}
    monkeypatch.setattr(models, "tidiers", lambda: built_in | added)

    def add(r_class, code, name="mine"):
        added[r_class] = Tidier(name, project.write(f"families/{name}.R", code))

    return add


@pytest.fixture
def record(project):
    """Run a call in record mode, then leave replay in force, with no R to be had."""
    own_r = settings.current().r

    def run(call, *arguments, **keywords):
        project.set(mode="record", r=own_r)
        try:
            return call(*arguments, **keywords)
        finally:
            project.set(mode="replay", r="/no/such/R")

    return run


@pytest.fixture
def analysis(project):
    project.write(
        "R/main.R", "source('parts.R')\ntotal <- add(read.csv('d.csv')$x, readRDS('k.rds'))\nplot(total)\n"
    )
    project.write("R/parts.R", "add <- function(x, k) sum(x) + k\n")
    project.write("R/d.csv", "x\n1\n2\n")
    project.write("R/other.R", "1\n")
    project.write("R/port.py", "1\n")
    r.options(writable=["R"])("saveRDS(10, file)", file=project.root / "R/k.rds")
    return lambda: r.script("R/main.R")["total"]


@pytest.fixture
def stored():
    """Gives the content of each recording, by its name."""
    return lambda: {file.name: file.read_bytes() for file in recordings.files(settings.current())}
