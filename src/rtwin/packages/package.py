"""The R side of a package: what it exports, and the log of its examples and tests."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from rtwin import models, progress, settings
from rtwin.bridge import request as requests
from rtwin.bridge.answers import Entry, answer
from rtwin.bridge.codec.nodes import Node, named_list, text
from rtwin.bridge.installation import sources
from rtwin.bridge.recordings import keys
from rtwin.calls import api, conversion
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.packages import old_recordings, reading
from rtwin.packages.log import Data, Export, Log
from rtwin.results.journal import RCall
from rtwin.sandbox.in_port.package_signatures import matched
from rtwin.search.reach import PROBE_FILES

_R_FILES = Path(__file__).with_name("R")
_MIRROR = (
    "state",
    "watched",
    "arguments",
    "callbacks",
    "fits",
    "outcomes",
    "hooks",
    "package_probes",
    "mirror",
)
_FORMAT = 4  # of what the R files return. It is in the recordings' titles, so a change asks for new ones.
_LOG = "log of the examples and tests"


@dataclass(frozen=True)
class _Contents:
    exports: Mapping[str, Export]
    generics: Mapping[str, str]
    values: tuple[str, ...]


class Package:
    """An R package, by its name or its source folder. Nothing runs until it is asked for."""

    def __init__(self, given: str | Path) -> None:
        in_force = settings.current()
        folder = in_force.locate(given)
        is_source = (folder / "DESCRIPTION").is_file()
        is_name = re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", str(given)) and not is_source
        if not is_name and not folder.is_dir():
            problem = "{} is neither the name of an R package nor the folder of its source."
            raise RtwinError(Message(problem, Name(given)))
        self.folder = None if is_name else folder
        self.name = str(given) if is_name else sources.read(folder).name
        packages = dict.fromkeys([*in_force.r_packages, f"./{in_force.relative(folder)}"])
        self.r = api.r if is_name else api.r.options(cwd=folder, r_packages=list(packages))
        self.r_calls: list[RCall] = []  # each use of R so far, as the journal has it

    @property
    def exports(self) -> Mapping[str, Export]:
        """The exported functions."""
        return self._contents.exports

    @property
    def generics(self) -> Mapping[str, str]:
        """The generic of each S3 method that the package registers."""
        return self._contents.generics

    @property
    def values(self) -> tuple[str, ...]:
        """The exports that are not functions."""
        return self._contents.values

    def exports_named(self, names: Iterable[str]) -> dict[str, str]:
        """The export that each name stands for. The user may spell one as R does, or as Python does."""
        exports, found = [*self.exports, *self.values], {}
        for name in names:
            matches = [name] if name in exports else list(matched(exports, [name]))
            if not matches:
                close = get_close_matches(name, exports, n=5, cutoff=0)
                problem = "{} exports no function {}. The nearest names are {}."
                raise RtwinError(
                    Message(problem, Name(self.name), Name(name), Message(", ").join(map(Name, close)))
                )
            found[name] = matches[0]
        return found

    @cached_property
    def has_only_old_recordings(self) -> bool:
        """Whether R's side must come from recordings that were made before there was a log."""
        if settings.current().mode != "replay":
            return False
        return not self.is_recorded(self._title("exports"), {}) and self.is_recorded(
            old_recordings.exports_title(self.name), {}
        )

    @cached_property
    def _contents(self) -> _Contents:
        if self.has_only_old_recordings:
            described = self.replayed(old_recordings.exports_title(self.name), {}).value
        else:
            described = self._run(self._title("exports"), ["exports"], "describe_exports(package)").value
        contents = _Contents(*reading.contents(described))
        if not contents.exports:
            raise RtwinError(Message("The R package {} exports no function.", Name(self.name)))
        return contents

    def log(self, own_files: Sequence[str] = (), skipped: Sequence[str] = ()) -> Log:
        """Run the examples, the tests and the user's `own_files`, but for the files named in `skipped`."""
        in_force = settings.current()
        paths = {in_force.relative(path): path for path in map(in_force.locate, own_files)}
        for name, path in paths.items():
            if not path.is_file():
                raise RtwinError(Message("calls names {}, which is not a file.", Name(name)))
        has_testthat = self.folder is not None and any(self.folder.glob("tests/testthat/test*.[Rr]"))
        files = [*_MIRROR, "testthat"] if has_testthat else _MIRROR
        own = ", ".join(f"{_quoted(name)} = {_quoted(path.as_posix())}" for name, path in paths.items())
        call = f"mirror(package, is_source, list({own}), inputs$skipped, {_seconds()})"
        inputs = {"files": text(paths), "skipped": text(sorted(skipped))}
        with progress.task(f"running the examples and tests of {self.name} in R"):
            outcome = self._run(self._title(_LOG), files, call, inputs, timeout=math.inf)
            if self.r_calls[-1].replayed and in_force.mode == "auto" and reading.ran_out_of_time(outcome):
                outcome = self._run(self._title(_LOG), files, call, inputs, timeout=math.inf, mode="record")
        return reading.log(outcome)

    def log_of(
        self, title: str, code: str, inputs: Mapping[str, Any] | None = None, files: Sequence[Path] = ()
    ) -> Log:
        """The log of rtwin's own R code, run as one more test file. It is recorded by title and inputs.

        The code sees `inputs` as variables, and what `files` define. Within `logged_as("text", f(x))`,
        calls get that text as their `change`.
        """
        call = (
            f"scope <- list2env(as.list(inputs), parent = environment())\n{_sourcing(files, 'scope')}\n"
            f"mirror_code(package, {_quoted(title)}, quote({{\n{code}\n}}), scope, {_seconds()})"
        )
        nodes = {name: _as_node(name, value) for name, value in (inputs or {}).items()}
        return reading.log(self._run(self._title(title), _MIRROR, call, nodes, timeout=math.inf))

    def source_of(self, export: str) -> str:
        """R code that defines the export and the functions that it calls. It is never recorded."""
        call = f"source_of(package, {_quoted(export)})"
        outcome = self._run(self._title(f"source of {export}"), ["exports"], call, mode="live")
        return "\n".join(outcome.value.tolist())

    def is_recorded(self, title: str, inputs: Mapping[str, Node]) -> bool:
        return keys.file_for(self._request(title, "NULL", inputs)).is_file()

    def replayed(self, title: str, inputs: Mapping[str, Node]) -> requests.Outcome:
        return self._answer(self._request(title, "NULL", inputs))

    def _title(self, what: str) -> str:
        return f"{self.name}: {what} ({_FORMAT})"

    def _run(
        self,
        title: str,
        files: Sequence[str],
        call: str,
        inputs: Mapping[str, Node] | None = None,
        **changes: Any,
    ) -> requests.Outcome:
        code = [
            f"suppressPackageStartupMessages(library({self.name}))",
            # No example can remove or mask what is defined here.
            "local(envir = new.env(parent = getOption('rtwin.runtime')), {",
            f"package <- '{self.name}'\nis_source <- {str(self.folder is not None).upper()}",
            f"model_classes <- c({', '.join(map(_quoted, models.tidiers()))})",
            "inputs <- globalenv()$.inputs",
            *(["testthat::test_file"] if "testthat" in files else []),
            _sourcing(PROBE_FILES if "mirror" in files else (), "environment()"),
            _sourcing((_R_FILES / f"{file}.R" for file in ("values", *files)), "environment()"),
            call,
            "})",
        ]
        request = self._request(title, "\n".join(code), {".inputs": named_list(inputs)} if inputs else {})
        return self._answer(replace(request, settings=replace(request.settings, **changes)))

    def _request(self, title: str, code: str, inputs: Mapping[str, Node]) -> requests.Request:
        return replace(api.code_request(self.r, code, {}), title=title, keep=None, inputs=inputs)

    def _answer(self, request: requests.Request) -> requests.Outcome:
        entry = Entry("code", "")
        try:
            with entry:
                return answer(request, entry)
        finally:
            self.r_calls.append(entry.call)


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _sourcing(files: Iterable[Path], scope: str) -> str:
    """R code that loads rtwin's own files, which a recording does not depend on."""
    # With its suffix, a file would be searched for the packages that it needs, which takes time.
    paths = (f"paste0({_quoted(file.with_suffix('').as_posix())}, '.R')" for file in files)
    return "\n".join(f"eval(unwatched(parse({path}, keep.source = FALSE)), {scope})" for path in paths)


def _seconds() -> str:
    """The time for one file, as R code."""
    return f"as.numeric('{settings.current().timeout}')"


def _as_node(name: str, value: Any) -> Node:
    """A value from the log goes back exactly as R gave it."""
    if isinstance(value, Data):
        return value.node
    if isinstance(value, dict) and _holds_data(value):
        return named_list({key: _as_node(name, member) for key, member in value.items()})
    if isinstance(value, list | tuple) and _holds_data(value):
        return Node("list", [_as_node(name, member) for member in value])
    return conversion.to_nodes(settings.current(), {name: value})[name]


def _holds_data(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_holds_data, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Data)
