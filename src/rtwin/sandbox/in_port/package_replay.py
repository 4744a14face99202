"""Import the port of a package, then replay each log that packages/port.py sends.

Messages go to one file, in order: what the module holds, then for each file one to start and one
for each call. The calls of each of R's
files run in a fork, so they start from a module that has just been imported, as they did in R.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.machinery
import importlib.util
import itertools
import os
import sys
import time
import types
from pathlib import Path
from typing import IO, Any, Callable, Iterator

from . import transfer, transfer_server
from .package_answers import answer_of
from .package_arguments import Binding, Form, call_with
from .package_objects import AnswerTable, NoAnswer, copy_of_file, member_of, statsmodels_fit
from .package_shapes import CannotHand, Shaper, installed_libraries, is_installed
from .package_signatures import signature_of

_POLL_SECONDS = 0.002
_MOST_GENERATED = 10_000_000  # items; an endless generator would fill the memory
_SLOW_TO_IMPORT = {"matplotlib", "numpy", "pandas", "patsy", "scipy", "sklearn", "statsmodels"}


def main(job: dict[str, Any]) -> None:
    stem = Path(job["folder"], job["name"])
    already_loaded = set(sys.modules)
    module = _imported(job)
    with stem.with_suffix(".answers").open("ab") as stream:
        _send(stream, _contents(module, job["declared"]))
        if is_installed("numpy"):
            importlib.import_module("numpy")  # while R runs
        while True:
            request = _next_request(stem.with_suffix(".request"))
            for library in request["libraries"]:
                if is_installed(library.partition(".")[0]):
                    importlib.import_module(library)  # once, and not in each fork
            for calls in request["files"]:
                replay = functools.partial(Replay(module, request).run, calls, stream)
                if hasattr(os, "fork"):
                    _in_fork(replay, stem.with_suffix(".finished"))
                else:
                    replay()
                    for name in _own_modules(module).keys() - already_loaded:
                        del sys.modules[name]
                    module = _imported(job)


def _imported(job: dict[str, Any]) -> types.ModuleType:
    """A file is always loaded itself, even if Python already has a module of its name."""
    name, file = job["module"], job["file"]
    is_taken = bool(file) and (name in sys.modules or name in getattr(sys, "stdlib_module_names", ()))
    folders = [folder for folder in job["search_path"] if folder not in sys.path]
    sys.path[:] = [*sys.path, *folders] if is_taken else [*folders, *sys.path]
    if not file:
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(f"{name}_port" if is_taken else name, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _own_modules(module: types.ModuleType) -> dict[str, types.ModuleType]:
    top = module.__name__.partition(".")[0]
    return {name: one for name, one in list(sys.modules.items()) if name.partition(".")[0] == top}


def _contents(module: types.ModuleType, declared: list[str]) -> dict[str, Any]:
    """Its public names, those of its submodules, which of the `declared` names it has, and its files."""
    names = [name for name in dir(module) if not name.startswith("_")]
    own = _own_modules(module)
    deeper = [
        f"{path[len(module.__name__) + 1 :]}.{name}"
        for path, submodule in own.items()
        if path.startswith(f"{module.__name__}.")
        for name, value in vars(submodule).items()
        if callable(value) and getattr(value, "__module__", None) == path
    ]
    found = []
    for name in declared:
        with contextlib.suppress(AttributeError, ImportError):
            _attribute(module, name)
            found.append(name)
    return {
        "functions": [name for name in names if callable(getattr(module, name, None))],
        "others": [name for name in names if not callable(getattr(module, name, None))],
        "deeper": deeper,
        "declared": found,
        "libraries": installed_libraries(),
        "files": [file for file in (getattr(one, "__file__", None) for one in own.values()) if file],
    }


def _attribute(module: types.ModuleType, name: str) -> Any:
    if hasattr(module, name):
        return getattr(module, name)
    value: Any = module
    for step in name.split("."):
        if isinstance(value, types.ModuleType) and not hasattr(value, step):
            importlib.import_module(f"{value.__name__}.{step}")
        value = getattr(value, step)
    return value


def _next_request(file: Path) -> Any:
    while not file.exists():
        time.sleep(_POLL_SECONDS)
    request = transfer.loads(file.read_bytes())
    file.unlink()
    return request


def _in_fork(work: Callable[[], None], report: Path) -> None:
    """If the fork does not finish, this process ends too, and rtwin sees which call was running."""
    child = os.fork()
    if child == 0:
        try:
            work()
            report.write_text("\n".join(list(sys.modules)), "utf-8")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    if not report.exists():
        os._exit(1)
    # A library that the port imports only as it needs it would be imported again in every fork.
    for name in report.read_text("utf-8").split("\n"):
        if name not in sys.modules and name.partition(".")[0] in _SLOW_TO_IMPORT:
            with contextlib.suppress(Exception):
                importlib.import_module(name)
    report.unlink()


def _send(stream: IO[bytes], message: dict[str, Any]) -> None:
    transfer_server.send(stream, transfer.dumps(message))


class _NotMade(Exception):
    """The port has not made a function or object that this call needs."""


class Replay:
    """The calls of one of R's files."""

    def __init__(self, module: types.ModuleType, request: dict[str, Any]) -> None:
        self._module, self._request = module, request
        self._returned: dict[int, Any] = {}
        self._fits: dict[bytes, Any] = {}
        self._signatures: dict[str, Any] = {}

    def run(self, calls: list[dict[str, Any]], stream: IO[bytes]) -> None:
        _send(stream, {"is_ready": True})
        with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
            for call in calls:
                started = time.process_time()
                answer = self._answer(call)
                if "obstacle" not in answer:
                    answer["seconds"] = time.process_time() - started
                if "value" in answer:
                    value = answer.pop("value")
                    if call["number"] in self._request["makers"]:
                        self._returned[call["number"]] = value
                    answer["content"] = transfer.dumps(value if call["is_judged"] else None)
                    answer["is_plain"] = _is_plain(value)
                _send(stream, answer)

    def _answer(self, call: dict[str, Any]) -> dict[str, Any]:
        try:
            function = self._function(call["callee"])
        except _NotMade:
            return {"obstacle": "not made"}
        if not callable(function):
            return {"obstacle": "no function"}
        if isinstance(function, AnswerTable) and not call["callee"][2]:
            return {"obstacle": "echo"}
        is_export = call["callee"] == ("exported", call["export"], ())
        if not (is_export and call["export"] in self._signatures):
            self._signatures[call["export"] if is_export else ""] = signature_of(function)
        signature = self._signatures[call["export"] if is_export else ""]
        binding = Binding(
            signature,
            call["parameters"],
            call["arguments"],
            self._request["arguments"].get(call["export"], {}),
        )
        about = {"signature": [tuple(parameter) for parameter in signature]}
        if binding.lacking() or binding.unfilled():
            return {**about, "obstacle": "parameters"}
        try:
            return {**about, **self._first_answer(function, binding, call["r_stopped"])}
        except _NotMade:
            return {**about, "obstacle": "not made"}
        except NoAnswer:
            return {**about, "obstacle": "callback"}
        except CannotHand as error:
            return {**about, "obstacle": "cannot hand", "reason": str(error)}

    def _first_answer(
        self, function: Callable[..., Any], binding: Binding, r_stopped: bool
    ) -> dict[str, Any]:
        """Other forms of the arguments are tried only while the port raises, and never for their values."""

        def answer(form: Form) -> dict[str, Any]:
            positional, keywords = binding.bound(self._resolve, form)
            found = answer_of(lambda: _finished(call_with(function, *positional, **keywords)))
            return {**found, "form": tuple(form)}

        usual = answer(Form())
        if "error" not in usual or r_stopped:
            return usual
        return next((one for one in map(answer, binding.other_forms()) if "error" not in one), usual)

    def _function(self, description: Any) -> Any:
        """None if the port's result lacks that member."""
        kind, source, path = description[:3]
        if kind == "handle" and source in self._returned:
            whole, export = self._returned[source], self._request["makers"][source]
        elif kind == "exported" and source in self._request["names"]:
            whole, export = _attribute(self._module, self._request["names"][source]), source
        else:
            raise _NotMade
        renames = self._request["fields"].get(export, {})
        try:
            return member_of(whole, *(renames.get(step, step) for step in path))
        except LookupError:
            return None

    def _resolve(self, kind: str, *parts: Any, shaped: Any = None) -> Any:
        if kind in ("handle", "exported"):
            return self._own_object((kind, *parts), shaped)
        if kind == "callback":
            plain = Shaper(self._resolve).shaped
            return AnswerTable([([*map(plain, given)], plain(value)) for given, value in parts[0]])
        if kind == "file":
            return copy_of_file(*parts)
        if kind == "polars":
            table = sys.modules["polars"].from_pandas(parts[0])
            return table.lazy() if parts[1] else table
        if not is_installed("statsmodels"):
            raise CannotHand("it takes a fit, and the port's Python lacks statsmodels")
        if parts[0] not in self._fits:
            try:
                self._fits[parts[0]] = statsmodels_fit(transfer.loads(parts[0]))
            except Exception:
                raise CannotHand("it takes a fit that statsmodels could not repeat") from None
        return self._fits[parts[0]]

    def _own_object(self, description: Any, shaped: Any) -> Any:
        """Plain data stays R's: with the port's own, one fault could cancel another."""
        data = description[3] if description[0] == "handle" else None
        own = None
        with contextlib.suppress(_NotMade):
            own = self._function(description)
        if data is not None and _is_plain(own):
            return shaped(data)
        if own is None:
            raise _NotMade
        return own


def _finished(value: Any) -> Any:
    """A generator has done nothing until it is read."""
    is_generator = isinstance(value, Iterator) and not callable(value)
    return list(itertools.islice(value, _MOST_GENERATED)) if is_generator else value


def _is_plain(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] in (
        "builtins",
        "collections",
        "numpy",
        "pandas",
        "polars",
    )
