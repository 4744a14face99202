"""`r.script`: its variables, its scratch copy, its models and its figures."""

import io
import os

import pytest
from PIL import Image

from rtwin import RError, RtwinError, RWarning, r
from rtwin.calls.api import read_saved
from rtwin.sandbox import fingerprints


def test_variables_inputs_then_and_keep(project, calls):
    project.write("R/a.R", "y <- x * 2; .hidden <- 1")
    assert dict(r.script("R/a.R", inputs={"x": 2})) == {"x": 2, "y": 4}
    left = r.script("R/a.R", inputs={"x": 2}, then="z <- y + 1; z * 10", keep=["z", ".hidden"])
    assert (dict(left), left.value) == ({"z": 5, ".hidden": 1}, 50)
    assert (calls[1].kind, calls[1].script, calls[1].then) == ("script", "R/a.R", "z <- y + 1; z * 10")
    assert list(calls[1].hashes) == ["R/a.R", "input x"]


def test_an_absent_variable_or_script_is_named(project, calls):
    project.write("a.R", "fit <- 1")
    with pytest.raises(KeyError, match=r"no variable 'fitt'\. It left: fit"):
        r.script("a.R")["fitt"]
    with pytest.raises(RtwinError, match=r"keep names fitt, which a\.R does not leave"):
        r.script("a.R", keep="fitt")
    with pytest.raises(RtwinError, match=r"Cannot read the R script .*b\.R"):
        r.script("b.R")
    assert (len(calls), calls[2].script) == (3, "b.R")


def test_a_variable_that_cannot_cross_spoils_no_other(project):
    project.write(
        "a.R",
        """
        a_huge <- 1:1e10; f <- function() 1; e <- new.env(); never <- `Encoding<-`("\\xe9", "bytes"); ok <- 1
        delayedAssign("lazy", stop("late"))
        makeActiveBinding("active", function() stop("live"), environment())
        """,
    )
    left = r.script("a.R")
    assert dict(left) == {"ok": 1}
    assert left.left_out.keys() == {"a_huge", "f", "e", "never", "lazy", "active"}
    with pytest.raises(RtwinError, match="Cannot pass f from R to Python: it is a function"):
        left["f"]


def test_a_script_runs_as_under_rscript(project):
    project.write(
        "a.R",
        """
        if (sys.nframe() == 0L && !interactive()) ran_main <- TRUE
        own <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
        arguments <- length(commandArgs(TRUE))
        sink("printed"); 1 + 1; invisible(3); sink()
        printed <- readLines("printed")
        """,
    )
    assert dict(r.script("a.R")) == {"ran_main": True, "own": "a.R", "arguments": 0, "printed": "[1] 2"}


def test_scripts_as_editors_save_them(project, calls):
    project.write("my é dir/bom.R", "\ufeffx <- 'é\r\nb'\r\n".encode())
    assert r.script("my é dir/bom.R")["x"] == "é\nb"
    assert calls[0].hashes == {"my é dir/bom.R": fingerprints.file_digest(project.root / "my é dir/bom.R")}
    project.write("empty.R", "# nothing")
    assert dict(r.script("empty.R")) == {}
    project.write("part.R", "y <- 'ü'\n".encode("cp1252"))
    project.write("old.R", "source('part.R')\nx <- 'é'".encode("cp1252"))
    with pytest.raises(RtwinError, match=r"Line 2 of .*old\.R is not UTF-8"):
        r.script("old.R")
    assert dict(r.options(encoding="CP1252").script("old.R")) == {"x": "é", "y": "ü"}


def test_the_users_files_are_never_written(project):
    target = project.write("elsewhere/data.txt", "mine\n")
    result = project.write("work/result.txt", "mine\n")
    (project.root / "work/link.txt").symlink_to(target)
    (project.root / "work/folder").symlink_to(target.parent)
    project.write(
        "work/a.R",
        """
        files <- c("result.txt", "link.txt", "folder/data.txt")
        read <- unname(sapply(files, readLines))
        for (file in c(files, "new.txt")) cat("R's", file = file)
        plot(1)
        """,
    )
    before = sorted(project.root.rglob("*"))
    assert list(r.script("work/a.R")["read"]) == ["mine"] * 3
    assert (target.read_text(), result.read_text(), sorted(project.root.rglob("*"))) == (
        "mine\n",
        "mine\n",
        before,
    )


def test_what_a_copy_leaves_out(project):
    for name in (
        ".git/a",
        ".tox/a",
        "renv/a",
        "any/pyvenv.cfg",
        "fixtures/recordings/a",
        "fixtures/d.csv",
        ".env",
    ):
        project.write(name, "")
    (project.root / "broken").symlink_to("nowhere")
    (project.root / "self").symlink_to("self")
    (project.root / "fixtures/up").symlink_to("..")
    os.mkfifo(project.root / "pipe")
    assert list(r.options(cwd=".")("dir(all.files = TRUE, recursive = TRUE)")) == [".env", "fixtures/d.csv"]
    assert r("length(dir(all.files = TRUE, no.. = TRUE))") == 0


@pytest.mark.parametrize(
    ("limit", "name"), [({"max_copy_mb": 0.001}, "max-copy-mb"), ({"max_copy_files": 1}, "max-copy-files")]
)
def test_a_folder_past_the_limit_is_refused(project, limit, name):
    project.write("a.R", "1")
    project.write("large", "x" * 2000)
    with pytest.raises(RtwinError, match=f"narrower cwd, or raise the setting {name}"):
        r.options(**limit).script("a.R")


def test_a_script_that_climbs_needs_a_wider_cwd(project):
    project.write("data/x.txt", "up\n")
    project.write("R/reads.R", "x <- readLines('../data/x.txt')")
    project.write("R/writes.R", "cat(1, file = '../out.txt')")
    project.write("R/from_top.R", "x <- readLines('data/x.txt')")
    project.write("R/sources.R", "source('reads.R')")
    project.write("R/lists.R", "n <- length(dir('../data'))")
    project.write("R/returns.R", "dir.create('a'); setwd('a'); x <- file.exists('../lists.R'); setwd('..')")
    assert r.script("R/returns.R")["x"]
    for script in ("reads", "writes", "sources", "lists"):
        with pytest.raises(RError, match="wider cwd"):
            r.script(f"R/{script}.R")
    assert r.script("R/reads.R", cwd=".")["x"] == r.script("R/from_top.R", cwd=".")["x"] == "up"
    assert r.options(cwd=".", workdir="R").script("R/sources.R")["x"] == "up"
    with pytest.raises(RtwinError, match="workdir must be a folder within cwd"):
        r.options(cwd="R", workdir="..")("1")


def test_saved_files(project):
    r.options(writable=["."])(
        "fit <- lm(mpg ~ wt, mtcars); saveRDS(fit, a, compress = 'xz'); save(fit, file = b)",
        a=project.root / "a.rds",
        b=project.root / "b.RData",
    )
    assert (
        read_saved(project.root / "a.rds").r_class
        == read_saved(project.root / "b.RData")["fit"].r_class
        == ("lm",)
    )


def test_a_model_at_any_depth_is_tidied_by_its_first_class(add_family):
    add_family("fit", "function(model) if (model$n > 0) list(twice = sum(model$n, model$n))")
    found = r("""
        sum <- function(...) stop("the script's own")
        fit <- function(n, class = "fit") structure(list(n = n), class = class)
        list(list(fit(2, c("fit", "old"))), fit(2, c("new", "fit")), fit(0))""")
    (model,), subclass, declined = found
    assert (model.family, model.r_class, dict(model)) == ("mine", ("fit", "old"), {"twice": 4})
    assert (subclass, declined) == ({"n": 2}, {"n": 0})
    with pytest.raises(RtwinError, match=r"models travel one way.*then="):
        r("m", m=[model])


def test_a_later_family_wins_and_its_failure_spoils_one_variable(project, add_family):
    add_family("lm", "function(model) stop('cannot tidy')")
    project.write("a.R", "fit <- lm(mpg ~ wt, mtcars); n <- 1")
    left = r.script("a.R")
    assert list(left) == ["n"]
    with pytest.raises(RtwinError, match=r"(?s)family 'mine' failed on this lm.*cannot tidy"):
        left["fit"]


def test_tidying_adds_no_warning_figure_or_draw(add_family, calls):
    add_family("fit", "function(model) { warning('w'); plot(1); list(x = runif(1)) }")
    r("structure(list(), class = 'fit')")
    assert (calls[0].warnings, calls[0].figures, calls[0].unseeded) == ((), (), False)


def colours(call):
    return [Image.open(io.BytesIO(figure)).convert("RGB").getpixel((2, 2)) for figure in call.figures]


RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
PAGE = "page <- function(colour) { par(bg = colour); plot(1) }\n"
GRID = "grid::grid.newpage(); grid::grid.rect(gp = grid::gpar(fill = 'green', col = NA))"
LATTICE = "lattice::xyplot(1 ~ 1, par.settings = list(background = list(col = 'blue')))"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("par(mfrow = 1:2); 1", []),
        (f"page('red'); {GRID}; {LATTICE}; 1", [RED, GREEN, BLUE]),
        (LATTICE, [BLUE]),
        (f"unprinted <- {LATTICE}; 1", []),
        ("page('red'); dev.off(); dev.new(); page('blue')", [RED, BLUE]),
        (f"pdf('a.pdf'); page('red'); {GRID}; dev.off(); page('blue')", [RED, GREEN, BLUE]),
        ("png('a.png'); par(mfrow = 1:2); page('red'); plot(2)", [RED]),
        ("pdf(NULL); page('red'); dev.off()", []),
    ],
)
def test_every_page_is_captured_in_order(code, expected, calls):
    r(PAGE + code)
    assert colours(calls[0]) == expected


def test_figures_are_the_same_each_time_and_survive_an_error(calls):
    r("plot(cars); 1")
    with pytest.raises(RError):
        r("plot(cars); stop('after')")
    assert len(calls[0].figures) == 1
    assert calls[0].figures == calls[1].figures


def test_pages_past_the_limit_are_said_to_be_dropped(calls):
    with pytest.warns(RWarning, match="first 100 are kept"):
        r("dev.new(width = 0.2, height = 0.2); for (i in 1:101) grid::grid.newpage()")
    assert len(calls[0].figures) == 100


def test_the_runtime_patches_functions_and_walks_code():
    found = r("""
        tools <- getOption("rtwin.runtime")
        tools$precede("summary", "base", quote(calls <<- calls + 1))
        tools$precede("sd", "stats", quote(x <- 2 * x))
        calls <- 0
        negated <- tools$map_calls(quote(base::sum(x[, 1], 2)), function(call) call("-", call))
        list(summary(3)[["Mean"]], calls, "UseMethod" %in% all.names(body(summary)), sd(1:3),
             deparse(negated), tools$gather(negated, function(part) if (is.call(part)) tools$head_of(part)))
    """)
    assert found[:5] == [3, 1, True, 2, "-(-base::sum)(-x[, 1], 2)"]
    assert list(found[5]) == ["-", "", "-", "::", "-", "["]
