"""What R's result may depend on that a recording cannot keep track of, as far as the code's text shows."""

import re

from rtwin.rcode import effects, lexer

_DESCRIPTIONS: dict[effects.Effect, str] = {
    "database": "a database",
    "network": "the network",
    "command": "the programs that it ran",
    "clock": "the clock",
    "machine": "the machine",
}
_ALL_VARIABLES = "environment variables that it did not name"
_ADDRESS = re.compile(r"(https?|ftps?|s3)://")
_SHOWS_TEXT = re.compile("cat$|message|labs|print")


def in_code(code: str) -> list[str]:
    calls = [call for call in lexer.calls(code) if not call.is_method]
    used = {effect for call in calls for effect in _effects_of(call)}
    shown = {token for call in calls if _SHOWS_TEXT.search(call.name) for token in _plain_arguments(call)}
    if any(one.kind == "string" and _ADDRESS.match(one.value) for one in set(lexer.tokens(code)) - shown):
        used.add("network")
    found = [description for effect, description in _DESCRIPTIONS.items() if effect in used]
    if any(call.name == "Sys.getenv" and not call.inside for call in calls):
        found.append(_ALL_VARIABLES)
    return found


def _effects_of(call: lexer.Call) -> frozenset[effects.Effect]:
    if call.name == "fread" and any(argument.name == "cmd" for argument in call.arguments):
        return frozenset(["command"])
    if call.name == "date" and call.inside:  # lubridate's date(x) converts x
        return frozenset()
    return effects.effects_of(f"{call.package}::{call.name}")


def _plain_arguments(call: lexer.Call) -> list[lexer.Token]:
    return [argument.tokens[0] for argument in call.arguments if len(argument.tokens) == 1]
