"""Recordings as files: what a replay gives back, what is written, and what is refused."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

from rtwin import RError, RtwinError, RWarning, dataset, r, settings
from rtwin.bridge import recordings
from rtwin.calls.api import read_saved

EVERY_TYPE = """
    set.seed(1)
    every <- function(n) list(
      double = rep_len(c(rnorm(3), NA, NaN, Inf, -Inf, -0, 5e-324), n),
      integer = rep_len(c(1L, NA), n), logical = rep_len(c(TRUE, NA), n),
      text = rep_len(c("é\\n", NA, "NA"), n), complex = rep_len(c(1i, NA), n),
      raw = as.raw(seq_len(n) %% 256), factor = factor(rep_len(c("b", NA), n), c("z", "b")),
      time = .POSIXct(runif(n) * 1e9, "Asia/Tokyo"), large = structure(rep(-1.5, n), class = "integer64"))
    list(every(9), every(300), list(a = 1, a = NULL), list(attributes = 1),
         Titanic, mtcars, lm(mpg ~ wt, mtcars))"""


def bits(value):
    """A value in a form that equals another only bit for bit."""
    if isinstance(value, pd.Series):
        if value.dtype == "Float64":
            content = value.to_numpy("float64", na_value=0).tobytes()
        elif isinstance(value.dtype, np.dtype) and value.dtype.kind != "O":
            content = value.to_numpy().tobytes()
        else:
            content = repr(list(value))
        return repr(value.dtype), list(value.index), value.attrs, list(value.isna()), content
    if hasattr(value, "items"):
        return type(value), [(name, bits(item)) for name, item in value.items()]
    return [bits(item) for item in value] if isinstance(value, list | tuple) else repr(value)


def test_replay_gives_the_same_bits(record):
    assert bits(record(r, EVERY_TYPE)) == bits(r(EVERY_TYPE))


def test_replay_gives_the_same_warnings_figures_and_versions(record, calls):
    for run in (lambda code: record(r, code), r):
        with pytest.warns(RWarning, match="careful"):
            run("plot(1); warning('careful'); 1")
    live, replayed = calls
    assert len(live.figures) == 1
    assert vars(replayed) == vars(live) | {"replayed": True}


def test_an_r_error_is_replayed_but_a_fault_of_the_machine_is_not_recorded(record, stored):
    with pytest.raises(RError, match="singular") as live:
        record(r, "solve(matrix(0))")
    with pytest.raises(RError) as replayed:
        r("solve(matrix(0))")
    assert str(replayed.value) == str(live.value)
    with pytest.raises(RError):
        record(r, "library(absent.pkg)")
    assert len(stored()) == 1


def test_recording_twice_changes_no_byte_and_holds_no_path(project, record, analysis, stored):
    record(analysis)
    record(dataset, "iris")
    first = stored()
    shutil.rmtree(project.root / "fixtures")
    record(analysis)
    record(dataset, "iris")
    assert stored() == first
    assert not any(
        path in content for content in first.values() for path in (b'"/', b"rtwin-", bytes(project.root))
    )


def test_a_clone_with_other_line_ends_replays_without_r(project, record, analysis, tmp_path):
    record(analysis)
    record(dataset, "iris")
    record(read_saved, project.root / "R/k.rds")
    project.root = shutil.move(project.root, tmp_path / "a clone")
    for file in project.root.rglob("*.*"):
        if file.suffix != ".rds":
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    code = """
        import sys
        from pathlib import Path
        sys.modules["rpy2"] = sys.modules["rattler"] = None
        from rtwin import dataset, r
        from rtwin.calls.api import read_saved
        print(r.script("R/main.R")["total"], dataset("iris").shape, read_saved(Path("R/k.rds").absolute()))
    """
    out = project.python(
        code, RTWIN_MODE="replay", RTWIN_R="managed", RTWIN_CACHE=str(tmp_path / "cache"), PATH=""
    )
    assert out == "13.0 (150, 5) 10.0\n"
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100], "is damaged: it is cut short"),
        (lambda text: "<<<<<<< HEAD\n" + text, "merge conflict"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace("[42.5]", "[43.5]"), "only R may write a recording"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "from a newer rtwin"),
    ],
)
def test_a_damaged_or_newer_recording_is_a_clear_error(project, record, damage, message):
    live = r.options(mode="live", r=settings.current().r)
    record(r, "85 / 2")
    (file,) = recordings.files(settings.current())
    file.write_text(damage(file.read_text()))
    with pytest.raises(RtwinError, match=f"{file.name} .*{message}"):
        r("85 / 2")
    with pytest.warns(RWarning, match=message):
        assert live("85 / 2") == 42.5
    assert record(r, "85 / 2") == r("85 / 2")


def test_a_small_result_reads_well(record, stored):
    record(r, "c(slope = 1.5, intercept = NA)")
    (content,) = stored().values()
    assert b'"double": [1.5, null]' in content
    assert b'["slope", "intercept"]' in content


def test_a_live_run_writes_nothing(project):
    r("1")
    assert not list(project.root.iterdir())


def test_unused_recordings_are_listed_and_only_they_are_removed(project, record, calls):
    record(r, "1")
    record(r, "2")
    own = project.write("fixtures/recordings/notes.json", "{}")
    namesake = project.write("fixtures/recordings/mine-0123456789ab.json", '{"format": "mine"}')
    used, spare = (call.recording for call in calls)
    assert recordings.unused(settings.current(), [used]) == [spare]
    assert (project.root / spare).exists()
    assert recordings.remove_unused(settings.current(), [used]) == [spare]
    assert {*own.parent.iterdir()} == {own, namesake, project.root / used}


def test_an_errors_message_and_classes_are_replayed(record):
    code = "stop(errorCondition('too low', class = 'bad_rate'))"
    for run in (lambda code: record(r, code), r):
        with pytest.raises(RError) as raised:
            run(code)
        assert (raised.value.message, raised.value.classes) == ("too low", ("bad_rate", "error", "condition"))


def test_a_draft_that_a_killed_run_left_is_removed(project, record):
    old, young, own = (
        project.write(f"fixtures/recordings/.{name}.tmp", "") for name in ("a" * 16, "b" * 16, "notes")
    )
    for file in (old, own):
        os.utime(file, (0, 0))
    record(r, "1")
    assert [file.exists() for file in (old, young, own)] == [False, True, True]
