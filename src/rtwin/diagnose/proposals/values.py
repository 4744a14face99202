"""`atol=`, `up_to=` and `ignore=`, for cells that are paired rightly and still differ."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from rtwin.agreement.align.invariance import is_partition
from rtwin.agreement.align.nodes import Table
from rtwin.agreement.findings import FailedColumn
from rtwin.diagnose.proposals.strict_run import Guess, StrictRun
from rtwin.message import Gap, Message

SAMPLE = 1000  # cells that are looked at before the comparison is run again
# Rounding leaves gaps between these shares of the numbers that went in, taken to be at least 1 in size.
# A smaller gap is between two tiny values that were meant, such as p-values.
ROUNDING = 1e-22, 1e-11


def attributes(run: StrictRun) -> Iterator[Guess]:
    if fields := run.found.attributes:
        overlooks = Message("the difference in {}", Message(", ").join(dict.fromkeys(fields)))
        yield Guess({"ignore": run.with_names("ignore", fields)}, overlooks, is_step=True, is_sure=True)


def absolute_tolerance(run: StrictRun) -> Iterator[Guess]:
    if run.options.get("atol") is not None:
        return
    widest = 0.0
    for column in (columns := _numeric_columns(run)):
        r, python = (side.plain() for side in column.aligned)
        first = int(column.differs.argmax())
        if not abs(r[first] - python[first]) < 1:  # the usual case, settled without a pass over the column
            return
        size = max(1.0, float(np.abs(r).max(initial=0, where=np.isfinite(r))))
        gap = float(np.abs(r - python)[column.differs].max())
        if not ROUNDING[0] <= gap <= ROUNDING[1] * size:
            return
        widest = max(widest, gap)
    if columns:
        atol = float(f"1e{max(math.ceil(math.log10(widest)), -15)}")
        yield Guess({"atol": atol}, Message("every gap of up to {}, however small the values are", Gap(atol)))


def signs(run: StrictRun) -> Iterator[Guess]:
    def is_flipped(column: FailedColumn) -> bool:
        at = np.flatnonzero(column.differs[:SAMPLE])
        r, python = (side.take(at).plain() for side in column.aligned)
        return len(at) > 1 and bool(np.allclose(r, -python, rtol=1e-4, atol=0))

    if _numeric_columns(run):
        yield from _invariance(run, Message("sign"), is_flipped, Message("the sign of each column"))


def group_names(run: StrictRun) -> Iterator[Guess]:
    def is_relabelled(column: FailedColumn) -> bool:
        r, python = (side.take(np.arange(min(len(side), SAMPLE))) for side in column.aligned)
        if not (is_partition(r) and is_partition(python)):
            return False
        codes = [pd.factorize(side.plain())[0] for side in (r, python)]
        return 0 < codes[0].max() + 1 <= len(r) / 2 and codes[0].max() > 0 and np.array_equal(*codes)

    yield from _invariance(run, Message("labels"), is_relabelled, Message("what each group is called"))


def _invariance(
    run: StrictRun, up_to: Message, fits: Callable[[FailedColumn], bool], overlooks: Message
) -> Iterator[Guess]:
    columns = [column for failed in run.plain_tables for column in failed.columns]
    if not (columns and _only_cells_differ(run) and all(map(fits, columns))):
        return
    entries = dict.fromkeys((column.field for column in columns), up_to)
    is_one_of_many = isinstance(run.root, Table) and len(entries) < len(run.root.children)
    value = entries if is_one_of_many and not run.options.get("up_to") else run.for_fields("up_to", entries)
    if value:
        yield Guess({"up_to": value}, overlooks)


def _only_cells_differ(run: StrictRun) -> bool:
    return all(difference.kind in ("values", "type") for difference in run.found.differences)


def _numeric_columns(run: StrictRun) -> list[FailedColumn]:
    """The columns that differ, if nothing differs but the size of plain numbers."""
    columns = [column for failed in run.plain_tables for column in failed.columns]
    are_numbers = all(side.kind == "numbers" for column in columns for side in column.aligned)
    return columns if are_numbers and _only_cells_differ(run) else []
