"""The files of SPSS, Stata and SAS, through pyreadstat."""

import datetime
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from rtwin.files import variable_labels
from rtwin.files.options import ReadOptions, UnreadableFile
from rtwin.labels.normal_form import normalise
from rtwin.message import Count, Message, Words
from rtwin.values import arrow

_READERS: dict[str, Callable[..., Any]] = {
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".dta": pyreadstat.read_dta,
    ".xpt": pyreadstat.read_xport,
    ".sas7bdat": pyreadstat.read_sas7bdat,
}
_XPT_RECORD = 80
_SECONDS_PER_DAY = 86_400


def read(path: Path, options: ReadOptions) -> pd.DataFrame:
    """The table. A column with value labels is categorical, and `attrs["codes"]` has its levels' codes."""
    kind = path.suffix.lower()
    encoding = None if options.encoding == "utf-8" else options.encoding  # by default, as the file says
    if kind == ".xpt" and path.stat().st_size % _XPT_RECORD:  # it states no number of rows to check
        template = "is cut short, or is not an .xpt file: those are made of {}-byte records."
        raise UnreadableFile(Message(template, Count(_XPT_RECORD)))
    try:
        frame, about = _table(path, encoding)
        labels = _sas_labels(path, about, encoding) if kind == ".sas7bdat" else about.variable_value_labels
    except Exception as error:  # pyreadstat's own have no other base, and not every release exports them
        raise UnreadableFile(Message("cannot be read as a {} file: {}.", Words(kind), error)) from None
    for name, column in frame.items():
        if name in labels:
            codes, names = _levels(column, labels[name])
            frame[name] = pd.Categorical.from_codes(pd.Index(codes).get_indexer(column), names)
            frame.attrs.setdefault("codes", {})[name] = codes
        else:
            frame[name] = _typed(column)
    # Given no label, some writers repeat the name.
    frame.attrs[str(variable_labels.FIELD)] = {
        name: "" if label in (None, name) else label.strip()
        for name, label in zip(about.column_names, about.column_labels, strict=True)
    }
    return frame


def _table(path: Path, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    """The cells, and what the file says of them. A time of day is a duration, as R's hms is."""
    kind = path.suffix.lower()
    read = partial(_READERS[kind], str(path), encoding=encoding)
    frame, about = read()
    # pyreadstat gives a time on the clock, in which 25 hours are 1, and drops the fraction of a date.
    clocks, dates = (_columns_of(frame, cell_type) for cell_type in (datetime.time, datetime.date))
    stored = read(usecols=clocks + dates, disable_datetime_conversion=True)[0] if clocks or dates else {}
    for name in clocks:
        frame[name] = pd.to_timedelta(stored[name], "ms" if kind == ".dta" else "s").dt.round("us")
    for name in dates:
        is_spss = kind in (".sav", ".zsav")  # It counts seconds, and the others days.
        days = stored[name].astype(float) / (_SECONDS_PER_DAY if is_spss else 1)
        if (days % 1 > 0).any():
            milliseconds = (days.to_numpy() * _SECONDS_PER_DAY * 1000).round().astype("timedelta64[ms]")
            frame[name] = np.datetime64("1582-10-14" if is_spss else "1960-01-01", "us") + milliseconds
    return frame, about


def _columns_of(frame: pd.DataFrame, cell_type: type) -> list[Any]:
    columns = ((name, column) for name, column in frame.items() if column.dtype == object)
    return [
        name for name, column in columns if any(type(cell) is cell_type for cell in column.dropna().head(1))
    ]


def _sas_labels(path: Path, about: Any, encoding: str | None) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a catalogue beside the table."""
    for catalogue in path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"):
        if catalogue.is_file():
            formats = pyreadstat.read_sas7bcat(str(catalogue), encoding=encoding)[1].value_labels
            return {name: formats[used] for name, used in about.variable_to_label.items() if used in formats}
    return {}


def _levels(column: pd.Series, labels: dict[Any, str]) -> tuple[list[Any], list[str]]:
    """The codes in their order, and the label of each. A code with no label stands for itself."""
    codes = sorted({*column.dropna(), *(code for code in labels if not _is_tagged_missing(code, column))})
    names = {code: labels.get(code, normalise(code)) for code in codes}
    uses = Counter(names.values())  # two codes that share a label are still two values
    return codes, [f"{name} ({normalise(code)})" if uses[name] > 1 else name for code, name in names.items()]


def _is_tagged_missing(code: Any, codes: pd.Series) -> bool:
    """Stata's .a to .z can have labels, and are read as missing."""
    return isinstance(code, str) and pd.api.types.infer_dtype(codes) != "string"


def _typed(column: pd.Series) -> pd.Series:
    """pyreadstat leaves dates and integers with a missing value as objects."""
    if column.dtype != object:
        return column
    return arrow.series(pa.array(column, from_pandas=True), nan_is_missing=True)
