"""The environment variables that a script read. Any may be a secret, so a recording holds none of them."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache

from rtwin.bridge.installation.runtime import inherited

_SHORTEST_SECRET = 4  # characters; a shorter value would be found all over the results


def marks(values: Mapping[str, str | None], salt: str) -> dict[str, str | None]:
    """For each variable, None if it is unset, or else a mark by which a change is known."""
    return {name: None if value is None else _mark(value, f"{salt} {name}") for name, value in values.items()}


@lru_cache(maxsize=256)
def _mark(value: str, salt: str) -> str:
    """Salted and slow, against guessing; and so short that countless values share each mark."""
    secret = value.encode(errors="surrogateescape")
    return hashlib.scrypt(secret, salt=salt.encode(), n=2**14, r=8, p=1, dklen=4).hex()


def now(recorded: Mapping[str, object]) -> dict[str, str | None]:
    users = inherited() if recorded else {}
    return {name: users.get(name) for name in recorded}


def placeholders(values: Mapping[str, str | None]) -> dict[str, str]:
    """What is recorded in place of each value, wherever the results hold it. Replay puts the value back."""
    return {
        value: f"\ue000{name}\ue001"
        for name, value in values.items()
        if value and len(value) >= _SHORTEST_SECRET
    }
