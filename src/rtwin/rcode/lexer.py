"""Split R code into tokens. Python code gives tokens of the same kinds, for callers that read both.

Any text can be split, so a fragment or code with a syntax error is not an error here. R reports those.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

Language = Literal["r", "python"]
Kind = Literal["comment", "string", "name", "number", "opening", "closing", "comma", "operator"]

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_RAW = "|".join(
    rf"""[rR](?P<quote{at}>["'])(?P<dashes{at}>-*)\{left}.*?\{right}(?P=dashes{at})(?P=quote{at})"""
    for at, (left, right) in enumerate((("(", ")"), ("[", "]"), ("{", "}")))
)
_TRIPLE_QUOTED = r'''"""(?:[^\\]|\\.)*?"""|''' + r"""'''(?:[^\\]|\\.)*?'''"""
_PUNCTUATION = {"opening": r"[(\[{]", "closing": r"[)\]}]", "comma": ","}
_GRAMMARS = {
    "r": {
        "comment": r"#[^\n]*",
        "string": f"{_RAW}|{_QUOTED}",
        "number": r"(?:0[xX][\da-fA-F.]+(?:[pP][-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[Li]?",
        "name": r"`(?:[^`\\]|\\.)*`|(?:[^\W\d]|\.)[\w.]*",
        **_PUNCTUATION,
        "operator": r"%[^%\n]*%|<<-|->>|:::?|<-|->|:=|\|>|[<>=!]=|&&|\|\||\*\*|\S",
    },
    "python": {
        "comment": r"#[^\n]*",
        "string": f"[rRbBfFuU]{{0,2}}(?:{_TRIPLE_QUOTED}|{_QUOTED})",
        "number": r"0[xXoObB][\da-fA-F_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?[jJ]?",
        "name": r"[^\W\d]\w*",
        **_PUNCTUATION,
        "operator": r"->|:=|[<>=!]=|//|\*\*|\S",
    },
}
_PATTERNS = {
    language: re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in grammar.items()), re.DOTALL)
    for language, grammar in _GRAMMARS.items()
}
_R_ESCAPE = re.compile(
    r"\\(?:([0-7]{1,3})|(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[uU]\{[\da-fA-F]{1,8}\})|(.))",
    re.DOTALL,
)
_CONTROL_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_LAST_CODE_POINT = 0x10FFFF


class Token(NamedTuple):
    """`text` is `code[start:end]`. `value` is the same, but without the quotes of a string or a `name`.

    R's escapes are decoded. Of Python's, only those of a quote or a backslash are, so that a Windows path
    reads as its author meant it.
    """

    kind: Kind
    text: str
    value: str
    line: int  # where it starts, from 1
    start: int
    end: int


@dataclass(frozen=True)
class Argument:
    name: str  # empty if it is given by position
    tokens: tuple[Token, ...]


@dataclass(frozen=True)
class CallSite:
    """A call of a function by its name, such as `readr::read_csv(path)` or `d.to_csv(path)`."""

    name: str
    package: str  # the name before `::`, if any
    is_method: bool  # it follows `$` or `@` in R, or a dot in Python
    line: int
    inside: tuple[Token, ...]  # between its brackets

    @property
    def arguments(self) -> list[Argument]:
        return arguments(self.inside)


@lru_cache(maxsize=64)
def tokens(code: str, language: Language = "r") -> tuple[Token, ...]:
    """Every token in order. White space and line ends are not tokens."""
    found = []
    line, counted = 1, 0
    for match in _PATTERNS[language].finditer(code):
        kind: Kind = match.lastgroup  # type: ignore[assignment]
        start, end = match.span()
        line, counted = line + code.count("\n", counted, start), start
        text = value = match[0]
        if kind == "string" or (kind == "name" and text[0] == "`"):
            value = _r_value(text) if language == "r" else _python_value(text)
        found.append(Token(kind, text, value, line, start, end))
    return tuple(found)


def code_tokens(code: str, language: Language = "r") -> list[Token]:
    """The tokens that are not comments."""
    return [token for token in tokens(code, language) if token.kind != "comment"]


def strings(code: str, language: Language = "r") -> list[str]:
    """The value of each string."""
    return [token.value for token in tokens(code, language) if token.kind == "string"]


def calls(code: str, language: Language = "r") -> Iterator[CallSite]:
    """Each call of a named function, in the order in which the calls start."""
    found = tuple(code_tokens(code, language))
    ends, unclosed = {}, []
    for at, token in enumerate(found):
        if token.kind == "opening":
            unclosed.append(at)
        elif token.kind == "closing" and unclosed:
            ends[unclosed.pop()] = at
    for at, token in enumerate(found[:-1]):
        if token.kind == "name" and found[at + 1].text == "(":
            before = found[at - 1].text if at else ""
            package = found[at - 2].value if before in ("::", ":::") and at > 1 else ""
            is_method = before in ("$", "@") if language == "r" else before == "."
            yield CallSite(token.value, package, is_method, token.line, found[at + 2 : ends.get(at + 1)])


def arguments(inside: tuple[Token, ...]) -> list[Argument]:
    """Split tokens at each comma that is outside any bracket. Empty arguments are left out."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in inside:
        depth += (token.kind == "opening") - (token.kind == "closing")
        if token.kind == "comma" and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [
        Argument(piece[0].value, tuple(piece[2:]))
        if len(piece) > 1 and piece[1].text == "="
        else Argument("", tuple(piece))
        for piece in pieces
        if piece
    ]


def without_comments(code: str, language: Language = "r") -> str:
    """The code with every line in its place."""
    kept, position = [], 0
    for token in tokens(code, language):
        if token.kind == "comment":
            kept.append(code[position : token.start])
            position = token.end
    return "".join(kept) + code[position:]


def _r_value(text: str) -> str:
    if text[0] in "rR":
        dashes = len(text) - len(text[2:].lstrip("-")) - 2
        return text[3 + dashes : -2 - dashes]
    return _R_ESCAPE.sub(_unescaped, text[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    octal, hexadecimal, other = escape.groups()
    if other:
        return _CONTROL_CHARACTERS.get(other, other)
    number = int(octal, 8) if octal else int(hexadecimal[1:].strip("{}"), 16)
    return chr(number) if number <= _LAST_CODE_POINT else escape[0]


def _python_value(text: str) -> str:
    quoted = text.lstrip("rRbBfFuU")
    is_raw = "r" in text.removesuffix(quoted).lower()
    width = 3 if quoted.startswith(('"""', "'''")) else 1
    body = quoted[width:-width]
    return body if is_raw else re.sub(r"""\\([\\"'])""", r"\1", body)
