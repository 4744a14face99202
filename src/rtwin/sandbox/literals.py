"""The strings in R or Python code, with the call that each is given to, and a way to replace them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rtwin.rcode import lexer
from rtwin.rcode.lexer import Language

_PLUS = ("+", "%+%", "%&%")
_JOINS = ("paste0", "str_c", "file.path")


@dataclass(frozen=True)
class String:
    value: str
    language: Language
    span: tuple[int, int]
    line: int
    calls: tuple[str, ...] = ()  # the functions whose arguments hold it, innermost first
    is_first: bool = False  # it is in the first argument
    rest: str = ""  # of an f-string: what follows the last folder that is written out
    is_appended: bool = False  # it is joined to the end of other text, as in folder + "/x.csv"

    @property
    def call(self) -> str:
        return self.calls[0] if self.calls else ""


def strings(code: str, language: Language) -> Iterator[String]:
    """Each string that is on one line."""
    calls: list[str] = []
    is_first: list[bool] = []
    tokens = [token for token in lexer.code_tokens(code, language) if token.text != "\\"]
    for at, token in enumerate(tokens):
        if token.kind == "opening":
            calls.insert(0, _name_before(tokens, at))
            is_first.append(True)
        elif token.kind == "closing" and calls:
            del calls[0], is_first[-1]
        elif token.kind == "comma" and calls:
            is_first[-1] = False
        elif token.kind == "string" and "\n" not in token.text:
            value, rest = _value(token)
            before = "".join(one.text for one in tokens[max(0, at - 2) : at]).removesuffix("=")
            is_appended = before.endswith(_PLUS) or (is_first[-1:] == [False] and calls[0] in _JOINS)
            span = token.start, token.end
            yield String(
                value, language, span, token.line, tuple(calls), is_first[-1:] == [True], rest, is_appended
            )


def _name_before(tokens: list[lexer.Token], at: int) -> str:
    """The function that a bracket calls. In Python it may have dots, as in os.path.join."""
    start = at
    while start and tokens[start - 1].line == tokens[at].line:
        before = tokens[start - 1]
        if not (before.text == "." or (before.kind == "name" and (start == at or tokens[start].text == "."))):
            break
        start -= 1
    return "".join(token.value for token in tokens[start:at])


def _value(token: lexer.Token) -> tuple[str, str]:
    is_formatted = re.match(r"[rR]?[fF]", token.text)
    computed = re.fullmatch(r"([^{]*[/\\])([^\\]*\{[^\\]*)", token.value) if is_formatted else None
    quote = token.text[-1]
    return (computed[1], f" f{quote}{computed[2]}{quote}") if computed else (token.value, "")


def replaced(code: str, values: Mapping[String, str]) -> str:
    """The code with other values for some of its strings. Every line keeps its number."""
    for string in sorted(values, key=lambda string: string.span, reverse=True):
        start, end = string.span
        code = f"{code[:start]}{quoted(values[string])}{string.rest}{code[end:]}"
    return code


def quoted(text: str) -> str:
    """A string that reads the same in R and in Python, whatever the file's encoding."""
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{ord(found[0]):08x}", text) + '"'
