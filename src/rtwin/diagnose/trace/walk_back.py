"""From a result that differs, back to the earliest difference that accounts for it.

Even a right port makes values that R never does, and holds some in another form for a while. So a value
that the other side lacks proves nothing. Each step back is to a pair of counterparts that differ, that the
later pair was computed from, and whose differing rows fit the later pair's.
"""

from collections.abc import Iterator

import numpy as np

from rtwin.diagnose.trace import row_differences
from rtwin.diagnose.trace.divergence import Divergence, Upstream, upstream
from rtwin.diagnose.trace.history import Rows, Version
from rtwin.diagnose.trace.matcher import Matcher, name_similarity
from rtwin.diagnose.trace.tokens import ACROSS_ROWS
from rtwin.diagnose.trace.vectors import Mask

# How well an earlier difference accounts for a later one, from 0 to 1. Below `_LEAST` it is ignored.
_LEAST = 0.15
_UNCHECKED = 0.7  # there is a summary in between, so the rows cannot be compared
_ONE_SIDED = 0.6  # one side made a new version, and the other went on with the old
_ANOTHER_FORM = 0.5  # every cell differs, as when the same groups have other labels
_NOT_YET_CONVERTED = 0.2  # one side has numbers, and the other still text
_BY_TEXT = 0.3  # the weight of the two statements' code, where their values weigh 1
_SOLE = 0.55  # the similarity of two values that are all that can account for a difference
_NEARLY = 0.6  # of the best weight, for a pair in between to be visited on the way
_ALIKE = 0.45  # the least similarity of two counterparts
_MOST_OF = 0.8  # of one difference's rows must be the other's


def walk_back(matcher: Matcher, start: Divergence) -> list[Divergence]:
    """The path back from `start`. Its last divergence is the earliest."""
    path = [row_differences.located(matcher, start) if start.kind == "rows" else start]
    while True:
        seen = {divergence.sides for divergence in path}
        causes = [cause for cause in _causes(matcher, path[-1]) if cause[1].sides not in seen]
        weight, cause = max(causes, key=lambda cause: cause[0], default=(0, start))
        if weight < _LEAST:
            return path
        between = [
            one for other, one in causes if other >= _NEARLY * weight and _follows(matcher, one, cause)
        ]
        path.append(max(between, key=lambda one: one.sides[0].step.order, default=cause))


def _follows(matcher: Matcher, later: Divergence, earlier: Divergence) -> bool:
    """Whether each side of the later divergence was made from the earlier's, and the rows fit."""
    is_made_from = all(
        made in upstream(matcher, other).suspects
        for made, other in zip(earlier.sides, later.sides, strict=True)
    )
    return later.behind is None and is_made_from and _fit(earlier, later) > 0


def _causes(matcher: Matcher, divergence: Divergence) -> Iterator[tuple[float, Divergence]]:
    if divergence.kind == "order" or (divergence.kind == "values" and divergence.behind is not None):
        return
    above = [upstream(matcher, made) for made in divergence.sides]
    yield from _earlier_values(matcher, divergence, above)
    yield from row_differences.causes(matcher, divergence, above)


def _earlier_values(
    matcher: Matcher, divergence: Divergence, above: list[Upstream]
) -> Iterator[tuple[float, Divergence]]:
    pools = [up.suspects + up.confirmed for up in above]
    similarity = {
        (one, other): matcher.similarity(one, other)
        for one in pools[0]
        for other in pools[1]
        if one in above[0].suspects or other in above[1].suspects
    }
    for sole in filter(None, (_sole_inputs(matcher, divergence), _sole_roots(matcher, above))):
        similarity[sole] = max(similarity[sole], _SOLE)
    for (one, other), alike in similarity.items():
        if alike < _ALIKE or other in matcher.equals(one):
            continue
        masks = matcher.differing(one, other)
        if masks and not masks[0].any():
            continue
        behind = _behind(matcher, (one, other), masks, above)
        cause = Divergence("values", (one, other), masks, behind)
        weight = (
            (alike + _BY_TEXT * _same_choices(matcher, one, other)) / (1 + _BY_TEXT) * _fit(cause, divergence)
        )
        if behind is not None:
            is_later = _is_later_version(matcher, cause.sides[1 - behind], cause.sides[behind])
            weight *= _ONE_SIDED if is_later else 0
        elif masks and one.vector and one.vector.is_text and masks[0].sum() == min(map(len, masks)):
            weight *= _ANOTHER_FORM
        elif one.vector and other.vector and one.vector.is_text != other.vector.is_text:
            weight *= _NOT_YET_CONVERTED
        # Of two pairs that fit equally, the later is the nearer, and the next step can still reach the other.
        yield weight + 1e-6 * (one.step.order + other.step.order), cause


def _sole_inputs(matcher: Matcher, divergence: Divergence) -> tuple[Version, Version] | None:
    """The one column on each side that the step used and the other side lacks, if the steps read alike."""
    in_r, in_python = (_doubtful_inputs(matcher, made) for made in divergence.sides)
    if len(in_r) != 1 or len(in_python) != 1 or not in_r[0].rows.match(in_python[0].rows):
        return None
    sums_up = all(
        one.rows not in divergence.rows(side).ancestry() for side, one in enumerate(in_r + in_python)
    )
    return (
        (in_r[0], in_python[0])
        if sums_up or _same_choices(matcher, *divergence.sides, alone=True) == 1
        else None
    )


def _sole_roots(matcher: Matcher, above: list[Upstream]) -> tuple[Version, Version] | None:
    """The one column on each side that was made from shared ones alone, if both were made in like ways."""
    in_r, in_python = (
        [
            one
            for one in up.suspects
            if _is_doubtful(matcher, one) and one.uses and not _doubtful_inputs(matcher, one)
        ]
        for up in above
    )
    if len(in_r) != 1 or len(in_python) != 1 or not in_r[0].rows.match(in_python[0].rows):
        return None
    return (
        (in_r[0], in_python[0]) if _same_choices(matcher, in_r[0], in_python[0], alone=True) >= 0.5 else None
    )


def _doubtful_inputs(matcher: Matcher, made: Version | Rows) -> list[Version]:
    versions = {use.version: None for use in made.uses if use.version is not made}
    return [version for version in versions if _is_doubtful(matcher, version)]


def _is_doubtful(matcher: Matcher, version: Version) -> bool:
    return bool(version.vector) and version.rows.length > 1 and not matcher.is_matched(version)


def _same_choices(matcher: Matcher, *pair: Version | Rows, alone: bool = False) -> float:
    """The share of numbers and operations that both have, with the temporaries that fed them in one go."""
    bags = []
    for made in pair:
        fed = [] if alone else [use.version for use in made.uses if not matcher.is_matched(use.version)]
        code = [one.code if isinstance(one, Version) else one.step.statement.code for one in (made, *fed)]
        bags.append({choice for one in code for choice in one.choices if choice[0] != "'"})
    return len(bags[0] & bags[1]) / len(bags[0] | bags[1]) if bags[0] | bags[1] else 1.0


def _behind(
    matcher: Matcher, pair: tuple[Version, Version], masks: tuple[Mask, Mask] | None, above: list[Upstream]
) -> int | None:
    """The side whose version the other side has too, on the very rows where these two differ."""
    for side, version in enumerate(pair):
        is_confirmed = masks and matcher.confirmed(version)[masks[side]].all()
        if version not in above[side].suspects or is_confirmed:
            # With the same name and no common past, the equal value is a coincidence.
            past = pair[1 - side].past().union(above[1 - side].confirmed)
            is_past = not past.isdisjoint(matcher.equals(version))
            if is_past or name_similarity(*pair) < 1:
                return side
    return None


def _is_later_version(matcher: Matcher, later: Version | Rows, earlier: Version | Rows) -> bool:
    """Whether `later` is the other side's copy of `earlier`, with some cells changed."""
    assert isinstance(later, Version)
    assert isinstance(earlier, Version)
    past = upstream(matcher, later)
    equals = [
        equal_one for equal_one in matcher.equals(earlier) if equal_one in past.confirmed + past.suspects
    ]
    masks = matcher.differing(later, earlier)
    is_partly_changed = masks is not None and masks[0].mean() < 0.5
    return any(is_partly_changed or later.name in equal_one.names for equal_one in equals)


def _fit(cause: Divergence, effect: Divergence) -> float:
    """Whether the rows in which the cause differs are those in which the effect does."""
    fits, arrives = [], set()
    for side in 0, 1:
        if not (cause.masks and effect.masks and effect.masks[side].any()):
            continue
        early, late = cause.rows(side), effect.rows(side)
        if not (early in late.ancestry() or late in early.ancestry()) or not (match := early.match(late)):
            continue
        carried, differing = match.carry(cause.masks[side], late.length), effect.masks[side]
        arrives.add(bool(carried.any()))
        both = np.count_nonzero(carried & differing)
        is_cause = both >= _MOST_OF * differing.sum()
        # A few rows can move a mean, and so all rows.
        spreads = both >= _MOST_OF * carried.sum() > 0 and cause.behind is None
        if is_cause:
            fits.append(0.8 + 0.2 * both / max(carried.sum(), 1))
        else:
            fits.append(_UNCHECKED if spreads else 0.0)
    # Rows that only one side goes on to drop can move a mean too.
    looks_across = any(made.step.statement.code.choices & ACROSS_ROWS for made in effect.sides)
    if len(arrives) == 2 and looks_across and cause.behind is None:
        fits.append(_UNCHECKED)
    return max(fits, default=_UNCHECKED)
