"""An R value as plain data. The worker, the converters and recordings all use these."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from rtwin.message import Message, Name, Words

NA_INTEGER = -(2**31)
NA_INTEGER64 = -(2**63)
MAX_DEPTH = 100
_MOST_STEPS = 8  # of a path in a message

DTYPES: dict[str, np.dtype[Any]] = {
    "logical": np.dtype("<i4"),
    "integer": np.dtype("<i4"),
    "integer64": np.dtype("<i8"),
    "double": np.dtype("<f8"),
    "complex": np.dtype("<c16"),
    "raw": np.dtype("u1"),
}

# R's NA is the NaN whose low 32 bits are 1954. Python's plain NaN means "missing", so it stands for NA,
# and R's NaN takes a mark of its own in those bits, by which it is known if it goes back.
NA_MARK, NAN_MARK = 1954, 1955
NA_REAL, MARKED_NAN = np.array([0x7FF8 << 48 | NA_MARK, 0x7FF8 << 48 | NAN_MARK], "<u8").view("<f8")


@dataclass(frozen=True, eq=False)
class Node:
    """`data` depends on `type`.

    A key of DTYPES: a flat array, with R's own missing values. "character": an Arrow array. "list" and
    "model": a list of nodes. "null": None. "opaque", which is not data (a function): what it is.
    "refused", which is data that cannot be converted: why.
    """

    type: str
    data: Any = None
    attributes: Mapping[str, "Node"] = field(default_factory=dict)

    def having(self, attributes: Mapping[str, "Node"]) -> "Node":
        return Node(self.type, self.data, {**self.attributes, **attributes})

    def tolist(self) -> list[Any]:
        if self.type == "character":
            return self.data.to_pylist()
        return self.data.tolist() if self.type in DTYPES else []

    def attribute(self, name: str) -> list[Any]:
        """The values of an attribute that is a vector; none if it is absent."""
        return self.attributes[name].tolist() if name in self.attributes else []

    def walk(self) -> Iterator["Node"]:
        """This node, and its elements at any depth."""
        yield self
        for element in self.data if isinstance(self.data, list) else ():
            yield from element.walk()

    def size(self) -> int:
        """Bytes of data."""
        return sum(getattr(node.data, "nbytes", 0) for node in self.walk())

    def members(self) -> dict[str, "Node"]:
        """The elements of a named list."""
        return dict(zip(self.attribute("names"), self.data, strict=True))


NULL = Node("null")


def text(values: Iterable[str | None]) -> Node:
    return Node("character", pa.array(values, pa.large_string()))


def vector(type: str, values: Any) -> Node:
    return Node(type, np.ascontiguousarray(values, DTYPES[type]))


def named_list(members: Mapping[str, Node]) -> Node:
    return Node("list", list(members.values()), {"names": text(list(members))})


def has_mark(values: np.ndarray, mark: int) -> np.ndarray:
    """Which doubles are a NaN with this mark."""
    return np.isnan(values) & (values.view("<u8").astype("<u4") == mark)


class Refusal(Exception):
    """A value cannot be converted. Each container that this passes through adds its step to the path."""

    def __init__(self, reason: str) -> None:
        """`reason` holds no data, but for an error of R's at its end, in the form that recordings store."""
        words, lead_in, r_error = reason.partition("\nR said: ")
        self.reason = Message("{}{}", Words(words + lead_in), r_error)
        self._steps: list[Message] = []

    def within(self, step: str, *, is_column: bool = False) -> "Refusal":
        """The names in a list may be those of rows, and so are data."""
        self._steps.insert(0, Name(step) if is_column else Message("{}", step))
        return self

    @property
    def path(self) -> Message:
        return Message(
            "{}..." if len(self._steps) > _MOST_STEPS else "{}", Message().join(self._steps[:_MOST_STEPS])
        )
