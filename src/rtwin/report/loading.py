"""Reads a report's folder back as the run that it was made from."""

import base64
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.report import differences, document, records
from rtwin.report.cases import Case
from rtwin.report.evidence import as_cell, kept
from rtwin.report.provenance import Provenance
from rtwin.report.run import Run


def load(folder: Path) -> tuple[Run, Provenance]:
    file, name = folder / "results.json", Name(folder)
    if not file.is_file():
        raise RtwinError(
            Message("A shard is missing: {} holds no results.json. Run it, or fetch its report.", name)
        )
    try:
        content = json.loads(file.read_bytes())
        if content["format"] != document.FORMAT:
            raise ValueError(content["format"])
        if content["version"] > document.VERSION:
            raise RtwinError(Message("{} was written by a later rtwin. Upgrade rtwin to merge it.", name))
        return _run(content, folder), records.load(Provenance, content["provenance"], {})
    except OSError as error:
        reason = Words(f"{Path(error.filename).name}: {error.strerror}")
        raise RtwinError(Message("In {}, cannot read {}. Fetch the whole report.", name, reason)) from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise RtwinError(
            Message("{} is damaged, or is not a report from rtwin. Run that shard again.", name)
        ) from None


def _run(content: Mapping[str, Any], folder: Path) -> Run:
    file = folder / document.FIGURES
    encoded = json.loads(file.read_bytes())["figures"] if file.is_file() else {}
    figures = {key: base64.b64decode(text) for key, text in encoded.items()}
    rows = cache(partial(differences.read, folder))
    cases, notices = [], []
    for section in content["comparisons"]:
        for test in section["tests"]:
            # Where a report has no `mark` or `summary`, the section's keys and the message serve.
            defaults = {"mark": _mark(section, test), "summary": test["message"].strip().rpartition("\n")[2]}
            case = records.load(Case, defaults | test, figures)
            checks = []
            for check, plain in zip(map(kept, case.checks), test["checks"], strict=True):
                if plain.get("differing_cells"):
                    check = replace(check, rows=rows()[as_cell(plain["listed_as"])])
                if plain.get("traced_cells"):
                    check = replace(
                        check, trace_rows=rows()[as_cell(differences.trace_name(plain["listed_as"]))]
                    )
                checks.append(check)
            cases.append(replace(case, checks=tuple(checks)))
    run = records.load(Run, {**content, "cases": [], "changes": []}, {})
    tests = (test for section in content["comparisons"] for test in section["tests"])
    if not figures and any(owner["figures"] for test in tests for owner in (test, *test["r_calls"])):
        notices = [f"The figures of {folder} are left out, since it has no {document.FIGURES}."]
    return replace(run, cases=tuple(cases), notices=tuple(notices))


def _mark(section: Mapping[str, Any], test: Mapping[str, Any]) -> dict[str, Any]:
    unmarked = {"title": test["id"].partition("::")[2].partition("[")[0], "family": section["path"]}
    return {key: value for key, value in section.items() if unmarked.get(key) != value}
