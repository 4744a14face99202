"""What R has and Python lacks, giving R's own answers with no R at run time.

Names load on first use, so that RRandom and r_round need numpy alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rtwin.ports.optional import naming_the_extra

if TYPE_CHECKING:
    from rtwin.ports.ctree.estimators import CTreeClassifier, CTreeRegressor
    from rtwin.ports.kmeans.estimator import HartiganKMeans
    from rtwin.ports.rng.generator import RRandom
    from rtwin.ports.rounding import r_round

_MODULES = {
    "CTreeClassifier": "ctree.estimators",
    "CTreeRegressor": "ctree.estimators",
    "HartiganKMeans": "kmeans.estimator",
    "RRandom": "rng.generator",
    "r_round": "rounding",
}

__all__ = ["CTreeClassifier", "CTreeRegressor", "HartiganKMeans", "RRandom", "r_round"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with naming_the_extra(name):
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
