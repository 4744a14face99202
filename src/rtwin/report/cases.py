"""A test, or one group of a command's results, as plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from rtwin.report import evidence
from rtwin.results.journal import Check, Drift, Entry, NextStep, Overview, RCall

# The values of `verdict` in results.json, worst first.
Verdict = Literal["broken", "differs", "failed", "not_run", "known", "agrees", "expected", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FAULTS: tuple[Verdict, ...] = ("broken", "differs", "failed")

Ending = Literal["error", "failed", "skipped", "passed"]


def worst_of(verdicts: Iterable[Verdict]) -> Verdict:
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
    """One test, one file that could not be collected, or one `Group` from a command."""

    id: str
    description: Description = field(default=Description(), metadata={"json": "mark"})
    position: int = 0
    ending: Ending = "passed"  # of the test itself, whatever its checks say
    message: str = ""  # why it was skipped, or its traceback
    summary: str = ""  # the same in one line
    checks: tuple[Check, ...] = ()
    calls: tuple[RCall, ...] = field(default=(), metadata={"json": "r_calls"})
    figures: tuple[bytes, ...] = ()  # matplotlib's, as PNG
    python: tuple[Excerpt, ...] = ()
    hashes: Mapping[str, str] = field(default_factory=dict)  # SHA-256 of the Python files
    generated: Generated | None = None
    overviews: tuple[Overview, ...] = ()
    environment: str = ""  # in a merge of one suite's runs, which of them this is from, such as "R 4.2.2"
    data_set: str = ""
    repeat: str = ""  # the command that runs it again; empty for a test, whose id gives that
    part: str = ""  # in a merge, the folder of the report that it is from

    @classmethod
    def of(cls, id: str, entries: Sequence[Entry], reported: bool = True) -> "Case":
        """Unless it will be `reported`, its differing rows are not kept."""
        detach = evidence.kept if reported else evidence.dropped
        return cls(
            id,
            checks=tuple(detach(entry) for entry in entries if isinstance(entry, Check)),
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
    def parameters(self) -> str:
        return self.name.partition("[")[2].removesuffix("]")

    @property
    def function(self) -> str:
        """The test's id without its parameters."""
        path, colons, name = self.id.partition("::")
        return path + colons + name.partition("[")[0]

    @cached_property
    def verdict(self) -> Verdict:
        counted = [check for check in self.checks if not check.excluded] or self.checks
        found = [verdict_of(check) for check in counted]
        if any(check.no_verdict for check in self.checks):  # which is why the test failed
            return worst_of(found)
        endings: dict[Ending, Verdict] = {"error": "broken", "failed": "failed", "skipped": "not_run"}
        return worst_of([*found, endings[self.ending]] if self.ending in endings else found)

    @property
    def kind(self) -> str:
        """Its key in `KINDS`: its verdict, or the reason behind that."""
        worst = [check for check in self.checks if verdict_of(check) == self.verdict]
        if not worst or not all(check.no_verdict or check.excluded for check in worst):
            return self.verdict
        if "differs" in map(verdict_of, self.checks):  # as for the exit code
            return "differs"
        return worst[0].no_verdict or "excluded"

    @property
    def next_steps(self) -> list[NextStep]:
        return [step for overview in self.overviews for step in overview.next_steps]

    @property
    def versions(self) -> dict[str, str]:
        """Of R and its packages."""
        return {name: version for call in self.calls for name, version in call.versions.items()}

    @property
    def drifts(self) -> list[tuple[str | None, Drift]]:
        """Each change in R's answer since its recording, with the name of the check that it affects."""
        affected = [(check.name, check.drift) for check in self.checks if check.drift]
        return affected if self.checks else [(None, call.drift) for call in self.calls if call.drift]
