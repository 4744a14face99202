"""An exception's causes, and its traceback without any value."""

import traceback
from collections.abc import Iterator
from pathlib import Path

from rtwin.results import confidential
from rtwin.results.user_code import is_in_project


def causes(error: BaseException) -> Iterator[BaseException]:
    """The exception itself, or each member of a group."""
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from causes(member)
    elif type(error).__name__ == "CollectError" and error.__cause__:  # pytest's wrapper of a failed import
        yield error.__cause__
    else:
        yield error


def one_line(error: BaseException) -> str:
    """Its type, and its text as far as that may be shown."""
    try:
        text = confidential.error(error)
    except Exception:  # the user's own exception may fail to print itself
        text = ""
    return f"{type(error).__name__}: {text}".removesuffix(": ")


def without_values(error: BaseException, root: Path) -> str:
    """Where it was raised, and its type. Source lines, locals, notes and its own text may quote data."""
    lines = []
    for cause in causes(error):
        for frame in traceback.extract_tb(cause.__traceback__):
            path = Path(frame.filename)
            if is_in_project(path, root):
                lines.append(f"{path.relative_to(root).as_posix()}:{frame.lineno}: in {frame.name}")
        lines.append(f"E   {one_line(cause)}")
    return "\n".join(lines)
