"""A package of odd exports: an S4 generic, objects of its own, code as an argument, state and chance."""

from rtwin import settings
from rtwin.packages.validation import Validation
from rtwin.results import journal

FILES = {
    "odd/DESCRIPTION": "Package: odd\nVersion: 0.1\nImports: methods, stats\n",
    "odd/NAMESPACE": "import(methods)\nexportPattern('^[a-z]')\nS3method(size, default)\n"
    "S3method(print, money)\n",
    "odd/R/odd.R": """
setGeneric("area", function(radius) standardGeneric("area"))
setMethod("area", "numeric", function(radius) pi * radius^2)
money <- function(amounts) structure(list(amounts = amounts, call = match.call()), class = "money")
doubled <- function(m) money(2 * m$amounts)
total <- function(m) sum(m$amounts)
pick <- function(d, column) eval(substitute(column), d)
say <- function(text) cat(text)
shuffledSum <- function(x) sum(sample(x))
seeded <- function(n) { set.seed(1); stats::runif(n) }
shout <- function(f) toupper(f)
.seen <- new.env()
tally <- function(x) .seen$n <- sum(.seen$n, x)
adopt <- function(rate) { .seen$rate <- rate; TRUE }
cost <- function(x) x * max(1, .seen$rate)
price <- function(x) x * max(1, .seen$rate)
cached <- function(x) { if (is.null(.seen$two)) .seen$two <- 2; x * .seen$two }
spoil <- function(x) { on.exit(assign("spoiled", 1, .AutoloadEnv)); x + exists("spoiled") * (x > 1) }
size <- function(x) UseMethod("size")
size.default <- function(x) structure(length(x), unit = "items")
print.money <- function(x, ...) cat(x$amounts)
drawn <- function(x) list(sum = sum(x), more = list(n = 1, plot = structure(list(), class = "trellis")))
titled <- function(x, title = NULL, mark = "!") paste(c(title, "sum", sum(x), mark), collapse = " ")
centre <- function(x) list(middle = mean(x))
moved <- function(fit, by) list(middle = fit$middle + by)
centred <- function(fit, x) x - fit$middle
misplaced <- function(fit, x) x - fit$middle
shuffled <- function(x) sample(x)
each <- function(x, ...) vapply(x, is.na, NA, ...)
counter <- function() list(add = function() 1)
limit <- 3
""",
    "odd/man/odd.Rd": r"""\name{odd}\title{odd}\examples{
area(2); total(doubled(money(c(1, 2.5)))); pick(cars, speed + 1); say("hello"); shout(factor(1:2))
rm(list = ls()); stop("a broken example"); shuffledSum(1:10); seeded(2); tally(1); tally(2)
adopt(5); cost(c(1, 2)); price(c(1, 2)); cached(1); cached(2); spoil(1); spoil(2); size(7); drawn(1:2)
shuffled(1:9); each(1:2); counter(); titled(1:2); centred(moved(centre(1:4), 1), 7); misplaced(centre(1:4), 7)
}
""",
    "odd_port.py": """
import dataclasses, math
@dataclasses.dataclass
class Money:
    amounts: object
def area(radius): return math.pi * radius**2
def money(amounts): return Money(amounts)
def doubled(m): return Money(2 * m.amounts)
def total(m): return m.amounts.max()
def pick(d, column): ...
def say(text): ...
def shout(f): return [word.upper() for word in f] if f.dtype != "category" else f + 1
def shuffled_sum(x): return x.sum()
def seeded(n): return [0.0] * n
def tally(x): return x
RATES = [1]
def adopt(rate): return not RATES.append(rate)
def cost(x): return x * RATES[-1]
def price(x): return x * 5
def cached(x): return x * 2
def spoil(x): return x
def titled(x): return f"sum {x.sum()} !".replace("nan", "NA")
@dataclasses.dataclass
class Fit:
    middle: float
def centre(x): return Fit(x.mean())
def moved(fit, by): return Fit(fit.middle + by)
def centred(fit, x): return x - fit.middle
def misplaced(fit, x): return x + fit.middle
def shuffled(x): return x
def each(x): return x != x
def counter(): return {}
def size(x): return len(x)
def drawn(x): return {"sum": x.sum(), "more": {"n": 1, "plot": object()}}
""",
}


def test_odd_exports(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    before = settings.activate(settings.load(tmp_path, mode="live"))
    try:
        with journal.held_back():
            result = Validation("odd", "odd_port", options={}).result
            varied = Validation(
                "odd", "odd_port", only=["titled", "shuffled", "each"], vary=True, options={}
            ).result
    finally:
        settings.activate(before)
    checks = result.checks
    assert {name for name, check in checks.items() if check.passed} == {
        *("area", "money", "doubled", "shuffledSum", "shout"),
        *("adopt", "cost", "cached", "spoil", "size", "drawn", "titled"),
        *("centre", "moved", "centred", "each"),
    }
    assert "it was given text" in str(checks["shout"].comparison)
    assert "R 7, Python 5" in str(checks["total"].comparison)
    assert "another result after other calls" in checks["spoil"].notes[0]
    assert varied.checks["titled"].passed  # neither title = TRUE nor mark = "!" is a harder input
    assert "its own result of moved" in str(checks["centred"].comparison)
    assert "R 4.5, Python 9.5" in str(checks["misplaced"].comparison)
    assert varied.checks["each"].passed  # nor is USE.NAMES = FALSE
    assert varied.checks["shuffled"].no_verdict == "no case"
    assert "not compared: call (it is a call)" in str(checks["money"].comparison)
    assert "R 2, Python 10" in str(checks["price"].comparison)
    assert "it was given an array" in str(checks["size"].comparison)
    assert "not compared: attributes unit" in str(checks["size"].comparison)
    assert "not compared: more.plot" in str(checks["drawn"].comparison)
    assert (
        "Not checked, as they are methods of other packages' generics: print.money." in result.overview.lines
    )
    assert "Not checked, as they are no functions: limit." in result.overview.lines
    assert {
        name: check.notes[0].partition(" as ")[2] for name, check in checks.items() if check.no_verdict
    } == {
        "pick": "it takes R code",
        "counter": "it returns a function",
        "say": "it returns nothing",
        "seeded": "it draws random numbers",
        "shuffled": "it draws random numbers",
        "tally": "its result depends on earlier calls",
    }
    assert "calls may be missing, in: the examples of odd." in result.overview.lines[-1]
