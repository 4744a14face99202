"""A run as plain data. Every output renders this one object, so none of them can reach another verdict."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rtwin.report.cases import FAULTS, Case, Description
from rtwin.report.provenance import Provenance
from rtwin.report.results import ReportedResult, results_of
from rtwin.report.sections import Section
from rtwin.results.exit_code import exit_code
from rtwin.results.journal import NextStep

FIRST_FAMILY = "Documented examples"
MOST_LISTED = 150  # results; five screens of them
MOST_NEXT_STEPS = 5  # a longer list no longer says what comes next


@dataclass(frozen=True)
class MergedReport:
    """One of the reports that a merge was made from."""

    folder: str
    environment: str
    provenance: Provenance


@dataclass(frozen=True)
class EnvironmentChange:
    """Something that is not the same in each environment of a merge."""

    name: str
    what: Literal["verdict", "answer", "version"]
    by_environment: Mapping[str, str]


@dataclass(frozen=True)
class Run:
    cases: tuple[Case, ...]
    mode: str = "live"
    confidential: bool = False
    problems: tuple[str, ...] = ()  # what kept the run as a whole from finishing
    left_out: int = 0  # tests not started because pytest was told to stop at a failure
    unused_recordings: tuple[str, ...] = ()
    deselected: tuple[str, ...] = ()  # tests that were collected, and left to another shard or run
    passed_over: tuple[str, ...] = ()  # tests that passed without using rtwin
    notices: tuple[str, ...] = ()
    merged_from: tuple[MergedReport, ...] = ()
    changes: tuple[EnvironmentChange, ...] = ()

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """Faults first, then by family and title. Tests with no family keep the order of their file."""
        grouped: dict[tuple[str, Description, str], list[Case]] = {}
        for case in sorted(
            self.cases, key=lambda one: ("" if one.repeat else one.path, one.position, one.id)
        ):
            place = case.path if case.description.title else case.function
            grouped.setdefault((place, case.description, case.environment), []).append(case)

        def rank(section: Section) -> tuple[int, bool, str, str]:
            fault = FAULTS.index(section.verdict) if section.verdict in FAULTS else len(FAULTS)
            title = section.title.casefold() if section.description.family else ""
            family = "" if section.cases[0].repeat else section.family
            return fault, family != FIRST_FAMILY, family, title

        return tuple(sorted((Section(tuple(cases)) for cases in grouped.values()), key=rank))

    @cached_property
    def by_section(self) -> dict[Section, list[ReportedResult]]:
        """With the checks that are not listed, since their test failed afterwards."""
        found: dict[Section, list[ReportedResult]] = {section: [] for section in self.sections}
        for result in self._all_results:
            found[result.section].append(result)
        return found

    @cached_property
    def _all_results(self) -> tuple[ReportedResult, ...]:
        return results_of(self.sections)

    @cached_property
    def results(self) -> tuple[ReportedResult, ...]:
        return tuple(result for result in self._all_results if result.is_listed)

    @cached_property
    def counts(self) -> Counter[str]:
        """How many results there are of each kind."""
        return Counter(result.kind for result in self.results)

    @cached_property
    def to_fix_first(self) -> frozenset[ReportedResult]:
        """Only on evidence: other results follow from these."""
        return frozenset(result for result in self.results if result.followers)

    @cached_property
    def next_steps(self) -> tuple[NextStep, ...]:
        """Those of each group from a command, and of the first test that has any."""
        cases = {id(result.case): result.case for result in self.results if result.case.next_steps}.values()
        first_test = [case for case in cases if not case.repeat][:1]
        chosen = [*first_test, *(case for case in cases if case.repeat)]
        return tuple(dict.fromkeys(step for case in chosen for step in case.next_steps))[:MOST_NEXT_STEPS]

    @property
    def is_listed_by_section(self) -> bool:
        """Whether there are too many results to read through, as in the catalogue."""
        return len(self.sections) > 1 and len(self.results) > MOST_LISTED

    @property
    def has_evidence(self) -> bool:
        return any(result.check and result.check.comparison is not None for result in self.results)

    @property
    def exit_code(self) -> int:
        outcomes = Counter(result.outcome for result in self.results)
        has_checks = any(case.checks for case in self.cases)  # if none has, no failure is a difference
        return exit_code(
            agree=outcomes["agrees"],
            differ=outcomes["differs"] if has_checks else 0,
            no_verdict=outcomes["no verdict"],
            errors=self.counts["broken"] + len(self.problems),
        )
