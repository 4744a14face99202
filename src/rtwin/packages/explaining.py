"""`--explain`: rerun one failing call with small changes to the package's R code."""

from dataclasses import replace
from typing import Any

from rtwin import settings
from rtwin.bridge.request import Request
from rtwin.calls import api
from rtwin.diagnose.explain.rerunning import Target
from rtwin.diagnose.explain.search import explain, not_rerun
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.packages import judging, verdicts
from rtwin.packages.judging import Judged
from rtwin.packages.log import Data
from rtwin.packages.port import Port
from rtwin.results.comparison import Comparison
from rtwin.results.journal import Check


def explained(check: Check, judged: list[Judged], port: Port) -> Check:
    """The result, with the cause of its first failing call or a note on why none was found."""
    assert check.comparison is not None
    first = verdicts.differing_in(judged)[0]
    call, answer = first.call, first.replayed and first.replayed.answer
    if settings.current().mode == "replay":
        found = not_rerun(Message('A replay has no R. Run with the mode "live".'))
    elif not (answer and answer.error is None and call.outcome.error is None):
        found = not_rerun(Message("One side gave no value."))
    elif not replace(call, is_inner=False).is_plain:
        found = not_rerun(Message("The call needs a function or an object from the test that made it."))
    else:
        found = explain(
            Target(_request(first, port), None), lambda value: _judge(value, first, port), first.comparison
        )
        if found.hints:
            note = Message(
                "The lines are those of {} and the functions that it calls, as R prints them.",
                Name(call.export),
            )
            found = replace(found, notes=(*found.notes, note))
    return replace(check, comparison=found.added_to(check.comparison), notes=(*check.notes, *found.notes))


def _request(judged: Judged, port: Port) -> Request:
    """The export's own code, then the call. The rest of the package is attached behind it."""
    call, package = judged.call, port.package
    inputs = {f".x{position}": value.node for position, (_, value) in enumerate(call.arguments)}  # type: ignore[union-attr]
    labels = [name and f"`{name}` = " for name, _ in call.arguments]
    arguments = ", ".join(label + variable for label, variable in zip(labels, inputs, strict=True))
    code = [
        f"library({package.name})",
        f".home <- asNamespace('{package.name}')",
        ".internals <- c(as.list(parent.env(.home)), as.list(.home, all.names = TRUE))",
        "attach(.internals, warn.conflicts = FALSE)",
        "set.seed(1)",
    ]
    # On one line, so that a cause's line is that of the source.
    text = f"{'; '.join(code)}; {package.source_of(call.export)}\n`{call.export}`({arguments})"
    return replace(api.code_request(package.r, text, {}), inputs=inputs)


def _judge(in_r: Any, judged: Judged, port: Port) -> Comparison:
    outcome = replace(judged.call.outcome, value=Data.of(in_r), members=None)
    again = judging.judge(replace(judged.call, outcome=outcome), judged.replayed, port)
    if again.comparison is None:
        raise RtwinError(again.reason)
    return again.comparison
