"""A fit from the port's process is compared by its family, after that process has ended.

Set RTWIN_TEST_PORT_PYTHON to try another Python. It needs statsmodels, scikit-learn and lifelines.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rtwin import RtwinError, compare, models, r
from rtwin.sandbox import guard, in_port, transfer

PYTHON = Path(os.environ.get("RTWIN_TEST_PORT_PYTHON", sys.executable))


@pytest.fixture(scope="module")
def from_port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("port")
    r("mtcars").to_csv(folder / "mtcars.csv", index=False)
    script = Path(__file__).with_name("port.py")
    subprocess.run([PYTHON, script, in_port.__path__[0], folder / "mtcars.csv", folder / "out"], check=True)
    return transfer.loads((folder / "out").read_bytes(), PYTHON)


def test_right_fits_agree_and_wrong_ones_differ(from_port):
    lm = r("lm(mpg ~ I(2 * wt) + factor(cyl), mtcars)")
    assert compare(lm, from_port["lm"], rename={"I(2 * wt)": "doubled(wt)"}).agrees
    assert compare(r("glm(am ~ wt, binomial, mtcars)"), from_port["glm"]).agrees
    assert compare(r("t.test(mtcars$mpg, mtcars$qsec)"), from_port["welch"]).agrees
    assert compare(r("survival::coxph(survival::Surv(mpg, am) ~ wt, mtcars)"), from_port["cox"]).agrees

    assert not compare(r("glm(am ~ wt, binomial('probit'), mtcars)"), from_port["glm"]).agrees
    assert not compare(r("t.test(mtcars$mpg, mtcars$qsec, var.equal = TRUE)"), from_port["welch"]).agrees
    assert "HC1" in str(compare(r("lm(mpg ~ wt, mtcars)"), from_port["robust"]))


def test_a_fit_is_saved_as_it_was_when_it_was_sent(from_port):
    assert compare(r("lm(mpg ~ wt, mtcars)"), transfer.loads(from_port["early"], PYTHON)).agrees


def test_the_ports_own_likelihood_comes_with_its_fit(from_port):
    assert from_port["own"].llf == pytest.approx(r("as.numeric(logLik(glm(carb ~ wt, poisson, mtcars)))"))


@pytest.mark.skipif(not guard.available(), reason="this kernel has no guard")
def test_the_ports_code_runs_behind_the_guard(from_port):
    with pytest.raises(PermissionError):
        from_port["crashing"].score(None, None)


def test_a_crash_costs_only_its_own_fit(from_port):
    before = from_port["lm"].rsquared
    with pytest.raises(RtwinError, match="stopped"):
        from_port["crashing"].predict(None)
    assert from_port["lm"].rsquared == before


def test_the_families_import_no_modelling_library():
    """It may be installed only in the port's Python. STL is imported for a hint, if it is there."""
    files = Path(models.__file__).parent.rglob("*.py")
    imports = re.compile(
        r"^\s*(?:from|import) (statsmodels|sklearn|lifelines|linearmodels|pyfixest)", re.MULTILINE
    )
    assert [file.parent.name for file in files if imports.search(file.read_text("utf-8"))] == ["stl"]


def test_a_frame_keeps_its_index_and_zone(from_port):
    assert str(from_port["frame"].loc[4, "day"]) == "2020-04-20 00:00:00+02:00"
    assert str(from_port["frame"]["day"].dt.tz) == "Europe/Paris"
