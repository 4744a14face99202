"""Which column of a table holds which field."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rtwin.labels.terms import name_key


def headers_by_field(headers: Iterable[Any], known: Mapping[str, Sequence[str]]) -> dict[str, list[Any]]:
    """For each field, the headers that match one of its known names, in the order of those names."""
    by_key: dict[Any, list[Any]] = {}
    for header in headers:
        by_key.setdefault(name_key(str(header)), []).append(header)
    found = {
        field: [header for key in dict.fromkeys(map(name_key, names)) for header in by_key.get(key, ())]
        for field, names in known.items()
    }
    return {field: matches for field, matches in found.items() if matches}
