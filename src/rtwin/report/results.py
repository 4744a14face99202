"""A run's results, in the order in which to mend them: its checks, and tests that no check explains."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rtwin.report import evidence
from rtwin.report.cases import FAULTS, Case, Pair, Verdict, verdict_of
from rtwin.report.downstream import Footprint, link
from rtwin.report.evidence import Evidenced

MOST_SOURCES = 50  # in one file. Each later result is tried against each of them
_OTHERS = ("not_run", "unchecked", "known", "agrees", "expected")  # after the faults


@dataclass(frozen=True, eq=False)
class Result:
    pair: Pair
    case: Case
    check: Evidenced | None
    number: int  # of the check within its test, from 1; or 0
    verdict: Verdict
    name: str  # unique in the run
    own_name: str  # within its comparison
    anchor: str
    source: "Result | None" = None  # the result from which this one's difference follows
    evidence: str = ""  # for that, unless the check itself said so

    @property
    def kind(self) -> str:
        """Its key in `KINDS`."""
        if self.check and self.check.excluded:
            return "excluded"
        return (self.check and self.check.no_verdict) or self.verdict


class Anchors:
    """Names that stay the same from run to run, so that a link lasts."""

    def __init__(self, *taken: str) -> None:
        self._taken = Counter(taken)

    def of(self, text: str) -> str:
        name = "-".join(re.findall("[a-z0-9]+", text.lower()))[:80] or "comparison"
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}--{self._taken[name]}"


def anchors_of(pairs: Sequence[Pair]) -> list[str]:
    anchors = Anchors("index", "changes", "source", "run")
    return [anchors.of(pair.title) for pair in pairs]


def results_of(pairs: Sequence[Pair]) -> tuple[Result, ...]:
    found, names = [], Counter[str]()
    for pair, home in zip(pairs, anchors_of(pairs), strict=True):
        anchors = Anchors("code", "trail")
        parts = list(_parts(pair))
        for case, number, verdict, own in parts:
            name = own if len(pairs) == 1 and len(parts) > 1 else _joined(pair.title, own)
            names[name] += 1
            name += f" ({names[name]})" * (names[name] > 1)
            anchor = f"{home}.{anchors.of(own or 'result')}"
            check = evidence.kept(case.checks[number - 1]) if number else None
            found.append(Result(pair, case, check, number, verdict, name, own or pair.title, anchor))
    faults = [result for result in found if result.verdict in FAULTS]
    others = [result for result in found if result.verdict not in FAULTS]
    faults.sort(key=lambda result: (result.case.environment, result.case.path, result.case.position))
    others.sort(key=lambda result: _OTHERS.index(result.verdict))
    return (*_in_order_to_mend(list(_linked(faults))), *others)


def _parts(pair: Pair) -> Iterator[tuple[Case, int, Verdict, str]]:
    one_function = len({case.function for case in pair.cases}) == 1
    for case in pair.cases:
        parameters = case.name.partition("[")[2].removesuffix("]")
        test = "" if len(pair.cases) == 1 else parameters if one_function and parameters else case.name
        if case.verdict not in map(verdict_of, case.checks):
            yield case, 0, case.verdict, test or "the test itself" * bool(case.checks)
        for number, check in enumerate(case.checks, 1):
            name = check.name or f"check {number}" * (len(case.checks) > 1)
            yield case, number, verdict_of(check), name if test in name.split() else _joined(test, name)


def _joined(outer: str, inner: str) -> str:
    """Both names, unless the inner one adds no word."""
    if set(inner.split()) <= {*outer.split(), "and"}:
        return outer or inner
    return f"{outer}: {inner}" if outer else inner


def _linked(faults: list[Result]) -> Iterator[Result]:
    """Each, with its source if it has one. A source has none of its own."""
    named: dict[tuple[int, str | None], Result] = {}
    sources: dict[tuple[str, str], list[tuple[Result, Footprint]]] = {}
    for result in faults:
        if result.check and not result.check.downstream_of:
            named.setdefault((id(result.case), result.check.name), result)
    for result in faults:
        check = result.check
        if check and check.downstream_of:
            result = replace(result, source=named.get((id(result.case), check.downstream_of)))
        elif check and result.verdict == "differs" and check.rows is not None:
            earlier, own = (
                sources.setdefault((result.case.environment, result.case.path), []),
                Footprint(check),
            )
            links = ((root, link(footprint, own)) for root, footprint in earlier[:MOST_SOURCES])
            source, why = next(((root, why) for root, why in links if why), (None, ""))
            if source:
                result = replace(result, source=source, evidence=why)
            else:
                earlier.append((result, own))
        yield result


def _in_order_to_mend(faults: list[Result]) -> list[Result]:
    """Each source before all that follows from it. The one that accounts for the most leads."""
    anchors = {result.anchor for result in faults if not result.source}
    followers: dict[str, list[Result]] = {}
    sources = []
    for result in faults:
        if result.source and result.source.anchor in anchors:
            followers.setdefault(result.source.anchor, []).append(result)
        else:
            sources.append(result)
    sources.sort(key=lambda result: (result.kind == "not ported", -len(followers.get(result.anchor, ()))))
    return [result for source in sources for result in (source, *followers.get(source.anchor, ()))]
