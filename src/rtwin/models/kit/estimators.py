"""Regressions that keep only their estimates: scikit-learn's, and statsmodels' penalised ones."""

from numbers import Real
from typing import Any

import numpy as np

from rtwin.errors import RtwinError
from rtwin.labels.terms import INTERCEPT
from rtwin.message import Count, Message, Name, Words
from rtwin.models.kit import pipelines, stopping, tolerances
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
_UNSCALED = Message("the Pipeline's scaling is undone")


def pair_sklearn(in_r: RModel, fitted: Any, noise: Any) -> Sheet:
    """An estimator keeps no data, so it cannot be continued. It is compared with R's optimum."""
    model = final_step(fitted)
    terms, estimates, unscaled = estimates_for(in_r, fitted)
    errors, iterative = in_r.get("std_error"), not is_a(model, "sklearn.LinearRegression")

    def against(r_fit: RModel, continued: str | None = None) -> Sheet:
        sheet = Sheet(r_fit)
        add_family(sheet, *_family(model))
        add_event(sheet, getattr(model, "classes_", None))
        terms.add(
            sheet,
            {"estimate": estimates},
            noise + (1e-8 * floats(errors) if iterative and errors is not None else 0),
            rtol=SOLVER_RTOL if iterative else 1e-8,
            converted={"estimate": noted(unscaled, continued)},
        )
        sheet.skip(Message("scikit-learn keeps only the estimates"))
        hint_at_scaling(sheet, fitted, terms)
        hint_at_sklearn(sheet, model, terms.distance(r_fit.get("estimate"), estimates, errors))
        return sheet

    optimum = stopping.r_optimum(in_r)
    if optimum and optimum[1] > stopping.SAME_POINT:
        return against(optimum[0], stopping.note(optimum[1])).in_place_of(against(in_r))
    return against(in_r)


def estimates_for(in_r: RModel, fitted: Any) -> tuple[Terms, Floats, str | None]:
    """The terms and estimates of a scikit-learn fit of one response, and a note if they were converted."""
    names, estimates, unscaled = sklearn_estimates(fitted)
    if len(estimates) > 1:
        template = "The {} has several responses or classes, and R's {} has one."
        raise RtwinError(Message(template, Words(kind(final_step(fitted))), Name(in_r.r_class[0])))
    return Terms(in_r, names, estimates.shape[1]), estimates[0], unscaled


def pair_penalised(in_r: RModel, result: Any, noise: Any) -> Sheet:
    sheet, design = Sheet(in_r), Design.of(result, has_intercept(in_r))
    terms = Terms(in_r, design.names, len(design.columns))
    terms.add(sheet, {"estimate": design.take(result.params)}, noise, converted={"estimate": design.note})
    sheet.skip(Message("a penalised fit has only estimates"))
    hint_at_options(sheet, result)
    return sheet


def sklearn_estimates(fitted: Any) -> tuple[list[str] | None, Floats, str | None]:
    """The terms, a row of estimates for each response, and a note if they were converted.

    A Pipeline is a model of the columns that it is given, so its scaling is undone.
    """
    model = final_step(fitted)
    slopes, names = np.atleast_2d(floats(model.coef_)), pipelines.feature_names(fitted)
    center, scale = pipelines.scaling(fitted)
    slopes = slopes / scale
    # Centring gives the model an intercept, even if its last step has none.
    if model.fit_intercept or center.any():
        slopes = np.c_[floats(model.intercept_).reshape(-1, 1) - slopes @ center[:, None], slopes]
        names = names and [INTERCEPT, *names]
    return names, slopes, _UNSCALED if (scale != 1).any() or center.any() else None


def hint_at_scaling(sheet: Sheet, fitted: Any, terms: Terms) -> None:
    """Say so if R's estimates are those of the Pipeline's scaled columns."""
    in_r, model = sheet.in_r, final_step(fitted)
    scaled = sklearn_estimates(model)[1][0]
    if model is fitted or len(scaled) != terms.kept.sum():
        return
    if terms.distance(in_r.get("estimate"), scaled, in_r.get("std_error")) < tolerances.ESTIMATES:
        text = Message(
            "R's estimates are those of the scaled columns; compare the Pipeline's last step, pipeline[-1]"
        )
        sheet.hint("estimate", "scaling", text)


def hint_at_sklearn(sheet: Sheet, model: Any, distance: float) -> None:
    """Name the settings that move the estimates, which are `distance` standard errors from R's."""
    if penalty := penalty_of(model):
        template = "{} has a penalty, {}, and R has none; pass {}"
        text = Message(template, Words(type(model).__name__), Words(penalty[0]), Words(penalty[1]))
        sheet.hint("estimate", "shrinkage", text)
    elif is_a(model, *GENERALISED):
        if largest(model.n_iter_) >= model.max_iter:
            sheet.hint("estimate", "convergence", Message("scikit-learn stopped at max_iter; raise it"))
        elif distance < tolerances.NEAR and (model.tol > 1e-10 or not model.solver.startswith("newton")):
            # Before scikit-learn 1.6, newton-cholesky fits no softmax.
            solver = "newton-cg" if len(getattr(model, "classes_", ())) > 2 else "newton-cholesky"
            template = (
                "the estimates are as near as {} comes at tol={}, which is too loose to tell; pass "
                'solver="{}", tol=1e-12, and compare again'
            )
            text = Message(template, Words(model.solver), Words(format(model.tol, "g")), Words(solver))
            sheet.hint("estimate", "convergence", text)
    elif getattr(model, "rank_", np.inf) < model.n_features_in_:
        template = "LinearRegression took only {} columns to be independent; drop or rescale some"
        text = Message(template, Count(model.rank_))
        sheet.hint("estimate", "aliased", text)
    stopping.hint_at_r(sheet, Message("raise its maxit and tighten its tolerance"))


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
