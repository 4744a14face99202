"""A table of coefficients, against scipy's least_squares, curve_fit and linregress."""

from rtwin.models import register_counterpart
from rtwin.models.families.lm.scipy import pair_linregress
from rtwin.models.families.nls import scipy as nls

register_counterpart("table", python="scipy.OptimizeResult", when=nls.has_residuals)(nls.pair_least_squares)
register_counterpart("table", python="scipy.LinregressResult")(pair_linregress)
register_counterpart("table", python=tuple, when=nls.has_covariance)(nls.pair_curve_fit)
