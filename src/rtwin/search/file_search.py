"""Search for an edit of the input files on which R and the port differ. The caller runs the trials."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rtwin import progress, settings
from rtwin.message import Count, Message, Name
from rtwin.results.journal import Check
from rtwin.search.edits import Edit, narrowed
from rtwin.search.file_plan import Change, Placed, Planner
from rtwin.search.inputs import InputTable
from rtwin.search.literals import Literals
from rtwin.search.reach import Reach

_PASSES = 2  # The second puts each change into other rows, and each missing value into a run of its own.


@dataclass(frozen=True)
class Trial:
    """What came of one run of both sides on edited files."""

    outcome: Literal["agrees", "differs", "refused"]  # "refused": R stopped or warned, or there is no verdict
    reach: Reach
    checks: tuple[Check, ...] = ()  # those that differ
    refusal: str = ""


@dataclass(frozen=True)
class Finding:
    edits: tuple[Edit, ...]
    trial: Trial


@dataclass
class FileSearch:
    """`run_trial` runs both sides with these edits. `reach` starts as that of the unedited run."""

    tables: Sequence[InputTable]
    literals: Literals
    run_trial: Callable[[Sequence[Edit]], Trial]
    reach: Reach
    difference: Finding | None = None
    refusals: list[Finding] = field(default_factory=list)
    runs: int = 0
    _trials: dict[frozenset[Edit], Trial] = field(default_factory=dict)
    _planned: set[Change] = field(default_factory=set)
    _settled: set[Change] = field(default_factory=set)  # those that have agreed
    _dropped: set[Change] = field(default_factory=set)  # those that were refused

    @property
    def edits_tried(self) -> int:
        return len(
            {edit for edits, trial in self._trials.items() if trial.outcome != "refused" for edit in edits}
        )

    @property
    def changes_left(self) -> int:
        """How many kinds of edit the budget left no run for."""
        return len(self._planned - self._settled - self._dropped)

    def search(self) -> None:
        """Stops at the first difference, which is narrowed even if that goes over the budget."""
        in_force = settings.current()
        planner = Planner(self.tables, self.literals, in_force.vary_seed, in_force.vary_skip)
        deadline = time.monotonic() + in_force.vary_seconds
        self._planned.update(planner.changes)
        with progress.task("varying the input files, run", in_force.vary_runs) as self._task:
            for run in self._runs(planner):
                if self.runs >= in_force.vary_runs or time.monotonic() > deadline:
                    break
                self._try(run)
                if self.difference:
                    break

    def _runs(self, planner: Planner) -> Iterator[list[Placed]]:
        self._again: deque[list[Placed]] = deque()
        for number in range(_PASSES):
            aimed = planner.aimed_at(self.reach.missed())
            for changes in aimed, [change for change in planner.changes if change not in aimed]:
                yield from planner.runs(changes, missing_apart=number > 0)
            while self._again:
                yield self._again.popleft()

    def _try(self, run: list[Placed]) -> None:
        run = [placed for placed in run if placed[0] not in self._dropped]
        changes = list(dict.fromkeys(change for change, _ in run))
        if not changes:
            return
        trial = self._trial(_edits_of(run))
        if trial.outcome == "agrees":
            self._settled.update(changes)
        elif trial.outcome == "differs":
            edits = narrowed(_edits_of(run), self._first_that_differs)
            self.difference = Finding(tuple(edits), self._trial(edits))
        elif len(changes) == 1:
            self.refusals.append(Finding(tuple(run[0][1]), trial))
            self._dropped.update(changes)
        else:
            # The halves wait until the other changes have had a run. Changes of one column stay together.
            changes.sort(key=lambda change: (change.table, change.column))
            for half in changes[: len(changes) // 2], changes[len(changes) // 2 :]:
                self._again.append([placed for placed in run if placed[0] in half])

    def _first_that_differs(self, parts: list[list[Edit]]) -> int | None:
        return next((at for at, part in enumerate(parts) if self._trial(part).outcome == "differs"), None)

    def _trial(self, edits: Sequence[Edit]) -> Trial:
        key = frozenset(edits)
        if key not in self._trials:
            self._trials[key] = trial = self.run_trial(edits)
            self.runs += 1
            self._task.done, self._task.total = self.runs, max(self.runs, self._task.total or 0)
            if trial.outcome == "agrees":
                self.reach |= trial.reach
        return self._trials[key]


def _edits_of(run: list[Placed]) -> list[Edit]:
    return [edit for _, edits in run for edit in edits]


def described(edits: Sequence[Edit], tables: Sequence[InputTable]) -> Message:
    """Such as "sales.csv, row 4, amount = 1000". Rows count from 1, below the header."""
    return Message("; ").join(_described(edit, tables[edit.target]) for edit in edits)


def _described(edit: Edit, table: InputTable) -> Message:
    file, row = Name(settings.current().shown(table.path)), Count(edit.row + 1)
    if edit.action == "repeat row":
        return Message("{}, row {} twice", file, row)
    column, value = Name(table.columns[edit.column].name), table.shown(edit.column, edit.value)
    if edit.action == "drop level":
        return Message("{}, no row with {} = {}", file, column, value)
    if edit.value is None:
        return Message("{}, row {}, {} = NA" if value else "{}, row {}, {} blank", file, row, column)
    return Message("{}, row {}, {} = {}", file, row, column, value)
