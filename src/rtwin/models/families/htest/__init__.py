"""Hypothesis tests: t.test, chisq.test and all else of the class htest."""

from rtwin.models import register_r_side
from rtwin.models.families.htest._tidy import tidy_fields

register_r_side("htest", r_classes=("htest", "ks.test", "bgtest"), required="p_value", members=False)
register_r_side("tidy_test", recognise=tidy_fields, required="p_value")

FAMILIES = ("htest", "tidy_test")
