"""Seasonal decompositions: stl, and decompose."""

from rtwin.models import register_r_side

register_r_side("stl", r_classes=("stl", "decomposed.ts"), required=("seasonal", "trend"))
