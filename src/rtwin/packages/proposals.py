"""Options for the pair's table under which more functions agree. Each is checked on all of the calls."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from rtwin.message import Count, Message, Name, Words
from rtwin.packages import guesses, judging, outcomes, verdicts
from rtwin.packages.guesses import OptionGuess
from rtwin.packages.judging import Judged
from rtwin.packages.log import Log
from rtwin.packages.pair import FunctionOptions, PackagePair
from rtwin.packages.port import Port, handles_in
from rtwin.results.journal import Check
from rtwin.results.proposal import Proposal

_MOST_STEPS = 6  # guesses that are kept for one function


@dataclass
class _Trial:
    """One function's calls, judged under the guesses that were kept so far."""

    options: FunctionOptions
    judged: Sequence[Judged]
    kept: list[OptionGuess] = field(default_factory=list)

    @property
    def deciding(self) -> list[Judged]:
        return verdicts.split(self.judged, self.options)[0]

    @property
    def agrees(self) -> bool:
        calls = self.deciding
        is_settled = all(one.verdict in ("agrees", "not compared") for one in calls)
        has_evidence = any(one.is_evidence for one in calls)
        return is_settled and has_evidence and not verdicts.uncalled_functions(calls, self.options)

    @property
    def lines_up(self) -> bool:
        """Whether some values agree, so that an option has not merely left everything out."""
        comparisons = (one.comparison for one in self.deciding if one.comparison is not None)
        quantities = (quantity for one in comparisons for quantity in one.quantities)
        return any(one.status == "agrees" and one.field is not outcomes.FIELD for one in quantities)

    @property
    def is_close(self) -> bool:
        """Whether most calls give values, and most fields agree."""
        comparisons = [one.comparison for one in self.deciding if one.comparison is not None]
        fields = [one.status == "agrees" for each in comparisons for one in each.quantities]
        with_values = sum(map(outcomes.has_values, comparisons))
        return 2 * with_values > len(comparisons) and 2 * sum(fields) > len(fields)

    def faults(self) -> int:
        counts = (
            len(one.comparison.differences) if one.comparison is not None else one.verdict == "no verdict"
            for one in self.deciding
        )
        return sum(counts) + len(verdicts.uncalled_functions(self.deciding, self.options))


def proposals_for(
    exports: Sequence[str], judged: Mapping[str, Sequence[Judged]], log: Log, port: Port
) -> dict[str, Proposal]:
    """`exports` are those that do not agree. One that is not ported has no entry in `judged`."""
    trials = {
        name: _Trial(port.options.get(name) or FunctionOptions(), judged.get(name, ())) for name in exports
    }
    called = {call.export for call in log.calls}
    names = {name: guesses.of_name(name, port) for name in trials if name not in judged and name in called}
    _replay_with(names, trials, log, port)
    arguments = {name: guesses.of_arguments(one.deciding, port, one.options) for name, one in trials.items()}
    _replay_with(arguments, trials, log, port)
    found = {}
    for name, trial in trials.items():
        trial = _improved(trial, port)
        # Names are worth pasting for what they uncover. Other options must settle the function.
        if not trial.agrees:
            trial.kept = (
                list(takewhile(lambda guess: guess.only_renames, trial.kept)) if trial.is_close else []
            )
        if trial.kept:
            options = port.options.get(name) or FunctionOptions()
            for guess in trial.kept:
                options = guess.added_to(options)
            line = _line(name, options)
            overlooks = Message("; ").join(dict.fromkeys(guess.overlooks for guess in trial.kept))
            found[name] = Proposal(line, line, overlooks, trial.agrees)
    return found


def _replay_with(
    guessed: Mapping[str, OptionGuess | None], trials: dict[str, _Trial], log: Log, port: Port
) -> None:
    changed = {name: guess for name, guess in guessed.items() if guess}
    if not changed:
        return
    for name, guess in changed.items():
        trials[name] = _Trial(guess.added_to(trials[name].options), (), [*trials[name].kept, guess])
    options = {**port.options, **{name: trial.options for name, trial in trials.items()}}
    log = _calls_needed(changed, log, port)
    replays = port.replay(log, changed, options=options)
    for name, judged in judging.judge_all(log.calls, replays, port, changed, options).items():
        trials[name].judged = judged


def _calls_needed(exports: Collection[str], log: Log, port: Port) -> Log:
    """Their own calls, and those that make their arguments or set up state that they read."""
    known = port.package.exports
    reads_state = any(name not in known or known[name].reads_state for name in exports)
    kept, makers = [], set[int]()
    for call in reversed(log.calls):
        if call.export in exports or call.number in makers or (call.changes_state and reads_state):
            kept.append(call)
            makers.update(handle.call for handle in handles_in(call))
    return replace(log, calls=tuple(reversed(kept)))


def _improved(trial: _Trial, port: Port) -> _Trial:
    """Keeps each guess that leaves fewer faults, without running the port again."""
    for _ in range(_MOST_STEPS):
        faults = trial.faults()
        if not faults:
            break
        attempts = (
            _under(guess, trial, port) for guess in guesses.of_values(trial.deciding, port, trial.options)
        )
        better = next((one for one in attempts if one.faults() < faults and one.lines_up), None)
        if better is None:
            break
        trial = better
    return trial


def _under(guess: OptionGuess, trial: _Trial, port: Port) -> _Trial:
    options = guess.added_to(trial.options)
    judged = [judging.judged_again(one, port, options) for one in trial.judged]
    return _Trial(options, judged, [*trial.kept, guess])


def with_proposal(check: Check, proposal: Proposal) -> Check:
    if check.comparison is None:
        return replace(check, proposals=(proposal,))
    return replace(check, comparison=replace(check.comparison, proposals=(proposal,)))


def block(proposals: Mapping[str, Proposal], pair: PackagePair, package: str) -> Iterator[Message]:
    """All the proposals, as lines for pyproject.toml."""
    if not proposals:
        return
    agreeing = sum(proposal.agrees for proposal in proposals.values())
    gain = (
        Message("{} would agree", Count(agreeing, "more function"))
        if agreeing
        else Message("more could be compared")
    )
    if pair.name:
        text = "With these lines, {}. Put those that you accept under [tool.rtwin.pairs.{}]{}:"
        replacing = Message(", in place of any for the same function") if pair.functions else Message()
        lines = [Message(text, gain, _key(pair.name), replacing)]
    else:
        lines = [
            Message("With this table in pyproject.toml, {}. Keep the lines that you accept:", gain),
            Message("[tool.rtwin.pairs.{}]", _key(package)),
            Message("r-package = {}", _value(Name(pair.r_package))),
            Message("python-module = {}", _value(Name(pair.python_module))),
            *([Message("python = {}", _value(Name(pair.python)))] if pair.python else []),
        ]
    for proposal in proposals.values():
        lines.append(
            proposal.keywords if proposal.agrees else proposal.keywords + Message("  # still differs")
        )
    yield Message("\n").join(lines)


def _line(export: str, options: FunctionOptions) -> Message:
    table: dict[str, Any] = {"name": options.name, "arguments": options.arguments}
    for keyword, value in options.compare.items():
        table["fields" if keyword == "rename" else keyword.replace("_", "-")] = value
    entries = {Words(key): value for key, value in table.items() if value or value == 0}
    if not options.inner:
        entries[Words("inner")] = False
    return Message("functions.{} = {}", _key(export), _value(entries))


def _key(name: object) -> Message:
    return Name(name) if re.fullmatch(r"[A-Za-z0-9_-]+", str(name)) else _value(Name(name))


def _value(value: Any) -> Message:
    """As TOML writes it."""
    if isinstance(value, Mapping):
        entries = (Message("{} = {}", _key(key), _value(entry)) for key, entry in value.items())
        return Message("{{ {} }}", Message(", ").join(entries))
    if isinstance(value, list | tuple):
        return Message("[{}]", Message(", ").join(map(_value, value)))
    text = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return Words(text)
    return Message('"{}"', value if text[1:-1] == value else text[1:-1])
