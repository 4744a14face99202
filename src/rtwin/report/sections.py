"""A section: the cases that share one page of the report. results.json lists them as `comparisons`."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, get_args

from rtwin.report.cases import Case, Description, Verdict, verdict_of, worst_of
from rtwin.results.comparison import Agreement, Comparison
from rtwin.results.journal import Check, Listing, Overview, RCall


@dataclass(frozen=True, eq=False)
class Section:
    """The tests of a file that share a description; or a pair, with all its data sets."""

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
        counted = [case for case in self.cases if case.kind != "excluded"] or self.cases
        return worst_of(case.verdict for case in counted)

    @cached_property
    def kind(self) -> str:
        """That of its worst case."""
        return next(case.kind for case in self.cases if case.verdict == self.verdict)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return tuple(check for case in self.cases for check in case.checks)

    @cached_property
    def calls(self) -> tuple[RCall, ...]:
        return tuple(call for case in self.cases for call in case.calls)

    @cached_property
    def overview(self) -> Overview:
        """All its overviews as one, with nothing said twice."""
        overviews = [overview for case in self.cases for overview in case.overviews]
        joined: dict[str, Any] = {}
        for field in fields(Overview):
            values = [getattr(overview, field.name) for overview in overviews]
            if isinstance(getattr(Overview(), field.name), tuple):
                joined[field.name] = tuple({_identity(one): one for some in values for one in some}.values())
            else:
                joined[field.name] = {name: value for some in values for name, value in some.items()}
        return Overview(**joined)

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
        """The weakest kind of agreement among the checks, if they all agree."""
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


def _identity(fact: object) -> object:
    return fact.path if isinstance(fact, Listing) else fact
