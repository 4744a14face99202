"""A Series or DataFrame as the code that builds it, with every digit and dtype."""

import math
from typing import Any, TypeVar

import numpy as np
import pandas as pd

Pandas = TypeVar("Pandas", pd.Series, pd.DataFrame)


def as_code(value: pd.Series | pd.DataFrame) -> str:
    """An expression that needs only `import pandas as pd`."""
    labels = [] if value.index.identical(pd.RangeIndex(len(value))) else [f"index={_index(value.index)}"]
    if isinstance(value, pd.Series):
        labels += [] if value.name is None else [f"name={value.name!r}"]
        return _call("pd.Series", *_values(value), *labels)
    columns = "".join(f"    {name!r}: {_column(column)},\n" for name, column in value.items())
    return _call("pd.DataFrame", f"{{\n{columns}}}", *labels)


def printing_as_code(value: Pandas) -> Pandas:
    """The same object, of the same class, which Hypothesis now prints as code."""

    def pretty(printer: Any, cycle: bool) -> None:
        for number, line in enumerate(as_code(value).split("\n")):
            if number:
                printer.break_()
            printer.text(line)

    # pandas would take a plain assignment for a new column.
    object.__setattr__(value, "_repr_pretty_", pretty)
    return value


def _call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def _index(index: pd.Index) -> str:
    return _call("pd.Index", *_values(index), *([] if index.name is None else [f"name={index.name!r}"]))


def _column(column: pd.Series) -> str:
    """Without an index of its own, which the frame would align with."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _values(column)[0]
    return _call("pd.array", *_values(column))


def _values(values: pd.Series | pd.Index) -> list[str]:
    dtype = values.dtype
    if not isinstance(dtype, pd.CategoricalDtype):
        return [_list(values), f"dtype={str(dtype)!r}"]
    levels = dtype.categories
    written = (
        _list(levels)
        if len(levels) and levels.identical(pd.Index(list(map(str, levels))))
        else _index(levels)
    )
    ordered = ["ordered=True"] if dtype.ordered else []
    return [_call("pd.Categorical", _list(values), f"categories={written}", *ordered)]


def _list(values: pd.Series | pd.Index) -> str:
    return f"[{', '.join(map(_scalar, values))}]"


def _scalar(value: Any) -> str:
    if pd.isna(value) is True:
        return "None"
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return repr(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, np.generic):
        value = value.item()
    return f"float('{value}')" if isinstance(value, float) and math.isinf(value) else repr(value)
