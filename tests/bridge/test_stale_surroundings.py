"""What a recording depends on besides files: variables, the choice of R, and model families."""

import hashlib
import os
import shutil
import warnings

import pytest

from rtwin import RtwinError, RWarning, r


@pytest.mark.parametrize(
    "code", ["Sys.getenv('TOKEN')", "unname(sapply('TOKEN', Sys.getenv))", "Sys.getenv()[['TOKEN']]"]
)
@pytest.mark.filterwarnings("ignore:.*did not name")
def test_a_variable_of_the_environment_counts_and_is_never_stored(record, monkeypatch, code, stored):
    monkeypatch.setenv("TOKEN", "hunter2")
    assert record(r, f"paste('Bearer', {code})") == r(f"paste('Bearer', {code})") == "Bearer hunter2"
    (content,) = stored().values()
    assert b"hunter2" not in content
    assert hashlib.sha256(b"hunter2").hexdigest()[:8].encode() not in content
    monkeypatch.setenv("TOKEN", "hunter3")
    with pytest.raises(RtwinError, match="the environment variable TOKEN has changed") as raised:
        r(f"paste('Bearer', {code})")
    assert "hunter" not in str(raised.value)


def test_a_variable_counts_wherever_the_users_code_asks_for_it(project, record, monkeypatch):
    project.write(".Rprofile", "a <- Sys.getenv(paste0('IN_', 'PROFILE'))\n")
    project.write("config.txt", "Sys.getenv('IN_CONFIG')\n")
    project.write(
        "a.Rmd",
        """\
        ```{r, eval = Sys.getenv("IN_OPTION") == ""}
        source(".Rprofile"); b <- eval(parse("config.txt"), new.env(parent = baseenv()))
        ```""",
    )
    record(r.script, "a.Rmd")
    names = "IN_CONFIG", "IN_OPTION", "IN_PROFILE"
    for name in names:
        monkeypatch.setenv(name, "1")
    with pytest.raises(RtwinError, match=" has changed\n.*".join(names)):
        r.script("a.Rmd")


@pytest.mark.skipif(os.environ.get("RTWIN_R", "managed") != "managed", reason="it needs a package installed")
def test_variables_that_packages_read_or_the_script_sets_do_not_count(record, monkeypatch):
    code = "print(dplyr::tibble(a = 1)); Sys.setenv(OWN = 'x'); Sys.getenv(c('OWN', 'TZ', 'UNSET'))[[1]]"
    record(r, code)
    for name in ("OWN", "TZ", "NO_COLOR", "TESTTHAT", "RSTUDIO"):
        monkeypatch.setenv(name, "1")
    assert r(code) == "x"
    monkeypatch.setenv("UNSET", "")
    with pytest.raises(RtwinError, match="stale:\n  the environment variable UNSET has changed\nRecord"):
        r(code)


def test_the_choice_of_r_and_a_package_in_the_project_count(project, record):
    library = project.root / "library"
    shutil.copytree(r("find.package('rpart')"), library / "rpart")
    project.set(r_libs=(library,))
    code = "length(getNamespaceExports('rpart')) > 0"
    assert record(r, code) == r(code)
    with pytest.raises(RtwinError, match="the setting r-packages has changed"):
        r.options(r_packages=["lme4"])(code)
    with pytest.raises(RtwinError, match=r"the setting r-version was not given, and is 4\.1"):
        r.options(r_version="4.1")(code)
    project.write("library/rpart/R/rpart", "# rebuilt")
    with pytest.raises(RtwinError, match="the R package rpart has changed"):
        r(code)


def test_the_users_own_model_family_is_a_dependency(record, add_family):
    code = "structure(list(), class = 'fit')"
    record(r, code)
    add_family("other", "function(model) list(a = 0)", name="other")
    assert r(code) == []
    for fields in ("a = 1", "a = 2"):
        add_family("fit", f"function(model) list({fields})")
        with pytest.raises(RtwinError, match="your model family for the class fit has changed"):
            r(code)
        assert dict(record(r, code)) == dict(r(code))


def test_what_cannot_be_tracked_is_said_on_replay(record):
    code = "if (FALSE) dbConnect(1); Sys.Date() > 0  # system('ls')"
    record(r, code)
    with pytest.warns(RWarning, match="may also depend on a database, the clock, which no recording"):
        assert r(code)


def test_what_is_untracked_is_noted_as_r_calls_it(project, record, calls):
    codes = {
        "do.call(Sys.time, list()) > 0": "the clock",
        "line <- 'echo a; echo 1'; data.table::fread(cmd = line)$a": "the programs that it ran",
        "unused <- function() system(url('https://example.invalid', Sys.time())); Sys.which('sh')": None,
    }
    for code, untracked in codes.items():
        record(r, code)
        with warnings.catch_warnings(action="ignore"):
            r(code)
        assert [f"depend on {untracked}," in warning for warning in calls[-1].warnings] == (
            [True] if untracked else []
        )


def test_auto_replays_only_while_the_recording_is_fresh(project, calls, monkeypatch):
    project.set(mode="auto")
    project.write("a.R", 'x <- paste(readLines("x.txt"), Sys.getenv("RATE"))')
    for text, rate in ("a", "1"), ("a", "1"), ("b", "1"), ("b", "2"), ("b", "2"):
        project.write("x.txt", f"{text}\n")
        monkeypatch.setenv("RATE", rate)
        assert r.script("a.R")["x"] == f"{text} {rate}"
    assert [call.replayed for call in calls] == [False, True, False, False, True]
