"""Carry Python values between rtwin and the port's process, in both directions.

The format is a pickle that names none of the sender's classes. Each value is taken apart into built-in
types, and put together again by a function of `BUILDERS`. So the two sides may have different versions of
Python, numpy and pandas, and loading never imports or runs the other side's code.
"""

from __future__ import annotations

import io
import pickle
from functools import partial
from typing import Any, Callable

from . import transfer_arrays, transfer_objects, transfer_scalars
from .transfer_kinds import BUILDERS, PROTOCOL, NotCarried, Recipe, builder, class_name, not_carried

Refer = Callable[[Any], Any]

# A property may return a new object of its own class, without end.
_DEEPEST_PROPERTY = 2


def dumps(value: Any, refer: Refer | None = None) -> bytes:
    """A copy of the value as it is now. It never raises: what cannot be carried arrives as `NotCarried`.

    `refer` is asked about each function or object that is not plain data. If it returns anything but None,
    that is sent in its place, and the receiver's `resolve` is called with it.
    """
    return ValueWriter(refer).dumps(value)


def loads(data: bytes, resolve: Refer | None = None, open_fit: Refer | None = None) -> Any:
    """The value that `dumps` wrote. `open_fit` is for `rtwin.sandbox.transfer`."""
    return _Unpickler(data, resolve, open_fit).load()


class ValueWriter:
    """`keep_fit` turns a library's object into what the receiver's `open_fit` is called with."""

    def __init__(self, refer: Refer | None = None, keep_fit: Refer | None = None, depth: int = 0) -> None:
        self._refer, self._keep_fit, self._depth = refer, keep_fit, depth

    def dumps(self, value: Any) -> bytes:
        stream = io.BytesIO()
        try:
            _Pickler(stream, self).dump(value)
        except Exception as error:
            return self.dumps(_failed(value, error))
        return stream.getvalue()

    def recipe(self, value: Any) -> Recipe:
        """The function that rebuilds the value, and its arguments."""
        if isinstance(value, NotCarried):
            return not_carried, (value.what, value.why)
        found = transfer_scalars.recipe(value) or transfer_arrays.recipe(value)
        if found:
            return found
        token = self._refer(value) if self._refer else None
        if token is not None:
            return _reference, (token,)
        if self._keep_fit:
            return transfer_objects.fit_recipe(value, self._keep_fit(value))
        return transfer_objects.recipe(value, self._dump_property)

    def _dump_property(self, owner: Any, name: str) -> bytes:
        what = f"{class_name(owner)}.{name}"
        if self._depth >= _DEEPEST_PROPERTY:
            return dumps(NotCarried(what, "it is a property of an object that is nested too deeply"))
        try:
            value = getattr(owner, name)
        except Exception as error:
            value = NotCarried(what, f"reading it raised {type(error).__name__}")
        return ValueWriter(self._refer, depth=self._depth + 1).dumps(value)


class _Pickler(pickle.Pickler):
    """Built-in scalars and containers never reach `reducer_override`, so they go at the speed of pickle."""

    def __init__(self, stream: io.BytesIO, writer: ValueWriter) -> None:
        super().__init__(stream, PROTOCOL)
        self._writer = writer

    def reducer_override(self, value: Any) -> Any:
        if type(value) is type(builder) and BUILDERS.get(value.__name__) is value:
            return NotImplemented
        try:
            return self._writer.recipe(value)
        except RecursionError:
            raise
        except Exception as error:
            return self._writer.recipe(_failed(value, error))


def _failed(value: Any, error: Exception) -> NotCarried:
    return NotCarried(class_name(value), f"copying it raised {type(error).__name__}")


@builder
def _reference(token: Any) -> Any:
    return NotCarried("object", "it stays in the process that made it")


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, resolve: Refer | None, open_fit: Refer | None) -> None:
        super().__init__(io.BytesIO(data))
        self._resolve, self._open_fit = resolve, open_fit

    def find_class(self, module: str, name: str) -> Any:
        if name not in BUILDERS:
            raise pickle.UnpicklingError(f"rtwin does not write {module}.{name}")
        if name == _reference.__name__ and self._resolve:
            return self._resolve
        if name == transfer_objects.build_fit.__name__:
            return _or_placeholder(partial(transfer_objects.build_fit, open_fit=self._open_fit))
        if name == transfer_objects.build_object.__name__:
            load = partial(loads, resolve=self._resolve, open_fit=self._open_fit)
            return _or_placeholder(partial(transfer_objects.build_object, load=load))
        return _or_placeholder(BUILDERS[name])


def _or_placeholder(build: Callable[..., Any]) -> Callable[..., Any]:
    def built(*parts: Any) -> Any:
        try:
            return build(*parts)
        except ImportError as error:
            return NotCarried("value", f"it needs {error.name}, which the receiving Python lacks")
        except Exception as error:
            return NotCarried("value", f"the receiving Python could not rebuild it ({type(error).__name__})")

    return built
