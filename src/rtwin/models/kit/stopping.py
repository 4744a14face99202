"""Two iterative fits of one model stop at different points. Both are then compared at the optimum.

R's glm takes its standard errors from the step before its last, so they can be off in the fourth
digit. A tolerance that wide would hide wrong ports; continuing each fit, from its own data, does not.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rtwin.message import Gap, Message
from rtwin.models.kit.sheet import Floats, Sheet, floats, largest
from rtwin.values import RModel

# How far short of its optimum a library's default rule leaves a fit, in standard errors.
# A fit that is further away has not converged, and is compared as it stands.
R_REACH = 1e-2
PYTHON_REACH = 2e-3
THETA_REACH = 5e-4  # relative
SAME_POINT = 1e-11


def noise_at_optimum(in_r: RModel) -> Floats:
    """The rounding noise in which both sides' iterations end, for each estimate."""
    return SAME_POINT * floats(in_r.get("std_error", 0.0))


def shortfall(reported: Mapping[str, Any], optimum: Mapping[str, Any]) -> float:
    """How far the estimates and their standard errors are from the optimum's, in standard errors."""
    errors = floats(optimum["std_error"])
    with np.errstate(all="ignore"):
        return max(
            largest((floats(reported[name]) - floats(optimum[name])) / errors)
            for name in ("estimate", "std_error")
            if name in reported
        )


def r_optimum(in_r: RModel) -> tuple[RModel, float] | None:
    """R's model at its optimum, and how far short R stopped, if it has one and came near it."""
    optimum = in_r.details.get("optimum")
    if optimum is None or "estimate" not in in_r or (short := shortfall(in_r, optimum)) > R_REACH:
        return None
    return in_r.with_fields({name: optimum.get(name, value) for name, value in in_r.items()}), short


def note(r_short: float, python_short: float | None = None) -> str:
    if python_short is None:
        return Message(
            "R's fit is continued to its optimum; it stopped {} standard errors short", Gap(r_short, ".0e")
        )
    template = "each fit is continued to its own optimum; R stopped {} standard errors short, Python {}"
    return Message(template, Gap(r_short, ".0e"), Gap(python_short, ".0e"))


def hint_at_r(sheet: Sheet, fix: str) -> None:
    """Name R's fit as the cause, where it is."""
    details = sheet.in_r.details
    if details.get("unbounded"):
        text = Message(
            "R's estimates do not settle (separation, or near-collinear columns), so each side stopped "
            "somewhere else"
        )
        for name in ("estimate", "std_error"):
            sheet.hint(name, "separation", text)
    elif not details.get("converged", True):
        sheet.hint("estimate", "convergence", Message("R's fit did not converge; {}", fix))
    elif details.get("optimum") is not None and r_optimum(sheet.in_r) is None:
        sheet.hint("estimate", "convergence", Message("R's fit stopped well short of its optimum; {}", fix))
