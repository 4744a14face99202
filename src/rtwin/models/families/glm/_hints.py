"""Why two generalised linear fits differ, where their settings prove it."""

from rtwin.message import Message
from rtwin.models import RModel, Sheet, Terms, is_a
from rtwin.models.families.glm._solution import GlmSolution
from rtwin.models.kit import stopping
from rtwin.models.kit.design import hint_at_conditioning, hint_at_options

_ONE_OPTIMUM = 1e-7  # in standard errors


def hint_at_glm(sheet: Sheet, fit: GlmSolution, terms: Terms) -> None:
    details, result = sheet.in_r.details, fit.result
    stopping.hint_at_r(sheet, Message("raise maxit and lower epsilon in glm.control"))
    hint_at_options(sheet, result)
    hint_at_conditioning(sheet, result, fit.design, terms)
    if fit.has_observed_errors:
        text = Message(
            'R uses the expected information and this fit the observed; pass cov_type="eim", or fit by IRLS'
        )
        sheet.hint("std_error", "information", text)
    if details.get("t_tests"):
        _hint_at_dispersion(sheet, fit)
    if details.get("theta_estimated") and is_a(result, "statsmodels.GLM"):
        text = Message(
            "glm.nb estimates theta, and GLM takes alpha as given; use statsmodels' NegativeBinomial"
        )
        sheet.hint("theta", "theta", text)


def hint_at_stop(
    sheet: Sheet, fit: GlmSolution, optimum: GlmSolution, r_optimum: RModel, terms: Terms
) -> None:
    """Name Python's early stop, if its fit, continued, reaches R's optimum."""
    gap = terms.distance(r_optimum["estimate"], optimum.estimates, r_optimum["std_error"])
    alpha_given = r_optimum.details.get("theta_estimated") and is_a(fit.result, "statsmodels.GLM")
    if gap < _ONE_OPTIMUM and not alpha_given and not fit.has_observed_errors:
        text = Message(
            "statsmodels stopped short of the optimum that it shares with R; keep the default tol, or "
            'pass method="newton"'
        )
        for name in fit.table:
            sheet.hint(name, "convergence", text)


def _hint_at_dispersion(sheet: Sheet, fit: GlmSolution) -> None:
    """R has estimated it, from the Pearson residuals of the rows that have weight."""
    if fit.dispersion == 1:
        sheet.hint("dispersion", "dispersion", Message('R estimates the dispersion; pass scale="X2" to fit'))
    elif str(getattr(fit.result.model, "scaletype", "")).lower() == "dev":
        text = Message(
            'R estimates the dispersion from Pearson residuals, not the deviance; pass scale="X2" to fit'
        )
        sheet.hint("dispersion", "dispersion", text)
    elif fit.df_residual != len(fit.model.y) - len(fit.estimates) and fit.classical:
        text = Message(
            "R counts the rows that have weight; pass var_weights, not freq_weights, and drop zero weights"
        )
        sheet.hint("dispersion", "weights", text)
