import contextlib
import shutil
from pathlib import Path

import pytest

from rtwin import settings
from rtwin.cli import main
from rtwin.packages.pair import PackagePair
from rtwin.packages.validation import group_of
from rtwin.results import journal

HERE = Path(__file__).parent


class Project:
    """A folder with an R package, in which ports are validated without a new process for rtwin."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, "utf-8")
        return self

    def copy(self, package):
        shutil.copytree(HERE / package, self.folder / package)
        return self

    def package(self, functions, calls):
        """Lays out the package pk, with `calls` as its tests."""
        return self.write(
            {
                "pk/DESCRIPTION": "Package: pk\nVersion: 1.0\nImports: stats\n",
                "pk/NAMESPACE": f"import(stats)\nexport({', '.join(functions)})\n",
                "pk/R/f.R": "".join(f"{name} <- {code}\n" for name, code in functions.items()),
                "pk/tests/t.R": f"library(pk)\n{calls}\n",
            }
        )

    def validate(self, package, port, table=None, **changes):
        """`table` is the rest of the pair's table, and `changes` are settings."""
        self.write({"port.py": port})
        pair = PackagePair.from_table(
            "pair", {"r-package": package, "python-module": "port.py", **(table or {})}
        )
        with self._active(changes):
            return Validated(group_of(pair))

    def command(self, *words, pyproject=""):
        """The exit code of `rtwin package`."""
        self.write({"pyproject.toml": pyproject})
        try:
            with self._active({}), contextlib.chdir(self.folder):
                return main(["package", *words])
        finally:
            (self.folder / "pyproject.toml").unlink()

    @contextlib.contextmanager
    def _active(self, changes):
        before = settings.activate(settings.load(self.folder, **{"mode": "auto", **changes}))
        try:
            with journal.listening():
                yield
        finally:
            settings.activate(before)


class Validated(dict):
    """The results by name."""

    def __init__(self, group):
        super().__init__((check.name, check) for check in group.checks)
        self.group, self.summary = group, "\n".join(group.overview.lines)

    def verdicts(self, *, but="agrees"):
        def verdict(check):
            if check.comparison is None:
                return "excluded" if check.excluded else check.no_verdict
            return "agrees" if check.passed else "differs"

        return {name: verdict(check) for name, check in self.items() if verdict(check) != but}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """R's side is recorded once here, so each further port is judged without R."""
    return Project(tmp_path_factory.mktemp("project"))
