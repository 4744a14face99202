"""An exception's causes, and its traceback without any value."""

import traceback
from collections.abc import Iterator
from pathlib import Path

from rtwin.results import confidential
from rtwin.results.vocabulary import is_projects


def causes(error: BaseException) -> Iterator[BaseException]:
    """The exception itself, or each member of a group."""
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from causes(member)
    else:
        yield error


def without_values(error: BaseException, root: Path) -> str:
    """Where it was raised, and its type. Source lines, locals, notes and others' text may quote data."""
    lines = []
    for cause in causes(error):
        # pytest wraps a failed import in an error of its own.
        origin = cause.__cause__ if type(cause).__name__ == "CollectError" and cause.__cause__ else cause
        for frame in traceback.extract_tb(origin.__traceback__):
            path = Path(frame.filename)
            if is_projects(path, root):
                lines.append(f"{path.relative_to(root).as_posix()}:{frame.lineno}: in {frame.name}")
        lines.append(f"E   {type(origin).__name__}: {confidential.error(origin)}")
    return "\n".join(lines)
