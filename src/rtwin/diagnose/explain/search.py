"""The search: single changes, then numbers to solve for, then pairs; and again after each cause."""

import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from rtwin import progress
from rtwin.bridge.codec.nodes import Node
from rtwin.diagnose.explain import solving
from rtwin.diagnose.explain.explanation import Cause, Explanation, worded
from rtwin.diagnose.explain.ranking import KINDS, in_order, is_believed, merit
from rtwin.diagnose.explain.rerunning import Change, NotRerun, Reruns, RFailed, Target, Variant
from rtwin.diagnose.explain.scoring import Judge, Verdict, faults_of, gain, settles, spoils, verdict_on
from rtwin.errors import RTimeout, RtwinError
from rtwin.results.comparison import Comparison
from rtwin.results.describe import count

MOST_PAIRED = 14  # changes, of which every two are tried together
MOST_PAIRS = 150
SWITCHES = ("lookalike", "argument")  # the kinds that may do nothing until another change is made
MOST_CONFIRMED = 3  # matches that may fail to repeat before the rest are given up
QUIET_SECONDS = 2.0  # between two lines of progress


def explain(
    target: Target,
    judge: Judge,
    expected: Comparison | None = None,
    suspects: Sequence[tuple[Path, int]] = (),
) -> Explanation:
    """`expected` is what the check found, which the unchanged code must give again."""
    in_force = target.request.settings
    if in_force.mode == "replay":
        return Explanation(notes=('not rerun: replay has no R; run with the mode "live"',))
    began, search = time.monotonic(), None
    try:
        search = _started(target, judge, expected, began + in_force.explain_seconds)
        search.run(suspects)
        ending = f"in {time.monotonic() - began:.0f} s"
    except RTimeout:
        ending = f"within the budget of {in_force.explain_seconds:g} s (the setting explain-seconds)"
    except (NotRerun, RtwinError) as error:
        if search is None:
            return Explanation(notes=(f"not rerun: {error}",))
        ending = f"before the reruns stopped: {error}"
    if search is None:
        return Explanation(notes=(f"not rerun: R did not finish one run {ending}",))
    extent = f"among {count(search.tried, 'change')}, {ending}"
    return worded(search.causes, search.leads, search.unconverged(), extent)


def _started(target: Target, judge: Judge, expected: Comparison | None, deadline: float) -> "Search":
    """A search on as few statements as give the difference again."""
    try:
        search = Search(Reruns(target, deadline, wide=False), judge)
        if search.repeats(expected) and (expected is not None or not search.reruns.draws):
            return search
    except (RFailed, LookupError):
        pass
    try:
        search = Search(Reruns(target, deadline, wide=True), judge)
        if search.repeats(expected):
            return search
    except LookupError:
        pass
    raise NotRerun("run again unchanged, R does not give the value that was checked")


class Search:
    def __init__(self, reruns: Reruns, judge: Judge) -> None:
        self.reruns, self._judge = reruns, judge
        self.causes: list[Cause] = []
        self.leads: list[Cause] = []  # whole matches that chance could give
        self.tried = 0
        self._now = verdict_on(reruns.as_python(reruns.plain), judge)  # with the causes found so far
        self._effects: dict[Change, Verdict | None] = {}  # None for a change that altered nothing
        self._last_said = time.monotonic()

    def repeats(self, expected: Comparison | None) -> bool:
        found = self._now.comparison
        if expected is None:
            return not found.agrees
        gaps = [
            [f"{quantity.worst_gap:.6g}" for quantity in one.quantities if quantity.differing]
            for one in (found, expected)
        ]
        return faults_of(found).keys() == faults_of(expected).keys() and gaps[0] == gaps[1]

    def run(self, suspects: Sequence[tuple[Path, int]]) -> None:
        """Find one cause after another, until nothing differs or nothing helps."""
        changes = in_order(self.reruns.changes, {field for field, _ in self._now.faults}, suspects)
        while not (self.causes and self.causes[-1].gain.is_whole):
            kept = self._kept()
            singles = sorted((c for c in changes if c.kind != "solve" and c not in kept), key=self._promise)
            cause = (
                self._best((change,) for change in singles)
                or self._solved([change for change in changes if change.kind == "solve"])
                or self._best(islice(self._pairs(), MOST_PAIRS))
            )
            if cause is None:
                return
            self.causes.append(cause)

    def unconverged(self) -> Change | None:
        """A tighter tolerance that brings R nearer to Python, where nothing gives Python's answer."""
        solvers = ((change, effect) for change, effect in self._effects.items() if change.kind == "solver")
        return next((change for change, effect in solvers if effect and settles(self._now, effect)), None)

    def _kept(self) -> Variant:
        return tuple(change for cause in self.causes for change in cause.changes)

    def _promise(self, change: Change) -> int:
        """After a cause is found: first those that mended something too, last those that did nothing."""
        if change not in self._effects:
            return 1
        effect = self._effects[change]
        return 3 if effect is None else 0 if not self._now.faults.keys() <= effect.faults.keys() else 2

    def _best(self, variants: Iterable[Variant]) -> Cause | None:
        """The change that explains the most, if a clean R confirms it."""
        found: list[Cause] = []
        for batch in self._batches(list(variants)):
            new = [cause for variant, verdict in batch if (cause := self._cause(variant, verdict))]
            self.leads += [cause for cause in new if cause.gain.is_whole and not is_believed(cause)]
            found += filter(is_believed, new)
            if found and self._is_enough(found):
                break
        found.sort(key=merit)
        for cause in found[:MOST_CONFIRMED]:
            verdict = self._verdict(self.reruns.confirmed((*self._kept(), *cause.changes)))
            if verdict and (again := gain(self._now, verdict)) and again.faults == cause.gain.faults:
                self._now = verdict
                alike = (
                    other for other in found if other is not cause and merit(other)[:3] == merit(cause)[:3]
                )
                return replace(
                    cause, others=tuple(one.changes for one in alike if one.gain.faults == again.faults)
                )
        return None

    def _is_enough(self, found: list[Cause]) -> bool:
        """While a part is unexplained, or only roughly, a better change may be yet to come."""
        close = [cause for cause in found if not cause.gain.agreed_digits]
        covered = {fault for cause in close for fault in cause.gain.faults}
        return covered == self._now.faults.keys() or bool(self.causes) or self.reruns.is_late()

    def _cause(self, variant: Variant, verdict: Verdict | None) -> Cause | None:
        gained = gain(self._now, verdict) if verdict else None
        if gained is None:
            return None
        # A number that was solved for was fitted to the gap, and so is no evidence itself.
        starts = self.reruns.changes
        fitted = sum(
            solving.digits_fitted(starts[change.number - 1].value, change.value) + 1
            for change in variant
            if change.kind == "solve"
        )
        return Cause(variant, replace(gained, digits=gained.digits - fitted - 2 * (len(variant) - 1)))

    def _batches(self, variants: list[Variant]) -> Iterator[list[tuple[Variant, Verdict | None]]]:
        kept, done = self._kept(), 0
        while done < len(variants):
            nodes = self.reruns.results([(*kept, *variant) for variant in variants[done:]])
            verdicts = {id(node): self._verdict(node) for node in {id(node): node for node in nodes}.values()}
            batch = [
                (variant, verdicts[id(node)]) for variant, node in zip(variants[done:], nodes, strict=False)
            ]
            for (variant, verdict), node in zip(batch, nodes, strict=True):
                if len(variant) == 1 and variant[0].kind != "solve" and verdict:
                    self._effects[variant[0]] = None if node is self.reruns.plain else verdict
            done, self.tried = done + len(nodes), self.tried + len(nodes)
            self._say(len(variants) - done)
            yield batch

    def _verdict(self, node: Node | None) -> Verdict | None:
        if node is None:
            return None
        if node is self.reruns.plain and not self.causes:
            return self._now
        try:
            with warnings.catch_warnings(action="ignore"):
                return verdict_on(self.reruns.as_python(node), self._judge)
        except Exception:  # changed code can give anything, and what cannot be judged is no match
            return None

    def _solved(self, numbers: list[Change]) -> Cause | None:
        def verdicts_of(changes: Sequence[Change]) -> list[Verdict | None]:
            return [verdict for batch in self._batches([(one,) for one in changes]) for _, verdict in batch]

        return self._best((change,) for change in solving.solutions(numbers, self._now, verdicts_of))

    def _pairs(self) -> Iterator[Variant]:
        """Two causes in the same cells hide each other. And a switch may matter only with another."""
        kept = self._kept()
        effects = {change: effect for change, effect in self._effects.items() if change not in kept}
        moving = [
            change
            for change, effect in effects.items()
            if effect and effect.comparison != self._now.comparison and not spoils(self._now, effect)
        ]
        moving = sorted(moving, key=lambda change: KINDS.index(change.kind))[:MOST_PAIRED]
        yield from combinations(moving, 2)
        idle = [change for change, effect in effects.items() if effect is None and change.kind in SWITCHES]
        yield from ((one, other) for one in moving for other in idle if one.site and one.site == other.site)

    def _say(self, waiting: int) -> None:
        if time.monotonic() - self._last_said > QUIET_SECONDS:
            self._last_said = time.monotonic()
            found = count(len(self.causes), "cause")
            progress.say(
                f"rtwin: rerunning R: {self.tried:,} changes tried, {waiting:,} waiting, {found} found"
            )
