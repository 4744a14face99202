"""The partners that a name decides, whatever the values are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rtwin.files.scope import Scope
from rtwin.labels.terms import name_key
from rtwin.scripts.results import proposals
from rtwin.scripts.results.items import OutputItem, variable_item
from rtwin.scripts.results.judging import ItemJudge
from rtwin.scripts.results.r_results import RResult
from rtwin.scripts.results.record import TOO_LARGE, FinalVariable, SideRecord


def named_partners(
    r_results: Sequence[RResult],
    in_python: SideRecord,
    shown: Sequence[OutputItem],
    scope: Scope,
    judge: ItemJudge,
) -> Iterator[tuple[OutputItem, OutputItem]]:
    """The partners that `--rename` gives, and the variables that have the same name."""
    renames = scope.renames()
    by_name = defaultdict(list)
    for name in in_python.variables:
        by_name[name_key(name)].append(name)
    r_names = Counter(name_key(one.names[0]) for one in r_results if one.is_variable)
    used: set[OutputItem] = set()
    for one in r_results:
        given = next((renames[name] for name in one.names if name in renames), None)
        first = one.items[0]
        if given in in_python.variables and len(one.items) == 1:
            yield first, variable_item(in_python.variables[given])
        elif at_place := _printed_at(given, shown):
            for item in one.items:
                fitting = (
                    other for other in at_place if other not in used and _are_one_kind(item, other, judge)
                )
                if partner := next(fitting, None):
                    used.add(partner)
                    yield item, partner
        elif one.is_variable:
            # Where a side has both X and x, only the exact name will do.
            name = name_key(first.variable)
            is_clear = len(by_name[name]) == 1 and r_names[name] == 1
            names = by_name[name] if is_clear else [one for one in by_name[name] if one == first.variable]
            for partner in (variable_item(in_python.variables[name]) for name in names):
                if _must_be_compared(first, partner, judge):
                    yield first, partner


def _printed_at(name: str | None, shown: Sequence[OutputItem]) -> list[OutputItem]:
    if name is None:
        return []
    there = [item for item in shown if item.statement and item.statement.place == name.partition("#")[0]]
    return [item for item in there if name in proposals.names_of(item, there)]


def _must_be_compared(in_r: OutputItem, in_python: OutputItem, judge: ItemJudge) -> bool:
    """Of two variables with one name."""
    role = in_r.source.role if isinstance(in_r.source, FinalVariable) else None
    if in_r.value is TOO_LARGE or in_python.value is TOO_LARGE:
        return True
    if role == "input" and isinstance(in_r.value, str):
        return False  # A path or a formula is in each language's own terms.
    # A result may still find its partner among what is printed. A step on the way has no other chance.
    is_data = {"model", "other"}.isdisjoint((in_r.kind, in_python.kind))
    return (role == "used" and is_data) or _are_one_kind(in_r, in_python, judge)


def _are_one_kind(in_r: OutputItem, in_python: OutputItem, judge: ItemJudge) -> bool:
    """False for two things that only share a name, as R's fit and Python's model before it is fitted."""
    both = {in_r.kind, in_python.kind}
    if "other" in both:
        return False
    if len(both) == 1 or both == {"array", "list"}:
        return True
    return "model" in both and judge.compare(in_r, in_python) is not None
