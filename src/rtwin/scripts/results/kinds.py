"""What kind of thing a value is, and the numbers and labels in it, for a first look at a possible partner."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.errors import RtwinError
from rtwin.sandbox.in_port.transfer_fits import is_from_modelling_library
from rtwin.scripts.results.words import bare_label
from rtwin.values import RModel

Kind = Literal["number", "text", "array", "list", "model", "other"]

# A first look at a long value needs only so many of its labels.
_MOST_LABELS = 200
_MODEL_CLASSES = {"Model", "_PanelModelBase", "_IVModelBase"}
# What summary() or print() shows of a fit or a test, by the attribute that holds it.
_SHOWN_BY_PYTHON = (
    *("params", "params_", "coef_", "intercept_", "bse", "std_errors", "tvalues", "tstats", "pvalues"),
    *("rsquared", "rsquared_adj", "fvalue", "f_pvalue", "llf", "aic", "bic", "nobs", "deviance"),
    *("statistic", "pvalue", "df", "dof", "slope", "intercept", "rvalue", "stderr"),
)
_INTERCEPTS = {"const", "constant", "intercept"}


@dataclass(frozen=True)
class Contents:
    numbers: NDArray[np.float64]  # sorted, without missing values
    labels: frozenset[str]  # normalised names of columns and rows, and the text in cells
    shape: tuple[int, ...]  # without the dimensions of length 1


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_library_object(value: Any) -> bool:
    """Whether it is a fit or a test of statsmodels, scipy or their like."""
    return is_from_modelling_library(type(value))


def _is_unfitted(value: Any) -> bool:
    """statsmodels and linearmodels have one class for a model, and another for what its fit() returns."""
    return any(parent.__name__ in _MODEL_CLASSES for parent in type(value).__mro__)


def kind_of(value: Any) -> Kind:
    if isinstance(value, RModel):
        return "model"
    if is_library_object(value):
        return "other" if _is_unfitted(value) else "model"
    if is_number(value):
        return "number"
    if isinstance(value, str | bool | np.bool_ | date):
        return "text"
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index | np.ndarray | pd.api.extensions.ExtensionArray):
        return "array"
    if isinstance(value, list | tuple | set | frozenset | range):
        return "array" if all(kind_of(one) in ("number", "text") or one is None for one in value) else "list"
    return "list" if isinstance(value, Mapping) or members_of(value) else "other"


def members_of(value: Any) -> dict[str, Any]:
    """Of a mapping, a sequence, a named tuple or a dataclass."""
    if isinstance(value, Mapping):
        return {str(name): member for name, member in value.items()}
    if names := getattr(type(value), "_fields", None) or getattr(type(value), "__dataclass_fields__", None):
        return {name: getattr(value, name) for name in names}
    if isinstance(value, list | tuple):
        return {str(at): member for at, member in enumerate(value, start=1)}
    return {}


def fields_of(model: Any) -> Mapping[str, Any]:
    """The fields of R's model, or the numbers that one of Python's shows."""
    if isinstance(model, RModel):
        return model.fields
    found = {}
    for name in _SHOWN_BY_PYTHON:
        # A library raises what it likes for a quantity that does not apply to this fit.
        with suppress(AttributeError, NotImplementedError, ValueError, TypeError, RtwinError):
            value = simplified(getattr(model, name))
            if kind_of(value) in ("number", "array"):
                found[name] = value
    return found


def simplified(value: Any) -> Any:
    """polars and Arrow as pandas, and an array of one number, word or time as that cell."""
    if hasattr(type(value), "to_pandas"):
        value = value.to_pandas()
    if isinstance(value, np.ndarray | pd.Series) and value.size == 1 and value.dtype.kind in "fiu":
        cell = np.asarray(value).ravel()[0]
        return cell.item() if isinstance(cell, np.generic) else np.nan
    is_one_cell = isinstance(value, pd.Series) and len(value) == 1 and isinstance(value.index, pd.RangeIndex)
    if is_one_cell and isinstance(value.iloc[0], str | date) and value.iloc[0] is not pd.NaT:
        return value.iloc[0]
    return value.item() if isinstance(value, np.number | np.bool_) else value


def without_row_numbers(value: Any) -> Any:
    """R names the rows of many results "1", "2" and so on."""
    if isinstance(value, pd.Series) and value.index.name is None and value.index.dtype.kind not in "iu":
        is_numbered = all(label == str(at) for at, label in enumerate(value.index, start=1))
        return value.reset_index(drop=True) if is_numbered else value
    return value


def contents_of(value: Any) -> Contents:
    numbers, labels = [np.empty(0)], set()
    for found in _walk(value, depth=3):
        if isinstance(found, str):
            name = bare_label(found.replace("np.", ""))
            labels.add("intercept" if name in _INTERCEPTS else name)
        else:
            numbers.append(found)
    joined = np.concatenate(numbers)
    shape = getattr(value, "shape", ()) if kind_of(value) == "array" else ()
    if isinstance(value, list | tuple | dict):
        shape = (len(value),)
    return Contents(
        np.sort(joined[~np.isnan(joined)]), frozenset(labels - {""}), tuple(n for n in shape if n != 1)
    )


def _walk(value: Any, depth: int) -> Iterator[str | NDArray[np.float64]]:
    if is_number(value):
        yield np.array([value], float)
    elif isinstance(value, str):
        yield value
    elif isinstance(value, pd.DataFrame):
        yield from _labels(value.columns)
        yield from _labels(value.index)
        for _, column in value.items():
            yield from _cells(column)
    elif isinstance(value, pd.Series):
        yield from _labels(value.index)
        yield from _cells(value)
    elif isinstance(value, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        yield from _cells(pd.Series(np.asarray(value).ravel()))
    elif isinstance(value, list | tuple) and all(type(one) in (int, float) for one in value):
        yield np.array(value, float)
    elif depth and not is_library_object(value):
        for name, member in list(members_of(value).items())[:_MOST_LABELS]:
            if not name.isdigit() and not isinstance(value, RModel):
                yield name
            yield from _walk(member, depth - 1)


def _labels(index: pd.Index) -> Iterator[str]:
    for level in range(index.nlevels):
        values = index.get_level_values(level)
        yield from (one for one in (values.name, *values[:_MOST_LABELS]) if isinstance(one, str))


def _cells(column: pd.Series) -> Iterator[str | NDArray[np.float64]]:
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "fiub":
        yield column.to_numpy(float, na_value=np.nan)
    else:
        yield from (one for one in column.iloc[:_MOST_LABELS] if isinstance(one, str))
