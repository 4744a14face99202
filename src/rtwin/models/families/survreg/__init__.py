"""Parametric survival regression: accelerated failure time models."""

from rtwin.models import register_r_side

register_r_side("survreg", required=("rows_used", "distribution", "estimate", "std_error", "log_likelihood"))
