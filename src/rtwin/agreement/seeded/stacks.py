"""Seeded runs as users hold them become, for each field, two stacks with a row for each run."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align.tree import PairModels
from rtwin.agreement.equal import Allowance, Floats
from rtwin.agreement.findings import Findings
from rtwin.agreement.judge.cells import Cells
from rtwin.agreement.options import Options
from rtwin.agreement.verdict import examine
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Words
from rtwin.results.proposal import NoVerdict
from rtwin.values.arrow import as_pandas

FEWEST_RUNS = 10
LABELS_CHECKED = 200  # spread over a field, to see that every run lists its values in one order

_SHAPE = Message("Give a list with one entry for each seed, as from lapply(seeds, run) or map(run, seeds).")

FieldsOfRun = dict[str, tuple[Cells, Allowance]]


@dataclass(frozen=True)
class Stack:
    """One field. Missing values are NaN."""

    field: str
    r: Floats
    python: Floats
    where: Callable[[int], str]
    rtol: float
    atol: Any

    @property
    def slack(self) -> Floats:
        """The gap that the tolerances allow in each cell."""
        return self.atol + self.rtol * np.abs(self.r.mean(axis=0))


def as_runs(given: Any, language: str) -> list[Any]:
    """One entry for each seed. A layout in which cells could be mistaken for runs is refused."""
    given = as_pandas(given)
    if isinstance(given, pd.DataFrame) and all(isinstance(name, str) for name in given.columns):
        if not given.columns.is_unique:
            raise RtwinError(Message("{}'s runs have two columns of one name.", Words(language)))
        runs = given.to_dict("records")
    elif getattr(given, "ndim", 1) > 1:
        template = (
            "{}'s runs are a matrix, whose runs could be its rows or its columns. Pass "
            "list(matrix) for rows. R's sapply and replicate make a column of each run: give them"
            " simplify = FALSE."
        )
        raise RtwinError(Message(template, Words(language)))
    elif isinstance(given, Mapping | Set | str | bytes) or not isinstance(given, Iterable):
        raise RtwinError(
            Message("{}'s runs are a {}. {}", Words(language), Words(type(given).__name__), _SHAPE)
        )
    else:
        runs = [given] if getattr(given, "ndim", 1) == 0 else list(given)
    if len(runs) < FEWEST_RUNS:
        template = "{} has {}. It takes at least {} on each side to measure the noise from seed to seed."
        raise RtwinError(Message(template, Words(language), Count(len(runs), "run"), Count(FEWEST_RUNS)))
    return runs


def stack(
    r_runs: list[Any], python_runs: list[Any], options: Options, pair_models: PairModels
) -> tuple[list[Stack], Findings]:
    """The stacks, and what pairing the runs found: alignments, fields left out, differences in structure."""
    first, found = _pair(r_runs[0], python_runs[0], options, pair_models)
    rows: dict[str, tuple[list[Floats], list[Floats]]] = {field: ([], []) for field in first}
    labels = {field: _labels(cells) for field, (cells, _) in first.items()}
    faults = [(difference.field, difference.kind) for difference in found.differences]
    for at in range(max(len(r_runs), len(python_runs))):
        run, its = _pair(r_runs[at % len(r_runs)], python_runs[at % len(python_runs)], options, pair_models)
        if (
            labels != {field: _labels(cells) for field, (cells, _) in run.items()}
            or [(difference.field, difference.kind) for difference in its.differences] != faults
        ):
            template = (
                "Run {} is not laid out as run 1 is. Every run must hold the same fields and labels, "
                "with the same lengths and in the same order. Leave out a field that cannot with "
                "ignore=."
            )
            raise RtwinError(Message(template, Count(at + 1)))
        for field, (cells, _) in run.items():
            for side, values in zip(rows[field], _numbers(cells), strict=True):
                side.append(values)
    stacks = []
    for field, (cells, allowance) in first.items():
        r, python = np.array(rows[field][0][: len(r_runs)]), np.array(rows[field][1][: len(python_runs)])
        stacks.append(Stack(field, r, python, cells.where, allowance.rtol, allowance.atol))
    return stacks, found


def _pair(
    in_r: Any, in_python: Any, options: Options, pair_models: PairModels
) -> tuple[FieldsOfRun, Findings]:
    run: FieldsOfRun = {}

    def collect(cells: Cells, allowance: Allowance, *_: Any) -> None:
        if cells.field in run:
            raise RtwinError(Message("A run has two fields named {}. Rename one.", cells.field))
        run[cells.field] = cells, allowance

    _, found = examine(in_r, in_python, options, pair_models, collect)
    if found.doubts:
        raise NoVerdict(found.doubts[0].reason)
    return run, found


def _labels(cells: Cells) -> tuple[int, list[str]]:
    size = len(cells.r)
    return size, [cells.where(at) for at in range(0, size, size // LABELS_CHECKED + 1)]


def _numbers(cells: Cells) -> list[Floats]:
    sides = [cells.r.plain(), cells.python.plain()]
    for language, column, values in zip(("R", "Python"), (cells.r, cells.python), sides, strict=True):
        if values.dtype.kind != "f" or column.coded:
            template = (
                "{} does not hold real numbers in {}, so it has no mean. For classes, compare "
                "probabilities or an error rate; or leave it out with ignore={!r}."
            )
            raise RtwinError(Message(template, cells.field, Words(language), cells.field))
        if np.isinf(values).any():
            template = "{} is infinite in one of {}'s runs, so it has no mean."
            raise RtwinError(Message(template, cells.field, Words(language)))
    return sides
