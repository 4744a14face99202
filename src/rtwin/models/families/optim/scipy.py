"""R's optim against scipy's minimize, and its other searches for one optimum."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import RModel, Sheet, floats, register_counterpart, tolerances
from rtwin.models.kit.sheet import Floats, largest

# The objective is allowed what a log-likelihood is, but within these shares of itself. optim stops once a
# step gains less than 1.5e-8 of the objective, which for Nelder-Mead is that at the start.
_VALUE_SHARES = (1e-7, 1e-5)
# Where the optimum is zero, default stopping rules leave up to this much, and no digit of it means anything.
_NEAR_ZERO = 1e-6


def _has_one_value(result: Any) -> bool:
    return "x" in result and np.size(result.get("fun", ())) == 1


@register_counterpart("optim", python="scipy.OptimizeResult", when=_has_one_value)
def pair_minimize(in_r: RModel, result: Any) -> Sheet:
    sheet, value, size = Sheet(in_r), floats(result.fun)[0], abs(in_r["value"])
    sheet.add("par", floats(result.x), within=tolerances.ESTIMATES * _units(in_r))

    allowed = np.clip(tolerances.LOG_LIKELIHOOD, *np.multiply(_VALUE_SHARES, size))
    note = None
    if _has_maximised(in_r):
        value, note = -value, Message("negated: scipy can only minimise, and R maximised")
    sheet.add("value", value, within=allowed, converted=note)
    if in_r.details["function"] == "optim" and abs(value + in_r["value"]) <= allowed < size:
        text = Message(
            "the values have opposite signs. optim's result does not say whether it maximised. If it "
            "did, give it hessian = TRUE, which shows that, or check its value against -result.fun"
        )
        sheet.hint("value", "sign", text)
    if max(size, abs(value)) < _NEAR_ZERO and abs(value - in_r["value"]) > allowed:
        sheet.skip(Message("both are so near zero that they show only where each search stopped"), "value")

    if in_r.details["hessian"] is not None:
        sheet.unavailable("hessian", Message("scipy's hess_inv is only an approximation of its inverse"))

    if not in_r.details["converged"]:
        sheet.hint("par", "convergence", Message("R's search did not converge; allow it more iterations"))
    elif not result.get("success", True):
        sheet.hint("par", "convergence", Message("scipy did not converge; see its message"))
    elif abs(value - in_r["value"]) <= allowed or max(size, abs(value)) < _NEAR_ZERO:
        text = Message(
            "the two reach the same value. If they mean the same by each parameter, in the same order, "
            "tighten both searches: for optim, control = list(reltol = 1e-14); for minimize, tol=1e-12"
        )
        sheet.hint("par", "same_value", text)
    return sheet


def _has_maximised(in_r: RModel) -> bool:
    """optim does not keep its fnscale, so only its Hessian can show a maximum."""
    hessian = in_r.details["hessian"]
    if in_r.details["function"] == "optim" and hessian is not None:
        count = len(floats(in_r["par"]))
        return bool((np.diag(floats(hessian).reshape(count, count)) < 0).all())
    return in_r.details["function"] == "maximise"


def _units(in_r: RModel) -> Floats:
    """What a gap in each parameter is measured in: its standard error, if R gave a Hessian at an optimum.

    Otherwise 1, the scale that optim itself assumes; but no more than the parameter, and no less than
    a tenth of it.
    """
    sizes = np.abs(floats(in_r["par"]))
    if (given := in_r.details["hessian"]) is not None and np.isfinite(floats(given)).all():
        hessian = floats(given).reshape(len(sizes), len(sizes))
        hessian = hessian * np.sign(hessian[0, 0])  # negative at a maximum
        if np.linalg.eigvalsh(hessian).min() > 0:
            # An objective in tiny units, not a log-likelihood, would give errors that allow anything.
            return np.fmin(np.sqrt(np.diag(np.linalg.inv(hessian))), max(largest(sizes), 1))
    return np.clip(1, sizes / 10, sizes)
