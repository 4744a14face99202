"""summary.md, for a CI job's summary or a pull request."""

import re
from collections.abc import Iterable, Iterator

from rtwin.report import blocks, causes, formats, headlines, signoff
from rtwin.report.kinds import KINDS
from rtwin.report.provenance import Provenance
from rtwin.report.results import ReportedResult
from rtwin.report.run import Run
from rtwin.report.sections import Section

SIGNATURE = "<!-- written by rtwin -->"
# The explanations and the table get this much each, since a GitHub comment holds 65,536 characters.
MOST_CHARACTERS = 26_000
MOST_FOR_FACTS = 6_000
MOST_CHANGES = 20
LONGEST_CELL = 200
LONGEST_EXPLANATION = 3_000
LONGEST_COMMAND = 700


def render(run: Run, provenance: Provenance) -> str:
    facts = [headlines.tally(run.results), *run.problems, *headlines.notices(run), *_signoff(run)]
    facts += map(headlines.change, run.changes[:MOST_CHANGES])
    lines = [SIGNATURE, f"## rtwin: {headlines.headline(run)}", ""]
    lines += _within_limit((f"- {_text(fact)}" for fact in facts), MOST_FOR_FACTS)
    lines += ["", *(_sections(run) if run.is_listed_by_section else _results(run)), ""]
    lines += [
        f"- **{k.label}**: {k.meaning} {k.advice}".rstrip() for name, k in KINDS.items() if run.counts[name]
    ]
    lines += ["", *_within_limit(_explanation(one) for one in run.results if one.is_fault)]
    for step in run.next_steps:
        lines += [f"{_text(step.purpose)}:", "", _block(step.command[:LONGEST_COMMAND])]
    footer = f"rtwin {provenance.rtwin}, {run.mode} mode"
    if provenance.commit:
        footer += f", commit {provenance.commit[:12]}{' with changes' if provenance.modified else ''}"
    return "\n".join(
        [*lines, "", f"{footer}. To repeat it:", "", _block(provenance.command[:LONGEST_COMMAND])]
    )


def _signoff(run: Run) -> Iterator[str]:
    for section in signoff.sections_with_facts(run):
        facts, overview = signoff.facts_of(section, run), section.overview
        prefix = f"{section.title}: " if len(run.sections) > 1 else ""
        titled = {
            "R": overview.r_commands,
            "Python": overview.python_commands,
            "Data sets": facts.data_sets,
            "Excluded": facts.excluded,
            "Not compared": facts.not_compared,
            "Not reached": facts.not_reached,
        }
        yield from (f"{prefix}{title}: {'; '.join(lines)}" for title, lines in titled.items() if lines)
        yield from (prefix + line for line in overview.lines)


def _results(run: Run) -> list[str]:
    rows = (_row(one.name, KINDS[one.kind].label, causes.cause(one)) for one in run.results)
    return ["| Result | Verdict | Cause |", "|---|---|---|", *_within_limit(rows)] if run.results else []


def _sections(run: Run) -> list[str]:
    def row(section: Section) -> str:
        results = run.by_section[section]
        remark = formats.AGREEMENTS[section.agreement] if section.agreement else ""
        if section.verdict == "not_run":
            remark = causes.cause(results[0])
        digits = formats.digits(section.digits)
        return _row(section.title, formats.label(section), remark, digits, str(len(results)))

    # What did not simply agree comes first, so that it is never what is cut.
    rows = map(row, sorted(run.sections, key=lambda section: section.verdict == "agrees"))
    return [
        "| Title | Verdict | Agreement | Digits | Results |",
        "|---|---|---|--:|--:|",
        *_within_limit(rows),
    ]


def _row(name: str, verdict: str, *rest: str) -> str:
    cells = (_text(cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}...") for cell in rest)
    return f"| {' | '.join([_text(name), verdict if verdict == 'Agrees' else f'**{verdict}**', *cells])} |"


def _explanation(result: ReportedResult) -> str:
    case = result.case
    text = blocks.block(result.check, flags=bool(case.repeat)) if result.check else case.summary
    if case.generated and case.generated.failing_input:
        text += f"\nThe smallest input that fails:\n{case.generated.failing_input}"
    text = f"{case.id}\n{text}"
    if len(text) > LONGEST_EXPLANATION:
        text = text[:LONGEST_EXPLANATION] + "\n..."
    return f"### {KINDS[result.kind].label}: {_text(result.name)}\n\n{_block(text)}"


def _within_limit(parts: Iterable[str], most: int = MOST_CHARACTERS) -> Iterator[str]:
    used = 0
    for part in parts:
        used += len(part) + 1
        if used > most:
            yield "\nThe rest is in index.html.\n"
            return
        yield part


def _text(text: str) -> str:
    """On one line, with no markup, mention or link left in it."""
    return re.sub(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split())).replace(
        "@", "@\u200b"
    )


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}\n"
