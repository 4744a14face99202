"""A failing check, explained by reruns of real R."""

import runpy
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from rtwin import check, compare, dataset, progress, r, settings
from rtwin.calls.requests import Requests
from rtwin.diagnose import explain
from rtwin.results import journal

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("configure")]

LEGACY = Path(__file__).parents[1] / "cases" / "legacy"
X = np.array([2.53, 7.19, 4.02, 9.37, 1.28, 6.61, 4.44, 12.85, 3.76, 8.9])


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """Reruns are asked for, in an empty project. Failures made on purpose stay out of this run's report."""
    monkeypatch.setattr(journal, "_open", [])

    def in_force(**changes):
        changed = replace(settings.current(), root=tmp_path, **{"explain": True, **changes})
        monkeypatch.setattr(settings, "_active", changed)

    in_force()
    return in_force


def failure(in_r, in_python, **options):
    with pytest.raises(AssertionError) as raised:
        check(in_r, in_python, **options)
    return " ".join(str(raised.value).split())


@pytest.mark.parametrize(
    ("code", "in_python", "said"),
    [
        (
            "x / sd(x)",
            X / X.std(),
            "Cause: if R used sd() dividing by n, it would match Python in all 10 values. "
            "numpy divides by n, and R by n - 1. Fix: in Python, pass `ddof=1`.",
        ),
        (
            "quantile(x, 1:3 / 7, names = FALSE)",
            np.quantile(X, np.r_[1:4] / 7, method="weibull"),
            "(type = 6)",
        ),
        (
            "c(dist(matrix(x[1:6], 3)))",
            [np.abs(X[[a, a + 3]] - X[[b, b + 3]]).sum() for a, b in ((0, 1), (0, 2), (1, 2))],
            'dist(method = "manhattan")',
        ),
        ("cumsum(x * (x >= 4.02))", np.cumsum(X * (X > 4.02)), "with > in place of >= in x >= 4.02"),
        ("exp(-0.2 * x)", np.exp(-0.1 * X), "with 0.1 in place of 0.2"),
        ("t.test(x)$conf.int[1:2]", stats.ttest_1samp(X, 0).confidence_interval(0.9), "conf.level = 0.9)"),
        (
            "sum(x[order(c('b', 'A', 'a', 'B', 'C'))] * sqrt(1:5))",
            X[[1, 3, 4, 2, 0]] @ np.sqrt(np.r_[1:6]),
            "radix",
        ),
        ("tapply(x, rep(c('a', 'B'), 5), sum)[[1]] * pi", X[1::2].sum() * np.pi, "sorted by code point"),
        (
            "(x - median(x)) / mad(x)",
            (X - X.mean()) / stats.median_abs_deviation(X),
            "mad(constant = 1) and mean()",
        ),
        ("pbinom(0:9, 9, 0.3)", stats.binom.cdf(np.r_[:10], 9, 0.7), "with 0.7 in place of 0.3"),
        ("cos(x * pi / 180)", np.cos(X), "with x in place of x * pi/180"),
        ("uniroot(function(v) v^3 - 5, c(0, 9))$root", np.cbrt(5), "uniroot(tol = 1e-12"),
        (
            "t.test(x[1:5], x[6:10], paired = TRUE)$p.value",
            stats.ttest_ind(X[:5], X[5:]).pvalue,
            "t.test(var.equal = TRUE)",
        ),
        (
            "library(data.table); d <- data.table(x, g = 1:2); d[, z := x - mean(x), by = g]; d$z",
            X - X.mean(),
            "by = g left out",
        ),
    ],
    ids=[
        "lookalike",
        "number",
        "word",
        "edit",
        "half",
        "default",
        "few",
        "option",
        "pair",
        "complement",
        "chain",
        "solver",
        "switch",
        "by",
    ],
)
def test_a_change_gives_pythons_answer(code, in_python, said):
    text = failure(r(code, x=X), in_python)
    assert "Cause: if R " in text
    assert said in text


def test_a_rerun_overrules_a_ratio_that_only_looks_like_ddof():
    text = failure(r("x / 365.25", x=X), X / 365)
    assert "with 365 in place of 365.25" in text
    assert "ddof" not in text


def test_a_count_may_be_zero():
    smoothed = sm.nonparametric.lowess(X, np.arange(10), it=0)[:, 1]
    assert "lowess(iter = 0)" in failure(r("lowess(x)$y", x=X), smoothed)


def test_a_solver_that_explains_most_of_a_gap_is_noted():
    code = "f <- function(v, tol = 1e-4) v * (1 + tol); f(x)"
    text = failure(r(code, x=X), X * (1 + np.linspace(1e-5, 3e-5, 10)))
    assert "Cause:" not in text
    assert "most of the gap goes with f(tol = 1e-12)" in text


def test_the_closest_match_beats_one_that_is_only_within_a_loose_tolerance():
    d = dataset("stackloss")
    fit = sm.RLM(d["stack.loss"], sm.add_constant(d["Air.Flow"]), sm.robust.norms.TukeyBiweight()).fit()
    in_r = r("coef(MASS::rlm(stack.loss ~ Air.Flow, stackloss, acc = 1e-10, maxit = 100))")
    text = failure(in_r, fit.params.to_numpy(), rtol=1e-3)
    assert "used rlm(psi = MASS::psi.bisquare)" in text
    assert "MM" not in text


def test_a_model_and_a_part_of_a_result():
    cars = dataset("mtcars")
    assert "the term hp left out" in failure(r("lm(mpg ~ wt + hp, mtcars)"), smf.ols("mpg ~ wt", cars).fit())
    in_r = r("list(a = data.frame(id = 1:10, z = c(scale(x))))", x=X)["a"].set_index("id")["z"]
    assert "scale() dividing by n" in failure(in_r, pd.Series(stats.zscore(X), range(1, 11)))


def test_several_causes_in_a_script_and_nothing_left_behind(tmp_path):
    port = runpy.run_path(str(LEGACY / "port.py"))
    in_r, in_python = (
        r.script(LEGACY / "analysis.R")["d"],
        port["clean"]({"rounding", "iso_week", "scale_ddof"}),
    )
    with journal.listening() as entries:
        failure(in_r, in_python, key="policy_id")
    (entry,) = entries
    found = {hint.field: hint.text for hint in entry.comparison.hints if hint.cause == "rerun"}
    assert found.keys() == {"week", "gross", "value_z"}
    assert "format() giving the ISO week at " in found["week"]
    assert "analysis.R:11, " in found["gross"]
    assert (entry.notes, list(tmp_path.iterdir())) == ((), [])


def test_a_value_within_a_document_with_its_own_function(tmp_path):
    (tmp_path / "tools.R").write_text("library(dplyr)\nspread <- function(v) {\n  v / sd(v)\n}\n")
    (tmp_path / "a.Rmd").write_text(
        "Prose\n```{r}\nsource('tools.R')\n```\n```{r, eval=FALSE}\nstop()\n```\n"
        "```{r}\nd <- women %>%\n  mutate(z = spread(height))\nd <- NULL\n```\n"
    )
    women = dataset("women")
    ported = women.assign(z=women.height / women.height.std(ddof=0))
    path = tmp_path / "a.Rmd"
    found = explain.script(
        Requests().for_script(path, {}), file=path, line=10, value="d", judge=lambda d: compare(d, ported)
    )
    assert "used sd() dividing by n at tools.R:3," in found.hints[0].text


def test_data_table_and_draws_in_between():
    code = """library(data.table); set.seed(1); unused <- runif(3)
        d <- data.table(x = x, u = runif(10)); d[, x := x * u]; d[, x := x / sd(x)]; d$x"""
    product = X * r("set.seed(1); runif(13)[-(1:3)]").to_numpy()
    assert "sd() dividing by n" in failure(r(code, x=X), product / product.std())


def test_no_cause_is_made_up():
    rng = np.random.default_rng(0)
    assert "No cause was found. R was rerun with" in failure(r("x * 1.5", x=X), rng.normal(size=10))
    # One count can be met in many ways, and one number by any factor.
    for code, in_python in (("sum(x > 4)", 6), ("x[[1]] * 2.2", 13.771346)):
        assert "Cause:" not in failure(r(code, x=X), in_python)
    assert "Cause:" not in failure(r("x[[1]] + 7", x=X), 10.5, rtol=0.01)
    assert "this may be chance" in failure(r("which.max(x)", x=X), X.argmax())


def test_commands_and_writes_are_not_repeated(tmp_path, configure):
    configure(writable=(tmp_path,))
    log, note = tmp_path / "log", "cat('ran\\n', file = log, append = TRUE)"
    append = """paste0('cat(1, file = "', log, '", append = TRUE)')"""
    command = f"system2(file.path(R.home('bin'), 'Rscript'), c('-e', shQuote({append})))"
    given = {"x": X, "log": log.as_posix()}
    assert "dividing by n" in failure(r(f"{note}; {command}; x / sd(x)", **given), X / X.std())
    assert "not rerun" in failure(r(f"f <- function() {{ {note}; x / sd(x) }}; f()", **given), X / X.std())
    text = failure(r(f"status <- try({command})\nstatus + x / sd(x)", **given), X / X.std())
    assert "R was not rerun. <code>:1 opens a connection or runs a command" in text
    assert log.read_text() == "ran\n1ran\n1"


def test_a_server_is_not_asked_again():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"x\n1.5\n2.5\n7\n")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        code = "Sys.setenv(no_proxy = '127.0.0.1')\nsd(read.csv(address)$x)"
        text = failure(r(code, address=f"http://127.0.0.1:{server.server_port}/x.csv"), np.std([1.5, 2.5, 7]))
        server.shutdown()
    assert "R was not rerun. <code>:2 opens a connection" in text
    assert asked == ["/x.csv"]


def test_a_database_is_not_asked_again():
    code = "dbConnect <- function() x\nrows <- dbConnect()\nrows / sd(rows)"
    assert "R was not rerun. <code>:2 opens a connection" in failure(r(code, x=X), X / X.std())


@pytest.mark.filterwarnings("ignore::rtwin.RWarning")
def test_what_cannot_be_run_again_says_why():
    assert "no seed set" in failure(r("rnorm(3)"), [0.1, 0.2, 0.3])
    assert "is not the result of an R call" in failure(r("sqrt(x)", x=X) * 3, X)
    changed = r("data.frame(z = x / sd(x))", x=X)
    changed["z"] += 1
    assert "does not give the value that was checked" in failure(changed, {"z": X / X.std()})


def test_the_time_limit_and_progress(configure, monkeypatch, capsys):
    configure(explain_seconds=1.5)
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0.1)
    assert "the limit of 1.5 s" in failure(r("{ Sys.sleep(0.3); x } * 1.5", x=X), X[::-1])
    assert "rerunning R to find the cause" in capsys.readouterr().err


def test_a_cause_is_found_though_it_would_change_rs_labels():
    bands = pd.cut(X.round(), [0, 4, 7, 20], right=False, labels=["(0,4]", "(4,7]", "(7,20]"])
    assert "cut() with right = FALSE" in failure(r("cut(x, c(0, 4, 7, 20))", x=X.round()), bands)


def test_a_change_that_kills_r_is_passed_over():
    code = """f <- function(v, safe = TRUE, n = FALSE) {
        if (!safe) tools::pskill(Sys.getpid(), 9L)
        v / (9 + n)
    }; f(x)"""
    assert "f(n = TRUE)" in failure(r(code, x=X), X / 10)


def test_only_when_asked(configure, monkeypatch):
    configure(explain=False)
    monkeypatch.setenv("PYTEST_CURRENT_TEST", "tests/test_a.py::test_b[two words] (call)")
    text = failure(r("sd(x)", x=X), X.std())
    assert "Cause:" not in text
    assert text.replace('"', "'").endswith("pytest --rtwin-explain 'tests/test_a.py::test_b[two words]'")


def test_confidential_shows_the_change_and_no_data(configure):
    configure(confidential=True)
    assert "used sd() dividing by n, it would match" in failure(r("x / sd(x)", x=X), X / X.std())
    text = failure(r("exp(-0.2 * x)", x=X), np.exp(-0.1 * X))
    assert "with <withheld> in place of" in text
    assert "0.1 " not in text


@pytest.mark.filterwarnings("ignore")
def test_some_of_the_scored_mismatches(capsys):
    scorer = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "explain.py"))
    scorer["score"]("second", ["iqr_type", "boxplot_hinges", "seasonal_difference", "ordered_contrasts"])
    assert "4 of 4 named" in capsys.readouterr().out
