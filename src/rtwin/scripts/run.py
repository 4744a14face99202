"""Run both sides once, and gather the results with the facts of the run."""

from rtwin import settings
from rtwin.message import Message, Name, message_of
from rtwin.rcode import notebooks
from rtwin.report.provenance import digests
from rtwin.results.journal import Check, Group, Listing, Overview
from rtwin.scripts import trace
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results import Result, recorder_for, results_of
from rtwin.scripts.running import Both, Plan, both_sides


def group_of(plan: Plan, options: RunOptions) -> Group:
    with both_sides(plan, [recorder_for(options), *([trace.RECORDER] if options.trace else [])]) as both:
        checks = [*checks_of(plan, both, options), *_unread_data(plan, both)]
    return Group(plan.name, tuple(checks), both.r.calls, _overview(plan, both))


def checks_of(plan: Plan, both: Both, options: RunOptions) -> list[Check]:
    """A check for each of R's results or, if a side stopped, for its error."""
    errors = [Check(None, None, message_of(side.error)) for side in both.sides if side.error]
    results = list(map(Result, errors)) or results_of(both, options)
    if options.trace:
        return trace.traced(plan, both, results, options)
    return [result.check for result in results]


def _unread_data(plan: Plan, both: Both) -> list[Check]:
    """An error for each part of a data set that R did not read. The run proves nothing about it."""
    if both.r.error:
        return []
    locate = settings.current().locate
    template = "R read nothing from {}, which is to replace {}. Name the folder or file as R's code does."
    return [
        Check(None, None, Message(template, Name(substitute), Name(place)))
        for place, substitute in plan.data.items()
        if not any(file.is_relative_to(locate(substitute)) for file in both.r.inputs)
    ]


def _overview(plan: Plan, both: Both) -> Overview:
    scripts = [command.script for command in plan.python if command.script]
    relative = settings.current().relative
    listings = tuple(Listing(relative(script), "python", notebooks.code_of(script), {}) for script in scripts)
    return Overview(listings=listings, hashes=digests([*scripts, *both.python.inputs]), notes=both.notes)
