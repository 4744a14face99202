"""The fields of a table of coefficients, under whichever headers R gave it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.models import floats
from rtwin.models.kit.headers import headers_by_field

# The headers of each field. Where a table has two, the first counts.
_HEADERS = {
    "estimate": ("estimate", "coef", "value"),
    "std_error": ("robust se", "Std. Error", "Std.err", "se(coef)", "se"),
    "statistic": ("statistic", "t value", "t-value", "z value", "z-value", "z", "t", "Wald", "zval", "tval"),
    "p_value": ("p.value", "p-value", "Pr(>|t|)", "Pr(>|z|)", "Pr(>|W|)", "p", "pval"),
    "conf_low": ("conf.low", "CI Lower"),
    "conf_high": ("conf.high", "CI Upper"),
}
_LABELS = {"term": ("term",), "effect": ("effect",)}
# Columns of R's own tables that name a row, or follow from the fields.
_DERIVED = {"derived": ("exp(coef)", "df", "group", "component", "coef.type", "y.level", "outcome")}
_TABLES = ("coefficients", "tTable", "table", "p.table")  # where a summary keeps its table
_PARTS = {"count": "count_", "zero": "zero_", "mean": "", "precision": "(phi)_"}
_MEMBERS = {
    "summary.lm": {
        "sigma": "sigma",
        "r_squared": "r.squared",
        "adj_r_squared": "adj.r.squared",
        "residuals": "residuals",
    },
    "summary.glm": {
        "dispersion": "dispersion",
        "deviance": "deviance",
        "null_deviance": "null.deviance",
        "df_residual": "df.residual",
    },
    "summary.coxph": {"rows_used": "n", "events": "nevent"},
}


def table_fields(value: Any) -> dict[str, Any] | None:
    """The fields of `summary()`, `coef(summary())`, `tidy()` or `coeftest()`. None for any other value."""
    if isinstance(value, pd.DataFrame):
        fields, about = _by_term(value), value.attrs.get("r", {})
        # coeftest notes nobs(), which for a Cox model is the count of events.
        counted = {"rows_used": about["nobs"][0]} if about.get("nobs") else {}
        return fields and counted | fields
    r_class = getattr(value, "r_class", ())
    if isinstance(value, list):  # MASS leaves a member of its summaries unnamed, so they come as pairs
        value = dict(pair for pair in value if isinstance(pair, tuple))
    elif not any(name.startswith("summary.") for name in r_class):
        return None
    tables = (_whole(value.get(name)) for name in _TABLES)
    fields = next(filter(None, (_by_term(table) for table in tables if table is not None)), None)
    if fields is None:
        return None
    if r_class:
        fields[".details"]["model_class"] = r_class[0].removeprefix("summary.")
    return _of_summary(value, r_class) | fields | _cox_limits(value, r_class)


def class_fields(value: Any) -> dict[str, Any] | None:
    """The fields of `summary()` or `tidy()` of a `multinom`. None for any other value."""
    if "summary.multinom" in getattr(value, "r_class", ()):
        estimates, errors = value.get("coefficients"), value.get("standard.errors")
        if not isinstance(estimates, pd.DataFrame):  # of two classes
            return None
        value = pd.DataFrame(
            {"estimate": estimates.to_numpy().ravel(), "std.error": np.ravel(errors)},
            pd.MultiIndex.from_product([estimates.index, estimates.columns], names=["y.level", "term"]),
        ).reset_index()
    if not isinstance(value, pd.DataFrame) or not {"y.level", "term"} <= {*value}:
        return None
    classes, terms = value["y.level"].map(str), value["term"].map(str)
    fields = _by_term(value.assign(term=list(map(in_class, terms, classes))))
    if fields:
        fields[".details"] |= {"classes": list(classes.unique()), "terms": list(terms.unique())}
    return fields


def in_class(term: str, level: str) -> str:
    return f"{term} for {level}"


def limit_fields(value: Any) -> dict[str, Any] | None:
    """The fields of `confint()`, whose headers are such as "2.5 %". None for any other value."""
    if not isinstance(value, pd.DataFrame) or value.shape[1] != 2:
        return None
    if not all(re.fullmatch(r"\d+(\.\d+)? ?%", str(header)) for header in value.columns):
        return None
    lower, upper = (float(header.rstrip(" %")) / 100 for header in value.columns)
    if not 0 < lower < upper or not np.isclose(lower + upper, 1, 0, 1e-3):  # R rounds the headers
        return None
    low, high = (column.astype(float) for _, column in value.items())
    return {"conf_low": low, "conf_high": high, ".details": {"level": 1 - 2 * lower}}


def _whole(table: Any) -> pd.DataFrame | None:
    """One table, where a model of two parts has one for each. Its terms are named as coef() names them."""
    if isinstance(table, dict) and table and table.keys() <= _PARTS.keys():
        parts = (
            part.rename(index=lambda term, name=name: term if term == "(phi)" else _PARTS[name] + term)
            for name, part in table.items()
        )
        return pd.concat(list(parts))
    return table if isinstance(table, pd.DataFrame) else None


def _by_term(table: pd.DataFrame) -> dict[str, Any] | None:
    matches = headers_by_field(table.columns, _HEADERS | _LABELS | _DERIVED)
    headers = {name: found[0] for name, found in matches.items()}
    if not {"estimate", "std_error"} <= headers.keys() or not len(table):
        return None
    known = {header for found in matches.values() for header in found}
    details: dict[str, Any] = {"other_columns": [header for header in table if header not in known]}
    if "effect" in headers:  # a mixed model's table goes on with its variances
        is_fixed = (table[headers["effect"]] == "fixed").to_numpy(bool)
        table, details["has_variances"] = table[is_fixed], not is_fixed.all()
    terms = pd.Index(table[headers["term"]] if "term" in headers else table.index, name=None)
    if not terms.is_unique or not all(isinstance(term, str) for term in terms):
        return None
    fields: dict[str, Any] = {}
    for name in _HEADERS:
        header = headers.get(name)
        if header is not None and pd.api.types.is_numeric_dtype(table[header]):
            fields[name] = pd.Series(table[header].to_numpy(float, na_value=np.nan), list(terms))
    if not {"estimate", "std_error"} <= fields.keys():
        return None
    return dict.fromkeys(_HEADERS) | fields | {".details": details}


def _of_summary(summary: Mapping[str, Any], r_class: tuple[str, ...]) -> dict[str, Any]:
    """What a summary holds beside its table."""
    known = next((name for name in r_class if name in _MEMBERS), None)
    fields = {name: summary.get(member) for name, member in _MEMBERS.get(known or "", {}).items()}
    if known in ("summary.lm", "summary.glm") and len(summary.get("df", ())) == 3:
        rank, residual, _ = summary["df"]
        fields |= {"rows_used": int(rank + residual), "df_residual": int(residual)}
    if known == "summary.lm":
        test = summary.get("fstatistic")
        fields |= {"f_statistic": None if test is None else float(np.asarray(test)[0]), "f_p_value": None}
    if known == "summary.coxph":
        fields["log_likelihood"] = float(np.asarray(summary["loglik"])[-1])
        fields["concordance"] = (
            float(np.asarray(summary["concordance"])[0]) if "concordance" in summary else None
        )
    if "summary.nls" in r_class:
        terms, residual = summary["df"]
        fields |= {"rows_used": int(terms + residual), "rss": summary["sigma"] ** 2 * residual}
    if known == "summary.glm":
        fields["link"] = (summary.get("family") or {}).get("link")
        aic = floats(summary.get("aic", np.nan)).item()
        fields["aic"] = aic if np.isfinite(aic) else None  # a quasi-likelihood has none
    return fields


def _cox_limits(summary: Mapping[str, Any], r_class: tuple[str, ...]) -> dict[str, Any]:
    """The logarithms of the last two columns of a Cox model's table of hazard ratios."""
    ratios = summary.get("conf.int")
    if "summary.coxph" not in r_class or not isinstance(ratios, pd.DataFrame):
        return {}
    return {"conf_low": np.log(ratios.iloc[:, -2]), "conf_high": np.log(ratios.iloc[:, -1])}
