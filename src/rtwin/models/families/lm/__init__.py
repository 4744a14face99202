"""Least squares: lm and aov."""

from rtwin.models import register_r_side

register_r_side("lm", r_classes=("lm", "aov"), required="estimate", members=False)
