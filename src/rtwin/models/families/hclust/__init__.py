"""Hierarchical clustering."""

from rtwin.models import register_r_side

register_r_side("hclust", required="height")
