"""Each side as a list of commands: how they are read, run, recorded and replayed."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from rtwin import RtwinError
from rtwin.sandbox import commands, guard
from rtwin.scripts import running
from rtwin.scripts.running import Plan, Recorder

needs_make = pytest.mark.skipif(not shutil.which("make"), reason="there is no make")


@pytest.fixture
def project(write, configure, tmp_path):
    files = {
        "data/sales.csv": "x\n1\n2\n",
        "february/sales.csv": "x\n10\n",
        "prepare.R": 'dir.create("work"); saveRDS(read.csv(file.path("data", "sales.csv")), "work/d.rds")',
        "report.R": 'total <- sum(readRDS("work/d.rds")$x) * as.numeric(commandArgs(TRUE))\n'
        'if (total) { cat(total, "data", file = "total.txt"); quit(status = 0) }\nstop("not reached")',
        "pipeline/__init__.py": "",
        "pipeline/__main__.py": "import sys, pathlib\n"
        "cells = (pathlib.Path('data') / 'sales.csv').read_text().split()[1:]\n"
        "open('total.txt', 'w').write(f'{sum(map(int, cells)) * int(sys.argv[1])} data')\nsys.exit(0)",
    }
    for name, content in files.items():
        write(content, f"project/{name}")
    configure()
    return tmp_path / "project"


def monthly(**changes):
    plan = Plan.of_commands(["Rscript prepare.R", "Rscript report.R 2"], ["python -m pipeline 2"])
    return replace(plan, **changes)


def text_of(side, name="total.txt"):
    assert side.error is None, side.error
    return side.written[Path(name)].read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rscript --vanilla a.R 'two words' -e", ("script", "", ("two words", "-e"))),
        ("Rscript -e 'x$a' -e \"f(1)\" --n 2", ("code", "x$a\nf(1)", ("--n", "2"))),
        ('Rscript -e "x\\$a"', ("code", "x$a", ())),
        ("python3 -u -W error -m pkg.cli -m", ("module", "pkg.cli", ("-m",))),
        ("python -c 'print(1); print(2)' a", ("code", "print(1); print(2)", ("a",))),
        *(
            (text, ("shell", "", ()))
            for text in (
                *("make all", "Rscript a.R > log", "Rscript a.R *.csv", 'Rscript a.R "$HOME"'),
                *("N=1 Rscript a.R", "Rscript --default-packages=base a.R", "python a.py && python b.py"),
            )
        ),
    ],
)
def test_how_a_command_is_read(tmp_path, text, expected):
    is_python = text.startswith("python")
    found = (
        commands.of_python(text, tmp_path, Path(sys.executable))
        if is_python
        else commands.of_r(text, tmp_path)
    )
    assert (found.kind, found.target, found.arguments) == expected


@pytest.mark.parametrize("text", ["", "Rscript", "Rscript -e 'x"])
def test_a_command_that_cannot_be_read(tmp_path, text):
    with pytest.raises(RtwinError, match="command"):
        commands.of_r(text, tmp_path)


def test_data_sets_and_replaced_files_reach_both_sides(project):
    february = {"data": "february"}
    variants = [
        ({}, "6 data", "data"),
        ({"data": february}, "20 data", "february"),
        ({"data": february, "replaced": {project / "february/sales.csv": b"x\n4\n"}}, "8 data", "february"),
    ]
    for changes, expected, folder in variants:
        with running.both_sides(monthly(**changes)) as both:
            assert text_of(both.r) == text_of(both.python) == expected
            assert both.r.inputs == [project / folder / "sales.csv"]
            assert project / folder / "sales.csv" in both.python.inputs
    assert (project / "february/sales.csv").read_text() == "x\n10\n"
    with pytest.raises(RtwinError, match="There is no march to use in place of data"):
        running.r_side(monthly(data={"data": "march"})).__enter__()


def test_a_failure_is_returned_and_ends_its_side(project):
    plan = Plan.of_commands(
        ["Rscript -e 'warning(1); quit(status = 3)'", "Rscript prepare.R"], ["exit 4", "exit 0"]
    )
    with running.both_sides(plan) as both:
        assert [len(side.commands) for side in both.sides] == [1, 1]
        assert "status = 3" in str(both.r.error)
        assert both.r.warnings == ("<command>:1: 1",)
        assert "exit status 4" in str(both.python.error)


def test_a_console_script_runs_in_the_ports_process(project, write):
    write("def test_it():\n    open('out.txt', 'w').write('tested')", "project/test_it.py")
    with running.python_side(Plan.of_commands(["true"], ["pytest -p no:rtwin test_it.py"])) as ran:
        assert (ran.commands[0].command.kind, text_of(ran, "out.txt")) == ("console script", "tested")


def test_rs_side_is_replayed_whole_while_it_is_fresh(project, configure, write):
    code = 'log <- file.path(folder, "log"); at_end(function() cat(note, getwd(), file = log))'
    recorders = [Recorder("test-1", (write(code, "recorder.R"),), options={"note": "in"})]

    def run(mode, plan=None, **more):
        configure(mode=mode, **more)
        with running.r_side(plan or monthly(), recorders) as ran:
            assert len(ran.records) == 2
            assert [(one / "log").read_text() for one in ran.records] == [
                f"in {ran.tree.inside(project)}"
            ] * 2
            assert set(ran.written) == {Path("total.txt"), Path("work/d.rds")}
            return ran.replayed, text_of(ran), [path.parent.name for path in ran.inputs]

    with pytest.raises(RtwinError, match=r"no recording of prepare\.R, report\.R"):
        run("replay")
    assert run("auto") == (False, "6 data", ["data"])
    assert run("auto", monthly(data={"data": "february"})) == (False, "20 data", ["february"])
    write("raise SystemExit(1)", "project/pipeline/__main__.py")
    write("", "project/pipeline/more.py")
    assert run("auto") == run("replay", r="/no/such/R") == (True, "6 data", ["data"])
    write("x\n5\n", "project/data/sales.csv")
    with pytest.raises(RtwinError, match=r"data/sales\.csv has changed"):
        run("replay")
    assert run("auto", monthly(data={"data": "february"})) == (True, "20 data", ["february"])
    assert run("auto") == (False, "10 data", ["data"])
    recordings = list((project / "fixtures/recordings").glob("*.json"))
    assert len(recordings) == 2
    assert not any(text in file.read_text() for file in recordings for text in ("rtwin-run-", str(project)))
    for file in recordings:
        file.write_text(json.dumps(json.loads(file.read_text()) | {"written": {}}))
    assert run("auto") == (False, "10 data", ["data"])


@pytest.mark.parametrize(
    "code", ["do.call(Sys.time, list())", "runif(1)", "get(paste0('sys', 'tem'))('true')"]
)
def test_auto_runs_r_again_if_it_used_something_untracked(project, configure, code):
    configure(mode="auto")
    for _ in range(2):
        with running.r_side(Plan.of_commands([f'Rscript -e "{code}"'], ["true"])) as ran:
            assert (ran.error, ran.replayed) == (None, False)


def test_startup_files_are_read_unless_they_are_turned_off(project, write):
    write("RATE=3\n", "project/.Renviron")
    write('source("renv/activate.R")\noptions(rate = Sys.getenv("RATE"))\n', "project/.Rprofile")
    write('stop("renv would fetch itself")', "project/renv/activate.R")
    write('{"R": {"Version": "4.1.0"}, "Packages": {}}', "project/renv.lock")
    write('cat(getOption("rate", "none"), file = commandArgs(TRUE))', "project/rate.R")
    lines = "Rscript rate.R own", "Rscript --vanilla rate.R vanilla", "true && Rscript rate.R child"
    with running.r_side(Plan.of_commands(lines, ["true"])) as ran:
        assert [text_of(ran, name) for name in ("own", "vanilla", "child")] == ["3", "none", "3"]
        assert "renv.lock is not in use" in ran.calls[0].notes[-1]
        assert [one.record is None for one in ran.commands] == [False, False, True]
        assert "cannot be traced" in ran.notes[-1]


@needs_make
def test_make_builds_what_an_earlier_run_left(project, write):
    rules = "r.txt:\n\tRscript -e 'cat(1, file = \"r.txt\")'\npy.txt:\n\tpython -c 'print(2)' > py.txt\n"
    write(rules, "project/Makefile")
    for name in "r.txt", "py.txt":
        write("old", f"project/{name}")
    with running.both_sides(Plan.of_commands(["make r.txt"], ["make py.txt"])) as both:
        assert (text_of(both.r, "r.txt"), text_of(both.python, "py.txt")) == ("1", "2\n")
    with running.python_side(Plan.of_commands(["true"], ["make -o py.txt py.txt"])) as ran:
        assert (ran.error, ran.written) == (None, {})


@pytest.mark.skipif(not guard.available(), reason="only the kernel can stop another program")
def test_a_shell_command_is_behind_the_guard(project, write):
    kept = write("kept", "elsewhere/kept.txt")
    line = f"echo lost > {kept}"
    with running.both_sides(Plan.of_commands([line], [line])) as both:
        assert all("writable = " in str(side.error) for side in both.sides)
    assert kept.read_text() == "kept"


def test_an_old_output_that_is_overwritten_is_no_input(project, configure, write):
    old = write("from an earlier run", "project/work/d.rds")
    for mode in "record", "replay":
        configure(mode=mode)
        with running.r_side(monthly()) as ran:
            assert (text_of(ran), ran.inputs) == ("6 data", [project / "data/sales.csv"])
        shutil.rmtree(old.parent, ignore_errors=True)


def test_targets_builds_everything_whatever_its_store_holds(project, configure, write):
    """The pipeline does not declare its input file, so targets would take the old total for current."""
    write('total <- function() sum(read.csv("data/sales.csv")$x)', "project/R/steps.R")
    write(
        'library(targets); tar_source()\nlist(tar_target(out, cat(total(), file = "total.txt")))',
        "project/_targets.R",
    )
    write('source("renv/activate.R")\n', "project/.Rprofile")
    write('stop("renv would fetch itself")', "project/renv/activate.R")
    line = "Rscript -e 'targets::tar_make(reporter = \"silent\")'"
    configure(mode="auto", r_packages=["targets"])
    with running.r_side(Plan.of_commands([line], ["true"])) as ran:
        assert list(ran.written) == [Path("total.txt")]
        shutil.copytree(ran.tree.inside(project / "_targets"), project / "_targets")
    (project / "_targets/.rtwin").unlink()
    for one in line, f"true && {line}":
        with running.r_side(replace(Plan.of_commands([one], ["true"]), data={"data": "february"})) as ran:
            assert text_of(ran) == "10"
    shutil.rmtree(project / "_targets")
    with running.r_side(replace(Plan.of_commands([line], ["true"]), data={"data": "february"})) as ran:
        assert (ran.replayed, text_of(ran)) == (True, "10")


def test_a_trace_is_replayed_from_a_recording_that_git_ignores(trace, configure, tmp_path):
    configure(mode="auto")
    in_r = 'x <- c(1, 2, 4)\ny <- x * 2\nwrite.csv(data.frame(y), "a.csv", row.names = FALSE)'
    in_python = (
        "x = [1, 2, 4]\n{}y = [one * 3 for one in x]\nprint('y', *y, sep='\\n', file=open('a.csv', 'w'))"
    )
    for edit, lines in ("", [2, 2]), ("\n", [2, 3]):
        assert [one.line for one in trace(in_r, in_python.format(edit))["a.csv"].trace.candidates[0]] == lines
        configure(mode="replay", r="/no/such/R")
    assert (tmp_path / "project/fixtures/recordings/local/.gitignore").read_text() == "*\n"


def test_rtwins_own_files_are_not_among_rs_inputs(run):
    checks = run("print(lm(mpg ~ wt, mtcars))", "print(1)")
    assert "R read no file." in checks.overview.notes


def test_a_file_that_r_appends_to_is_never_replayed_stale(project, configure, write):
    configure(mode="auto")
    plan = Plan.of_commands(["""Rscript -e 'cat("new", file = "log.txt", append = TRUE)'"""], ["true"])
    for old in "", "old ", "older ":
        if old:
            write(old, "project/log.txt")
        with running.r_side(plan) as ran:
            assert text_of(ran, "log.txt") == f"{old}new"


def test_a_data_sets_place_need_not_exist(project):
    line = "python -c \"import shutil; shutil.copy('raw/in/sales.csv', 'total.txt')\""
    plan = replace(Plan.of_commands(["true"], [line]), data={"raw/in": "february"})
    with running.python_side(plan) as ran:
        assert text_of(ran) == "x\n10\n"
    with pytest.raises(RtwinError, match="not in the scratch copy"):
        running.python_side(replace(plan, replaced={project.parent / "outside.csv": b""})).__enter__()
