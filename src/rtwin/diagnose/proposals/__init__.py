"""Guesses at an option that the user meant to give. Each is checked by rerunning the strict comparison."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rtwin.diagnose.proposals import names, rows, values
from rtwin.diagnose.proposals.attempt import Attempt, Guess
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

Rerun = Callable[[Mapping[str, Any]], Attempt | None]  # None if the options cannot serve


def propose(first: Attempt, rerun: Rerun) -> tuple[tuple[Proposal, ...], Attempt]:
    """The options under which the two agree or, failing that, under which most of their cells do.

    Also returns the attempt with those options, or the first if there are none.
    """
    current, chosen, reruns = first, list[Guess](), 0
    guesses = _guesses(first)
    while reruns < MOST_RERUNS and (guess := next(guesses, None)) is not None:
        reruns += 1
        attempt = rerun({**current.options, **guess.options})
        if attempt is None:
            continue
        if attempt.agrees:
            return (_proposal([*chosen, guess], agrees=True),), attempt
        if guess.is_step and (guess.is_sure or attempt.is_closer_than(current)):
            current, chosen = attempt, [*chosen, guess]
            guesses = _guesses(attempt)
    if chosen and current.lines_up:
        return (_proposal(chosen, agrees=False),), current
    return (), first


def _guesses(attempt: Attempt) -> Iterator[Guess]:
    for guesser in _GUESSERS:
        yield from guesser(attempt)


def _proposal(guesses: list[Guess], agrees: bool) -> Proposal:
    options = {name: value for guess in guesses for name, value in guess.options.items()}
    overlooks = Message(", and ").join(dict.fromkeys(guess.overlooks for guess in guesses))
    return Proposal.of(options, overlooks, agrees=agrees)
