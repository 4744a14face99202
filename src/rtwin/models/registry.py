"""The model families: each one's R side, and its Python counterparts, which register apart."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.models.kit.sheet import Sheet
from rtwin.values import Pairing, RModel

Reader = Callable[[RModel, Any], Sheet | Pairing | Mapping[str, Any]]
Decorated = TypeVar("Decorated", bound=Reader)
OneOrMore = str | Sequence[str]
Kinds = type | str | Sequence[type | str]

_BUILT_IN = "rtwin.models.families"


@dataclass(frozen=True)
class Family:
    """A family's R side. `register_r_side` explains the fields."""

    name: str
    r_classes: tuple[str, ...]
    r_file: Path | None
    module: str  # the one that registered it
    required: tuple[str, ...] | None = None
    version: int = 1
    changed: Mapping[str, int] = field(default_factory=dict)
    members: bool = True
    recognise: Callable[[Any], Mapping[str, Any] | None] | None = None


@dataclass(frozen=True)
class Counterpart:
    """One kind of Python object that a family can be compared with."""

    family: str
    kinds: tuple[type | str, ...]
    when: Callable[[Any], bool] | None
    read: Reader

    @property
    def is_built_in(self) -> bool:
        return _is_built_in(self.read.__module__)


_families: dict[str, Family] = {}
_counterparts: list[Counterpart] = []  # the users'
_built_in_counterparts: list[Counterpart] = []


def register_r_side(
    name: str,
    *,
    r_classes: OneOrMore | None = None,
    r_file: str | Path | None = None,
    required: OneOrMore | None = None,
    version: int = 1,
    changed: Mapping[str, int] | None = None,
    members: bool = True,
    recognise: Callable[[Any], Mapping[str, Any] | None] | None = None,
) -> None:
    """Declare a family: which R objects it covers, and how they become named fields.

    name: the family's name. Registering a name or an R class again takes it over.
    r_classes: the first classes of the R objects that it covers. Default: `name`.
    r_file: holds an R `function(model)` that returns a named list, or NULL to decline.
        Relative to the caller's folder. Default: `NAME.R`.
    required: the fields without which there is no verdict. Default: `estimate`, if R has it.
    version: raise it whenever the R function would give other fields for the same model.
    changed: `{field: the version that last changed it}`. The other fields of an older recording
        are still compared. Without this, none is.
    members: whether the R object's own elements travel beside the fields.
    recognise: in place of an R file, for a result that arrives as a plain list or table:
        a function that returns its fields, or None for any other value.
    """
    caller = sys._getframe(1).f_globals
    path = None if recognise else _r_file(name, r_file, caller.get("__file__", ""))
    classes = () if recognise else _tuple(r_classes or name)
    wanted = None if required is None else _tuple(required)
    _add(Family(name, classes, path, caller["__name__"], wanted, version, changed or {}, members, recognise))


def register_counterpart(
    family: OneOrMore, *, python: Kinds = (), when: Callable[[Any], bool] | None = None
) -> Callable[[Decorated], Decorated]:
    """Decorate `pair(in_r, in_python)`, which gives Python's value for each of R's fields.

    It returns a dict by field name, or a `Sheet` where fields need tolerances or notes.

    family: the name of the family, or of several. Its other counterparts stay.
    python: the Python objects that it takes: classes, "package.Class" or "package.*". Default: any.
    when: a further test of the Python object, for bare values such as a tuple.
    """

    def register(function: Decorated) -> Decorated:
        for name in _tuple(family):
            if name not in registered():
                raise unknown(name)
            one = Counterpart(name, _tuple(python), when, function)
            (_built_in_counterparts if one.is_built_in else _counterparts).append(one)
        return function

    return register


def register_family(
    name: str,
    *,
    r_classes: OneOrMore | None = None,
    r_file: str | Path | None = None,
    python: Kinds = (),
    required: OneOrMore | None = None,
    version: int = 1,
    changed: Mapping[str, int] | None = None,
) -> Callable[[Decorated], Decorated]:
    """Decorate `pair(in_r, in_python)`: `register_r_side` and `register_counterpart` in one step.

    `r_file` is relative to the decorated function's folder.
    """
    if not isinstance(name, str):
        raise RtwinError(Message('register_family needs the family\'s name: write @register_family("NAME").'))

    def register(function: Decorated) -> Decorated:
        path = _r_file(name, r_file, inspect.getfile(function))
        wanted = None if required is None else _tuple(required)
        _add(
            Family(name, _tuple(r_classes or name), path, function.__module__, wanted, version, changed or {})
        )
        return register_counterpart(name, python=python)(function)

    return register


def registered() -> Mapping[str, Family]:
    """Every family, by name."""
    _discover()
    return _families


def counterparts(family: Family) -> list[Counterpart]:
    """A family's counterparts in the order to try them: the user's, latest first, then the built-in ones."""
    found = _counterparts[::-1]
    if _is_built_in(family.module):
        _import_within(family.module)
        # Those that take any object go last.
        found += sorted(_built_in_counterparts, key=lambda one: not one.kinds)
    return [one for one in found if one.family == family.name]


def unknown(name: str) -> RtwinError:
    template = "No model family {!r} is registered: import the module that registers it. Registered: {}."
    return RtwinError(Message(template, Name(name), Words(", ".join(registered()))))


def _add(family: Family) -> None:
    if not _is_built_in(family.module):
        _discover()  # first, so that it is the user's family that takes over
    for other in list(_families.values()):
        if not set(other.r_classes).isdisjoint(family.r_classes):
            kept = tuple(r_class for r_class in other.r_classes if r_class not in family.r_classes)
            _families[other.name] = replace(other, r_classes=kept)
    _counterparts[:] = [one for one in _counterparts if one.family != family.name]
    _families[family.name] = family


def _discover() -> None:
    """Import each built-in family's `__init__`, which declares its R side and no more."""
    _import_within(_BUILT_IN)


@cache
def _import_within(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__):
        if not module.name.startswith("_"):
            import_module(f"{package}.{module.name}")


def _is_built_in(module: str | None) -> bool:
    return (module or "").startswith(f"{_BUILT_IN}.")


def _r_file(name: str, given: str | Path | None, beside: str) -> Path:
    path = (Path(beside).parent / (given or f"{name}.R")).resolve()
    if not path.is_file():
        template = "The model family {!r} has no R file at {}. Write it, or give r_file=."
        raise RtwinError(Message(template, Name(name), Name(path)))
    return path


def _tuple(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, type | str) else tuple(given)
