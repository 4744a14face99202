"""`rename=`, for the columns, members and labels that found no partner."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.findings import FailedTable
from rtwin.agreement.forms.columns import Column
from rtwin.agreement.forms.grid import as_grid
from rtwin.diagnose.proposals.strict_run import Guess, StrictRun
from rtwin.labels import AmbiguousLabels, match_terms
from rtwin.message import Message, Name

MOST_RENAMES = 30  # a longer mapping is of little use
MOST_LONE_ROWS = 2000  # whose labels are read; a few labels may account for many rows of a key

Unpaired = dict[Any, Callable[[], Hashable]]  # each name, and a fingerprint of its values


def renames(run: StrictRun) -> Iterator[Guess]:
    given = run.options.get("rename") or {}
    pairs: dict[Any, Any] = {}
    is_sure = True
    for in_r, in_python in (*_lone_fields(run), *_lone_labels(run)):
        in_r = {name: values for name, values in in_r.items() if name not in pairs and name not in given}
        taken = {*pairs.values(), *given.values()}
        in_python = {name: values for name, values in in_python.items() if name not in taken}
        if max(len(in_r), len(in_python)) <= MOST_RENAMES:
            sure, likely = _pair(in_r, in_python)
            pairs |= sure | likely
            is_sure = is_sure and not likely
    if 0 < len(pairs) <= MOST_RENAMES:
        overlooks = Message("the difference in names")
        yield Guess({"rename": {**given, **pairs}}, overlooks, is_step=True, is_sure=is_sure)


def _pair(r: Unpaired, python: Unpaired) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The pairs that have similar names or equal values; then the rest in order, if their numbers fit."""
    if not (r and python):
        return {}, {}
    names = list(r), list(python)
    try:
        sure = dict(match_terms(*names).pairs(*names))
    except AmbiguousLabels:
        sure = {}
    by_values: dict[Hashable, list[Any]] = {}
    for name in python:
        if name not in sure.values():
            by_values.setdefault(python[name](), []).append(name)
    for name in r:
        if name not in sure and (fingerprint := r[name]()) is not None and by_values.get(fingerprint):
            sure[name] = by_values[fingerprint].pop(0)
    left = [name for name in r if name not in sure], [name for name in python if name not in sure.values()]
    return sure, dict(zip(*left, strict=True)) if len(left[0]) == len(left[1]) else {}


def _lone_fields(run: StrictRun) -> Iterator[tuple[Unpaired, Unpaired]]:
    by_parent: dict[tuple[str, ...], dict[str, Unpaired]] = {}
    for mismatch in run.found.lone:
        lone = mismatch.lone
        assert lone is not None
        name = lone.name if lone.is_label else Name(lone.name)
        sides = by_parent.setdefault(mismatch.place.path[:-1], {"R": {}, "Python": {}})
        if isinstance(lone.name, str):
            sides[lone.language][name] = _fingerprinter(lone.value)
    return ((sides["R"], sides["Python"]) for sides in by_parent.values())


def _lone_labels(run: StrictRun) -> Iterator[tuple[Unpaired, Unpaired]]:
    for failed in run.found.tables:
        rows = failed.rows
        if rows is None or rows.matching is None or rows.labels is None or failed.up_to == "order":
            continue
        if 0 < len(rows.matching.only_r) == len(rows.matching.only_python) <= MOST_LONE_ROWS:
            sides = _labels_by_level(failed, 0), _labels_by_level(failed, 1)
            for level in sides[0].keys() & sides[1].keys():
                yield _without(sides[0][level], sides[1][level]), _without(sides[1][level], sides[0][level])


def _labels_by_level(failed: FailedTable, side: int) -> dict[int, Unpaired]:
    """The text in the labels of one side's lone rows. Numbers and dates are not names."""
    rows = failed.rows
    assert rows is not None
    assert rows.matching is not None
    assert rows.labels is not None
    levels: dict[int, Unpaired] = {}
    for at in (rows.matching.only_r, rows.matching.only_python)[side].tolist():
        label = rows.labels[side](at)
        value = failed.columns[0].unaligned[side].item(at) if failed.columns else None
        for level, part in enumerate(label if isinstance(label, tuple) else (label,)):
            if isinstance(part, str) and not part[:1].isdigit():
                levels.setdefault(level, {})[Name(part) if failed.model else part] = _fingerprinter(value)
    return levels


def _without(names: Unpaired, others: Mapping[Any, Any]) -> Unpaired:
    return {name: values for name, values in names.items() if name not in others}


def _fingerprinter(value: Any) -> Callable[[], Hashable]:
    def of_value() -> Hashable:
        grid = as_grid(value)
        return None if grid is None or not grid.is_vector else fingerprint(grid.column(0))

    return of_value


def fingerprint(column: Column) -> Hashable:
    """The same for two columns with the same values in any order, to about six digits. None if unknown."""
    if column.kind in ("objects", "nothing") or column.missing.all():
        return None
    if column.kind == "numbers":
        sizes = np.abs(column.plain())
        negative = int(np.count_nonzero(column.plain().real < 0))
        return len(column), negative, f"{np.nansum(sizes):.6g}", f"{np.nanmax(sizes):.6g}"
    present = np.flatnonzero(~column.missing)
    values = column.words() if column.kind == "text" else column.values.as_unit("us", round_ok=True).asi8
    codes, distinct = pd.factorize(values.take(present))
    hashes = pd.util.hash_array(np.asarray(distinct))
    return len(column), int((hashes * np.bincount(codes).astype(np.uint64)).sum())
