"""R's functions whose usual counterpart in Python is another method, so that no option makes them agree."""

from dataclasses import dataclass

from rtwin.message import Message, Words
from rtwin.rcode import lexer


@dataclass(frozen=True)
class NoMatch:
    package: str
    function: str
    r_class: str  # of its result
    python: str  # what a port usually calls
    why: str
    instead: str

    @property
    def advice(self) -> Message:
        parts = self.package, self.function, self.python, self.why, self.instead
        return Message("{}::{} is another method than {}. {} {}", *map(Words, parts))


NO_MATCH = (
    NoMatch(
        "mgcv",
        "gam",
        "gam",
        "statsmodels' GLMGam or pyGAM",
        "mgcv uses thin plate splines, and chooses their smoothing as it fits.",
        "Keep it in R, or use a fixed basis such as bs() in a glm on both sides.",
    ),
    NoMatch(
        "stats",
        "loess",
        "loess",
        "statsmodels' lowess",
        "loess fits local quadratics, and lowess local lines.",
        "Use scikit-misc's loess.",
    ),
    NoMatch(
        "survival",
        "cox.zph",
        "cox.zph",
        "lifelines' proportional_hazard_test",
        "R's is the exact score test, and lifelines' approximates it.",
        "Compare the Cox model itself.",
    ),
    NoMatch(
        "lme4",
        "glmer",
        "glmerMod",
        "statsmodels' BinomialBayesMixedGLM",
        "statsmodels' is a Bayesian approximation.",
        "The package glmm fits R's model; give its results as a dict of R's fields.",
    ),
    NoMatch(
        "mmrm",
        "mmrm",
        "mmrm",
        "statsmodels' MixedLM",
        "MixedLM has no unstructured residuals.",
        "Give your own results as a dict of R's fields.",
    ),
)


def advice_for_class(r_class: str) -> Message | None:
    return next((one.advice for one in NO_MATCH if one.r_class == r_class), None)


def advice_for_code(code: str) -> Message | None:
    """For R code that calls one of these functions."""
    named = [
        one for one in NO_MATCH if one.function in code and (one.package in code or one.package == "stats")
    ]
    called = {(call.package, call.name) for call in lexer.calls(code)} if named else set()
    for one in named:
        if called & {(one.package, one.function), ("", one.function)}:
            return Message(
                "R's code calls {}(). If this value depends on that: {}", Words(one.function), one.advice
            )
    return None
