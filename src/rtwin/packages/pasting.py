"""A call of the port, as code to paste."""

from collections.abc import Mapping, Sequence
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from rtwin.values.as_code import as_code

_MOST_CELLS = 200  # More are no use on a screen; the example that made them is named instead.


def python_call(name: str, positional: Sequence[Any], keywords: Mapping[str, Any]) -> str | None:
    """It needs `import numpy as np, pandas as pd`. None if the arguments are too large."""
    if _cells([*positional, *keywords.values()]) > _MOST_CELLS:
        return None
    arguments = [
        *map(_code, positional),
        *(
            f"{keyword}={_code(value)}" if _is_a_name(keyword) else f"**{_code({keyword: value})}"
            for keyword, value in keywords.items()
        ),
    ]
    function = name if _is_a_name(name) else f"vars(port)[{name!r}]"
    return f"{function}({', '.join(arguments)})"


def _is_a_name(text: str) -> bool:
    return text.isidentifier() and not iskeyword(text)


def _cells(value: Any) -> int:
    if isinstance(value, Mapping | list | tuple | set):
        return sum(map(_cells, value.values() if isinstance(value, Mapping) else value))
    return int(np.prod(getattr(value, "shape", ())))


def _code(value: Any) -> str:
    if isinstance(value, pd.Series | pd.DataFrame):
        return as_code(value).replace("\n    ", " ").replace(",\n", "").replace("{ ", "{")
    if isinstance(value, np.ndarray):
        is_plain = value.size and value.dtype.kind in "bifU"
        items = (value.astype(str) if value.dtype.kind == "M" else value).tolist()
        return f"np.array({_code(items)}{'' if is_plain else f', dtype={str(value.dtype)!r}'})"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{name!r}: {_code(part)}' for name, part in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_code, value))}]"
    if isinstance(value, float) and not np.isfinite(value):
        return repr(float(value)).replace("nan", "np.nan").replace("inf", "np.inf")
    return (
        f"pd.{value!r}" if isinstance(value, pd.Timestamp | pd.Timedelta) or value is pd.NaT else repr(value)
    )
