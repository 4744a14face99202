"""Run both sides once, and gather the results with the facts of the run."""

from rtwin import settings
from rtwin.message import message_of
from rtwin.rcode import notebooks
from rtwin.report.provenance import digests
from rtwin.results.journal import Check, Listing, Overview
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results import Result, results_of
from rtwin.scripts.running import Both, Plan


def checks_of(plan: Plan, both: Both, options: RunOptions) -> list[Check]:
    """A check for each of R's results or, if a side stopped, for its error."""
    errors = [Check(None, None, message_of(side.error)) for side in both.sides if side.error]
    results = list(map(Result, errors)) or results_of(both, options)
    if not options.trace:
        return [result.check for result in results]
    from rtwin.scripts.trace import traced

    return traced(plan, both, results, options)


def overview_of(plan: Plan, both: Both) -> Overview:
    scripts = [command.script for command in plan.python if command.script]
    relative = settings.current().relative
    listings = tuple(Listing(relative(script), "python", notebooks.code_of(script), {}) for script in scripts)
    return Overview(listings=listings, hashes=digests([*scripts, *both.python.inputs]), notes=both.notes)
