"""How far two scripts agree, when no result says so: one stopped, or the difference reaches none."""

from functools import partial

from rtwin.diagnose.trace.divergence import Divergence
from rtwin.diagnose.trace.history import Rows, Step, Version
from rtwin.diagnose.trace.matcher import Matcher, name_similarity

_SURELY_ALIKE = 0.6  # with no result to start from, a counterpart must be a close one


def reached(matcher: Matcher, side: int) -> tuple[Step, Step] | None:
    """R's and Python's last steps to make something that the other side has too."""
    made = [
        version for version in matcher.histories[side].versions if version.uses or version.rows.length > 1
    ]
    steps = [(version.step, equal_one.step) for version in made for equal_one in matcher.equals(version)[:1]]
    right = _own_rows(matcher, 1 - side)
    for left in _own_rows(matcher, side):
        steps += [(left.step, rows.step) for rows in right if matcher.same_rows(left, rows)][:1]
    if not steps:
        return None
    last = [max(each, key=lambda step: step.order) for each in zip(*steps, strict=True)]
    return last[side], last[1 - side]


def _own_rows(matcher: Matcher, side: int) -> list[Rows]:
    tables = (table for step in matcher.histories[side].steps for table in step.tables)
    return [table.rows for table in tables if table.rows.step is table.step and table.rows.parent]


def open_divergences(matcher: Matcher, side: int, *, by_name: bool = False) -> list[Divergence]:
    """The differences that stand among the values which this side ends with."""
    tables = [table for found in matcher.histories[side].variables.values() for table in found]
    kept = {column.version for table in tables for column in table.columns}
    right = _unmatched(matcher, 1 - side, only_last=by_name)
    found = []
    for version in (one for one in _unmatched(matcher, side) if one in kept):
        others = [one for one in right if not by_name or name_similarity(version, one) == 1]
        best = max(others, key=partial(matcher.similarity, version), default=None)
        if best and matcher.similarity(version, best) >= _SURELY_ALIKE and _are_of_a_kind(version, best):
            pair = (version, best) if side == 0 else (best, version)
            found.append(Divergence("values", pair, matcher.differing(*pair)))
    return found if by_name else found + _rows_lost(matcher, side)


def _unmatched(matcher: Matcher, side: int, only_last: bool = True) -> list[Version]:
    """The computed columns that the other side lacks, by default each in its last version."""
    versions = matcher.histories[side].versions
    replaced = _replaced(versions) if only_last else set()
    return [
        one
        for one in versions
        if one.uses and one.rows.length > 1 and one not in replaced and not matcher.equals(one)
    ]


def _replaced(versions: list[Version]) -> set[Version]:
    """Those that a later version of the same column took the place of."""
    return {
        use.version
        for version in versions
        for use in version.uses
        if use.name and use.name == version.name and use.rows is version.rows
    }


def _are_of_a_kind(one: Version, other: Version) -> bool:
    return bool(one.vector and other.vector and one.vector.is_text == other.vector.is_text)


def _rows_lost(matcher: Matcher, side: int) -> list[Divergence]:
    """Rows that this side has dropped and the other keeps. The reverse may be a filter yet to come."""
    left = _own_rows(matcher, side)[-1:]
    related = [rows for rows in _own_rows(matcher, 1 - side) if left and rows.match(left[0])]
    right = [rows for rows in related if 2 * rows.length > left[0].length][-1:]
    if not right or any(matcher.same_rows(left[0], rows) for rows in related):
        return []
    pair = (left[0], right[0]) if side == 0 else (right[0], left[0])
    masks = matcher.unmatched_rows(*pair)
    return [Divergence("rows", pair, masks)] if masks and masks[1 - side].any() else []
