"""Packages of the managed R: those that code names come without being asked for, and only to that code."""

import os
import sys
from pathlib import Path

import pytest

from rtwin import dataset, r, settings
from rtwin.bridge.installation import descriptions, supply
from rtwin.errors import RPackageMissing
from rtwin.rcode import source

IS_SEEN = "any(file.exists(file.path(.libPaths(), 'abind')))"


@pytest.fixture
def managed(project):
    if settings.current().r != "managed":
        pytest.skip("this is about the managed R")
    project.set(r_repos=())


@pytest.mark.parametrize(
    "code",
    [
        "library(abind)",
        "name <- paste0('ab', 'ind'); library(name, character.only = TRUE)",
        "stopifnot(sapply('abind', require, character.only = TRUE))",
        "stopifnot(requireNamespace('abind'))",
        "packageVersion('abind')",
        "getExportedValue('abind', 'adrop')",
        "install.packages('abind', repos = 'file:///no/such/repository')",
        ".libPaths(tempdir()); abind::adrop",
    ],
)
def test_a_package_comes_however_code_asks_for_it_and_the_next_call_does_not_see_it(managed, code):
    assert r(f"{code}; {IS_SEEN}") is True
    assert r(IS_SEEN) is False


def test_a_data_sets_package_and_a_familys_come_too(managed, add_family, calls):
    assert len(dataset("sleepstudy", package="lme4")) == 180
    assert "lme4" in calls[0].versions  # though never loaded, so that a recording depends on it
    add_family("stacked", "function(x) list(total = sum(abind::abind(x$a, x$a)))")
    assert r("structure(list(a = 1:2), class = 'stacked')")["total"] == 6


def test_another_r_that_the_script_starts_finds_its_packages(managed, project):
    project.write("step.R", "cat(sum(abind::abind(1, 2)))")
    project.write("main.R", "said <- system('Rscript step.R', intern = TRUE)")
    assert r.script("main.R")["said"] == "3"


def test_a_packages_own_probe_installs_only_what_the_first_release_bundled(managed):
    code = """
        probe <- function(name) requireNamespace(name, quietly = TRUE)
        environment(probe) <- asNamespace("MASS")
        list(probe("abind"), probe("FNN"))
    """
    assert r(code) == [False, True]
    assert r.options(r_packages=["abind"])(code) == [True, True]
    assert r("'FNN' %in% rownames(installed.packages())")


def test_all_missing_packages_are_named_at_once_and_the_advice_works(project):
    project.set(r_repos=())
    project.write("R/helpers.R", "library(absent.b)")
    project.write(
        "a.R",
        """
        lapply(c("absent.a", "splines", "absent.c"), library, character.only = TRUE)
        source(file.path("R", "helpers.R"))
        answer <- ncol(bs(1:9))
        """,
    )
    with pytest.raises(RPackageMissing, match=r"packages absent\.a, absent\.b, absent\.c are not") as raised:
        r.script("a.R")
    [line] = [line for line in str(raised.value).splitlines() if "r-skip" in line]
    project.write("pyproject.toml", f"[tool.rtwin]\nr-repos = []\n{line}")
    settings.activate(settings.load(project.root, mode="live"))
    assert r.script("a.R")["answer"] == 3
    with pytest.raises(RPackageMissing, match="is in r-skip, but the code uses it"):
        r("library(absent.a); absent.a::f()")


def test_installing_a_package_that_is_there_does_nothing(managed):
    """Each installer is first made unable to look for anything, in case it were to run."""
    code = """
        options(available_packages_filters = list(function(db) stop("looked")))
        unlockBinding("url", baseenv()); assign("url", function(...) stop("looked"), baseenv())
        unlockBinding("download.file", asNamespace("utils"))
        assign("download.file", function(...) stop("looked"), asNamespace("utils"))
        install.packages(c("MASS", "abind")); update.packages(ask = FALSE)
        list(pacman::p_install(FNN), pacman::p_install(absent.a), remotes::install_cran("abind"))
    """
    assert r(code) == [True, False, None]
    with pytest.warns(UserWarning, match="absent.a. is not available"):
        assert r("install.packages('absent.a'); 1") == 1


def test_an_optional_package_that_is_absent_is_no_error(project):
    assert r.options(r_repos=[])("requireNamespace('absent.a', quietly = TRUE)") is False


def test_a_name_in_the_wrong_case_is_told():
    with pytest.raises(RPackageMissing, match="but MASS is"):
        r.options(r_repos=[])("library(mass)")


def test_ensure_installs_or_names_what_it_cannot(managed):
    supply.ensure(settings.current(), "abind", "stats")
    with pytest.raises(RPackageMissing, match=r"packages absent\.a, absent\.b are not"):
        supply.ensure(settings.current(), "absent.a", "abind", "absent.b")
    with pytest.raises(RPackageMissing, match="Check the names in r-packages"):
        r.options(r_packages=["absent.a", "parallel"])("1")


def test_r_finds_zip_and_the_users_python(managed, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    assert r("writeLines('a', 'a.txt'); zip('a.zip', 'a.txt'); unzip('a.zip', list = TRUE)$Name") == "a.txt"
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.defpath]))
    assert Path(r("system('python -c \"import sys; print(sys.prefix)\"', intern = TRUE)")) == Path(sys.prefix)


@pytest.mark.parametrize(
    ("code", "packages"),
    [
        (".libPaths('lib'); library(a); b::f()", {"a", "b"}),
        ("pacman::p_load(a, 'b',\n c.d, install = FALSE)", {"pacman", "a", "b", "c.d"}),
        ("p_load(char = wanted); for (one in wanted) library(one, character.only = TRUE)", set()),
        ("rmarkdown::render('report.Rmd')", {"rmarkdown", "inside"}),
    ],
)
def test_the_packages_that_code_names(project, code, packages):
    project.write(
        "report.Rmd", "It's like prose::this.\n```{r}\nlibrary(inside)\nsource('report.Rmd')\n```\n"
    )
    assert source.packages_needed(code, [project.root], settings.current()) == packages


@pytest.mark.parametrize(
    ("pin", "is_met"),
    [
        ("==1.1.35", True),
        ("==1.1", False),
        ("=1.1", True),
        ("== 1.1.*", True),
        (">=1.1-4,<2", True),
        ("!=1.1-35", False),
    ],
)
def test_versions_compare_as_in_r(pin, is_met):
    assert descriptions.satisfies("1.1-35", pin) is is_met
