"""One walk of the dataclasses, which writes them as JSON and reads them back.

A field's key is its name, or its `metadata["json"]`. A field with `compare=False` holds raw data, and is
left out. Bytes are a figure, and are written as its SHA-256.
"""

import dataclasses
import hashlib
import json
import types
import typing
from collections import abc
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from rtwin.report.evidence import ReportedCheck
from rtwin.results.comparison import Comparison
from rtwin.results.journal import Check
from rtwin.results.proposal import Proposal
from rtwin.settings.addresses import without_credentials

T = TypeVar("T")
Extras = Mapping[type, Callable[[Any], Mapping[str, Any]]]  # keys that are computed, by class

# The names that some modules import only for the type checker. The last two are never read.
_FORWARD_NAMES = {
    "Comparison": Comparison,
    "Proposal": Proposal,
    "Detail": Any,
    "pd": types.SimpleNamespace(DataFrame=object),
}


def figure_hash(png: bytes) -> str:
    return hashlib.sha256(png).hexdigest()


def dumps(value: object, extras: Extras) -> str:
    """Strict JSON on one line."""

    def plain(record: Any) -> Any:
        kind: Any = type(record)
        if _keys(kind) is None:
            return _plain_value(record)
        found = vars(record) if _is_written_whole(kind) else fields_of(record)
        return {**found, **extras[kind](record)} if kind in extras else found

    try:
        text = json.dumps(value, default=plain, allow_nan=False, check_circular=False)
    except ValueError:  # JSON has no number for infinity, so that is the text "inf"
        loaded = json.loads(json.dumps(value, default=plain), parse_constant=lambda name: str(float(name)))
        text = json.dumps(loaded)
    return json.dumps(_without_credentials(json.loads(text))) if "://" in text else text


def fields_of(record: object) -> dict[str, Any]:
    kind: Any = type(record)
    return {key: getattr(record, name) for name, key in _keys(kind) or ()}


def _plain_value(value: Any) -> Any:
    if isinstance(value, bytes):
        return figure_hash(value)
    if isinstance(value, Mapping):
        return dict(value)
    return value.item() if hasattr(value, "item") else list(value)  # a numpy number, or a sequence


def _without_credentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_credentials(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_without_credentials, value))
    return without_credentials(value) if isinstance(value, str) else value


@cache
def _keys(kind: type) -> tuple[tuple[str, str], ...] | None:
    """Each field's name and key. None unless it is a dataclass."""
    if not dataclasses.is_dataclass(kind):
        return None
    fields = (field for field in dataclasses.fields(kind) if field.compare and field.init)
    return tuple((field.name, field.metadata.get("json", field.name)) for field in fields)


@cache
def _is_written_whole(kind: type) -> bool:
    """Whether an instance's `__dict__` is its JSON, which is much quicker. Most of a report is such."""
    has_cache = any(hasattr(member, "attrname") for member in vars(kind).values())  # a cached_property
    same_keys = _keys(kind) == tuple((field.name, field.name) for field in dataclasses.fields(kind))
    return same_keys and not has_cache and not hasattr(kind, "__slots__")


def load(kind: type[T], plain: Any, figures: Mapping[str, bytes]) -> T:
    """An instance of `kind` from its JSON. Unknown keys are ignored, and so are figures that are missing."""
    loaded: T = _load(kind, plain, figures)
    return loaded


def _load(kind: Any, plain: Any, figures: Mapping[str, bytes]) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if plain is None:
        return None
    if origin in (types.UnionType, typing.Union):
        return _load(next(one for one in arguments if one is not type(None)), plain, figures)
    if origin in (tuple, abc.Sequence):
        if arguments[0] is bytes:
            return tuple(figures[key] for key in plain if key in figures)
        kinds = arguments if len(arguments) > 1 and arguments[1] is not ... else [arguments[0]] * len(plain)
        return tuple(_load(one, member, figures) for one, member in zip(kinds, plain, strict=True))
    if origin is abc.Mapping:
        return {arguments[0](key): _load(arguments[1], member, figures) for key, member in plain.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        made: Any = ReportedCheck if kind is Check else kind
        hints = _hints(made)
        keys = _keys(made) or ()
        return made(**{name: _load(hints[name], plain[key], figures) for name, key in keys if key in plain})
    return float(plain) if kind is float else plain


@cache
def _hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind, localns=_FORWARD_NAMES)
