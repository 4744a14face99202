"""The R side of a package: its exports, the calls in its examples and tests, and R's outcome of each."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rtwin import settings
from rtwin.bridge.codec.variables import Variables
from rtwin.bridge.installation import sources
from rtwin.calls import api
from rtwin.errors import RtwinError
from rtwin.packages.coverage import Steps
from rtwin.packages.outcomes import Outcome
from rtwin.values import ROpaque

_R_FILES = Path(__file__).with_name("R")
_FORMAT = 2  # of what the R files return. It is in the recordings' titles, so a change asks for new ones.


@dataclass(frozen=True)
class Export:
    arguments: Sequence[str]
    callers: int  # the other exports that call it, directly or not


@dataclass(frozen=True)
class Case:
    """One distinct call of an export."""

    name: str
    code: str  # in R
    place: str  # the examples or the test file that it comes from
    change: str | None  # how it was varied, if it was
    number: tuple[int, int]  # of the kept call, and of its variation
    size: int  # of its arguments, in bytes
    reached: frozenset[str]  # the steps of R's code that it ran
    reason: str | None = None  # why it cannot be replayed
    arguments: Sequence[tuple[str, Any]] = ()  # An object stands as the Case that made it.
    outcome: Outcome | None = None
    leaves_state: bool = False  # in R, for a later call to find
    attributes: str | None = None  # of R's value, that hold more results
    makers: Mapping[int, "Case"] = field(default_factory=dict)  # of its plain lists, by their positions


@dataclass(frozen=True)
class Cases:
    cases: Sequence[Case]
    steps: Steps | None  # None where covr cannot be had
    left_over: Sequence[str]  # the functions with more variations than there was time for


class Package:
    """An R package, by its name or its source folder."""

    def __init__(self, given: str | Path) -> None:
        in_force = settings.current()
        folder = in_force.locate(given)
        is_name = (
            re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", str(given)) and not (folder / "DESCRIPTION").is_file()
        )
        if not is_name and not folder.is_dir():
            raise RtwinError(f"{given} is neither the name of an R package nor the folder of its source.")
        self.folder = None if is_name else folder
        self.name = str(given) if is_name else sources.read(folder).name
        packages = dict.fromkeys([*in_force.r_packages, f"./{in_force.relative(folder)}"])
        self._r = api.r if is_name else api.r.options(cwd=folder, r_packages=list(packages))

    @cached_property
    def _described(self) -> Mapping[str, Any]:
        return self._run("exports", ["exports"], "describe_exports(package)").value

    @property
    def generics(self) -> Mapping[str, str]:
        """The generic of each S3 method that the package registers."""
        return self._described["generics"] or {}

    @property
    def values(self) -> Sequence[str]:
        """The exports that are no functions."""
        return self._described["values"]

    @cached_property
    def exports(self) -> dict[str, Export]:
        if not (found := self._described["functions"]):
            raise RtwinError(f"The R package {self.name} exports no function.")
        return {name: Export(one["arguments"], one["callers"]) for name, one in found.items()}

    @cached_property
    def _kept(self) -> Mapping[str, Any]:
        has_tests = self.folder is not None and any(self.folder.glob("tests/testthat/test*.[Rr]"))
        files = ["harvest", *["testthat"] * has_tests]
        call = f"harvest(package, is_source, {'run_testthat' if has_tests else 'NULL'})"
        return self._run("calls in the examples and tests", files, call).value

    @property
    def failures(self) -> Sequence[str]:
        """The examples and test files in which R itself stopped."""
        return self._kept["failures"]

    def cases(self, functions: Sequence[str], vary: bool) -> Cases:
        """All are run in one R."""
        measuring = "function(package, work) with_coverage(package, work, is_source)"
        return self._outcomes(functions, vary, None, ["state", "coverage"], measuring)

    def confirmed(self, case: Case) -> Case:
        """The case as it comes out in a clean R, where no other call has run."""
        (again,) = self._outcomes([case.name], case.change is not None, list(case.number), [], "NULL").cases
        return replace(case, outcome=again.outcome, reason=again.reason)

    def _outcomes(
        self, functions: Sequence[str], vary: bool, only: list[int] | None, files: list[str], measuring: str
    ) -> Cases:
        variations = "NULL"
        if vary:
            choices = f"local(envir = new.env(parent = asNamespace('stats')), {{\n{_introspection()}\n}})"
            variations = (
                f"local({{\nchoices_of <- {choices}\nfunction(...) variations_of(..., choices_of)\n}})"
            )
        found = self._run(
            f"outcomes of the calls{' and their variations' * vary}",
            ["outcomes", *files, *["variations"] * vary],
            f"outcomes(package, .kept, .functions, .only, {variations}, {measuring})",
            {".kept": self._kept["calls"], ".functions": list(functions), ".only": only},
        )
        tables = found.value
        steps = tables["coverage"] and Steps(tables["coverage"]["sources"], tables["coverage"]["steps"])
        return Cases(_cases(tables["cases"], tables["arguments"], found), steps, tables["left_over"])

    def _run(
        self, what: str, files: list[str], call: str, inputs: Mapping[str, Any] | None = None
    ) -> Variables:
        code = [
            f"suppressPackageStartupMessages(library({self.name}))",
            "local(envir = new.env(parent = baseenv()), {",  # where no example can remove or mask it
            f"package <- '{self.name}'\nis_source <- {str(self.folder is not None).upper()}",
            *(f"{name} <- globalenv()${name}" for name in inputs or ()),
            *((_R_FILES / f"{file}.R").read_text("utf-8") for file in ("values", *files)),
            call,
            "})",
        ]
        return api.run_own(self._r, f"{self.name}: {what} ({_FORMAT})", "\n".join(code), inputs or {})


def _introspection() -> str:
    """R code for a function that finds the other values of a function's arguments."""
    from rtwin.diagnose import explain

    return f"{explain.introspection_code()}\narguments_of"


def _cases(table: pd.DataFrame, arguments: pd.DataFrame, values: Variables) -> list[Case]:
    given: dict[int, list[Any]] = {}
    for argument in arguments.itertuples(index=False):
        given.setdefault(argument.case, []).append(argument)
    cases: list[Case] = []
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    for row in rows:
        cases.append(_case(row, given.get(len(cases) + 1, []), values, cases))
    makers: dict[int, Case] = {}  # by the number of the list that each returned
    for at in sorted(range(len(cases)), key=lambda at: cases[at].number):
        taken = enumerate(one.value for one in given.get(at + 1, []))
        if found := {position: makers[value] for position, value in taken if value in makers}:
            cases[at] = replace(cases[at], makers=found)
        if (outcome := cases[at].outcome) and isinstance(outcome.value, dict | list) and not cases[at].change:
            makers.setdefault(rows[at]["value"], cases[at])
    return cases


def _case(row: Mapping[str, Any], arguments: list[Any], values: Variables, earlier: list[Case]) -> Case:
    number, reached = (row["number"], row["variation"]), frozenset((row["reached"] or "").split())
    about = row["name"], row["code"], row["place"], row["change"], number, row["size"], reached
    if row["reason"]:
        return Case(*about, reason=row["reason"])
    try:
        value = values[f"v{row['value']}"] if row["value"] else None
        named = [
            (one.name, earlier[one.maker - 1] if one.maker else values[f"v{one.value}"]) for one in arguments
        ]
    except RtwinError:
        return Case(*about, reason="it has a value that cannot cross to Python")
    if row["calls"] and isinstance(value, dict):
        value = copy.copy(value)
        value.update(dict.fromkeys(row["calls"].split("\n"), ROpaque("a call")))
    outcome = Outcome(value, row["error"], row["warning"])
    return Case(*about, None, named, outcome, bool(row["leaves_state"]), row["attributes"])
