"""Tests as plain data, gathered into comparisons, and what each came to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from rtwin.report import evidence
from rtwin.results.comparison import Agreement, Comparison
from rtwin.results.journal import Check, Drift, Entry, Overview, RCall

# A comparison takes the first of these that any of its tests has.
Verdict = Literal["broken", "differs", "failed", "not_run", "known", "agrees", "expected", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FAULTS: tuple[Verdict, ...] = ("broken", "differs", "failed")

Ending = Literal["error", "failed", "skipped", "passed"]


def first_of(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index, default="unchecked")


def verdict_of(check: Check) -> Verdict:
    if check.excluded or check.no_verdict == "no case":
        return "not_run"
    if check.no_verdict == "not ported":
        return "failed"
    if check.comparison is None:
        return "broken"
    if check.reason is not None:
        return "expected" if check.passed else "failed"
    if not check.passed:
        return "differs"
    return "known" if check.comparison.known else "agrees"


@dataclass(frozen=True)
class Description:
    """What `@pytest.mark.rtwin` says of a test."""

    title: str = ""
    family: str = ""
    r_call: str = ""
    python_call: str = ""
    trap: str = ""


@dataclass(frozen=True, order=True)
class Excerpt:
    """One top-level statement of Python that a test uses."""

    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Generated:
    """How a test on generated inputs went."""

    passed: int  # examples that passed
    failing_input: str | None = None  # the smallest, as code


@dataclass(frozen=True)
class Case:
    """One test, or one file that could not be collected."""

    id: str
    description: Description = Description()
    position: int = 0
    ending: Ending = "passed"  # of the test itself, whatever its checks say
    message: str = ""  # why it was skipped, or its traceback
    checks: tuple[Check, ...] = ()
    calls: tuple[RCall, ...] = ()
    figures: tuple[bytes, ...] = ()  # matplotlib's, as PNG
    python: tuple[Excerpt, ...] = ()
    hashes: Mapping[str, str] = field(default_factory=dict)  # SHA-256 of the Python files
    generated: Generated | None = None
    overviews: tuple[Overview, ...] = ()
    environment: str = ""  # in a merge of one suite's runs, which of them this is from, such as "R 4.2.2"

    @classmethod
    def of(cls, id: str, entries: Sequence[Entry], reported: bool = True) -> "Case":
        """Unless it will be `reported`, its differing rows are not kept."""
        settle = evidence.kept if reported else evidence.dropped
        return cls(
            id,
            checks=tuple(settle(entry) for entry in entries if isinstance(entry, Check)),
            calls=tuple(entry for entry in entries if isinstance(entry, RCall)),
            overviews=tuple(entry for entry in entries if isinstance(entry, Overview)),
        )

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return self.id.partition("::")[2] or self.id

    @property
    def function(self) -> str:
        """The test's id without its parameters."""
        path, colons, name = self.id.partition("::")
        return path + colons + name.partition("[")[0]

    @cached_property
    def verdict(self) -> Verdict:
        found = [verdict_of(check) for check in self.checks]
        endings: dict[Ending, Verdict] = {"error": "broken", "failed": "failed", "skipped": "not_run"}
        return first_of([*found, endings[self.ending]] if self.ending in endings else found)

    @property
    def versions(self) -> dict[str, str]:
        """Of R and its packages."""
        return {name: version for call in self.calls for name, version in call.versions.items()}

    @property
    def drifts(self) -> list[tuple[str | None, Drift]]:
        """Each change in R's answer since its recording, with the name of the check that minds it."""
        minded = [(check.name, check.drift) for check in self.checks if check.drift]
        return minded if self.checks else [(None, call.drift) for call in self.calls if call.drift]


@dataclass(frozen=True)
class Pair:
    """A comparison: the tests of a file that share a description."""

    cases: tuple[Case, ...]

    @property
    def description(self) -> Description:
        return self.cases[0].description

    @property
    def path(self) -> str:
        return self.cases[0].path

    @property
    def title(self) -> str:
        title = self.description.title or self.cases[0].function.partition("::")[2] or self.path
        return f"{title} ({self.cases[0].environment})" if self.cases[0].environment else title

    @property
    def family(self) -> str:
        return self.description.family or self.path

    @cached_property
    def verdict(self) -> Verdict:
        return first_of(case.verdict for case in self.cases)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return tuple(check for case in self.cases for check in case.checks)

    @cached_property
    def calls(self) -> tuple[RCall, ...]:
        return tuple(call for case in self.cases for call in case.calls)

    @cached_property
    def ports(self) -> tuple[Comparison, ...]:
        """The comparisons that were meant to agree."""
        return tuple(c.comparison for c in self.checks if c.comparison is not None and c.reason is None)

    @cached_property
    def ports_to_avoid(self) -> tuple[Comparison, ...]:
        """The comparisons that were meant to differ, and did."""
        return tuple(
            c.comparison for c in self.checks if c.comparison is not None and verdict_of(c) == "expected"
        )

    @cached_property
    def agreement(self) -> Agreement | None:
        """The weakest kind of agreement among the checks, if the comparison agrees."""
        if self.verdict not in ("agrees", "known"):
            return None
        return max((port.agreement for port in self.ports), key=get_args(Agreement).index)

    @cached_property
    def digits(self) -> float | None:
        """Digits of agreement in the worst value; None where a figure would claim more than the verdict."""
        if self.verdict not in ("agrees", "known", "differs") or self.agreement == "statistical":
            return None
        if self.verdict == "differs" and not any(q.differing for port in self.ports for q in port.quantities):
            return None
        found = [port.digits for port in self.ports if port.agrees == (self.verdict != "differs")]
        if self.verdict == "differs" and None in found:  # rows or names differ, which no digits describe
            return None
        return min((digits for digits in found if digits is not None), default=None)
