"""The numbers and strings in R's code, and the names that they stand near. A port's bugs cluster at them."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rtwin.rcode import lexer
from rtwin.rcode.lexer import Token

Constant = float | str

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!=", "%in%": "%in%"}
# The numbers in these calls are limits, though no comparison is written.
_LIMITING_CALLS = frozenset(
    ("cut", "findInterval", "between", "pmin", "pmax", "min", "max", "case_match", "recode", "switch")
)
_LONGEST_CALL = 80  # tokens. In a longer one, being in the same call says little.


class Condition(NamedTuple):
    """Such as `amount > 1000`."""

    name: str
    operator: str
    value: Constant


class _Clause(NamedTuple):
    """One line, or one short call."""

    names: frozenset[str]
    constants: tuple[Constant, ...]
    limits: tuple[Constant, ...]


class Literals:
    """A name that is given one constant, as in `limit <- 1000`, stands for that constant."""

    def __init__(self, *sources: str) -> None:
        files = [_with_signs(lexer.code_tokens(source)) for source in sources]
        self._constants = _named_constants([token for tokens in files for token in tokens])
        self.names = {token.value for tokens in files for token in tokens if token.kind in ("name", "string")}
        self.conditions = [found for tokens in files for found in self._conditions(tokens)]
        calls = [call for source in sources for call in lexer.calls(source)]
        self._tested_for_missing = {
            call.inside[0].value for call in calls if call.name == "is.na" and call.inside
        }
        self._clauses = [
            self._clause(_with_signs(call.inside), call.name)
            for call in calls
            if len(call.inside) <= _LONGEST_CALL
        ]
        for tokens in files:
            self._clauses += [self._clause(list(line)) for _, line in groupby(tokens, lambda one: one.line)]

    def conditions_in(self, code: str) -> list[Condition]:
        return list(self._conditions(_with_signs(lexer.code_tokens(code))))

    def limits_of(self, name: str) -> list[Constant]:
        """What the code compares this name with, or cuts it at."""
        direct = [condition.value for condition in self.conditions if condition.name == name]
        nearby = [limit for clause in self._clauses if name in clause.names for limit in clause.limits]
        return list(dict.fromkeys(direct or nearby))

    def alternatives_to(self, held: Collection[str]) -> list[str]:
        """The strings that are listed with one of these, as the cases of a `switch` are."""
        found = (
            limit
            for clause in self._clauses
            if any(one in held for one in clause.limits)
            for limit in clause.limits
        )
        return [one for one in dict.fromkeys(found) if isinstance(one, str)]

    def limits(self) -> list[float]:
        """Each number that anything is compared with, or cut at."""
        found = (limit for clause in self._clauses for limit in clause.limits)
        return [one for one in dict.fromkeys(found) if isinstance(one, float)]

    def numbers(self) -> list[float]:
        found = (constant for clause in self._clauses for constant in clause.constants)
        return [one for one in dict.fromkeys(found) if isinstance(one, float)]

    def is_tested_for_missing(self, name: str) -> bool:
        return name in self._tested_for_missing

    def are_near(self, name: str, other: str) -> bool:
        return any(name in clause.names and other in clause.names for clause in self._clauses)

    def _values(self, token: Token) -> tuple[Constant, ...]:
        return self._constants.get(token.value, ()) if token.kind == "name" else _literal(token)

    def _operand(self, tokens: Sequence[Token], at: int) -> tuple[Constant, ...]:
        """The constants that start here: one, or those of c(...), or as.Date(...)'s."""
        if (
            tokens[at].text in ("c", "as.Date", "ymd")
            and tokens[at + 1 : at + 2]
            and tokens[at + 1].text == "("
        ):
            return tuple(value for token in _until_closed(tokens[at + 2 :]) for value in self._values(token))
        return self._values(tokens[at])

    def _conditions(self, tokens: Sequence[Token]) -> Iterator[Condition]:
        for at, token in enumerate(tokens[1:-1], 1):
            if token.text not in _MIRRORED:
                continue
            left = next(
                (one for one in reversed(tokens[max(at - 4, 0) : at]) if one.kind != "closing"), token
            )
            if left.kind == "name" or (left.kind == "string" and left is not tokens[at - 1]):  # d[["x"]] > 1
                yield from (Condition(left.value, token.text, one) for one in self._operand(tokens, at + 1))
            right = at + 1
            while right + 2 < len(tokens) and tokens[right + 1].text == "$":
                right += 2
            if tokens[right].kind == "name":
                values = self._values(tokens[at - 1])
                yield from (Condition(tokens[right].value, _MIRRORED[token.text], one) for one in values)

    def _clause(self, tokens: Sequence[Token], call: str = "") -> _Clause:
        constants = tuple(value for token in tokens for value in self._values(token))
        limits: list[Constant] = []
        for at, token in enumerate(tokens[1:-1], 1):
            if token.text in _MIRRORED:
                limits += (*self._values(tokens[at - 1]), *self._operand(tokens, at + 1))
        if call in _LIMITING_CALLS:
            limits += (one for one in constants if isinstance(one, float) != (call == "switch"))
        if call in ("switch", "recode", "c"):  # c(a = 1, b = 2) is a table to look in
            limits += (argument.name for argument in lexer.arguments(tuple(tokens)) if argument.name)
        names = frozenset(token.value for token in tokens if token.kind in ("name", "string"))
        return _Clause(names, constants, tuple(limits))


def _literal(token: Token) -> tuple[Constant, ...]:
    if token.kind == "string":
        return (token.value,)
    if token.kind != "number" or "x" in token.text.lower() or token.text.endswith("i"):
        return ()
    number = float(token.text.removesuffix("L"))
    return (number,) if math.isfinite(number) else ()


def _with_signs(tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with a minus sign joined to its number unless it subtracts."""
    joined: list[Token] = []
    for token in tokens:
        is_negative = token.kind == "number" and joined and joined[-1].text == "-"
        if is_negative and (len(joined) < 2 or joined[-2].kind in ("operator", "opening", "comma")):
            joined[-1] = token._replace(text=f"-{token.text}")
        else:
            joined.append(token)
    return joined


def _until_closed(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.kind == "closing":
            return
        yield token


def _named_constants(tokens: Sequence[Token]) -> dict[str, tuple[Constant, ...]]:
    """The names that are only ever assigned one constant, or one c() of constants."""
    assigned: dict[str, set[tuple[Constant, ...]]] = {}
    for at, token in enumerate(tokens[:-2]):
        if token.kind != "name" or tokens[at + 1].text not in ("<-", "="):
            continue
        value, rest = tokens[at + 2], tokens[at + 3 : at + 3 + _LONGEST_CALL]
        if value.text in ("c", "as.Date") and rest and rest[0].text == "(":
            values = tuple(one for part in _until_closed(rest[1:]) for one in _literal(part))
        elif not rest or rest[0].kind != "operator":
            values = _literal(value)
        else:
            values = ()
        assigned.setdefault(token.value, set()).add(values)
    return {name: values.pop() for name, values in assigned.items() if len(values) == 1}
