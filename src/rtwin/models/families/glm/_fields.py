"""R's fields from one of statsmodels' generalised linear fits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, Terms, floats, is_a, tolerances, wald_table
from rtwin.models.families.glm._hints import hint_at_glm, hint_at_stop
from rtwin.models.families.glm._rounding import RoundingNoise
from rtwin.models.families.glm._solution import GlmSolution
from rtwin.models.kit import stopping
from rtwin.models.kit.classes import add_event, formula_event
from rtwin.models.kit.distributions import add_family
from rtwin.models.kit.reported import edits, excess
from rtwin.models.kit.sheet import NOISE, Floats, largest, noted
from rtwin.models.kit.terms import LIKELIHOOD, has_intercept, hint_at_tests
from rtwin.models.kit.wald import INFERENCE, LIMITS


def pair_as_glm(in_r: RModel, result: Any) -> Sheet:
    fit = GlmSolution.of(result, has_intercept(in_r))
    terms = Terms(in_r, fit.design.names, len(fit.estimates))
    fields = GlmFields(fit, fit, terms, RoundingNoise.of_glm(in_r))
    reported = fields.of_glm(in_r)
    errors = in_r.get("std_error")
    gap = max(terms.distance(in_r.get(name), values, errors) for name, values in fit.table.items())
    r_optimum = stopping.r_optimum(in_r)
    # The fits are continued only if where they stopped could explain the whole gap.
    if not (r_optimum and fit.classical and stopping.SAME_POINT < gap < tolerances.NEAR):
        return reported
    optimum = fit.optimum(free_theta=bool(in_r.details.get("theta_estimated")))
    if optimum is None:
        return reported
    if not fit.stopped_by_default_rule(optimum):
        hint_at_stop(reported, fit, optimum, r_optimum[0], terms)
        return reported
    note = stopping.note(r_optimum[1], stopping.shortfall(fit.table, optimum.table))
    return replace(fields, fit=optimum, continued=note).of_glm(r_optimum[0]).in_place_of(reported)


def add_as_lm(sheet: Sheet, result: Any, rounding: RoundingNoise) -> None:
    fit = GlmSolution.of(result, has_intercept(sheet.in_r))
    fields = GlmFields(fit, fit, Terms(sheet.in_r, fit.design.names, len(fit.estimates)), rounding)
    fields.add_terms(sheet)
    floor = rounding.relative * largest(sheet.in_r.get("sigma", 0.0))
    sheet.add("sigma", np.sqrt(fit.dispersion), floor=floor)
    fields.add_likelihood(sheet)
    fitted, residuals = fields.by_row()
    sheet.add_rows("fitted", fitted, floor=rounding.fitted)
    sheet.add_rows("residuals", residuals, floor=10 * rounding.fitted)
    sheet.skip(Message("statsmodels' GLM does not report it"))


@dataclass(frozen=True)
class GlmFields:
    """Each is worked out from `fit`, and moved by what the result reports beyond what `stopped` implies."""

    stopped: GlmSolution
    fit: GlmSolution  # the same, or at its optimum
    terms: Terms
    rounding: RoundingNoise
    continued: str | None = None

    @property
    def result(self) -> Any:
        return self.stopped.result

    def of_glm(self, in_r: RModel) -> Sheet:
        sheet, fit, rounding = Sheet(in_r), self.fit, self.rounding
        self.add_terms(sheet)
        add_event(sheet, formula_event(self.result))
        floor = rounding.relative * largest(in_r.get("dispersion", 0.0))
        sheet.add("dispersion", fit.dispersion, rtol=rounding.rtol, floor=floor)
        if fit.model.name == "Negative Binomial":
            sheet.add("theta", 1 / fit.model.family.alpha, rtol=rounding.rtol, converted=Message("1 / alpha"))
        self.add_deviances(sheet)
        self.add_likelihood(sheet)
        fitted, residuals = self.by_row()
        sheet.add_rows("fitted", fitted, rtol=rounding.rtol, floor=rounding.fitted)
        floor = 1e-3 * rounding.rtol * largest(in_r.get("fitted", 0.0))
        sheet.add_rows("response_residuals", residuals, rtol=rounding.rtol, floor=floor)
        if in_r.details.get("t_tests") and (in_r.get("df_residual") == 0 or rounding.is_all_noise):
            template = "the fit is perfect, so this is rounding noise"
            sheet.skip(Message(template), *INFERENCE, "dispersion", *LIKELIHOOD)
        hint_at_glm(sheet, fit, self.terms)
        return sheet

    def add_terms(self, sheet: Sheet) -> None:
        fit, result, is_lm = self.fit, self.result, sheet.in_r.family == "lm"
        sheet.settings(rows_used=len(fit.model.y))
        add_family(sheet, fit.model.name, fit.link)
        converted: dict[str, str | None] = dict.fromkeys(INFERENCE, fit.errors_note)
        converted["estimate"] = noted(fit.design.note, self.continued)
        df = result.df_resid if result.use_t else None
        table = wald_table(None, fit.estimates, fit.errors, df)
        if result.use_t and not is_lm:
            # No option gives tests from t and limits from the normal, as summary and confint.default do.
            table[list(LIMITS)] = wald_table(None, fit.estimates, fit.errors)[list(LIMITS)]
            converted |= dict.fromkeys(LIMITS, Message("from the normal, as in R's confint.default"))
        for name, beyond in self._table_excess(df).items():
            table[name] = table[name] + beyond
        noise = self.rounding
        self.terms.add(
            sheet, table, noise.estimates, error_noise=noise.relative, rtol=noise.rtol, converted=converted
        )
        hint_at_tests(sheet, in_r=is_lm or sheet.in_r.details.get("t_tests", False), in_python=result.use_t)

        counted = getattr(result.model, "wnobs", len(result.model.endog))
        by_rows = len(fit.model.y) - round(counted - fit.df_residual)
        note = None if by_rows == fit.df_residual else Message("counted in rows that have weight, as in R")
        sheet.add("df_residual", by_rows, converted=note)

    def _table_excess(self, df: float | None) -> dict[str, Floats]:
        result, take = self.result, self.stopped.design.take
        if result.normalized_cov_params is None:
            return {}
        implied = wald_table(None, self.stopped.estimates, take(result.bse), df)
        low, high = floats(result.conf_int())[self.stopped.design.columns].T
        reported = {
            "statistic": take(result.tvalues),
            "p_value": take(result.pvalues),
            "conf_low": low,
            "conf_high": high,
        }
        found = {name: excess(values, implied[name]) for name, values in reported.items()}
        return found | ({"std_error": take(edits(result, "bse"))} if self.stopped.errors_note else {})

    def add_deviances(self, sheet: Sheet) -> None:
        model, intercept = self.fit.model, has_intercept(sheet.in_r)
        deviance, null_deviance = model.deviance(self.fit.mean), model.null_deviance(intercept)
        note: str | None
        null_note: str | None
        note = null_note = Message(
            "from the fitted values: {} reports none", Words(type(self.result.model).__name__)
        )
        if is_a(self.result, "statsmodels.GLM"):
            before = self.stopped.model
            template = "of the offset alone, as R has it with no intercept"
            note, null_note = (None, None if intercept else Message(template))
            deviance += excess(self.result.deviance, before.deviance(self.stopped.mean)).item()
            if intercept and not model.offset.any():
                null_deviance += excess(self.result.null_deviance, before.null_deviance(intercept)).item()
            else:
                null_deviance += edits(self.result, "null_deviance").item()
        rtol, floor = self.rounding.rtol, self.rounding.deviance
        sheet.add("deviance", deviance, rtol=rtol, floor=floor, converted=note)
        # With an offset it is a fit of its own, which R stops at a relative change of 1e-8.
        rtol = max(rtol, 1e-7) if model.offset.any() else rtol
        sheet.add("null_deviance", null_deviance, rtol=rtol, floor=floor, converted=null_note)

    def add_likelihood(self, sheet: Sheet) -> None:
        wanted = [name for name in LIKELIHOOD if sheet.has(name)]
        if not wanted:
            return
        result, model, details = self.result, self.fit.model, sheet.in_r.details
        extra = "the dispersion" if model.has_dispersion else None
        extra = "theta" if details.get("theta_estimated") else extra
        count = len(self.fit.estimates) if self.fit.classical else np.linalg.matrix_rank(model.x)
        count += extra is not None
        value, before = (
            model.log_likelihood(self.fit.mean),
            self.stopped.model.log_likelihood(self.stopped.mean),
        )
        template = "as R defines it for this family and these weights"
        defined = None if np.isclose(before, result.llf, 1e-6, 0) else Message(template)
        counts = defined or (extra and Message("R counts {} as a parameter", Words(extra)))
        unweighted = details.get("rows_of_no_weight", 0)
        bic = np.log(len(model.y) + unweighted) * count - 2 * value
        bic_note = Message("R counts the rows of weight zero too") if unweighted else counts
        bic_name = "bic_llf" if is_a(result, "statsmodels.GLM") else "bic"
        options = {"rtol": self.rounding.rtol, "floor": (2 * self.rounding.relative + NOISE) * len(model.y)}
        sheet.add("log_likelihood", value + edits(result, "llf").item(), converted=defined, **options)
        sheet.add("aic", 2 * count - 2 * value + edits(result, "aic").item(), converted=counts, **options)
        sheet.add("bic", bic + edits(result, bic_name).item(), converted=bic_note, **options)

    def by_row(self) -> tuple[Floats, Floats]:
        """The fitted means, and the response minus those."""
        result, used, mean = self.result, self.stopped.used, self.fit.mean
        # Logit and the other discrete models call the linear predictor "fitted", so they report no mean.
        if is_a(result, "statsmodels.GLM", "statsmodels.OLS", "statsmodels.WLS"):
            beyond = excess(floats(result.fittedvalues)[used], self.stopped.mean)
        else:
            beyond = edits(result, "fittedvalues")[used]
        residuals = "resid_response" if "resid_response" in dir(result) else "resid"
        return mean + beyond, self.fit.model.y - mean + edits(result, residuals)[used]
