"""Two counterparts that differ, and what each was made from."""

from dataclasses import dataclass
from typing import Literal

from rtwin.diagnose.trace.cells import Mask
from rtwin.diagnose.trace.history import Column, Rows, Version
from rtwin.diagnose.trace.matching import Matcher


@dataclass(frozen=True, eq=False)
class Parting:
    """Two counterparts that differ, R's first. `masks` picks the differing rows of each."""

    kind: Literal["values", "rows", "order"]
    sides: tuple[Version | Rows, Version | Rows]
    masks: tuple[Mask, Mask] | None
    behind: int | None = None  # the side that lacks a step, and so only has what it had before
    seen_in: tuple[Rows, Rows] | None = None  # the later rows that `masks` is about, if not those of `sides`

    def rows(self, side: int) -> Rows:
        made = (self.seen_in or self.sides)[side]
        return made if isinstance(made, Rows) else made.rows


@dataclass(frozen=True)
class Upstream:
    """What something was made from, as far back as versions that the other side has too."""

    suspects: list[Version]
    cleared: list[Version]
    read: list[Rows]


def upstream(matcher: Matcher, made: Version | Rows) -> Upstream:
    found = Upstream([], [], [])
    waiting: list[Column] = list(made.uses)
    for column in waiting:
        is_cleared = matcher.is_cleared(column)
        among = found.cleared if is_cleared else found.suspects
        if column.version not in among and column.version is not made:
            among.append(column.version)
            waiting += [] if is_cleared else column.version.uses
        rows = column.rows.whole
        if rows not in found.read and rows.length > 1 and column.version.table.kind != "model":
            found.read.append(rows)
    return found
