"""A model's fields, judged one after another, since one cause spoils many of them."""

from collections.abc import Callable
from dataclasses import replace

from rtwin.agreement.align.nodes import Branch, Paired
from rtwin.agreement.align.tree import Aligner
from rtwin.agreement.findings import Findings
from rtwin.agreement.options import Rules
from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.results.comparison import Hint, NotCompared

_STOPPED_APART = Hint(
    "convergence", Message("the fits have one optimum, but stopped at different points; tighten both")
)


def judge_fields(
    model: Branch, rules: Rules, aligner: Aligner, visit: Callable[[Paired], Findings]
) -> Findings:
    """The findings on all the fields, with the causes that the model's family has proved."""
    pairing = model.pairing
    assert pairing is not None
    fields = {field.name: field for field in pairing.fields}
    found, decisive, causes = Findings(), None, set()
    for child in model.children:
        name, its_rules = child.place.path[-1], aligner.options.rules(rules, child.place.names())
        if its_rules.up_to is not None:
            text = (
                "up_to= is for plain values. A {} model gets the invariances that its mathematics grants, "
                "and no other."
            )
            raise RtwinError(Message(text, Words(pairing.family)))
        here, hint = visit(child), None
        if its_rules.rtol is not None and (reported := getattr(fields.get(name), "reported", None)):
            # The user's own tolerance is a promise about the numbers that each side reports.
            hint = None if here.differences else _STOPPED_APART
            here = visit(aligner.pair(reported.r, reported.python, child.place, reported))
        if decisive and any(difference.kind == "shape" for difference in here.differences):
            here = Findings(not_compared=[NotCompared(child.place.field, Message("{} differs", decisive))])
        hint = Hint(*pairing.hints[name]) if name in pairing.hints else hint
        if here.differences and hint and hint.cause not in causes:
            first = here.differences[0]
            here.differences[0] = replace(first, hints=(replace(hint, field=first.field),))
            causes.add(hint.cause)
        found.extend(here)
        if here.differences and fields[name].decisive:
            decisive = decisive or name
    for table in found.tables:
        table.model, table.family = model.place.field, pairing.family
        table.is_explained = bool(causes or decisive)
    return found
