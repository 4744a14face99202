function(model) {
  if (!length(model$coefficients) || !requireNamespace("survival", quietly = TRUE)) return(NULL)

  # A fit does not keep its strata. NULL if the data cannot be looked up again.
  count_strata <- function() {
    columns <- survival::untangle.specials(model$terms, "strata")$vars
    if (!length(columns)) return(1L)
    if (!is.null(model[["strata"]])) return(length(unique(model[["strata"]])))
    frame <- model_frame(model)
    if (isTRUE(nrow(frame) == model$n)) nrow(unique(frame[columns]))
  }

  c(
    list(
      rows_used = as.integer(model$n),
      events = as.integer(model$nevent),
      strata = count_strata(),
      ties = model$method,
      penalised = FALSE,
      errors = if (is.null(model$naive.var)) "model-based" else "robust"
    ),
    wald_table(model$coefficients, sqrt(diag(as.matrix(model$var), names = FALSE))),
    list(
      log_likelihood = model$loglik[[2]],
      concordance = if ("concordance" %in% names(model$concordance)) model$concordance[["concordance"]]
    )
  )
}
