"""What passes between the user's process and a worker, whichever its engine."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Mapping, TypedDict  # noqa: UP035  (Python 3.8 cannot subscript the other Mapping)

from ...sandbox import supervisor

START_FILE = Path(__file__).parents[1] / "R" / "start.R"

# The only folders that the kernel lets a call write to. Each has its number, by which the kernel knows it:
# an R that was confined while it waited cannot write to a folder that has since been made anew.
Writable = Mapping[str, int]


class WorkerCall(TypedDict):
    folder: str
    packages: list[str]  # to load ahead of the code
    libraries: dict[str, str]  # the environment variables under which they are found
    environment: dict[str, str | None]  # how the call's differs from the worker's; None unsets
    writable: Writable


def preparation(call: WorkerCall) -> str:
    """Calls that have this in common can start from the same R, with their packages loaded."""
    return json.dumps([call["packages"], call["libraries"]]) if call["packages"] else ""


class MessagePipe:
    """Messages both ways, each a line of JSON."""

    def __init__(self, reading: int, writing: int) -> None:
        self.reader = os.fdopen(reading)
        self.writer = os.fdopen(writing, "w")

    def send(self, message: Any) -> None:
        print(json.dumps(message), file=self.writer, flush=True)

    def receive(self) -> Any:
        return json.loads(self.reader.readline() or "null")

    def calls(self) -> Iterator[WorkerCall]:
        """Each call that arrives. A message that is only a path asks for that folder to be removed."""
        while message := self.receive():
            if isinstance(message, str):
                supervisor.remove(message)
            else:
                yield message

    def close(self) -> None:
        self.reader.close()
        self.writer.close()
