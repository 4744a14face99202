function(model) {
  if (!inherits(model, "Arima")) return(NULL)
  orders <- as.list(setNames(model$arma, c("p", "q", "P", "Q", "period", "d", "D")))
  seasonal <- with(orders, c(P, D, Q))
  free <- model$coef[model$mask]
  # A term that is fixed at zero is a term left out, as Python would have it.
  fixed <- model$coef[!model$mask & model$coef != 0]
  table <- quietly(wald_table(free, sqrt(diag(as.matrix(model$var.coef), names = FALSE))))
  # The first rows are used up by differencing. Their residuals are about a thousandth of the series.
  residuals <- as.vector(model$residuals)[!is.na(model$residuals)]
  is_startup <- seq_along(residuals) <= length(residuals) - model$nobs
  # The forecast package sums their squares too, and divides by the degrees of freedom that are left.
  is_forecast <- inherits(model, c("forecast_ARIMA", "ARIMA"))
  df <- model$nobs - length(free)
  sums_all <- is_forecast && isTRUE(all.equal(model$sigma2, sum(residuals^2) / df))
  c(
    list(
      rows_used = as.integer(model$nobs),
      order = with(orders, sprintf("(%d, %d, %d)", p, d, q)),
      seasonal_order = sprintf("(%s)", toString(c(seasonal, if (any(seasonal > 0)) orders$period else 0))),
      method = if (is.na(model$aic)) "CSS" else "ML"
    ),
    if (length(free)) table else list(estimate = NULL, std_error = NULL),
    list(
      fixed = if (length(fixed)) fixed,
      sigma2 = model$sigma2,
      log_likelihood = model$loglik,
      aic = if (!is.na(model$aic)) model$aic,
      residuals = residuals[!is_startup],
      .details = list(
        corrected_sigma2 = is_forecast,
        startup_variance = if (sums_all) sum(residuals[is_startup]^2) / df else 0
      )
    )
  )
}
