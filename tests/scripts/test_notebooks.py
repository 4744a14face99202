"""A port that is a Jupyter notebook, or the Python chunks of a document."""

import json

import pytest

from rtwin import RtwinError
from rtwin.rcode import notebooks

IN_R = "write.csv(data.frame(x = 3), 'a.csv', row.names = FALSE)"
WRITE = "open('a.csv', 'w').write(f'x\\n{x}\\n')"


def notebook(*cells, language="python"):
    cells = [one if isinstance(one, dict) else {"cell_type": "code", "source": one} for one in cells]
    return json.dumps({"metadata": {"kernelspec": {"language": language}}, "cells": cells})


def chunk(code, head="python"):
    return f"```{{{head}}}\n{code}\n```\n"


def test_a_notebook_runs_as_under_ipython(run):
    port = notebook(
        "%matplotlib inline\n!pip install -q 'pandas>=2' > /dev/null\nwhy = '''\nWhy?\n'''\nlen?",
        "pip install pandas",
        "!python -m pip install a 2>&1 | tail -1 && conda install b",
        {"cell_type": "code", "source": "raise SystemExit(1)", "metadata": {"tags": ["skip-execution"]}},
        "\n%%time\nname = 'one.txt'\n!echo 1 | tee {name}\nlines = !cat $name",
        "%%writefile two.txt\n2",
        "%%bash\nmkdir sub && mv one.txt two.txt sub",
        "%cd sub\ntwo = %time int(open('two.txt').read())\n!rm *.txt\n%cd ..\n%env LEVEL=0",
        "import asyncio, os\nawait asyncio.sleep(0)\nassert why == '\\nWhy?\\n'",
        f"x = int(lines[0]) + two + int(os.environ['LEVEL'])\n{WRITE}",
    )
    checks = run(notebook(IN_R, language="R"), port, scripts=("project/r.ipynb", "project/p.ipynb"))
    assert [(name, check.passed) for name, check in checks.items()] == [("a.csv", True)]


def test_a_shell_line_changes_the_result_or_stops_the_port(run, tmp_path):
    def with_line(line):
        return run(IN_R, notebook("x = 3", WRITE, line), scripts=("project/a.R", "project/p.ipynb"))

    assert not with_line("!echo 5 | tee -a a.csv")["a.csv"].passed
    [failed] = with_line("!no-such-program run x.py").values()
    assert "could not start this command" in failed.error


def test_python_in_a_document(run, write):
    write(chunk("x += 1"), "project/_part.qmd")
    text = (
        chunk(IN_R, "r") + chunk("x = 2") + chunk("#| eval: false\nx = 0") + chunk("x = 0", "python, eval=F")
    )
    text += "{{< include _part.qmd >}}\n" + chunk(WRITE)
    assert run(text, text, scripts=("project/a.qmd", "project/a.qmd"))["a.csv"].passed


def test_inline_code_is_a_result_except_in_the_header(run):
    text = '---\ndate: "`r Sys.Date()`"\n---\n' + chunk("x <- c(1.5, 4)", "r") + chunk("x = [1.5, 4]")
    text += "Least: `{r} min(x)` and `{python} min(x)`.\nMost: `r max(x)` and `{python} sum(x)`.\n"
    checks = run(text, text, scripts=("project/a.qmd", "project/a.qmd"))
    assert {name: check.passed for name, check in checks.items()} == {
        "x": True,
        "a.qmd:10": True,
        "a.qmd:11": False,
    }


def test_lines_stay_in_place_and_only_shown_values_count(write, configure):
    configure()
    cells = (
        "\n%%time\n1\n2",
        {"cell_type": "markdown", "source": ""},
        "!ls \\\n -l\n3;",
        "%pylab inline\n(4,\n5)",
    )
    file = write(notebook(*cells), "p.ipynb")
    lines = notebooks.code_of(file).split("\n")
    assert (lines[3], lines[8], notebooks.cell_at(file, 9)) == ("2", "(4,", 4)
    assert "from numpy import *" in lines[7]
    assert notebooks.displayed_lines(file) == {4, 9}
    document = write("Text.\n" + chunk("1\n2"), "p.qmd")
    assert (notebooks.code_of(document), notebooks.displayed_lines(document)) == ("\n\n1\n2\n", {4})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.ipynb", notebook("x = 1", "%uv run x.py"), "Cell 2 of p.ipynb uses %uv"),
        ("p.ipynb", notebook("!pip install a && python b.py"), "installs packages and runs other"),
        ("p.ipynb", notebook("%%sql\nselect 1"), "uses %%sql"),
        ("p.ipynb", notebook("1", language="R"), "is a notebook in R"),
        ("p.Rmd", chunk("1", "r"), "holds no Python chunk"),
        ("p.Rmd", chunk("1", "python, eval=params$more"), "p.Rmd:1 uses an option eval"),
        ("p.Rmd", chunk("knitr::opts_chunk$set(eval = FALSE)", "r") + chunk("1"), "decides which chunks run"),
        ("p.qmd", chunk("#| file: other.py"), "uses the option file"),
        ("p.qmd", chunk("touch a", "bash") + chunk("1"), "uses the engine bash"),
    ],
    ids=range(9),
)
def test_what_is_not_followed_is_an_error(write, configure, name, text, message):
    configure()
    with pytest.raises(RtwinError, match=message):
        notebooks.code_of(write(text, name))
