"""The hints that are known, and the search for one that fits."""

import warnings
from collections.abc import Callable
from typing import TypeVar

from rtwin.diagnose.hints.evidence import Evidence
from rtwin.message import Message
from rtwin.results.comparison import Hint

HintFinder = Callable[[Evidence], Hint | str | None]
F = TypeVar("F", bound=HintFinder)

_finders: dict[tuple[str, str, int], HintFinder] = {}


def register_hint(finder: F) -> F:
    """Add a function from `Evidence` to a sentence, or None. The latest added is asked first."""
    code = getattr(finder, "__code__", None)
    _finders[finder.__module__, _name(finder), code.co_firstlineno if code else id(finder)] = finder
    return finder


def first_hint(evidence: Evidence | None) -> Hint | None:
    if evidence is None:
        return None
    for finder in reversed(_finders.values()):
        try:
            found = finder(evidence)
        except Exception as error:  # a hint must not turn a verdict into an error
            warnings.warn(
                f"The hint {_name(finder)} raised {type(error).__name__}.", RuntimeWarning, stacklevel=1
            )
            continue
        if found:
            # A bare sentence may quote values, so it goes where confidential reports leave it out.
            return found if isinstance(found, Hint) else Hint(_name(finder), Message(), str(found))
    return None


def _name(finder: HintFinder) -> str:
    return getattr(finder, "__name__", type(finder).__name__)
