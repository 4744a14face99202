"""index.html: one file that needs no network. Only its search and other extras need JavaScript."""

import base64
import hashlib
from functools import cache
from importlib import resources
from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rtwin.message import Count
from rtwin.report import (
    causes,
    differences,
    formats,
    headlines,
    keywords,
    page_content,
    pictures,
    quantities,
    signoff,
)
from rtwin.report.cases import FAULTS
from rtwin.report.kinds import KINDS
from rtwin.report.provenance import Provenance, as_typed
from rtwin.report.results import anchors_of
from rtwin.report.run import Run
from rtwin.report.sections import Section
from rtwin.results.describe import PROVED

# If the page would show more pairs of values than this, a field that agrees shows only the pair with the
# largest difference. results.json keeps them all.
MOST_CELLS = 30_000
# Their versions are always shown, since they decide most answers.
LIBRARIES = ("numpy", "pandas", "polars", "scipy", "scikit-learn", "statsmodels", "lifelines")


def render(run: Run, provenance: Provenance) -> str:
    comparisons = [one.comparison for case in run.cases for one in case.checks if one.comparison is not None]
    shown = sum(len(quantity.shown) for comparison in comparisons for quantity in comparison.quantities)
    script = _asset("page.js")
    return (
        _environment()
        .get_template("page.html")
        .render(
            run=run,
            provenance=provenance,
            anchors=dict(zip(run.sections, anchors_of(run.sections), strict=True)),
            calls=[call for case in run.cases for call in case.calls],
            with_facts=signoff.sections_with_facts(run),
            abridged=shown > MOST_CELLS,
            style=Markup(
                "".join(
                    map(
                        _asset,
                        ("page.css", "index.css", "section.css", "check.css", "marks.css", "print.css"),
                    )
                )
            ),
            script=Markup(script),
            # For the Content-Security-Policy, which lets only this script run.
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text("utf-8")


def _repeat_commands(section: Section, run: Run, provenance: Provenance) -> list[str]:
    """The commands that run a section again. In a merge, they are those of the report that it came from."""
    origins = {report.folder: report.provenance for report in run.merged_from}
    first = section.cases[0]
    provenance = origins.get(first.part, provenance)  # `part` is the folder of a merged report
    if first.repeat or provenance.kind == "files":  # from a command such as `rtwin run`, not pytest
        return list(dict.fromkeys(case.repeat or provenance.command for case in section.cases))
    tests = list(dict.fromkeys(case.function for case in section.cases))
    chosen = ["--pair", PurePosixPath(section.path).stem] if provenance.kind == "catalogue" else tests
    is_replayed = section.calls and all(call.replayed for call in section.calls) and run.mode == "replay"
    return [as_typed(["rtwin", "report", *chosen, "--mode", "replay" if is_replayed else "live"])]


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
        formats=formats,
        keywords=keywords,
        signoff=signoff,
        count=Count,
        causes=causes,
        headlines=headlines,
        page_content=page_content,
        quantities=quantities,
        FAULTS=FAULTS,
        KINDS=KINDS,
        PROVED=PROVED,
        LIBRARIES=LIBRARIES,
        pictures=pictures,
        differences=differences,
        repeat_commands=_repeat_commands,
    )
    environment.filters.update(
        digits=formats.digits,
        short="{:.4g}".format,
        grouped="{:,}".format,
        png=lambda png: Markup(f"data:image/png;base64,{base64.b64encode(png).decode()}"),
    )
    return environment
