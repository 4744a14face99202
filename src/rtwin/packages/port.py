"""The Python side of a package: its module, imported in the sandbox, and its answers to R's calls."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from rtwin import progress, settings
from rtwin.errors import RtwinError
from rtwin.message import Gap, Message, Name, message_of
from rtwin.packages.handing import Handing
from rtwin.packages.log import Argument, Handle, Log, LoggedCall, Members
from rtwin.packages.outcomes import Answer
from rtwin.packages.package import Package
from rtwin.packages.pair import FunctionOptions, PackagePair
from rtwin.packages.port_process import ModuleProcess
from rtwin.sandbox import transfer
from rtwin.sandbox.in_port.package_arguments import Binding, Form
from rtwin.sandbox.in_port.package_signatures import PortParameter, matched

_SECONDS_FOR_LIBRARIES = 120  # to import pandas and the like, which is not the port's own time
# The module that each kind of argument needs.
_NEEDED = {"frame": "pandas", "fit": "statsmodels.formula.api"}


@dataclass(frozen=True)
class Replayed:
    """What the port made of one call: an answer, or else the name of the obstacle."""

    answer: Answer | None = None
    obstacle: str | None = None  # see in_port/package_replay.py; or "unconverted", "stopped" or "not run"
    reason: str = ""
    signature: tuple[PortParameter, ...] = ()
    form: Form = field(default_factory=Form)
    content: bytes = b""  # the value as it was sent. Equal bytes are equal values.
    is_plain: bool = True  # the value is not of one of the port's own classes
    seconds: float = 0.0  # of processor time


class Port:
    def __init__(self, pair: PackagePair, package: Package, process: ModuleProcess) -> None:
        self.pair, self.package, self.process, self.handing = pair, package, process, Handing()

    @cached_property
    def options(self) -> Mapping[str, FunctionOptions]:
        """The pair's table of functions, under R's names."""
        names = self.package.exports_named(self.pair.functions)
        return {names[name]: options for name, options in self.pair.functions.items()}

    @cached_property
    def names(self) -> dict[str, str]:
        """The port's name for each export that it has."""
        found = matched(self.package.exports, self.process.contents["functions"])
        found |= matched(
            self.package.values, [*self.process.contents["others"], *self.process.contents["functions"]]
        )
        for export, options in self.options.items():
            if options.name and options.name not in self.process.contents["declared"]:
                problem = "functions.{} names {}, which the port {} does not have."
                raise RtwinError(
                    Message(problem, Name(export), Name(options.name), Name(self.pair.python_module))
                )
            if options.name:
                found[export] = options.name
        return found

    @cached_property
    def callable_names(self) -> dict[str, str]:
        """Also for an export whose alias is ported, which can make the calls that others rely on."""
        exports = self.package.exports.items()
        ported = (
            (export, alias) for export, about in exports for alias in about.aliases if alias in self.names
        )
        return {export: self.names[alias] for export, alias in ported} | self.names

    def binding(self, call: LoggedCall, replayed: Replayed, options: FunctionOptions) -> Binding:
        """How the call's arguments went to the port's parameters."""
        arguments = self.handing.arguments_of(call, self.package.exports.get(call.export))
        return Binding(replayed.signature, call.parameters, arguments, options.arguments)

    def replay(
        self,
        log: Log,
        judged: Collection[str] | None = None,
        seconds_per_call: float | None = None,
        options: Mapping[str, FunctionOptions] | None = None,
    ) -> dict[int, Replayed]:
        """By each call's number. Only the calls of the `judged` exports bring their values back.

        Earlier calls of other exports are made too, for the state that they set up. `options` takes the
        place of the pair's, to try a proposal.
        """
        options = self.options if options is None else options
        names = self.callable_names | {export: one.name for export, one in options.items() if one.name}
        judged = set(self.names if judged is None else judged)
        found = dict(self._unconverted(log))
        calls = [call for call in log.calls if not call.obstacle and call.number not in found]
        self.handing.learn_usage(call for call in calls if not call.is_inner and not call.change)
        self.handing.learn_usage(calls)
        makers = {handle.call for call in calls for handle in handles_in(call)}
        request = {
            "names": names,
            "arguments": {export: dict(one.arguments) for export, one in options.items()},
            "fields": {export: dict(one.compare.get("rename") or {}) for export, one in options.items()},
            "makers": {call.number: call.export for call in calls if call.number in makers},
        }
        files = [
            _needed(list(file), judged, makers)
            for _, file in itertools.groupby(calls, lambda call: call.place)
        ]
        waiting = [[call for call in file if call.export in names] for file in files]
        with progress.task("replaying R's calls on the port", sum(map(len, waiting))) as task:
            while waiting := list(filter(None, waiting)):
                self._send(request, waiting, judged)
                waiting = self._receive(waiting, found, seconds_per_call or settings.current().timeout, task)
        return found

    def _unconverted(self, log: Log) -> Iterator[tuple[int, Replayed]]:
        for call in log.calls:
            try:
                for _, argument in call.arguments:
                    self.handing.described(argument)
            except RtwinError as error:
                yield call.number, Replayed(obstacle="unconverted", reason=message_of(error))

    def _send(
        self, request: Mapping[str, Any], files: Sequence[Sequence[LoggedCall]], judged: Collection[str]
    ) -> None:
        described: list[list[dict[str, Any]]] = [
            [
                {
                    "number": call.number,
                    "export": call.export,
                    "callee": self.handing.described(call.callee),
                    "parameters": call.parameters,
                    "arguments": self.handing.arguments_of(call, self.package.exports.get(call.export)),
                    "is_judged": call.export in judged,
                    "r_stopped": call.outcome.error is not None,
                }
                for call in file
            ]
            for file in files
        ]
        kinds = {argument[1][0] for file in described for call in file for argument in call["arguments"]}
        libraries = [module for kind, module in _NEEDED.items() if kind in kinds]
        self.process.send({**request, "files": described, "libraries": libraries})

    def _receive(
        self, files: list[list[LoggedCall]], found: dict[int, Replayed], seconds: float, task: progress.Task
    ) -> list[list[LoggedCall]]:
        """Adds to `found`. If a call stops the port, returns what a new process must still do."""
        for position, file in enumerate(files):
            for call in file:
                task.title = f"replaying R's calls on the port, now {call.export}"
                try:
                    # A file's first message says that its libraries are imported.
                    is_ready = call is not file[0] or self.process.receive(
                        max(seconds, _SECONDS_FOR_LIBRARIES)
                    )
                    message = self.process.receive(seconds) if is_ready else None
                    reason = Message("the port's process crashed or exited")
                except TimeoutError:
                    message = None
                    reason = Message(
                        "the port was still running after {} s; raise the setting timeout", Gap(seconds, "g")
                    )
                if message is None:
                    return self._restart_without(call, reason, files[position:], found)
                task.done += call.number not in found
                found[call.number] = self._replayed(message)
        return []

    def _restart_without(
        self, call: LoggedCall, reason: Message, files: list[list[LoggedCall]], found: dict[int, Replayed]
    ) -> list[list[LoggedCall]]:
        """The function's later calls are not made, since each might take as long."""
        later = Message("an earlier call of it stopped the port")
        dropped = {one.number for file in files for one in file if one.export == call.export} - found.keys()
        found.update(dict.fromkeys(dropped, Replayed(obstacle="not run", reason=later)))
        found[call.number] = Replayed(obstacle="stopped", reason=reason)
        self.process.start()
        return [[one for one in file if one.number not in {*dropped, call.number}] for file in files]

    def _replayed(self, message: dict[str, Any]) -> Replayed:
        signature = tuple(itertools.starmap(PortParameter, message.pop("signature", ())))
        if "obstacle" in message:
            return Replayed(None, message["obstacle"], message.get("reason", ""), signature)
        form, content = Form(*message.pop("form")), message.pop("content", b"")
        is_plain, seconds = message.pop("is_plain", True), message.pop("seconds")
        if content:
            message["value"] = transfer.loads(content, self.process.box.python)
        if "traceback" in message:
            message["traceback"] = self.process.box.workspace.tree.with_real_paths(message["traceback"])
            real = self.process.box.workspace.real
            message["places"] = [(str(real(Path(file))), line) for file, line in message["places"]]
        return Replayed(Answer(**message), None, "", signature, form, content, is_plain, seconds)


def _needed(file: list[LoggedCall], judged: Collection[str], makers: Collection[int]) -> list[LoggedCall]:
    """A file's calls up to its last judged one. An inner call is made only if something depends on it."""
    last = max((position for position, call in enumerate(file) if call.export in judged), default=-1)
    return [
        call
        for call in file[: last + 1]
        if not call.is_inner or call.export in judged or call.changes_state or call.number in makers
    ]


def handles_in(call: LoggedCall) -> Iterator[Handle]:
    def within(argument: Argument) -> Iterator[Handle]:
        if isinstance(argument, Handle):
            yield argument
        for _, member in argument.items if isinstance(argument, Members) else ():
            yield from within(member)

    for argument in (call.callee, *(value for _, value in call.arguments)):
        yield from within(argument)
