"""Regressions that keep only their estimates: scikit-learn's, and statsmodels' penalised ones."""

from numbers import Real
from typing import Any

import numpy as np

from rtwin.errors import RtwinError
from rtwin.labels.terms import INTERCEPT
from rtwin.models.kit import pipelines, stopping
from rtwin.models.kit.classes import add_event
from rtwin.models.kit.design import Design, hint_at_options
from rtwin.models.kit.distributions import add_family, link_of_power, name_of_power
from rtwin.models.kit.kinds import final_step, is_a, kind
from rtwin.models.kit.sheet import Floats, Sheet, floats, largest, noted
from rtwin.models.kit.terms import Terms, has_intercept
from rtwin.values import RModel

LEAST_SQUARES = ("sklearn.LinearRegression", "sklearn.Ridge", "sklearn.Lasso", "sklearn.ElasticNet")
GENERALISED = (
    "sklearn.LogisticRegression",
    "sklearn.PoissonRegressor",
    "sklearn.GammaRegressor",
    "sklearn.TweedieRegressor",
)
# An optimiser that watches its objective finds the optimum to about half of a double's digits.
SOLVER_RTOL = 1e-6
UNSCALED = "the Pipeline's scaling is undone"


def pair_sklearn(in_r: RModel, fitted: Any, noise: Any) -> Sheet:
    model = final_step(fitted)
    terms, estimates, scaled = estimates_for(in_r, fitted)
    errors, iterative = in_r.get("std_error"), not is_a(model, "sklearn.LinearRegression")

    def against(own: RModel, carried_on: str | None = None) -> Sheet:
        sheet = Sheet(own)
        add_family(sheet, *_family(model))
        add_event(sheet, getattr(model, "classes_", None))
        terms.add(
            sheet,
            {"estimate": estimates},
            noise + (1e-8 * floats(errors) if iterative and errors is not None else 0),
            rtol=SOLVER_RTOL if iterative else 1e-8,
            converted={"estimate": noted(scaled, carried_on)},
        )
        sheet.skip("scikit-learn keeps only the estimates")
        hint_at_sklearn(sheet, model, terms.distance(own.get("estimate"), estimates, errors))
        return sheet

    if optimum := stopping.r_optimum(in_r):
        gaps = [terms.distance(side["estimate"], estimates, errors) for side in (in_r, optimum[0])]
        if gaps[0] > stopping.SAME_POINT and gaps[1] < gaps[0] / 2:
            return against(optimum[0], stopping.note(optimum[1])).in_place_of(against(in_r))
    return against(in_r)


def estimates_for(in_r: RModel, fitted: Any) -> tuple[Terms, Floats, str | None]:
    """A scikit-learn fit's terms and estimates, on the scale that is nearer to R's; and a note of that."""
    names, candidates = sklearn_estimates(fitted)
    if len(candidates[None]) > 1:
        raise RtwinError(
            f"The {kind(final_step(fitted))} has several responses or classes, and R's {in_r.r_class[0]} one."
        )
    terms = Terms(in_r, names, candidates[None].shape[1])
    errors = in_r.get("std_error")
    scaled = min(candidates, key=lambda how: terms.distance(in_r.get("estimate"), candidates[how][0], errors))
    return terms, candidates[scaled][0], scaled


def pair_penalised(in_r: RModel, result: Any, noise: Any) -> Sheet:
    sheet, design = Sheet(in_r), Design.of(result, has_intercept(in_r))
    terms = Terms(in_r, design.names, len(design.columns))
    terms.add(sheet, {"estimate": design.take(result.params)}, noise, converted={"estimate": design.note})
    sheet.skip("a penalised fit has only estimates")
    hint_at_options(sheet, result)
    return sheet


def sklearn_estimates(fitted: Any) -> tuple[list[str] | None, dict[str | None, Floats]]:
    """The terms, and a row of estimates for each response, by how they were converted.

    R may have been given the raw columns or the scaled ones, so a Pipeline's come both ways.
    """
    model = final_step(fitted)
    slopes, names = np.atleast_2d(floats(model.coef_)), pipelines.feature_names(fitted)
    center, scale = pipelines.scaling(fitted)
    intercept = floats(model.intercept_).reshape(-1, 1)
    candidates: dict[str | None, Floats] = {}
    if (scale != 1).any() or center.any():
        if model.fit_intercept:
            candidates[UNSCALED] = np.c_[intercept - (slopes / scale) @ center[:, None], slopes / scale]
        elif not center.any():
            candidates[UNSCALED] = slopes / scale
    candidates[None] = np.c_[intercept, slopes] if model.fit_intercept else slopes
    return names and [INTERCEPT] * model.fit_intercept + names, candidates


def hint_at_sklearn(sheet: Sheet, model: Any, distance: float) -> None:
    """Name the settings that move the estimates, which are `distance` standard errors from R's."""
    if penalty := penalty_of(model):
        text = f"{type(model).__name__} has a penalty, {penalty[0]}, and R has none; pass {penalty[1]}"
        sheet.hint("estimate", "shrinkage", text)
    elif is_a(model, *GENERALISED):
        if largest(model.n_iter_) >= model.max_iter:
            sheet.hint("estimate", "convergence", "scikit-learn stopped at max_iter; raise it")
        elif distance < 0.05 and (model.tol > 1e-10 or not model.solver.startswith("newton")):
            # Before scikit-learn 1.6, newton-cholesky fits no softmax.
            solver = "newton-cg" if len(getattr(model, "classes_", ())) > 2 else "newton-cholesky"
            text = (
                f"the estimates are as near as {model.solver} comes at tol={model.tol:g}, which is too loose "
                f'to tell; pass solver="{solver}", tol=1e-12, and compare again'
            )
            sheet.hint("estimate", "convergence", text)
    elif getattr(model, "rank_", np.inf) < model.n_features_in_:
        text = f"LinearRegression took only {model.rank_} columns to be independent; drop or rescale some"
        sheet.hint("estimate", "aliased", text)
    stopping.hint_at_r(sheet, "raise its maxit and tighten its tolerance")


def penalty_of(model: Any) -> tuple[str, str] | None:
    """The setting that penalises the fit, and the one that would not."""
    if getattr(model, "penalty", "") is None:
        return None
    # From scikit-learn 1.10 LogisticRegression has both, and C counts only if it is set.
    if isinstance(getattr(model, "C", None), Real):
        return (f"C={model.C:g}", "C=np.inf") if np.isfinite(model.C) else None
    alpha = largest(getattr(model, "alpha", 0))
    return (f"alpha={alpha:g}", "alpha=0") if alpha else None


def _family(model: Any) -> tuple[str, str]:
    if is_a(model, "sklearn.LogisticRegression"):
        return "binomial", "logit"
    if is_a(model, "sklearn.TweedieRegressor"):
        automatic = link_of_power(int(model.power <= 0))
        return name_of_power(model.power), automatic if model.link == "auto" else model.link
    if is_a(model, *LEAST_SQUARES):
        return "gaussian", "identity"
    return "poisson" if is_a(model, "sklearn.PoissonRegressor") else "Gamma", "log"
