"""Choose pairs that keep the order of two sequences."""

from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = tuple[int, int]


def heaviest_in_order(weights: NDArray[np.float64]) -> list[Positions]:
    """The pairs of a row and a column, none crossing another, with the largest total weight."""
    best = np.zeros((weights.shape[0] + 1, weights.shape[1] + 1))
    for row, own in enumerate(weights):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + own))
    pairs, (row, column) = [], weights.shape
    while row and column and best[row, column]:
        if best[row, column] == best[row, column - 1]:
            column -= 1
        elif best[row, column] == best[row - 1, column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((row, column))
    return pairs[::-1]


def most_in_order(pairs: list[Positions]) -> list[Positions]:
    """As many of the pairs as can be kept so that none crosses another."""
    ends: list[int] = []
    chains: list[Any] = []  # for each length, the last pair of a chain and the chain before it
    for pair in sorted(pairs):
        length = bisect_right(ends, pair[1])
        ends[length : length + 1] = [pair[1]]
        chains[length : length + 1] = [(pair, chains[length - 1] if length else None)]
    found, link = [], chains[-1] if chains else None
    while link:
        pair, link = link
        found.append(pair)
    return found[::-1]
