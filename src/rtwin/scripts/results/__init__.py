"""The results of an R script, each compared with its partner in the port. docs/run.md has the rules."""

from collections.abc import Mapping
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.scripts.results.files import file_results
from rtwin.scripts.results.result import Result
from rtwin.scripts.running import Both

__all__ = ["Result", "results_of"]


def results_of(both: Both, reading: Mapping[str, Any], options: Mapping[str, Any]) -> list[Result]:
    """A result for each thing that R produced. Nothing is added to the journal."""
    if not any(side.workspace.written for side in both.sides):
        raise RtwinError(
            Message("Neither script wrote a file. `rtwin trace` compares the values that they end with.")
        )
    return file_results(both, reading, options)
