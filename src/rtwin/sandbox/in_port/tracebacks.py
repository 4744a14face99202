"""The port's errors, with every frame of its own code and few of any other."""

from __future__ import annotations

import re
import traceback
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_OF_A_LIBRARY = re.compile(r"[/\\]((site|dist)-packages|lib[/\\]python[\d.t]+)[/\\]|[/\\]Lib[/\\]")
_OF_THE_LOADER = re.compile(r"<frozen |.*[/\\]runpy\.py$")


def format_error(error: BaseException) -> str:
    """As Python prints it, without rtwin's frames, and without a library's but for the one that raised."""
    whole = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = whole
    while link is not None:
        link.stack[:] = _frames_to_show(link.stack)
        link = link.__cause__ or link.__context__
    return "".join(whole.format())


def described(error: BaseException) -> dict[str, Any]:
    """For rtwin's process. Only `text` may hold data."""
    frames = _frames_to_show(traceback.extract_tb(error.__traceback__))
    places = [(frame.filename, frame.lineno) for frame in frames if not _OF_A_LIBRARY.search(frame.filename)]
    return {"type": type(error).__name__, "places": places, "text": format_error(error)}


def _frames_to_show(stack: traceback.StackSummary) -> list[traceback.FrameSummary]:
    frames = [
        one for one in stack if Path(one.filename).parent != _HERE and not _OF_THE_LOADER.match(one.filename)
    ]
    own = [frame for frame in frames if not _OF_A_LIBRARY.search(frame.filename)]
    if not own:  # The port itself is installed.
        return frames
    return own if frames[-1] is own[-1] else [*own, frames[-1]]
