# When a package's function is given an lm or glm, the port is given the same fit from statsmodels. This file
# writes the recipe for it, and statsmodels_fit() in sandbox/in_port/package_objects.py follows the recipe.

# Those that statsmodels has too.
FAMILIES <- c("gaussian", "binomial", "quasibinomial", "poisson", "quasipoisson", "Gamma", "inverse.gaussian")
LINKS <- c("identity", "log", "logit", "probit", "cloglog", "cauchit", "sqrt", "inverse", "1/mu^2")

is_linear_fit <- function(value) is.object(value) && class(value)[[1L]] %in% c("lm", "aov", "glm") && !inherits(value, "mlm")

# The fit's recipe, or an `obstacle` that says why it has none. Cached in `log` (see hooks.R), because tests
# pass one fit to many calls, and its design matrix may be large.
describe_fit <- function(fit) {
  for (known in log$fits) if (identical(known$fit, fit)) return(known$described)
  described <- tryCatch(list(kind = "fit", data = suppressWarnings(fit_recipe(fit))), error = function(e) {
    list(obstacle = "a fit that statsmodels cannot repeat")
  })
  described$stored <- store_value(log$store, described)
  log$fits <- c(list(list(fit = fit, described = described)), log$fits)
  described
}

# The data (response first), terms, coefficient names and weights. Stops if statsmodels cannot repeat the fit.
fit_recipe <- function(fit) {
  frame <- stats::model.frame(fit)
  is_glm <- inherits(fit, "glm")
  design <- stats::model.matrix(fit)[, !is.na(stats::coef(fit)), drop = FALSE]
  model <- as_variables(fit, frame)
  if (is.null(model)) {
    columns <- as.data.frame(design[, colnames(design) != "(Intercept)", drop = FALSE], optional = TRUE)
    model <- list(columns = columns, terms = lapply(names(columns), list))
  }
  data <- data.frame(as.double(if (is_glm) fit$y else stats::model.response(frame)), model$columns, check.names = FALSE)
  names(data)[[1L]] <- names(frame)[[1L]]
  attr(data, "row.names") <- attr(frame, "row.names")
  stopifnot(!anyDuplicated(names(data)), is_glm || is.null(fit$offset))
  weights <- if (is_glm) fit$prior.weights else fit$weights
  recipe <- list(data = data, terms = model$terms, names = as.list(colnames(design)),
                 weights = if (any(weights != 1)) as.double(weights))
  if (is_glm) c(recipe, glm_recipe(fit, design)) else recipe
}

# The model's predictors as `columns`, and the names of those in each term. NULL unless each is a vector of
# numbers, or a factor whose first level is the baseline. On NULL, the caller uses the columns of R's design
# matrix instead, and Python's fit cannot then predict from new data.
as_variables <- function(fit, frame) {
  # Variables by terms: 0 if absent, 1 if coded by contrasts, 2 if coded by a dummy for every level.
  used <- attr(stats::terms(fit), "factors")
  if (!length(used) || any(used > 1L) || anyNA(stats::coef(fit)) || !attr(stats::terms(fit), "intercept")) return(NULL)
  columns <- frame[which(rowSums(used) > 0L)]
  is_factor <- names(columns) %in% names(fit$contrasts)
  is_plain <- vapply(columns[!is_factor], function(column) is.numeric(column) && is.null(dim(column)), NA)
  if (!all(is_plain, vapply(fit$contrasts, identical, NA, "contr.treatment"))) return(NULL)
  columns[is_factor] <- lapply(columns[is_factor], factor, ordered = FALSE)
  columns[!is_factor] <- lapply(columns[!is_factor], as.double)
  list(columns = columns, terms = lapply(seq_len(ncol(used)), function(at) as.list(names(frame)[which(used[, at] > 0L)])))
}

# glm() takes its standard errors from the working weights before its last iteration. So `start` holds the
# coefficients one iteration from the end, and statsmodels gets the same errors by running just that one.
glm_recipe <- function(fit, design) {
  family <- fit$family
  stopifnot(family$family %in% FAMILIES, family$link %in% LINKS)
  iterate <- function(times, start = NULL) {
    stats::glm.fit(design, fit$y, fit$prior.weights, start = start, offset = fit$offset, family = family,
                   control = list(epsilon = fit$control$epsilon, maxit = times))
  }
  before <- iterate(max(fit$iter - 1L, 1L))
  # A fit from the user's own starting values took other steps, and so ended on other weights.
  last <- iterate(1L, before$coefficients)
  stopifnot(isTRUE(all.equal(unname(last$weights), unname(fit$weights), tolerance = 1e-10)))
  list(family = family$family, link = family$link, offset = if (length(fit$offset)) as.double(fit$offset),
       start = as.list(unname(before$coefficients)), dispersion = stats::summary.glm(fit)$dispersion)
}
