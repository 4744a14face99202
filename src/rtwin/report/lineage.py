"""Which variables of an R script are computed from which, as far as its top-level statements show."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rtwin.rcode import lexer
from rtwin.rcode.lexer import Token

# What a variable inherits from a table that differs: only the columns that differ, or anything.
Effect = Literal["columns", "anything"]

_ASSIGNMENTS = ("<-", "<<-", "=")


@dataclass(frozen=True)
class Assignment:
    target: str  # `d` in `d <- ...`, `d$x <- ...` and `d[i] <- ...`
    is_partial: bool  # it changes only a part of the target
    variables: frozenset[str]  # the names that it reads
    words: frozenset[str]  # those, and its strings and names after `$`, any of which may be a column
    code: str


@lru_cache(maxsize=32)
def assignments(code: str) -> tuple[Assignment, ...]:
    found = []
    for tokens in _statements(lexer.code_tokens(code)):
        operator = next((at for at, token in _outermost(tokens) if token.text in _ASSIGNMENTS), 0)
        is_variable = operator and tokens[0].kind == "name" and tokens[1].text != "("
        if not is_variable or tokens[operator + 1 :][:1] == [] or tokens[operator + 1].text == "function":
            continue
        read = {
            token.value
            for at, token in enumerate(tokens[1:], 1)
            if token.kind == "name" and _is_variable(tokens, at)
        }
        words = {token.value for token in tokens[1:] if token.kind in ("name", "string")}
        text = code[tokens[0].start : tokens[-1].end]
        found.append(Assignment(tokens[0].value, operator > 1, frozenset(read), frozenset(words), text))
    return tuple(found)


def affected(
    code: str, source: str, columns: Collection[str], differing: Collection[str] | None
) -> dict[str, Effect]:
    """The variables that R computes from the final value of `source`.

    `columns` are those of `source`, and `differing` those that differ; None if more than columns differs.
    A statement that names only columns that agree passes the others on, but computes nothing from them.
    """
    statements = assignments(code)
    last = max(at for at, statement in enumerate(statements) if statement.target == source)
    effects: dict[str, Effect] = {source: "anything" if differing is None else "columns"}
    for statement in statements[last + 1 :]:
        inherited = {effects[name] for name in statement.variables if name in effects}
        if statement.is_partial and statement.target in effects:
            inherited.add(effects[statement.target])
        if not inherited:
            effects.pop(statement.target, None)
            continue
        named = statement.words.intersection(columns)
        avoids_them = "anything" not in inherited and named and named.isdisjoint(differing or ())
        effects[statement.target] = "columns" if avoids_them else "anything"
    del effects[source]
    return effects


def _is_variable(tokens: Sequence[Token], at: int) -> bool:
    """Not a member, a function that is called, or the name of an argument."""
    after = tokens[at + 1].text if at + 1 < len(tokens) else ""
    return tokens[at - 1].text not in ("$", "@", "::") and after not in ("(", "=", "::")


def _outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Each token that is inside no bracket, with its position. A bracket's opening counts as outside."""
    depth = 0
    for at, token in enumerate(tokens):
        if not depth:
            yield at, token
        depth = max(0, depth + (token.kind == "opening") - (token.kind == "closing"))


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for at, token in _outermost(tokens):
        before = tokens[at - 1] if at > start else None
        is_new_line = (
            before and before.kind != "operator" and token.line > before.line + before.text.count("\n")
        )
        if token.text == ";" or is_new_line:
            yield tokens[start:at]
            start = at + 1 if token.text == ";" else at
    yield tokens[start:]
