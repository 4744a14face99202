"""Call a function of the port, and say what came of it. `twin` uses this in rtwin's own process."""

from __future__ import annotations

import dis
import traceback
import warnings
from pathlib import Path
from typing import Any, Callable

from . import tracebacks

# These say that the port is unfinished or broken, and not that it refuses the input as R does.
_BROKEN = (NotImplementedError, NameError, SyntaxError)
_NOT_ABOUT_THE_INPUT = (DeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)


def answer_of(call: Callable[[], Any]) -> dict[str, Any]:
    """The fields of packages.outcomes.Answer."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found: dict[str, Any] = {"value": call()}
        except (Exception, SystemExit) as error:
            found = {
                "error": _said(error),
                "is_broken": isinstance(error, _BROKEN),
                "lacks_module": isinstance(error, ImportError),
                "is_deliberate": _is_deliberate(error),
                "traceback": tracebacks.format_error(error),
                "places": [
                    place for place in tracebacks.described(error)["places"] if Path(place[0]).is_file()
                ],
            }
    for warning in caught:
        if not issubclass(warning.category, _NOT_ABOUT_THE_INPUT):
            return {**found, "warning": _said(warning.message)}
    return found


def _said(raised: object) -> str:
    return ": ".join(filter(None, (type(raised).__name__, str(raised))))


def _is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` or `assert` of the port's raised it, and not a library that the port called."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    frames = [frame for frame in frames if "rtwin" not in _library_of(frame)]
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not (frames and last) or dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] != "RAISE_VARARGS":
        return False
    is_installed = (
        "-packages" in last.tb_frame.f_code.co_filename or "/lib/python" in last.tb_frame.f_code.co_filename
    )
    return not is_installed or _library_of(frames[0]) == _library_of(last.tb_frame)


def _library_of(frame: Any) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]
