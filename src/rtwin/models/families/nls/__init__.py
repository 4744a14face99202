"""Nonlinear least squares."""

from rtwin.models import register_r_side

register_r_side("nls", required=("estimate", "std_error"))
