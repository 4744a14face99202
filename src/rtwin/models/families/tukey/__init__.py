"""Tukey's honest significant differences."""

from rtwin.models import register_r_side
from rtwin.models.families.tukey._tidy import tidy_fields

register_r_side("tukey", r_classes="TukeyHSD", required=("estimate", "p_value"))
register_r_side("tidy_tukey", recognise=tidy_fields, required=("estimate", "p_value"))

FAMILIES = ("tukey", "tidy_tukey")
