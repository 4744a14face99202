"""Which of the things that R printed or ended with are results, and their names."""

from collections import defaultdict
from dataclasses import dataclass

from rtwin.message import Name
from rtwin.scripts.results.items import OutputItem, variable_item
from rtwin.scripts.results.printed import printed_items
from rtwin.scripts.results.record import FinalVariable, SideRecord, SourceStatement
from rtwin.scripts.results.words import names_in

# The lines of a statement that prints more often than this are one result, and not one each.
_MOST_SEPARATE = 12


@dataclass(frozen=True, eq=False)
class RResult:
    """One of R's variables, or what one of its statements printed."""

    names: tuple[str, ...]  # the first is the one that is shown
    items: tuple[OutputItem, ...]
    is_required: bool = True  # False for a variable that counts only if the port has one of its name

    @property
    def is_variable(self) -> bool:
        return isinstance(self.items[0].source, FinalVariable)


def r_results_of(record: SideRecord) -> list[RResult]:
    """In the order in which R made them."""
    by_statement: dict[SourceStatement, dict[object, list[OutputItem]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for item in printed_items(record):
        assert item.statement
        if _is_look_at_input(item, record):
            continue
        by_statement[item.statement][item.source].append(item)
    by_place: dict[str, list[list[OutputItem]]] = defaultdict(list)
    for statement, prints in by_statement.items():
        groups = list(prints.values())
        is_log = len(groups) > _MOST_SEPARATE
        by_place[statement.place] += [[item for group in groups for item in group]] if is_log else groups

    found = []
    for place, groups in by_place.items():
        for number, items in enumerate(groups, start=1):
            names = (Name(f"{place}#{number}"), place) if len(groups) > 1 else (place,)
            printed = [Name(item.variable) for item in items if item.variable]
            found.append(RResult((*names, *printed) if len(items) == 1 else names, tuple(items)))
    variables = [one for one in record.variables.values() if one.role != "counter"]
    results = [one for one in variables if one.role == "result"]
    if not found and not results:  # The script ends by drawing what it has computed.
        results = [one for one in variables if one.role == "used" and not _feeds_another(one, variables)]
    found += [RResult((Name(one.name),), (variable_item(one),), one in results) for one in variables]
    return sorted(found, key=lambda one: one.items[0].source.time)


def _feeds_another(variable: FinalVariable, variables: list[FinalVariable]) -> bool:
    later = (one.statement for one in variables if one.time > variable.time)
    return any(variable.name in names_in(one.code, "r") for one in later if one)


def _is_look_at_input(item: OutputItem, record: SideRecord) -> bool:
    variable = record.variables.get(item.variable)
    if variable is None or variable.role != "input" or (item.line and item.label):
        return False
    return item.is_value_of(variable_item(variable))
