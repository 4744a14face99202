"""Cox's proportional hazards, and conditional logistic regression, which R fits as a case of it."""

from rtwin.models import register_r_side

register_r_side(
    "coxph",
    r_classes=("coxph", "clogit"),
    required=("rows_used", "events", "ties", "estimate", "std_error", "log_likelihood"),
)
