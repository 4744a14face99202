"""R's analysis of variance tables, against DataFrames such as statsmodels' anova_lm returns."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.models.kit.sheet import NOISE, UNDERFLOW, Sheet, floats, largest
from rtwin.models.registry import register_counterpart
from rtwin.values import RModel

# Python's headers, in lower case and without punctuation, for each of R's fields.
_HEADERS = {
    "df": ("dfdiff",),
    "sum_sq": ("ssdiff", "sumofsq", "ss"),
    "mean_sq": ("ms",),
    "statistic": ("f", "fvalue", "chisq", "chi2", "lrt", "lrchisq"),
    "p_value": ("prf", "prchi", "prchisq", "p", "punc"),
    "df_residual": ("dfresid", "resdf", "residdf"),
    "rss": ("ssr",),
    "residual_deviance": ("residdev",),
}
_FIELDS = {header: name for name, headers in _HEADERS.items() for header in headers}


@register_counterpart("anova", python=pd.DataFrame)
def pair_anova(in_r: RModel, table: pd.DataFrame) -> Sheet:
    sheet, columns = Sheet(in_r), _columns(in_r, table)
    converted = {}
    if (
        "<none>" in getattr(in_r.get("rss"), "index", ())
        and "Residual" in table.index
        and "sum_sq" in columns
    ):
        columns, converted["rss"] = _as_deletions(columns), "each term's sum of squares plus the residual one"
        sheet.skip("anova_lm does not have it", "aic")
    if "mean_sq" not in columns and {"sum_sq", "df"} <= columns.keys():
        columns["mean_sq"], converted["mean_sq"] = columns["sum_sq"] / columns["df"], "sum_sq / df"
    if "df" in columns and "df_diff" in table and len(table) and columns["df"].iloc[0] == 0:
        columns["df"] = columns["df"].where(np.arange(len(table)) > 0)
        converted["df"] = "the first model has none, where statsmodels has 0"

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
            sheet.require(
                name, f"Python's table has no such column, only {', '.join(map(str, table.columns))}"
            )
    for name in columns.keys() - in_r.keys():
        if name not in converted:
            sheet.unavailable(name, "R's table has no such column")
    return sheet


def _as_deletions(columns: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """anova_lm's columns as drop1 lays them out: a row for the whole model, and none for the residuals."""
    residual = columns["sum_sq"]["Residual"]
    rows = ["<none>", *columns["sum_sq"].index.drop("Residual")]
    laid_out = {name: column.reindex(rows) for name, column in columns.items() if name != "mean_sq"}
    return laid_out | {"rss": laid_out["sum_sq"].fillna(0) + residual}


def _columns(in_r: RModel, table: pd.DataFrame) -> dict[str, pd.Series]:
    fields = _FIELDS | {_key(name): name for name in (*_HEADERS, *in_r)}
    columns: dict[str, pd.Series] = {}
    for header, column in table.items():
        name = fields.get(_key(header), str(header))
        if name in columns:
            raise RtwinError(f"Python's columns {columns[name].name!r} and {header!r} both stand for {name}.")
        columns[name] = column
    return columns


def _key(header: Any) -> str:
    return re.sub(r"[\W_]", "", str(header)).lower()
