function(model) {
  fit <- model$geese
  covariance <- switch(model$std.err, jack = fit$vbeta.ajs, j1s = fit$vbeta.j1s, fij = fit$vbeta.fij, fit$vbeta)
  has_alpha <- length(fit$alpha) > 0
  c(
    list(
      rows_used = as.integer(sum(fit$clusz)),
      clusters = length(fit$clusz),
      family = model$family$family,
      link = model$family$link,
      correlation = model$corstr,
      errors = if (model$std.err == "san.se") "robust" else model$std.err
    ),
    wald_table(model$coefficients, sqrt(diag(covariance, names = FALSE))),
    list(
      alpha = if (has_alpha) unname(fit$alpha),
      dispersion = unname(fit$gamma),
      fitted = as.vector(model$fitted.values),
      .details = list(ids = length(unique(model$id)), alpha_error = if (has_alpha) sqrt(diag(fit$valpha)))
    )
  )
}
