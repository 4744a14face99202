"""Any other R model that has a named coef() and a vcov()."""

from rtwin.models import register_r_side

register_r_side("generic", r_classes="*", required=("estimate", "std_error"))
