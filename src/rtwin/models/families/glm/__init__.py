"""Generalised linear models: glm, and MASS's glm.nb."""

from rtwin.models import register_r_side

register_r_side(
    "glm", r_classes=("glm", "negbin"), required="estimate", version=2, changed={"bic": 2}, members=False
)
