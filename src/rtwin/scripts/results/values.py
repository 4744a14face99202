"""The results of a script that writes no result file: what it prints, and the variables that it ends with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtwin.files.scope import Scope
from rtwin.message import Count, Message, Name
from rtwin.results.comparison import Difference
from rtwin.results.journal import Check
from rtwin.scripts.results import proposals
from rtwin.scripts.results.items import OutputItem, has_same_words
from rtwin.scripts.results.judging import ItemJudge
from rtwin.scripts.results.named import named_partners
from rtwin.scripts.results.partners import Partners
from rtwin.scripts.results.printed import printed_items
from rtwin.scripts.results.r_results import RResult, r_results_of
from rtwin.scripts.results.record import MOST_PRINTS, SideRecord
from rtwin.scripts.results.result import Result
from rtwin.scripts.results.words import names_in, text_words


def value_results(in_r: SideRecord, in_python: SideRecord, scope: Scope) -> list[Result]:
    """In R's order. Empty if R printed nothing and computed nothing."""
    r_results = r_results_of(in_r)
    if not any(one.is_required for one in r_results):
        return []
    shown = printed_items(in_python)
    judge = ItemJudge(scope, {item: one.names for one in r_results for item in one.items})
    named = dict(named_partners(r_results, in_python, shown, scope, judge))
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
    listed: dict[RResult, list[OutputItem]],
    partners: dict[OutputItem, OutputItem],
    shown: Sequence[OutputItem],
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


def _add_words_beside_numbers(
    results: Sequence[RResult], partners: dict[OutputItem, OutputItem], shown: list[OutputItem]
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
    item: OutputItem,
    result: RResult,
    record: SideRecord,
    named: dict[OutputItem, OutputItem],
    partners: dict[OutputItem, OutputItem],
) -> bool:
    """Whether R only printed a variable that is compared by its name anyway."""
    if _shows_rows_of(item) in {one.variable for one in partners if one.whole is None and one.variable}:
        return True
    variable = record.variables.get(item.variable)
    if result.is_variable or variable is None or variable.time > item.source.time:
        return False
    own, namesake = next((pair for pair in named.items() if pair[0].source is variable), (None, None))
    if own is None or namesake is None or not (item.is_value_of(own) or item.rounding):
        return False
    partner = partners.get(item)
    return partner is None or (partner.variable == namesake.variable and partner.is_value_of(namesake))


def _shows_rows_of(item: OutputItem) -> str:
    """The variable, if the statement is head(variable, n) or tail(variable, n)."""
    names = set(names_in(item.statement.code, "r") if item.statement else ()) - {
        "print",
        "kable",
        "knitr",
        "n",
    }
    rest = names - {"head", "tail"}
    return rest.pop() if len(rest) == 1 and len(names) == 2 else ""


def _result(
    result: RResult,
    items: list[OutputItem],
    partners: dict[OutputItem, OutputItem],
    scope: Scope,
    judge: ItemJudge,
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
