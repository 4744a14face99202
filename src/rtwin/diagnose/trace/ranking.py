"""The statements to name for a divergence, the likeliest first.

Values find the place. They cannot say which of its statements is wrong where only one side has a temporary,
nor which statement should have dropped a row. There the text decides: a statement is the more suspect for
each number, string or operation that the other side's statements lack.
"""

import itertools

from rtwin.diagnose.trace.divergence import Divergence, upstream
from rtwin.diagnose.trace.history import Rows, Statement, Step, Version
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.suspects import MADE_IT, Suspect, group_at
from rtwin.diagnose.trace.tokens import Tokens, family

MOST_NAMED = 3  # statements on each side

# What a statement's text adds to its weight. Only their order of size matters.
_READS_ALIKE = 2.0  # for two statements with all their tokens in common
_INSTEAD, _EXTRA, _OTHER_TEXT = 1.5, 0.5, 0.2  # a choice in the place of another; one more; another string
_EACH_CHOICE = 0.15  # a statement that does more can be wrong in more ways
# Weights for guessing where a missing step belongs.
_LIKE_PRODUCTS, _SAME_COLUMN, _NO_EFFECT, _NEARBY = 1.0, 0.7, 0.4, 0.2


def ranked(matcher: Matcher, path: list[Divergence]) -> tuple[list[Suspect], list[Suspect]]:
    """R's statements and Python's. Those of the first divergence come first, then those of the next."""
    found: tuple[dict[Statement, Suspect], dict[Statement, Suspect]] = {}, {}
    lists = [_at(matcher, path[at], path[at - 1] if at else None) for at in reversed(range(len(path)))]
    if _is_left_to_later(path):
        lists[:2] = lists[1::-1]
    for side in 0, 1:
        first, *later = (pair[side] for pair in lists)
        # One place is kept for the next divergence, in case the first is harmless after all.
        first = [
            one for at, one in enumerate(first) if one.statement not in [s.statement for s in first[:at]]
        ]
        for suspect in [*first[: MOST_NAMED - 1], *(one[0] for one in later[:1]), *first]:
            found[side].setdefault(suspect.statement, suspect)
    return [*found[0].values()][:MOST_NAMED], [*found[1].values()][:MOST_NAMED]


def _is_left_to_later(path: list[Divergence]) -> bool:
    """Whether the two only read a column differently, and then clean it in different ways.

    One reader trims spaces and the other does not, say. The cleaning is then the place to fix.
    """
    versions = [made for divergence in path[-2:] for made in divergence.sides if isinstance(made, Version)]
    if len(versions) < 4 or versions[2].uses or versions[3].uses:
        return False
    is_cleaning = all(
        later.name in earlier.names for later, earlier in zip(versions, versions[2:], strict=False)
    )
    operations = [{one for one in version.code.choices if family(one) == one} for version in versions[:2]]
    return is_cleaning and bool(operations[0] ^ operations[1])


def _at(matcher: Matcher, divergence: Divergence, effect: Divergence | None) -> list[list[Suspect]]:
    groups = [group_at(matcher, divergence, side) for side in (0, 1)]
    columns = _column_names(matcher)
    if (behind := divergence.behind) is not None:
        ahead = _in_order(groups[1 - behind], groups[behind], columns)
        groups[behind] = _counterparts(matcher, divergence, effect, ahead)
        groups[1 - behind] = _in_order(ahead, groups[behind][:1], columns, groups[behind][0])
        return groups
    scores = [_scores(groups[side], groups[1 - side], columns) for side in (0, 1)]
    # The two statements that read most alike, and yet not quite, are the likeliest pair.
    first = max(
        itertools.product(*groups),
        key=lambda pair: (
            scores[0][pair[0]] + scores[1][pair[1]] + _READS_ALIKE * _shared_tokens(*(s.code for s in pair))
        ),
    )
    return [
        [first[side], *_in_order(groups[side], groups[1 - side], columns, first[1 - side])] for side in (0, 1)
    ]


def _column_names(matcher: Matcher) -> set[str]:
    """Strings that name columns or variables. The two sides are free to choose others."""
    return {f"'{name}" for history in matcher.histories for one in history.versions for name in one.names}


def _scores(group: list[Suspect], others: list[Suspect], columns: set[str]) -> dict[Suspect, float]:
    left, right = (
        frozenset().union(*(one.code.choices for one in side)) - columns for side in (group, others)
    )
    missed = set(map(family, right - left))
    scores = {}
    for suspect in group:
        choices = suspect.code.choices - columns
        # A choice in the place of another, as a median for a mean, says more than one that is only extra.
        kinds = set(map(family, choices - right))
        signs = sorted(
            _OTHER_TEXT if kind == "text" else _INSTEAD if kind in missed else _EXTRA for kind in kinds
        )
        # A constant whose numbers the other side has too reads much like it, and is right.
        is_idle = not choices or (suspect.is_constant and not signs)
        scores[suspect] = suspect.weight + sum(signs[-2:]) + _EACH_CHOICE * min(len(choices), 4) - is_idle
    return scores


def _in_order(
    group: list[Suspect], others: list[Suspect], columns: set[str], beside: Suspect | None = None
) -> list[Suspect]:
    scores = _scores(group, others, columns)
    if beside:
        for suspect in scores:
            scores[suspect] += _READS_ALIKE * _shared_tokens(suspect.code, beside.code)
    best = {suspect.statement: suspect for suspect in sorted(scores, key=scores.__getitem__)}
    return sorted(best.values(), key=scores.__getitem__, reverse=True)


def _counterparts(
    matcher: Matcher, divergence: Divergence, effect: Divergence | None, ahead: list[Suspect]
) -> list[Suspect]:
    """The statements in which the side that is behind most likely meant to do what the other did."""
    side = divergence.behind
    assert side is not None
    own, lead = divergence.sides[side], divergence.sides[1 - side]
    consumer = effect.sides[side] if effect else None
    fed = [consumer, *upstream(matcher, consumer).suspects] if consumer else []
    weights: dict[Step, float] = {
        made.step: _SAME_COLUMN if _is_same_column(made, own) else _NEARBY for made in fed
    }
    for step in matcher.histories[side].steps:
        is_in_time = step.kind == "statement" and not (consumer and step.order > consumer.step.order)
        if is_in_time and (weight := _weight_as_missing_step(matcher, step, own, lead)) is not None:
            weights[step] = weights.get(step, 0.0) + weight
    weights.setdefault(own.step, 0.0)

    def score(step: Step) -> float:
        return weights[step] + _READS_ALIKE * _shared_tokens(step.statement.code, ahead[0].code)

    suspects = []
    for step in sorted(weights, key=score, reverse=True)[:MOST_NAMED]:
        suspects.append(Suspect(step.statement, step.statement.code, MADE_IT, getattr(own, "name", "")))
        # A filter's condition may have a statement of its own.
        for rows in {table.rows for table in step.tables if table.rows.step is step}:
            group = group_at(matcher, Divergence("rows", (rows, rows), None), side)
            suspects[-1:] = _in_order(group, ahead, _column_names(matcher))[:2]
    return suspects


def _is_same_column(later: Version | Rows, earlier: Version | Rows) -> bool:
    return isinstance(later, Version) and isinstance(earlier, Version) and later.name in earlier.names


def _weight_as_missing_step(
    matcher: Matcher, step: Step, own: Version | Rows, lead: Version | Rows
) -> float | None:
    """How likely this step is, apart from its code, to be the counterpart of the one that made `lead`."""
    right = {equal_one for version in lead.step.made for equal_one in matcher.equals(version)}
    products = _LIKE_PRODUCTS if right.intersection(step.made) else 0.0
    if isinstance(own, Version):
        if step is own.step:
            return _SAME_COLUMN if own.uses else 0.0
        is_idle = not step.made and not own.names.isdisjoint(step.statement.code.names)
        if not (is_idle or products) or step.order <= own.step.order:
            return None
        return products + (_NO_EFFECT if is_idle else 0.0)
    if step is own.step:  # It drops most of the same rows, unless those are the other side's rows too.
        assert isinstance(lead, Rows)
        matches_earlier = any(matcher.same_rows(own, rows) for rows in lead.ancestry())
        return products + (0.0 if matches_earlier else _LIKE_PRODUCTS)
    touches = any(
        table.rows in own.ancestry() or own in table.rows.ancestry() for table in step.inputs + step.tables
    )
    return products + (0.0 if step.made else _NEARBY) if touches else None


def _shared_tokens(one: Tokens, other: Tokens) -> float:
    """The share of the two statements' names and choices that both have."""
    bags = [
        {_letters(name) or name for name in (*code.names, *code.choices) if _is_informative(name, code)}
        for code in (one, other)
    ]
    return 2 * len(bags[0] & bags[1]) / max(len(bags[0]) + len(bags[1]), 1)


def _is_informative(name: str, code: Tokens) -> bool:
    return name in code.choices or len(_letters(name)) > 2


def _letters(token: str) -> str:
    """Its letters and digits, so that a string and a name with the same word are one token."""
    return "".join(filter(str.isalnum, token)).lower()
