"""R's coxph and clogit against statsmodels' PHReg and ConditionalLogit."""

from typing import Any

import numpy as np

from rtwin.message import Message, Words
from rtwin.models import Fit, RModel, Sheet, add_coefficients, read_fit, register_counterpart
from rtwin.models.families.coxph._sandwich import hint_at_tied_events


@register_counterpart("coxph", python="statsmodels.PHReg")
def pair_phreg(in_r: RModel, result: Any) -> Sheet:
    sheet, model, fit = Sheet(in_r), result.model, read_fit(result)
    event_times = model.endog[model.status == 1]
    sheet.settings(rows_used=len(model.endog), events=len(event_times), strata=model.surv.nstrat_orig)
    sheet.setting("ties", model.ties, _fix_for_ties(in_r))
    sheet.setting("penalised", fit.penalised, Message("use fit, not fit_regularized"))
    # A result of statsmodels 0.14 has no groups of its own.
    is_robust = getattr(result, "groups", model.groups) is not None
    sheet.setting(
        "errors", "robust" if is_robust else "model-based", Message("fit(groups=...) gives robust ones")
    )
    if fit.penalised:
        return _with_estimates_only(sheet, fit)

    if model.entry is not None and np.isin(model.entry, event_times).any():
        text = Message(
            "some rows enter at the time of an event. PHReg counts them as at risk then, and R does not; "
            "add to entry a little less than the smallest step between times"
        )
        sheet.hint("log_likelihood", "entry", text)
    if fit.table["estimate"].isna().all():
        template = 'PHReg\'s Newton steps diverged; pass fit(method="bfgs", gtol=1e-8)'
        sheet.hint("estimate", "convergence", Message(template))
    elif is_robust and model.surv.n_obs < len(model.endog):
        text = Message(
            "PHReg's robust errors are NaN once a row is at risk at no event, as when it is censored "
            "before the first; lifelines' CoxPHFitter takes cluster_col="
        )
        sheet.hint("std_error", "not_a_number", text)
    gap = add_coefficients(sheet, fit.table, log_likelihood=fit.log_likelihood)
    hint_at_tied_events(sheet, event_times, gap)
    return sheet


@register_counterpart("coxph", python="statsmodels.ConditionalLogit")
def pair_conditional_logit(in_r: RModel, result: Any) -> Sheet:
    sheet, model, fit = Sheet(in_r), result.model, read_fit(result)
    # Its nobs leaves out the strata with one outcome only, which R counts.
    sheet.settings(rows_used=len(model.endog), events=model.endog.sum(), strata=len(set(model.groups)))
    sheet.setting("ties", "exact", _fix_for_ties(in_r))
    sheet.settings(penalised=fit.penalised, errors="model-based")
    if fit.penalised:
        return _with_estimates_only(sheet, fit)

    add_coefficients(
        sheet, fit.table, log_likelihood=fit.log_likelihood, tighten=Message('pass method="newton"')
    )
    return sheet


def _with_estimates_only(sheet: Sheet, fit: Fit) -> Sheet:
    add_coefficients(sheet, fit.table[["estimate"]])
    sheet.skip(Message("a penalised fit has only estimates"))
    return sheet


def _fix_for_ties(in_r: RModel) -> str:
    if in_r.get("ties") == "exact":
        return Message("only ConditionalLogit has the exact likelihood, and only for matched sets")
    return Message('use PHReg with ties="{}"', Words(in_r.get("ties", "")))
