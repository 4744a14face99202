"""A model's fields, judged one after another, since one cause spoils many of them."""

from collections.abc import Callable
from dataclasses import replace

from rtwin.agreement.findings import Findings
from rtwin.agreement.nodes import Group, Paired
from rtwin.agreement.options import Options, Rules
from rtwin.agreement.tree import pair_values
from rtwin.errors import RtwinError
from rtwin.results.comparison import Difference, Hint, NotCompared
from rtwin.values import Field

_STOPPED_APART = Hint(
    "convergence", "the fits have one optimum, but stopped at different points; tighten both"
)

Visit = Callable[[Paired], Findings]


def judge_fields(model: Group, rules: Rules, options: Options, visit: Visit) -> Findings:
    pairing = model.pairing
    assert pairing is not None
    fields = {field.name: field for field in pairing.fields}
    found, decided, proven = Findings(), None, set()
    for child in model.children:
        name, its_rules = child.place.path[-1], options.rules(rules, child.place.spellings())
        if its_rules.up_to is not None:
            raise RtwinError(
                f"up_to= is for plain values. A {pairing.family} model is given the invariances "
                "that its mathematics grants, and no other."
            )
        here = visit(child)
        if its_rules.rtol is not None and (reported := getattr(fields.get(name), "reported", None)):
            here = _as_reported(child, reported, here, options, visit)
        if decided and any(difference.kind == "shape" for difference in here.differences):
            here = Findings(not_compared=[NotCompared(child.place.field, f"{decided} differs")])
        if here.differences and name in pairing.hints:
            proven.add(hint := Hint(*pairing.hints[name]))
            here.drop_hints()
            here.explain(hint)
        found.extend(here)
        decided = decided or (name if here.differences and fields[name].decisive else None)
    found.differences = _with_one_cause(found.differences, proven, guessing=not (proven or decided))
    return found


def _as_reported(
    child: Paired, reported: Field, allowing: Findings, options: Options, visit: Visit
) -> Findings:
    """The user's own tolerance is a promise about the numbers that each side reports."""
    found = visit(pair_values(reported.r, reported.python, child.place, options, reported))
    if found.differences and not allowing.differences:
        found.drop_hints()
        found.explain(_STOPPED_APART)
    return found


def _with_one_cause(differences: list[Difference], proven: set[Hint], guessing: bool) -> list[Difference]:
    """What the models prove outranks what their values suggest, and each cause is named once."""
    seen: set[str] = set()
    kept = []
    for at, difference in enumerate(differences):
        hints = [hint for hint in difference.hints if hint.cause not in seen]
        hints = [hint for hint in hints if replace(hint, field="") in proven or (guessing and not seen)]
        if at:  # a field that follows from another that differs is easily off by a constant
            hints = [hint for hint in hints if hint.cause not in ("ratio", "offset")]
        seen.update(hint.cause for hint in hints)
        kept.append(replace(difference, hints=tuple(hints)))
    return kept
