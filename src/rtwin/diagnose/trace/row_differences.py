"""Other rows, or another order, as the cause of a difference; and the steps that brought them about."""

from collections.abc import Iterator, Sequence

import numpy as np

from rtwin.diagnose.trace.divergence import Divergence, Upstream
from rtwin.diagnose.trace.history import Rows, Version
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.tokens import ACROSS_ROWS, ORDERED
from rtwin.diagnose.trace.vectors import Mask

# How well each accounts for a difference, on the scale of walk_back.py: less than a column that fits.
_OTHER_ROWS, _OTHER_ORDER = 0.4, 0.35
_ROWS_ON_ONE_SIDE = 0.25  # one side took a subset, which the other may do within its statement


def causes(
    matcher: Matcher, divergence: Divergence, above: list[Upstream]
) -> Iterator[tuple[float, Divergence]]:
    """The inputs' rows, or their order, as a cause. Neither matters to a step that works row by row."""
    pair = _inputs(matcher, above)
    if pair is None:
        return
    made = (*divergence.sides, *above[0].suspects, *above[1].suspects)
    choices = frozenset().union(*(one.step.statement.code.choices for one in made))
    masks = matcher.unmatched_rows(*pair)
    sums_up = any(pair[side] not in divergence.rows(side).ancestry() for side in (0, 1))
    looks_across = sums_up or (divergence.kind == "values" and choices & ACROSS_ROWS)
    is_cause = (
        masks
        and (masks[0].any() or masks[1].any())
        and (looks_across or _are_other_rows(divergence, pair, masks))
    )
    if is_cause and not _converge_later(matcher, pair):
        cause = located(matcher, Divergence("rows", pair, masks))
        yield (
            _OTHER_ROWS if cause.behind is None or not _match_earlier(matcher, pair) else _ROWS_ON_ONE_SIDE,
            cause,
        )
    if not _keep_order(*pair) and _depends_on_order(made, choices):
        yield _OTHER_ORDER, Divergence("order", pair, None)


def _depends_on_order(made: Sequence[Version | Rows], choices: frozenset[str]) -> bool:
    """Whether the steps that made these take the rows in the order in which they come."""
    fed_by = (step for one in made if isinstance(one, Version) for step in one.fed_by)
    sorts_itself = "arrange" in choices.union(*(step.statement.code.choices for step in fed_by))
    # Of a statement that makes several columns, only the part that makes this one counts.
    own = (one.code if isinstance(one, Version) else one.step.statement.code for one in made)
    return any(code.choices & ORDERED for code in own) and not sorts_itself


def _are_other_rows(
    divergence: Divergence, pair: tuple[Rows, Rows], unmatched_rows: tuple[Mask, Mask]
) -> bool:
    """Whether the cells that differ are those of rows which share only their key, as duplicates do."""
    is_in_place = divergence.kind == "values" and pair == (divergence.rows(0), divergence.rows(1))
    return bool(is_in_place and divergence.masks and unmatched_rows[0][divergence.masks[0]].all())


def _inputs(matcher: Matcher, above: list[Upstream]) -> tuple[Rows, Rows] | None:
    """The two sides' inputs that are most nearly the same rows, of those that are not quite."""
    shares = {}
    for left in above[0].read:
        for right in above[1].read:
            if match := left.match(right):
                shares[left, right] = len(match) / max(left.length, right.length)
    settled = {
        rows
        for (left, right), share in shares.items()
        if share == 1 and matcher.same_rows(left, right) and _keep_order(left, right)
        for rows in (left, right)
    }
    unsettled = [pair for pair in shares if not settled.issuperset(pair)]
    return max(unsettled, key=lambda pair: (settled.isdisjoint(pair), shares[pair]), default=None)


def _keep_order(left: Rows, right: Rows) -> bool:
    match = left.match(right)
    return not match or match.keeps_order


def _all_rows(matcher: Matcher, side: int) -> list[Rows]:
    return list({table.rows: None for step in matcher.histories[side].steps for table in step.tables})


def _converge_later(matcher: Matcher, pair: tuple[Rows, Rows]) -> bool:
    """Whether the two come to have the same rows later, by the filters that each has still to apply."""
    later = [[rows for rows in _all_rows(matcher, side) if pair[side] in rows.ancestry()] for side in (0, 1)]
    most = max(rows.length for rows in pair)
    return any(
        2 * left.length > most and matcher.same_rows(left, right) for left in later[0] for right in later[1]
    )


def _match_earlier(matcher: Matcher, pair: tuple[Rows, Rows]) -> bool:
    return any(matcher.same_rows(pair[side], rows) for side in (0, 1) for rows in pair[1 - side].ancestry())


def located(matcher: Matcher, divergence: Divergence) -> Divergence:
    """Two sets of rows that differ, traced to the steps that dropped or added the rows in question."""
    pair = divergence.rows(0), divergence.rows(1)
    found: dict[int, Rows] = {}
    for side in 0, 1:
        if divergence.masks and divergence.masks[side].any():
            if dropping := _dropping(matcher, pair[side], divergence.masks[side], pair[1 - side]):
                found[1 - side] = dropping
            else:
                found.setdefault(side, _adding(pair[side], divergence.masks[side]))
    if not found:
        roots = pair[0].ancestry()[-1], pair[1].ancestry()[-1]
        return (
            divergence
            if roots[0].step.inputs == []
            else Divergence("rows", roots, matcher.unmatched_rows(*roots))
        )
    # A top ten that lacks a row takes another in its place. That only follows from the first loss.
    cuts = [side for side, rows in found.items() if "first" in rows.step.statement.code.choices]
    if len(found) == 2 and len(cuts) == 1:
        del found[cuts[0]]
    behind = next((side for side in (0, 1) if side not in found), None)
    if behind is not None:
        found[behind] = _nearest(matcher, found[1 - behind], pair[behind])
    return Divergence("rows", (found[0], found[1]), divergence.masks, behind, pair)


def _dropping(matcher: Matcher, left: Rows, extra: Mask, right: Rows) -> Rows | None:
    """The first ancestor of `right` to lack most of the extra rows of `left`, if it ever had them."""
    for rows in right.ancestry():
        masks = rows.parent and matcher.unmatched_rows(left, rows.parent)
        if masks and masks[0][extra].mean() < 0.5:
            return rows
    return None


def _adding(rows: Rows, extra: Mask) -> Rows:
    """The first ancestor of `rows` to have most of the extra ones."""
    match = rows.parent and rows.match(rows.parent)
    if rows.parent and match and extra[match.left].sum() > extra.sum() / 2:
        return _adding(rows.parent, match.carry(extra, rows.parent.length))
    return rows


def _nearest(matcher: Matcher, left: Rows, right: Rows) -> Rows:
    """Of `right` and its ancestors, the first that differs least from `left`."""

    def distance(rows: Rows) -> float:
        masks = matcher.unmatched_rows(left, rows)
        return masks[0].sum() + masks[1].sum() if masks else np.inf

    return min(right.ancestry()[::-1], key=distance)
