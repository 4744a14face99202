# What the table's imitations of Python may use.

# What pandas.read_csv documents as missing by default.
PANDAS_MISSING <- c("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN",
                    "<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null")

# In an imitation: the call that it stands in for, made to the real function with these arguments changed.
# Unlike real(...), that leaves weights = w and subset = to be looked up in the data.
recall <- function(...) {
  real <- get("real", parent.frame())
  call <- match.call(real, sys.call(sys.parent()), envir = parent.frame(2L))
  call[[1L]] <- real
  call[names(list(...))] <- list(...)
  eval(call, parent.frame(2L))
}

present <- function(x) x[!is.na(x)]

# `fun` on the values that are there, with the missing ones left in their places.
around_missing <- function(x, fun) replace(x, !is.na(x), fun(x[!is.na(x)]))

by_code_point <- function(x) sort(x, method = "radix", na.last = TRUE)

# Python's str() of a float, a bool or a missing value.
python_text <- function(x) {
  text <- as.character(x)
  if (is.logical(x)) text <- ifelse(x, "True", "False")
  if (is.double(x) && !is.object(x)) {
    shortest <- function(one) Find(function(text) as.numeric(text) == one, sprintf(c("%.15g", "%.16g", "%.17g"), one))
    text[is.finite(x)] <- sub("^(-?[0-9]+)$", "\\1.0", vapply(x[is.finite(x)], shortest, ""))
  }
  replace(text, is.na(x), "nan")
}

# patsy's order of terms: those with no number in them first, then by the numbers that they hold.
patsy_terms <- function(fit) {
  terms <- terms(fit)
  holds <- attr(terms, "factors") > 0
  is_number <- grepl("^n(umeric|matrix)", attr(terms, "dataClasses")[rownames(holds)])
  numbers <- apply(holds, 2L, function(held) paste(which(held & is_number), collapse = " "))
  labels <- colnames(holds)[order(match(numbers, unique(c("", numbers))), colSums(holds))]
  terms(reformulate(labels, terms[[2L]], attr(terms, "intercept") == 1L, environment(terms)), keep.order = TRUE)
}

# A method for glm(): maximum likelihood less half the sum of the squared slopes, by Newton's steps.
ridge_fit <- function(x, y, weights = NULL, ..., family) {
  stopifnot(family$link == "logit", all(list(...)$offset == 0))
  fit <- glm.fit(x, y, weights, ..., family = family)
  penalty <- diag(as.numeric(colnames(x) != "(Intercept)"), ncol(x))
  beta <- numeric(ncol(x))
  for (step in 1:50) {
    eta <- drop(x %*% beta)
    information <- crossprod(x, fit$prior.weights * family$mu.eta(eta) * x) + penalty
    score <- crossprod(x, fit$prior.weights * (fit$y - family$linkinv(eta))) - penalty %*% beta
    beta <- beta + drop(solve(information, score))
  }
  fit$coefficients[] <- beta
  fit$linear.predictors[] <- x %*% beta
  fit$fitted.values[] <- family$linkinv(fit$linear.predictors)
  fit$deviance <- sum(family$dev.resids(fit$y, fit$fitted.values, fit$prior.weights))
  fit$aic <- fit$deviance + 2 * fit$rank
  fit
}

# Each term's sum of squares after all the terms that do not contain it.
type_two <- function(table, fit) {
  holds <- attr(terms(fit), "factors") > 0
  x <- model.matrix(fit)
  y <- model.response(model.frame(fit))
  left <- function(out) sum(qr.resid(qr(x[, !attr(x, "assign") %in% out, drop = FALSE]), y)^2)
  for (term in seq_len(ncol(holds))) {
    containing <- which(colSums(holds[holds[, term], , drop = FALSE]) == sum(holds[, term]))
    table$`Sum Sq`[term] <- left(containing) - left(setdiff(containing, term))
  }
  table$`Mean Sq` <- table$`Sum Sq` / table$Df
  last <- nrow(table)
  table$`F value`[-last] <- table$`Mean Sq`[-last] / table$`Mean Sq`[last]
  table$`Pr(>F)` <- pf(table$`F value`, table$Df, table$Df[last], lower.tail = FALSE)
  table
}
