function(model) {
  if (!requireNamespace("nlme", quietly = TRUE)) return(NULL)
  parts <- model$modelStruct
  structures <- vapply(parts, function(part) class(part)[1], "")
  # Those that were estimated. One that was fixed has none on its unconstrained scale.
  parameters <- function(part) {
    if (!is.null(part) && length(coef(part))) coef(part, unconstrained = FALSE)
  }
  c(
    list(
      rows_used = as.integer(model$dims$N),
      method = model$method,
      residual_structure = if (length(structures)) toString(structures) else "independent"
    ),
    wald_table(model$coefficients, model$varBeta, model$dims$N - model$dims$p),
    list(
      correlation = parameters(parts$corStruct),
      variance_function = parameters(parts$varStruct),
      residual_variance = model$sigma^2,
      log_likelihood = as.numeric(model$logLik),
      fitted = as.vector(model$fitted)
    )
  )
}
