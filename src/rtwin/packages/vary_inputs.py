"""Logged calls as the search sees them, and its variations as R/vary.R takes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from rtwin.bridge.codec.nodes import NA_INTEGER, NULL, Node, named_list, text, vector
from rtwin.message import Count, Message, Name
from rtwin.packages.log import Data, Export, LoggedCall
from rtwin.search.arguments import Parameter, Variation, main_rows
from rtwin.search.candidates import Cell, InputVector, Kind, as_date
from rtwin.search.edits import Edit

_MOST_BASES = 8  # calls of one function that are varied
_MOST_BYTES = 200_000  # of a call's arguments. Each variation is logged and replayed whole.
_EPOCH = date(1970, 1, 1)
_PLAIN_CLASSES: tuple[list[str], ...] = (
    [],
    ["Date"],
    ["POSIXct", "POSIXt"],
    ["factor"],
    ["ordered", "factor"],
    ["table"],
    ["ts"],
)


class Base:
    """A logged call, with the constant defaults that it left alone.

    A default of NULL gives nothing to vary, so the search starts from the value in `in_place_of_null`.
    """

    def __init__(self, call: LoggedCall, export: Export, in_place_of_null: Mapping[str, Node]) -> None:
        self.call = call
        given = [(name, value.node) for name, value in call.arguments if isinstance(value, Data)]
        unused = [name for name in export.defaults if name in call.parameters and name not in dict(given)]
        self._nodes = [node for _, node in given]
        self._nodes += [in_place_of_null.get(name, export.defaults[name].node) for name in unused]
        self.parameters = []
        for at, (name, node) in enumerate(
            zip([*(name for name, _ in given), *unused], self._nodes, strict=True)
        ):
            parameter = replace(
                _parameter(name, node), is_given=at < len(given), has_default=name in export.defaults
            )
            default = export.defaults[name].node if name in export.defaults else None
            choices = tuple(default.tolist()) if default and default.type == "character" else ()
            values = node.tolist()
            if (
                len(choices) > 1
                and node.type == "character"
                and (len(values) == 1 or tuple(values) == choices)
            ):
                first = InputVector(name, "text", (values[0],))
                parameter = replace(parameter, shape="scalar", columns=(first,), rows=0, choices=choices)
            self.parameters.append(parameter if parameter.is_given else replace(parameter, rows=0))

    def for_r(self) -> Data:
        rows = main_rows(self.parameters)
        flags = {
            "is_given": [one.is_given for one in self.parameters],
            "is_choice": [bool(one.choices) for one in self.parameters],
            "has_main_rows": [one.rows == rows for one in self.parameters],
        }
        members = {"arguments": Node("list", self._nodes), "names": text(one.name for one in self.parameters)}
        return Data(named_list(members | {name: vector("logical", values) for name, values in flags.items()}))

    def described(self, variation: Variation) -> Message:
        """Such as "x[2] = 0.125, rule = 'down'". Positions are those of the logged call."""
        parts = list(map(self._described, variation.edits))
        rows = main_rows(self.parameters)
        if variation.rows is not None and len(variation.rows) < rows:
            parts.append(Message("{} of its {}", Count(len(variation.rows)), Count(rows, "row")))
        elif variation.rows is not None:
            parts.append(Message("its rows reordered or repeated"))
        return Message("{} in a call from {}", Message(", ").join(parts), Name(self.call.place))

    def _described(self, edit: Edit) -> Message:
        parameter = self.parameters[edit.target]
        name = Name(parameter.name) if parameter.name else Message("argument {}", Count(edit.target + 1))
        if edit.action == "omit":
            return Message("{} left to its default", name)
        if parameter.shape == "table":
            name = Message("{}${}", name, Name(parameter.columns[edit.column].name))
        if parameter.shape != "scalar":
            name = Message("{}[{}]", name, Count(edit.row + 1))
        if isinstance(edit.value, float) and parameter.columns[edit.column].kind == "time":
            return Message("{} = {} UTC", name, np.datetime64(round(edit.value), "s"))
        return Message("{} = {}", name, _in_r(edit.value))


def bases_of(calls: Iterable[LoggedCall], export: Export) -> list[Base]:
    """The calls to vary: small ones, which between them name different arguments and run different code."""
    usable = [
        call
        for call in calls
        if call.is_plain
        and call.outcome.value is not None
        and not (call.changes_state or call.surroundings or call.not_compared)
        and () not in (*call.outcome.functions, *dict(call.outcome.left_out))
        and _size(call) <= _MOST_BYTES
    ]
    usable = list({call.arguments: call for call in sorted(usable, key=_size)}.values())
    kinds: dict[object, LoggedCall] = {}
    for call in usable:
        kinds.setdefault((tuple(name for name, _ in call.arguments), frozenset(call.reached.split())), call)
    numbers = list(dict.fromkeys(call.number for call in (*kinds.values(), *usable)))[:_MOST_BASES]
    null_by_default = {name for name, default in export.defaults.items() if default.node.type == NULL.type}
    in_place_of_null = {
        name: value.node
        for call in usable
        for name, value in call.arguments
        if name in null_by_default
        and isinstance(value, Data)
        and _parameter(name, value.node).shape == "scalar"
    }
    return [Base(call, export, in_place_of_null) for call in usable if call.number in numbers]


def plan_for_r(variations: Sequence[Variation]) -> Data:
    """Flat vectors, which count from 1: one for the calls, some for their edits, and two for their rows."""
    edits = [(number, edit) for number, one in enumerate(variations, 1) for edit in one.edits]
    rows = [(number, row + 1) for number, one in enumerate(variations, 1) for row in one.rows or ()]
    counts = {
        "base": [one.base + 1 for one in variations],
        "edit_call": [number for number, _ in edits],
        "edit_target": [edit.target + 1 for _, edit in edits],
        "edit_column": [edit.column + 1 for _, edit in edits],
        "edit_row": [edit.row + 1 for _, edit in edits],
        "row_call": [number for number, _ in rows],
        "row": [row for _, row in rows],
    }
    values = {
        "edit_kind": text(_kind_of(edit) for _, edit in edits),
        "edit_text": text(edit.value if isinstance(edit.value, str) else "" for _, edit in edits),
        "edit_number": vector("double", [_as_number(edit.value) for _, edit in edits]),
    }
    return Data(named_list({name: vector("integer", numbers) for name, numbers in counts.items()} | values))


def _kind_of(edit: Edit) -> str:
    if edit.action == "omit":
        return "omit"
    return "missing" if edit.value is None else "text" if isinstance(edit.value, str) else "number"


def _as_number(value: Cell) -> float:
    if isinstance(value, date):
        return (value - _EPOCH).days
    return 0 if value is None or isinstance(value, str) else float(value)


def _in_r(value: Cell) -> str:
    if value is None or isinstance(value, bool):
        return {None: "NA", True: "TRUE", False: "FALSE"}[value]
    return f"{value:.15g}" if isinstance(value, float) else f'"{value}"'


def _size(call: LoggedCall) -> int:
    return sum(value.node.size() for _, value in call.arguments if isinstance(value, Data))


def _parameter(name: str, node: Node) -> Parameter:
    if node.type == "list":
        names = node.attribute("names") or [""] * len(node.data)
        columns = tuple(_vector(column, member) for column, member in zip(names, node.data, strict=True))
        is_frame = "data.frame" in node.attribute("class") and bool(columns)
        has_labels = is_frame and any(isinstance(label, str) for label in node.attribute("row.names")[:1])
        return Parameter(name, "table", columns, len(columns[0].values) if is_frame else 0, has_labels)
    cells, dim = _vector(name, node), node.attribute("dim")
    # Rows that are taken from a time series, or from a square matrix, no longer make one.
    has_rows = not ({"tsp", "index"} & node.attributes.keys()) and "table" not in node.attribute("class")
    has_labels = bool({"names", "dimnames"} & node.attributes.keys())
    if dim:
        rows = dim[0] if has_rows and len(dim) == 2 and dim[0] != dim[1] else 0
        return Parameter(name, "matrix", (cells,), rows, has_labels)
    if len(cells.values) == 1:
        return Parameter(name, "scalar", (cells,))
    return Parameter(name, "vector", (cells,), len(cells.values) if has_rows else 0, has_labels)


def _vector(name: str, node: Node) -> InputVector:
    values, classes = node.tolist(), node.attribute("class")
    kinds: dict[str, Kind] = {
        "double": "number",
        "integer": "integer",
        "character": "text",
        "logical": "logical",
    }
    if node.type not in kinds or classes not in _PLAIN_CLASSES:
        return InputVector(name, "other", (None,) * len(values))
    if node.type == "character" and any(values) and all(one is None or as_date(one) for one in values):
        return InputVector(name, "date", tuple(one and as_date(one) for one in values))
    if node.type == "character":
        return InputVector(name, "text", tuple(values))
    known: list[Any] = [
        None if value == NA_INTEGER or not np.isfinite(value) else float(value) for value in values
    ]
    if "factor" in classes:
        levels = node.attribute("levels")
        return InputVector(
            name, "text", tuple(code and levels[int(code) - 1] for code in known), tuple(levels)
        )
    if classes == ["Date"]:
        is_usual = all(days is None or abs(days) < 100_000 for days in known)
        dates = (_EPOCH + timedelta(days) if is_usual and days is not None else None for days in known)
        return InputVector(name, "date" if is_usual else "other", tuple(dates))
    if "POSIXct" in classes:
        return InputVector(name, "time", tuple(known))
    if node.type == "logical":
        return InputVector(name, "logical", tuple(None if value is None else bool(value) for value in known))
    return InputVector(name, kinds[node.type], tuple(known))
