"""The rows of two tables that go together, and how to name one of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from rtwin.agreement.display import full_label
from rtwin.agreement.forms.columns import Column
from rtwin.labels import Matching, Positions
from rtwin.message import Message

Labeller = Callable[[int], Any]


class MatchedRows(NamedTuple):
    """The rows that have partners. `matching` is None where they already stand side by side."""

    length: int
    matching: Matching | None = None
    how: Message = Message()
    labels: tuple[Labeller, Labeller] | None = None  # of a row of R's and of Python's, by its own position
    key: tuple[str, ...] = ()
    partial: bool = False  # some rows found no partner

    def align(self, r: Column, python: Column) -> tuple[Column, Column]:
        if self.matching is None:
            return r, python
        return self.align_r(r), python.take(self.matching.python)

    def align_r(self, r: Column) -> Column:
        return r if self.matching is None or self.length == len(r) else r.take(self.matching.r)

    def in_r(self, at: Any) -> Any:
        return at if self.matching is None else self.matching.r[at]

    def where(self, at: int) -> str:
        if self.labels is None:
            return f"[{self.in_r(at)}]" if self.length > 1 else ""
        return self.name(0, self.in_r(at))

    def keys(self, side: int, positions: Positions) -> pd.DataFrame:
        assert self.labels is not None
        return pd.DataFrame(list(map(self.labels[side], positions)), columns=list(map(str, self.key)))

    def name(self, side: int, at: int) -> str:
        assert self.labels is not None
        found = self.labels[side](at)
        if self.key:
            return ", ".join(
                f"{name}={full_label(value)}" for name, value in zip(self.key, found, strict=True)
            )
        return full_label(found)
