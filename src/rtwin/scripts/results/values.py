"""The results of a script that writes no result file: what it prints, and the variables that it ends with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rtwin.files.scope import Scope
from rtwin.message import Count, Message, Name
from rtwin.results.comparison import Difference
from rtwin.results.journal import Check
from rtwin.scripts.results import proposals
from rtwin.scripts.results.items import Item, has_same_words, variable_item
from rtwin.scripts.results.judging import Judge
from rtwin.scripts.results.partners import Partners
from rtwin.scripts.results.printed import printed_items
from rtwin.scripts.results.record import MOST_PRINTS, FinalVariable, SideRecord, SourceStatement
from rtwin.scripts.results.result import Result
from rtwin.scripts.results.words import normalised_name, text_words

# The lines of a statement that prints more often than this are one result, and not one each.
_MOST_SEPARATE = 12


@dataclass(frozen=True, eq=False)
class RResult:
    """One of R's variables, or what one of its statements printed."""

    names: tuple[str, ...]  # the first is the one that is shown
    items: tuple[Item, ...]
    is_required: bool = True  # False for a variable that counts only if the port has one of its name

    @property
    def is_variable(self) -> bool:
        return isinstance(self.items[0].source, FinalVariable)


def value_results(in_r: SideRecord, in_python: SideRecord, scope: Scope) -> list[Result]:
    """In R's order. Empty if R printed nothing and computed nothing."""
    r_results = _r_results(in_r)
    if not any(one.is_required for one in r_results):
        return []
    shown = printed_items(in_python)
    judge = Judge(scope, {item: one.names for one in r_results for item in one.items})
    named = dict(_named_partners(r_results, in_python, shown, scope, judge))
    compared = [one for one in r_results if one.is_required or one.items[0] in named]

    # What is ignored is paired too, so that leaving one result out does not move the others' partners.
    taken = set(named.values())
    search = Partners(
        [item for one in compared for item in one.items if item not in named],
        [item for item in shown if item.is_seen and item not in taken],
        judge,
    )
    search.search()
    partners = named | search.found
    _add_words_beside_numbers(compared, partners, shown)

    spare = proposals.Spare(in_python, shown, partners.values(), judge)
    listed = {}
    for one in compared:
        items = [piece for item in one.items for piece in search.pieces.get(item, [item])]
        if items := [item for item in items if not _repeats_a_variable(item, one, in_r, named, partners)]:
            listed[one] = items
    uses = Counter(name for one in listed for name in one.names)
    results = {
        one: _result(_under_best_name(one, uses), items, partners, scope, judge, spare, in_r)
        for one, items in listed.items()
    }
    if all(result.check.passed or result.check.excluded for result in results.values()):
        for one, count in _surplus_lines(listed, partners, shown):
            results[one] = _with_surplus(results[one], count)
    return list(results.values())


def _surplus_lines(
    listed: dict[RResult, list[Item]], partners: dict[Item, Item], shown: Sequence[Item]
) -> Iterator[tuple[RResult, int]]:
    """Results whose partners come from a loop over the data that printed more rounds than R has."""
    used = {item.source for item in partners.values()}
    rounds = defaultdict(set)
    for item in shown:
        # A label from the code, as in report("median", m), marks another result and not another round.
        is_round = item.line is not None and not item.line.has_given_label
        if item.source not in used and item.is_shown and item.is_seen and is_round:
            rounds[item.statement].add(item.source)
    last = {
        partners[item].statement: one for one, items in listed.items() for item in items if item in partners
    }
    return ((one, len(rounds[statement])) for statement, one in last.items() if rounds[statement])


def _with_surplus(result: Result, count: int) -> Result:
    comparison = result.check.comparison
    if comparison is None:
        return result
    summary = Message("the port prints {} there that R does not", Count(count, "more value"))
    comparison = replace(comparison, differences=(Difference(Name(result.check.name), "rows", summary),))
    return replace(result, check=replace(result.check, comparison=comparison))


def _under_best_name(result: RResult, uses: Counter[str]) -> RResult:
    """A printed variable goes by its own name, if no other result has that name."""
    *places, last = result.names
    return (
        replace(result, names=(last, *places))
        if last == result.items[0].variable and uses[last] == 1
        else result
    )


def _r_results(record: SideRecord) -> list[RResult]:
    by_statement: dict[SourceStatement, dict[object, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in printed_items(record):
        assert item.statement
        if _is_look_at_input(item, record):
            continue
        by_statement[item.statement][item.source].append(item)
    by_place: dict[str, list[list[Item]]] = defaultdict(list)
    for statement, prints in by_statement.items():
        groups = list(prints.values())
        is_log = len(groups) > _MOST_SEPARATE
        by_place[statement.place] += [[item for group in groups for item in group]] if is_log else groups

    found = []
    for place, groups in by_place.items():
        for number, items in enumerate(groups, start=1):
            names = (Name(f"{place}#{number}"), place) if len(groups) > 1 else (place,)
            variables = [Name(item.variable) for item in items if item.variable]
            found.append(RResult((*names, *variables) if len(items) == 1 else names, tuple(items)))
    for variable in record.variables.values():
        if variable.role != "counter":
            item = variable_item(variable)
            found.append(RResult((Name(variable.name),), (item,), variable.role == "result"))
    return sorted(found, key=lambda one: one.items[0].source.time)


def _is_look_at_input(item: Item, record: SideRecord) -> bool:
    variable = record.variables.get(item.variable)
    if variable is None or variable.role != "input" or (item.line and item.label):
        return False
    return item.is_value_of(variable_item(variable))


def _named_partners(
    r_results: Sequence[RResult], in_python: SideRecord, shown: Sequence[Item], scope: Scope, judge: Judge
) -> Iterator[tuple[Item, Item]]:
    """The partners that `--rename` gives, and the variables that have the same name."""
    renames = scope.renames()
    by_name = defaultdict(list)
    for name in in_python.variables:
        by_name[normalised_name(name)].append(name)
    r_names = Counter(normalised_name(one.names[0]) for one in r_results if one.is_variable)
    used: set[Item] = set()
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
            name = normalised_name(first.variable)
            is_clear = len(by_name[name]) == 1 and r_names[name] == 1
            names = by_name[name] if is_clear else [one for one in by_name[name] if one == first.variable]
            for partner in (variable_item(in_python.variables[name]) for name in names):
                if _are_one_kind(first, partner, judge) and not _is_a_setting(first):
                    yield first, partner


def _printed_at(name: str | None, shown: Sequence[Item]) -> list[Item]:
    if name is None:
        return []
    there = [item for item in shown if item.statement and item.statement.place == name.partition("#")[0]]
    return [item for item in there if name in proposals.names_of(item, there)]


def _are_one_kind(in_r: Item, in_python: Item, judge: Judge) -> bool:
    """False for two things that only share a name, as R's fit and Python's model before it is fitted."""
    both = {in_r.kind, in_python.kind}
    if "other" in both:
        return False
    if len(both) == 1 or both == {"array", "list"}:
        return True
    return "model" in both and judge.compare(in_r, in_python) is not None


def _is_a_setting(item: Item) -> bool:
    """Text that is written out in the code, such as a path or a formula, is in each language's own terms."""
    return item.kind == "text" and isinstance(item.value, str) and getattr(item.source, "role", "") == "input"


def _add_words_beside_numbers(
    results: Sequence[RResult], partners: dict[Item, Item], shown: list[Item]
) -> None:
    """The words of a line, such as a group's name, belong with the partners of that line's numbers."""
    lines = {item.source: item for item in shown if item.kind == "text"}
    items = [item for one in results for item in one.items]
    beside = defaultdict(list)
    for item in items:
        if item.kind == "number" and item in partners:
            beside[item.source].append(partners[item])
    for item in items:
        if item.kind != "text" or not item.line or not beside[item.source]:
            continue
        near = [lines[one.source] for one in beside[item.source] if one.source in lines]
        labels = " ".join(one.label for one in beside[item.source])
        if fitting := next((one for one in near if has_same_words(item, one)), None):
            partners[item] = fitting
        elif set(item.line.data_words) <= set(text_words(labels)):
            partners[item] = replace(beside[item.source][0], value=" ".join(item.line.data_words), line=None)
        elif near and near[0].line and near[0].line.data_words:
            partners[item] = near[0]


def _repeats_a_variable(
    item: Item, result: RResult, record: SideRecord, named: dict[Item, Item], partners: dict[Item, Item]
) -> bool:
    """Whether R only printed a variable that is compared by its name anyway."""
    variable = record.variables.get(item.variable)
    if result.is_variable or variable is None or variable.time > item.source.time:
        return False
    namesake = next((partner for one, partner in named.items() if one.source is variable), None)
    partner = partners.get(item)
    is_same = partner is None or (namesake is not None and partner.variable == namesake.variable)
    return namesake is not None and is_same and (partner is None or partner.is_value_of(namesake))


def _result(
    result: RResult,
    items: list[Item],
    partners: dict[Item, Item],
    scope: Scope,
    judge: Judge,
    spare: proposals.Spare,
    record: SideRecord,
) -> Result:
    name, first = result.names[0], items[0].root
    if scope.is_ignored(result.names):
        return Result(Check(name, None, excluded=Message("in --ignore")))
    if not scope.is_wanted(result.names, *(item.value for item in result.items)):
        return Result(Check(name, None, excluded=Message("not in --only")))
    pairs = [(item, partners[item]) for item in items if item in partners]
    alone = [item for item in items if item not in partners and item.is_required]
    judged = (
        judge.result(result.names, pairs, [item for item in items if item not in partners]) if pairs else None
    )
    if judged and (judged.differs or judged.check.error):
        return judged
    if alone:
        return Result(spare.no_partner(result.names, alone, len(items) if pairs else 0))
    if first.statement in record.too_many and not result.is_variable:
        template = "R printed here more than {}, and the rest was not kept. Keep the values in a variable."
        return Result(
            Check(name, None, Message(template, Count(MOST_PRINTS, "time")), no_verdict="not understood")
        )
    assert judged
    return judged
