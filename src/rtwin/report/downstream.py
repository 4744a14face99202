"""Finds the results whose difference follows from another's. The order of the checks plays no part.

A result follows from another if a trace says so, if R's script computes it from the other, or if the other
holds all the values that differ in it. Evidence that points both ways is no evidence.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from rtwin.report import lineage
from rtwin.results.describe import BARE, WHOLE

if TYPE_CHECKING:
    from rtwin.report.results import ReportedResult

MOST_LINKED = 200  # results that differ in one file; every two of them are tried, so more would be slow
MOST_ROWS = 200_000  # past this, sets of a result's cells would cost more than the rest of the report


def link(results: Sequence["ReportedResult"]) -> None:
    """Set `source`, `evidence` and `followers`. A source has no source of its own."""
    parents: dict[ReportedResult, dict[ReportedResult, str]] = {}
    for source, follower, evidence in (*_traced(results), *_inferred(results)):
        parents.setdefault(follower, {}).setdefault(source, evidence)
    roots = {follower: _roots(follower, parents) for follower in parents}
    explained = [root for found in roots.values() for root in found]
    for follower, found in roots.items():
        if found:
            follower.source = min(found, key=lambda root: (-explained.count(root), root.name))
            direct = parents[follower]
            follower.evidence = direct.get(follower.source) or min(direct.values())
            follower.source.followers += 1


def variable_of(result: "ReportedResult") -> tuple[str, str] | None:
    """An R script of the result's test, and its variable after which the check or the test is named."""
    case = result.case
    names = [result.check.name] if result.check and result.check.name else []
    if len(case.checks) == 1:
        names += [case.parameters, case.name.removeprefix("test_")]
    for name in names:
        for call in case.calls:
            if call.kind == "script" and any(one.target == name for one in lineage.assignments(call.code)):
                return call.code, name
    return None


def _roots(
    result: "ReportedResult", parents: "dict[ReportedResult, dict[ReportedResult, str]]"
) -> "set[ReportedResult]":
    found, waiting = {result}, [result]
    while waiting:
        new = parents.get(waiting.pop(), {}).keys() - found
        found |= new
        waiting += new
    return found - parents.keys()


def _traced(results: Sequence["ReportedResult"]) -> Iterator[tuple["ReportedResult", "ReportedResult", str]]:
    faults = [result for result in results if result.check and result.is_fault]
    named = {(one.case.path, one.case.data_set, one.check.name): one for one in faults[::-1] if one.check}
    for result in faults:
        name = result.check and result.check.downstream_of
        source = name and named.get((result.case.path, result.case.data_set, name))
        if source and source is not result and source.case.environment == result.case.environment:
            yield source, result, ""


def _inferred(
    results: Sequence["ReportedResult"],
) -> Iterator[tuple["ReportedResult", "ReportedResult", str]]:
    by_file: dict[tuple[str, str, str], list[_Difference]] = {}
    traced = {id(result.case) for result in results if result.check and result.check.trace}
    for result in results:
        if result.verdict == "differs" and id(result.case) not in traced:
            case = result.case
            by_file.setdefault((case.environment, case.path, case.data_set), []).append(_Difference(result))
    for found in by_file.values():
        for source in found if len(found) <= MOST_LINKED else ():
            for other in found:
                if other is not source and (evidence := _evidence(source, other)):
                    yield source.result, other.result, evidence


def _evidence(source: "_Difference", other: "_Difference") -> str:
    if source.variable and other.variable and source.variable[0] == other.variable[0]:
        effect = source.affected.get(other.variable[1])
        has_only_those = bool(other.columns and source.columns and other.columns <= source.columns)
        if effect == "anything" or (effect == "columns" and has_only_those):
            return "which R uses to compute it"
        return ""
    if other.length >= source.length or not source.cells:
        return ""
    if other.cells and other.columns and other.cells <= source.cells:
        return "a larger table in which the same values differ"
    if other.lone_keys and all(not source.values.isdisjoint(key) for key in other.lone_keys):
        return "whose wrong values are the groups that it lacks or gains"
    return ""


class _Difference:
    """What differs in one result."""

    def __init__(self, result: "ReportedResult") -> None:
        assert result.check
        assert result.check.comparison is not None
        self.result, self._check, self._comparison = result, result.check, result.check.comparison
        self.variable = variable_of(result)
        self.length = max((quantity.cells for quantity in self._comparison.quantities), default=0)
        differences = self._comparison.differences
        in_columns = all(
            one.kind in ("values", "missing") and one.field not in (BARE, WHOLE) for one in differences
        )
        self.columns = {one.field for one in differences} if in_columns else None  # None: more differs
        only_rows = all(one.kind in ("rows", "keys") for one in differences)
        self.lone_keys = result.check.lone_keys if only_rows else ()

    @cached_property
    def affected(self) -> dict[str, lineage.Effect]:
        assert self.variable
        columns = {quantity.field for quantity in self._comparison.quantities}
        return lineage.affected(*self.variable, columns, self.columns)

    @cached_property
    def cells(self) -> frozenset[tuple[str, str, str]]:
        """Each column with two values that differ in it, whatever their row."""
        rows = self._check.rows
        if rows is None or len(rows) > MOST_ROWS:
            return frozenset()
        columns = (
            rows[name].to_numpy(dtype=object, na_value="").tolist() for name in ("field", "r", "python")
        )
        return frozenset((name, str(r), str(python)) for name, r, python in zip(*columns, strict=True))

    @cached_property
    def values(self) -> frozenset[tuple[str, str]]:
        return frozenset((name, value) for name, *values in self.cells for value in values)
