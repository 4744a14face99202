"""Kaplan-Meier curves: one, or one for each group; and the tables that stand for them."""

from rtwin.models import register_r_side
from rtwin.models.families.survfit._tables import curve_fields

register_r_side("survfit", required=("rows_used", "events", "event_time", "survival"))
register_r_side("curve_table", recognise=curve_fields, required=("events", "survival"))

FAMILIES = ("survfit", "curve_table")
