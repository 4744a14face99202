"""One thing that R produced, with its verdict."""

from dataclasses import dataclass
from typing import Any

from rtwin.results import journal
from rtwin.scripts.outputs import Pair


@dataclass(frozen=True)
class Result:
    check: journal.Check
    files: Pair | None = None  # R's and Python's, if the result is a file
    values: tuple[Any, Any] | None = None  # R's and Python's, if they were compared

    @property
    def differs(self) -> bool:
        return self.check.comparison is not None and not self.check.comparison.agrees
