"""What a value holds besides its cells: the levels of a factor, value labels, a time zone, R's attributes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align.nodes import ColumnPair, Place, Table
from rtwin.agreement.display import label, listing
from rtwin.agreement.findings import Findings, Inspect
from rtwin.agreement.forms.grid import Grid
from rtwin.agreement.options import Options, Rules
from rtwin.labels.normal_form import normalise
from rtwin.message import Message, Words
from rtwin.results.comparison import Difference, NotCompared

MOST_SHOWN = 6
LEVELS, LABELS, ZONE = Words("levels"), Words("labels"), Words("tzone")  # as R calls them
# These say how R lays out the cells, or are compared as labels and types already.
_LAYOUT = frozenset({"class", "dim", "length", "tsp", "units", "labels", "Size", "Diag", "Upper", "method"})

AttributeDifference = tuple[Message, str]  # what differs, and an example


def places(nodes: Iterable[Any]) -> Iterator[Place]:
    """The fields by which `ignore` can name the attributes of these parts."""
    for node in nodes:
        if isinstance(node, Table | ColumnPair):
            yield from map(node.place.child, (LEVELS, LABELS, ZONE))
        if isinstance(node, Table):
            yield from map(node.place.child, node.r.attributes.keys() - _LAYOUT)


class AttributeJudge:
    """Judges the attributes of one pair of tables."""

    def __init__(self, table: Table, options: Options, found: Findings) -> None:
        self.table, self.options, self.found = table, options, found

    def judge_column(self, pair: ColumnPair, rules: Rules) -> None:
        r, python = self.table.r, self.table.python
        r_type, python_type = r.dtype(pair.r), python.dtype(pair.python)
        labels = r.value_labels.get(pair.r), python.value_labels.get(pair.python)
        if rules.up_to == "labels":
            return
        if labels[0] is not None and labels[1] is not None:
            self._add(pair.place, LABELS, _other_labels(labels[0], labels[1]))
        elif isinstance(r_type, pd.CategoricalDtype) and labels == (None, None):
            self._judge_levels(pair, r_type, python_type)
        elif self.options.profile != "values" and {r_type.kind, python_type.kind} <= {"M", "O"}:
            self._judge_zone(pair)

    def judge_others(self, rules: Rules, inspect: Inspect) -> None:
        """The attributes that an R function gave its result."""
        in_python = self.table.python.attributes
        for name, value in self.table.r.attributes.items():
            if name in _LAYOUT:
                continue
            if name not in in_python:
                self._add(
                    self.table.place, name, (Message("R's value has an attribute that Python's lacks"), name)
                )
            elif inspect(value, in_python[name], rules).differences:
                example = f"{name}: R {label(value)}, Python {label(in_python[name])}"
                self._add(self.table.place, name, (Message("an attribute differs"), example))

    def _judge_levels(self, pair: ColumnPair, r: pd.CategoricalDtype, python: Any) -> None:
        profile, in_r = self.options.profile, _normalised(r.categories)
        if not isinstance(python, pd.CategoricalDtype):
            if profile == "functions" and not _has_default_levels(self.table.r, pair.r):
                self._add(
                    pair.place, LEVELS, (Message("R's value has levels, and Python's has none"), _list(in_r))
                )
            elif r.ordered:
                self._skip(pair.place, LEVELS, Message("Python's values have no order"))
            return
        in_python = _normalised(python.categories)
        example = f"R {_list(in_r)}; Python {_list(in_python)}"
        shared = set(in_r) & set(in_python)
        is_reordered = [x for x in in_r if x in shared] != [x for x in in_python if x in shared]
        if is_reordered and (r.ordered or profile != "values"):
            self._add(pair.place, LEVELS, (Message("the levels are in another order"), example))
        elif in_r != in_python and profile != "values":
            self._add(pair.place, LEVELS, (Message("the levels differ"), example))
        elif in_r != in_python:
            self._skip(pair.place, LEVELS, Message("their order or number differs"))
        elif profile == "functions" and bool(r.ordered) != bool(python.ordered):
            self._add(pair.place, LEVELS, (Message("the levels are ordered on one side only"), example))

    def _judge_zone(self, pair: ColumnPair) -> None:
        in_r, in_python = _times(self.table.r, pair.r), _times(self.table.python, pair.python)
        if in_r is None or in_python is None:
            return
        r, python = in_r.tz, in_python.tz
        is_stored = (
            r is not None and python is not None and not (self.table.r.untyped or self.table.python.untyped)
        )
        if (self.options.profile == "files" and not is_stored) or str(r) == str(python):
            return
        # Two names may be one zone, so the clocks are compared. A time with no zone is in UTC, as it is in R.
        times = in_r.dropna()
        instants = times if r is not None else times.tz_localize("UTC")
        clocks = [instants.tz_convert(zone or "UTC").tz_localize(None) for zone in (r, python)]
        if not clocks[0].equals(clocks[1]):
            self._add(pair.place, ZONE, (Message("the time zones differ"), f"R {r}, Python {python}"))

    def _add(self, place: Place, name: str, finding: AttributeDifference | None) -> None:
        if finding is None:
            return
        if self.options.mentions("ignore", place.child(name).names()):
            self._skip(place, name, Message("ignored"))
        else:
            self.found.differences.append(Difference(place.field, "attribute", finding[0], (finding[1],)))
            self.found.attributes.append(place.child(name).field)

    def _skip(self, place: Place, name: str, reason: Message) -> None:
        self.found.not_compared.append(NotCompared(place.child(name).field, reason))


def _times(grid: Grid, at: int) -> pd.DatetimeIndex | None:
    """None unless the column holds times. Single times, and lists of them, have no dtype to show it."""
    if grid.dtype(at).kind != "M" and (grid.block is None or grid.dtype(at).kind != "O"):
        return None
    column = grid.column(at)
    return pd.DatetimeIndex(column.values) if column.kind == "times" else None


def _normalised(levels: pd.Index) -> list[str]:
    return [normalise(level) for level in levels.tolist()]


def _list(items: list[str]) -> str:
    return listing(map(label, items[:MOST_SHOWN]), len(items))


def _has_default_levels(grid: Grid, at: int) -> bool:
    """Whether the levels are just the values in sorted order, and so say nothing that the values do not."""
    factor = grid.arrays[at]
    levels = factor.categories.tolist()
    if factor.ordered or len(np.unique(factor.codes[factor.codes >= 0])) < len(levels):
        return False
    numbers = pd.to_numeric(factor.categories, errors="coerce")
    is_text = all(isinstance(level, str) for level in levels)
    is_alphabetical = is_text and levels in (sorted(levels), sorted(levels, key=str.casefold))
    return is_alphabetical or bool(numbers.is_monotonic_increasing)


def _other_labels(r: dict[Any, str], python: dict[Any, str]) -> AttributeDifference | None:
    # A code with no label stands for itself.
    in_r, in_python = (
        {normalise(c): text for c, text in side.items() if text != normalise(c)} for side in (r, python)
    )
    for code in (*in_r, *in_python):
        if in_r.get(code) != in_python.get(code):
            example = f"{code}: R {label(in_r.get(code))}, Python {label(in_python.get(code))}"
            return Message("the value labels differ"), example
    return None
