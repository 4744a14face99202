"""Guesses at an option that the user meant to give. Each is checked by rerunning the strict comparison."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from rtwin.diagnose.proposals import names, rows, values
from rtwin.diagnose.proposals.strict_run import Guess, StrictRun
from rtwin.message import Message
from rtwin.results.proposal import Proposal

MOST_RERUNS = 6  # each costs as much as the comparison did

# The option that overlooks least comes first.
_GUESSERS = (
    names.renames,
    rows.keys,
    rows.any_order,
    rows.by_position,
    values.attributes,
    values.absolute_tolerance,
    values.signs,
    values.group_names,
)

Rerun = Callable[[Mapping[str, Any]], StrictRun | None]  # None if the options cannot serve


def propose(first: StrictRun, rerun: Rerun) -> tuple[tuple[Proposal, ...], StrictRun]:
    """The options under which the two agree or, failing that, under which most of their cells do.

    Also returns the run with those options, or the first if there are none.
    """
    current, chosen, reruns = first, list[Guess](), 0
    guesses = first_guesses = _guesses(first)
    while reruns < MOST_RERUNS and (guess := next(guesses, None)) is not None:
        reruns += 1
        run = rerun({**current.options, **guess.options})
        if run is None:
            continue
        if run.agrees:
            return (_proposal([*chosen, guess], agrees=True),), run
        if guess.is_step and (guess.is_sure or run.is_closer_than(current)):
            current, chosen = run, [*chosen, guess]
            guesses = _guesses(run)
    # A step may have led away from an option that is enough by itself.
    for guess in islice(first_guesses, MOST_RERUNS - reruns):
        if (run := rerun({**first.options, **guess.options})) is not None and run.agrees:
            return (_proposal([guess], agrees=True),), run
    if chosen and current.lines_up:
        return (_proposal(chosen, agrees=False),), current
    return (), first


def _guesses(run: StrictRun) -> Iterator[Guess]:
    for guesser in _GUESSERS:
        yield from guesser(run)


def _proposal(guesses: list[Guess], agrees: bool) -> Proposal:
    options = {name: value for guess in guesses for name, value in guess.options.items()}
    overlooks = Message(", and ").join(dict.fromkeys(guess.overlooks for guess in guesses))
    return Proposal.of(options, overlooks, agrees=agrees)
