"""Two exports may be one R function. Each is then checked by the calls of both."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import count

from rtwin.packages.log import Export, Exported, Handle, Log, LoggedCall


def with_aliases(log: Log, exports: Mapping[str, Export], wanted: Collection[str]) -> Log:
    """After each call comes a copy for each `wanted` alias. A call that changes state is made only once."""
    numbers = count(max((call.number for call in log.calls), default=0) + 1)
    copies: dict[int, dict[str, int]] = {}  # for a call, the number of its copy for each alias
    calls: list[LoggedCall] = []
    for call in log.calls:
        calls.append(call)
        for alias, callee in _callees(call, exports, copies).items():
            if alias in wanted:
                calls.append(replace(call, number=next(numbers), export=alias, callee=callee))
                copies.setdefault(call.number, {})[alias] = calls[-1].number
    return replace(log, calls=tuple(calls))


def _callees(
    call: LoggedCall, exports: Mapping[str, Export], copies: Mapping[int, Mapping[str, int]]
) -> dict[str, Exported | Handle]:
    if isinstance(call.callee, Handle):
        makers = copies.get(call.callee.call, {})
        return {alias: replace(call.callee, call=number) for alias, number in makers.items()}
    if call.changes_state or call.export not in exports:
        return {}
    return {alias: Exported(alias) for alias in exports[call.export].aliases}
