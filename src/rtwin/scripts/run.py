"""Run both sides once, and gather the results with the facts of the run."""

from contextlib import AbstractContextManager
from dataclasses import replace

from rtwin import settings
from rtwin.message import Message, Name, message_of
from rtwin.rcode import notebooks
from rtwin.report.provenance import digests
from rtwin.results.journal import Check, Group, Listing, Overview
from rtwin.scripts import trace
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results import Result, recorder_for, results_of, unseen_code
from rtwin.scripts.running import Both, Plan, both_sides
from rtwin.scripts.tested import reach_of, tested_by
from rtwin.search import reach
from rtwin.search.unproved import Tested


def group_of(plan: Plan, options: RunOptions) -> tuple[Group, Tested]:
    """The results, and what the run has put to the test."""
    with _both_recorded(plan, options) as both:
        checks = [*checks_of(plan, both, options), *_unread_data(plan, both)]
        overview, tested = _overview(plan, both), tested_by(plan, both.r)
        overview = replace(overview, lines=(*overview.lines, *unseen_code(both, options)))
        if options.vary:
            from rtwin.scripts.vary import vary

            checks, lines = vary(plan, options, both, checks, _run_again)
            overview = replace(overview, lines=(*overview.lines, *lines))
    return Group(plan.name, tuple(checks), both.r.calls, overview), tested


def _both_recorded(plan: Plan, options: RunOptions) -> AbstractContextManager[Both]:
    return both_sides(
        plan, [recorder_for(options), reach.RECORDER, *([trace.RECORDER] if options.trace else [])]
    )


def _run_again(plan: Plan, options: RunOptions) -> tuple[Both, list[Check], reach.Reach]:
    with _both_recorded(plan, options) as both:
        return both, checks_of(plan, both, options), reach_of(both.r)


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
