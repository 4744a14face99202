"""results.json. docs/results-json.md describes every key; a change of meaning needs a new VERSION."""

import base64
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rtwin.report import causes, headlines, records
from rtwin.report.cases import VERDICTS, Case, Verdict, verdict_of
from rtwin.report.provenance import Provenance, gather
from rtwin.report.results import ReportedResult
from rtwin.report.run import Run
from rtwin.report.sections import Section
from rtwin.results.comparison import Comparison

FORMAT = "rtwin-results"
VERSION = 1
FIGURES, FIGURES_FORMAT = "figures.json", "rtwin-figures"


def without_results(command: str, exit_code: int, problem: str) -> str:
    """For a command that stopped early, or that compares nothing, such as `rtwin doctor`."""
    run = Run((), problems=(problem,) if problem else ())
    return render(run, gather(Path.cwd(), command, "files"), exit_code)


def render(run: Run, provenance: Provenance, exit_code: int | None = None) -> str:
    head = {
        "format": FORMAT,
        "version": VERSION,
        "exit_code": run.exit_code if exit_code is None else exit_code,
        "headline": headlines.headline(run),
        "mode": run.mode,
        "confidential": run.confidential,
        "problems": run.problems,
        "next_steps": run.next_steps,
        "left_out": run.left_out,
        "counts": {
            "results": Counter(result.outcome for result in run.results),
            "comparisons": _counts(section.verdict for section in run.sections),
            "tests": _counts(case.verdict for case in run.cases),
            "checks": _counts(verdict_of(check) for case in run.cases for check in case.checks),
        },
        "provenance": provenance,
        "unused_recordings": run.unused_recordings,
        "notices": run.notices,
    }
    lists: dict[str, Iterable[str]] = {
        "results": (records.dumps(_listed(result, run), {}) for result in run.results),
        "comparisons": (_section(section, results) for section, results in run.by_section.items()),
        **{
            key: [records.dumps(member, {}) for member in getattr(run, key)]
            for key in ("deselected", "passed_over", "merged_from", "changes")
        },
    }
    # One line a member: json indents in Python, which is several times slower on a large run.
    text = json.dumps(json.loads(records.dumps(head, {})), indent=2).removesuffix("\n}")
    for key, members in lists.items():
        lines = ",\n    ".join(members)
        text += f',\n  "{key}": [\n    {lines}\n  ]' if lines else f',\n  "{key}": []'
    return text + "\n}\n"


def render_figures(run: Run, provenance: Provenance) -> str:
    """figures.json, from which a merge takes each PNG by its hash. Nothing, if there are no figures."""
    pngs = [png for case in run.cases for png in case.figures]
    pngs += [png for case in run.cases for call in case.calls for png in call.figures]
    encoded = {records.figure_hash(png): base64.b64encode(png).decode() for png in pngs}
    return json.dumps({"format": FIGURES_FORMAT, "figures": encoded}) if encoded else ""


def _listed(result: ReportedResult, run: Run) -> dict[str, Any]:
    return {
        "name": result.name,
        "outcome": result.outcome,
        "verdict": result.verdict,
        "cause": causes.cause(result),
        "fix_first": result in run.to_fix_first,
        "follows_from": result.source and result.source.name,
        "test": result.case.id,
        "anchor": result.anchor,
    }


def _counts(verdicts: Iterable[Verdict]) -> dict[str, int]:
    counts = Counter(verdicts)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def _section(section: Section, results: list[ReportedResult]) -> str:
    by_number = {(id(result.case), result.number): result for result in results}

    def of_case(case: Case) -> dict[str, Any]:
        checks = [by_number[id(case), number] for number in range(1, len(case.checks) + 1)]
        return {"verdict": case.verdict, "checks": [_check(result) for result in checks]}

    keys = {
        **vars(section.description),
        "title": section.title,
        "family": section.family,
        "path": section.path,
        "verdict": section.verdict,
        "agreement": section.agreement,
        "digits": section.digits,
        "tests": section.cases,
    }
    return records.dumps(keys, {Case: of_case, Comparison: _of_comparison})


def _check(result: ReportedResult) -> dict[str, Any]:
    check = result.check
    assert check
    return {
        **records.fields_of(check),
        "verdict": result.verdict,
        "listed_as": result.name,
        "differing_cells": 0 if check.rows is None else len(check.rows),
        "traced_cells": 0 if check.trace_rows is None else len(check.trace_rows),
    }


def _of_comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        name: getattr(comparison, name) for name in ("agrees", "agreement", "digits", "cells", "converted")
    }
