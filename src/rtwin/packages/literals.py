"""A Python value as code that builds it, with every digit. The code needs `np`, `pd` and `pasted`."""

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.sandbox.in_port.package_shapes import OneAtATime
from rtwin.values import RModel, ROpaque
from rtwin.values.as_code import as_code


@dataclass(frozen=True)
class Expression:
    """Code that stands for itself."""

    text: str


def literal(value: Any) -> str:
    if isinstance(value, Expression):
        return value.text
    if isinstance(value, pd.Series | pd.DataFrame):
        return _table(value)
    if isinstance(value, np.ndarray):
        is_plain = value.size and value.dtype.kind in "bifU"
        items = literal((value.astype(str) if value.dtype.kind == "M" else value).tolist())
        array = f"np.array({items})" if is_plain else f"np.array({items}, dtype={str(value.dtype)!r})"
        return array if value.size or value.ndim == 1 else f"{array}.reshape({value.shape})"
    if isinstance(value, RModel):
        fields = {
            **value.fields,
            ".details": value.details,
            ".version": value.version,
            ".members": value.members,
        }
        return f"pasted.RModel({value.family!r}, {value.r_class!r}, {literal(fields)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {literal(member)}" for name, member in value.items()) + "}"
    if isinstance(value, list | tuple | set):
        items = f"[{', '.join(map(literal, value))}]"
        if isinstance(value, OneAtATime):
            return f"pasted.OneAtATime({items})"
        return items if isinstance(value, list) else f"{type(value).__name__}({items})"
    return _scalar(value.item() if isinstance(value, np.generic) else value)


def _table(table: pd.Series | pd.DataFrame) -> str:
    if isinstance(table, pd.DataFrame) and not table.columns.is_unique:
        numbered = _table(table.set_axis(range(table.shape[1]), axis=1))
        return f"{numbered}.set_axis({list(table.columns)!r}, axis=1)"
    if isinstance(table.index, pd.MultiIndex):
        index = f"pd.MultiIndex.from_tuples({list(table.index)!r}, names={list(table.index.names)!r})"
        return f"{_table(table.reset_index(drop=True))}.set_axis({index})"
    if isinstance(table.index, pd.PeriodIndex):
        index = f"pd.PeriodIndex({list(map(str, table.index))!r}, freq={table.index.freqstr!r})"
        return f"{_table(table.reset_index(drop=True))}.set_axis({index})"
    code = (
        as_code(table)
        .replace("{\n    ", "{")
        .replace(",\n    ", ", ")
        .replace(",\n}", "}")
        .replace("{\n}", "{}")
    )
    if not table.attrs.get("r", {}).keys() - {"dim", "length"}:
        return code
    return f"{code}.pipe(lambda table: table.attrs.update({literal(table.attrs)}) or table)"


def _scalar(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("nan", "np.nan").replace("inf", "np.inf")
    if isinstance(value, ROpaque):
        return f"pasted.ROpaque({value.what!r})"
    if value is pd.NA or value is pd.NaT:
        return "pd.NA" if value is pd.NA else "pd.NaT"
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return f"pd.{value!r}"
    if isinstance(value, datetime.date):
        return f"pd.Timestamp({value.isoformat()!r}).date()"
    if isinstance(value, datetime.timedelta):
        return f"pd.Timedelta({str(pd.Timedelta(value))!r})"
    return repr(value)
