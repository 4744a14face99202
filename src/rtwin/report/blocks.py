"""The details of one result as text, for the terminal, pytest's failures and summary.md."""

import textwrap
from collections.abc import Iterator

from rtwin.report.causes import place, unexpected_agreement
from rtwin.report.kinds import KINDS
from rtwin.results.describe import describe
from rtwin.results.journal import Check, FailingCall, Trace

MOST_OTHER_CALLS = 4  # the report and results.json have them all


def block(check: Check, *, flags: bool = False) -> str:
    """With `flags`, proposals are written for the command line."""
    lines = []
    if check.comparison is None:
        lines.append(check.error or check.excluded or KINDS[check.no_verdict or "broken"].meaning)
    elif check.reason is not None and check.comparison.agrees:
        lines.append(unexpected_agreement(check))
    else:
        lines.append(describe(check.comparison, flags=flags))
    details: list[str] = [proposal.sentence(flags=flags) for proposal in check.proposals]
    details += [*_calls(check.failing_calls), *_trace(check.trace, flags), *check.notes]
    return "\n".join([*lines, *(indented(text) for text in details)])


def named_block(check: Check) -> str:
    return f"{check.name}\n{block(check)}" if check.name else block(check)


def indented(text: str) -> str:
    return textwrap.indent(text, "  ")


def _trace(trace: Trace | None, flags: bool) -> Iterator[str]:
    if trace is None:
        return
    for rank, candidate in enumerate(trace.candidates):
        yield "If that is not the place, look at:" if rank else "The first difference is at:"
        width = max((len(place(line)) for line in candidate if line), default=0)
        for language, line in zip(("R", "Python"), candidate, strict=True):
            where = f"{place(line):<{width}}  {line.code}" if line else "(no such step)"
            yield f"  {language:<6}  {where}".rstrip()
        if not rank and trace.comparison is not None:
            yield indented(describe(trace.comparison, flags=flags))


def _calls(calls: tuple[FailingCall, ...]) -> Iterator[str]:
    """The first in full. It may hide another fault, so each other kind of difference gets an entry."""
    if not calls:
        return
    first = calls[0]
    yield f"The smallest failing call, {first.origin}" + (":" if first.r_code else ".")
    yield from _both_sides(first)
    if first.traceback:
        yield indented(first.traceback.rstrip())
    if first.test:
        yield "A test to paste:"
        yield indented(indented(first.test.rstrip()))
    by_summary = {call.summary: call for call in calls[::-1] if call.summary != first.summary}
    for call in sorted(by_summary.values(), key=calls.index)[:MOST_OTHER_CALLS]:
        yield f"Also {call.origin}: {call.summary}"
        yield from _both_sides(call)


def _both_sides(call: FailingCall) -> Iterator[str]:
    for language, code in (("R", call.r_code), ("Python", call.python_code)):
        if code:
            yield f"  {language:<6}  " + code.replace("\n", "\n" + " " * 10)
