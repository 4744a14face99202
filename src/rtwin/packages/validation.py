"""A whole package against its port: a check for each export, and what they come to."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.packages import coverage, port, verdicts
from rtwin.packages.cases import Case, Cases, Package
from rtwin.packages.verdicts import Verdict
from rtwin.results import confidential, journal
from rtwin.results.journal import Check, Overview


@dataclass(frozen=True)
class Result:
    checks: Mapping[str, Check]  # by R's name
    overview: Overview


class Validation:
    """Nothing runs until it is asked for."""

    def __init__(
        self,
        r_package: str | Path,
        python_module: str | Path | ModuleType,
        *,
        only: Sequence[str] = (),
        ignore: Sequence[str] = (),
        vary: bool = False,
        options: Mapping[str, Any],
        by_function: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self._package, self._module = Package(r_package), port.load(python_module)
        self._only, self._ignore, self._vary = only, ignore, vary
        self._options, self._by_function = options, by_function or {}

    @cached_property
    def functions(self) -> list[str]:
        """The exports to check. An S3 method is reached through its generic, unless it is ported by name."""
        methods = self._package.generics.keys() - self._python_names.keys()
        return [name for name in self._chosen if self._only or name not in methods]

    @cached_property
    def _python_names(self) -> dict[str, str]:
        return port.functions_in(self._module, self._package.exports)

    @cached_property
    def _chosen(self) -> list[str]:
        confidential.learn(
            typed=" ".join(f"{name} {' '.join(one.arguments)}" for name, one in self._package.exports.items())
        )
        wanted = self._exports_named(self._only).values() or self._package.exports
        ignored = self._exports_named(self._ignore).values()
        found = [name for name in self._package.exports if name in wanted and name not in ignored]
        if not found:
            raise RtwinError("Nothing to compare: every function is left out.")
        return found

    def _exports_named(self, names: Sequence[str]) -> dict[str, str]:
        """The user may spell an export as R does, or as Python does."""
        found = {name: export for name in names for export in port.matched(self._package.exports, [name])}
        if unknown := [name for name in names if name not in found]:
            raise RtwinError(
                f"{self._package.name} exports no function {', '.join(unknown)}. "
                f"It exports {', '.join(self._package.exports)}."
            )
        return found

    @cached_property
    def result(self) -> Result:
        # Those not yet ported are run too, so that a recording stands when one more is.
        found = self._package.cases(self._chosen, self._vary)
        cases = {name: [case for case in found.cases if case.name == name] for name in self.functions}
        ports = {
            name: port.Ported(
                python_name,
                getattr(self._module, python_name),
                self._package.exports[name].arguments,
                [case.arguments for case in cases[name] if not case.change],
            )
            for name, python_name in self._python_names.items()
            if name in cases
        }
        exports = self._exports_named(list(self._by_function))
        own = {exports[name]: options for name, options in self._by_function.items()}
        judged: dict[str, Verdict] = {}
        with _apart():
            # R's state is put back after each call, and the port's cannot be, so what leaves any goes last.
            for name in sorted(
                self.functions, key=lambda name: any(case.leaves_state for case in cases[name])
            ):
                options = {**self._options, **own.get(name, {})}
                judged[name] = verdicts.judge(name, cases[name], ports, self._confirmed, options)
        judged = {name: judged[name] for name in self.functions}
        checks = {name: verdict.check for name, verdict in judged.items()}
        return Result(checks, self._overview(judged, found))

    def _confirmed(self, case: Case) -> Case:
        if settings.current().mode != "replay":
            return self._package.confirmed(case)
        # A call that agreed when it was recorded was never run alone.
        with journal.held_back() as entries, contextlib.suppress(RtwinError):
            case = self._package.confirmed(case)
        for entry in entries:
            if isinstance(entry, journal.RCall) and not entry.error:
                journal.add(entry)
        return case

    def _overview(self, judged: Mapping[str, Verdict], found: Cases) -> Overview:
        lines = ["Coverage is not measured: this R lacks the package covr."]
        listings: tuple[journal.Listing, ...] = ()
        if found.steps:
            folder = self._package.folder
            reached = frozenset().union(*(verdict.reached for verdict in judged.values()))
            listings = coverage.listings(
                found.steps, reached, settings.current().relative(folder) if folder else "."
            )
            lines = [coverage.summary(listings)]
        to_port = [name for name, verdict in judged.items() if verdict.check.no_verdict == "not ported"]
        to_port.sort(key=lambda name: -self._package.exports[name].callers)
        unreached = [
            method
            for method, generic in self._package.generics.items()
            if method not in judged and generic not in self._package.exports
        ]
        for title, names in (
            ("Still to port, those that others call first", to_port),
            ("Left out", [name for name in self._package.exports if name not in self._chosen]),
            ("Not checked, as they are methods of other packages' generics", unreached),
            ("Not checked, as they are no functions", self._package.values),
            ("R itself stopped, so calls may be missing, in", self._package.failures),
            ("There was not time for every variation of", found.left_over),
        ):
            lines += [f"{title}: {', '.join(names)}."] if names else []
        return Overview(tuple(lines), listings)


@contextlib.contextmanager
def _apart() -> Iterator[None]:
    """A port may write files, or ask a question. It does so in an empty folder, and nobody answers."""
    with (
        settings.held(),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.chdir(folder),
        mock.patch.object(sys, "stdin", io.StringIO()),
    ):
        yield
