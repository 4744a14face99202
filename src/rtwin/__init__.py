"""Run R and Python side by side, assert that they agree, and learn why when they don't.

Names load on first use: pytest imports this package in every run, related or not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rtwin.calls.api import dataset, r
    from rtwin.checks import check, check_differs, check_runs
    from rtwin.diagnose.comparing import compare
    from rtwin.diagnose.hints import register_hint
    from rtwin.errors import RError, RTimeout, RtwinError, RWarning
    from rtwin.files import read
    from rtwin.models import register_counterpart, register_family, register_r_side
    from rtwin.packages.tests import package_tests
    from rtwin.packages.twin import twin
    from rtwin.results.comparison import Comparison

_HOMES = {
    "rtwin.diagnose.hints": ("register_hint",),
    "rtwin.results.comparison": ("Comparison",),
    "rtwin.diagnose.comparing": ("compare",),
    "rtwin.calls.api": ("dataset", "r"),
    "rtwin.checks": ("check", "check_differs", "check_runs"),
    "rtwin.errors": ("RError", "RTimeout", "RtwinError", "RWarning"),
    "rtwin.files": ("read",),
    "rtwin.models": ("register_counterpart", "register_family", "register_r_side"),
    "rtwin.packages.tests": ("package_tests",),
    "rtwin.packages.twin": ("twin",),
}

__all__ = [
    "Comparison",
    "RError",
    "RTimeout",
    "RWarning",
    "RtwinError",
    "check",
    "check_differs",
    "check_runs",
    "compare",
    "dataset",
    "package_tests",
    "r",
    "read",
    "register_counterpart",
    "register_family",
    "register_hint",
    "register_r_side",
    "twin",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(module), name)
            return globals()[name]
    raise AttributeError(f"module 'rtwin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
