"""A recording is stale once a file that R read, listed or looked for has changed, and only then."""

import os
import shutil
from pathlib import Path

import pytest

from rtwin import RtwinError, r
from rtwin.sandbox import access_times, fingerprints


def assert_stale_after(project, changes, replay):
    """Each file, written alone and then put back, makes the recording stale with its message."""
    for name, message in changes:
        file = project.root / name
        before = file.read_bytes() if file.exists() else None
        new_folders = [folder for folder in file.parents if not folder.exists()]
        project.write(name, (before or b"") + b"3\n")
        with pytest.raises(RtwinError, match=f"is stale:\n  .*{message}"):
            replay()
        file.unlink() if before is None else file.write_bytes(before)
        for folder in new_folders:
            folder.rmdir()
    replay()


def test_a_change_to_what_r_read_makes_it_stale(project, record, analysis):
    record(analysis)
    advice = "\n.*pytest --rtwin-mode=record .*test_"
    names = ["R/main.R", "R/parts.R", "R/d.csv", "R/k.rds"]
    assert_stale_after(project, [(name, f"{name} has changed{advice}") for name in names], analysis)
    (project.root / "R/d.csv").unlink()
    with pytest.raises(RtwinError, match=r"R/d\.csv is gone"):
        analysis()


def test_a_change_to_anything_else_does_not(project, record, analysis, tmp_path):
    if not access_times.are_kept(tmp_path):
        pytest.skip("this file system keeps no access times")
    record(analysis)
    for name in ("other.R", "port.py", "new.csv"):
        project.write(f"R/{name}", "2\n")
    assert analysis() == 13


def test_where_the_system_cannot_tell_every_file_counts(project, record, analysis, monkeypatch):
    monkeypatch.setattr(access_times, "are_kept", lambda folder: False)
    record(analysis)
    project.write("R/other.R", "2\n")
    with pytest.raises(RtwinError, match=r"R/other\.R has changed"):
        analysis()


# R code, the file that then changes, and the message. `at()` gives a path in that row's own folder.
READS = [
    ("readLines(at('a.txt'))", "a.txt", "a.txt has changed"),
    ("tools::md5sum(at('a.txt'))", "a.txt", "a.txt has changed"),
    ("readLines(at('empty'))", "empty", "empty has changed"),
    ("readLines(paste0('file://', at('a.txt')))", "a.txt", "a.txt has changed"),
    ("readRenviron(at('empty'))", "empty", "empty has changed"),
    ("suppressWarnings(unzip(at('a.txt')))", "a.txt", "a.txt has changed"),
    ("try(foreign::read.dta(at('a.txt')), silent = TRUE)", "a.txt", "a.txt has changed"),
    ("setwd(at('.')); scan('a.txt', '')", "a.txt", "a.txt has changed"),
    ("file.copy(at('parts'), '.', recursive = TRUE)", "parts/1.csv", "1.csv has changed"),
    ("file.symlink(at('parts'), 'link'); readLines('link/1.csv')", "parts/1.csv", "1.csv has changed"),
    ("dir(at('parts'))", "parts/2.csv", "parts is a folder that R listed"),
    ("dir(at('.'), recursive = TRUE)", "parts/2.csv", "parts is a folder that R listed"),
    ("list.dirs(at('.'))", "parts/new/2.csv", "parts is a folder that R listed"),
    ("Sys.glob(at('*.txt'))", "b.txt", "a folder that R listed"),
    ("Sys.glob(at('*/2.csv'))", "parts/2.csv", "2.csv now exists"),
    ("Sys.glob(at('*/*.csv'))", "parts/2.csv", "parts is a folder that R listed"),
    ("Sys.glob(at('b.txt'))", "b.txt", "b.txt now exists"),
    ("Sys.glob(at('more/*.txt'))", "more/b.txt", "more now exists"),
    ("file.exists(at('parts/override.csv'))", "parts/override.csv", "override.csv now exists"),
    ("dir.exists(at('more'))", "more/b.txt", "more now exists"),
    ("list.files(at('more'))", "more/b.txt", "more now exists"),
    ("tryCatch(read.csv(at('b.txt')), condition = function(e) 0)", "b.txt", "b.txt now exists"),
    ("tryCatch(readRDS(at('b.rds')), condition = function(e) 0)", "b.rds", "b.rds now exists"),
    ("file.info(at('a.txt'))[[1]]", "a.txt", "a.txt has (changed|another size)"),
]
READS_IN_THE_COPY = [
    ("system(paste('cat', at('a.txt')), intern = TRUE)", "a.txt", "a.txt has changed"),
    ("readLines(at('a.txt')); unlink(at('a.txt'))", "a.txt", "a.txt has changed"),
    ("file.rename(at('a.txt'), 'b'); readLines('b')", "a.txt", "a.txt has changed"),
    (
        "cat('more\\n', file = at('a.txt'), append = TRUE); readLines(at('a.txt'))",
        "a.txt",
        "a.txt has changed",
    ),
    ("cat(1, '\\n', file = at('log'), append = TRUE); readLines(at('log'))", "log", "log now exists"),
    ("dir.create(at('more')); dir(at('more'))", "more/b.txt", "more now exists"),
    ("file.copy(at('a.txt'), at('own.txt')); readLines(at('own.txt'))", "own.txt", "own.txt now exists"),
    ("file_test('-f', at('b.txt'))", "b.txt", "b.txt now exists"),
    ("if (!file.exists(at('cache.rds'))) saveRDS(1, at('cache.rds'))", "cache.rds", "cache.rds now exists"),
]
READS_BY_FS = [
    ("fs::file_exists(at('b.txt'))", "b.txt", "b.txt now exists"),
    ("fs::dir_ls(at('.'), recurse = TRUE)", "parts/2.csv", "parts is a folder that R listed"),
    ("fs::dir_info(at('parts'))$size", "parts/1.csv", "1.csv has (changed|another size)"),
]


@pytest.mark.filterwarnings("ignore:.*the programs that it ran")
@pytest.mark.parametrize("place", [".", "../share"])
def test_every_way_of_reading_is_seen(project, record, place):
    ways = READS + READS_IN_THE_COPY * (place == ".")
    if os.environ.get("RTWIN_R", "managed") == "managed":  # It needs a package installed.
        ways += READS_BY_FS
    lines = ["start <- getwd(); top <- normalizePath(top); at <- function(name) file.path(top, row, name)"]
    for row, (code, _, _) in enumerate(ways):
        lines.append(f"row <- {row}; invisible({{ {code} }}); setwd(start)")
        for name, content in {"a.txt": "a\n", "empty": "", "parts/1.csv": "1\n"}.items():
            project.write(f"{place}/{row}/{name}", content)

    def run():
        top = place if place == "." else (project.root / place).resolve()
        return r.options(cwd=".")("\n".join([*lines, "1"]), top=top)

    record(run)
    assert_stale_after(project, [(f"{place}/{row}/{way[1]}", way[2]) for row, way in enumerate(ways)], run)


def test_a_file_outside_the_copy_counts_however_it_is_named(project, record, tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "expanded", lambda path: Path(path.replace("~", str(tmp_path), 1)))
    names = ["../spelled.txt", "../given.txt", "../forked.txt", "../.hidden/rates.txt"]
    spelled, given, *_ = (project.write(name, "a\n").resolve() for name in names)
    code = f"""
        tools::md5sum(c('{spelled}', given))
        parallel::mclapply(1:2, function(i) readLines(file.path(dirname(given), 'forked.txt')), mc.cores = 2)
        readLines(file.path(dirname(given), '.hidden', 'rates.txt'))"""
    assert record(r, code, given=given) == "a"
    changes = [(name, f"{name[2:]} has changed") for name in names]
    assert_stale_after(project, changes, lambda: r(code, given=given))


def test_a_flag_that_the_script_finds_and_removes_counts(project, record):
    flag, here = project.write("flag", ""), r.options(cwd=".")
    code = "found <- file.exists('flag'); unlink('flag'); found"
    assert record(here, code)
    flag.unlink()
    with pytest.raises(RtwinError, match="flag is gone"):
        here(code)


def test_recording_at_the_root_does_not_make_itself_stale(record):
    here = r.options(cwd=".")
    record(here, "length(dir(pattern = 'csv', recursive = TRUE))")
    assert here("length(dir(pattern = 'csv', recursive = TRUE))") == 0


def test_outputs_of_an_earlier_run_are_no_dependency(project, record):
    project.write(
        "R/a.R",
        "if (!file.exists('out')) dir.create('out'); if (file.exists('out/x')) cat(1, file = 'out/x')",
    )
    project.write("R/out/x", "old")
    record(r.script, "R/a.R")
    shutil.rmtree(project.root / "R/out")
    assert dict(r.script("R/a.R")) == {}


@pytest.mark.skipif(os.environ.get("RTWIN_R", "managed") != "managed", reason="it needs a package installed")
def test_a_project_that_uses_here_may_gain_a_file(project, record):
    project.write("a.Rproj", "Version: 1.0\n")
    project.write("x.txt", "x\n")
    project.write("R/a.R", "x <- readLines(here::here('x.txt'))")
    record(r.script, "R/a.R")
    project.write("test_new.py", "")
    assert r.script("R/a.R")["x"] == "x"


def test_the_time_of_a_file_counts_if_the_script_asks_for_it(project, record):
    older, newer = project.write("in/a.txt", "a"), project.write("in/b.txt", "b")
    os.utime(older, (1e9, 1e9))
    newest = "files <- dir('in', full.names = TRUE); files[which.max(file.mtime(files))]"
    here = r.options(cwd=".")
    assert record(here, newest) == here(newest) == "in/b.txt"
    os.utime(older, (1e9, newer.stat().st_mtime + 1))
    with pytest.raises(RtwinError, match=r"in/a\.txt has another modification time"):
        here(newest)


@pytest.mark.filterwarnings("ignore:.*was used instead")
def test_a_dead_path_that_would_lead_elsewhere_is_stale(project, record):
    project.write("a.R", "x <- readLines('C:/ann/data/x.txt')")
    project.write("x.txt", "top\n")
    assert record(r.script, "a.R")["x"] == r.script("a.R")["x"] == "top"
    with pytest.raises(RtwinError, match="the setting paths has changed"):
        r.options(paths={"C:/ann": "."}).script("a.R")
    project.write("data/x.txt", "nearer\n")
    with pytest.raises(RtwinError, match=r"no longer fits x\.txt"):
        r.script("a.R")


def test_without_access_times_a_report_makes_nothing_stale(project, record, monkeypatch):
    monkeypatch.setattr(access_times, "are_kept", lambda folder: False)
    project.write("a.R", "n <- length(dir())")
    record(r.script, "a.R")
    for _ in range(2):
        project.write("report/results.json", f'{{"format": "rtwin results", "run": {_}}}')
        project.write("report/index.html", f"{_}")
        assert r.script("a.R")["n"] == 2
        record(r.script, "a.R")


@pytest.mark.filterwarnings("ignore:.*was used instead")
def test_a_new_file_that_a_path_would_now_lead_to_is_stale(project, record):
    if project.write("rates.txt", "1\n").with_name("Rates.txt").exists():
        pytest.skip("this file system ignores letter case")
    project.write("a.R", "x <- readLines('Rates.txt'); file.exists('C:/ann/override.csv')")
    record(r.script, "a.R")
    changes = [("Rates.txt", "Rates.txt now exists"), ("override.csv", "now fits override.csv")]
    assert_stale_after(project, changes, lambda: r.script("a.R"))


@pytest.mark.parametrize("read", ['read.csv("c.csv")$a', 'get(load("c.csv"))'])
def test_a_cache_that_is_tried_and_then_written(project, record, read):
    project.write(
        "s/a.R",
        f'x <- tryCatch(suppressWarnings({read}), error = function(e) {{ cat(1, file = "c.csv"); 1 }})',
    )
    assert record(r.script, "s/a.R")["x"] == r.script("s/a.R")["x"] == 1
    project.write("s/c.csv", "a\n2\n")
    with pytest.raises(RtwinError, match=r"c\.csv now exists"):
        r.script("s/a.R")


def test_two_values_of_paths_keep_two_recordings(project, record, stored):
    project.write("data/x.txt", "january\n")
    project.write("deliveries/february/x.txt", "february\n")
    project.write("a.R", 'x <- paste(readLines(file.path(".", "data", "x.txt")), "data")')
    runners = r, r.options(paths={"data": "deliveries/february"})
    expected = ["january data", "february data"]
    assert [record(one.script, "a.R")["x"] for one in runners] == expected
    assert [one.script("a.R")["x"] for one in runners] == expected
    assert len(stored()) == 2
