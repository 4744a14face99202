"""Find where a document's chunks are, without running anything."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtwin.message import Count, Message, Name
from rtwin.rcode import lexer
from rtwin.rcode.documents import header
from rtwin.rcode.documents.header import Computed

_OPENING = re.compile(r"([\t >]*)(```+)\s*\{(\w+)([ ,].*)?\}\s*")
_CLOSING = re.compile(r"[\t >]*(```+)\s*")
_OPTION_LINE = re.compile(r"\s*#\|(?: (.*))?")
_LOGICAL = {"TRUE": True, "T": True, "FALSE": False, "F": False}


@dataclass(frozen=True)
class DocumentLine:
    file: Path
    number: int
    text: str


@dataclass(frozen=True)
class Chunk:
    """An option's value is a bool, text or a list of texts if it is written out, and otherwise `Computed`."""

    opening: DocumentLine
    engine: str
    options: Mapping[str, Any]
    lines: tuple[DocumentLine, ...]  # its code, without the indent of the opening line
    end: int  # the number of its last line before the closing fence

    @property
    def label(self) -> str:
        return str(self.options.get("label", ""))

    @property
    def place(self) -> Message:
        return Message("{}:{}", Name(self.opening.file.name), Count(self.opening.number))

    @property
    def code(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def computed_options(self) -> list[Computed]:
        return [value for value in self.options.values() if isinstance(value, Computed)]

    def texts_of(self, option: str) -> list[str]:
        """The strings of an option. There are none if it is computed."""
        value = self.options.get(option)
        values = value if isinstance(value, list) else [value]
        return [one for one in values if isinstance(one, str) and not isinstance(one, Computed)]


def numbered(text: str, file: Path) -> list[DocumentLine]:
    return [DocumentLine(file, number, line) for number, line in enumerate(text.split("\n"), start=1)]


def split(lines: Sequence[DocumentLine]) -> Iterator[Chunk | DocumentLine]:
    """Each chunk, whatever its engine, and each line outside one."""
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if opening := _OPENING.fullmatch(line.text):
            end = _end(lines, at, opening[2])
            yield _chunk(line, opening, lines[at:end])
            at = end
        else:
            yield line


def _end(lines: Sequence[DocumentLine], start: int, fence: str) -> int:
    """A chunk ends at its closing fence, or where its author began the next without closing it."""
    for at in range(start, len(lines)):
        closing, opening = _CLOSING.fullmatch(lines[at].text), _OPENING.fullmatch(lines[at].text)
        if (closing and len(closing[1]) >= len(fence)) or (opening and opening[2] == fence):
            return at
    return len(lines)


def _chunk(line: DocumentLine, opening: re.Match[str], lines: Sequence[DocumentLine]) -> Chunk:
    indent, _, engine, arguments = opening.groups("")
    body = [
        DocumentLine(
            one.file, one.number, one.text.removeprefix(indent) if one.text != indent.rstrip() else ""
        )
        for one in lines
    ]
    comments = []
    while body and (comment := _OPTION_LINE.fullmatch(body[0].text)):
        comments.append(comment[1] or "")
        del body[0]
    options = _arguments(arguments)
    if comments and re.match(r"[\w.-]+\s*=", comments[0]):
        options |= _arguments(" ".join(comments))
    elif comments:
        place = Message("the chunk at {}:{}", Name(line.file.name), Count(line.number))
        options |= header.merged([header.load("\n".join(comments), place)])
    return Chunk(
        line, str(options.get("engine", engine)).lower(), options, tuple(body), line.number + len(lines)
    )


def _arguments(text: str) -> dict[str, Any]:
    """Options written as R's arguments. The one with no name is the label, and needs no quotes."""
    options: dict[str, Any] = {}
    for argument in lexer.arguments(lexer.tokens(text)):
        tokens, name = argument.tokens, argument.name
        equals = next((at for at, token in enumerate(tokens) if token.text == "="), 0)
        if not name and tokens:  # In {r setup include=FALSE}, no comma follows the label.
            label = tokens[: equals - 1] if equals else tokens
            options.setdefault("label", text[tokens[0].start : label[-1].end].strip("\"'") if label else "")
            name, tokens = (tokens[equals - 1].value, tokens[equals + 1 :]) if equals else ("", ())
        if name and tokens:
            options[name] = _value(tokens, text)
    return options


def _value(tokens: Sequence[lexer.Token], text: str) -> Any:
    if len(tokens) == 1 and tokens[0].text in _LOGICAL:
        return _LOGICAL[tokens[0].text]
    strings = [token.value for token in tokens if token.kind == "string"]
    if strings and all(token.kind == "string" or token.text in ("c", "(", ",", ")") for token in tokens):
        return strings[0] if len(strings) == 1 else strings
    return Computed(text[tokens[0].start : tokens[-1].end])
