"""The recorders follow the project's own code, and change nothing that it does."""

import datetime

import pytest

from rtwin.diagnose.trace import log

STEP_IN_R = (
    "#' @export\nscaled <- function(x) {\n  y <- x * 1.5\n  cat('largest:', max(y), '\\n')\n  sum(y)\n}\n"
)
STEP_IN_PYTHON = (
    "def scaled(x):\n    y = [one * 1.25 for one in x]\n    print('largest', 30)\n    return sum(y)\n"
)
NUMBERS = "x <- c(1.5, 2.5, 4, 9, 7.5, 20)\n", "x = [1.5, 2.5, 4, 9, 7.5, 20]\n"


@pytest.fixture
def steps(write):
    write(STEP_IN_R, "project/R/steps.R")
    write(STEP_IN_PYTHON, "project/steps.py")


@pytest.mark.parametrize(
    "loading",
    [
        'source("R/steps.R", keep.source = FALSE)',
        'sys.source("R/steps.R", globalenv())',
        'eval(parse("R/steps.R"))',
        # as box does, from a package's own code
        'evalq(eval(parse("R/steps.R"), globalenv()), new.env(parent = asNamespace("stats")))\n'
        "walk <- function(x) if (is.call(x)) lapply(as.list(x), walk) else stopifnot(!is.environment(x))\n"
        "invisible(walk(body(scaled)))",
        'import::here("R/steps.R", scaled)',
    ],
)
def test_code_is_followed_however_it_is_loaded(trace, steps, loading):
    checks = trace(
        f"{loading}\n{NUMBERS[0]}total <- scaled(x)",
        f"from steps import scaled\n{NUMBERS[1]}total = scaled(x)",
    )
    assert checks["R/steps.R:4"].passed
    assert [(one.file, one.line) for one in checks["total"].trace.candidates[0]] == [
        ("R/steps.R", 3),
        ("steps.py", 2),
    ]
    assert "could not see" not in str(checks.overview.lines)


def test_code_that_cannot_be_followed_is_named(trace, steps):
    checks = trace(
        f'eval(parse(text = readLines("R/steps.R")))\n{NUMBERS[0]}total <- scaled(x)',
        f"exec(open('steps.py').read())\n{NUMBERS[1]}total = scaled(x)",
    )
    assert [line.split()[5] for line in checks.overview.lines[:2]] == ["R/steps.R,", "steps.py,"]


def test_a_function_can_still_be_sent_to_another_process(trace):
    pytest.importorskip("cloudpickle")
    python_code = """import cloudpickle, subprocess, sys
def half(v):
    print("half of", v)
    result = v / 2
    return result
child = "import pickle, sys; sys.exit(int(pickle.load(sys.stdin.buffer)(14)))"
total = subprocess.run([sys.executable, "-c", child], input=cloudpickle.dumps(half)).returncode
"""
    assert trace("total <- 3 + 4", python_code)["total"].passed


def test_printing_works_as_without_the_recorder(run):
    r_code = """
    print.money <- function(x, ...) cat("$", format(unclass(x), nsmall = 2), "\\n")
    text <- capture.output(print(structure(2.5, class = "money")), cat(1, 2, sep = "-"), writeLines("a"))
    said <- tryCatch(message("b", 1), message = conditionMessage)
    named <- function(x) deparse(substitute(x))
    parsed <- deparse(parse(text = "1 + 2")[[1]])
    writeLines(c(text, trimws(said), named(print(1)), parsed, sys.nframe()), "a.txt")
    """
    python_code = "print('$ 2.50 ', '1-2a', 'b1', 'print(1)', '1 + 2', 0, sep='\\n', file=open('a.txt', 'w'))"
    assert run(r_code, python_code)["a.txt"].passed


def test_a_time_with_no_zone_is_stored_as_utc():
    [table] = log.tables_of([datetime.datetime(1970, 1, 2), None])
    assert table["columns"][0][1].cells()[0] == 86400
