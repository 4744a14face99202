"""A response that depends on the predictors, so that models have something to find."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from numpy.typing import NDArray

from rtwin.strategies.columns import LEVELS

ERRORS = st.integers(-100, 100)
_EFFECTS = st.sampled_from([0, 1, -1, 2, -2])
_GOLDEN_ANGLE = 2.399963

Floats = NDArray[np.float64]


def _classes(draw: st.DrawFn, score: Floats) -> pd.Series:
    levels = draw(st.lists(st.sampled_from(LEVELS), min_size=2, max_size=3, unique=True))
    codes = score.argsort(kind="stable").argsort() * len(levels) // len(score)
    return pd.Series(pd.Categorical.from_codes(codes, levels))


def _binary(draw: st.DrawFn, score: Floats) -> pd.Series:
    events = max(1, len(score) // draw(st.integers(2, 4)))
    return pd.Series((score.argsort(kind="stable").argsort() >= len(score) - events).astype("int64"))


RESPONSES: dict[str, Callable[[st.DrawFn, Floats], pd.Series]] = {
    "numeric": lambda draw, score: pd.Series(score.round(draw(st.sampled_from([1, 0, 6]))) + 0.0),
    "binary": _binary,
    "count": lambda _, score: pd.Series(np.exp(1 + score / 3).round().astype("int64")),
    "positive": lambda _, score: pd.Series(np.exp(score / 3).round(3).clip(0.001)),
    "factor": _classes,
}


def draw_response(draw: st.DrawFn, kind: str, predictors: pd.DataFrame, noise: Sequence[int]) -> pd.Series:
    # A fixed disturbance keeps the simplest example, where all that is drawn is 0, from being a perfect fit.
    score = np.array(noise) / 50 + 2 * np.sin(_GOLDEN_ANGLE * np.arange(len(noise)) ** 2)
    for _, column in predictors.items():
        # By rank, so that the effect is of one size for every kind and scale.
        codes = pd.Series(pd.factorize(column, sort=True)[0])
        score += draw(_EFFECTS) * (2 * codes.rank().to_numpy() / (len(codes) + 1) - 1)
    return RESPONSES[kind](draw, score)
