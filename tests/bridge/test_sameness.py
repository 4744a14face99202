"""A call's answer depends on the call, and not on earlier calls or on the user's machine."""

import os
import warnings

import pytest

from rtwin import RWarning, r, settings
from rtwin.bridge.installation import runtime
from rtwin.rcode import source

STATE = """list(ls(all.names = TRUE), search(), getOption("digits"), format(structure(1, class = "mine")),
               methods::isClass("Mine"), Sys.getenv("MINE"), Sys.getlocale(), Sys.timezone(), RNGkind(),
               dir(), dir(tempdir()), "splines" %in% loadedNamespaces(), base::pi)"""
MISCHIEF = """x <- 1; library(splines); options(digits = 3)
              registerS3method("format", "mine", function(...) "!")
              setClass("Mine", representation(a = "list")); Sys.setenv(MINE = "1", TZ = "Asia/Tokyo")
              Sys.setlocale("LC_ALL", "C"); RNGkind("Wichmann-Hill"); set.seed(1)
              file.create("a", tempfile())
              unlockBinding("pi", baseenv()); assign("pi", 3, baseenv()); setwd("/"); NULL"""
SLOPE = "coef(lm(y ~ g, data.frame(y = c(1, 3), g = c('apple', 'Banana'))))[[2]]"


@pytest.mark.parametrize("fork", [True, False])
def test_nothing_leaks_to_the_next_call_or_to_python(fork):
    run, in_python = r.options(fork=fork), (os.getcwd(), dict(os.environ))  # noqa: PTH109
    before = run(f"deparse1({STATE})")
    run(MISCHIEF)
    assert run(f"deparse1({STATE})") == before
    assert (os.getcwd(), dict(os.environ)) == in_python  # noqa: PTH109


def test_calls_do_not_share_a_random_stream():
    with pytest.warns(RWarning, match="no seed set"):
        assert len({r("runif(1)") for _ in range(3)}) == 3


@pytest.mark.parametrize(
    ("code", "unseeded"),
    [
        ("1", False),
        ("set.seed(1); runif(1)", False),
        ("base::set.seed(1, 'Wichmann-Hill'); runif(1)", False),
        ("RNGkind(sample.kind = 'Rejection'); set.seed(1); runif(1)", False),
        ("RNGkind('L\\'Ecuyer-CMRG'); 1", False),
        ("sample(1:2, 0)", False),
        ("RNGkind('Wichmann-Hill'); set.seed(1); runif(1)", False),
        ("RNGkind('Wichmann-Hill'); runif(1)", True),
        ("runif(624)", True),
        ("x <- rnorm(1); set.seed(1); x", True),
        ("set.seed(NULL); runif(1)", True),
        ("set.seed(sample(100, 1)); runif(1)", True),
    ],
)
def test_drawing_with_no_seed_is_said(code, unseeded, calls):
    with warnings.catch_warnings(record=True, action="always") as caught:
        r(code)
    assert (calls[0].unseeded, len(caught)) == (unseeded, unseeded)


def test_a_seed_gives_rs_usual_numbers():
    assert r("set.seed(42); runif(1)") == pytest.approx(0.914806043496355, rel=1e-14)


def test_the_users_profile_locale_and_zone_change_nothing(project):
    project.write(".Rprofile", "options(digits = 3); from_profile <- 1\n")
    project.write(".Renviron", "FROM_RENVIRON=1\n")
    r.options(writable=["."])("restored <- 1; save(restored, file = file)", file=project.root / ".RData")
    probe = f"""
        import sys
        from rtwin import r
        print(ascii(r('''paste(getOption("digits"), length(ls()), Sys.getenv("FROM_RENVIRON"),
                               nchar("\\u00e9"), toupper(x), format(.POSIXct(0)), round({SLOPE}),
                               Sys.getenv("OPENBLAS_NUM_THREADS"))''',
                      x="\\u00fc")), "rpy2" in sys.modules)
    """
    hostile = {
        "R_PROFILE_USER": str(project.root / ".Rprofile"),
        "R_PROFILE": str(project.root / ".Rprofile"),
        "R_ENVIRON_USER": str(project.root / ".Renviron"),
        "R_DEFAULT_PACKAGES": "NULL",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "TZ": "Asia/Tokyo",
        "OPENBLAS_NUM_THREADS": "8",
        "PATH": f"{project.root}{os.pathsep}{os.environ['PATH']}",
    }
    for name in ("R", "Rscript"):  # Another R, first on PATH.
        project.write(name, "#!/bin/sh\nexit 1\n").chmod(0o755)
    if settings.current().r != "managed":
        hostile["RTWIN_R"] = str(runtime.locate(settings.current()).home)
    assert project.python(probe, **hostile) == "'7 1  1 \\xdc 1970-01-01 2 1' False\n"


def test_settings_change_the_conditions_and_are_recorded(calls):
    probe = f"paste(round({SLOPE}), format(.POSIXct(0), '%R'), Sys.getenv('OPENBLAS_NUM_THREADS'))"
    assert r(probe) == "2 00:00 1"
    assert r.options(collation="C", time_zone="Asia/Tokyo", threads=2)(probe) == "-2 09:00 2"
    assert calls[1].conditions == {
        "generator": "Mersenne-Twister, Inversion, Rejection",
        "locale": "UTF-8, C collation",
        "time zone": "Asia/Tokyo",
        "BLAS threads": "2",
    }


def test_another_languages_collation():
    assert r("paste(sort(c('z', 'ä', 'B', 'a')), collapse = '')") == "aäBz"
    assert r.options(collation="sv_SE")("paste(sort(c('z', 'ä', 'B', 'a')), collapse = '')") == "aBzä"


def test_a_script_can_set_its_own_collation():
    assert r("Sys.setlocale('LC_COLLATE', 'C'); sort(c('a', 'B'))[1]") == "B"


def test_r_sees_the_environment_as_it_is_now(monkeypatch):
    r("1")
    monkeypatch.setenv("STUDY", "one")
    assert r("Sys.getenv('STUDY')") == "one"
    monkeypatch.delenv("STUDY")
    assert r("Sys.getenv('STUDY')") == ""


def test_the_package_attached_last_masks(calls):
    code = "library(partykit); library(party); environmentName(environment(ctree))"
    assert r(code) == r(code) == "party"
    assert {"R", "party", "partykit"} <= calls[0].versions.keys()
    assert r("'partykit' %in% loadedNamespaces()") is False


@pytest.mark.parametrize(
    ("code", "packages"),
    [
        ("library(b); require('a', quietly = TRUE); c.d::f(); b:::g(); stats::lm", ("b", "a", "c.d")),
        ("# library(a)\nx <- 'library(b) # c::d'; library(e) # f::g", ("e",)),
        ("my.library(a)", ()),
        (".libPaths('lib'); library(a)", ()),
        ("for (a in names) library(a, character.only = TRUE)", ()),
    ],
)
def test_only_packages_that_the_code_names_are_loaded_ahead(code, packages):
    assert source.packages_named(code) == packages


def test_a_package_whose_loading_depends_on_the_call_is_loaded_in_it(project):
    hooks = {"draws": "stats::runif(1)", "locates": "getwd()", "resolves": "normalizePath('.')"}
    for name, hook in hooks.items():
        fields = (
            "Version: 1.0\nTitle: T\nDescription: D.\nLicense: MIT\nAuthor: A\nMaintainer: A <a@example.org>"
        )
        project.write(f"{name}/DESCRIPTION", f"Package: {name}\n{fields}\n")
        project.write(f"{name}/NAMESPACE", "export(seen)\n")
        project.write(f"{name}/R/a.R", f"seen <- new.env()\n.onLoad <- function(...) seen$value <- {hook}\n")
    (project.root / "lib").mkdir()
    install = """install.packages(sources, lib, repos = NULL, type = "source",
                                  INSTALL_opts = c("--no-test-load", "--no-byte-compile", "--no-help"))"""
    sources = [str(project.root / name) for name in hooks]
    r.options(writable=["lib"])(install, sources=sources, lib=project.root / "lib")

    with_library = r.options(r_libs=["lib"])
    assert with_library("set.seed(42); draws::seen$value") == r("set.seed(42); runif(1)")
    assert with_library("locates::seen$value == getwd()")
    assert with_library("resolves::seen$value == getwd()")

    # Left to choose a library, R installs for this call alone.
    assert r(f"lib <- .libPaths()[1]; {install}; nzchar(system.file(package = 'draws'))", sources=sources[0])
    assert r("system.file(package = 'draws')") == ""
