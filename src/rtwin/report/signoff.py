"""What a person needs to sign off a pair or a package: its scope, and what was not proved."""

from collections.abc import Sequence
from typing import NamedTuple

from rtwin.report import headlines
from rtwin.report.results import ReportedResult
from rtwin.report.run import Run
from rtwin.report.sections import Section


class Facts(NamedTuple):
    """Each as lines of text."""

    data_sets: list[str]
    results: str
    excluded: list[str]
    not_compared: list[str]
    not_reached: list[str]


def sections_with_facts(run: Run) -> list[Section]:
    """Those of a pair or a package. An ordinary test states no scope."""
    return [
        section
        for section in run.sections
        for said in [section.overview]
        if said.r_commands or said.lines or said.unreached or said.never_missing
    ]


def facts_of(section: Section, run: Run) -> Facts:
    results = [result for result in run.by_section[section] if result.is_listed]
    excluded = (
        f"{one.check.name} ({one.check.excluded})" for one in results if one.check and one.check.excluded
    )
    return Facts(
        _data_sets(section),
        headlines.tally(results),
        list(dict.fromkeys(excluded)),
        _not_compared(results),
        _not_reached(section),
    )


def _data_sets(section: Section) -> list[str]:
    replaced: dict[str, dict[str, str]] = {}
    for case in section.cases:
        for overview in case.overviews if case.data_set or any(one.data for one in case.overviews) else ():
            replaced.setdefault(case.data_set, {}).update(overview.data)
    lines = []
    for name, folders in replaced.items():
        text = ", ".join(f"{other} in place of {usual}" for usual, other in folders.items())
        lines.append(f"{name} ({text})" if name and text else name or text)
    return lines


def _not_compared(results: Sequence[ReportedResult]) -> list[str]:
    """The fields that were left out of results that were compared."""
    fields: dict[tuple[str, str], dict[str, None]] = {}
    for result in results:
        if result.check and result.check.comparison is not None:
            for one in result.check.comparison.not_compared:
                fields.setdefault((result.check.name or result.name, one.reason), {})[one.field] = None
    return [f"{name}: {', '.join(names)} ({reason})" for (name, reason), names in fields.items()]


def _not_reached(section: Section) -> list[str]:
    lines = [
        f"{one.file}:{one.line} {one.what}" + (f": {one.code}" if one.code else "")
        for one in section.overview.unreached
    ]
    return lines + [
        f"{one.file} never had a missing value in {', '.join(one.columns)}"
        for one in section.overview.never_missing
    ]
