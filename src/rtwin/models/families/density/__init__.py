"""Kernel density estimates."""

from rtwin.models import register_r_side

register_r_side("density", required=("bandwidth", "density"))
