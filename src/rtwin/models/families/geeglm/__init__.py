"""Generalised estimating equations, as geepack fits them."""

from rtwin.models import register_r_side

register_r_side("geeglm", required=("rows_used", "clusters", "correlation", "estimate", "std_error"))
