"""A scatterplot smoother's curve. lowess returns a list with no class, so it is known by its shape."""

from typing import Any

from rtwin.models import register_r_side


def _curve(value: Any) -> dict[str, Any] | None:
    """The fields of the list that `lowess` returns."""
    is_curve = (
        type(value) is dict
        and list(value) == ["x", "y"]
        and all(getattr(part, "ndim", 0) == 1 for part in value.values())
    )
    return {"rows_used": len(value["x"]), **value} if is_curve else None


register_r_side("lowess", recognise=_curve, required=("x", "y"))
