"""Run both sides once, and gather the results with the facts of the run."""

from rtwin import settings
from rtwin.message import message_of
from rtwin.rcode import notebooks
from rtwin.report.provenance import digests
from rtwin.results.journal import Check, Listing, Overview
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results import Result, results_of
from rtwin.scripts.running import Both, Scripts


def checks_of(scripts: Scripts, both: Both, options: RunOptions) -> list[Check]:
    """A check for each of R's results or, if a side stopped, for its error."""
    errors = [Check(None, None, message_of(side.error)) for side in both.sides if side.error]
    results = list(map(Result, errors)) or results_of(both, options)
    if not options.trace:
        return [result.check for result in results]
    from rtwin.scripts.trace import traced

    return traced(scripts, both, results, options)


def overview_of(scripts: Scripts, both: Both) -> Overview:
    port = Listing(settings.current().relative(scripts.port), "python", notebooks.code_of(scripts.port), {})
    return Overview(listings=(port,), hashes=digests([scripts.port, *both.sides[1].inputs]), notes=both.notes)
