"""A script changes nothing of the user's. Every folder here is one that the test made."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from rtwin import RError, RWarning, r
from rtwin.sandbox import guard

needs_kernel = pytest.mark.skipif(not guard.available(), reason="this kernel has no Landlock")


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_text("mine\n")
    return folder


def state(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


IN_R = [
    "write.csv(cars, file.path(o, 'new.csv'))",
    "try(saveRDS(1, a), silent = TRUE)",
    "tryCatch(cat(1, file = a, append = TRUE), condition = function(e) 0)",
    "writeLines('x', file(a))",
    "open(gzfile(a), 'w')",
    "sink(a)",
    "setwd(o); unlink('sub', recursive = TRUE)",
    "unlink(file.path(o, '*.txt'))",
    "suppressWarnings(file.remove(a))",
    "file.rename(a, 'here')",
    "file.create('x'); file.rename('x', a)",
    "file.create('x'); file.copy('x', o)",
    "file.create('x'); file.append(a, 'x')",
    "dir.create(file.path(o, 'new', 'deep'), recursive = TRUE, showWarnings = FALSE)",
    "Sys.chmod(a, '0777')",
    "Sys.setFileTime(a, 0)",
    "file.symlink(a, 'link'); cat(1, file = 'link')",
    "file.symlink(a, 'link'); cat(1, file = 'link', append = TRUE)",
    "file.link(a, 'link'); cat(1, file = 'link')",
    "png(file.path(o, 'a.png')); plot(1)",
    "pdf(file.path(o, 'a.pdf'))",
    "tryCatch(foreign::write.dta(cars, a), error = function(e) 0)",
    "try(unzip(a, exdir = o), silent = TRUE)",
    "parallel::mclapply(1:2, function(i) unlink(a), mc.cores = 2)",
]
BY_THE_KERNEL = [
    "system(paste('rm', a))",
    "system(paste('cd', o, '; echo x > a.txt'))",
    "try(.External(foreign:::do_writeStata, a, cars, 7L, list()))",
]


@pytest.mark.parametrize("code", [*IN_R, *(pytest.param(one, marks=needs_kernel) for one in BY_THE_KERNEL)])
def test_a_write_outside_the_copy_is_refused_loudly(outside, code):
    before = state(outside)
    with pytest.raises(RError, match=r"(?s)refused a write.*writable = \["):
        r(f"a <- file.path(o, 'a.txt'); {code}; 1", o=outside)
    assert state(outside) == before


@pytest.mark.skipif(os.environ.get("RTWIN_R", "managed") != "managed", reason="it needs a package installed")
def test_a_packages_writer_is_refused_before_its_compiled_code_runs(project, outside):
    before = state(outside)
    for code in "data.table::fwrite(cars, a)", "fs::file_chmod(a, '777')", "fs::file_delete(a)":
        with pytest.raises(RError, match="refused a write"):
            r(f"a <- file.path(o, 'a.txt'); tryCatch({code}, error = function(e) 0)", o=outside)
    assert state(outside) == before


def test_a_package_may_keep_its_settings_without_touching_the_users_home(outside):
    code = """
        Sys.setenv(R_USER_CONFIG_DIR = o); folder <- tools::R_user_dir("rates", "config")
        dir.create(folder, recursive = TRUE); file.create(file.path(folder, "config.rds"))"""
    before = state(outside)
    assert r(code, o=outside)
    assert state(outside) == before


@needs_kernel
def test_a_write_that_a_package_does_without_as_it_loads_stops_nothing(outside):
    code = """
        setHook(packageEvent("splines", "onLoad"), function(...) dir.create(file.path(o, "settings")))
        isNamespace(loadNamespace("splines"))"""
    assert r(code, o=outside)
    assert not (outside / "settings").exists()


@needs_kernel
def test_the_kernel_guards_a_new_r_too(outside):
    with pytest.raises(RError, match="refused a write"):
        r.options(fork=False)("system(paste('rm -r', o))", o=outside)
    assert (outside / "a.txt").exists()


@needs_kernel
def test_a_refused_command_whose_messages_are_dropped_gives_a_warning(outside):
    with pytest.warns(RWarning, match="failed unseen.*writable"):
        r("system2('touch', file.path(o, 'new'), stderr = FALSE)", o=outside)
    assert not (outside / "new").exists()


def test_the_line_in_the_error_allows_the_write(project, outside):
    project.write("a.R", f"dir.create('{outside}/new'); system('echo 1 > {outside}/new/a')")
    with pytest.raises(RError, match=r"at a\.R:1") as raised:
        r.script("a.R")
    r.options(**tomllib.loads(re.search("writable = .*", str(raised.value))[0])).script("a.R")
    assert (outside / "new/a").read_text() == "1\n"


def test_what_changes_nothing_is_let_be(outside):
    code = """
        dir.create(o, showWarnings = FALSE); unlink(file.path(o, 'absent'))
        file.symlink(o, 'link'); unlink('link'); file.copy(file.path(o, 'a.txt'), '.')
        cat(1, file = tempfile()); cat(1, file = nullfile()); system('mktemp')
        print(paste0('rm: ', o, ': Permission denied')); readLines('a.txt')"""
    assert r(code, o=outside) == "mine"


@pytest.mark.parametrize("root", ["'{root}'", "Sys.getenv('PROJECT')", "readLines('config.txt')"])
def test_a_path_into_the_real_project_leads_into_the_copy(project, monkeypatch, root):
    monkeypatch.setenv("PROJECT", str(project.root))
    project.write("config.txt", f"{project.root}\n")
    project.write("output/old.txt", "mine\n")
    project.write(
        "a.R",
        f"""
        root <- {root.format(root=project.root)}
        setwd(root); unlink("output", recursive = TRUE); dir.create("output")
        writeLines("new", file.path(root, "output/new.txt"))
        found <- list.files(file.path(root, "output"), full.names = TRUE)
        """,
    )
    before = state(project.root)
    assert dict(r.script("a.R")) == {"root": str(project.root), "found": f"{project.root}/output/new.txt"}
    assert state(project.root) == before


@pytest.mark.parametrize("path", ["../../out.txt", "../../../out.txt"])
def test_a_write_far_above_the_copy_is_not_lost_unseen(project, path):
    project.write("a.R", f"cat(1, file = '{path}')")
    with pytest.raises(RError, match="wider cwd"):
        r.script("a.R")


@needs_kernel
def test_the_guard_runs_any_program(tmp_path, outside):
    (tmp_path / "copy").mkdir()
    code = f"open('{tmp_path}/copy/new', 'w'); open('{outside}/a.txt', 'w')"
    command = [
        sys.executable,
        "-I",
        "-S",
        guard.__file__,
        tmp_path / "copy",
        "--",
        sys.executable,
        "-Sc",
        code,
    ]
    assert b"PermissionError" in subprocess.run(command, capture_output=True).stderr
    assert ((tmp_path / "copy/new").exists(), (outside / "a.txt").read_text()) == (True, "mine\n")
