"""An option that the user may have meant to give, ready to paste."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words


@dataclass(frozen=True)
class Proposal:
    """Options under which the strict comparison was run again. It never changes a verdict."""

    keywords: Message  # key="id"
    flags: Message  # --key id
    overlooks: Message  # "the order of the rows"
    agrees: bool  # False if the options only line the two up, and a difference remains
    # The keywords of `compare` as values. They may hold data, and have no typed parts: render the two above.
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, options: Mapping[str, Any], overlooks: Message, *, agrees: bool = True) -> "Proposal":
        keywords = (Message("{}={}", Words(name), _literal(value)) for name, value in options.items())
        return cls(Message(", ").join(keywords), _flags(options, ""), overlooks, agrees, options)

    def for_result(self, name: str) -> "Proposal":
        """With flags that hold for one result of a script: `--key totals:region`."""
        return replace(self, flags=_flags(self.options, name))

    def sentence(self, *, flags: bool = False) -> Message:
        outcome = Message("they agree") if self.agrees else Message("they can be compared, and still differ")
        option = self.flags if flags else self.keywords
        return Message("With {} {}. That ignores {}.", option, outcome, self.overlooks)

    def __str__(self) -> str:
        return self.sentence()


class NoVerdict(RtwinError):
    """The rules do not say how to compare two values. Its text is the reason, then each proposal."""

    def __init__(self, reason: str, proposals: tuple[Proposal, ...] = ()) -> None:
        super().__init__(Message("\n").join([reason, *(proposal.sentence() for proposal in proposals)]))
        self.reason = reason
        self.proposals = proposals


def _literal(value: Any) -> Message:
    """The value as Python's source."""
    if isinstance(value, Mapping):
        entries = (Message("{}: {}", _literal(name), _literal(entry)) for name, entry in value.items())
        return Message("{{{}}}", Message(", ").join(entries))
    if isinstance(value, list | tuple):
        return Message("[{}]", Message(", ").join(map(_literal, value)))
    if isinstance(value, str):
        return Message('"{}"', _retyped(value, json.dumps(value, ensure_ascii=False)[1:-1]))
    return Words(repr(value))


def _flags(options: Mapping[str, Any], result: str) -> Message:
    words = []
    for keyword, value in options.items():
        flag = Words("--" + keyword.replace("_", "-"))
        for argument in _arguments(keyword, value):
            if result:
                argument = Message(":").join(filter(None, [Name(result), argument]))
            words.append(Message("{} {}", flag, _quoted(argument)) if argument else flag)
    return Message(" ").join(words)


def _arguments(keyword: str, value: Any) -> Iterator[Message]:
    """One for each use of the flag. It is empty where the flag stands alone."""
    if isinstance(value, Mapping):
        separator = Words("=" if keyword == "rename" else ":")
        for name, entry in value.items():
            for argument in _arguments(keyword, entry):
                yield separator.join([name, argument])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _arguments(keyword, item)
    elif value is True:
        yield Message()
    else:
        yield Message("{}", value) if isinstance(value, str) else Words(repr(value))


def _quoted(argument: Message) -> Message:
    if shlex.quote(argument) == argument:
        return argument
    return Message("{}", shlex.quote(argument)) if "'" in argument else Message("'{}'", argument)


def _retyped(original: str, text: str) -> str:
    """`text`, which stays a name if escaping left the original as it was."""
    return original if text == original else text
