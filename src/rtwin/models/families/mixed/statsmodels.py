"""lme4's lmer and nlme's lme against statsmodels' MixedLM."""

import warnings
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from rtwin.message import Message, Words
from rtwin.models import (
    RModel,
    Sheet,
    add_coefficients,
    add_fitted,
    floats,
    read_fit,
    register_counterpart,
    tolerances,
    wald_table,
)
from rtwin.models.families.mixed import _effects
from rtwin.models.kit.any_fit import hint_at_mixed_tests
from rtwin.models.kit.sheet import Floats

_LEAST_RISE = 1e-7  # above the rounding of a log-likelihood
_TIGHTEN = Message('try fit(method="powell", ftol=1e-12, xtol=1e-10)')
_ERRORS = Message(
    "from Python's own variances, taken as known as in R; statsmodels' bse allows for their error"
)


@register_counterpart(("lmer", "lme"), python="statsmodels.MixedLM")
def pair_mixed_lm(in_r: RModel, result: Any) -> Sheet:
    sheet, model, fit = Sheet(in_r), result.model, read_fit(result)
    effects = _effects.with_r_names(_effects.read_effects(result), in_r.details["effects"], in_r.renames)
    sheet.setting("rows_used", fit.rows)
    _add_groups(sheet, [effect.levels for effect in effects])
    sheet.setting(
        "method", result.method, Message("pass fit(reml={})", Words(str(in_r.get("method") == "REML")))
    )
    if "residual_structure" in in_r:
        sheet.setting("residual_structure", "independent", Message("MixedLM has no other"))
    if not fit.converged or _is_short_of_its_optimum(result):
        sheet.hint("variances", "convergence", Message("MixedLM stopped before it converged; {}", _TIGHTEN))

    if fit.log_likelihood is None:
        sheet.skip(Message("statsmodels cannot evaluate it at this singular covariance"), "log_likelihood")

    errors = _errors(result)
    if in_r.details.get("inflated_errors"):  # as summary(lme) does after ML
        errors *= np.sqrt(model.nobs / (model.nobs - model.k_fe))
    table = wald_table(None, result.fe_params, errors).set_axis(fit.table.index[: model.k_fe])
    table = table[[name for name in table if name not in in_r.inapplicable]]
    add_coefficients(
        sheet, table, log_likelihood=fit.log_likelihood, converted={"std_error": _ERRORS}, tighten=_TIGHTEN
    )
    hint_at_mixed_tests(sheet)

    if sheet.has("variances"):
        values, units = _effects.variances(result, effects, in_r["variances"])
        within = tolerances.VARIANCES * floats(units.reindex(in_r["variances"].index).fillna(0))
        sheet.add("variances", values, within=within)
    sheet.add("residual_variance", result.scale, rtol=tolerances.VARIANCES)
    if sheet.has("fitted"):
        try:
            add_fitted(sheet, result.fittedvalues, np.sqrt(result.scale))
        except (ValueError, np.linalg.LinAlgError):
            sheet.skip(
                Message("statsmodels cannot predict random effects at a singular covariance"), "fitted"
            )
    return sheet


@register_counterpart(("lmer", "lme"), python=("statsmodels.OLS", "statsmodels.WLS"))
def pair_least_squares(in_r: RModel, result: Any) -> Sheet:
    """Never an agreement, though on balanced data the estimates are the same."""
    sheet = Sheet(in_r)
    _add_groups(sheet, [], Message("least squares has no random effects; use MixedLM"))
    add_coefficients(sheet, read_fit(result).table[["estimate", "std_error"]])
    sheet.skip(Message("least squares is another model"))
    return sheet


def _add_groups(sheet: Sheet, levels: list[int], fix: str | None = None) -> None:
    def formatted(counts: Any) -> str:
        return " and ".join(str(count) for count in sorted(set(counts))) or "none"

    if sheet.has("n_groups"):
        sheet.setting(
            "n_groups", formatted(levels), fix, r=formatted(floats(sheet.in_r["n_groups"]).astype(int))
        )


def _is_short_of_its_optimum(result: Any) -> bool:
    """Whether its own likelihood rises as its variances move. It can report success far from the top."""
    model = copy(result.model)
    model.reml = result.reml  # a later fit of the same model may have changed it

    def height(factor: float) -> float:
        moved = result.params_object.copy()
        moved.cov_re, moved.vcomp = moved.cov_re * factor, moved.vcomp * factor
        return model.loglike(moved)

    step = 2 * tolerances.VARIANCES
    # At a singular covariance statsmodels warns, as its fit has already, or has no likelihood at all.
    with warnings.catch_warnings(), suppress(np.linalg.LinAlgError):
        warnings.simplefilter("ignore")
        return max(height(1 - step), height(1 + step)) > height(1) + _LEAST_RISE
    return False


def _errors(result: Any) -> Floats:
    """The square roots of the diagonal of the inverse of X' V^-1 X.

    V is the residual variance times I + U U', and Woodbury's identity avoids its inverse.
    """
    model = result.model
    spread, axes = np.linalg.eigh(floats(result.cov_re)) if model.k_re else (np.empty(0), np.empty((0, 0)))
    root = axes * np.sqrt(np.clip(spread, 0, None))
    information = np.zeros((model.k_fe, model.k_fe))
    for group, x in enumerate(model.exog_li):
        parts = [model.exog_re_li[group] @ root] if model.k_re else []
        for blocks, variance in zip(model.exog_vc.mats, result.vcomp, strict=True):
            parts.append(_effects.dense(blocks[group]) * np.sqrt(variance))
        u = np.hstack(parts) / np.sqrt(result.scale)
        information += x.T @ x - x.T @ u @ np.linalg.solve(np.eye(u.shape[1]) + u.T @ u, u.T @ x)
    sizes = np.sqrt(np.diag(information))  # taken out first, so that units cost no digits
    return np.sqrt(np.diag(np.linalg.pinv(information / np.outer(sizes, sizes))) * result.scale) / sizes
