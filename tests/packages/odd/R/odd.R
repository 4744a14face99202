# One export for each kind of call that rtwin has to replay.

# Functions that are returned, held in a list or passed in
signed <- function(sign) function(x) paste0(sign, x)
root <- function() list(name = "root", forward = sqrt, backward = function(x) x^2)
halfUsed <- function() list(name = "half", used = function(x) x / 2, unused = function(x) x * 2)
twice <- function(g, x) g(g(x)) + 1
mapped <- function(x, g) vapply(x, g, 0)
named <- function(g) list(name = "g", apply = structure(g, class = "rule"))
kind <- function(rule) class(rule)
summed <- function(x, ...) UseMethod("summed")
summed.default <- function(x, first, more, ...) sum(vapply(c(first, more, list(...)), function(g) g(x), 0))
counter <- function() { n <- 0; function() n <<- n + 1 }
account <- function(balance) {
  self <- environment()
  deposit <- function(amount) balance <<- balance + amount
  self
}

# Formulas, code and fits
meanOf <- function(formula, data) mean(data[[all.vars(formula)[1]]])
pick <- function(d, column) max(eval(substitute(column), d))
labelled <- function(x) list(label = deparse(substitute(x)), total = sum(x))
slope <- function(fit, term) coef(fit)[[term]]
predicted <- function(fit, new) c(unname(predict(fit, new)), coef(fit)[[3]])
errors <- function(fit) unname(sqrt(diag(vcov(fit))))
tested <- function(x) structure(class = "htest", list(
  conf.int = structure(range(x), conf.level = 0.9),
  statistic = c(t = mean(x)), parameter = c(df = length(x)), p.value = 0.25, method = "A test", data.name = "x"
))

# Objects
setGeneric("area", function(radius) standardGeneric("area"))
setMethod("area", "numeric", function(radius) pi * radius^2)
money <- function(amounts) structure(list(amounts = amounts, call = match.call()), class = "money")
total <- function(m) sum(m$amounts)
print.money <- function(x, ...) cat(x$amounts)
centre <- function(x) list(middle = mean(x))
centred <- function(fit, x) x - fit$middle
size <- function(x, ...) UseMethod("size")
size.default <- function(x, multiplier = 1, ...) length(x) * multiplier
drawn <- function(x) list(sum = sum(x), plot = structure(list(), class = "trellis"))
lines_in <- function(path) length(readLines(path))

# State
.book <- new.env()
setRate <- function(name, rate) { assign(name, rate, .book); invisible(NULL) }
cost <- function(amount, name) amount * get(name, .book)
config <- list(set = function(value) .book$unit <- value)
unit <- function() .book$unit
rounded <- function(x) { old <- options(digits = 3); on.exit(options(old)); format(x) }
sorted <- function(x) sort(x)
greeting <- function() getOption("odd.greeting")
nth <- function(x, at) x[at]
.mark <- function() structure(function(x) x, class = "marked")
marked <- function(g) structure(g, class = "marked")
isMarked <- function(g) inherits(g, "marked")

# Inner calls and aliases
square <- function(x) x^2
sumOfSquares <- function(x) sum(square(x))
clip <- function(x, high, old) pmin(x, high)
capped <- function(x) clip(x, -1, (function() quote(expr = ))())
double <- function(x) x * 2
doubled <- double

# Chance
booted <- function(x) list(estimate = mean(x), error = sd(sample(x, 50, replace = TRUE)))
shuffledSum <- function(x) sum(sample(x))
seeded <- function(n) { set.seed(1); runif(n) }

# Errors, and results that say nothing
checked <- function(x) { if (x < 0) stop("negative"); sqrt(x) }
optional <- function(x) { if (x > 1 && !requireNamespace("absent.package", quietly = TRUE)) stop("install it"); x }
say <- function(text) cat(text)
reversed <- function(f) factor(f, rev(levels(f)))
absent <- function(f) sum(is.na(as.character(f)))
tidied <- function(d) setNames(d, tolower(gsub(" ", "_", names(d))))
limit <- 3
