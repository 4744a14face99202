"""What R's result may depend on that a recording cannot keep track of.

R notes the functions whose package is known as it calls them. Only the others are looked for in the code.
"""

import re
from collections.abc import Collection
from functools import cache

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
_NOTED_BY_R = {name for names in effects.r_functions(*_DESCRIPTIONS).values() for name in names}


@cache
def tables_for_r() -> dict[str, str]:
    """The environment variables from which bridge/R/dependencies.R learns the functions to watch."""
    rows = (
        " ".join([effect, package, *names])
        for effect in _DESCRIPTIONS
        for package, names in effects.r_functions(effect).items()
    )
    return {
        "RTWIN_EFFECTS": ";".join(rows),
        "RTWIN_READERS": effects.pattern("read"),
        "RTWIN_WRITERS": effects.pattern("write"),
    }


def described(noted: Collection[str], code: str) -> list[str]:
    """`noted` are the effects that R saw as it ran `code`."""
    calls = [call for call in lexer.calls(code) if not call.is_method]
    used = {*noted, *(effect for call in calls for effect in _unseen_effects(call))}
    found = [description for effect, description in _DESCRIPTIONS.items() if effect in used]
    if any(call.name == "Sys.getenv" and not call.inside for call in calls):
        found.append(_ALL_VARIABLES)
    return found


def _unseen_effects(call: lexer.CallSite) -> Collection[effects.Effect]:
    found = () if call.name in _NOTED_BY_R else effects.effects_of(call.name)
    # A reader may fetch an address in its own compiled code.
    if "read" in found and any(one.kind == "string" and _ADDRESS.match(one.value) for one in call.inside):
        return ["network"]
    return found
