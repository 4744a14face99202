"""The log-rank test, and its weighted forms."""

from rtwin.models import register_r_side

register_r_side("survdiff", required=("statistic", "p_value"))
