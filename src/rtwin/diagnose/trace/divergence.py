"""A divergence: a value of R's and its counterpart in Python that differ. Also, what each was made from."""

from dataclasses import dataclass
from typing import Literal

from rtwin.diagnose.trace.history import RecordedColumn, Rows, Version
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.vectors import Mask


@dataclass(frozen=True, eq=False)
class Divergence:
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

    suspects: list[Version]  # the other side lacks these
    confirmed: list[Version]  # the other side has these too
    read: list[Rows]  # the rows that were read on the way


def upstream(matcher: Matcher, made: Version | Rows) -> Upstream:
    found = Upstream([], [], [])
    waiting: list[RecordedColumn] = list(made.uses)
    seen: set[tuple[Version | Rows, bool]] = {(made, False), (made, True)}
    for column in waiting:
        is_confirmed = matcher.is_confirmed(column)
        among = found.confirmed if is_confirmed else found.suspects
        if (column.version, is_confirmed) not in seen:
            seen.add((column.version, is_confirmed))
            among.append(column.version)
            waiting += [] if is_confirmed else column.version.uses
        rows = column.rows.whole
        if rows not in found.read and rows.length > 1 and column.version.table.kind != "model":
            found.read.append(rows)
    return found
