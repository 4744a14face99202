"""A document's YAML, as R code: its parameters, and the options of its chunks."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from rtwin.errors import RtwinError

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# Only these bear on what runs, so a slip in the title stops nothing.
_SECTION = re.compile(r"^(?:params|execute|knitr):.*(?:\n(?![^\s#]).*)*", re.MULTILINE)


class _Code(str):
    """What YAML tags as `!r` or `!expr`."""


def read(text: str, name: str) -> tuple[str | None, dict[str, str]]:
    """The document's `params`, if any, and the options that its header gives to every chunk."""
    found = _HEADER.match(text)
    text, where = found[1] if found else "", f"the header of {name}"
    params = {
        key: one["value"] if isinstance(one, Mapping) and "value" in one else one
        for key, one in _mapping(_sections(text, where).get("params")).items()
    }
    return as_r(params) if params else None, defaults_of(text, where)


def defaults_of(text: str, where: str) -> dict[str, str]:
    """The options that a header, or a Quarto project's YAML, gives to every chunk."""
    sections = _sections(text, where)
    of_knitr = _mapping(_mapping(sections.get("knitr")).get("opts_chunk"))
    return _as_options(of_knitr | _mapping(sections.get("execute")))


def _sections(text: str, where: str) -> dict[str, Any]:
    return _load("\n".join(_SECTION.findall(text)), where)


def options(text: str, where: str) -> dict[str, str]:
    """The options in a chunk's `#|` lines."""
    return _as_options(_load(text, where))


def _as_options(values: Mapping[str, Any]) -> dict[str, str]:
    return {str(name).replace("-", "."): as_r(value) for name, value in values.items()}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _load(text: str, where: str) -> dict[str, Any]:
    if not text:
        return {}
    import yaml

    class Loader(yaml.SafeLoader):
        """R's reader of YAML leaves a date as text."""

    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)
    for tag in ("!r", "!expr"):
        Loader.add_constructor(tag, lambda loader, node: _Code(node.value))
    try:
        return _mapping(yaml.load(text, Loader))
    except yaml.YAMLError as error:
        raise RtwinError(f"Cannot read the YAML in {where}: {getattr(error, 'problem', error)}.") from None


def as_r(value: Any) -> str:
    """R code for a value of YAML's. A sequence of one type is a vector."""
    match value:
        case _Code():
            return str(value)
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case int():
            return f"{value}L" if abs(value) < 2**31 else str(value)
        case float():
            return (
                repr(value) if math.isfinite(value) else repr(value).replace("i", "I").replace("nan", "NaN")
            )
        case dict():
            return f"list({', '.join(f'{as_r(str(name))} = {as_r(one)}' for name, one in value.items())})"
        case list():
            types = set(map(type, value))
            is_vector = len(types) == 1 and types <= {bool, int, float, str}
            return f"{'c' if is_vector else 'list'}({', '.join(map(as_r, value))})"
    return json.dumps(str(value), ensure_ascii=False)
