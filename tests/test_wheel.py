"""The wheel, unpacked away from the checkout, runs the same catalogue."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    place = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", place, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(place.glob("*.whl"))) as wheel:
        wheel.extractall(place / "site")
    return place / "site"


def rtwin(site, folder, *arguments, **variables):
    return subprocess.run(
        [sys.executable, "-c", "import sys, rtwin.cli; sys.exit(rtwin.cli.main())", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(site), **variables},
        capture_output=True,
        encoding="utf-8",
    )


def files_of(folder):
    """All but Python's own cache of compiled modules."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_the_catalogue_is_inside_the_package(site):
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"rtwin"}
    for name in ("comparisons", "r_scripts", "fixtures"):
        assert files_of(site / "rtwin" / "catalogue" / name).keys() == files_of(CHECKOUT / name).keys()


@pytest.mark.slow
def test_the_bundled_run_ignores_the_folder_and_leaves_the_installation_alone(site, tmp_path):
    (tmp_path / "conftest.py").write_text("raise SystemExit('the conftest was read')")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    before = files_of(site)
    variables = {"PYTEST_ADDOPTS": "--nor-this", "PYTHONDONTWRITEBYTECODE": ""}
    done = rtwin(site, tmp_path, "report", "-k", "lm_iris or kmeans_iris", **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "reports" / "results.json").read_text())
    agreeing = {pair["path"] for pair in results["comparisons"] if pair["verdict"] == "agrees"}
    assert agreeing == {"comparisons/lm_iris.py", "comparisons/kmeans_iris.py"}
    assert results["provenance"]["commit"] is None
    assert files_of(site) == before
    assert not list((site / "rtwin" / "catalogue").rglob("*.pyc"))
    assert not list((site / "rtwin" / "agreement").rglob("*-pytest-*.pyc")), "pytest rewrote a library"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["conftest.py", "pytest.ini", "reports"]


def test_an_installed_catalogue_is_not_recorded(site, tmp_path):
    done = rtwin(site, tmp_path, "report", "--mode", "record")
    assert done.returncode == 2
    assert "recordings are never changed" in done.stderr
