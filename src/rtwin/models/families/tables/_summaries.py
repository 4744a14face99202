"""What summary() of an lm, a glm or a coxph holds beside its table, compared with Python's fit."""

from typing import Any

import numpy as np

from rtwin.message import Message
from rtwin.models import Fit, Sheet, add_likelihood, floats, is_a, tolerances
from rtwin.models.families.coxph.lifelines import add_concordance
from rtwin.models.families.lm.statsmodels import LEAST_SQUARES, add_r_squared
from rtwin.models.kit.design import Design
from rtwin.models.kit.sheet import NOISE, largest
from rtwin.models.kit.terms import has_intercept

_GENERALISED = tuple(f"statsmodels.{name}" for name in ("GLM", "Logit", "Probit", "Poisson"))


def add_summary(sheet: Sheet, result: Any, fit: Fit) -> None:
    in_r = sheet.in_r
    if "events" in in_r and fit.events is not None:
        sheet.settings(events=fit.events)
    if "log_likelihood" in in_r and fit.log_likelihood is not None:
        add_likelihood(sheet, log_likelihood=fit.log_likelihood)
    if in_r.details.get("model_class") == "coxph":
        why = Message("they follow from the likelihood and the estimates, which are compared")
        sheet.unavailable("tests_of_the_model", why)
    if "concordance" in in_r and is_a(result, "lifelines.CoxPHFitter"):
        add_concordance(sheet, result)
    if "df_residual" in in_r and is_a(result, *LEAST_SQUARES, *_GENERALISED):
        sheet.settings(df_residual=fit.df_residual)
    if "link" in in_r and is_a(result, *_GENERALISED) and not fit.penalised:
        _add_glm(sheet, result, fit)
    if "sigma" in in_r and is_a(result, *LEAST_SQUARES) and not fit.penalised:
        sheet.add("sigma", float(np.sqrt(result.scale)))
        add_r_squared(sheet, result, 10 * NOISE)
        if "residuals" in in_r:  # R's summary has them weighted
            floor = tolerances.ROUNDING * (in_r["sigma"] + largest(result.model.wendog) * 1e-3)
            sheet.add_rows("residuals", floats(result.wresid), floor=floor)


def _add_glm(sheet: Sheet, result: Any, fit: Fit) -> None:
    from rtwin.models.kit.likelihood import Likelihood

    intercept = has_intercept(sheet.in_r)
    design = Design.of(result, intercept)
    model, _ = Likelihood.of(result, design.columns)
    mean = model.mean(design.take(result.params))
    sheet.settings(link=model.family.link.name)
    sheet.add("dispersion", float(result.scale), rtol=tolerances.ERRORS if fit.iterative else 1e-8)
    if is_a(result, "statsmodels.GLM"):
        add_likelihood(sheet, iterative=fit.iterative, deviance=result.deviance)
    else:
        add_likelihood(sheet, converted=Message("from the fitted values"), deviance=model.deviance(mean))
    count = len(design.columns) + model.has_dispersion
    as_in_r = {
        "null_deviance": model.null_deviance(intercept),
        "aic": 2 * count - 2 * model.log_likelihood(mean),
    }
    if model.name == "Negative Binomial" and sheet.in_r.details.get("model_class") == "negbin":
        as_in_r["aic"] += 2  # for theta
    add_likelihood(sheet, iterative=fit.iterative, converted=Message("as R defines it"), **as_in_r)
