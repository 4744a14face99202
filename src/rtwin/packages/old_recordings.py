"""Recordings that were made before there was a log, read as one. They ran each distinct call alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rtwin import settings
from rtwin.bridge import recordings
from rtwin.bridge import request as requests
from rtwin.bridge.codec.nodes import Node
from rtwin.calls.conversion import to_nodes, to_python
from rtwin.message import Message
from rtwin.packages.log import Argument, Data, Exported, Handle, Log, LoggedCall, LoggedOutcome
from rtwin.packages.reading import LEFT_OUT

if TYPE_CHECKING:
    from rtwin.packages.package import Package

_USUAL_FILES = 3  # the exports, the calls and their outcomes. Any more may hold a call that was run again.


def exports_title(package: str) -> str:
    return f"{package}: exports (2)"


def log(package: "Package", functions: Sequence[str], vary: bool) -> Log:
    """`functions` and `vary` must be those of the run that was recorded."""
    in_force = settings.current()
    harvest = package.replayed(f"{package.name}: calls in the examples and tests (2)", {})
    kept = to_python(in_force, harvest.value, "the calls")
    calls = to_nodes(in_force, {".kept": kept["calls"]})

    def request(names: Sequence[str], is_varied: bool, only: list[int] | None) -> tuple[str, dict[str, Node]]:
        what = "outcomes of the calls and their variations" if is_varied else "outcomes of the calls"
        inputs = to_nodes(in_force, {".functions": list(names), ".only": only})
        return f"{package.name}: {what} (2)", calls | inputs

    found = []
    has_reruns = len(recordings.files(in_force)) > _USUAL_FILES
    for call, row in _calls(package, package.replayed(*request(functions, vary, None))):
        # A call that differed was run again in a clean R, and that outcome counted.
        rerun = has_reruns and request([call.export], bool(call.change), [row["number"], row["variation"]])
        if rerun and package.is_recorded(*rerun):
            ((again, _),) = _calls(package, package.replayed(*rerun))
            call = replace(call, outcome=again.outcome, obstacle=again.obstacle)
        found.append(call)
    # R's state was put back after each call. The port's cannot be, so the calls that leave any go last.
    found.sort(key=lambda call: call.changes_state)
    return Log(tuple(found), stopped=tuple(kept["failures"]))


def _calls(package: "Package", outcome: requests.Outcome) -> Iterator[tuple[LoggedCall, Mapping[str, Any]]]:
    values = {int(name[1:]): Data(node) for name, node in outcome.variables.items()}
    tables = outcome.value.members()
    given: dict[int, list[dict[str, Any]]] = {}
    for argument in _rows(tables["arguments"]):
        given.setdefault(argument["case"], []).append(argument)
    rows = dict(enumerate(_rows(tables["cases"]), start=1))
    makers: dict[int, int] = {}  # the call that returned each list
    for number, row in sorted(rows.items(), key=lambda item: (item[1]["number"], item[1]["variation"])):
        arguments: list[tuple[str, Argument]] = []
        for argument in given.get(number, []):
            data, maker = values[argument["value"]], makers.get(argument["value"])
            if argument["maker"]:
                arguments.append((argument["name"], Handle(argument["maker"])))
            else:
                arguments.append((argument["name"], Handle(maker, data=data) if maker else data))
        value = values.get(row["value"])
        if value and value.node.type == "list" and not row["change"]:
            makers.setdefault(row["value"], number)
        left_out = tuple(((name,), LEFT_OUT["code"]) for name in (row["calls"] or "").split("\n") if name)
        call = LoggedCall(
            number,
            row["name"],
            Exported(row["name"]),
            "an earlier recording",
            row["code"],
            tuple(arguments),
            LoggedOutcome(value, row["error"], warning=row["warning"], left_out=left_out),
            package.exports[row["name"]].parameters,
            changes_state=bool(row["leaves_state"]),
            obstacle=row["reason"] and Message("{}; record again to replay more", row["reason"]),
            change=row["change"],
        )
        yield call, row


def _rows(table: Node) -> Iterator[dict[str, Any]]:
    columns = {name: column.tolist() for name, column in table.members().items()}
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
