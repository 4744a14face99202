"""Tables that stand for a fit: summary(), coef(summary()), broom's tidy() and lmtest's coeftest().

They arrive as the plain values that they are, and count as a model only beside a Python fit.
"""

from rtwin.models import register_r_side
from rtwin.models.families.tables._fields import class_fields, limit_fields, table_fields

register_r_side("table", recognise=table_fields, required=("estimate", "std_error"))
register_r_side("confint", recognise=limit_fields, required=("conf_low", "conf_high"))
register_r_side("class_table", recognise=class_fields, required=("estimate", "std_error"))
