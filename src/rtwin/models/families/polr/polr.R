function(model) {
  if (!requireNamespace("MASS", quietly = TRUE)) return(NULL)
  estimate <- c(model$coefficients, model$zeta)

  # Without a Hessian, vcov() would run the user's call again. This starts from the fit's own frame instead.
  refit <- function(control = list()) {
    frame <- model_frame(model)
    x <- model.matrix(model$terms, frame, model$contrasts)[, names(model$coefficients), drop = FALSE]
    shift <- if (is.null(model.offset(frame))) numeric(nrow(frame)) else model.offset(frame)
    formula <- if (ncol(x)) model.response(frame) ~ x + offset(shift) else model.response(frame) ~ offset(shift)
    MASS::polr(formula, weights = model.weights(frame), start = estimate, method = model$method, Hess = TRUE,
               control = control)
  }
  errors_of <- function(fit) quietly(sqrt(diag(vcov(fit), names = FALSE)))
  errors <- errors_of(if (is.null(model$Hessian)) refit() else model)
  # The Hessian is by differences with a step of 1e-3, which is coarse for a predictor in large units.
  finer_errors <- errors_of(refit(list(ndeps = rep(1e-6, length(estimate)))))

  c(
    list(rows_used = model$n, levels = model$lev, link = model$method),
    if (is.null(errors)) list(estimate = estimate) else wald_table(estimate, errors),
    list(
      log_likelihood = -model$deviance / 2,
      # Python repeats each row for a weight.
      fitted = if (is.null(model$call$weights)) unname(model$fitted.values),
      .details = list(weighted = !is.null(model$call$weights), finer_errors = finer_errors)
    )
  )
}
