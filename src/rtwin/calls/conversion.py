"""Values on their way to R and back, and the answered call that each one came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rtwin import models
from rtwin.bridge.answers import Entry, answer
from rtwin.bridge.codec import to_r
from rtwin.bridge.codec.nodes import NULL, Node, Refusal
from rtwin.bridge.codec.to_python import Converter
from rtwin.bridge.codec.variables import Variables
from rtwin.bridge.recordings import drift
from rtwin.bridge.request import Outcome, Request
from rtwin.calls import origins
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.results import confidential, journal
from rtwin.settings import Settings

__tracebackhide__ = True


@dataclass(frozen=True)
class AnsweredCall:
    """A request that R has answered. `origins` leads from a checked value back to this."""

    request: Request
    outcome: Outcome
    recorded: Outcome | None  # the answer in the recording, if R's has drifted from it

    def value(self, name: str) -> Any:
        return self.hand_out(self.outcome.value, name)

    def hand_out(self, node: Node, name: str) -> Any:
        value = to_python(self.request.settings, node, name)
        if self.recorded or self.request.settings.explain:
            origins.remember(self, None if node is self.outcome.value else name, value)
        return value

    def drift_in(self, variable: str | None) -> journal.Drift | None:
        """How one variable, or for None the call's value, has changed since it was recorded."""
        if self.recorded is None:
            return None
        return drift.between(_part(self.recorded, variable), _part(self.outcome, variable))

    def as_recorded(self, variable: str | None) -> Any:
        assert self.recorded
        node = self.recorded.value if variable is None else self.recorded.variables[variable]
        return to_python(self.request.settings, node, variable or "result")


def _part(outcome: Outcome, variable: str | None) -> Outcome:
    kept = {name: node for name, node in outcome.variables.items() if name == variable}
    return replace(outcome, value=outcome.value if variable is None else NULL, variables=kept)


def ask(request: Request, entry: Entry) -> AnsweredCall:
    outcome = answer(request, entry)
    return AnsweredCall(request, outcome, entry.recorded)


def _refused(refusal: Refusal, name: str, direction: str) -> RtwinError:
    message = Message("Cannot pass {}{} {}: {}.", Name(name), refusal.path, Words(direction), refusal.reason)
    return RtwinError(confidential.sentence(message))


def to_nodes(in_force: Settings, inputs: Mapping[str, Any]) -> dict[str, Node]:
    if not isinstance(inputs, Mapping) or not all(isinstance(name, str) and name for name in inputs):
        raise RtwinError(Message("inputs must be a dict from the names of R variables to their values."))
    nodes, size = {}, 0
    for name, value in inputs.items():
        try:
            nodes[name] = to_r.convert(value, in_force.max_value_mb)
            size += nodes[name].size()
            if size > in_force.max_value_mb * 1e6:
                raise to_r.too_large(in_force.max_value_mb)
        except Refusal as refusal:
            raise _refused(refusal, name, "to R") from None
    return nodes


def to_python(in_force: Settings, node: Node, name: str) -> Any:
    try:
        return Converter(models.make_model).convert(node)
    except Refusal as refusal:
        raise _refused(refusal, name, "from R to Python") from None


def variables_of(request: Request, entry: Entry) -> Variables:
    call = ask(request, entry)
    if absent := [name for name in request.keep or () if name not in call.outcome.variables]:
        names = Words(", ").join(map(Name, absent))
        raise RtwinError(Message("keep names {}, which {} does not leave.", names, Name(request.name)))
    return Variables(call.outcome.variables, call.outcome.value, call.hand_out)
