"""Which columns identify a table's rows: the user's key, or what the other side has as its row labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rtwin.agreement.align.nodes import ColumnPair, Mismatch, Place, Table
from rtwin.agreement.align.row_labels import may_be_row_numbers
from rtwin.agreement.forms.grid import Grid, is_numbered
from rtwin.agreement.options import Options, offer
from rtwin.errors import RtwinError
from rtwin.labels import match_labels
from rtwin.message import Message, Name, Words


class GivenKey(NamedTuple):
    columns: tuple[str, ...]
    is_required: bool  # it was given for this very table, and not for whichever frames have the columns


NO_KEY = GivenKey((), False)


def given_key(place: Place, options: Options) -> GivenKey:
    for above in place.and_above() if options.keys else ():
        for name in reversed(above.names()):
            if name in options.keys:
                return GivenKey(options.keys[name], above is place and options.check_fields)
    return GivenKey(options.key, not place.path and options.check_fields)


def with_labels_as_columns(
    r: Grid, python: Grid, key: GivenKey, place: Place, options: Options
) -> tuple[Grid, Grid, list[Any]]:
    """pandas keeps in the index what R keeps in columns, and R keeps in row names what polars must.

    Returns both tables with such labels as columns, and their names if they identify the rows.
    """
    sides, identifying = [r, python], list[Any]()
    for side in (0, 1):
        grid, other = sides[side], sides[1 - side]
        if grid.rows is None or is_numbered(grid.rows):
            continue
        is_unique = grid.rows.is_unique
        partners = _Partners(other, bool(side), place, options)
        if layout := _as_named_columns(grid, partners, key) or _as_first_column(grid, partners, key):
            if side == 0 and may_be_row_numbers(grid.rows):  # R's integer row names arrive less 1
                grid = replace(grid, rows=grid.rows + 1)
            sides[side] = grid.with_labels_as_columns(*layout)
            identifying = identifying or (layout[0] if is_unique else [])
    return sides[0], sides[1], identifying


class _Partners(NamedTuple):
    """The table that stands beside one whose labels may become columns."""

    grid: Grid
    is_r: bool
    place: Place
    options: Options

    def left_over(self, names: list[Any]) -> list[Any]:
        """Its columns that none of these names matches, and that the user has not left out."""
        if self.grid.names is None:
            return []
        columns = self.grid.names.tolist()
        if self.is_r:
            lone = match_labels(columns, names, self.options.renames).only_r
        else:
            lone = match_labels(names, columns, self.options.renames).only_python
        left = (columns[at] for at in lone)
        return [name for name in left if not self.options.mentions("ignore", self.place.child(name).names())]


Layout = tuple[list[Any], list[Any]]  # the names that the labels take, and those of the other columns


def _column_names(grid: Grid) -> list[Any]:
    if grid.names is not None:
        return grid.names.tolist()
    return [] if grid.title is None else [grid.title]


def _as_named_columns(grid: Grid, other: _Partners, key: GivenKey) -> Layout | None:
    """An index with names is made of columns, if the key names one or the other side has columns for it."""
    assert grid.rows is not None
    levels, names = list(grid.rows.names), _column_names(grid)
    if None in levels or set(levels) & set(names) or (grid.names is None and len(grid.shape) > 1):
        return None
    without, with_levels = other.left_over(names), other.left_over(levels + names)
    is_matched = len(with_levels) < len(without) or not set(levels).isdisjoint(key.columns)
    if grid.names is None and len(with_levels) == 1 and not names and is_matched:
        return levels, with_levels  # groupby().size() gives its counts no name
    # If the other side has no labels and a column to spare, the two may be one thing under two names.
    is_misnamed = grid.names is not None and bool(without) and may_be_row_numbers(other.grid.rows)
    return (levels, names) if names and (is_matched or (is_misnamed and grid.is_frame)) else None


def _as_first_column(grid: Grid, other: _Partners, key: GivenKey) -> Layout | None:
    """Beside a frame with no labels and one column more, the labels are its first column, or its key."""
    assert grid.rows is not None
    if grid.rows.nlevels > 1 or other.grid.names is None or not may_be_row_numbers(other.grid.rows):
        return None
    first, names = other.grid.names[0], _column_names(grid)
    if len(grid.shape) == 1 and not names and other.grid.is_frame and other.grid.width == 2:
        names = [other.grid.names[1]]  # a vector's values have no name
    lone = other.left_over(names) if 0 < len(names) < other.grid.width else []
    if in_key := [name for name in lone if str(name) in key.columns]:
        return in_key[:1], names
    return (lone, names) if lone == [first] and not may_be_row_numbers(grid.rows) else None


def with_key(table: Table, key: GivenKey, labels: list[Any]) -> Table:
    """Raises RtwinError if the user's key cannot serve. `labels` names the columns that were row labels."""
    found = [_named(table.pairs, str(name)) for name in labels]
    if found and all(len(pairs) == 1 for pairs in found):
        table = replace(table, labels=tuple(pairs[0] for pairs in found))
    if key.columns and (key.is_required or any(_named(table.children, name) for name in key.columns)):
        return replace(table, key=tuple(_column(table, name) for name in key.columns), has_given_key=True)
    table.key = table.labels
    return table


def _column(table: Table, name: str) -> ColumnPair:
    found, field = _named(table.children, name), table.place.field
    if not found:
        choices = offer(name, [child.place.path[-1] for child in table.children])
        if not table.place.path:
            raise RtwinError(Message("key= names {!r}, which is not a column. {}", Name(name), choices))
        text = (
            "key= names {!r}, which is not a column of {}. {} "
            "Each frame can have a key of its own: key={{'{}': COLUMNS, ...}}."
        )
        raise RtwinError(Message(text, Name(name), field, choices, field))
    if isinstance(found[0], Mismatch) and found[0].lone:
        text = "The key column {!r} is only in {}. If it has two names, pair them with rename=."
        raise RtwinError(Message(text, found[0].place.field, Words(found[0].lone.language)))
    if len(found) > 1:
        raise RtwinError(Message("{}: several columns have the key's name.", field))
    return found[0]


def _named(parts: Sequence[Any], name: str) -> list[Any]:
    return [part for part in parts if name in (part.place.path[-1], part.place.python_path[-1])]
