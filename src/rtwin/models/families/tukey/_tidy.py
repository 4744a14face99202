"""TukeyHSD's fields, from the table that broom's tidy() makes of it."""

from typing import Any

import pandas as pd

_COLUMNS = {
    "estimate": "estimate",
    "conf.low": "conf_low",
    "conf.high": "conf_high",
    "adj.p.value": "p_value",
}


def tidy_fields(value: Any) -> dict[str, Any] | None:
    """The fields of `tidy()` of a `TukeyHSD`. None for any other value."""
    if not isinstance(value, pd.DataFrame) or not {"term", "contrast", *_COLUMNS} <= {*value}:
        return None
    fields = {name: value[header].set_axis(list(value["contrast"])) for header, name in _COLUMNS.items()}
    return fields | {".details": {"terms": list(value["term"].unique())}}
