"""Run a pair of commands on each of its data sets."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, message_of
from rtwin.pairs.table import CommandPair
from rtwin.results.journal import Check, Group, NextStep
from rtwin.scripts import run
from rtwin.scripts.options import RunOptions
from rtwin.scripts.plan import Plan
from rtwin.scripts.trace import can_be_rerun
from rtwin.search.unproved import Tested


def groups(pair: CommandPair, *, trace: bool = False, typed: Sequence[str] = ()) -> Iterator[Group]:
    """The results on each data set. One that cannot run does not stop the others.

    `typed` are the options on the command line, which the commands that are offered next repeat.
    """
    options = RunOptions.of(pair.options, trace=trace)
    tested = Tested()
    for number, data_set in enumerate(pair.data_sets, 1):
        words = [*_arguments(pair, data_set), *typed]
        with settings.held(mode=pair.mode):
            group, found = _group(pair, data_set, options, words)
        tested |= found
        if number == len(pair.data_sets):  # What is unproved is what no data set has reached.
            group = replace(group, overview=tested.added_to(group.overview))
        yield replace(group, repeat=shlex.join(["rtwin", "trace" if trace else "run", *words]))


def _group(pair: CommandPair, data_set: str, options: RunOptions, words: list[str]) -> tuple[Group, Tested]:
    name, data = pair.name or " against ".join((*pair.r, *pair.python)), pair.data_sets[data_set]
    try:
        plan = replace(_plan(pair), data=data, name=f"{pair.name}, {data_set}" if data_set else pair.name)
        group, tested = run.group_of(plan, options)
    except RtwinError as error:
        group, tested = Group("", (Check(None, None, message_of(error)),)), Tested()
        next_steps = []
    else:
        next_steps = _next_steps(group, plan, options, words)
    overview = replace(
        group.overview,
        r_commands=pair.r,
        python_commands=pair.python,
        data=data,
        next_steps=tuple(next_steps),
    )
    return replace(group, name=name, data_set=data_set, overview=overview), tested


def _plan(pair: CommandPair) -> Plan:
    locate, given = settings.current().locate, pair.options
    cwd = given.cwd and locate(given.cwd)
    if not pair.name:
        r, python = locate(pair.r[0]), locate(pair.python[0])
        return Plan.of_scripts(r, python, cwd, given.interpreter, given.until, given.skip_chunk)
    plan = Plan.of_commands(pair.r, pair.python, cwd, given.interpreter)
    if not (given.until or given.skip_chunk):
        return plan
    if len(plan.r) > 1 or not plan.r[0].script:
        template = "until and skip-chunk need one R document, and the pair {} has other commands."
        raise RtwinError(Message(template, Name(pair.name)))
    return replace(plan, r=(replace(plan.r[0], until=given.until, skip=tuple(given.skip_chunk)),))


def _arguments(pair: CommandPair, data_set: str) -> list[str]:
    """What names this pair and data set on the command line."""
    if not pair.name:
        return [*pair.r, *pair.python]
    return [f"{pair.name}:{data_set}" if data_set else pair.name]


def _next_steps(group: Group, plan: Plan, options: RunOptions, words: list[str]) -> list[NextStep]:
    if not any(check.comparison is not None and not check.passed for check in group.checks):
        return []
    if not all(any(command.is_traceable for command in side) for side in (plan.r, plan.python)):
        return []
    needs_r = ["--mode", "auto"] if settings.current().mode == "replay" else []
    command = ["rtwin", "trace", *words, *needs_r]
    steps = []
    if not options.trace:
        steps.append(NextStep(Message("To find the line"), shlex.join(command)))
    if not (options.explain or options.vary) and can_be_rerun(plan):
        steps.append(NextStep(Message("To find the cause"), shlex.join([*command, "--explain"])))
    return steps
