"""R's coxph against lifelines' CoxPHFitter and CoxTimeVaryingFitter."""

from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.models import RModel, Sheet, add_coefficients, is_a, read_fit, register_counterpart
from rtwin.models.families.coxph._sandwich import hint_at_tied_events
from rtwin.models.kit.fits import add_level

# Two rows whose risks are almost equal may change places between fits that stopped at different points.
_CONCORDANCE = 1e-3
_TIGHTEN = Message('pass fit_options={{"precision": 1e-14, "r_precision": 1e-16}}')


@register_counterpart("coxph", python=("lifelines.CoxPHFitter", "lifelines.CoxTimeVaryingFitter"))
def pair_fitter(in_r: RModel, fitter: Any) -> Sheet:
    if getattr(fitter, "baseline_estimation_method", "breslow") != "breslow":
        template = (
            "With a spline or piecewise baseline, CoxPHFitter is a parametric model, and R's coxph is "
            "not. Leave baseline_estimation_method at its default."
        )
        raise RtwinError(Message(template))
    sheet, fit = Sheet(in_r), read_fit(fitter)
    sheet.settings(rows_used=fit.rows, events=int(fitter.event_observed.sum()), strata=_count_strata(fitter))
    sheet.setting(
        "ties", "efron", Message("lifelines has only Efron's method, and statsmodels' PHReg Breslow's too")
    )
    sheet.setting("penalised", fit.penalised, Message("pass penalizer=0"))
    is_robust = fit.covariance == "robust"
    template = "robust=True or cluster_col= gives robust ones"
    sheet.setting("errors", "robust" if is_robust else "model-based", Message(template))
    gap = add_coefficients(sheet, fit.table, log_likelihood=fit.log_likelihood, tighten=_TIGHTEN)
    add_level(sheet, fit)
    if is_a(fitter, "lifelines.CoxPHFitter"):
        add_concordance(sheet, fitter)
    if is_robust:
        hint_at_tied_events(sheet, fitter.durations[fitter.event_observed], gap)
    sheet.skip(Message("CoxTimeVaryingFitter does not report it"))
    return sheet


def add_concordance(sheet: Sheet, fitter: Any) -> None:
    if fitter.weights_col or fitter.entry_col:
        sheet.skip(Message("lifelines has none that allows for weights or times of entry"), "concordance")
    else:
        sheet.add("concordance", fitter.concordance_index_, within=_CONCORDANCE)


def _count_strata(fitter: Any) -> int:
    if fitter.strata is None:
        return 1
    if is_a(fitter, "lifelines.CoxTimeVaryingFitter"):  # its rows go by stratum, and then by subject
        return fitter.event_observed.index.droplevel(-1).nunique()
    return fitter.baseline_hazard_.shape[1]
