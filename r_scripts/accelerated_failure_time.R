# An accelerated failure time model: a regression of the logarithm of a censored time.
library(survival)

# Data: the North Central Cancer Treatment Group's patients (Loprinzi and others 1994).
if (!exists("distribution")) distribution <- "weibull"
patients <- with(lung, data.frame(time, died = status - 1, age, female = sex - 1))

fit <- survreg(Surv(time, died) ~ age + female, patients, dist = distribution)
coefficients <- summary(fit)$table
log_likelihood <- fit$loglik[[2]]

new <- expand.grid(age = seq(40, 80, by = 5), female = c(0, 1), KEEP.OUT.ATTRS = FALSE)
medians <- unname(predict(fit, new, type = "quantile", p = 0.5))

palette("Classic Tableau") # matplotlib's colours
matplot(unique(new$age), matrix(medians, ncol = 2), type = "l", lty = 1, lwd = 2,
        xlab = "age", ylab = "median survival, in days", main = paste("survreg:", distribution))
legend("topright", c("male", "female"), col = 1:2, lwd = 2)
