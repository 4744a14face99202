\name{odd}
\title{Odd calls}
\examples{
signed("$")(c("1", "2"))
r <- root(); r$backward(r$forward(c(4, 9))); halfUsed()$used(3)
twice(function(v) v / 2, 16); twice(double, 1.5); mapped(c(1, 4), sqrt)
rule <- named(function(v) v + 1)$apply; rule(2); kind(rule)
summed(4, sqrt, list(exp), function(v) -v)
tick <- counter(); tick(); tick()
mine <- account(10); mine$deposit(5); mine$deposit(5)
rm(list = ls()); stop("a broken example")
area(2); total(money(c(1, 2.5))); centred(centre(1:4), 7); size(1:3, mult = 2); drawn(1:2)
d <- data.frame(size = c(1, 2, 6)); size <- 100; pick(d, size); labelled(d$size)
meanOf(mpg ~ cyl, mtcars); tested(c(1, 2, 6))
writeLines(c("a", "b"), path <- tempfile(fileext = ".txt")); lines_in(path)
}
