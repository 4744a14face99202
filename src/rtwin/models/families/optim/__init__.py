"""What optim and R's other searches return: a list with no class, known by its names."""

from typing import Any

from rtwin.models import register_r_side

# R's function; the names of the point and of its value; the other names; and the codes that mean success.
_RESULTS = (
    ("optim", "par", "value", ("counts", "convergence"), (0,)),
    ("nlminb", "par", "objective", ("iterations", "convergence"), (0,)),
    ("nlm", "estimate", "minimum", ("gradient", "code"), (1, 2)),
    ("optimize", "minimum", "objective", (), ()),
    ("maximise", "maximum", "objective", (), ()),
)


def _recognise(result: Any) -> dict[str, Any] | None:
    """The fields of the list from `optim`, `nlminb`, `nlm` or `optimize`."""
    for function, point, value, others, successes in _RESULTS:
        if isinstance(result, dict) and result.keys() >= {point, value, *others}:
            converged = not others or result[others[-1]] in successes
            details = {"converged": converged, "hessian": result.get("hessian"), "function": function}
            return {"par": result[point], "value": result[value], ".details": details}
    return None


register_r_side("optim", required=("par", "value"), recognise=_recognise)
