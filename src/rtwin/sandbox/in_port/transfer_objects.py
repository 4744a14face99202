"""Objects of other classes. The receiver gets an instance of a new class with the same name and parents.

A result object takes its public attributes and properties along. A modelling library's object also has
methods that a model family calls, so it is saved whole, and opened again only in the port's own Python.
"""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, Callable

from . import transfer_fits
from .transfer_kinds import NotCarried, Recipe, builder, class_name, first_item, library_of, not_carried

# What these libraries make, other than the values that have a recipe, is a plot or a tool, and no result.
_NOT_RESULTS = {"altair", "bokeh", "matplotlib", "plotly", "plotnine", "seaborn", "numpy", "pandas", "polars"}
_BUILT_IN: dict[str, Any] = {kind.__name__: kind for kind in (tuple, list, dict, frozenset, str, int, float)}
_CONTENTS: tuple[tuple[type, Any], ...] = (
    (int, int),
    (float, float),
    (tuple, tuple),
    (Mapping, dict),
    (Set, frozenset),
    (Sequence, list),
)
_SPECIAL_METHODS = ("__call__", "__getitem__", "__iter__", "__len__", "__contains__", "__copy__")
_STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]


def recipe(value: Any, dump_property: Callable[[Any, str], bytes]) -> Recipe:
    kind = type(value)
    if isinstance(value, (type, types.ModuleType, Iterator)) or inspect.isroutine(value):
        return not_carried, (class_name(value), "it is not data")
    if not hasattr(value, "toarray") and transfer_fits.is_from_modelling_library(kind):
        return fit_recipe(value, transfer_fits.save(value))
    if library_of(kind) in _NOT_RESULTS:
        return not_carried, (class_name(value), "it is not data")
    for method in ("to_pandas", "toarray", "__array__"):  # xarray, sparse matrices, tensors
        if hasattr(kind, method):
            return first_item, ([getattr(value, method)()],)
    content = _content(value)
    if content is None and kind is not types.SimpleNamespace and _is_in_standard_library(kind):
        return not_carried, (class_name(value), "it is not data")
    if isinstance(value, enum.Enum):
        return (
            build_object,
            (_lineage(kind), content, (), (), ()),
            ({"name": value.name, "value": value.value}, {}),
        )
    stored, computed = _members(value)
    if content is None and not stored and not computed:
        return not_carried, (class_name(value), "it has no public attributes")
    declared = (
        tuple(field.name for field in dataclasses.fields(value)) if dataclasses.is_dataclass(value) else ()
    )
    properties = {name: dump_property(value, name) for name in computed}
    description = _lineage(kind), content, _tuple_fields(value), declared, tuple(properties)
    # The attributes come after the object, since one of them may refer to it.
    return build_object, description, (stored, properties)


def fit_recipe(value: Any, address: Any) -> Recipe:
    """`address` is what the receiver needs to find the object in the port's Python."""
    methods = tuple(name for name in _SPECIAL_METHODS if hasattr(type(value), name) or name == "__copy__")
    content = _content(value) if isinstance(value, (tuple, list, dict)) else None
    return build_fit, (_lineage(type(value)), content, methods, address)


def _content(value: Any) -> Any:
    """The built-in value that it also is, such as a named tuple's items."""
    if isinstance(value, str):
        return str.__str__(value)
    for abstract, built_in in _CONTENTS:
        if isinstance(value, abstract):
            return built_in(value)
    return None


def _tuple_fields(value: Any) -> tuple[str, ...]:
    return tuple(getattr(value, "_fields", ())) if isinstance(value, tuple) else ()


def _members(value: Any) -> tuple[dict[str, Any], list[str]]:
    """The public attributes that it stores, and the names of those that its class provides."""
    stored = {name: item for name, item in getattr(value, "__dict__", {}).items() if _is_public(name)}
    computed = []
    for name in filter(_is_public, dir(value)):
        if name in stored or name in _tuple_fields(value) or hasattr(type(_content(value)), name):
            continue
        member = inspect.getattr_static(value, name, None)
        if isinstance(member, types.MemberDescriptorType):  # a slot
            if hasattr(value, name):
                stored[name] = getattr(value, name)
        elif not callable(member) and not isinstance(member, (classmethod, staticmethod)):
            computed.append(name)
    return stored, computed


def _is_public(name: Any) -> bool:
    return isinstance(name, str) and not name.startswith("_")


def _is_in_standard_library(kind: type) -> bool:
    file = str(getattr(sys.modules.get(kind.__module__), "__file__", ""))
    is_installed = "site-packages" in file or "dist-packages" in file
    return kind.__module__ in sys.builtin_module_names or (
        file.startswith(_STANDARD_LIBRARY) and not is_installed
    )


def _lineage(kind: type) -> tuple[tuple[str, str], ...]:
    parents = [parent for parent in kind.__mro__[1:] if parent.__module__ != "builtins"]
    return tuple((str(one.__module__), one.__name__) for one in (kind, *parents))


def _new_class(lineage: Any, built_in: str, members: dict[str, Any]) -> Any:
    """A class with these members, whose name and whose parents' names are those of the sender's class."""
    made: Any = _BUILT_IN.get(built_in, object)
    for module, name in reversed(lineage[1:]):
        made = type(name, (made,), {"__module__": module})
    module, name = lineage[0]
    return type(name, (made,), {**members, "__module__": module})


def _instance(kind: Any, content: Any) -> Any:
    return kind() if content is None else kind(content)


@builder
def build_object(lineage: Any, content: Any, *names: Any, load: Callable[[bytes], Any]) -> Any:
    made = _instance(_object_class(lineage, type(content).__name__, *names), content)
    made._load = load
    return made


@functools.lru_cache(maxsize=None)
def _object_class(lineage: Any, built_in: str, tuple_fields: Any, declared: Any, properties: Any) -> Any:
    members: dict[str, Any] = {"__setstate__": _set_members, "__repr__": _describe}
    for name in properties:
        members[name] = property(functools.partial(_property, name))
    for position, name in enumerate(tuple_fields):
        members[name] = property(functools.partial(_item, position))
    if tuple_fields:
        members["_fields"] = tuple_fields
    if declared:
        members["__dataclass_fields__"] = dataclasses.make_dataclass("_", declared).__dataclass_fields__  # type: ignore[attr-defined]
    return _new_class(lineage, built_in, members)


def _set_members(self: Any, state: Any) -> None:
    stored, self._properties = state
    vars(self).update(stored)


def _property(name: str, self: Any) -> Any:
    return self._load(self._properties[name])


def _item(position: int, self: Any) -> Any:
    return self[position]


def _describe(self: Any) -> str:
    return f"<{class_name(self)}>"


@builder
def build_fit(lineage: Any, content: Any, methods: Any, address: Any, *, open_fit: Any) -> Any:
    """An object that passes each request on to `open_fit(address)`, a function of the request's name."""
    made = _instance(_fit_class(lineage, type(content).__name__, methods), content)
    if open_fit is None:
        return NotCarried(class_name(made), "it can be opened only in the Python that made it")
    object.__setattr__(made, "_rtwin_ask", open_fit(address))
    return made


@functools.lru_cache(maxsize=None)
def _fit_class(lineage: Any, built_in: str, methods: Any) -> Any:
    forwarded = ["__getattr__", "__setattr__", "__delattr__", "__dir__", "__copy__"]
    if built_in not in _BUILT_IN:
        forwarded += methods
    members: dict[str, Any] = {name: _forwarding(name) for name in forwarded}
    return _new_class(lineage, built_in, {**members, "__repr__": _describe})


def _forwarding(request: str) -> Callable[..., Any]:
    def method(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        # numpy and copy ask every object for special methods. Those that it has are already on its class.
        if request == "__getattr__" and arguments[0].startswith(("__", "_rtwin")):
            raise AttributeError(arguments[0])
        answer = self._rtwin_ask(request, *arguments, **keywords)
        return iter(answer) if request == "__iter__" else answer

    return method
