"""Columns of untyped cells, and the DataFrame that they make."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from rtwin.files.columns import TextColumn, typed
from rtwin.message import Message
from rtwin.values.arrow import series

_WORTH_THREADS = 20_000  # rows


@dataclass
class TextTable:
    columns: list[TextColumn]
    decimal: str | None  # None where no number in the file shows it
    notes: list[Message]  # what was assumed in reading it
    is_missing_empty: Callable[[], bool]  # It scans the file, so it is called only if needed.
    title: str = ""  # what stands above the table, unless the user had it skipped
    # A first line of numbers may be names or data: its cells, and the table read with a header or without.
    first_line: list[str] | None = None
    reread: Callable[[bool], "TextTable"] | None = None

    def __post_init__(self) -> None:
        # A spreadsheet's margins, and a separator at the end of each line.
        filled = [c for c in self.columns if c.name != "" or c.cells.null_count < len(c.cells)]
        self.columns = filled or self.columns
        self._typed: list[Any] = []

    @cached_property
    def missing_is_empty(self) -> bool:
        """As pandas writes it, where R writes NA."""
        return self.is_missing_empty()

    @property
    def quotes_everything(self) -> bool:
        return len(self.columns) > 1 and all(column.quoted for column in self.columns if column.sample)

    def values(self) -> list[Any]:
        """Each column as an Arrow array of the type that its cells show."""
        if not self._typed:
            self._typed = self._convert()
        return list(self._typed)

    def _convert(self) -> list[Any]:
        def convert(column: TextColumn) -> Any:
            return typed(column.cells, self.decimal or ".", quoted=column.quoted)

        if len(self.columns[0].cells) < _WORTH_THREADS:
            return list(map(convert, self.columns))
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(pool.map(convert, self.columns))

    def frame(self, values: list[Any] | None = None) -> pd.DataFrame:
        """The table, with R's row names or pandas' index as its index."""
        columns = [series(column, nan_is_missing=True) for column in values or self.values()]
        names = [column.name for column in self.columns]
        labels = self.label_columns
        frame = pd.DataFrame(dict(enumerate(columns[labels:])), copy=False)
        positions = list(range(len(names) - labels))
        frame.columns = pd.RangeIndex(len(positions)) if names[labels:] == positions else names[labels:]
        if labels > 1:
            frame.index = pd.MultiIndex.from_arrays(columns[:labels], names=[None] * labels)
        elif labels:
            index = pd.Index(columns[0]).rename(None)
            # R's own numbering starts at 1, so its quoted "0" is a label.
            if self.columns[0].quoted or not (index.dtype == "int64" and index.equals(frame.index)):
                frame.index = index
        frame.attrs["untyped"] = True
        return frame

    @property
    def label_columns(self) -> int:
        """How many columns at the left have no name. pandas calls one "Unnamed: 0" if it reads it back."""
        unnamed = [column.name in ("", "Unnamed: 0") for column in self.columns]
        if all(unnamed):
            return 0
        return 1 if self.columns[0].name == "Unnamed: 0" else unnamed.index(False)


def as_value(loaded: Any) -> Any:
    """What `load` gave, with every table as a DataFrame."""
    if type(loaded) is dict:
        return {name: as_value(value) for name, value in loaded.items()}
    return loaded.frame() if isinstance(loaded, TextTable) else loaded
