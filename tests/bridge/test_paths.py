"""Real projects run with no option: their root is found, and a dead path leads to the file that fits."""

import os
import re
import time
import tomllib
from pathlib import Path

import pytest

from rtwin import RError, RtwinError, RWarning, r, settings
from rtwin.sandbox import scratch
from rtwin.sandbox.redirect import Redirector


@pytest.fixture
def study(project):
    for name in ("data/raw/sales.csv", "data/Costs.csv", "old/costs.csv", "output/table.csv", "R/near.csv"):
        project.write(f"study/{name}", f"{name}\n")
    return project.root / "study"


@pytest.mark.parametrize(
    ("code", "target"),
    [
        ('read.csv("C:/Users/ann/study/data/raw/sales.csv")', "data/raw/sales.csv"),
        (r'f <- "D:\\Work\\SALES.CSV"', "data/raw/sales.csv"),
        (r'read.csv(r"(\\server\share\data\costs.csv)")', "data/Costs.csv"),
        ("read.csv(file = '~/no such folder/old/costs.csv')", "old/costs.csv"),
        ('read.csv("/nowhere/sales.csv")', "data/raw/sales.csv"),
        ('folder <- "/Users/ann/Study/data/"', "data/"),
        ('setwd("C:/Users/ann/study")', ""),
        ('setwd("/nowhere/Desktop"); read.csv("sales.csv")', "data/raw"),
        ('setwd("E:/")', ""),
        ('setwd("E:old")', "old"),
        ('paste0("C:/thesis/", "raw/sales.csv")', "data/"),
        ('write.csv(d, "C:/x/output/sales.csv")', "output/sales.csv"),
        ('png("C:/x/study/figures/new.png")', "figures/new.png"),
        ('write.csv(d, "C:/x/new.csv"); read.csv("C:/x/data/raw/sales.csv")', "new.csv"),
        ('saveRDS(fit, "C:/Desktop/fit.rds")', "fit.rds"),
        ('read.csv("C:/x/2023/sales.csv"); read.csv("C:/x/2024/sales.csv")', None),
        ('write.csv(d, "C:/x/clean/sales.csv"); read.csv("C:/x/raw/sales.csv")', "data/clean/sales.csv"),
        ('if (at_home) "C:/ann/sales.csv" else "/Users/ann/sales.csv"', "data/raw/sales.csv"),
        ('paste0(folder, "/raw/sales.csv")', None),
        ('read.csv(paste0(folder, "/home/sales.csv"))', None),
        ('read.csv(folder %+% "/raw/sales.csv")', None),
        ('tail <- "/raw/sales.csv"', None),
        ('sub("C:/x/data/", "", path)', None),
        ('# read.csv("C:/x/sales.csv")', None),
        ('read.csv("C:/x/data/absent.csv")', "data/absent.csv"),
        ('read.csv("C:/x/absent.csv")', None),
        ('lm(y ~ x); label <- "A: sales.csv"', None),
    ],
)
def test_where_a_dead_path_leads(study, code, target):
    redirector = Redirector(scratch.survey(study, settings.current()), Path("/copy"), settings.current())
    led = re.search('"/copy/?(.*?)"', redirector.redirect(code, "a.R"))
    assert (led and led[1]) == target


def test_a_ports_paths_lead_the_same_way(study):
    redirector = Redirector(scratch.survey(study, settings.current()), Path("/é"), settings.current())
    code = f'name = "sales"; paths = [r"C:\\x\\old\\costs.csv", f"C:/x/raw/{{name}}.csv", "{study}/R"]'
    left = {}
    exec(redirector.redirect(code, "port.py", "python"), left)
    assert left["paths"] == ["/é/old/costs.csv", "/é/data/raw/sales.csv", "/é/R"]
    joined = 'pd.read_csv(folder + "/raw/sales.csv"); path = folder + "/data/raw/sales.csv"'
    assert redirector.redirect(joined, "port.py", "python") == joined


@pytest.mark.parametrize("marker", ["study.Rproj", ".here"])
def test_files_are_found_from_the_root_and_beside_the_script(project, study, calls, marker):
    project.write(f"study/{marker}", "")
    project.write(
        "study/R/root.R", "x <- readLines(file.path('data', 'Costs.csv')); top <- dir.exists('./R')"
    )
    project.write("study/R/beside.R", "x <- readLines('near.csv'); here <- basename(getwd())")
    project.write("study/R/both.R", "source('beside.R'); y <- readLines(paste0('data/raw/', 'sales.csv'))")
    assert dict(r.script("study/R/root.R")) == {"x": "data/Costs.csv", "top": True}
    assert dict(r.script("study/R/both.R")) == {"x": "R/near.csv", "here": "R", "y": "data/raw/sales.csv"}
    assert "started in the project's root" in calls[0].notes[0]
    assert calls[1].notes == ("study/R/both.R:1: data/raw/sales.csv was found at study/data/raw/sales.csv.",)
    assert calls[1].inputs == ("study/data/raw/sales.csv", "study/R/beside.R", "study/R/near.csv")


def test_a_root_too_large_to_copy_does_not_stop_a_script_that_needs_none_of_it(project, study, calls):
    project.write("study/.here", "")
    project.write("study/R/a.R", "x <- readLines('near.csv')")
    assert r.options(max_copy_files=3).script("study/R/a.R")["x"] == "R/near.csv"
    assert "max-copy-files" in calls[0].notes[0]


def test_with_no_mark_the_scripts_paths_show_the_root(project, study):
    project.write("study/R/top.R", "x <- readLines('./data/Costs.csv')")
    project.write("study/R/up.R", "x <- readLines('../data/Costs.csv')")
    assert r.script("study/R/top.R")["x"] == "data/Costs.csv"
    with pytest.raises(RError, match="wider cwd"):
        r.script("study/R/up.R")
    (study / ".git").mkdir()
    assert r.script("study/R/up.R")["x"] == "data/Costs.csv"


def test_a_computed_path_from_an_unmarked_root_gets_advice(project, study):
    project.write("study/R/a.R", "readLines(paste('data', 'Costs.csv', sep = '/'))")
    with pytest.raises(RError, match=r'works from "study"\. Give that as cwd'):
        r.script("study/R/a.R")


def test_each_guess_is_reported_and_values_keep_the_paths_as_written(project, study):
    project.write("study/R/parts.R", "\nfolder <- 'C:/Users/ann/study/data'")
    project.write("study/R/unused.R", "read.csv('C:/costs.csv')")
    project.write(
        "study/R/a.R",
        """\
        setwd("/Users/ann/study"); View(cars)
        source("r/PARTS.r")
        x <- readLines(file.path(folder, "RAW", "sales.csv"))
        write.csv(cars, "Output/new.csv"); written <- dir("output")
        saveRDS(1, "/Users/ann/study/models/fit.rds")
        """,
    )
    with pytest.warns(RWarning) as caught:
        left = r.script("study/R/a.R")
    assert (left["x"], left["folder"]) == ("data/raw/sales.csv", "C:/Users/ann/study/data")
    assert list(left["written"]) == ["new.csv", "table.csv"]
    assert [str(one.message).removesuffix(" was used instead.") for one in caught] == [
        "study/R/a.R:1: there is no /Users/ann/study, so study",
        "study/R/a.R:5: there is no /Users/ann/study/models/fit.rds, so study/models/fit.rds",
        "study/R/parts.R:2: there is no C:/Users/ann/study/data, so study/data",
        "study/R/a.R:2: there is no r/PARTS.r, so study/R/parts.R",
        "study/R/a.R:3: there is no data/RAW/sales.csv, so study/data/raw/sales.csv",
        "study/R/a.R:4: there is no Output, so study/output",
    ]


def test_two_that_fit_are_an_error_which_the_setting_settles(project, study):
    project.write("study/a.R", r"x <- readLines('C:\\Desktop\\COSTS.csv')")
    with pytest.raises(RtwinError, match=r"study/a\.R:1.*2 in the project fit it") as raised:
        r.script("study/a.R")
    told = r.options(**tomllib.loads(re.search("paths = .*", str(raised.value))[0]))
    assert told.script("study/a.R")["x"] in ("data/Costs.csv", "old/costs.csv")


def test_two_letter_cases_that_fit_are_an_error(project, study):
    if project.write("study/old/COSTS.csv", "").samefile(study / "old/costs.csv"):
        pytest.skip("this file system ignores letter case")
    project.write("study/a.R", "readLines('old/Costs.csv')")
    with pytest.raises(RError, match=r"2 in the project fit it: old/COSTS\.csv, old/costs\.csv"):
        r.script("study/a.R")


def test_the_setting_leads_a_computed_path_too(project, study):
    project.write("study/R/a.R", "x <- readLines(file.path('Q:', 'team', 'Costs.csv'))")
    assert r.options(paths={"q:\\team\\": "study/data"}).script("study/R/a.R")["x"] == "data/Costs.csv"


def test_a_script_that_asks_rstudio_where_it_is(project, study):
    asks = "setwd(dirname(rstudioapi::getActiveDocumentContext()$path))"
    also = "y <- basename(c(rstudioapi::documentPath(), rstudioapi::getActiveProject()))"
    project.write("study/.here", "")
    project.write("study/R/a.R", f"setwd(tempdir()); {asks}; x <- readLines('near.csv'); {also}")
    left = r.script("study/R/a.R")
    assert (left["x"], list(left["y"])) == ("R/near.csv", ["a.R", "study"])


def test_a_script_from_windows(project, study, calls):
    code = r"""
        # données
        folder <- "C:\\ann\\study"; windows(width = 5); plot(1); x11(); plot(2)
        x <- c(readLines("data\\raw\\sales.csv"), readLines(paste0(folder, "\\old\\costs.csv")))
        writeLines("new", ".\\output\\new.txt"); written <- dir("output"); top <- dir()"""
    project.write("study/a.R", code.encode("cp1252"))
    with pytest.warns(RWarning, match="so study was used instead"):
        left = r.script("study/a.R")
    assert list(left["x"]) == ["data/raw/sales.csv", "old/costs.csv"]
    assert list(left["written"]) == ["new.txt", "table.csv"]
    assert set(left["top"]) == {path.name for path in study.iterdir()}
    assert calls[0].notes[0] == r"study/a.R:4: data\raw\sales.csv was found at study/data/raw/sales.csv."
    assert len(calls[0].figures) == 2


def test_the_copy_of_a_repository_is_known_for_one_and_renv_is_passed_over(project, study, calls):
    project.write("study/.git/HEAD", "")
    project.write("study/renv/activate.R", "stop('no network')")
    project.write("study/a.R", "source('renv/activate.R'); x <- dir.exists('.git')")
    project.write("study/renv.lock", "{}")
    assert r.script("study/a.R")["x"]
    assert 'r-lock = "study/renv.lock"' in calls[0].notes[-1]


def test_a_large_file_is_copied_once_and_again_after_any_change(project):
    large = project.write("large.txt", "a\n" * 600_000)
    here = r.options(cwd=".")
    look = "list(readLines('large.txt', 1), system('ls -i large.txt', intern = TRUE))"
    time.sleep(0.03)
    assert here(look) == here(look)
    here(
        "when <- file.mtime('large.txt'); cat('R\\n', file = 'large.txt'); Sys.setFileTime('large.txt', when)"
    )
    assert here(look)[0] == "a"
    before = large.stat()
    large.write_text("b\n" * 600_000)
    os.utime(large, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.03)
    assert here(look)[0] == "b"
