"""A table of coefficients, such as an nls has, against scipy's least_squares and curve_fit."""

from rtwin.models import register_counterpart
from rtwin.models.families.nls import scipy as nls

register_counterpart("table", python="scipy.OptimizeResult", when=nls.has_residuals)(nls.pair_least_squares)
register_counterpart("table", python=tuple, when=nls.has_covariance)(nls.pair_curve_fit)
