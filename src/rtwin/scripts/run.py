"""`rtwin run`: run both scripts, and add each of R's results to the journal."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rtwin import settings
from rtwin.results import journal
from rtwin.sandbox import reads
from rtwin.scripts.results import results_of
from rtwin.scripts.running import Both, Scripts, both_run


def run(scripts: Scripts, *, reading: Mapping[str, Any], **options: Any) -> None:
    with both_run(scripts) as both:
        checks = [result.check for result in results_of(both, reading, options)]
    record(checks, both)


def record(checks: list[journal.Check], both: Both) -> None:
    """Add the checks to the journal. The last says how the scripts were run."""
    in_force = settings.current()
    hashes = {
        in_force.relative(path): reads.file_digest(path)
        for path in both.sides[1].inputs
        if path.is_relative_to(in_force.root) and path.is_file()
    }
    journal.add(journal.Overview(hashes=hashes))
    *first, last = checks
    for check in *first, replace(last, notes=(*last.notes, *both.notes)):
        journal.add(check)
