"""Text for the user whose parts have types, so that a confidential run can withhold the data in it.

    Message("{}: {} differ, such as {!r}", Name(column), Count(21, "value"), cell)

The template is rtwin's own words, and must be a literal. A value with no type is data. So is the plain `str`
that an f-string or a method of `str` makes of a message: a slip withholds too much, and never leaks.
"""

from collections.abc import Iterable
from string import Formatter
from typing import Any, Literal, NamedTuple, Self

Kind = Literal["words", "count", "name", "gap", "data"]

_FORMATTER = Formatter()


class Part(NamedTuple):
    kind: Kind
    text: str


class Message(str):
    """A `str` that remembers its parts. Each `{}` in the template takes the next value."""

    parts: tuple[Part, ...]

    def __new__(cls, template: str = "", *values: object) -> Self:
        parts, remaining = [], iter(values)
        for words, placeholder, spec, conversion in _FORMATTER.parse(template):
            parts.append(Part("words", words))
            if placeholder is not None:
                parts += _formatted(next(remaining), spec or "", conversion)
        return cls.from_parts(parts)

    @classmethod
    def from_parts(cls, parts: Iterable[Part]) -> Self:
        kept = tuple(part for part in parts if part.text)
        message = str.__new__(cls, "".join(part.text for part in kept))
        message.parts = kept
        return message

    def join(self, items: Iterable[str]) -> "Message":
        parts: list[Part] = []
        for position, item in enumerate(items):
            if position:
                parts += self.parts
            parts += parts_of(item)
        return Message.from_parts(parts)

    def __add__(self, other: str) -> "Message":
        return Message.from_parts((*self.parts, *parts_of(other)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Message.from_parts, (self.parts,)


def Words(text: str) -> Message:
    """Text that comes from rtwin's source or from a library, such as "Python" or a version."""
    return Message.from_parts([Part("words", text)])


def Name(name: object) -> Message:
    """The name of a column, variable, function or file. It is shown if the user's code contains it."""
    return name if isinstance(name, Message) else Message.from_parts([Part("name", str(name))])


def Count(number: int, noun: str = "") -> Message:
    """How many there are, or a line number. With a noun: "1 row", "1,185 rows"."""
    plural = "" if number == 1 else "s"
    return Message.from_parts([Part("count", f"{number:,} {noun}{plural}" if noun else str(number))])


def Gap(size: float, spec: str = ".3g") -> Message:
    """The size of a difference or a tolerance. A confidential run shows its first digit."""
    return Message.from_parts([Part("gap", format(size, spec))])


def parts_of(text: str) -> tuple[Part, ...]:
    return text.parts if isinstance(text, Message) else (Part("data", text),)


def message_of(error: BaseException) -> str:
    """As `str(error)`, but a `Message` stays one."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Message) else str(error)


def _formatted(value: object, spec: str, conversion: str | None) -> tuple[Part, ...]:
    if isinstance(value, Message) and not (spec or conversion):
        return value.parts
    text = format(_FORMATTER.convert_field(value, conversion), spec)
    if isinstance(value, Message) and len(value.parts) == 1:
        return (Part(value.parts[0].kind, text),)
    return (Part("data", text),)
