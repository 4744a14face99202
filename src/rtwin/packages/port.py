"""The Python side of a package: which function ports each export, and how it takes R's arguments."""

import inspect
import sys
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.labels import match_labels
from rtwin.packages import outcomes
from rtwin.packages.handing import Formed, OneAtATime, Taker, Usage, factors_as_text, is_lone
from rtwin.packages.outcomes import Outcome
from rtwin.results import confidential

Arguments = Sequence[tuple[str, Any]]  # each with R's name for it, or "" if R has none
_P = inspect.Parameter


def load(port: str | Path | ModuleType) -> ModuleType:
    """The module of that name, or in that file or folder."""
    if isinstance(port, ModuleType):
        return port
    in_force = settings.current()
    path = in_force.locate(port)
    is_path = path.suffix == ".py" or Path(port).name != str(port)
    folders = [path.parent] if is_path else [in_force.root, in_force.root / "src"]
    sys.path[:0] = [str(folder) for folder in folders if str(folder) not in sys.path]
    try:
        return import_module(path.stem if is_path else str(port))
    except Exception as error:
        raise RtwinError(
            f"Cannot import the port {port}. {type(error).__name__}: {confidential.error(error)}"
        ) from None


def functions_in(module: ModuleType, exports: Iterable[str]) -> dict[str, str]:
    """The name of the port of each export that has one."""
    own = [name for name in dir(module) if not name.startswith("_") and callable(getattr(module, name, None))]
    return matched(exports, own)


def matched(names: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """Each name's counterpart, if it has one."""
    ours, theirs = list(names), list(others)
    matching = match_labels(ours, theirs)
    return {ours[at]: theirs[there] for at, there in zip(matching.r, matching.python, strict=True)}


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return inspect.signature(lambda *arguments, **keywords: None)


class Ported:
    """A port of one function, ready for R's calls of it."""

    def __init__(
        self, name: str, function: Callable[..., Any], r_parameters: Sequence[str], calls: Iterable[Arguments]
    ) -> None:
        self._function = function
        self._signature, self.name = signature_of(function), name
        given: dict[str, list[Any]] = {}
        for name, value in (argument for call in calls for argument in call):
            given.setdefault(name, []).append(value)
        self._usage = {name: Usage.of(values) for name, values in given.items()}
        parameters = self._signature.parameters
        self._takers = {name: Taker.of(one, _annotation(function, one)) for name, one in parameters.items()}
        self._named = [
            name for name, one in parameters.items() if one.kind not in (_P.VAR_POSITIONAL, _P.VAR_KEYWORD)
        ]
        self._rest = next((name for name, one in parameters.items() if one.kind == _P.VAR_POSITIONAL), None)
        self._takes_any = any(one.kind == _P.VAR_KEYWORD for one in parameters.values())
        self._parameter_of = matched({*r_parameters, *given} - {"", "..."}, self._named)
        # A required parameter that has no namesake takes the argument in its position.
        self.by_position = {
            ours: theirs
            for ours, theirs in zip(r_parameters, self._named, strict=False)
            if ours != "..."
            and ours not in self._parameter_of
            and theirs not in self._parameter_of.values()
            and parameters[theirs].default is _P.empty
        }
        self._parameter_of |= self.by_position

    def lacking(self, arguments: Arguments) -> list[str]:
        """The arguments for which the port has no parameter."""
        unknown = [name for name, _ in arguments if name and name not in self._parameter_of]
        return [] if self._takes_any else unknown

    def bound(self, arguments: Arguments) -> tuple[list[Any], dict[str, Any]]:
        """The arguments as the port takes them: those by position, and those by name."""
        given = [
            (name, self._taker(name).given(value, self._usage.get(name, Usage())))
            for name, value in arguments
        ]
        keywords = {
            self._parameter_of.get(name, name.replace(".", "_")): value for name, value in given if name
        }
        unnamed = [value for name, value in given if not name]
        positional = []
        for name, declared in self._signature.parameters.items():
            in_order = declared.kind == _P.POSITIONAL_ONLY or (
                unnamed and declared.kind == _P.POSITIONAL_OR_KEYWORD
            )
            if not in_order or name not in keywords:
                break
            positional.append(keywords.pop(name))
        return [*positional, *unnamed], keywords

    def other_forms(self, arguments: Arguments) -> Iterator[tuple[str, Arguments]]:
        """What else R's arguments may fairly be in Python, for a port that stops on the usual form."""
        # Python's readers give text where R's give factors, and many a port has never met a categorical.
        if as_text := factors_as_text(arguments):
            yield "the port stops on factors, so it was given text", as_text
        # R has no scalars. The port's annotation says what it takes, or else other calls only suggest it.
        lone = [
            at
            for at, (name, value) in enumerate(arguments)
            if is_lone(value) and not self._taker(name).wanted
        ]
        in_arrays = [at for at in lone if self._usage.get(arguments[at][0], Usage()).is_vector]
        if in_arrays:
            yield (
                "the port stops on an array of one value, so it was given a scalar",
                self._reshaped(arguments, in_arrays),
            )
        if required := [
            at for at in lone if at not in in_arrays and self._taker(arguments[at][0]).default is _P.empty
        ]:
            for places in dict.fromkeys([tuple(required[:1]), tuple(required)]):
                yield (
                    "the port stops on a scalar, so it was given an array",
                    self._reshaped(arguments, places),
                )

    def _reshaped(self, arguments: Arguments, places: Sequence[int]) -> Arguments:
        """The lone values in these places as scalars if they were arrays, and as arrays if they were not."""
        changed = list(arguments)
        for at in places:
            name, value = arguments[at]
            usage = self._usage.get(name, Usage())
            changed[at] = name, Formed(value, replace(usage, is_vector=not usage.is_vector))
        return changed

    def _taker(self, name: str) -> Taker:
        """The parameter that takes R's argument of this name."""
        return self._takers.get(self._parameter_of.get(name, "") if name else self._rest or "", Taker())

    def outcome(self, arguments: Arguments) -> Outcome:
        positional, keywords = self.bound(arguments)
        if any(isinstance(value, OneAtATime) for value in (*positional, *keywords.values())):
            return outcomes.of_python(lambda: self._for_each(positional, keywords))
        return outcomes.of_python(lambda: self._function(*positional, **keywords))

    def _for_each(self, positional: list[Any], keywords: Mapping[str, Any]) -> list[Any]:
        """One call for each value. Shorter vectors are recycled, as in R."""
        lengths = [len(value) for value in (*positional, *keywords.values()) if isinstance(value, OneAtATime)]

        def nth(value: Any, at: int) -> Any:
            return value[at % len(value)] if isinstance(value, OneAtATime) else value

        return [
            self._function(
                *(nth(value, at) for value in positional),
                **{name: nth(value, at) for name, value in keywords.items()},
            )
            for at in range(max(lengths) if min(lengths) else 0)
        ]


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    """One written as text is evaluated alone, since another may name what only a type checker imports."""
    if not isinstance(parameter.annotation, str):
        return parameter.annotation

    def holder() -> None: ...

    holder.__annotations__ = {"one": parameter.annotation}
    with suppress(Exception):
        return typing.get_type_hints(holder, getattr(inspect.unwrap(function), "__globals__", {}))["one"]
    return _P.empty
