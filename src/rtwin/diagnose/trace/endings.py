"""The values that two scripts end with, set side by side, for scripts that write no files.

R's results are the variables that no later statement builds on. Each must have its like among the port's.
Other variables count where the port has the same values or the same name.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rtwin.diagnose.trace import compare_recorded, lineage, log
from rtwin.diagnose.trace.history import RETURNED, History, RecordedColumn, RecordedTable
from rtwin.diagnose.trace.matcher import Matcher, name_similarity
from rtwin.diagnose.trace.starts import TracedResult
from rtwin.errors import RtwinError
from rtwin.results import journal
from rtwin.results.comparison import Comparison, Difference, NotCompared

_ALIKE = 0.45  # the least similarity of a result and its counterpart
_MOST_PARTS = 30  # of a named vector that may stand for separate variables


def final_tables(history: History) -> list[RecordedTable]:
    """The global variables, and those of a main() that hands nothing back."""
    mains = [step for step in history.steps if not (step.scope or step.tables or step.outer)]
    scopes = {0, *(inner.scope for step in mains for inner in step.inner if inner.caller is step)}
    tables = (table for (scope, _), found in history.variables.items() if scope in scopes for table in found)
    kept = (table for table in tables if table.variable != RETURNED and not table.is_counter)
    return sorted(kept, key=lambda table: table.step.order)


def split_named_vectors(histories: tuple[History, History]) -> None:
    """Make c(a = 1, b = 2) two values, if the other side has no such vector."""
    finals = [[table for table in final_tables(history) if table.kind != "model"] for history in histories]
    for history, ours, theirs in zip(histories, finals, finals[::-1], strict=True):
        lengths = {table.rows.length for table in theirs} - {1}
        for table in ours:
            is_named = table.kind == "vector" and table.labels == 1
            if is_named and table.rows.length <= _MOST_PARTS and table.rows.length not in lengths:
                _split(history, table)


def _split(history: History, table: RecordedTable) -> None:
    labels, cells = (column.vector.values() for column in table.columns if column.vector)
    parts = []
    for label, cell in zip(labels, cells, strict=True):
        [found] = log.tables_of([cell])
        parts.append(
            lineage.add(history, table.variable, found | {"path": f"{table.path}.{label}"}, *[table.step] * 2)
        )
    for tables in history.variables.values():
        if table in tables:
            tables[tables.index(table) : tables.index(table) + 1] = parts


def compared(matcher: Matcher, options: Mapping[str, Any]) -> list[TracedResult]:
    """A result for each of R's variables that can be compared. The journal is not told."""
    ending = _Ending(matcher)
    tables = _chosen(ending.tables[0], options)
    pairs = {table: ending.counterparts(table) for table in tables}
    ending.pair_leftovers(pairs)
    reached = max((table.step.order for table in tables if pairs[table]), default=0)
    results, left_out = [], []
    for table in tables:
        is_result = table in ending.results[0]
        if pairs[table]:
            result = _result(matcher, table, pairs[table], is_result, options)
            results += [result] if is_result or result.differs else []
        elif is_result and table.kind != "opaque" and table.step.order > reached:
            absent = Difference(
                table.name, "names", f"only R has it; to leave it out, pass --ignore {table.name}"
            )
            results.append(
                TracedResult(journal.Check(table.name, Comparison("1 value", differences=(absent,))))
            )
        elif is_result:
            reason = "it cannot be looked into" if table.kind == "opaque" else "the port has nothing like it"
            left_out.append(NotCompared(table.name, reason))
    if not any(table in ending.results[0] for table in tables if pairs[table]) and not any(
        r.differs for r in results
    ):
        raise RtwinError(
            "Nothing to compare: neither script wrote a file, and R ends with no table, vector or number "
            "that the port has too. Have both write their results to files."
        )
    *others, last = results
    if last.check.comparison is not None:
        comparison = replace(
            last.check.comparison, not_compared=(*last.check.comparison.not_compared, *left_out)
        )
        last = replace(last, check=replace(last.check, comparison=comparison))
    return [*others, last]


def _chosen(tables: list[RecordedTable], options: Mapping[str, Any]) -> list[RecordedTable]:
    known = {
        name for table in tables for name in (table.name, table.variable, *(c.name for c in table.columns))
    }
    for keyword in "key", "only", "ignore":
        if unknown := sorted(set(options.get(keyword) or ()) - known):
            raise RtwinError(
                f"--{keyword} names {unknown[0]!r}, which is no variable or column that R ends with."
            )
    return [table for table in tables if any(_is_wanted(table, column, options) for column in table.columns)]


def _is_wanted(table: RecordedTable, column: RecordedColumn, options: Mapping[str, Any]) -> bool:
    names = {table.name, table.variable, column.name}
    is_key = column.name in (options.get("key") or ()) and not names.issuperset(
        options.get("ignore") or [None]
    )
    only = options.get("only")
    return names.isdisjoint(options.get("ignore") or ()) and (
        not only or is_key or not names.isdisjoint(only)
    )


class _Ending:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.tables = [final_tables(history) for history in matcher.histories]
        self.results = [self._results(*side) for side in zip(matcher.histories, self.tables, strict=True)]
        self._used = {use.version for version in matcher.histories[0].versions for use in version.uses}

    @staticmethod
    def _results(history: History, tables: list[RecordedTable]) -> list[RecordedTable]:
        """Those that were computed, and that nothing else was made from."""
        making = [outer for step in history.steps if step.tables for outer in step.outwards()]
        used = {table for step in making for table in step.inputs}
        used -= {
            table
            for table in used
            if not any(table in step.inputs and step.order > table.step.order for step in making)
        }
        return [table for table in tables if table not in used and table.step.inputs]

    def counterparts(self, table: RecordedTable) -> list[tuple[RecordedColumn, RecordedColumn]]:
        """Of R's table, the columns that the likest of the port's tables has too."""
        is_result = table in self.results[0]
        best: tuple[float, list[tuple[RecordedColumn, RecordedColumn]]] = 0.0, []
        for other in reversed(self.tables[1]):
            scores = {
                (ours, theirs): self._score(ours, theirs, is_result or ours.version not in self._used)
                for ours in table.columns
                for theirs in other.columns
                if is_result or ours.version.uses
            }
            pairs: list[tuple[RecordedColumn, RecordedColumn]] = []
            for pair in sorted(scores, key=scores.__getitem__, reverse=True):
                if scores[pair] >= _ALIKE and not any(set(pair) & set(taken) for taken in pairs):
                    pairs.append(pair)
            has_values = any(ours not in table.columns[: table.labels] for ours, _ in pairs)
            total = sum(map(scores.__getitem__, pairs)) + 0.3 * (other in self.results[1]) * is_result
            total += 2 * (other.name == table.name)
            if has_values and total > best[0]:
                best = total, sorted(pairs, key=lambda pair: table.columns.index(pair[0]))
        return best[1]

    def _score(self, ours: RecordedColumn, theirs: RecordedColumn, is_result: bool) -> float:
        matcher, versions = self._matcher, (ours.version, theirs.version)
        by_name = name_similarity(*versions)
        if theirs.version in matcher.equals(ours.version):
            return 1.0 + by_name
        is_free = not (matcher.equals(ours.version) or matcher.equals(theirs.version))
        if is_result:
            return max(matcher.similarity(*versions) * is_free, 1.5 * (by_name == 1))
        return matcher.similarity(*versions) * (is_free and by_name == 1)

    def pair_leftovers(self, pairs: dict[RecordedTable, list[tuple[RecordedColumn, RecordedColumn]]]) -> None:
        """Results that are like nothing go with the port's of the same shape, in the order they were made."""
        taken = {theirs for found in pairs.values() for _, theirs in found}
        spare = [
            table for table in self.results[1] if taken.isdisjoint(table.columns) and table.kind != "opaque"
        ]
        for table in (table for table in self.results[0] if table in pairs and not pairs[table]):
            shape = table.rows.length, len(table.columns) - table.labels
            if other := next((t for t in spare if (t.rows.length, len(t.columns) - t.labels) == shape), None):
                spare.remove(other)
                pairs[table] = list(zip(table.columns[::-1], other.columns[::-1], strict=False))[::-1]


def _result(
    matcher: Matcher,
    table: RecordedTable,
    pairs: list[tuple[RecordedColumn, RecordedColumn]],
    is_result: bool,
    options: Mapping[str, Any],
) -> TracedResult:
    pairs = [pair for pair in pairs if _is_wanted(table, pair[0], options)] or pairs
    paired = [ours for ours, _ in pairs]
    lacking = [c for c in table.columns[table.labels :] if c not in paired and _is_wanted(table, c, options)]
    theirs = next(one for one in final_tables(matcher.histories[1]) if pairs[0][1] in one.columns)
    name = " and ".join(dict.fromkeys((table.name, theirs.name)))
    try:
        comparison = compare_recorded.of_endings(matcher, (table, theirs), pairs, is_result, options)
    except RtwinError as error:
        return TracedResult(
            journal.Check(name, None, f"{error}\nTo leave it out, pass --ignore {table.name}")
        )
    absent = [Difference(column.name, "names", "only R has it") for column in lacking if is_result]
    comparison = replace(comparison, differences=(*comparison.differences, *absent))
    return TracedResult(journal.Check(name, comparison), tuple(pairs))
