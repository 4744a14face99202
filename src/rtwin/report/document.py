"""results.json. docs/results-json.md describes every key; a change of meaning needs a new VERSION."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtwin.report import causes, headlines
from rtwin.report.cases import VERDICTS, Case, Pair, Verdict
from rtwin.report.provenance import Provenance, gather
from rtwin.report.results import Result
from rtwin.report.run import Run
from rtwin.results.comparison import Comparison
from rtwin.results.journal import Drift, Listing, RCall
from rtwin.settings.addresses import without_credentials

FORMAT = "rtwin-results"
VERSION = 1


def without_results(command: str, exit_code: int, problem: str) -> str:
    """For a command that stopped early, or that compares nothing, such as `rtwin doctor`."""
    run = Run((), problems=(problem,) if problem else ())
    content = json.loads(render(run, gather(Path.cwd(), command, "files")))
    return json.dumps({**content, "exit_code": exit_code}, indent=2) + "\n"


def render(run: Run, provenance: Provenance) -> str:
    head = {
        "format": FORMAT,
        "version": VERSION,
        "exit_code": run.exit_code,
        "headline": headlines.headline(run),
        "mode": run.mode,
        "confidential": run.confidential,
        "problems": run.problems,
        "left_out": run.left_out,
        "counts": {
            "comparisons": _counts(run.pair_counts),
            "tests": _counts(run.test_counts),
            "checks": _counts(run.check_counts),
        },
        "provenance": vars(provenance),
        "unused_recordings": run.unused_recordings,
        "notices": run.notices,
    }
    lists = {
        "results": map(_listed, run.results),
        "comparisons": (_pair(pair, run.results_by_pair[id(pair)]) for pair in run.pairs),
        "deselected": run.deselected,
        "passed_over": run.passed_over,
        "merged_from": ({**vars(part), "provenance": vars(part.provenance)} for part in run.parts),
        "changes": map(vars, run.changes),
    }
    # One line a member: json indents in Python, which is several times slower on a large run.
    text = json.dumps(head, indent=2).removesuffix("\n}")
    for key, members in lists.items():
        lines = ",".join(f"\n    {_json(member)}" for member in members)
        text += f',\n  "{key}": [{lines}{lines and chr(10) + "  "}]'
    return text + "\n}\n"


def _listed(result: Result) -> dict[str, Any]:
    return {
        "name": result.name,
        "verdict": result.verdict,
        "cause": causes.cause(result),
        "follows_from": result.source and result.source.name,
        "test": result.case.id,
        "anchor": result.anchor,
    }


def _counts(counts: Mapping[Verdict, int]) -> dict[str, int]:
    return {verdict: counts.get(verdict, 0) for verdict in VERDICTS}


def _pair(pair: Pair, results: list[Result]) -> dict[str, Any]:
    by_check = {(id(result.case), result.number): result for result in results}
    return {
        **vars(pair.description),
        "title": pair.title,
        "family": pair.family,
        "path": pair.path,
        "verdict": pair.verdict,
        "agreement": pair.agreement,
        "digits": pair.digits,
        "tests": [_case(case, by_check) for case in pair.cases],
    }


def _case(case: Case, by_check: Mapping[tuple[int, int], Result]) -> dict[str, Any]:
    return {
        "id": case.id,
        "verdict": case.verdict,
        "ending": case.ending,
        "message": case.message,
        "generated": case.generated and vars(case.generated),
        "hashes": dict(case.hashes),
        "figures": _hashes(case.figures),
        "r_calls": [_call(call) for call in case.calls],
        "checks": [_check(by_check[id(case), number]) for number in range(1, len(case.checks) + 1)],
        "mark": vars(case.description),
        "position": case.position,
        "environment": case.environment,
        "python": [{**vars(one), "text": without_credentials(one.text)} for one in case.python],
        "overviews": [{"lines": one.lines, "listings": _listings(one.listings)} for one in case.overviews],
    }


def _call(call: RCall) -> dict[str, Any]:
    mappings = {name: dict(getattr(call, name)) for name in ("versions", "conditions", "hashes")}
    code = {"code": without_credentials(call.code), "then": call.then and without_credentials(call.then)}
    return {**vars(call), **mappings, **code, "figures": _hashes(call.figures), "drift": _drift(call.drift)}


def _drift(drift: Drift | None) -> dict[str, Any] | None:
    return {**vars(drift), "recorded_versions": dict(drift.recorded_versions)} if drift else None


def _listings(listings: tuple[Listing, ...]) -> list[dict[str, Any]]:
    return [
        {**vars(listing), "text": without_credentials(listing.text), "marks": dict(listing.marks)}
        for listing in listings
    ]


def _check(listed: Result) -> dict[str, Any]:
    check = listed.check
    assert check
    result = None if check.comparison is None else _result(check.comparison)
    return {
        "name": check.name,
        "verdict": listed.verdict,
        "reason": check.reason,
        "error": check.error,
        "result": result,
        "excluded": check.excluded,
        "listed_as": listed.name,
        "untested": check.no_verdict,
        "downstream_of": check.downstream_of,
        "notes": check.notes,
        "listings": _listings(check.listings),
        "drift": _drift(check.drift),
        "differing_cells": 0 if check.rows is None else len(check.rows),
        "pictures": list(map(vars, check.pictures)),
    }


def _result(comparison: Comparison) -> dict[str, Any]:
    return {
        "agrees": comparison.agrees,
        "agreement": comparison.agreement,
        "digits": comparison.digits,
        "cells": comparison.cells,
        "scope": comparison.scope,
        "statistical": comparison.statistical,
        "converted": comparison.converted,
        "quantities": [
            {**vars(quantity), "shown": list(map(vars, quantity.shown))} for quantity in comparison.quantities
        ],
        "differences": [
            {**vars(found), "hints": [vars(hint) for hint in found.hints]} for found in comparison.differences
        ],
        "alignments": [vars(alignment) for alignment in comparison.alignments],
        "known": [vars(known) for known in comparison.known],
        "not_compared": [vars(field) for field in comparison.not_compared],
    }


def _json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, check_circular=False)
    except ValueError:  # JSON has no number for infinity, so that is the text "inf"
        return json.dumps(json.loads(json.dumps(value), parse_constant=lambda name: str(float(name))))


def _hashes(figures: tuple[bytes, ...]) -> list[str]:
    return [hashlib.sha256(png).hexdigest() for png in figures]
