"""Why a result has its verdict, in a line or a few."""

from rtwin.report import formats
from rtwin.report.headlines import first_few
from rtwin.report.kinds import KINDS
from rtwin.report.results import Result
from rtwin.results.comparison import Comparison, Difference
from rtwin.results.describe import PROVED, sentence
from rtwin.results.journal import Check, SourceLine

MOST_FIELDS = 3  # that a cause describes; it only names the others


def cause(result: Result, *, hints: bool = True) -> str:
    return "; ".join(cause_lines(result, hints=hints))


def cause_lines(result: Result, *, hints: bool = True) -> list[str]:
    """A line for each finding. Without `hints`, they say only what differs."""
    check = result.check
    if check is None:
        return ["The test made no check." if result.verdict == "unchecked" else result.case.summary]
    if check.comparison is None:
        text = check.excluded or check.error or next(iter(check.notes), KINDS[result.kind].meaning)
        return [text.partition("\n")[0]]
    if result.verdict == "failed":
        return [unexpected_agreement(check)]
    if result.verdict != "differs":
        return [check.reason or _extent(check.comparison)]
    if result.source:
        same_page = result.source.section is result.section
        return [
            f"follows from {result.source.short_name if same_page else result.source.name}: {result.evidence}"
        ]
    lines = _differences(check.comparison, hints)
    if check.failing_calls:
        lines = [check.comparison.scope, *lines] if hints else [check.comparison.scope]
    if check.trace and check.trace.candidates:
        places = " and ".join(place(line) for line in check.trace.candidates[0] if line)
        proved = [str(hint) for hint in _proved(check.trace.comparison) if hints]
        lines = [f"first difference at {places}", *proved, *lines]
    return lines


def unexpected_agreement(check: Check) -> str:
    return f"Expected a difference ({check.reason}), but R and Python agree"


def place(line: SourceLine) -> str:
    return (
        f"{line.file}:{line.line}"
        if line.cell is None
        else f"{line.file}, cell {line.cell}, line {line.line}"
    )


def _proved(comparison: Comparison | None) -> list[object]:
    return [] if comparison is None else [hint for hint in comparison.hints if hint.cause == PROVED][:1]


def _differences(comparison: Comparison, hints: bool) -> list[str]:
    """One line for each field. Those with a likely cause come first, and a cause is given once."""
    by_field: dict[str, Difference] = {}
    for found in sorted(comparison.differences, key=lambda one: not one.hints):
        by_field.setdefault(found.field, found)
    lines, said = [], set()
    for found in list(by_field.values())[:MOST_FIELDS]:
        line: str = sentence(found)
        best = min(
            (hint for hint in found.hints if hint.cause != "rows"),
            key=lambda hint: (hint.cause != PROVED, not hint.text),
            default=None,
        )
        if hints and best and (text := best.text or best.detail) and text not in said:
            said.add(text)
            line = f"{line} ({text})"
        lines.append(" ".join(line.split()))
    if others := list(by_field)[MOST_FIELDS:]:
        lines.append(f"also {first_few(others)}")
    return lines


def _extent(comparison: Comparison) -> str:
    """How far an agreement goes."""
    if comparison.known:
        return first_few([f"{one.field}: {one.reason} ({formats.bound(one)})" for one in comparison.known], 1)
    how = formats.AGREEMENTS[comparison.agreement or "tolerance"].lower()
    if comparison.agreement == "tolerance" and comparison.digits is not None:
        how = f"to {formats.digits(comparison.digits)} digits"
    text = f"{comparison.scope}, {how}"
    if skipped := list(dict.fromkeys(one.field for one in comparison.not_compared)):
        text += f"; not compared: {first_few(skipped, MOST_FIELDS)}"
    return text
