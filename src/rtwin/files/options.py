"""What a user may say about how a file was written."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Words


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read`. None means to find out from the file."""

    sep: str | None = None
    decimal: str | None = None
    na: str | Sequence[str] | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.sep in ("tab", "\\t"):  # a shell makes a real tab hard to type
            object.__setattr__(self, "sep", "\t")
        if self.sep is not None and (len(self.sep) != 1 or not self.sep.isascii() or self.sep in '"\r\n'):
            raise RtwinError(
                Message("sep must be one ASCII character, such as ';', not {!r}.", Words(self.sep))
            )
        if self.decimal not in (None, ".", ","):
            raise RtwinError(Message("decimal must be '.' or ',', not {!r}.", Words(self.decimal)))
        if self.skip is not None and self.skip < 0:
            raise RtwinError(Message("skip is a number of lines, and cannot be {}.", Count(self.skip)))
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            template = "{!r} is not an encoding; try 'cp1252' or 'utf-16'."
            raise RtwinError(Message(template, Words(self.encoding))) from None

    @property
    def missing(self) -> list[str]:
        """The cells that stand for a missing value, unless they are quoted."""
        if self.na is None:
            return ["NA", ""]
        return [self.na] if isinstance(self.na, str) else [str(marker) for marker in self.na]


class UnreadableFile(RtwinError):
    """What is wrong with a file, as the rest of a sentence that begins with its name."""


def advice(option: str, *choices: object) -> Message:
    """How to give an option to `read` and on the command line. A choice from the file must be a `Name`."""
    name = Words(option)
    keywords = Words(" or ").join(
        Message("{}={!r}", name, one) if isinstance(one, Message) else Words(f"{option}={one!r}")
        for one in choices
    )
    return Message(
        "{} (on the command line --{}, or --r-{} or --python-{} for one side)", keywords, name, name, name
    )


def for_each_side(reading: Mapping[str, Any]) -> list[ReadOptions]:
    """R's options and Python's, from those for both and those under "r" and "python"."""
    both = {name: value for name, value in reading.items() if name not in ("r", "python")}
    return [
        ReadOptions(**{name: value for name, value in (*both.items(), *own.items()) if value is not None})
        for own in (reading.get("r") or {}, reading.get("python") or {})
    ]
