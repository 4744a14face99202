"""A fit from the port's process is compared by its family, after that process has ended.

Set RTWIN_TEST_PORT_PYTHON to try another Python. It needs statsmodels, scikit-learn and lifelines.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rtwin import compare, r
from rtwin.sandbox import in_port, transfer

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


def test_a_frame_keeps_its_index_and_zone(from_port):
    assert str(from_port["frame"].loc[4, "day"]) == "2020-04-20 00:00:00+02:00"
    assert str(from_port["frame"]["day"].dt.tz) == "Europe/Paris"
