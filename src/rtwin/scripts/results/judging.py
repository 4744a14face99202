"""Compare R's items with their partners, to the digits that were printed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtwin import checks
from rtwin.diagnose.trace.sources import Shown, Source, Variable
from rtwin.errors import RtwinError
from rtwin.files.scope import Scope
from rtwin.labels import match_labels
from rtwin.message import Message, Name
from rtwin.results.comparison import Comparison, NotCompared
from rtwin.results.journal import Check
from rtwin.scripts.results import kinds
from rtwin.scripts.results.items import OutputItem, has_same_words
from rtwin.scripts.results.record import TOO_LARGE, FinalVariable
from rtwin.scripts.results.result import Result, with_flags_for
from rtwin.strict import compare_strictly

# R's summary() of a vector, and pandas' describe().
_DESCRIBED = {
    "Min.": "min",
    "1st Qu.": "25%",
    "Median": "50%",
    "Mean": "mean",
    "3rd Qu.": "75%",
    "Max.": "max",
}
_MOST_PLACES = 3  # of the port's, in a note


class ItemJudge:
    """`names` gives the names of the result that each of R's items belongs to."""

    def __init__(self, scope: Scope, names: Mapping[OutputItem, Sequence[str]]) -> None:
        self._scope, self._names = scope, names
        self._known: dict[tuple[OutputItem, OutputItem], Comparison | None] = {}

    def tolerances(self, item: OutputItem) -> tuple[float, float]:
        """The user's rtol and atol for one of R's numbers, or 0."""
        options = self._scope.compare_options(self._names[item.root], None)
        given = (options.get(name, 0.0) for name in ("rtol", "atol"))
        rtol, atol = (one.get("*", 0.0) if isinstance(one, dict) else one for one in given)
        return rtol, atol

    def compare(self, in_r: OutputItem, in_python: OutputItem) -> Comparison | None:
        """None if the two cannot be compared."""
        if (in_r, in_python) not in self._known:
            r, python, options, _ = self._prepared(self._names[in_r.root], in_r, in_python)
            try:
                self._known[in_r, in_python] = compare_strictly(r, python, **options)
            except RtwinError:
                self._known[in_r, in_python] = None
        return self._known[in_r, in_python]

    def result(
        self, names: Sequence[str], pairs: list[tuple[OutputItem, OutputItem]], alone: list[OutputItem]
    ) -> Result:
        """`alone` are the other items of this result."""
        name = names[0]
        if any(item.value is TOO_LARGE for item in pairs[0]):
            return Result(Check(name, None, TOO_LARGE.why, no_verdict="not understood"))
        if _are_variables(*pairs[0]) and _only_share_a_name(*pairs[0]):
            template = (
                "The port's {} has nothing in common with R's. If it is another thing, pass --ignore {}"
            )
            reason = Message(template, described(pairs[0][1]), Name(name))
            return Result(Check(name, None, reason, no_verdict="no partner"))
        if len(pairs) == 1 and pairs[0][0].whole is None:
            r, python, options, left_out = self._prepared(names, *pairs[0])
        else:
            r, python, options, left_out = self._together(names, pairs)
        left_out += _unprinted([item for item in alone if not item.is_required], pairs)
        check = checks.evaluate(r, python, name=name, not_compared=left_out, **options)
        if check.error:
            check = replace(check, no_verdict="not understood")
        check = replace(with_flags_for(check, name), notes=(*_places(name, pairs), *check.notes))
        first = next(filter(self._differs, pairs if check.failed else ()), pairs[0])
        return Result(check, None, (r, python), (_source(first[0]), _source(first[1])))

    def _differs(self, pair: tuple[OutputItem, OutputItem]) -> bool:
        comparison = self.compare(*pair)
        return comparison is not None and not comparison.agrees

    def _prepared(
        self, names: Sequence[str], in_r: OutputItem, in_python: OutputItem
    ) -> tuple[Any, Any, dict[str, Any], list[NotCompared]]:
        r, python = _values(in_r, in_python)
        left_out = []
        if isinstance(in_r.source, FinalVariable) and in_r.source.role != "result":
            python, extra = _without_extra_columns(r, python, self._scope.renames(names))
            left_out = [NotCompared(Name(name), Message("only the port's table has it")) for name in extra]
        options = self._scope.compare_options(names, r, python)
        if "atol" not in options and in_r.kind != "number" and (atol := _rounding_atol(in_r, in_python)):
            options["atol"] = atol
        return r, python, options, left_out

    def _together(
        self, names: Sequence[str], pairs: list[tuple[OutputItem, OutputItem]]
    ) -> tuple[Any, Any, dict[str, Any], list[NotCompared]]:
        """Several numbers, texts or parts, as the members of one value."""
        r, python, atol = {}, {}, {}
        for label, (in_r, in_python) in zip(_labels([in_r for in_r, _ in pairs]), pairs, strict=True):
            r[label], python[label] = _values(in_r, in_python)
            if in_r.kind == "array" and (half_unit := _half_unit(in_r, in_python)):
                atol[label] = half_unit
        if all(one.kind == "number" for pair in pairs for one in pair):
            values = pd.Series(r, dtype=float), pd.Series(python, dtype=float)
            return *values, self._scope.compare_options(names, *values), []
        return r, python, ({"atol": atol} if atol else {}) | self._scope.compare_options(names, r, python), []


def _unprinted(alone: list[OutputItem], pairs: list[tuple[OutputItem, OutputItem]]) -> list[NotCompared]:
    """A field of which no cell was compared is named once, and not cell by cell."""
    compared = {item.whole for item, _ in pairs}
    fields = (
        one.whole if one.whole and one.whole.whole and one.whole not in compared else one for one in alone
    )
    reason = Message("not found among what the port prints")
    return [NotCompared(Name(one.label), reason) for one in dict.fromkeys(fields)]


def _values(in_r: OutputItem, in_python: OutputItem) -> tuple[Any, Any]:
    r, python = in_r.value, in_python.value
    if _are_variables(in_r, in_python):
        return r, python
    if in_r.kind == in_python.kind == "number":
        # The side with more digits is rounded as the other was.
        r_unit, python_unit = in_r.half_unit, in_python.half_unit
        factor = 1 if in_r.is_percent == in_python.is_percent else 100 if in_r.is_percent else 0.01
        if abs(r - python * factor) < abs(r - python):  # 12.5% may stand for 12.5 or for 0.125
            python, python_unit = python * factor, python_unit * factor
        if abs(r - python) <= max(r_unit, python_unit):
            return (r, r) if r_unit >= python_unit else (python, python)
    elif in_r.kind == in_python.kind == "text" and (in_r.line or in_python.line):
        r, python = (
            " ".join((one.line and one.line.data_words) or one.text_words) for one in (in_r, in_python)
        )
        return (r, r) if has_same_words(in_r, in_python) else (r, python)
    elif _has_labels(r, _DESCRIBED) and _has_labels(python, _DESCRIBED.values()):
        return r[list(_DESCRIBED)], python[list(_DESCRIBED.values())].set_axis(list(_DESCRIBED))
    return _as_vector(r, python), _as_vector(python, r)


def _as_vector(value: Any, other: Any) -> Any:
    """A table of one row prints as a named vector does."""
    is_row = isinstance(value, pd.DataFrame) and len(value) == 1 and isinstance(other, pd.Series)
    return value.iloc[0] if is_row and len(other) > 1 else value


def _has_labels(value: Any, labels: Any) -> bool:
    return (
        isinstance(value, pd.Series) and len(value) < 2 * len(_DESCRIBED) and set(labels) <= set(value.index)
    )


def _are_variables(in_r: OutputItem, in_python: OutputItem) -> bool:
    """Then neither was rounded for printing, and they are compared in full."""
    return isinstance(in_r.source, FinalVariable) and isinstance(in_python.source, FinalVariable)


def _only_share_a_name(in_r: OutputItem, in_python: OutputItem) -> bool:
    """Whether only one is a single value, or they have no length, label or number in common."""
    single, several = sorted((in_r, in_python), key=lambda one: one.kind in ("array", "list"))
    if several.kind not in ("array", "list") or single.kind in ("model", "other"):
        return False
    if single.kind in ("number", "text"):
        return several.contents.shape != ()
    r, python = in_r.contents, in_python.contents
    if r.shape[:1] == python.shape[:1] or r.labels & python.labels or 0 in (*r.shape, *python.shape):
        return False
    return bool(r.labels and python.labels) or not np.isin(r.numbers.round(8), python.numbers.round(8)).any()


def _half_unit(in_r: OutputItem, in_python: OutputItem) -> float:
    if in_r.kind == "number" and not _are_variables(in_r, in_python):
        return max(in_r.half_unit, in_python.half_unit)
    atol = _rounding_atol(in_r, in_python)
    return max(atol.values()) if isinstance(atol, dict) else atol


def _rounding_atol(in_r: OutputItem, in_python: OutputItem) -> float | dict[str, float]:
    """For objects that a side rounded as it printed them. Each column of R's table has its own digits."""
    is_rounded = (in_r.rounding or in_python.rounding) and not _are_variables(in_r, in_python)
    if not is_rounded or "model" in (in_r.kind, in_python.kind):
        return 0.0
    whole = max(one.rounding.of_numbers(one.contents.numbers) for one in (in_r, in_python))
    if whole or not isinstance(in_r.value, pd.DataFrame):
        return whole
    columns = {str(name): kinds.contents_of(column).numbers for name, column in in_r.value.items()}
    found = {name: in_r.rounding.of_numbers(numbers) for name, numbers in columns.items()}
    return {name: half_unit for name, half_unit in found.items() if half_unit} or 0.0


def _without_extra_columns(r: Any, python: Any, renames: Mapping[str, str]) -> tuple[Any, list[Any]]:
    """A working table in the port may hold columns that R keeps in variables of their own."""
    if not isinstance(r, pd.DataFrame) or not isinstance(python, pd.DataFrame):
        return python, []
    try:
        matching = match_labels([renames.get(name, name) for name in r.columns], python.columns)
    except RtwinError:
        return python, []
    if len(matching.only_r):  # One of the extra columns may be the one that seems to be missing.
        return python, []
    return python.iloc[:, np.sort(matching.python)], list(python.columns[matching.only_python])


def _labels(items: list[OutputItem]) -> list[str]:
    """A distinct name for each."""
    labels = [item.label or item.variable or ("text" if item.kind == "text" else "value") for item in items]
    totals, seen = Counter(labels), Counter[str]()
    for at, label in enumerate(labels):
        seen[label] += 1
        labels[at] = label if totals[label] == 1 else f"{label} {seen[label]}"
    return labels


def described(item: OutputItem) -> Message:
    """Where a side has the item, as `--rename` takes it."""
    if isinstance(item.source, FinalVariable):
        return Name(item.source.name)
    return item.source.statement.place


def _places(name: str, pairs: list[tuple[OutputItem, OutputItem]]) -> list[Message]:
    """A note that names the partner, unless it is the variable of the same name."""
    places = list(dict.fromkeys(described(in_python) for _, in_python in pairs))
    if places == [name]:
        return []
    how = Message(", to the digits printed") if any(_half_unit(*pair) for pair in pairs) else Message()
    if isinstance(pairs[0][1].source, FinalVariable):
        return [Message("Compared with the port's {}{}.", places[0], how)]
    return [Message("Compared with what {} prints{}.", Message(", ").join(places[:_MOST_PLACES]), how)]


def _source(item: OutputItem) -> Source:
    if isinstance(item.source, FinalVariable):
        return Variable(item.source.name)
    return Shown(item.source.statement.file, item.source.statement.line, item.value)
