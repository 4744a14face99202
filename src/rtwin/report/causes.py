"""Why a result has its verdict, in a line or a few."""

from dataclasses import replace

from rtwin.report import formats
from rtwin.report.headlines import first_few
from rtwin.report.kinds import KINDS
from rtwin.report.results import ReportedResult
from rtwin.results.comparison import Comparison, Difference, Hint
from rtwin.results.describe import BARE, PROVED, WHOLE, sentence
from rtwin.results.journal import Check, SourceLine

MOST_LINES = 3  # that describe a field; the other fields are only named


def cause(result: ReportedResult, *, hints: bool = True) -> str:
    return "; ".join(cause_lines(result, hints=hints))


def cause_lines(result: ReportedResult, *, hints: bool = True) -> list[str]:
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
    if source := result.source:
        name = source.short_name if source.section is result.section else source.name
        link = (
            f"same first difference as {name}"
            if result.shares_cause
            else f"follows from {name}, {result.evidence}"
        )
        return [link, *(map(str, _proved(check.comparison)) if hints else ())]
    lines = _differences(check.comparison, hints)
    if check.failing_calls:
        lines[0] = f"{check.comparison.scope}: {lines[0]}"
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


def is_whole(found: Difference, comparison: Comparison) -> bool:
    """Whether it is about the value as a whole, which has no field's name to show."""
    return found.field == WHOLE or (
        found.field == BARE and all(q.field == BARE for q in comparison.quantities)
    )


def _sentence(found: Difference, comparison: Comparison) -> str:
    return sentence(replace(found, field=BARE) if is_whole(found, comparison) else found)


def _proved(comparison: Comparison | None) -> list[Hint]:
    return [] if comparison is None else [hint for hint in comparison.hints if hint.cause == PROVED][:1]


def _differences(comparison: Comparison, hints: bool) -> list[str]:
    """Fields with a likely cause come first. The others share a line if they differ in the same way."""
    with_causes = _with_causes(comparison) if hints else {}
    alike: dict[str, list[Difference]] = {}
    for found in comparison.differences:
        if found.field not in with_causes:
            alike.setdefault(found.summary, []).append(found)
    lines = list(with_causes.values())
    groups = list(alike.items())
    for summary, found_alike in groups[: MOST_LINES - len(lines)]:
        fields = list(dict.fromkeys(one.field for one in found_alike))
        lines.append(
            f"{first_few(fields)}: {summary}" if len(fields) > 1 else _sentence(found_alike[0], comparison)
        )
    if others := [one.field for _, some in groups[MOST_LINES - len(with_causes) :] for one in some]:
        lines.append(f"also {first_few(list(dict.fromkeys(others)))}")
    return lines


def _with_causes(comparison: Comparison) -> dict[str, str]:
    """A line for each field that has a likely cause. A cause is given once."""
    lines: dict[str, str] = {}
    said = set()
    for found in sorted(comparison.differences, key=lambda one: all(h.cause != PROVED for h in one.hints)):
        hints = [hint for hint in found.hints if hint.cause != "rows"]  # `sentence` names the rows
        best = min(hints, key=lambda hint: (hint.cause != PROVED, not hint.text), default=None)
        if best and (text := best.text or best.detail) and text not in said and len(lines) < MOST_LINES:
            said.add(text)
            lines.setdefault(found.field, " ".join(f"{_sentence(found, comparison)} ({text})".split()))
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
        text += f"; not compared: {first_few(skipped, MOST_LINES)}"
    return text
