"""Linear models whose residuals are correlated or of unequal variance: nlme's gls, and mmrm."""

from rtwin.models import register_r_side

_REQUIRED = ("rows_used", "estimate", "std_error", "log_likelihood")

register_r_side("gls", required=_REQUIRED)
register_r_side("mmrm", required=(*_REQUIRED, "covariance"))
