"""R's functions whose usual counterpart in Python is another method, so that no option makes them agree."""

from dataclasses import dataclass

from rtwin.message import Message, Words


@dataclass(frozen=True)
class Lookalike:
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


LOOKALIKES = (
    Lookalike(
        "mgcv",
        "gam",
        "gam",
        "statsmodels' GLMGam or pyGAM",
        "mgcv uses thin plate splines, and chooses their smoothing as it fits.",
        "Keep it in R, or use a fixed basis such as bs() in a glm on both sides.",
    ),
    Lookalike(
        "stats",
        "loess",
        "loess",
        "statsmodels' lowess",
        "loess fits local quadratics, and lowess local lines.",
        "Use scikit-misc's loess.",
    ),
    Lookalike(
        "survival",
        "cox.zph",
        "cox.zph",
        "lifelines' proportional_hazard_test",
        "R's is the exact score test, and lifelines' approximates it.",
        "Compare the Cox model itself.",
    ),
    Lookalike(
        "lme4",
        "glmer",
        "glmerMod",
        "statsmodels' BinomialBayesMixedGLM",
        "statsmodels' is a Bayesian approximation.",
        "Use the package glmm, and give its results as a dict of R's fields.",
    ),
    Lookalike(
        "mmrm",
        "mmrm",
        "mmrm",
        "statsmodels' MixedLM",
        "MixedLM has no unstructured residuals.",
        "Give your own results as a dict of R's fields.",
    ),
)


def advice_for_class(r_class: str) -> Message | None:
    return next((one.advice for one in LOOKALIKES if one.r_class == r_class), None)
