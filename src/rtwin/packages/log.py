"""The log of a package: each call that its examples and tests made, in order, with R's outcome."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rtwin import settings
from rtwin.bridge.codec.nodes import NULL, Node
from rtwin.calls.conversion import to_python
from rtwin.message import Message
from rtwin.packages.coverage import PackageCode

Steps = tuple[str | int, ...]  # names, or positions from 0, that lead to a member of a list


@dataclass(frozen=True, eq=False)
class Data:
    """A value from R. Equal values of one log share one `Data`."""

    node: Node

    @classmethod
    def of(cls, value: Any) -> "Data":
        """A value that has been converted already."""
        data = cls(NULL)
        vars(data)["value"] = value
        return data

    @cached_property
    def numbers(self) -> list[float] | None:
        """Its values, if it is a bare vector of doubles with none missing. Most are, and pandas is slow."""
        values = self.node.tolist() if self.node.type == "double" and not self.node.attributes else []
        return values if values and not math.isnan(sum(values)) else None

    @cached_property
    def has_na_level(self) -> bool:
        """Whether it holds a factor of which NA is a level. pandas has no such thing."""
        return any(None in node.attribute("levels") for node in self.node.walk())

    @cached_property
    def value(self) -> Any:
        """As Python has it. Raises RtwinError if it cannot be converted."""
        return to_python(settings.current(), self.node, "a value")


@dataclass(frozen=True)
class Handle:
    """A function or object that an earlier call returned. The port uses what it returned for that call."""

    call: int
    path: Steps = ()
    data: Data | None = None  # of a plain list, which is given as R's if the port returned plain data too


@dataclass(frozen=True)
class Exported:
    """An export, or a function in an exported list."""

    name: str
    path: Steps = ()


@dataclass(frozen=True)
class Code:
    """A formula, or an argument that R does not evaluate. The port gets its text."""

    text: str


@dataclass(frozen=True)
class Callback:
    """Any other function, as the table of what it was given and what it returned."""

    answers: tuple[tuple[tuple[Data, ...], Data], ...]


@dataclass(frozen=True)
class LinearFit:
    """An `lm` or `glm`, as what is needed to fit it again. See R/fits.R."""

    recipe: Data


@dataclass(frozen=True)
class FileContent:
    """The path of a file that exists. The port gets the path of a copy."""

    name: str
    content: Data


@dataclass(frozen=True)
class Members:
    """A list that holds more than data."""

    items: "Arguments"


Argument = Data | Handle | Exported | Code | Callback | LinearFit | FileContent | Members
Arguments = tuple[tuple[str, Argument], ...]  # each with R's name for it, or "" if it has none


@dataclass(frozen=True)
class LoggedOutcome:
    """What R's call came to: a value or an error."""

    value: Data | None = None
    error: str | None = None
    error_call: str | None = None  # the function in which the error arose
    is_deliberate: bool = False  # the error came from stop(), stopifnot(), match.arg() or abort()
    warning: str | None = None  # the first
    members: Data | None = None  # of an htest, under R's own names
    functions: tuple[Steps, ...] = ()  # where the value holds functions, which later calls may check
    left_out: tuple[tuple[Steps, Message], ...] = ()  # the members that are not results, and why


@dataclass(frozen=True)
class LoggedCall:
    number: int  # unique in the log
    export: str  # whose verdict it counts for. For a returned function, the export that returned it.
    callee: Exported | Handle
    place: str  # the example or test file
    code: str  # as R writes it
    arguments: Arguments = ()
    outcome: LoggedOutcome = LoggedOutcome()
    parameters: tuple[str, ...] = ()  # of the R function, or of the S3 method that it chose
    is_inner: bool = False  # the package's own code made it
    changes_state: bool = False  # a later call may find what it left
    obstacle: Message | None = None  # why it cannot be replayed
    not_compared: Message | None = None  # why its outcome is not compared, though it is replayed
    surroundings: tuple[str, ...] = ()  # options that the test had changed, of which the port knows nothing
    change: str | None = None  # how the search varied it
    reached: str = ""  # the numbers of the probes in R's code that it ran

    @property
    def is_plain(self) -> bool:
        """Whether it is a direct call of the export on data alone."""
        is_direct = self.callee == Exported(self.export) and not self.is_inner and not self.obstacle
        return is_direct and all(isinstance(value, Data) for _, value in self.arguments)


@dataclass(frozen=True)
class Export:
    parameters: tuple[str, ...]
    callers: int = 0  # the other exports that call it, directly or not
    aliases: tuple[str, ...] = ()  # the other exports that are the same function
    solver: str | None = None  # a function such as uniroot that it reaches, which stops at a tolerance
    reads_state: bool = True  # its code may find what an earlier call left
    defaults: Mapping[str, Data] = field(default_factory=dict)  # the constant ones, also of its S3 methods


@dataclass(frozen=True)
class Log:
    calls: tuple[LoggedCall, ...]
    lost: Mapping[str, Message] = field(default_factory=dict)  # files whose calls are missing, and why
    stopped: tuple[str, ...] = ()  # files in which a statement stopped with an error, and the rest ran
    skipped: tuple[str, ...] = ()  # files that the user excluded
    dropped: Mapping[str, int] = field(default_factory=dict)  # calls of each export past the limit of a file
    value: Data | None = None  # of the last statement, for `Package.log_of`
    code: PackageCode = field(default_factory=PackageCode)  # for `Package.log`
