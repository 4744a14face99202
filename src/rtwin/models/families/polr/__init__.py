"""Ordinal regression with cumulative links."""

from rtwin.models import register_r_side

register_r_side("polr", required=("rows_used", "link", "estimate", "std_error", "log_likelihood"))
