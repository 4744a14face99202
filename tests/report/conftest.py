from dataclasses import replace

import pytest

from rtwin import compare
from rtwin.report import folder, provenance
from rtwin.report.cases import Case, Description
from rtwin.results.journal import Check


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
