"""What a run did not reach, and that measuring it changes nothing."""

from rtwin.pairs.running import groups
from rtwin.pairs.table import read_pairs

PORT = 'open("o.txt", "w").write("done\\n")'
DONE = '\nwriteLines("done", "o.txt")'


def unreached(checks):
    assert all(check.passed for check in checks.values()), checks
    return [(f"{one.file}:{one.line}", one.what.split()[-1], one.code) for one in checks.overview.unreached]


def test_branches_of_a_script_and_of_the_files_that_it_sources(run, write):
    write("d,e\n1,\n5,2\n", "project/d.csv")
    write(
        """size <- function(k) {
  if (k > 10) return("big")
  y <- if (k > 3)
    "mid"
  else
    "low"
  switch(y, low = 1,
    mid = 2,
    3)
}
unused <- function(k) {
  if (k) 1 else 2
}
""",
        "project/more.R",
    )
    checks = run(
        """source("more.R")
x <- read.csv("d.csv")$d
if (any(x < 0)) {
  x <- 0
}
for (i in integer()) print(i)
y <- ifelse(x > 100, 1,
            size(2))
x[x < 0] <- 0
try({
  stop("early")
  x <- 1
}, silent = TRUE)"""
        + DONE,
        PORT,
    )
    assert unreached(checks) == [
        ("a.R:4", "TRUE", "any(x < 0)"),
        ("a.R:6", "entered", ""),
        ("a.R:7", "TRUE", "x > 100"),
        ("a.R:9", "TRUE", "x < 0"),
        ("a.R:12", "block", ""),
        ("more.R:2", "TRUE", "k > 10"),
        ("more.R:4", "TRUE", "k > 3"),
        ("more.R:8", "chosen", "mid"),
        ("more.R:9", "chosen", ""),
        ("more.R:11", "called", "unused"),
    ]
    marks = next(listing.marks for listing in checks.overview.listings if listing.path == "a.R")
    assert [line for line, mark in marks.items() if mark == "unchecked"] == [4, 6, 7, 12]
    assert [(one.file, one.columns) for one in checks.overview.never_missing] == [("d.csv", ("d",))]


def test_branches_in_dplyr_and_data_table(run):
    checks = run(
        """suppressMessages({library(dplyr); library(data.table)})
d <- data.frame(x = c(1, 5, NA), g = c("a", "b", "a"))
e <- d %>% filter(x > 0) %>% mutate(size = case_when(
  x < 3 ~ "small",
  x < 2 ~ "hidden by the case above",
  x < 9 ~ "medium",
  TRUE ~ "large"), ifelse(x > 1, 1, 0))
stopifnot(identical(names(e)[4], "ifelse(x > 1, 1, 0)"), identical(e$size, c("small", "medium")))
f <- d |> mutate(z = if_else(x > 0, 1,
  2)) |> select(z)
D <- as.data.table(d)
D[x > 7, x := 0]
D[, k := fcase(x > 2, 1, x > 50, 2, default = 3)]
stopifnot(identical(names(D[, .(s = sum(x)), by = .(ifelse(x > 1, 1, 0))]), c("ifelse", "s")))
loadNamespace("tools"); probed <- function() d %>% filter(x > 99) %>% collect()
stopifnot(nrow(probed()) == 0)"""
        + DONE,
        PORT,
    )
    assert unreached(checks) == [
        ("a.R:3", "FALSE", "x > 0"),
        ("a.R:5", "chosen", "x < 2"),
        ("a.R:7", "chosen", "TRUE"),
        ("a.R:10", "FALSE", "x > 0"),
        ("a.R:12", "TRUE", "x > 7"),
        ("a.R:13", "chosen", "x > 50"),
    ]


def test_code_that_looks_at_code_sees_it_as_written(run):
    checks = run(
        """x <- c(1, 5, 9); y <- c(2, 3, 9)
same <- function(found, wanted) if (!identical(found, wanted)) stop(toString(found), " is not ", wanted)
label <- function(a) deparse(substitute(a))
same(label(ifelse(x > 2, 1, 0)), "ifelse(x > 2, 1, 0)")
same(names(data.frame(ifelse(x > 2, 1, 0))), "ifelse.x...2..1..0.")
same(names(coef(lm(y ~ ifelse(x > 2, 1, 0))))[2], "ifelse(x > 2, 1, 0)")
same(t.test(x[x > 0])$data.name, "x[x > 0]")
same(deparse(quote(if (a) b else c)), "if (a) b else c")
shown <- function(v) v + 1
same(paste(deparse(shown), collapse = ""), "function (v) v + 1")
caller <- function(n) { if (missing(n)) sys.call() else for (i in seq_len(nargs())) return(parent.frame()) }
same(deparse(caller()), "caller()")
same(caller(1), globalenv())
quiet <- function(k) switch(k, a = , b = invisible(1), NULL)
same(withVisible(quiet("a"))$visible, FALSE)
same(quiet("z"), NULL)
same((function() {})(), NULL)
same(tryCatch(if (NA) 1, error = conditionMessage), "missing value where TRUE/FALSE needed")
same(unserialize(serialize(quiet, NULL))("b"), 1)
source(textConnection("same(1, 1)"))"""
        + DONE,
        PORT,
    )
    assert all(check.passed for check in checks.values()), checks


def test_a_script_that_reads_a_body_keeps_its_functions_unmeasured(run):
    checks = run('f <- function(x)\n  x^2\nstopifnot(identical(D(body(f), "x"), quote(2 * x)))' + DONE, PORT)
    assert unreached(checks) == []
    assert list(checks.overview.listings[0].marks) == [3, 4]


def test_what_is_unproved_is_what_no_data_set_reached(write, configure):
    write("a,b,c\n1,,1\n", "project/data/d.csv")
    write("a,b,c\n-1,1,\n", "project/other/d.csv")
    write('a <- read.csv("data/d.csv")$a\nif (a < 0) b <- 1\nif (a > 9) b <- 2' + DONE, "project/a.R")
    write(PORT, "project/a.py")
    data = {"usual": {}, "other": {"data": "other"}}
    configure(pairs={"p": {"r-command": "Rscript a.R", "python-command": "python a.py", "data": data}})
    first, last = groups(read_pairs()["p"])
    assert not first.overview.unreached
    assert [(one.line, one.code) for one in last.overview.unreached] == [(3, "a > 9")]
    assert [(one.file, one.columns) for one in last.overview.never_missing] == [("data/d.csv", ("a",))]
