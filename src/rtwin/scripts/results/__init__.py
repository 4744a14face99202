"""The results of an R script, each compared with its partner in the port. docs/run.md has the rules."""

from rtwin.errors import RtwinError
from rtwin.files.scope import Scope
from rtwin.message import Message
from rtwin.results.journal import Check
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results.files import file_results
from rtwin.scripts.results.result import Result
from rtwin.scripts.running import Both

__all__ = ["Result", "results_of"]


def results_of(both: Both, options: RunOptions) -> list[Result]:
    """A result for each thing that R produced, and an error for each option that names none of them."""
    if not any(side.written for side in both.sides):
        raise RtwinError(Message("Nothing to compare: neither script wrote a file."))
    scope = Scope(options.flags)
    results = file_results(both, options, scope)
    if any(result.check.error and not result.check.no_verdict for result in results):
        return results  # A file that could not be read may hold the name.
    return results + [Result(Check(None, None, error)) for error in scope.unused()]
