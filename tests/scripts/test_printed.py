"""Scripts whose results are printed, or left in variables."""

import shlex

import pytest

from rtwin import cli

pytestmark = pytest.mark.slow

CSV = (
    "id,g,w,x,z,y\n101,a,1,1.5,7,3.1\n102,b,3,2.5,2,9.7\n105,a,4,4,5,8.2\n"
    "109,c,3,9,1,30.4\n110,b,2,7.5,8,12.9\n120,a,4,20,3,55.5\n"
)
SMF = "import statsmodels.formula.api as smf\n"
# Ports that need only the standard library start far sooner.
X_IN_R = "x <- c(1.5, 2.5, 4, 9, 7.5, 20)\n"
X_IN_PYTHON = "from statistics import *; x = [1.5, 2.5, 4, 9, 7.5, 20]\n"


def verdicts(checks):
    """Of all but the inputs, which agree."""
    found = {
        name: "agrees" if check.passed else "differs" if check.comparison is not None else check.no_verdict
        for name, check in checks.items()
    }
    return {name: verdict for name, verdict in found.items() if (name, verdict) not in _AGREEING_INPUTS}


_AGREEING_INPUTS = {("d", "agrees"), ("x", "agrees")}


@pytest.fixture
def with_table(run, write):
    def checks(in_r, in_python, command=run, **options):
        write(CSV, "project/d.csv")
        start = 'import pandas as pd; d = pd.read_csv("d.csv")\n'
        return command(f'd <- read.csv("d.csv")\n{in_r}\n', f"{start}{in_python}\n", **options)

    return checks


@pytest.fixture
def with_numbers(run):
    return lambda in_r, in_python, **options: run(X_IN_R + in_r, X_IN_PYTHON + in_python, **options)


TABLES = {
    "one pipe from the file": (
        'res <- read.csv("d.csv") |> aggregate(x ~ g, data = _, median)\nn <- nrow(d)',
        'res = pd.read_csv("d.csv").groupby("g", as_index=False).x.mean()\nn = len(d)',
        {"res": "differs", "n": "agrees"},
    ),
    "a variable of the same name that is used later": (
        "agg <- aggregate(x ~ g, d, median)\nk <- nrow(agg)",
        'agg = d.groupby("g", as_index=False).x.mean()\nk = len(agg)',
        {"agg": "differs", "k": "agrees"},
    ),
    "a column that the port lacks": (
        "d$score <- d$x / sd(d$x)\nn <- sum(d$w > 2)",
        "n = (d.w > 2).sum()",
        {"d": "differs", "n": "agrees"},
    ),
    "the same under another name": (
        "d$score <- d$x / sd(d$x)\nn <- sum(d$w > 2)",
        "n = (d.w > 2).sum(); del d",
        {"d": "no partner", "n": "agrees"},
    ),
    "looking at the input": (
        "head(d)\nstr(d)\nsummary(d)\nnames(d)\nd\nlibrary(stats)\nmedian(d$x)",
        "print(d.head())\nd.info()\nprint(d.describe())\nd['helper'] = 1\nprint(d.x.median())",
        {"a.R:8": "agrees"},
    ),
    "tables in other layouts": (
        "tapply(d$x, d$g, mean)\nround(cor(d[c('x', 'y', 'z')]), 2)\nsummary(d$y)\n"
        "print(aggregate(y ~ g, d, sum))\nrange(d$y / 7)",
        "for g, part in d.groupby('g'): print(f'{g}: {part.x.mean():.2f}')\n"
        "print(f'Correlations:\\n{d[list(\"xyz\")].corr()}')\nprint(d.y.describe())\n"
        "print(d.groupby('g').y.sum().to_string())\nprint(d.y.min() / 7, d.y.max() / 7)",
        {f"a.R:{line}": "agrees" for line in range(2, 7)},
    ),
    "tables that differ": (
        "tapply(d$x, d$g, mean)\nprint(aggregate(y ~ g, d, sum))\ntable(d$w)",
        "print(d.groupby('g').x.median())\nprint(d[d.w > 1].groupby('g', as_index=False).y.sum())\n"
        "print(d.w.value_counts())",
        {"a.R:2": "differs", "a.R:3": "differs", "a.R:4": "agrees"},
    ),
    "groups under each other's labels": (
        "tapply(d$x, d$g, mean)",
        "for g, m in zip('bac', d.groupby('g').x.mean()): print(g, m)",
        {"a.R:2": "differs"},
    ),
    "more rows than R has": (
        "table(d$g[d$w < 3])\nsort(d$x)[1:3]",
        "print(d.g[d.w < 3].value_counts().reindex(list('abc'), fill_value=0))\nprint(sorted(d.x)[:4])",
        {"a.R:2": "differs", "a.R:3": "differs"},
    ),
    "a loop over more groups than R has": (
        "tapply(d$x[d$w != 3], d$g[d$w != 3], max)",
        "for g, top in d.groupby('g').x.max().items(): print(g, top)",
        {"a.R:2": "differs"},
    ),
    "the right number is in a table, but a wrong one is printed": (
        "sd(d$x)\nmedian(d$y)",
        "print(d.describe())\nprint(d.x.std(ddof=0))\nprint(d.y.mean())",
        {"a.R:2": "differs", "a.R:3": "no partner"},
    ),
    "models": (
        "summary(lm(y ~ x + z, d))\nfit <- lm(y ~ w, d)\nsummary(fit)$r.squared\n"
        "model <- lm(y ~ x, d)\nsummary(model)\ncoef(lm(y ~ z, d))\nswapped <- lm(y ~ x + w, d)",
        SMF + 'print(smf.ols("y ~ x + z", d).fit().summary())\nprint(smf.ols("y ~ w", d).fit().summary())\n'
        'model = smf.ols("y ~ x", d)\nres = model.fit(cov_type="HC0")\nprint(res.summary())\n'
        'print(smf.ols("y ~ z", d).fit().params)\n'
        'swapped = smf.ols("y ~ x + w", d.rename(columns={"x": "w", "w": "x"})).fit()',
        {"a.R:2": "agrees", "a.R:4": "agrees", "model": "differs", "a.R:7": "agrees", "swapped": "differs"},
    ),
    "a model that the port prints as a table, and half a p-value": (
        "summary(lm(y ~ x + log(z), d))\nt.test(d$x, d$y, alternative = 'less')\nt.test(d$z, d$w)\n"
        "out <- d[order(-d$y), ]",
        SMF + "import numpy as np; from scipy import stats\nfit = smf.ols('y ~ x + np.log(z)', d).fit()\n"
        "table = pd.DataFrame({'b': fit.params, 'se': fit.bse}).round(4)\nprint(table)\n"
        "for a, b in (d.x, d.y), (d.z, d.w):\n    res = stats.ttest_ind(a, b, equal_var=False)\n"
        "    print(f'p-value: {res.pvalue / 2:.4f}')\nranked = d.sort_values('y')[::-1]\n"
        "print(ranked.head(2))",
        {"a.R:2": "agrees", "a.R:3": "agrees", "a.R:4": "differs", "out": "agrees"},
    ),
    "right estimates, and then the summary of another model": (
        "fit <- lm(y ~ x + z, d)\ncoef(fit)\nsummary(fit)",
        SMF + "for b in smf.ols('y ~ x + z', d).fit().params: print(b)\n"
        "print(smf.ols('y ~ x + z - 1', d).fit().summary())",
        {"a.R:3": "agrees", "fit": "differs"},
    ),
    "a test's other numbers count, if the port prints them": (
        "t.test(d$x, d$y)\nt.test(d$x)\nt.test(d$z)",
        "from scipy import stats\nprint('Result:', *stats.ttest_ind(d.y, d.x, equal_var=False))\n"
        "print('p:', stats.ttest_1samp(d.x, 0)[1])\nprint('95% CI:', d.x.mean() - 1.96 * d.x.sem())\n"
        "print('Test statistic:', d.z.mean())\nprint('p:', stats.ttest_1samp(d.z, 0)[1])",
        dict.fromkeys(["a.R:2", "a.R:3", "a.R:4"], "differs"),
    ),
    "coefficients in another order, and one p-value for two tests": (
        "lm(y ~ x + z, d)\nt.test(d$x)\nt.test(d$z)",
        "import numpy as np\nb = np.linalg.lstsq(d[['z', 'x']].assign(c=1), d.y)[0]\n"
        "for name, one in zip(['z', 'x', 'Intercept'], b): print(name, one)\nprint('p-value', 0.25)",
        {"a.R:2": "agrees", "a.R:3": "no partner", "a.R:4": "no partner"},
    ),
    "a look at the input is not blamed, nor a name that is used again": (
        "subset(d, w > 2)\ncor(d[c('x', 'y', 'z')])\nv <- d$x / 7\nn <- length(v)",
        "print(d.head())\nprint(d[['x', 'y', 'z', 'w']])\nv = [0.5, 0.25]\nn = 6",
        {"a.R:2": "no partner", "a.R:3": "no partner", "v": "no partner", "n": "agrees"},
    ),
    "the top rows of a computed table": (
        "s <- d[order(-d$x), ]\nhead(s, 3)\nnrow(s)\nu <- d[order(d$y), ]\nhead(u, 2)\nhead(d, 2)",
        "t = d.sort_values('x')\nprint(t.head(3))\nprint(len(t))\nu = d.sort_values('y')",
        {"a.R:3": "differs", "a.R:4": "agrees", "u": "agrees"},
    ),
    "tests": (
        "t.test(d$x, d$y)\ncor.test(d$x, d$y)\nt.test(d$x, d$z)\nshapiro.test(d$y)$p.value",
        "from scipy import stats\nprint(stats.ttest_ind(d.x, d.y, equal_var=False))\n"
        "r, p = stats.pearsonr(d.x, d.y)\nprint(f'r = {r:.3f}, p = {p:.4f}')\n"
        "t, p = stats.ttest_ind(d.x, d.z)\nprint(f't = {t:.3f}, p-value = {p:.4f}')\n"
        "print(stats.shapiro(d.y))",
        {"a.R:2": "agrees", "a.R:3": "agrees", "a.R:4": "differs", "a.R:5": "agrees"},
    ),
}
NUMBERS = {
    "a result that the port lacks": (
        "s <- sd(x)\nm <- mean(x)",
        "m = mean(x)",
        {"s": "no partner", "m": "agrees"},
    ),
    "a printed result": (
        "m <- mean(x)\nprint(sd(x))",
        "m = mean(x)\nprint(pstdev(x))",
        {"m": "agrees", "a.R:3": "differs"},
    ),
    "a temporary that happens to fit": (
        "avg <- mean(x)\nsd(x)",
        "raw = mean(x)\nanswer = raw / 6\nstdev(x)",
        {"avg": "no partner", "a.R:3": "no partner"},
    ),
    "limits swapped, and printed in either order": (
        "lower <- mean(x) - sd(x)\nupper <- mean(x) + sd(x)",
        "lower_limit = mean(x) + stdev(x)\nupper_limit = mean(x) - stdev(x)\n"
        "print(upper_limit)\nprint(lower_limit)",
        {"lower": "no partner", "upper": "differs"},
    ),
    "labels swapped": (
        'cat("Mean:", mean(x), "SD:", sd(x), "\\n")',
        'print("sd", mean(x), "mean", stdev(x))',
        {"a.R:2": "differs"},
    ),
    "labelled lines in another order": (
        'cat("Mean:", mean(x), "\\n")\nmessage("Spread: ", round(sd(x), 3))\nmax(x) / 3',
        'print(max(x) / 3)\nprint(f"The spread is {stdev(x):.3f}.")\nprint("mean = %.2f" % mean(x))',
        {"a.R:2": "agrees", "a.R:3": "agrees", "a.R:4": "agrees"},
    ),
    "variables that the port prints, and extras": (
        "rate <- mean(x) / 480\nper_1000 <- rate * 1000\nodds <- rate / (1 - rate)\nshare <- max(x) / sum(x)",
        "rate = mean(x) / 480\nprint(rate * 1000)\nodds = rate / (1 - rate)\nmargin = 1.96 * rate**0.5\n"
        "print(f'Largest: {max(x) / sum(x):.1%} of 6 sites')",
        dict.fromkeys(["rate", "per_1000", "odds", "share"], "agrees"),
    ),
    "zeros that round() dropped are digits too": (
        'cat("a:", round(x[2], 3), "\\n")\nprint(paste("b:", x[2]))\nprint(sprintf("c: %.1f", x[2]))',
        'print("a:", 2.46)\nprint("b:", 2.46)\nprint("c:", 2.46)',
        {"a.R:2": "differs", "a.R:3": "differs", "a.R:4": "agrees"},
    ),
    "numbers in the code are not results": (
        'cat("Step 1 of 2\\n")\ncat(sprintf("95%% limit: %.2f\\n", mean(x)))\nprint("Done")',
        'print("Limit", round(mean(x), 4))',
        {"a.R:3": "agrees"},
    ),
    "functions and loops": (
        'show <- function(v) {\n  cat("half:", v / 2, "\\n")\n}\nfor (v in x[1:2]) show(v)\n'
        "invisible(lapply(x[3:4], print))\nfor (i in 1:50) print(i / 7)",
        "def main():\n    for v in x[:2]:\n        print('half', v / 2)\n    print(4); print(9.5)\n"
        "    for i in range(50):\n        print((i + 1) / 7)\nmain()",
        {
            "a.R:3#1": "agrees",
            "a.R:3#2": "agrees",
            "a.R:6#1": "agrees",
            "a.R:6#2": "differs",
            "a.R:7": "agrees",
        },
    ),
    "words that come from the data": (
        'top <- month.name[which.max(x)]\ncat("Best:", top, "with", max(x), "\\n")\n'
        'cat("Worst:", month.name[which.min(x)], "\\n")\n'
        'if (mean(x) > 7) print("significant") else print("no")',
        "from calendar import month_name\nprint('Best month', month_name[5], max(x))\n"
        "print('The worst is', month_name[1])\nprint('not significant')",
        {"a.R:3": "differs", "a.R:4": "agrees", "a.R:5": "no partner"},
    ),
    "words that a condition chooses, in braces": (
        'if (mean(x) > 7) {\n  cat("High\\n")\n} else {\n  cat("Low\\n")\n}\n'
        'if (TRUE) {\n  cat("Done\\n")\n}',
        "print('Low')",
        {"a.R:3": "no partner"},
    ),
    "a script that only draws what it computed": (
        "half <- x / 2\nm <- mean(half)\nplot(half, main = m)",
        "m = mean(x)",
        {"m": "differs"},
    ),
    "a long loop with one wrong line": (
        'for (i in 1:900) cat("i", i, "v", sqrt(i), "\\n")',
        'for i in range(1, 901): print(i, f"{(i + (i == 800)) ** 0.5:.4f}")',
        {"a.R:2": "differs"},
    ),
    "dates, constants and a loop's variable": (
        'n <- length(x); none <- NULL\nas.Date("2024-03-01") + n\ncat("Step", 2, "\\n")',
        "import datetime\nfor n in range(3): pass\nprint(datetime.date(2024, 3, 1 + len(x)))",
        {"a.R:3": "agrees"},
    ),
    "the code that made a variable tells whose partner it is": (
        "pnorm(x[1])\n1 - pchisq(x[3], 2)\nmean(x) + c(-1.96, 1.96)",
        "from math import erf, exp\nprint((1 + erf(x[0] / 2**0.5)) / 2)\nchisq = exp(-x[2] / 3)\n"
        "print('p:', chisq)\nprint('from', mean(x) - 1.96)\nprint('to', mean(x) + 2.96)",
        {"a.R:2": "agrees", "a.R:3": "differs", "a.R:4": "differs"},
    ),
    "a local variable with the name of a global one": (
        "m <- mean(x)\nf <- function(m) print(m)\nf(x / m)\nsummary(x / 2)\nx / 3\nrev(x / 3)",
        "m = mean(x)\nprint([v / 3 for v in x])\nfor k, v in dict(n=6, top=20).items(): print(k, v)",
        {"m": "agrees", "a.R:6": "agrees"} | dict.fromkeys(["a.R:3", "a.R:5", "a.R:7"], "no partner"),
    ),
    "one name for two kinds of value": (
        "a <- x * 2; n <- length(a)\nflag <- n > 3\ncat(flag + n)\ndput(min(x) / 7)",
        "a = 3.0; n = 6; flag = 0; print(7)",
        {"a": "no partner", "n": "agrees", "flag": "differs", "a.R:4": "agrees", "a.R:5": "no partner"},
    ),
    "a number that belongs to one test is not blamed on another": (
        "t.test(x, mu = 3)\nt.test(log(x), mu = 1)$p.value",
        "print('t:', (mean(x) - 3) / (stdev(x) / 6**0.5))\nprint('p-value: %.3f' % 0.17288)",
        {"a.R:2": "agrees", "a.R:3": "no partner"},
    ),
    "groups with other names": (
        "c(north = x[1] / 7, south = x[2] / 7)",
        "for at in 0, 1: print(chr(65 + at) * 3, x[at] / 7)",
        {"a.R:2": "no partner"},
    ),
    "unrelated values are not blamed": (
        "length(x)\nmean(x)",
        "print(mean(x))\nprint('R squared', 0.93)",
        {"a.R:2": "no partner", "a.R:3": "agrees"},
    ),
    "a variable is right, but what is printed of it is not": (
        "m <- mean(x)\nprint(m)",
        "m = mean(x)\nprint(m * 2)",
        {"m": "agrees", "a.R:3": "differs"},
    ),
    "the variables of main(), and logging": (
        "m <- mean(x)\ns <- sd(x)",
        "import logging\ndef main():\n    m = mean(x)\n    logging.warning('spread %.4f', stdev(x))\nmain()",
        {"m": "agrees", "s": "agrees"},
    ),
    "what a package prints, and what is captured": (
        "text <- capture.output(print(1 / 3))\nrm(text)\nwrite.table(sd(x))\n"
        "printCoefmat(cbind(x, 1, 2, 0.5))\n"
        "\nlibrary(Matrix)\nf <- function() { print(mean(x)); 1 }\ninvisible(f())",
        "print(mean(x))",
        {"a.R:4": "not understood", "a.R:5": "no partner", "a.R:8": "agrees"},
    ),
}


@pytest.mark.parametrize("case", TABLES)
def test_tables_and_models(with_table, case):
    *scripts, expected = TABLES[case]
    assert verdicts(with_table(*scripts)) == expected


@pytest.mark.parametrize("case", NUMBERS)
def test_numbers_and_text(with_numbers, case):
    *scripts, expected = NUMBERS[case]
    assert verdicts(with_numbers(*scripts)) == expected


def test_options_name_printed_results(with_numbers):
    scripts = "avg <- mean(x)\nprint(sd(x))\nprint(var(x))", "centre = mean(x)\nprint(pstdev(x))\nprint(0)"
    checks = with_numbers(*scripts, ignore=["a.R:4"], rename=["avg=centre"], rtol=["a.R:3:0.1"])
    assert (verdicts(checks), checks.excluded) == ({"avg": "agrees", "a.R:3": "agrees"}, ["a.R:4"])
    checks = with_numbers(*scripts, only=["a.R:4", "a.R:9"], rename=["a.R:4=a.py:3"])
    assert "R 46.3" in str(checks["a.R:4"].comparison)
    assert "Python 6.21" in str(checks["a.R:4"].comparison)
    assert "'a.R:9', which is in no result" in checks[None].error


def test_a_proposed_partner_works_as_it_is_printed(with_numbers, tmp_path, monkeypatch):
    checks = with_numbers(
        "avg <- mean(x)\nx[1] / 7\nx[2] / 7\nsd(x)", "centre = mean(x)\nprint(x[1] / 7, x[0] / 7)\nstdev(x)"
    )
    proposals = [proposal for check in checks.values() for proposal in check.proposals]
    assert [proposal.agrees for proposal in proposals] == [True] * 3
    assert proposals[0].flags == "--rename avg=centre"
    monkeypatch.chdir(tmp_path / "project")
    flags = shlex.split(" ".join(proposal.flags for proposal in proposals))
    assert cli.main(["run", "a.R", "a.py", *flags]) == 0


def test_files_are_the_results_unless_all_are_ignored(with_numbers):
    scripts = 'writeLines("ok", "log.txt")\nsd(x)', "open('log.txt', 'w').write('ok\\n')\nprint(pstdev(x))"
    assert verdicts(with_numbers(*scripts)) == {"log.txt": "agrees"}
    assert verdicts(with_numbers(*scripts, ignore=["log.txt"])) == {"a.R:3": "differs"}


def test_a_large_variable_is_compared_unless_its_script_wrote_files(with_numbers):
    in_r, in_python = "v <- 1:300000\nn <- length(v)", "v = list(range(300000))\nn = len(v)\n"
    assert verdicts(with_numbers(in_r, in_python)) == {"v": "differs", "n": "agrees"}
    checks = with_numbers(in_r, in_python + "open('v.txt', 'w').write('1')")
    assert verdicts(checks) == {"v": "not understood", "n": "agrees"}


def test_inputs_alone_are_nothing_to_compare(with_numbers):
    [check] = with_numbers('head(x)\ncat("Done\\n")', "print(x)").values()
    assert "Nothing to compare" in check.error


def test_printed_results_are_recorded_and_replayed(with_numbers, configure, monkeypatch, tmp_path):
    in_r = "sd(x)\nfit <- lm(x ~ 1)"
    configure(mode="record")
    assert with_numbers(in_r, "print(stdev(x))")["a.R:2"].passed
    [recording] = tmp_path.rglob("*.json")
    assert "kit.R" not in recording.read_text("utf-8")
    configure(mode="replay")
    monkeypatch.setenv("RTWIN_R", "no-r-here")
    assert verdicts(with_numbers(in_r, "print(pstdev(x))")) == {"a.R:2": "differs", "fit": "no partner"}


def test_a_recording_of_files_holds_no_variables(with_numbers, configure, tmp_path):
    configure(mode="record")
    assert with_numbers('writeLines("ok", "a.txt")', "open('a.txt', 'w').write('ok\\n')")["a.txt"].passed
    [recording] = tmp_path.rglob("*.json")
    assert '"values"' not in recording.read_text("utf-8")


def test_trace_starts_from_a_printed_result(with_table, trace):
    checks = with_table(
        'd <- d[d$w >= 2, ]\ncat("mean:", mean(d$x * 3), "\\n")',
        "kept = d[d.w > 2]; del d\nprint('mean:', (kept.x * 3).mean())",
        trace,
    )
    assert [place.line for place in checks["a.R:3"].trace.candidates[0]] == [2, 2]


def test_rows_in_another_order_get_a_proposal_and_no_rerun(with_table, trace):
    [check] = with_table(
        'd$seen <- as.Date("2024-01-01") + d$w\nwrite.csv(d[order(-d$x), ], "o.csv", row.names = FALSE)',
        'd["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(d.w, "D")\nd.to_csv("o.csv", index=False)',
        trace,
        explain=True,
    ).values()
    assert check.comparison.proposals[0].flags == "--key id"
    assert "not rerun" not in str(check.notes)


def test_a_document_prints_as_a_script_does(run):
    fence = "`" * 3
    document = f"Text.\n\n{fence}{{r}}\n{X_IN_R}sd(x)\nknitr::kable(data.frame(v = x / 3))\n{fence}\n"
    python_code = X_IN_PYTHON + "print(pstdev(x))\nfor v in x: print(v / 3)"
    checks = run(document, python_code, scripts=("project/a.Rmd", "project/a.py"))
    assert verdicts(checks) == {"a.Rmd:5": "differs", "a.Rmd:6": "agrees"}


def test_no_printed_value_is_shown_under_confidential(with_numbers, configure, tmp_path, monkeypatch, capsys):
    with_numbers(
        'cat(month.name[3], sd(x), "of", var(x), "\\n")\ncat(month.name[4], 7 * sd(x))',
        "from calendar import month_name as m\nprint(m[3], pstdev(x), 'of', variance(x))\n"
        "print(m[4], 7 * stdev(x))",
    )
    monkeypatch.chdir(tmp_path / "project")
    shown = {}
    for is_on in False, True:
        configure(confidential=is_on)
        assert cli.main(["run", "a.R", "a.py", "--json"]) == 1
        shown[is_on] = capsys.readouterr().out
    for secret in "March", "6.807", "6.214":
        assert secret in shown[False]
        assert secret not in shown[True]
