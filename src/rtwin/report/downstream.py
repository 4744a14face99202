"""Tells, from the cells that differ, whether one result's difference is all accounted for by another's.

The cells cannot tell which was computed from which, so the one that was checked first is taken as the source.
"""

from functools import cached_property

from rtwin.report.evidence import Evidenced
from rtwin.results.describe import BARE

CHANCE = 1e-4  # rows that unrelated faults would share more often than this show nothing
FEWEST_PAIRS = 3  # of distinct values, where no column's name backs them: 1 for 2 may well occur twice
PRESENT = "present"  # in place of the value of a row that one side lacks
MOST_ROWS = 200_000  # past this, the sets would cost more than the rest of the report


class Footprint:
    """Where a check differs."""

    def __init__(self, check: Evidenced) -> None:
        assert check.comparison is not None
        self._rows, self._comparison = check.rows, check.comparison
        listed = set() if check.rows is None else {name.lstrip("'") for name in check.rows["field"].unique()}
        # A difference in names or shape has no rows, and no other result's rows account for it.
        self.is_whole = all(found.field in listed for found in check.comparison.differences)
        self.is_usable = check.rows is not None and 0 < len(check.rows) <= MOST_ROWS

    @cached_property
    def length(self) -> int:
        return max((quantity.cells for quantity in self._comparison.quantities), default=1)

    @cached_property
    def rows(self) -> frozenset[str]:
        assert self._rows is not None
        return frozenset(self._rows["where"].tolist())

    @cached_property
    def row_sets(self) -> list[frozenset[str]]:
        """The rows that differ in each column, and those that differ in any."""
        assert self._rows is not None
        by_column = (frozenset(rows.tolist()) for _, rows in self._rows.groupby("field")["where"])
        return list({*by_column, self.rows})

    @cached_property
    def groups(self) -> frozenset[str]:
        """Each value that differs, as it would read in a key: cover=None."""
        return frozenset(
            f"{name}={value.lstrip(chr(39))}" for name, *values in self.cells for value in values
        )

    @cached_property
    def cells(self) -> frozenset[tuple[str, str, str]]:
        """Each column with its two values, wherever the row now stands."""
        assert self._rows is not None
        columns = (
            self._rows[name].to_numpy(dtype=object, na_value="").tolist() for name in ("field", "r", "python")
        )
        return frozenset((name, str(r), str(python)) for name, r, python in zip(*columns, strict=True))


def link(source: Footprint, later: Footprint) -> str | None:
    """The evidence that `later` differs only because `source` does, or None."""
    if not (source.is_usable and later.is_usable and later.is_whole):
        return None
    return next((evidence for holds, evidence in _LINKS if holds(source, later)), None)


def _has_same_values(source: Footprint, later: Footprint) -> bool:
    named = all(column != BARE and PRESENT not in values for column, *values in later.cells)
    return later.cells <= source.cells and (named or len(later.cells) >= FEWEST_PAIRS)


def _has_same_rows(source: Footprint, later: Footprint) -> bool:
    length = min(source.length, later.length)
    return any(
        later.rows <= rows and min(1.0, len(rows) / length) ** len(later.rows) < CHANCE
        for rows in source.row_sets
    )


def _has_its_groups(source: Footprint, later: Footprint) -> bool:
    one_sided = all(PRESENT in values for _, *values in later.cells)
    return one_sided and all(not source.groups.isdisjoint(row.split(", ")) for row in later.rows)


def _has_its_columns_as_terms(source: Footprint, later: Footprint) -> bool:
    return later.rows <= {column for column, *_ in source.cells} - {BARE}


_LINKS = (
    (_has_same_values, "the same values differ"),
    (_has_same_rows, "it differs only in rows that differ there"),
    (_has_its_groups, "it lacks or gains only the groups of values that differ there"),
    (_has_its_columns_as_terms, "it differs only for the columns that differ there"),
)
