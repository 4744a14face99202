"""What a function of the port takes, as plain data, and which of its parameters each of R's goes to."""

from __future__ import annotations

import collections.abc
import contextlib
import datetime
import inspect
import re
import types
import typing
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple, Sequence

_LISTS = (list, collections.abc.Sequence, collections.abc.Iterable, collections.abc.Collection)
_BY_CLASS: tuple[tuple[Any, str], ...] = (
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (complex, "complex"),
    (str, "str"),
    (datetime.datetime, "time"),
    (datetime.date, "date"),
    (tuple, "tuple"),
    (set, "set"),
    (collections.abc.Mapping, "dict"),
)
SCALARS = frozenset(("bool", "int", "float", "complex", "str", "time", "date"))


class PortParameter(NamedTuple):
    name: str = ""
    kind: str = ""  # the name of inspect's kind
    default: str | None = None  # the name of the default's class; None if it is required
    wanted: tuple[str, ...] = ()  # the forms that its annotation allows, such as "list" or "pandas.Series"
    item: str | None = None  # the form of what such a list holds

    def takes(self, *forms: str) -> bool:
        return any(form in self.wanted for form in forms)


def signature_of(function: Callable[..., Any]) -> list[PortParameter]:
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):  # Some built-in functions have none.
        return [PortParameter("arguments", "VAR_POSITIONAL"), PortParameter("keywords", "VAR_KEYWORD")]
    found = []
    for name, parameter in parameters.items():
        options = list(_options(_annotation(function, parameter)))
        wanted = filter(None, (_form(typing.get_origin(option) or option) for option in options))
        items = (_form(item) for option in options for item in typing.get_args(option) if item is not Any)
        default = None if parameter.default is parameter.empty else type(parameter.default).__name__
        item = next((form for form in items if form in SCALARS), None)
        found.append(PortParameter(name, parameter.kind.name, default, tuple(wanted), item))
    return found


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    """One written as text is evaluated alone, since another may name what only a type checker imports."""
    if not isinstance(parameter.annotation, str):
        return parameter.annotation

    def holder() -> None: ...

    holder.__annotations__ = {"one": parameter.annotation}
    with contextlib.suppress(Exception):
        source = inspect.unwrap(function.__init__ if isinstance(function, type) else function)  # type: ignore[misc]
        return typing.get_type_hints(holder, getattr(source, "__globals__", {}))["one"]
    return parameter.empty


def _options(annotation: Any) -> Iterator[Any]:
    """The members of a union, however it is written."""
    origin = typing.get_origin(annotation)
    if hasattr(origin or annotation, "__value__"):  # an alias, as numpy's NDArray is
        yield from _options((origin or annotation).__value__)
    elif origin in (typing.Union, getattr(types, "UnionType", typing.Union)):
        for option in typing.get_args(annotation):
            yield from _options(option)
    elif hasattr(annotation, "__metadata__"):  # Annotated
        yield from _options(typing.get_args(annotation)[0])
    elif origin is typing.Literal:
        yield from map(type, typing.get_args(annotation))
    elif annotation is not inspect.Parameter.empty:
        yield annotation


def _form(kind: Any) -> str | None:
    if not isinstance(kind, type) or kind in (Any, object, type(None)):
        return None
    if kind in _LISTS:
        return "list"
    if kind.__name__ == "_SupportsArray":  # of numpy's ArrayLike
        return "numpy.ndarray"
    for parent, form in _BY_CLASS:
        with contextlib.suppress(TypeError):
            if issubclass(kind, parent):
                return form
    return f"{kind.__module__.partition('.')[0]}.{kind.__name__}"


def matched(names: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """Each name's counterpart: the same name, or else the only one that differs in case and separators."""
    names, others = list(names), list(others)
    found = {name: name for name in set(names) & set(others)}
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, listed in enumerate((names, others)):
        for name in listed:
            if name not in found:
                groups.setdefault(re.sub(r"[._\s-]", "", name).lower(), ([], []))[side].append(name)
    for in_r, in_python in groups.values():
        # Such as pwr.t.test beside pwrTTest: both may have one port.
        if len(in_python) == 1 and len({name.lower() for name in in_r}) == len(in_r):
            found.update(dict.fromkeys(in_r, in_python[0]))
    return found


def parameter_map(
    r_parameters: Sequence[str],
    given: Iterable[str],
    signature: Sequence[PortParameter],
    declared: Mapping[str, str],
) -> tuple[dict[str, str], dict[str, str]]:
    """The parameter for each of R's names, and those of them that only their position gave."""
    named = {one.name: one for one in signature if not one.kind.startswith("VAR_")}
    names = [name for name in dict.fromkeys([*r_parameters, *given]) if name not in ("", "...")]
    free = [name for name in named if name not in declared.values()]
    found = {**matched([name for name in names if name not in declared], free), **declared}
    by_position = {}
    for position, (in_r, in_python) in enumerate(zip(r_parameters, named)):
        if in_r == "...":
            break
        is_free = in_r not in found and in_python not in found.values()
        if is_free and (position == 0 or named[in_python].default is None):
            found[in_r] = by_position[in_r] = in_python
    # What went into R's dots may be the start of a name, which the function behind them completes.
    for name in names:
        longer = [
            one for one in named if one.startswith(name.replace(".", "_")) and one not in found.values()
        ]
        if name not in found and name not in r_parameters and len(longer) == 1:
            found[name] = longer[0]
    return found, by_position
