"""Turn what the files in R/ return into a `Log`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from rtwin import settings
from rtwin.bridge import request as requests
from rtwin.bridge.codec.nodes import NULL, Node
from rtwin.message import Gap, Message, Name
from rtwin.packages.coverage import PackageCode
from rtwin.packages.log import (
    Argument,
    Callback,
    Code,
    Data,
    Export,
    Exported,
    FileContent,
    Handle,
    LinearFit,
    Log,
    LoggedCall,
    LoggedOutcome,
    Members,
    Steps,
)

LEFT_OUT = {
    "code": Message("R returns code"),
    "plot": Message("R returns a plot"),
    "environment": Message("R returns an environment"),
    "label": Message("R returns the code of an argument"),
    "chance": Message("R's value depends on chance"),
}
_NOT_COMPARED = {
    "interrupted": Message("the test interrupted it"),
    "unlogged": Message("R's value could not be logged"),
    "argument": Message("R could not evaluate an argument"),
    "package": Message("it needs an R package that is not installed; add that to r-packages"),
}


def contents(described: Node) -> tuple[dict[str, Export], dict[str, str], tuple[str, ...]]:
    """The exported functions, the generic of each S3 method, and the other exports."""
    parts = _members(described)
    exports = {}
    for name, node in _members(parts["functions"]).items():
        about = _members(node)
        exports[name] = Export(
            _texts(about.get("parameters") or about["arguments"]),  # the second, in old recordings
            about["callers"].tolist()[0],
            _texts(about.get("aliases", NULL)),
            next(iter(_texts(about.get("solvers", NULL))), None),
            about.get("reads_state", NULL).tolist() != [0],
            {parameter: Data(value) for parameter, value in _members(about.get("defaults", NULL)).items()},
        )
    generics = {method: generic.tolist()[0] for method, generic in _members(parts["generics"]).items()}
    return exports, generics, _texts(parts["values"])


def ran_out_of_time(outcome: requests.Outcome) -> bool:
    """Whether a file was stopped at a lower time limit than the one in force."""
    limits = (_members(file).get("seconds", NULL).tolist() for file in _files(outcome).values())
    return any(limit and limit[0] < settings.current().timeout for limit in limits)


def log(outcome: requests.Outcome) -> Log:
    values = {int(name[1:]): Data(node) for name, node in outcome.variables.items()}
    calls: list[LoggedCall] = []
    lost, stopped, value = {}, [], None
    dropped: Counter[str] = Counter()
    for place, node in _files(outcome).items():
        parts = _members(node)
        if problem := _problem(parts):
            lost[place] = problem
        if "calls" not in parts:
            continue
        file = _LoggedFile(place, parts, values, calls[-1].number if calls else 0)
        calls += file.calls()
        if parts["stopped"].tolist()[0]:
            stopped.append(place)
        dropped.update(dict(zip(parts["dropped"].attribute("names"), parts["dropped"].tolist(), strict=True)))
        if number := parts["value"].tolist():
            value = file.data(number[0])
    skipped = _texts(_members(outcome.value).get("skipped", NULL))
    return Log(tuple(calls), lost, tuple(stopped), skipped, dropped, value, _code(outcome))


def _code(outcome: requests.Outcome) -> PackageCode:
    parts = _members(_members(outcome.value).get("code", NULL))
    if not parts:
        return PackageCode()
    sources, definitions = (
        {name: node.tolist()[0] for name, node in _members(parts[part]).items()}
        for part in ("sources", "definitions")
    )
    return PackageCode(parts["probes"].tolist()[0], sources, definitions)


def _files(outcome: requests.Outcome) -> dict[str, Node]:
    return _members(_members(outcome.value)["files"])


def _problem(parts: Mapping[str, Node]) -> Message | None:
    if "seconds" in parts:
        seconds = Gap(parts["seconds"].tolist()[0], "g")
        return Message("R was still running it after {} s. Raise the setting timeout.", seconds)
    if "has_crashed" in parts:
        return Message("R crashed while running it.")
    if "refused" in parts:
        return Message("It tried to write {}, outside the scratch copy.", parts["refused"].tolist()[0])
    if said := parts["problem"].tolist():
        return Message("R could not run it. R said: {}", said[0])
    return None


class _LoggedFile:
    """The calls of one file, which numbers its calls and its values from 1."""

    def __init__(
        self, place: str, parts: Mapping[str, Node], values: Mapping[int, Data], offset: int
    ) -> None:
        self._place, self._offset, self._values = place, offset, values
        self._numbers, self._callbacks = parts["numbers"].tolist(), parts["callbacks"].tolist()
        self._columns = {name: column.tolist() for name, column in _members(parts["calls"]).items()}
        self._described = cache(lambda number: self._argument(self.data(number).node))
        self._parameters = cache(lambda number: _texts(self.data(number).node))

    def data(self, number: int) -> Data:
        return self._values[self._numbers[number - 1]]

    def calls(self) -> Iterator[LoggedCall]:
        columns = dict(self._columns)
        given = zip(
            *(columns.pop(f"argument_{part}") for part in ("names", "values", "is_data")), strict=True
        )
        for cells in zip(*columns.values(), strict=True):
            row = dict(zip(columns, cells, strict=True))
            listed = [next(given) for _ in range(row["arguments"])]
            arguments = (
                (name, self.data(number) if is_data else self._described(number))
                for name, number, is_data in listed
            )
            callee = self._described(row["callee"])
            assert isinstance(callee, Exported | Handle)
            yield LoggedCall(
                self._offset + row["number"],
                row["export"],
                callee,
                self._place,
                row["code"],
                () if row["obstacle"] else tuple(arguments),
                self._outcome(row),
                self._parameters(row["parameters"]),
                is_inner=bool(row["is_inner"]),
                changes_state=bool(row["changes_state"]),
                obstacle=row["obstacle"] and Message("it takes {}", Name(row["obstacle"])),
                not_compared=_NOT_COMPARED.get(row["not_compared"]),
                surroundings=tuple(filter(None, row["surroundings"].split("\n"))),
                change=row["change"],
                reached=row["reached"] or "",
            )

    def _outcome(self, row: Mapping[str, Any]) -> LoggedOutcome:
        parts = _members(self.data(row["parts"]).node) if row["parts"] else {}
        left_out = (entry.data for entry in _items(parts.get("left_out", NULL)))
        return LoggedOutcome(
            self.data(row["value"]) if row["value"] else None,
            row["error"],
            row["error_call"],
            bool(row["is_deliberate"]),
            row["warning"],
            Data(parts["members"]) if "members" in parts else None,
            tuple(map(_steps, _items(parts.get("functions", NULL)))),
            tuple((_steps(path), LEFT_OUT[why.tolist()[0]]) for path, why in left_out),
        )

    def _argument(self, node: Node) -> Argument:
        if node.type == "refused":
            return Data(node)
        parts = _members(node)
        data = Data(parts["data"]) if "data" in parts else None
        match parts["kind"].tolist()[0]:
            case "handle":
                return Handle(self._offset + parts["call"].tolist()[0], _steps(parts["path"]), data)
            case "exported":
                return Exported(parts["name"].tolist()[0], _steps(parts["path"]))
            case "code":
                return Code(parts["text"].tolist()[0])
            case "callback":
                table = self.data(self._callbacks[parts["number"].tolist()[0] - 1]).node
                rows = (row.data for row in _items(table))
                return Callback(tuple((tuple(map(Data, given.data)), Data(value)) for given, value in rows))
            case "members":
                members = map(self._argument, parts["members"].data)
                return Members(tuple(zip(parts["names"].tolist(), members, strict=True)))
            case "fit":
                return LinearFit(Data(parts["data"]))
            case "file":
                return FileContent(parts["name"].tolist()[0], Data(parts["data"]))
        assert data
        return data


def _members(node: Node) -> dict[str, Node]:
    return node.members() if _items(node) else {}


def _items(node: Node) -> list[Node]:
    return node.data if node.type == "list" else []


def _texts(node: Node) -> tuple[str, ...]:
    """Of a vector, or of a list of single texts."""
    return (*node.tolist(), *(item.tolist()[0] for item in _items(node)))


def _steps(node: Node) -> Steps:
    return tuple(step.tolist()[0] for step in _items(node))
