"""Call a function of the port, and say what came of it. `twin` uses this in rtwin's own process."""

from __future__ import annotations

import dis
import sys
import sysconfig
import warnings
from types import TracebackType
from typing import Any, Callable

from . import tracebacks

# These say that the port is unfinished or broken, and not that it refuses the input as R does.
_BROKEN = (NotImplementedError, NameError, SyntaxError)
_NOT_ABOUT_THE_INPUT = (DeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)
_RTWIN = ("rtwin", __name__.partition(".")[0])
_STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]


def answer_of(call: Callable[[], Any]) -> dict[str, Any]:
    """The fields of packages.outcomes.Answer."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found: dict[str, Any] = {"value": call()}
        except (Exception, SystemExit) as error:
            found = _described(error)
    for warning in caught:
        if not issubclass(warning.category, _NOT_ABOUT_THE_INPUT):
            return {**found, "warning": _said(warning.message)}
    return found


def _described(error: BaseException) -> dict[str, Any]:
    steps, step = [], error.__traceback__
    while step:
        if _library_of(step) not in _RTWIN:
            steps.append(step)
        step = step.tb_next
    own = [step for step in steps if _library_of(step) == _library_of(steps[0]) or not _is_installed(step)]
    return {
        "error": _said(error),
        "is_broken": isinstance(error, _BROKEN),
        "lacks_module": isinstance(error, ImportError),
        # A `raise` or `assert` of the port's own, and not of a library that it called.
        "is_deliberate": bool(own) and own[-1] is steps[-1] and _is_raise(own[-1]),
        "traceback": tracebacks.format_error(error),
        "places": [(step.tb_frame.f_code.co_filename, step.tb_lineno) for step in own],
    }


def _said(raised: object) -> str:
    return ": ".join(filter(None, (type(raised).__name__, str(raised))))


def _library_of(step: TracebackType) -> str:
    return str(step.tb_frame.f_globals.get("__name__", "")).partition(".")[0]


def _is_installed(step: TracebackType) -> bool:
    module = sys.modules.get(_library_of(step))
    file = getattr(module, "__file__", None) or ""
    return "-packages" in file or file.startswith(_STANDARD_LIBRARY)


def _is_raise(step: TracebackType) -> bool:
    code = step.tb_frame.f_code.co_code
    return 0 <= step.tb_lasti < len(code) and dis.opname[code[step.tb_lasti]] == "RAISE_VARARGS"
