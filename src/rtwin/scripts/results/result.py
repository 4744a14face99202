"""One thing that R produced, with its verdict."""

from dataclasses import dataclass, replace
from typing import Any

from rtwin.diagnose.trace.sources import Source
from rtwin.results import journal
from rtwin.scripts.outputs import FilePair


@dataclass(frozen=True)
class Result:
    check: journal.Check
    files: FilePair | None = None  # R's and Python's, if the result is a file
    values: tuple[Any, Any] | None = None  # R's and Python's, if they were compared
    sources: tuple[Source, Source] | None = None  # where each side holds the value, for a trace to start from

    @property
    def differs(self) -> bool:
        return self.check.comparison is not None and not self.check.comparison.agrees


def with_flags_for(check: journal.Check, name: str) -> journal.Check:
    """The check with proposals that hold for this result alone, as `--key totals:region` does."""
    comparison = check.comparison
    if comparison is not None:
        comparison = replace(
            comparison, proposals=tuple(one.for_result(name) for one in comparison.proposals)
        )
    return replace(
        check, comparison=comparison, proposals=tuple(one.for_result(name) for one in check.proposals)
    )
