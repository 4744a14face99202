"""R's lm and aov, against statsmodels."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, Terms, floats, is_a, register_counterpart
from rtwin.models.families.glm._rounding import RoundingNoise
from rtwin.models.families.lm._rounding import rounding
from rtwin.models.kit import estimators
from rtwin.models.kit.design import Design, hint_at_conditioning, hint_at_options, is_penalised
from rtwin.models.kit.reported import edits, without_cache
from rtwin.models.kit.sheet import UNDERFLOW, largest, noted
from rtwin.models.kit.terms import LIKELIHOOD, has_intercept, hint_at_tests
from rtwin.models.kit.wald import INFERENCE

LEAST_SQUARES = ("statsmodels.OLS", "statsmodels.WLS")
_R_SQUARED = ("r_squared", "adj_r_squared", "f_statistic", "f_p_value")
_REPORTED = (
    "bse",
    "tvalues",
    "pvalues",
    "scale",
    "rsquared",
    "rsquared_adj",
    "fvalue",
    "f_pvalue",
    "llf",
    "aic",
    "bic",
    "fittedvalues",
    "resid",
)
# A step of refinement between these sizes, in standard errors, corrects rounding and nothing else.
_LEAST_ROUNDING, _MOST_ROUNDING = 1e-12, 1e-4


@register_counterpart("lm", python=(*LEAST_SQUARES, "statsmodels.GLM"))
def pair_lm(in_r: RModel, in_python: Any) -> Sheet:
    row_noise, weighted_noise, noise = rounding(in_r)
    if is_penalised(in_python):
        return estimators.pair_penalised(in_r, in_python, noise)

    sigma = floats(in_r.get("sigma", np.inf))[0]
    perfect = not sigma > 100 * weighted_noise
    relative = 0.0 if perfect else weighted_noise / sigma
    design = Design.of(in_python, has_intercept(in_r))
    terms = Terms(in_r, design.names, len(design.columns))

    def against(result: Any, design: Design) -> Sheet:
        sheet = Sheet(in_r)
        hint_at_options(sheet, in_python)
        hint_at_conditioning(sheet, in_python, design, terms)
        if is_a(result, "statsmodels.GLM"):
            from rtwin.models.families.glm._fields import add_as_lm

            add_as_lm(sheet, result, RoundingNoise(noise, relative, row_noise))
        else:
            _add_least_squares(sheet, result, design, terms, noise, relative, row_noise)
        if perfect:
            reason = Message("the fit is perfect, so this is rounding noise")
            sheet.skip(reason, *INFERENCE, "sigma", *_R_SQUARED, *LIKELIHOOD)
        return sheet

    with np.errstate(all="ignore"):
        reported = against(in_python, design)
        if (refined := _refined(in_python, relative)) is not None:
            template = "refined on its own residuals, since pinv loses digits on badly scaled data"
            note = noted(design.note, Message(template))
            return against(refined, replace(design, note=note)).in_place_of(reported)
    return reported


def _add_least_squares(
    sheet: Sheet, result: Any, design: Design, terms: Terms, noise: Any, relative: float, row_noise: float
) -> None:
    in_r = sheet.in_r
    used = np.broadcast_to(result.model.weights, len(result.model.endog)) > 0
    sheet.settings(rows_used=int(used.sum()))
    low, high = floats(result.conf_int()).T
    columns = (result.params, result.bse, result.tvalues, result.pvalues, low, high)
    table = dict(zip(("estimate", *INFERENCE), map(design.take, columns), strict=True))
    hint_at_tests(sheet, in_r=True, in_python=result.use_t)
    terms.add(sheet, table, noise, error_noise=relative, converted={"estimate": design.note})
    sheet.add("df_residual", int(result.df_resid))
    sheet.add("sigma", np.sqrt(result.scale), floor=relative * largest(in_r.get("sigma", 0.0)))
    if not used.all():
        text = Message("statsmodels counts rows of weight zero and R does not; drop them")
        sheet.hint("df_residual", "zero_weights", text)

    row_noise += 1e-11 * largest(in_r.get("sigma", 0.0))  # what a gap too small to refine leaves
    offset, converted = in_r.details.get("offset"), None
    add_r_squared(sheet, result, relative)
    if offset is not None:
        text = Message(
            "older versions of R count the offset as explained variation, and statsmodels does not. If "
            "the rest agrees, pass ignore={}",
            Words(str(list(_R_SQUARED))),
        )
        sheet.hint("r_squared", "offset_in_r_squared", text)
        converted = Message("minus R's offset, which least squares in statsmodels takes from the response")

    floor = relative * used.sum()
    sheet.add("log_likelihood", result.llf, floor=floor)
    sheet.add("aic", result.aic + 2, floor=2 * floor, converted=Message("R counts sigma as a parameter: + 2"))
    template = "R counts sigma as a parameter: + log(n)"
    sheet.add("bic", result.bic + np.log(result.nobs), floor=2 * floor, converted=Message(template))
    if sheet.has("fitted"):
        r_fitted = floats(in_r["fitted"]) - (0 if offset is None else floats(offset))
        sheet.add_rows(
            "fitted", floats(result.fittedvalues)[used], r=r_fitted, floor=row_noise, converted=converted
        )
    sheet.add_rows("residuals", floats(result.resid)[used], floor=10 * row_noise)


def _refined(result: Any, relative: float) -> Any:
    """Python's fit after one step of iterative refinement, if that only corrects rounding."""
    model = result.model
    if is_a(result, "statsmodels.GLM") or not np.array_equal(
        result.params, np.dot(model.pinv_wexog, model.wendog)
    ):
        return None
    step = model.pinv_wexog @ floats(result.wresid)
    moved = np.linalg.norm(model.wexog @ step) / np.sqrt(result.scale)  # bounds each move in standard errors
    if result.cov_type != "nonrobust" or not max(_LEAST_ROUNDING, relative) < moved < _MOST_ROUNDING:
        return None
    if any(edits(result, name).any() for name in _REPORTED):
        return None
    refined = without_cache(result)
    refined.params = floats(result.params) + step
    return refined


def add_r_squared(sheet: Sheet, result: Any, relative: float) -> None:
    from scipy import special

    values, converted = [result.rsquared, result.rsquared_adj, result.fvalue, result.f_pvalue], None
    if result.k_constant and not has_intercept(sheet.in_r):
        share, df_model = result.ssr / result.uncentered_tss, result.df_model + 1
        f = (1 / share - 1) * result.df_resid / df_model
        adjusted = 1 - share * result.nobs / result.df_resid
        values = [1 - share, adjusted, f, special.fdtrc(df_model, result.df_resid, f)]
        converted = Message("about zero, not the mean, as R has it for a formula with no intercept")
    f_floor = relative * (result.df_resid + largest(sheet.in_r.get("f_statistic", 0.0)))
    for name, value, floor in zip(_R_SQUARED, values, [relative, relative, f_floor, UNDERFLOW], strict=True):
        rtol = 1e-6 if name == "f_p_value" else 1e-8
        if name not in sheet.in_r.inapplicable:
            sheet.add(name, float(value), rtol=rtol, floor=floor, converted=converted)
