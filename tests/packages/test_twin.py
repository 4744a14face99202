import math
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from rtwin import RError, RTimeout, RtwinError, r, settings, twin
from rtwin.bridge import live
from rtwin.packages import shared
from rtwin.results import journal


@pytest.fixture(autouse=True)
def folder(tmp_path):
    before = settings.activate(settings.load(tmp_path, mode="live"))
    with journal.listening():
        yield tmp_path
    settings.activate(before)


def spread(x, na_rm=False):
    x = np.asarray(x, float)
    x = x[~np.isnan(x)] if na_rm else x
    return np.std(x, ddof=1) if len(x) > 1 else math.nan


def root(x):
    if x < 0:
        raise ValueError("negative")
    return math.sqrt(x)


def test_a_keyword_may_be_spelled_either_way():
    sd = twin("stats::sd", spread)
    assert sd([1.0, 2.0, np.nan, 7.0], na_rm=True).agrees
    assert sd([1.0, 2.0, np.nan, 7.0], **{"na.rm": True}).agrees


def test_a_keyword_of_a_method_is_found():
    assert twin("mean", lambda x, na_rm: np.nanmean(x))([1.0, np.nan, 4.0], na_rm=True).agrees


@pytest.mark.parametrize(
    "code",
    [
        "cut.numeric <- function(x, by.what) x / by.what; cut <- function(x, ...) UseMethod('cut'); cut",
        "inner <- function(x, by.what = 1) x / by.what; function(x, ...) inner(x[, drop = TRUE], ...)",
    ],
)
def test_a_keyword_is_found_where_the_dots_lead(code):
    assert twin(code, lambda x, by_what: x / by_what)(3.0, by_what=2.0).agrees


def test_names_that_r_makes_from_its_arguments_are_part_of_the_result():
    code = "function(d) list(first_name = d[[1L]], rowCount = 1)"
    given = {"First Name": "Ann"}
    assert twin(code, lambda d: {"first_name": "Ann", "row_count": 1})(given).agrees
    with pytest.raises(AssertionError, match="'First Name' becomes 'first_name'"):
        twin(code, lambda d: {**d, "row_count": 1})(given)


def test_a_wrong_port_differs_unless_the_options_allow_it():
    with pytest.raises(AssertionError, match="DIFFERS"):
        twin("sqrt", lambda x: root(x) * 1.00001)(2.0)
    assert twin("sqrt", lambda x: root(x) * 1.00001, rtol=1e-4)(2.0).agrees


@pytest.mark.parametrize(
    ("in_r", "in_python", "agrees"),
    [
        ("stop('no')", lambda: root(-1), True),
        ("NaN", lambda: math.nan, True),
        ("NA", lambda: None, True),
        ("numeric()", lambda: np.array([]), True),
        ("list(a = NA, f = sum)", lambda: {"a": math.nan}, True),
        ("list(a = 1, f = sum)", lambda: {"a": 2, "f": sum}, False),
        ("stop('no')", lambda: 1.0, False),
        ("stop('no')", lambda: None, False),
        ("1", lambda: 1 / 0, False),
        ("1", lambda: None, False),
        ("NULL", lambda: 1.0, False),
        ("NaN", lambda: 0.0, False),
        ("c(NA, NA)", lambda: np.array([np.nan]), False),
        ("numeric()", lambda: math.nan, False),
        ("stop('no')", lambda: undefined, False),  # noqa: F821
    ],
)
def test_outcomes(in_r, in_python, agrees):
    both = twin(f"function() {in_r}", in_python)
    if agrees:
        assert both().agrees
    else:
        with pytest.raises(AssertionError, match="DIFFERS"):
            both()


@pytest.mark.parametrize(
    ("code", "argument"),
    [
        ("sort(x)", pd.Series([3.0, 1.0, 2.0], list("abc"))),
        ('setNames(x, c("low", "high"))', np.array([1.0, 3.0])),
        ("unname(x)", pd.Series({"a": 1.0, "b": 3.0})),
        ("factor(x, rev(levels(x)))", pd.Series(pd.Categorical(list("abc")))),
        ("factor(x)", np.array(["b", "a"])),
        ('`attr<-`(x, "tzone", "Asia/Tokyo")', pd.Series(pd.date_range("2024-01-01", periods=2, tz="UTC"))),
        ("structure(x, se = sd(x))", np.array([1.0, 3.0])),
        ("x[2:1]", pd.DataFrame({"a": [1.0], "b": [2.0]})),
    ],
)
def test_a_port_that_returns_its_argument_never_agrees_where_r_changed_it(code, argument):
    with pytest.raises((AssertionError, RtwinError)):
        twin(f"function(x) {code}", lambda x: x)(argument)
    assert twin("identity", lambda x: x)(argument).agrees


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ("meen(1)", lambda: root(-1)),
        ("stop('no')", lambda: np.ones(2).mean(axis=3)),
        ("1 + 'a'", lambda: pd.Series([1])["a"]),
        ("invisible(NULL)", lambda: None),
    ],
)
def test_two_crashes_or_two_nothings_get_no_verdict(in_r, in_python):
    with pytest.raises(RtwinError):
        twin(f"function() {in_r}", in_python)()


def test_a_warning_on_one_side_is_shown():
    def warns(x):
        warnings.warn("careful", stacklevel=1)
        return x

    assert "only R warned" in str(twin("sqrt", lambda x: math.nan)(-1.0))
    assert "only Python warned: UserWarning: careful" in str(twin("identity", warns)(1.5))


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda: twin("stats::misspelt", root)(-1.0), RError, "misspelt"),
        (lambda: twin("function() list(f = sum)", dict)(), RtwinError, "Nothing to compare"),
        (lambda: twin("pi", root)(-1.0), RtwinError, "whose value is a function"),
        (lambda: twin("stats::sd", spread)([1.0], skip=True), RtwinError, "no argument skip"),
        (lambda: twin("sqrt", root)(1.0, 2.0), RtwinError, "cannot take these arguments"),
        (lambda: twin("function(x) quit(status = 1)", root)(-1.0), RError, "quit"),
    ],
)
def test_a_mistake_in_the_test_is_no_outcome(call, error, said):
    with pytest.raises(error, match=said):
        call()


def test_a_function_from_a_file_is_recorded_and_replayed(folder):
    (folder / "f.R").write_text("safeRoot <- function(x) if (x < 0) stop('negative') else sqrt(x)\n")
    for changes in {"mode": "record"}, {"mode": "replay", "r": "no-r-here"}:
        settings.activate(settings.load(folder, **changes))
        both = twin('source("f.R"); safeRoot', root)
        assert [both(x).agrees for x in (2.0, -1.0)] == [True, True]
    with pytest.raises(AssertionError):
        twin('source("f.R"); safeRoot', lambda x: root(abs(x)))(-1.0)


def test_hypothesis_finds_where_the_two_differ():
    both = twin("function(x) x %/% 2L", lambda x: int(x / 2))

    @hypothesis_settings(derandomize=True, database=None, deadline=None)
    @given(st.integers(-50, 50))
    def agree(x):
        both(x)

    with pytest.raises(AssertionError, match="DIFFERS"):
        agree()


@pytest.fixture
def started(monkeypatch):
    """An entry for each R that is started. Calls share one however slowly they come."""
    with shared._free_slots, shared._free_slots:  # once the shared Rs of earlier tests have ended
        monkeypatch.setattr(shared, "_IDLE_SECONDS", 60)
    entries = []
    monkeypatch.setattr(live, "run", lambda request, run=live.run: entries.append(1) or run(request))
    return entries


def test_many_calls_share_an_r_and_a_difference_is_confirmed_in_a_clean_one(started):
    # In an R that has run it on 50, this function is wrong ever after, by state that is not put back.
    code = "function(x) { if (x == 50) on.exit(assign('spoiled', 1, .AutoloadEnv)); x + exists('spoiled') }"
    both = twin(code, lambda x: x)
    assert all(both(float(x)).agrees for x in range(51))
    assert len(started) < 10
    assert both(51.0).agrees


def test_no_call_finds_what_an_earlier_one_left(started, monkeypatch):
    code = """
    calls <- 0
    kept <- list(new.env())
    local({
      own <- 0
      function(x) {
        files <- c("f", file.path(tempdir(), ".g"))
        found <- c(calls, own, length(kept[[1L]]), exists("made"), file.exists(files), "k" %in% search(),
                   getOption("k"), getOption("digits") != 7, nzchar(Sys.getenv(c("K", "FROM_TEST"))),
                   basename(getwd()) == "inner", Sys.getlocale("LC_TIME") == "C")
        calls <<- 1; own <<- 1; made <<- 1; assign("k", 1, kept[[1L]]); attach(NULL, name = "k")
        options(k = 1, digits = 3); Sys.setenv(K = 1); Sys.setlocale("LC_TIME", "C")
        file.create(files); dir.create("inner"); setwd("inner")
        sum(x) + sum(found)
      }
    })"""
    both = twin(code, np.sum)
    assert all(both(np.arange(size)).agrees for size in [*range(20), 100_000])
    assert len(started) == 5  # for the arguments, three calls and the shared R: no call needed a clean one
    monkeypatch.setenv("FROM_TEST", "1")
    with pytest.raises(AssertionError, match="R 2, Python 1"):
        both(np.arange(2))


@pytest.mark.usefixtures("started")
def test_a_shared_r_that_hangs_is_stopped():
    both = twin("function(x) { while (x == 9) {}; x }", lambda x: x, r=r.options(timeout=3))
    assert all(both(x).agrees for x in range(9))
    with pytest.raises(RTimeout):
        both(9)
    assert both(10).agrees
