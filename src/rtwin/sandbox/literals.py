"""The strings in R or Python code, with the call that each is given to, and a way to replace them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

Language = Literal["r", "python"]

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_REST = r"|(?P<opening>(?:(?<![\w.])[\w.]+[ \t]*)?[(\[{])|(?P<closing>[)\]}])|(?P<comma>,)"
_TOKENS = {
    "r": re.compile(
        r"#[^\n]*|`[^`]*`|%[^%\n]*%"
        rf"""|(?P<string>(?<![\w.])[rR](?P<q>["'])(?P<d>-*)[(\[{{](?P<raw>.*?)[)\]}}](?P=d)(?P=q)|{_QUOTED})"""
        + _REST,
        re.DOTALL,
    ),
    "python": re.compile(
        rf"""#[^\n]*|\"\"\".*?\"\"\"|'''.*?'''|(?P<string>(?:\b[rRfFuU]{{1,2}})?(?:{_QUOTED})){_REST}""",
        re.DOTALL,
    ),
}
_PLUS = ("+", "+=", "%+%", "%&%")
_LONGEST_INDENT = 200
_JOINS = ("paste0", "str_c", "file.path")


@dataclass(frozen=True)
class String:
    value: str
    span: tuple[int, int]
    line: int
    calls: tuple[str, ...] = ()  # the functions whose arguments hold it, innermost first
    is_first: bool = False  # it stands in the first argument
    rest: str = ""  # of an f-string: what follows the last folder that is written out
    is_appended: bool = False  # it is joined to the end of other text, as in folder + "/x.csv"

    @property
    def call(self) -> str:
        return self.calls[0] if self.calls else ""


def strings(code: str, language: Language) -> Iterator[String]:
    """Each string that lies on one line."""
    calls: list[str] = []
    is_first: list[bool] = []
    line, counted = 1, 0
    for token in _TOKENS[language].finditer(code):
        if token["opening"]:
            calls.insert(0, token["opening"][:-1].strip())
            is_first.append(True)
        elif token["closing"] and calls:
            del calls[0], is_first[-1]
        elif token["comma"] and calls:
            is_first[-1] = False
        elif token["string"] and "\n" not in token["string"]:
            line, counted = line + code.count("\n", counted, token.start()), token.start()
            value, rest = _value(token)
            before = code[max(0, token.start() - _LONGEST_INDENT) : token.start()].rstrip(" \t\n\\")
            is_appended = before.endswith(_PLUS) or (is_first[-1:] == [False] and calls[0] in _JOINS)
            yield String(value, token.span(), line, tuple(calls), is_first[-1:] == [True], rest, is_appended)


def without_comments(code: str) -> str:
    """R code, with every line in its place."""
    return _TOKENS["r"].sub(lambda token: "" if token[0].startswith("#") else token[0], code)


def _value(token: re.Match[str]) -> tuple[str, str]:
    if (raw := token.groupdict().get("raw")) is not None:
        return raw, ""
    prefix, quote, body = re.split(r"""(["'])""", token["string"][:-1], maxsplit=1)
    if "r" not in prefix.lower():
        body = re.sub(r"""\\([\\"' ])""", r"\1", body)
    computed = re.fullmatch(r"([^{]*[/\\])([^\\]*\{[^\\]*)", body) if "f" in prefix.lower() else None
    return (computed[1], f" f{quote}{computed[2]}{quote}") if computed else (body, "")


def replaced(code: str, values: Mapping[String, str]) -> str:
    """The code with other values for some of its strings. Every line keeps its number."""
    for string in sorted(values, key=lambda string: string.span, reverse=True):
        start, end = string.span
        code = f"{code[:start]}{quoted(values[string])}{string.rest}{code[end:]}"
    return code


def quoted(text: str) -> str:
    """A string that reads the same in R and in Python, whatever the file's encoding."""
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{ord(found[0]):08x}", text) + '"'
