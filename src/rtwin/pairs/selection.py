"""What `rtwin run` and `rtwin trace` were asked to run, and the commands to offer next."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.results.journal import Group
from rtwin.scripts import run
from rtwin.scripts.options import RunOptions
from rtwin.scripts.running import Plan, both_sides
from rtwin.scripts.trace import RECORDER


def groups(given: argparse.Namespace) -> Iterator[Group]:

    if len(given.what) != 2:
        raise RtwinError(Message("Name two scripts."))
    locate, options = settings.current().locate, RunOptions.of(given, trace=given.name == "trace")
    r, python = map(locate, given.what)
    scripts = Plan.of_scripts(
        r, python, given.cwd and locate(given.cwd), given.interpreter, given.until, tuple(given.skip_chunk)
    )
    with both_sides(scripts, [RECORDER] if options.trace else []) as both:
        checks = run.checks_of(scripts, both, options)
    calls = both.r.calls
    overview = replace(
        run.overview_of(scripts, both), r_commands=(given.what[0],), python_commands=(given.what[1],)
    )
    yield Group(" against ".join(given.what), tuple(checks), calls, overview)
