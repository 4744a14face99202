"""index.html: one file that needs no network, and no script but for its search and its conveniences."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rtwin.report import causes, differences, exhibits, headlines, pictures, quantities, words
from rtwin.report.cases import FAULTS, Case, Pair
from rtwin.report.kinds import KINDS
from rtwin.report.provenance import Provenance, as_typed
from rtwin.report.results import anchors_of
from rtwin.report.run import Run
from rtwin.results.describe import WHOLE, tally

# Past this many pairs of values, a quantity that agrees shows its worst alone. results.json keeps them all.
MOST_CELLS = 30_000
# Their versions are shown unasked, since they decide most answers.
LIBRARIES = ("numpy", "pandas", "polars", "scipy", "scikit-learn", "statsmodels", "lifelines")


def render(run: Run, provenance: Provenance) -> str:
    checks = [check.comparison for pair in run.pairs for check in pair.checks if check.comparison is not None]
    shown = sum(len(quantity.shown) for comparison in checks for quantity in comparison.quantities)
    script = _asset("page.js")
    return (
        _environment()
        .get_template("page.html")
        .render(
            run=run,
            provenance=provenance,
            rows=list(zip(anchors_of(run.pairs), run.pairs, strict=True)),
            calls=[call for pair in run.pairs for call in pair.calls],
            cells=sum(comparison.cells for comparison in checks),
            keywords=_Keywords(run),
            abridged=shown > MOST_CELLS,
            style=Markup(
                "".join(
                    map(_asset, ("page.css", "index.css", "pair.css", "check.css", "marks.css", "print.css"))
                )
            ),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text("utf-8")


@dataclass(frozen=True)
class _Keywords:
    """What a search finds a row by, beyond its own text."""

    run: Run

    def of_pair(self, pair: Pair) -> str:
        return _keywords(pair, pair.cases, [check.name or "" for check in pair.checks])

    def of_results(self) -> dict[str, str]:
        by_case = {id(case): _keywords(pair, [case], []) for pair in self.run.pairs for case in pair.cases}
        return {result.anchor: by_case[id(result.case)] for result in self.run.results}


def _keywords(pair: Pair, cases: Sequence[Case], names: list[str]) -> str:
    said = pair.description
    in_r = dict.fromkeys(f"{call.code} {call.then or ''}" for case in cases for call in case.calls)
    in_python = dict.fromkeys(excerpt.text for case in cases for excerpt in case.python)
    found = [said.r_call, said.python_call, pair.family, pair.path, *(case.name for case in cases), *names]
    found += [name for code in (*in_r, *in_python) for name in _names_in(code)]
    return " ".join(dict.fromkeys(found))


@lru_cache(maxsize=256)
def _names_in(code: str) -> list[str]:
    """The functions that it calls, and the libraries that it imports."""
    names = re.findall(r"(?<![\w.:])[A-Za-z][\w.:]*(?=\()|(?<=\bfrom )[\w.]+|(?<=\bimport )[\w.]+", code)
    return names + ["scikit-learn"] * any(name.startswith("sklearn") for name in names)


def _repeat(pair: Pair, run: Run, provenance: Provenance) -> str:
    if provenance.kind == "files":
        return provenance.command
    tests = list(dict.fromkeys(case.function for case in pair.cases))
    chosen = ["--pair", PurePosixPath(pair.path).stem] if provenance.kind == "catalogue" else tests
    return as_typed(["rtwin", "report", *chosen, "--mode", "replay" if run.mode == "replay" else "live"])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("rtwin.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        words=words,
        causes=causes,
        headlines=headlines,
        exhibits=exhibits,
        quantities=quantities,
        FAULTS=FAULTS,
        KINDS=KINDS,
        WHOLE=WHOLE,
        field_counts=tally,
        id=id,
        LIBRARIES=LIBRARIES,
        pictures=pictures,
        differences=differences,
        repeat=_repeat,
    )
    environment.filters.update(
        digits=words.digits,
        short="{:.4g}".format,
        grouped="{:,}".format,
        png=lambda png: Markup(f"data:image/png;base64,{base64.b64encode(png).decode()}"),
    )
    return environment
