d <- read.csv("d.csv")
m <- mean(d$x)
cat("spread:", round(sd(d$x), 3), "\n")
share <- max(d$x) / sum(d$x)
