"""If R changed its argument, a port that returns the argument never agrees.

`compare` overlooks some differences of form, such as the spelling of a column's name. Where R made just
that difference from its argument, it is the function's work.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.results.comparison import Comparison
from rtwin.sandbox.in_port.package_signatures import matched
from rtwin.strict import compare_strictly

BOOKKEEPING = {"length", "dim", "class"}  # in `.attrs["r"]`; a Python value has no place for them


def missed_change(
    in_r: Any,
    in_python: Any,
    arguments: Callable[[], Iterable[Any]],
    found: Comparison,
    options: Mapping[str, Any],
) -> Message | None:
    """What R did to an argument and the port did not, though the two results compare as equal."""
    in_r_form, in_python_form = form_of(in_r), form_of(in_python)
    if in_r_form == in_python_form or any(
        options.get(name) for name in ("rename", "ignore", "only", "key", "up_to", "by_position")
    ):
        return None
    given = list(arguments())
    if is_an_argument(in_python, given):
        return Message("R changed the form of its argument, and the port returned the argument as it was")
    if any(one.kind == "names" for one in found.alignments):
        return _missed_renaming(in_r, in_python, given)
    return None


def is_an_argument(value: Any, arguments: list[Any]) -> bool:
    """One number may equal one of several arguments by chance, so that does not count."""
    telling = (one for one in arguments if len(arguments) == 1 or not pd.api.types.is_scalar(one))
    return any(form_of(one) == form_of(value) and _is_equal(one, value) for one in telling)


def _missed_renaming(in_r: Any, in_python: Any, arguments: list[Any]) -> Message | None:
    given = list(dict.fromkeys(name for argument in arguments for name in _names(argument)))
    made = [name for name in _names(in_r) if name not in given and name not in _names(in_python)]
    for new, old in matched(made, given).items():
        return Message("R renames what it was given, and Python does not: {!r} becomes {!r}", old, new)
    return None


def _names(value: Any) -> list[str]:
    has_names = isinstance(value, pd.DataFrame | pd.Series | Mapping)
    return [name for name in value.keys() if isinstance(name, str)] if has_names else []  # noqa: SIM118


def form_of(value: Any) -> tuple[Any, ...]:
    """All that R could change without changing a value. It is empty for a plain vector or number."""
    if isinstance(value, pd.DataFrame):
        return "table", _labels(value.index), [(name, _kind(dtype)) for name, dtype in value.dtypes.items()]
    if isinstance(value, pd.Series):
        attributes = {name: one for name, one in value.attrs.get("r", {}).items() if name not in BOOKKEEPING}
        parts = _labels(value.index), _kind(value.dtype), attributes
        return parts if any(parts) else ()
    if isinstance(value, Mapping):
        return "list", [(name, form_of(member)) for name, member in value.items()]
    if isinstance(value, pd.Categorical):
        return form_of(pd.Series(value))
    return ("array", value.shape) if isinstance(value, np.ndarray) and value.ndim > 1 else ()


def _labels(index: pd.Index) -> list[Any]:
    return [] if index.equals(pd.RangeIndex(len(index))) else list(map(str, index))


def _kind(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        return list(map(str, dtype.categories)), dtype.ordered
    zone = str(getattr(dtype, "tz", None) or "UTC")
    return None if zone == "UTC" else zone


def _is_equal(argument: Any, value: Any) -> bool:
    with suppress(RtwinError):
        return compare_strictly(argument, value, rtol=0, atol=0).agrees
    return False
