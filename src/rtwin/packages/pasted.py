"""What a test that `rtwin package` printed may need, besides `check`."""

from rtwin.packages.unchanged import form_of
from rtwin.sandbox.in_port.package_arguments import call_with
from rtwin.sandbox.in_port.package_objects import AnswerTable, copy_of_file, member_of, statsmodels_fit
from rtwin.sandbox.in_port.package_shapes import OneAtATime
from rtwin.values import RModel, ROpaque

__all__ = [
    "AnswerTable",
    "OneAtATime",
    "RModel",
    "ROpaque",
    "call_with",
    "copy_of_file",
    "form_of",
    "member_of",
    "statsmodels_fit",
]
