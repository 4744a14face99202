"""What the parts of the transfer share: the list of builders, and the placeholder."""

from __future__ import annotations

from typing import Any, Callable, Tuple, TypeVar

# A builder and its arguments. A third item is passed to the result's `__setstate__`.
Recipe = Tuple[Any, ...]
Function = TypeVar("Function", bound=Callable[..., Any])

PROTOCOL = 4  # the same on every Python that can run a port
BUILDERS: dict[str, Callable[..., Any]] = {}


class NotCarried:
    """Takes the place of a value that could not be copied. It gets no verdict.

    `what` is the name of its class. `why` is in rtwin's words, and holds no data.
    """

    def __init__(self, what: str, why: str) -> None:
        self.what, self.why = what, why

    def __dir__(self) -> list[str]:
        return []  # so that it is never taken for a result with the fields `what` and `why`

    def __setstate__(self, state: Any) -> None:
        """The attributes of an object that could not be rebuilt are dropped."""
        if isinstance(state, dict):
            vars(self).update(state)

    def __repr__(self) -> str:
        return f"<{self.what}, not copied: {self.why}>"


def builder(function: Function) -> Function:
    """Allow a function to be called when a value is loaded."""
    BUILDERS[function.__name__] = function
    return function


@builder
def not_carried(what: str, why: str) -> NotCarried:
    return NotCarried(what, why)


@builder
def first_item(items: Any) -> Any:
    """For a value that is sent as another."""
    return items[0]


def library_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def class_name(value: Any) -> str:
    library, name = library_of(type(value)), type(value).__name__
    return name if library in ("builtins", "__main__") else f"{library}.{name}"
