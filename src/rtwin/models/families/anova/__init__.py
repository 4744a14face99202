"""Analysis of variance tables: anova, summary(aov(...)) and drop1."""

from rtwin.models import register_r_side

register_r_side("anova", r_classes=("anova", "summary.aov"), required=(), members=False)
