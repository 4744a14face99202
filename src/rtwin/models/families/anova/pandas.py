"""R's analysis of variance tables, against DataFrames such as statsmodels' anova_lm returns."""

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, floats, register_counterpart
from rtwin.models.kit.headers import headers_by_field
from rtwin.models.kit.sheet import NOISE, UNDERFLOW, largest, listed
from rtwin.models.kit.terms import with_r_names

# The headers that Python's libraries give each of R's fields, besides the field's own name.
_HEADERS = {
    "df": ("df_diff",),
    "sum_sq": ("ss_diff", "Sum of Sq", "SS"),
    "mean_sq": ("MS",),
    "statistic": ("F", "F value", "Chisq", "chi2", "LRT", "LR Chisq"),
    "p_value": ("PR(>F)", "Pr > F", "Pr(>Chi)", "Pr(>Chisq)", "p", "p-value", "p-unc", "p_unc"),
    "df_residual": ("df_resid", "Res.Df", "Resid. Df"),
    "rss": ("ssr",),
    "residual_deviance": ("Resid. Dev",),
}


@register_counterpart("anova", python=pd.DataFrame)
def pair_anova(in_r: RModel, table: pd.DataFrame) -> Sheet:
    sheet, converted = Sheet(in_r), {}
    columns = _columns(in_r, _with_r_terms(sheet, table))
    if (
        "<none>" in getattr(in_r.get("rss"), "index", ())
        and "Residual" in table.index
        and "sum_sq" in columns
    ):
        template = "each term's sum of squares plus the residual one"
        columns, converted["rss"] = (_as_deletions(columns), Message(template))
        sheet.skip(Message("anova_lm does not have it"), "aic")
    if "mean_sq" not in columns and {"sum_sq", "df"} <= columns.keys():
        columns["mean_sq"], converted["mean_sq"] = columns["sum_sq"] / columns["df"], Message("sum_sq / df")
    if "df" in columns and "df_diff" in table and len(table) and columns["df"].iloc[0] == 0:
        columns["df"] = columns["df"].where(np.arange(len(table)) > 0)
        converted["df"] = Message("the first model has none, where statsmodels has 0")

    # Each row's share of a total is no more exact than the total.
    noise = NOISE * max(largest(in_r.get(name, 0.0)) for name in ("sum_sq", "rss", "residual_deviance"))
    floors = {
        "sum_sq": noise,
        "mean_sq": noise,
        "deviance": noise,
        "statistic": 100 * NOISE,
        "p_value": UNDERFLOW,
    }
    if "df" in columns and "Residuals" in getattr(in_r.get("df"), "index", ()):
        sheet.add("df_total", columns["df"].sum(), r=floats(in_r["df"]).sum(), decisive=True)
    for name in in_r:
        if name in columns:
            rtol = 1e-6 if name == "p_value" else 1e-8
            sheet.add(
                name, columns[name], rtol=rtol, floor=floors.get(name, 0.0), converted=converted.get(name)
            )
        elif not (name == "aic" and "rss" in converted):
            sheet.require(name, Message("Python's table has no such column, only {}", listed(table.columns)))
    for name in columns.keys() - in_r.keys():
        if name not in converted:
            sheet.unavailable(name, Message("R's table has no such column"))
    return sheet


def _with_r_terms(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    """Its rows are terms, so their case and separators do not count."""
    r_terms = getattr(next(iter(sheet.in_r.values())), "index", ())
    if not all(isinstance(term, str) for term in (*r_terms, *table.index)):
        return table
    names, note = with_r_names(sheet.in_r, r_terms, list(table.index))
    if note:
        sheet.invariance(note)
    return table.set_axis(names)


def _as_deletions(columns: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """anova_lm's columns as drop1 lays them out: a row for the whole model, and none for the residuals."""
    residual = columns["sum_sq"]["Residual"]
    rows = ["<none>", *columns["sum_sq"].index.drop("Residual")]
    laid_out = {name: column.reindex(rows) for name, column in columns.items() if name != "mean_sq"}
    return laid_out | {"rss": laid_out["sum_sq"].fillna(0) + residual}


def _columns(in_r: RModel, table: pd.DataFrame) -> dict[str, pd.Series]:
    """Python's columns, under the names of R's fields where they match one."""
    known = {name: (name, *_HEADERS.get(name, ())) for name in (*_HEADERS, *in_r)}
    fields = {}
    for name, headers in headers_by_field(table.columns, known).items():
        if len(headers) > 1:
            raise RtwinError(
                Message("Python's columns {} all match R's {}. Keep one.", listed(headers), Words(name))
            )
        fields[headers[0]] = name
    return {fields.get(header, str(header)): column for header, column in table.items()}
