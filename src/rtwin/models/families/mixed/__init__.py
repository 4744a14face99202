"""Mixed models: lme4's lmer and glmer, and nlme's lme."""

from rtwin.models import register_r_side

_REQUIRED = ("rows_used", "n_groups", "estimate", "std_error", "variances", "log_likelihood")

register_r_side("lmer", r_classes=("lmerMod", "lmerModLmerTest"), r_file="mixed.R", required=_REQUIRED)
register_r_side("glmer", r_classes="glmerMod", r_file="mixed.R", required=_REQUIRED)
register_r_side("lme", r_file="mixed.R", required=_REQUIRED)
