"""ARIMA models, as stats::arima and the forecast package fit them."""

from rtwin.models import register_r_side

register_r_side(
    "arima",
    r_classes=("Arima", "fc_model", "forecast_ARIMA", "ARIMA"),  # the last three by forecast's version
    required=("rows_used", "order", "estimate", "std_error", "log_likelihood"),
)
