"""The YAML of a document, of its Quarto project, and of a chunk's `#|` lines."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


class Computed(str):
    """R code that stands for a value: what YAML tags as `!r` or `!expr`."""


def of(text: str) -> str:
    """The YAML between a document's first two lines of dashes."""
    found = _HEADER.match(text)
    return found[1] if found else ""


def length(text: str) -> int:
    """The number of lines up to the end of the header."""
    found = _HEADER.match(text)
    return found[0].rstrip("\n").count("\n") + 1 if found else 0


def quarto_files(document: Path) -> list[Path]:
    """The files whose options apply to a document of a Quarto project, the nearest first."""
    found: list[Path] = []
    for folder in document.parents if document.suffix.lower() == ".qmd" else ():
        found += sorted(folder.glob("_metadata.y*ml"))
        if project := sorted(folder.glob("_quarto.y*ml")):
            return found + project
    return []


def load(yaml_text: str, place: Message) -> dict[str, Any]:
    if not yaml_text:
        return {}
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    Loader.add_multi_constructor("!", lambda _loader, _tag, node: Computed(node.value))
    try:
        return _mapping(yaml.load(yaml_text, Loader))
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", error)
        raise RtwinError(Message("Cannot read the YAML in {}: {}.", place, problem)) from None


def section(values: dict[str, Any], *names: str) -> dict[str, Any]:
    for name in names:
        values = _mapping(values.get(name))
    return values


def chunk_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """The options that one header gives to every chunk. Those of its first format come last."""
    first_format = _mapping(next(iter(section(values, "format").values()), None))
    direct: dict[str, Any] = {name: first_format[name] for name in ("eval", "error") if name in first_format}
    return merged(
        [
            section(values, "knitr", "opts_chunk"),
            section(values, "execute"),
            section(first_format, "knitr", "opts_chunk"),
            section(first_format, "execute"),
            direct,
        ]
    )


def merged(options: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """A later value replaces an earlier one. Quarto's fig-width is knitr's fig.width."""
    return {str(name).replace("-", "."): value for one in options for name, value in one.items()}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
