"""R Markdown and Quarto: knitr runs the R chunks, on the document's own lines."""

import json
import os
from pathlib import Path

import pytest

from rtwin import RError, RtwinError, RWarning, r, settings
from rtwin.rcode import documents

pytestmark = pytest.mark.skipif(os.environ.get("RTWIN_R", "managed") != "managed", reason="it needs knitr")

EVERY_WAY = """\
    ---
    title: A title
    params:
      rate: 0.5
      n: {label: Rows, value: 3}
      regions: [north, "so\\"uth"]
      day: 2020-02-29
      next_year: !r 2020 + 1
      refit: no
    ---
    ```{r setup, include=FALSE, fig.cap="a, eval=FALSE"}
    ran <- "setup"; run <- function(label) ran <<- c(ran, label)
    dir.create("sub"); setwd("sub")
    ```
    ```{r off, eval=FALSE}
    this is not R
    ```
    ```{r}
    #| label: off too
    #| eval: false
    run("never")
    ```
    ```{r, eval = params$refit}
    run("never")
    ```
    ```{r}
    #| eval: !expr params$n > 1
    run("computed")
    ```
    ```{python}
    run = "not R"
    ```
    ```r
    run("shown only")
    ```
    - In a list, after `r run("inline")` and `r nothing`:

        ```{R listed}
        run(if (dir.exists("sub")) "back at the start")
        ```
    ```{r some, eval=-2}
    run("first")
    run("never")
    run("third")
    ```
    ```{r expected, error=TRUE}
    stop("on purpose")
    run("after the error")
    ```
    ```{r shown, eval=F}
    run("borrowed")
    ```
    ```{r again, ref.label="shown"}
    ```
    ````{r child="parts/child.Rmd"}
    ````
    ```{r last}
    for (i in 1:2) {
      <<shown>>
    }
    ```
"""
RAN = ["setup", "computed", "inline", "back at the start", "first", "third", "after the error", "borrowed"]


@pytest.fixture
def document(project):
    project.write("parts/child.Rmd", "```{r}\nrun('child')\n```")
    return project.write("a.Rmd", EVERY_WAY)


def test_the_chunks_that_knitr_would_run(document):
    left = r.script(document)
    assert list(left["ran"]) == [*RAN, "child", "borrowed", "borrowed"]
    params = left["params"] | {"regions": list(left["params"]["regions"])}
    assert params == {
        "rate": 0.5,
        "n": 3,
        "regions": ["north", 'so"uth'],
        "day": "2020-02-29",
        "next_year": 2021,
        "refit": False,
    }


def test_until_skip_and_other_params(document):
    left = r.script(document, until="some", skip=["listed"], inputs={"params": {"n": 0}})
    assert list(left["ran"]) == ["setup", "inline", "first", "third"]
    assert left["params"]["rate"] == 0.5


def test_the_r_text_keeps_each_line_in_its_place(document):
    lines = documents.r_text(document, settings.current(), until="listed").split("\n")
    whole = document.read_text().split("\n")
    assert len(lines) == len(whole)
    assert [number for number, line in enumerate(lines, start=1) if line] == [12, 13, 24, 28, 36, 39]
    assert all(line == whole[at].strip() for at, line in enumerate(lines) if line and at != 35)
    assert lines[35] == 'run("inline"); nothing'


@pytest.mark.parametrize(
    ("chunk", "message"),
    [
        ("```{r}\n\nf('a')\n```", r"R stopped at a.qmd:4.*\n  reached from a.qmd:9"),
        ("```{r}\n#| error: false\nx <- (1\ny\n```", r"a.qmd:10:1: unexpected symbol"),
        ("```{r, eval=absent}\n1\n```", r"at a.qmd:7.*'absent' not found"),
        ("```{r}\nquit()\n```\n```{r}\n1\n```", "at a.qmd:8, and so did not finish"),
        ("```{r, error=TRUE}\nreadline()\n```", "asked for input at a.qmd:8"),
    ],
)
def test_a_failed_chunk_is_an_error_at_the_documents_line(project, chunk, message):
    project.write(
        "a.qmd", f"Text.\n\n```{{r}}\nf <- function(x) {{ x / 2 }}\n```\n\n{chunk}".replace("\n", "\r\n")
    )
    with pytest.raises(RError, match=message):
        r.script("a.qmd")


def test_quartos_header_sets_the_default_and_its_includes_run(project):
    project.write("_part.qmd", "```{r}\n#| eval: true\nwarning('here'); y <- 2\n```")
    project.write(
        "a.qmd", "---\nexecute:\n  eval: false\n---\n```{r}\nx <- 1\n```\n{{< include _part.qmd >}}"
    )
    with pytest.warns(RWarning, match="_part.qmd:3: here"):
        assert dict(r.script("a.qmd")) == {"y": 2}


def test_a_quarto_projects_options_hold_for_its_documents(project):
    project.write("_quarto.yml", "execute:\n  eval: false\n  error: false")
    project.write("posts/_metadata.yml", "execute:\n  error: true")
    project.write("posts/a.qmd", "```{r}\nx <- 1\n```\n```{r, eval=TRUE}\nstop('no'); y <- 2\n```")
    assert dict(r.script("posts/a.qmd")) == {"y": 2}


def test_what_a_document_asks_of_knitr_itself(project):
    project.write("parts.R", "## ---- one\nrun('one')\n## ---- two\nrun('two')\n")
    chunks = {
        "": "ran <- NULL; run <- function(label) ran <<- c(ran, label); knitr::read_chunk('parts.R')",
        "one": "",
        "ref.label=c('two', 'one')": "",
        "inner": "<<two>>\nknitr::opts_template$set(off = list(eval = FALSE))",
        "opts.label='off'": "run('never')",
        "end": "knitr::knit_exit(); run('last')",
        "after": "run('never')",
    }
    project.write("a.Rmd", "".join(f"```{{r {head}}}\n{code}\n```\n" for head, code in chunks.items()))
    assert list(r.script("a.Rmd")["ran"]) == ["one", "two", "one", "two", "last"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.Rmd", {"until": "steup"}, "no chunk labelled 'steup'. Its labels are: setup, off, off too"),
        ("a.Rmd", {"skip": "none"}, "no chunk labelled 'none'"),
        ("a.R", {"until": "setup"}, "a.R has none"),
        ("prose.Rmd", {}, "holds no R chunk"),
        ("loop.Rmd", {}, "includes itself"),
    ],
)
def test_what_cannot_run_is_refused(project, document, name, options, message):
    project.write("a.R", "1")
    project.write("prose.Rmd", "```r\n1\n```")
    project.write("loop.Rmd", "```{r child='loop.Rmd'}\n```")
    with pytest.raises(RtwinError, match=message):
        r.script(name, **options)


def chunk(code, options=""):
    return f"```{{r{options}}}\n{code}\n```\n"


def test_what_only_knitr_knows(project):
    project.write("kid.Rmd", chunk("run('child'); warning('here')"))
    header = "---\ntitle: Sales\noutput: pdf_document\nparams:\n  a: 2023_01\n  more: false\n---\n"
    chunks = [
        chunk("ran <- params$a; run <- function(label) ran <<- c(ran, label)", ", cache=TRUE"),
        chunk("", ", child='kid.Rmd', eval=params$more"),
        chunk("", ", child=paste0('k', 'id.Rmd')"),
        chunk("run('reused')", " a, eval=FALSE"),
        chunk("# again", ", ref.label='a'"),
        chunk("knitr::opts_hooks$set(slow = function(o) { o$eval <- FALSE; o })"),
        chunk("run('never')", ", slow=TRUE"),
        chunk("run('never')", ", eval=knitr::is_html_output()"),
        chunk("run('pdf')", ", eval=knitr::is_latex_output()"),
        chunk("run(format(pi))", ", R.options=list(digits=3)"),
        chunk("run(format(pi)); run(knitr::current_input())"),
        chunk("f <- function(v) knitr::knit_child(text = '`r run(v)`', envir = environment()); f('local')"),
        "```{cat, engine.opts=list(file='made.txt')}\nby cat\n```\n",
        chunk("run(readLines('made.txt', warn = FALSE))"),
        "Over two lines: `r run(\n'inline')`.",
    ]
    project.write("a.Rmd", header + "".join(chunks))
    with pytest.warns(RWarning, match="^kid.Rmd:2: here"):
        ran = " ".join(r.script("a.Rmd")["ran"])
    assert ran == "2023_01 child reused pdf 3.14 3.141593 a.Rmd local by cat inline"


def test_text_that_the_code_has_knitr_make(project):
    project.write("other.Rmd", chunk("cat(1 + 1)"))
    code = "knitr::knit('other.Rmd'); two <- readLines('other.md')"
    code += "; three <- knitr::knit_child(text = '`r 1 + 2`')"
    project.write("a.Rmd", chunk(code))
    left = r.script("a.Rmd")
    assert ("## 2" in list(left["two"]), left["three"].strip()) == (True, "3")


def test_a_child_is_beside_its_parent_wherever_r_starts(project):
    project.write("docs/kid.Rmd", chunk("n <- scan('n.txt')"))
    project.write("docs/a.Rmd", chunk("", ", child='kid.Rmd'"))
    project.write("n.txt", "7\n")
    assert r.script("docs/a.Rmd", cwd=".")["n"] == 7


def test_an_error_in_a_chunk_that_is_not_included_stops_the_document(project):
    project.write("a.Rmd", chunk("stop('no')", ", error=TRUE, include=FALSE"))
    with pytest.raises(RError, match=r"a\.Rmd:2: no"):
        r.script("a.Rmd")


def test_repeated_and_reused_code_keeps_its_own_line(project):
    warns = "warning('w')"
    text = chunk(warns, ", eval=FALSE") + chunk(warns) + chunk("warning('a')", " a, eval=FALSE")
    project.write("a.Rmd", text + chunk('s <- "one\n<<a>>\ntwo"') + chunk("<<a>>\nwarning('b')"))
    with pytest.warns(RWarning) as caught:
        assert r.script("a.Rmd")["s"] == "one\nwarning('a')\ntwo"
    assert [str(one.message) for one in caught] == ["a.Rmd:5: w", "a.Rmd:8: a", "a.Rmd:17: b"]


def test_each_chunk_draws_on_its_own_device(project, calls):
    project.write("a.Rmd", chunk("par(mfrow = 1:2); plot(1)") + chunk("layout <- par('mfrow'); plot(2)"))
    assert list(r.script("a.Rmd")["layout"]) == [1, 1]
    assert len(calls[-1].figures) == 2


def test_where_quarto_finds_includes_and_starts(project):
    project.write("_quarto.yml", "project:\n  execute-dir: project")
    project.write("n.txt", "7\n")
    project.write(
        "_top.qmd", chunk("top <- scan('n.txt'); root <- dir(Sys.getenv('QUARTO_PROJECT_DIR'), 'txt')")
    )
    project.write("posts/parts/_outer.qmd", "{{< include parts/_inner.qmd >}}")
    project.write("posts/parts/_inner.qmd", "`{r} inner <- top + 1`")
    project.write("posts/a.qmd", "{{< include /_top.qmd >}}\n\n{{< include parts/_outer.qmd >}}\n")
    assert dict(r.script("posts/a.qmd")) == {"top": 7, "root": "n.txt", "inner": 8}


@pytest.mark.parametrize("use", ["py$x", "read.csv('x.csv')"])
def test_r_that_needs_a_python_chunk_is_refused(project, use):
    project.write("x.csv", "stale\n1\n")
    project.write("a.Rmd", "```{python}\nx.to_csv('x.csv')\n```\n" + chunk(use))
    with pytest.raises(RtwinError, match=r"a\.Rmd:4 uses what a Python chunk makes"):
        r.script("a.Rmd")


def test_r_in_a_notebook(project):
    cells = [
        {"cell_type": "code", "source": ["x <- 1\n", "x <- x + 1"]},
        {"cell_type": "markdown", "source": "x <- 0"},
        {"cell_type": "code", "source": "x <- 0", "metadata": {"tags": ["skip-execution"]}},
    ]
    project.write("a.ipynb", json.dumps({"metadata": {"kernelspec": {"language": "R"}}, "cells": cells}))
    assert r.script("a.ipynb")["x"] == 2


def test_a_recording_from_before_knitr_ran_documents_still_replays():
    """Never record it again."""
    folder = Path(__file__).with_name("format_2_document")
    settings.activate(settings.load(folder, mode="replay", recordings="recordings", r="/no/such/R"))
    assert r.script("report.qmd", skip=["publish"])["x"] == 70
