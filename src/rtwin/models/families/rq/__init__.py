"""Quantile regression: quantreg's rq, which has no vcov() and so is beyond the generic family."""

from rtwin.models import register_r_side

register_r_side("rq", required=("estimate", "objective"))
