"""Other rows, or another order, as the cause of a difference; and the steps that brought them about."""

from collections.abc import Iterator, Sequence

import numpy as np

from rtwin.diagnose.trace.cells import Mask
from rtwin.diagnose.trace.history import Rows, Version
from rtwin.diagnose.trace.matching import Matcher
from rtwin.diagnose.trace.partings import Parting, Upstream
from rtwin.diagnose.trace.words import ACROSS_ROWS, ORDERED

# How well each accounts for a difference, on the scale of descent.py: a little less than a column that fits.
_OTHER_ROWS, _OTHER_ORDER = 0.4, 0.35
_ROWS_ON_ONE_SIDE = 0.25  # one side took a subset, which the other may do within its statement


def causes(matcher: Matcher, parting: Parting, above: list[Upstream]) -> Iterator[tuple[float, Parting]]:
    """The inputs' rows, or their order, as a cause. They are none for a step that goes row by row."""
    pair = _inputs(matcher, above)
    if pair is None:
        return
    made = (*parting.sides, *above[0].suspects, *above[1].suspects)
    choices = frozenset().union(*(one.step.statement.words.choices for one in made))
    masks = matcher.unshared(*pair)
    sums_up = any(pair[side] not in parting.rows(side).ancestry() for side in (0, 1))
    looks_across = sums_up or (parting.kind == "values" and choices & ACROSS_ROWS)
    is_cause = (
        masks
        and (masks[0].any() or masks[1].any())
        and (looks_across or _are_other_rows(parting, pair, masks))
    )
    if is_cause and not _heal(matcher, pair):
        cause = located(matcher, Parting("rows", pair, masks))
        yield (
            _OTHER_ROWS if cause.behind is None or not _has_twin(matcher, pair) else _ROWS_ON_ONE_SIDE,
            cause,
        )
    if not _keep_order(*pair) and _depends_on_order(made, choices):
        yield _OTHER_ORDER, Parting("order", pair, None)


def _depends_on_order(made: Sequence[Version | Rows], choices: frozenset[str]) -> bool:
    """Whether the steps that made these take the rows in the order in which they come."""
    fed_by = (step for one in made if isinstance(one, Version) for step in one.fed_by)
    sorts_itself = "arrange" in choices.union(*(step.statement.words.choices for step in fed_by))
    # Of a statement that makes several columns, only the part that makes this one counts.
    own = (one.words if isinstance(one, Version) else one.step.statement.words for one in made)
    return any(words.choices & ORDERED for words in own) and not sorts_itself


def _are_other_rows(parting: Parting, pair: tuple[Rows, Rows], unshared: tuple[Mask, Mask]) -> bool:
    """Whether the cells that differ are those of rows which share only their key, as duplicates do."""
    is_in_place = parting.kind == "values" and pair == (parting.rows(0), parting.rows(1))
    return bool(is_in_place and parting.masks and unshared[0][parting.masks[0]].all())


def _inputs(matcher: Matcher, above: list[Upstream]) -> tuple[Rows, Rows] | None:
    """The two sides' inputs that are most nearly the same rows, of those that are not quite."""
    shares = {}
    for ours in above[0].read:
        for theirs in above[1].read:
            if pairing := ours.pairing(theirs):
                shares[ours, theirs] = len(pairing) / max(ours.length, theirs.length)
    settled = {
        rows
        for (ours, theirs), share in shares.items()
        if share == 1 and matcher.same_rows(ours, theirs) and _keep_order(ours, theirs)
        for rows in (ours, theirs)
    }
    unsettled = [pair for pair in shares if not settled.issuperset(pair)]
    return max(unsettled, key=lambda pair: (settled.isdisjoint(pair), shares[pair]), default=None)


def _keep_order(ours: Rows, theirs: Rows) -> bool:
    pairing = ours.pairing(theirs)
    return not pairing or pairing.keeps_order


def _all_rows(matcher: Matcher, side: int) -> list[Rows]:
    return list({table.rows: None for step in matcher.histories[side].steps for table in step.tables})


def _heal(matcher: Matcher, pair: tuple[Rows, Rows]) -> bool:
    """Whether the two come to have the same rows later, by the filters that each has still to apply."""
    later = [[rows for rows in _all_rows(matcher, side) if pair[side] in rows.ancestry()] for side in (0, 1)]
    most = max(rows.length for rows in pair)
    return any(
        2 * ours.length > most and matcher.same_rows(ours, theirs) for ours in later[0] for theirs in later[1]
    )


def _has_twin(matcher: Matcher, pair: tuple[Rows, Rows]) -> bool:
    return any(matcher.same_rows(pair[side], rows) for side in (0, 1) for rows in pair[1 - side].ancestry())


def located(matcher: Matcher, parting: Parting) -> Parting:
    """Two sets of rows that differ, traced to the steps that dropped or added the rows in question."""
    pair = parting.rows(0), parting.rows(1)
    found: dict[int, Rows] = {}
    for side in 0, 1:
        if parting.masks and parting.masks[side].any():
            if dropping := _dropping(matcher, pair[side], parting.masks[side], pair[1 - side]):
                found[1 - side] = dropping
            else:
                found.setdefault(side, _adding(pair[side], parting.masks[side]))
    if not found:
        roots = pair[0].ancestry()[-1], pair[1].ancestry()[-1]
        return parting if roots[0].step.inputs == [] else Parting("rows", roots, matcher.unshared(*roots))
    # A top ten that lacks a row takes another in its place. That only follows from the first loss.
    cuts = [side for side, rows in found.items() if "first" in rows.step.statement.words.choices]
    if len(found) == 2 and len(cuts) == 1:
        del found[cuts[0]]
    behind = next((side for side in (0, 1) if side not in found), None)
    if behind is not None:
        found[behind] = _nearest(matcher, found[1 - behind], pair[behind])
    return Parting("rows", (found[0], found[1]), parting.masks, behind, pair)


def _dropping(matcher: Matcher, ours: Rows, extra: Mask, theirs: Rows) -> Rows | None:
    """The first of their rows to lack most of our extra ones, if they ever had them."""
    for rows in theirs.ancestry():
        masks = rows.parent and matcher.unshared(ours, rows.parent)
        if masks and masks[0][extra].mean() < 0.5:
            return rows
    return None


def _adding(rows: Rows, extra: Mask) -> Rows:
    """The first of our rows to have most of the extra ones."""
    pairing = rows.parent and rows.pairing(rows.parent)
    if rows.parent and pairing and extra[pairing.ours].sum() > extra.sum() / 2:
        return _adding(rows.parent, pairing.carry(extra, rows.parent.length))
    return rows


def _nearest(matcher: Matcher, ours: Rows, theirs: Rows) -> Rows:
    """Of their rows and its ancestors, the first that differs least from ours."""

    def distance(rows: Rows) -> float:
        masks = matcher.unshared(ours, rows)
        return masks[0].sum() + masks[1].sum() if masks else np.inf

    return min(theirs.ancestry()[::-1], key=distance)
