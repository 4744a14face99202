"""Reads a report's folder back as the run that it was made from."""

import base64
import dataclasses
import hashlib
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from rtwin.errors import RtwinError
from rtwin.report import differences, document
from rtwin.report.cases import Case, Description, Excerpt, Generated
from rtwin.report.evidence import Evidenced, as_cell
from rtwin.report.pictures import Picture
from rtwin.report.provenance import Provenance
from rtwin.report.run import Run
from rtwin.results import comparison
from rtwin.results.journal import Drift, Listing, Overview, RCall

T = TypeVar("T")
_NUMBERS = ("gap", "allowed", "bound", "atol", "worst_gap", "worst_relative_gap")  # which may be "inf"


def load(folder: Path) -> tuple[Run, Provenance]:
    file = folder / "results.json"
    if not file.is_file():
        raise RtwinError(f"A shard is missing: {folder} holds no results.json. Run it, or fetch its report.")
    try:
        content = json.loads(file.read_bytes())
        if content["format"] != document.FORMAT:
            raise ValueError("it is not a report of rtwin's")
        if content["version"] > document.VERSION:
            raise RtwinError(f"{file} was written by a later rtwin. Upgrade rtwin to merge it.")
        return _Reader(folder).run(content), _made(Provenance, content["provenance"])
    except OSError as error:
        raise RtwinError(f"Cannot read {error.filename}: {error.strerror}. Fetch the whole report.") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise RtwinError(f"{folder} is damaged, or is no report of rtwin's. Run that shard again.") from None


def _made(kind: type[T], given: Mapping[str, Any], **readers: Callable[[Any], Any]) -> T:
    """A result from its keys. Each reader makes the value of its key, or each member if that is a list."""

    def read(name: str, value: Any) -> Any:
        reader = readers.get(name, float if name in _NUMBERS else lambda same: same)
        return (
            None if value is None else tuple(map(reader, value)) if isinstance(value, list) else reader(value)
        )

    names = {part.name for part in dataclasses.fields(kind) if part.init}  # type: ignore[arg-type]
    return kind(**{name: read(name, value) for name, value in given.items() if name in names})


def _as(kind: type[T], **readers: Callable[[Any], Any]) -> Callable[[Mapping[str, Any]], T]:
    return lambda given: _made(kind, given, **readers)


_listing = _as(Listing, marks=lambda marks: {int(line): mark for line, mark in marks.items()})
_comparison = _as(
    comparison.Comparison,
    quantities=_as(comparison.Quantity, shown=_as(comparison.Cell)),
    differences=_as(comparison.Difference, hints=_as(comparison.Hint)),
    alignments=_as(comparison.Alignment),
    known=_as(comparison.KnownDifference),
    not_compared=_as(comparison.NotCompared),
)


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._rows: dict[object, Any] | None = None
        # Figures are in the page alone; results.json has their hashes.
        page = (folder / "index.html").read_text("utf-8") if (folder / "index.html").is_file() else ""
        pngs = map(base64.b64decode, re.findall(r'src="data:image/png;base64,([^"]*)"', page))
        self._figures = {hashlib.sha256(png).hexdigest(): png for png in pngs}

    def run(self, content: Mapping[str, Any]) -> Run:
        cases = [self._case(test, pair) for pair in content["comparisons"] for test in pair["tests"]]
        return _made(Run, {**content, "cases": cases, "changes": []})

    def _case(self, test: Mapping[str, Any], pair: Mapping[str, Any]) -> Case:
        # The first release kept no mark, only the title and family that followed from it.
        unmarked = {"title": test["id"].partition("::")[2].partition("[")[0], "family": pair["path"]}
        mark = test.get("mark") or {key: value for key, value in pair.items() if unmarked.get(key) != value}
        return _made(
            Case,
            {**self._drawn(test), "description": mark, "calls": test["r_calls"]},
            description=_as(Description),
            calls=lambda call: _made(RCall, self._drawn(call), drift=_as(Drift)),
            checks=self._check,
            python=_as(Excerpt),
            generated=_as(Generated),
            overviews=_as(Overview, listings=_listing),
        )

    def _drawn(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {**given, "figures": [self._figures[key] for key in given["figures"] if key in self._figures]}

    def _check(self, given: Mapping[str, Any]) -> Evidenced:
        result = (
            given["result"]
            and {"statistical": given["result"]["agreement"] == "statistical"} | given["result"]
        )
        check = _made(
            Evidenced,
            {**given, "comparison": result},
            comparison=_comparison,
            listings=_listing,
            drift=_as(Drift),
            pictures=_as(Picture, agreeing=tuple, differing=tuple),
        )
        if not given.get("differing_cells"):
            return check
        self._rows = self._rows or differences.read(self._folder)
        return dataclasses.replace(check, rows=self._rows[as_cell(given["listed_as"])])
