"""The search: single changes, then pairs; and again after each cause."""

import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from rtwin import progress
from rtwin.bridge.codec.nodes import Node
from rtwin.diagnose.explain.explanation import Cause, Explanation, explanation_of
from rtwin.diagnose.explain.ranking import KINDS, in_order, is_believed, rank
from rtwin.diagnose.explain.rerunning import CodeChange, NotRerun, Rerunner, RFailed, Target, Variant
from rtwin.diagnose.explain.scoring import (
    Judge,
    JudgedRerun,
    gain,
    judged,
    mismatches_of,
    shrinks_solver_noise,
    worsens,
)
from rtwin.errors import RTimeout, RtwinError
from rtwin.message import Count, Message, Words, message_of
from rtwin.results.comparison import Comparison

MOST_PAIRED = 14  # changes, of which every two are tried together
MOST_PAIRS = 150
PAIR_DIGITS = 2  # of evidence that a pair costs, since about a hundred more variants are tried
SWITCHES = ("lookalike", "argument")  # the kinds that may do nothing until another change is made
MOST_CONFIRMED = 3  # matches that may fail to repeat before the rest are given up


def explain(
    target: Target,
    judge: Judge,
    expected: Comparison | None = None,
    suspects: Sequence[tuple[Path, int]] = (),
) -> Explanation:
    """`expected` is what the check found, which the unchanged code must give again."""
    in_force = target.request.settings
    if in_force.mode == "replay":
        return not_rerun(Message('A replay has no R. Run with the mode "live".'))
    began, search = time.monotonic(), None
    try:
        with progress.task("rerunning R to find the cause") as task:
            search = _started(target, judge, expected, began + in_force.explain_seconds)
            search.run(suspects, task)
        ending = Words(f"in {time.monotonic() - began:.0f} s")
    except RTimeout:
        ending = Words(f"within the limit of {in_force.explain_seconds:g} s (the setting explain-seconds)")
    except (NotRerun, RtwinError) as error:
        if search is None:
            return not_rerun(message_of(error))
        ending = Message("until the reruns stopped ({})", message_of(error))
    if search is None:
        return not_rerun(Message("One run did not finish {}.", ending))
    extent = Message("with {}, {}", Count(search.tried, "change"), ending)
    return explanation_of(search.causes, search.doubtful, search.unconverged(), extent)


def not_rerun(reason: str) -> Explanation:
    return Explanation(notes=(Message("R was not rerun. {}", reason),))


def _started(target: Target, judge: Judge, expected: Comparison | None, deadline: float) -> "Search":
    """A search on as few statements as give the difference again."""
    try:
        search = Search(Rerunner(target, deadline, wide=False), judge)
        if search.repeats(expected) and (expected is not None or not search.reruns.draws):
            return search
    except (RFailed, LookupError):
        pass
    try:
        search = Search(Rerunner(target, deadline, wide=True), judge)
        if search.repeats(expected):
            return search
    except LookupError:
        pass
    raise NotRerun(Message("Even unchanged, it does not give the value that was checked."))


class Search:
    def __init__(self, reruns: Rerunner, judge: Judge) -> None:
        self.reruns, self._judge = reruns, judge
        self.causes: list[Cause] = []
        self.doubtful: list[Cause] = []  # whole matches that chance could give
        self.tried = 0
        self._now = judged(reruns.as_python(reruns.plain), judge)  # with the causes found so far
        self._effects: dict[CodeChange, JudgedRerun | None] = {}  # None for a change that altered nothing
        self._task = progress.Task("")

    def repeats(self, expected: Comparison | None) -> bool:
        found = self._now.comparison
        if expected is None:
            return not found.agrees
        gaps = [
            [f"{quantity.worst_gap:.6g}" for quantity in one.quantities if quantity.differing]
            for one in (found, expected)
        ]
        return mismatches_of(found).keys() == mismatches_of(expected).keys() and gaps[0] == gaps[1]

    def run(self, suspects: Sequence[tuple[Path, int]], task: progress.Task) -> None:
        """Find one cause after another, until nothing differs or nothing helps."""
        self._task = task
        changes = in_order(self.reruns.changes, {field for field, _ in self._now.mismatches}, suspects)
        while not (self.causes and self.causes[-1].gain.is_whole):
            kept = self._kept()
            singles = sorted((c for c in changes if c not in kept), key=self._priority)
            cause = self._best((change,) for change in singles) or self._best(
                islice(self._pairs(), MOST_PAIRS)
            )
            if cause is None:
                return
            self.causes.append(cause)

    def unconverged(self) -> CodeChange | None:
        """A tighter tolerance that brings R nearer to Python, where nothing gives Python's answer."""
        solvers = ((change, effect) for change, effect in self._effects.items() if change.kind == "solver")
        return next(
            (change for change, effect in solvers if effect and shrinks_solver_noise(self._now, effect)), None
        )

    def _kept(self) -> Variant:
        return tuple(change for cause in self.causes for change in cause.changes)

    def _priority(self, change: CodeChange) -> int:
        """After a cause is found: first those that fixed something too, last those that did nothing."""
        if change not in self._effects:
            return 1
        effect = self._effects[change]
        return (
            3 if effect is None else 0 if not self._now.mismatches.keys() <= effect.mismatches.keys() else 2
        )

    def _best(self, variants: Iterable[Variant]) -> Cause | None:
        """The change that explains the most, if a clean R confirms it."""
        found: list[Cause] = []
        for batch in self._batches(list(variants)):
            new = [cause for variant, verdict in batch if (cause := self._cause(variant, verdict))]
            self.doubtful += [cause for cause in new if cause.gain.is_whole and not is_believed(cause)]
            found += filter(is_believed, new)
            if found and self._is_enough(found):
                break
        found.sort(key=rank)
        for cause in found[:MOST_CONFIRMED]:
            verdict = self._verdict(self.reruns.confirmed((*self._kept(), *cause.changes)))
            if verdict and (again := gain(self._now, verdict)) and again.cleared == cause.gain.cleared:
                self._now = verdict
                alike = (
                    other for other in found if other is not cause and rank(other)[:3] == rank(cause)[:3]
                )
                return replace(
                    cause, others=tuple(one.changes for one in alike if one.gain.cleared == again.cleared)
                )
        return None

    def _is_enough(self, found: list[Cause]) -> bool:
        """While a part is unexplained, or only roughly, a better change may be yet to come."""
        close = [cause for cause in found if not cause.gain.agreed_digits]
        covered = {mismatch for cause in close for mismatch in cause.gain.cleared}
        return covered == self._now.mismatches.keys() or bool(self.causes) or self.reruns.is_late()

    def _cause(self, variant: Variant, verdict: JudgedRerun | None) -> Cause | None:
        gained = gain(self._now, verdict) if verdict else None
        if gained is None:
            return None
        return Cause(variant, replace(gained, digits=gained.digits - PAIR_DIGITS * (len(variant) - 1)))

    def _batches(self, variants: list[Variant]) -> Iterator[list[tuple[Variant, JudgedRerun | None]]]:
        kept, done = self._kept(), 0
        while done < len(variants):
            self._task.done, self._task.total = self.tried, self.tried + len(variants) - done
            nodes = self.reruns.results([(*kept, *variant) for variant in variants[done:]])
            verdicts = {id(node): self._verdict(node) for node in {id(node): node for node in nodes}.values()}
            batch = [
                (variant, verdicts[id(node)]) for variant, node in zip(variants[done:], nodes, strict=False)
            ]
            for (variant, verdict), node in zip(batch, nodes, strict=True):
                if len(variant) == 1 and verdict:
                    self._effects[variant[0]] = None if node is self.reruns.plain else verdict
            done, self.tried = done + len(nodes), self.tried + len(nodes)
            yield batch

    def _verdict(self, node: Node | None) -> JudgedRerun | None:
        if node is None:
            return None
        if node is self.reruns.plain and not self.causes:
            return self._now
        try:
            with warnings.catch_warnings(action="ignore"):
                return judged(self.reruns.as_python(node), self._judge)
        except Exception:  # changed code can give anything, and what cannot be judged is not a match
            return None

    def _pairs(self) -> Iterator[Variant]:
        """Two causes in the same cells hide each other. And a switch may matter only with another."""
        kept = self._kept()
        effects = {change: effect for change, effect in self._effects.items() if change not in kept}
        moving = [
            change
            for change, effect in effects.items()
            if effect and effect.comparison != self._now.comparison and not worsens(self._now, effect)
        ]
        moving = sorted(moving, key=lambda change: KINDS.index(change.kind))[:MOST_PAIRED]
        yield from combinations(moving, 2)
        idle = [change for change, effect in effects.items() if effect is None and change.kind in SWITCHES]
        yield from ((one, other) for one in moving for other in idle if one.site and one.site == other.site)
