"""A run's results, each with a name and a link, in the order in which to fix them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rtwin.report import downstream, evidence
from rtwin.report.cases import Case, Verdict, verdict_of
from rtwin.report.evidence import ReportedCheck
from rtwin.report.kinds import KINDS, Outcome
from rtwin.report.sections import Section

# Errors, differences and failures share the first rank. The other kinds follow in this order.
_LATER_KINDS = (
    *("no partner", "not understood", "not ported", "no case"),
    *("not_run", "unchecked", "known", "agrees", "expected", "excluded"),
)
_RANKS = {kind: rank for rank, kind in enumerate(_LATER_KINDS, 1)}


@dataclass(eq=False)
class ReportedResult:
    """A check; or a test whose ending none of its checks explains."""

    section: Section
    case: Case
    check: ReportedCheck | None
    number: int  # of the check within its test, from 1; or 0
    verdict: Verdict
    name: str  # unique in the run
    short_name: str  # within its section
    anchor: str
    is_listed: bool = True  # False for a check that passed in a test that then failed or was skipped
    source: "ReportedResult | None" = None  # the result from which this one's difference follows
    evidence: str = ""  # for that, as a clause after the source's name
    followers: int = 0  # how many results have this one as their source

    @property
    def kind(self) -> str:
        """Its key in `KINDS`."""
        if self.check and self.check.excluded:
            return "excluded"
        return (self.check and self.check.no_verdict) or self.verdict

    @property
    def outcome(self) -> Outcome:
        return KINDS[self.kind].outcome

    @property
    def shares_cause(self) -> bool:
        """Whether a trace leads from it and its source to one statement. Neither need cause the other."""
        return bool(self.source and self.check and self.check.downstream_of)

    @property
    def is_fault(self) -> bool:
        return self.outcome in ("differs", "no verdict")


class Anchors:
    """Names for links. They stay the same from run to run."""

    def __init__(self, *taken: str) -> None:
        self._taken = Counter(taken)

    def of(self, text: str) -> str:
        name = "-".join(re.findall("[a-z0-9]+", text.lower()))[:80] or "comparison"
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}--{self._taken[name]}"


def anchors_of(sections: Sequence[Section]) -> list[str]:
    anchors = Anchors("index", "changes", "source", "run")
    return [anchors.of(section.title) for section in sections]


def results_of(sections: Sequence[Section]) -> tuple[ReportedResult, ...]:
    """Faults come first, each followed by those that follow from it. The one that explains most leads."""
    results = list(_named(sections))
    downstream.link(results)
    sources = [result for result in results if not result.source]
    followers: dict[ReportedResult, list[ReportedResult]] = {}
    for result in results:
        if result.source:
            followers.setdefault(result.source, []).append(result)

    def rank(result: ReportedResult) -> tuple[int, int, bool, tuple[str, str, int]]:
        case = result.case
        place = (
            (case.environment, "" if case.repeat else case.path, case.position)
            if result.is_fault
            else ("", "", 0)
        )
        return _RANKS.get(result.kind, 0), -result.followers, not (result.check and result.check.trace), place

    return tuple(one for source in sorted(sources, key=rank) for one in (source, *followers.get(source, ())))


def _named(sections: Sequence[Section]) -> Iterator[ReportedResult]:
    names = Counter[str]()
    for section, page in zip(sections, anchors_of(sections), strict=True):
        anchors = Anchors("code", "trail", "source")
        parts = list(_parts(section))
        for case, number, verdict, short_name, is_listed in parts:
            stands_alone = len(sections) == 1 and short_name and (len(parts) > 1 or case.repeat)
            name = short_name if stands_alone else _joined(section.title, short_name)
            names[name] += 1
            if names[name] > 1:
                name = f"{name} ({names[name]})"
            anchor = f"{page}.{anchors.of(short_name or 'result')}"
            check = evidence.kept(case.checks[number - 1]) if number else None
            yield ReportedResult(
                section, case, check, number, verdict, name, short_name or section.title, anchor, is_listed
            )


def _parts(section: Section) -> Iterator[tuple[Case, int, Verdict, str, bool]]:
    one_function = len({case.function for case in section.cases}) == 1
    for case in section.cases:
        test = case.data_set
        if len(section.cases) > 1 and not test:
            test = case.parameters if one_function and case.parameters else case.name
        verdicts = list(map(verdict_of, case.checks))
        is_explained = case.verdict in verdicts
        if not is_explained:
            yield case, 0, case.verdict, test, True
        for number, (check, verdict) in enumerate(zip(case.checks, verdicts, strict=True), 1):
            name = check.name or ""
            if not name and (len(case.checks) > 1 or not is_explained):
                name = "error" if case.repeat else f"check {number}"
            name = name if test in name.split() else _joined(test, name)
            yield case, number, verdict, name, is_explained or not check.passed


def _joined(outer: str, inner: str) -> str:
    """Both names, unless the inner one adds no word."""
    if set(inner.split()) <= {*outer.split(), "and"}:
        return outer or inner
    return f"{outer}: {inner}" if outer else inner
