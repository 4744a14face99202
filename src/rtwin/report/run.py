"""A run as plain data. Every output renders this one object, so none of them can reach another verdict."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from rtwin.report.cases import FAULTS, Case, Description, Pair, Verdict, verdict_of
from rtwin.report.provenance import Provenance
from rtwin.report.results import Result, results_of
from rtwin.results.exit_code import exit_code
from rtwin.results.journal import NoVerdictReason

FIRST_FAMILY = "Documented examples"
MOST_LISTED = 150  # results; five screens of them


@dataclass(frozen=True)
class Part:
    """One of the reports that a merge was made from."""

    folder: str
    environment: str
    provenance: Provenance


@dataclass(frozen=True)
class Change:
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
    passed_over: tuple[str, ...] = ()  # tests that ran, but have no place in the report
    notices: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    changes: tuple[Change, ...] = ()

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """Faults first, then by family and title. Tests with no family keep the order of their file."""
        grouped: dict[tuple[str, Description, str], list[Case]] = {}
        for case in sorted(self.cases, key=lambda case: (case.path, case.position, case.id)):
            place = case.path if case.description.title else case.function
            grouped.setdefault((place, case.description, case.environment), []).append(case)

        def rank(pair: Pair) -> tuple[int, bool, str, str]:
            fault = FAULTS.index(pair.verdict) if pair.verdict in FAULTS else len(FAULTS)
            title = pair.title.casefold() if pair.description.family else ""
            return fault, pair.family != FIRST_FAMILY, pair.family, title

        return tuple(sorted((Pair(tuple(cases)) for cases in grouped.values()), key=rank))

    @cached_property
    def results(self) -> tuple[Result, ...]:
        """Every check, and every test that no check explains. The first to mend comes first."""
        return results_of(self.pairs)

    @cached_property
    def results_by_pair(self) -> dict[int, list[Result]]:
        """By the `id` of each comparison."""
        found: dict[int, list[Result]] = {id(pair): [] for pair in self.pairs}
        for result in self.results:
            found[id(result.pair)].append(result)
        return found

    @cached_property
    def pair_counts(self) -> Counter[Verdict]:
        return Counter(pair.verdict for pair in self.pairs)

    @cached_property
    def test_counts(self) -> Counter[Verdict]:
        return Counter(case.verdict for case in self.cases)

    @cached_property
    def check_counts(self) -> Counter[Verdict]:
        return Counter(verdict_of(check) for case in self.cases for check in case.checks)

    @property
    def is_listed_by_comparison(self) -> bool:
        """Whether there are too many results to read through, as in the catalogue."""
        return len(self.pairs) > 1 and len(self.results) > MOST_LISTED

    @property
    def has_evidence(self) -> bool:
        finished = (case for case in self.cases if case.ending != "skipped" or case.verdict in FAULTS)
        return any(check.comparison is not None for case in finished for check in case.checks)

    @property
    def exit_code(self) -> int:
        """0 agree, 1 differ, 2 could not run or compare."""
        kinds = Counter(result.kind for result in self.results)
        return exit_code(
            agree=int(self.has_evidence),
            differ=kinds["differs"] + kinds["failed"],
            no_verdict=sum(kinds[reason] for reason in get_args(NoVerdictReason)),
            errors=kinds["broken"] + len(self.problems),
        )
