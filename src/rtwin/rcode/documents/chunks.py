"""Find a document's chunks and their options, by the syntax that knitr's and Quarto's manuals give."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.rcode.documents import header

_OPENING = re.compile(r"([\t >]*)(```+)\s*\{(\w+)([ ,].*)?\}\s*")
_CLOSING = re.compile(r"[\t >]*(```+)\s*")
_INLINE = re.compile(r"(?<!``)`(?:r[ #]|\{r\} )([^`]+)`")
_INCLUDE = re.compile(r"""\s*\{\{< include ["']?(.+?)["']? >\}\}\s*""")
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TEXT_ENGINES = {"asis", "cat", "comment", "css", "dot", "embed", "js", "mermaid", "tikz", "verbatim"}


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str

    @property
    def reference(self) -> str | None:
        """The label, if the line is `<<label>>`."""
        found = re.fullmatch(r"\s*<<(.+)>>\s*", self.text)
        return found[1].strip() if found else None


@dataclass(frozen=True)
class Chunk:
    opening: Line
    engine: str = "r"
    label: str = ""
    options: Mapping[str, str] = field(default_factory=dict)  # each as R code
    lines: tuple[Line, ...] = ()
    is_inline: bool = False
    within: tuple["Chunk", ...] = ()  # the chunks that include this one's file

    @property
    def place(self) -> str:
        return f"{self.opening.file.name}:{self.opening.number}"

    @property
    def has_code(self) -> bool:
        return any(line.text.strip() for line in self.lines)

    @property
    def is_foreign_code(self) -> bool:
        return self.engine != "r" and self.engine not in _TEXT_ENGINES

    def is_off(self, defaults: Mapping[str, str]) -> bool:
        """Whether `eval` is plainly false. Any other value is R's to work out."""
        return not self.is_inline and {**defaults, **self.options}.get("eval") in ("FALSE", "F")

    def texts_of(self, option: str) -> list[str]:
        """The strings of an option that is needed before R runs."""
        code = self.options.get(option, "NULL")
        if not re.fullmatch(r"(NULL|(c|list|I)?[(),\s]*)", re.sub(_STRING, "", code)):
            raise RtwinError(
                f"The option {option} at {self.place} is computed, and rtwin takes only plain strings there. "
                "Write them out, or set eval=FALSE."
            )
        return [string[1:-1] for string in re.findall(_STRING, code)]


def split(text: str, file: Path) -> Iterator[Chunk]:
    """Every chunk in order, whatever its engine. Inline code and Quarto's includes count as chunks."""
    lines = [Line(file, number, one) for number, one in enumerate(text.split("\n"), start=1)]
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if opening := _OPENING.fullmatch(line.text):
            end = _end(lines, at, opening[2])
            yield _chunk(line, opening, lines[at:end])
            at = end
        elif included := _INCLUDE.fullmatch(line.text):
            yield Chunk(line, options={"child": header.as_r(included[1])})
        else:
            for code in _INLINE.findall(line.text):
                yield Chunk(line, lines=(Line(file, line.number, code),), is_inline=True)


def _end(lines: list[Line], start: int, fence: str) -> int:
    """A chunk ends at its closing fence, or where its author began the next without closing it."""
    for at in range(start, len(lines)):
        closing, opening = _CLOSING.fullmatch(lines[at].text), _OPENING.fullmatch(lines[at].text)
        if (closing and len(closing[1]) >= len(fence)) or (opening and opening[2] == fence):
            return at
    return len(lines)


def _chunk(line: Line, opening: re.Match[str], body: list[Line]) -> Chunk:
    indent, _, engine, arguments = opening.groups("")
    body = [Line(one.file, one.number, one.text.removeprefix(indent.rstrip())) for one in body]
    comments = []
    while body and (comment := re.fullmatch(r"\s*#\|(?: (.*))?", body[0].text)):
        comments.append(comment[1] or "")
        del body[0]
    options = _arguments(arguments)
    if comments and re.match(r"[\w.-]+\s*=", comments[0]):
        options |= _arguments(" ".join(comments))
    elif comments:
        options |= header.options("\n".join(comments), f"the chunk at {line.file.name}:{line.number}")
    engine, label = (options.pop(name, one).strip("\"'") for name, one in (("engine", engine), ("label", "")))
    return Chunk(line, engine.lower(), label, options, tuple(body))


def _arguments(text: str) -> dict[str, str]:
    """Options written as R's arguments. The one with no name is the label."""
    pieces, depth = [""], 0
    for token in re.findall(rf"{_STRING}|.", text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    options: dict[str, str] = {}
    for piece in filter(None, map(str.strip, pieces)):
        if named := re.fullmatch(r"(?:([^=\"']*?)\s+)??([\w.]+)\s*=\s*(.*)", piece):
            options |= {named[2]: named[3]} | ({"label": named[1]} if named[1] else {})
        else:
            options.setdefault("label", piece)
    return options
