"""Save a modelling library's object whole, so that the same Python can open it again later.

This is an ordinary pickle, but for two things. Functions and classes that cannot be imported later, such as
a lambda or the port's own likelihood, are saved by their code. And formulas are saved as they are, where
the libraries would refuse, or would evaluate them again.
"""

from __future__ import annotations

import builtins
import importlib
import io
import marshal
import pickle
import sys
import types
from typing import Any

from .transfer_kinds import PROTOCOL, library_of

LIBRARIES = {"lifelines", "linearmodels", "pyfixest", "scipy", "sklearn", "statsmodels"}
_MADE_WITH_A_CLASS = ("__dict__", "__weakref__", "__slots__", "_abc_impl")
_SAVED_AS_THEY_ARE = ("patsy.", "statsmodels.base.data")


class LeftOut(Exception):
    """The fit needs something that was not saved with it."""


def is_from_modelling_library(kind: type) -> bool:
    return any(library_of(parent) in LIBRARIES for parent in kind.__mro__)


def save(value: Any) -> bytes:
    stream = io.BytesIO()
    _Saver(stream, PROTOCOL).dump(value)
    return stream.getvalue()


def restore(data: bytes) -> Any:
    return _Restorer(io.BytesIO(data)).load()


class _Saver(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            is_kept = _is_installed(value.__name__)
            return (importlib.import_module if is_kept else _Missing), (value.__name__,)
        if isinstance(value, types.FunctionType):
            return _function_recipe(value)
        if isinstance(value, type):
            return NotImplemented if _can_be_imported(value) else _class_recipe(value)
        if type(value) is property:
            return property, (value.fget, value.fset, value.fdel)
        if isinstance(value, (staticmethod, classmethod)):
            return type(value), (value.__func__,)
        if isinstance(value, types.MappingProxyType):
            return dict, (dict(value),)
        if str(type(value).__module__).startswith(_SAVED_AS_THEY_ARE) and _has_only_attributes(value):
            return object.__new__, (type(value),), vars(value), None, None, _set_attributes
        try:
            return value.__reduce_ex__(PROTOCOL)
        except Exception:  # an open file, a lock
            return _Missing, (type(value).__name__,)


def _has_only_attributes(value: Any) -> bool:
    return getattr(type(value), "__new__", None) is object.__new__ and hasattr(value, "__dict__")


def _is_installed(module: str) -> bool:
    """Whether the module is Python's or a library's, and not the port's own."""
    if module in (__name__, *sys.builtin_module_names) or module.partition(".")[0] in (*LIBRARIES, "rtwin"):
        return True
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    standard = str(types.__file__)[: -len("types.py")]
    return "site-packages" in file or "dist-packages" in file or file.startswith(standard)


def _can_be_imported(thing: Any) -> bool:
    module = str(thing.__module__)
    if module == "builtins":
        return True
    found = sys.modules.get(module)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing and _is_installed(module)


def _function_recipe(function: Any) -> Any:
    """A library's function gets its module's globals again. The port's own takes along those that it uses."""
    if _can_be_imported(function):
        return NotImplemented
    module = str(function.__globals__.get("__name__"))
    is_installed = _is_installed(module)
    used = () if is_installed else _names_in(function.__code__)
    state = (
        {name: function.__globals__[name] for name in used if name in function.__globals__},
        [_cell_contents(cell) for cell in function.__closure__ or ()],
        (function.__defaults__, function.__kwdefaults__, vars(function)),
    )
    arguments = marshal.dumps(function.__code__), module if is_installed else None
    return _function, arguments, state, None, None, _fill_function


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(one) for one in code.co_consts if isinstance(one, types.CodeType))
    return set(code.co_names).union(*inner)


def _cell_contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _function(code: bytes, module: str | None) -> Any:
    loaded = marshal.loads(code)
    namespace = vars(importlib.import_module(module)) if module else {"__builtins__": builtins}
    return types.FunctionType(
        loaded, namespace, None, None, tuple(types.CellType() for _ in loaded.co_freevars)
    )


def _fill_function(function: Any, state: Any) -> None:
    used, contents, (function.__defaults__, function.__kwdefaults__, attributes) = state
    function.__globals__.update(used)
    vars(function).update(attributes)
    for cell, content in zip(function.__closure__ or (), contents):
        cell.cell_contents = content


def _class_recipe(kind: type) -> Any:
    members = {name: one for name, one in vars(kind).items() if name not in _MADE_WITH_A_CLASS}
    return _class, (kind.__name__, kind.__module__, kind.__bases__), members, None, None, _fill_class


def _class(name: str, module: str, parents: Any) -> type:
    return types.new_class(name, parents, None, lambda members: members.update(__module__=module))


def _fill_class(kind: type, members: dict[str, Any]) -> None:
    for name, member in members.items():
        setattr(kind, name, member)


class _Missing:
    """Takes the place of what could not be saved, and raises if it is used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise LeftOut(self._name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else LeftOut(self._name)


def _set_attributes(value: Any, attributes: dict[str, Any]) -> None:
    vars(value).update(attributes)


class _Restorer(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # This module has another name in each process.
        if module.endswith("in_port.transfer_fits"):
            return globals()[name]
        return super().find_class(module, name)


def built_in_class(error: Exception) -> str:
    """The nearest built-in class of an error, by which the receiver raises it again."""
    return next(kind.__name__ for kind in type(error).__mro__ if hasattr(builtins, kind.__name__))
