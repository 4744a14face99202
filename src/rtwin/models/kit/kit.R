# What every family's R function may call.

# The value, or NULL if R cannot give it. Nothing is printed, and the random numbers are left as they were.
quietly <- function(value) {
  seed <- get0(".Random.seed", globalenv(), inherits = FALSE)
  on.exit(if (!is.null(seed)) assign(".Random.seed", seed, globalenv()))
  tryCatch({
    utils::capture.output(found <- suppressMessages(suppressWarnings(value)))
    found
  }, error = function(e) NULL)
}

# The six fields by term, from named estimates and their covariance matrix or standard errors.
# A matrix with names is read by name. Tests and 95% limits are from t, or with df = Inf the normal.
wald_table <- function(estimate, spread, df = Inf) {
  if (!is.null(dim(spread))) {
    spread <- as.matrix(spread)
    spread <- setNames(sqrt(diag(spread, names = FALSE)), rownames(spread))
  }
  estimate <- setNames(as.numeric(estimate), names(estimate))
  errors <- as.numeric(if (is.null(names(spread))) spread else spread[names(estimate)])
  errors <- setNames(replace(errors, is.na(estimate), NA), names(estimate))
  reach <- errors * qt(0.975, df)
  list(
    estimate = estimate,
    std_error = errors,
    statistic = estimate / errors,
    p_value = 2 * pt(-abs(estimate / errors), df),
    conf_low = estimate - reach,
    conf_high = estimate + reach
  )
}

# The model's frame, or NULL. One that the model did not keep is looked up again, as summary() would,
# but only where that runs no more than a selection of rows. The data may have changed since the fit,
# so hold the frame against something that the model does keep.
model_frame <- function(model) {
  if (is.data.frame(model[["model"]])) return(model[["model"]])
  selecting <- c("[", "[[", "$", "(", ":", "-", "!", "&", "|", "<", "<=", ">", ">=", "==", "!=", "%in%", "::",
                 "c", "is.na", "subset", "na.omit", "droplevels", "complete.cases", "transform", "factor")
  given <- as.list(model$call)[intersect(c("data", "subset", "weights"), names(model$call))]
  arguments <- as.call(c(quote(c), given))
  if (all(setdiff(all.names(arguments), all.vars(arguments)) %in% selecting)) quietly(model.frame(model))
}
