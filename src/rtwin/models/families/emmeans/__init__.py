"""Estimated marginal means. An emmGrid arrives as its summary, a DataFrame."""

from rtwin.models import register_r_side

register_r_side("emmeans", r_classes="emmGrid", members=False)
