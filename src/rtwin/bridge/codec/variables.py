"""The variables that a script leaves."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rtwin.bridge.codec.nodes import Node
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words, message_of


class NoSuchVariable(RtwinError, KeyError):
    __str__ = RtwinError.__str__  # KeyError's would put the message in quotes.


class Variables(Mapping[str, Any]):
    """A read-only mapping. Each variable is converted on first use.

    One that cannot be converted, such as a function, is not among the keys; asking for it says why.
    """

    def __init__(self, nodes: Mapping[str, Node], last: Node, convert: Callable[[Node, str], Any]) -> None:
        self._nodes = nodes
        self._last = last
        self._convert = convert
        self._values: dict[str, Any] = {}

    @property
    def value(self) -> Any:
        """The value of the last expression of `then`, unless that is an assignment."""
        return self._convert(self._last, "value")

    @property
    def left_out(self) -> dict[str, str]:
        """The variables that cannot be converted, and why."""
        return {name: reason for name in self._nodes if (reason := self._why_left_out(name))}

    def _why_left_out(self, name: str) -> str | None:
        try:
            self[name]
        except RtwinError as error:
            return message_of(error)
        return None

    def __getitem__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name not in self._nodes:
            left = Words(", ").join(map(Name, self._nodes)) or Words("none")
            raise NoSuchVariable(Message("R left no variable {!r}. It left: {}.", Name(name), left))
        if name not in self._values:
            self._values[name] = self._convert(self._nodes[name], name)
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and not self._why_left_out(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._nodes if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<R variables: {', '.join(self._nodes)}>"
