"""Multinomial logistic regression: nnet's multinom."""

from rtwin.models import register_r_side

register_r_side("multinom", required=("classes", "estimate"), members=False)
