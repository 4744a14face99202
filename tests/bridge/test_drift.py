"""Drift is news only where the test's own check would end otherwise on the recorded answer."""

import contextlib

import numpy as np
import pytest

from rtwin import RError, check, r, settings
from rtwin.results import journal

AXES = np.array([[1.0, 2.0], [3.0, 5.0], [4.0, 9.0]])


@pytest.fixture
def upgraded(project, monkeypatch, calls):
    """A script's variables after an upgrade that turned one axis round, and moved `rate` by 0.1%."""
    project.write(
        "a.R",
        """
        is_new <- Sys.getenv("UPGRADE") == "yes"
        axes <- cbind(c(1, 3, 4), c(2, 5, 9) * if (is_new) -1 else 1)
        fit <- list(rate = if (is_new) 2.002 else 2, n = 10.5)
        """,
    )
    r.options(mode="record").script("a.R")
    monkeypatch.setenv("UPGRADE", "yes")
    return r.script("a.R")


def drift_of(*values, **options):
    with contextlib.suppress(AssertionError):
        check(*values, **options)
    return journal.recent()[-1].drift


def test_a_change_that_the_check_allows_or_does_not_see_is_no_drift(upgraded):
    assert drift_of(upgraded["axes"], AXES, up_to="sign") is None
    assert drift_of(upgraded["fit"]["rate"], 2, rtol=0.01) is None
    assert drift_of(upgraded["fit"]["n"], 10.5) is None
    assert drift_of(upgraded["fit"]["rate"] * 2, 4, rtol=0.01) is None


def test_a_change_that_the_check_minds_is_drift(upgraded):
    assert (
        "by up to 2, relative: axes. Python's answer agrees with" in drift_of(upgraded["axes"], AXES).summary
    )
    assert "fit. Python's answer differs from" in drift_of(upgraded["fit"]["rate"], 2.002).summary
    assert "has changed since the recording" in drift_of(upgraded["fit"]["rate"] * 2, 4).summary


@pytest.mark.parametrize(
    ("later", "summary"),
    [
        ("1", None),
        ("1.00000000000001", None),
        ("1.001", "by up to 0.001, relative: fit$estimate"),
        ("NA", "R now stops with an error"),
    ],
)
def test_a_live_run_reports_drift(project, record, calls, monkeypatch, later, summary, stored):
    project.write("a.R", "fit <- lm(I(mpg * as.numeric(Sys.getenv('UPGRADE'))) ~ wt, mtcars); same <- 1")
    live = r.options(mode="live", r=settings.current().r)
    monkeypatch.setenv("UPGRADE", "1")
    record(r.script, "a.R")
    before = stored()
    monkeypatch.setenv("UPGRADE", later)
    with contextlib.suppress(RError):
        live.script("a.R")
    drift = calls[1].drift
    assert (stored(), calls[1].recording) == (before, calls[0].recording)
    if summary is None:
        assert drift is None
    else:
        assert summary in drift.summary
        assert "same" not in drift.summary
        assert drift.recorded_versions == calls[0].versions


def test_an_edited_script_is_no_drift(project, record, calls):
    live = r.options(mode="live", r=settings.current().r)
    project.write("a.R", "x <- 1")
    record(r.script, "a.R")
    project.write("a.R", "x <- 2")
    assert (live.script("a.R")["x"], calls[1].drift) == (2, None)
