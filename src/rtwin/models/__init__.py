"""An R model and its Python counterparts become the same fields. These names are the kit for a family."""

from rtwin.models.kit import tolerances
from rtwin.models.kit.coefficients import add_coefficients, add_fitted, add_likelihood
from rtwin.models.kit.dicts import pair_dict
from rtwin.models.kit.fits import FITS, Fit, read_fit
from rtwin.models.kit.kinds import is_a, kind
from rtwin.models.kit.sheet import Sheet, floats
from rtwin.models.kit.terms import Terms
from rtwin.models.kit.wald import wald_table
from rtwin.models.pairing import pair
from rtwin.models.r_side import make_model, tidiers
from rtwin.models.registry import register_counterpart, register_family, register_r_side, registered
from rtwin.values import Field, Pairing, RModel

__all__ = [
    "FITS",
    "Field",
    "Fit",
    "Pairing",
    "RModel",
    "Sheet",
    "Terms",
    "add_coefficients",
    "add_fitted",
    "add_likelihood",
    "floats",
    "is_a",
    "kind",
    "make_model",
    "pair",
    "pair_dict",
    "read_fit",
    "register_counterpart",
    "register_family",
    "register_r_side",
    "registered",
    "tidiers",
    "tolerances",
    "wald_table",
]
