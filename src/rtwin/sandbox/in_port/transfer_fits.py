"""Save a modelling library's object whole, so that the same Python can open it again later.

This is an ordinary pickle, but for three things. The port's own functions are left out, since opening the
fit must not run them. A library's inner functions are saved by their code. And formulas are saved as they
are, where the libraries would refuse, or would evaluate them again.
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
            return (importlib.import_module if is_kept else _missing), (value.__name__,)
        if isinstance(value, types.FunctionType):
            return _function_recipe(value)
        if isinstance(value, type):
            return NotImplemented if _can_be_imported(value) else _class_recipe(value)
        if isinstance(value, types.MappingProxyType):
            return dict, (dict(value),)
        if str(type(value).__module__).startswith(_SAVED_AS_THEY_ARE) and _has_only_attributes(value):
            return object.__new__, (type(value),), vars(value), None, None, _set_attributes
        try:
            return value.__reduce_ex__(PROTOCOL)
        except Exception:  # an open file, a lock
            return _missing, (type(value).__name__,)


def _has_only_attributes(value: Any) -> bool:
    return type(value).__new__ is object.__new__ and hasattr(value, "__dict__")


def _is_installed(module: str) -> bool:
    """Whether the module is Python's or a library's, and not the port's own."""
    if module in (__name__, *sys.builtin_module_names) or module.partition(".")[0] in LIBRARIES:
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
    if _can_be_imported(function):
        return NotImplemented
    module = str(function.__globals__.get("__name__"))
    if not _is_installed(module):
        return _missing, (function.__name__,)
    cells = [_cell_contents(cell) for cell in function.__closure__ or ()]
    state = cells, function.__defaults__, function.__kwdefaults__, vars(function)
    return _function, (marshal.dumps(function.__code__), module), state, None, None, _fill_function


def _cell_contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _function(code: bytes, module: str) -> Any:
    loaded = marshal.loads(code)
    cells = tuple(types.CellType() for _ in loaded.co_freevars)
    return types.FunctionType(loaded, vars(importlib.import_module(module)), None, None, cells)


def _fill_function(function: Any, state: Any) -> None:
    contents, function.__defaults__, function.__kwdefaults__, attributes = state
    vars(function).update(attributes)
    for cell, content in zip(function.__closure__ or (), contents):
        cell.cell_contents = content


def _class_recipe(kind: type) -> Any:
    """The port's own class keeps its parents. Its methods raise, so that a parent's never stand in."""
    own = {
        name: isinstance(member, (types.FunctionType, staticmethod, classmethod))
        for name, member in vars(kind).items()
        if not name.startswith("__") and not name.startswith("_abc")
    }
    constants = {name: vars(kind)[name] for name in own if not hasattr(vars(kind)[name], "__get__")}
    return _class, (kind.__name__, kind.__module__, kind.__bases__, own, constants)


def _class(name: str, module: str, parents: Any, own: dict[str, bool], constants: dict[str, Any]) -> type:
    members = {one: _missing(one) if is_method else property(_missing(one)) for one, is_method in own.items()}
    return type(parents[0])(name, parents, {**members, **constants, "__module__": module})


def _missing(name: str) -> Any:
    def raises(*arguments: Any, **keywords: Any) -> Any:
        raise LeftOut(name)

    return raises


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
