"""Guesses at the options that would settle a harmless difference of interface. proposals.py checks them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

import pandas as pd

from rtwin.diagnose.comparing import compare_and_diagnose
from rtwin.message import Gap, Message, Name
from rtwin.packages import judging, outcomes, result_fields, unchanged, verdicts
from rtwin.packages.judging import Judged
from rtwin.packages.pair import FunctionOptions
from rtwin.packages.port import Port
from rtwin.sandbox.in_port.package_signatures import matched

# Two right programs that add in another order can be this far apart. So can two solvers, by the second
# figure: uniroot() and optimize() stop within 1.2e-4 of the answer.
_WIDEST_ROUNDING, _WIDEST_SOLVER_GAP = 1e-6, 1e-3
_LIKENESS = 0.6  # of two names, by difflib
_MOST_DIAGNOSED = 3  # calls that differ in different ways


@dataclass(frozen=True)
class OptionGuess:
    """A change to one function's options, and what it would overlook."""

    overlooks: Message
    compare: Mapping[str, Any] = field(default_factory=dict)
    arguments: Mapping[str, str | bool] = field(default_factory=dict)
    name: str | None = None
    is_by_position: bool = False  # an argument has nothing in common with its parameter but that

    @property
    def only_renames(self) -> bool:
        return self.compare.keys() <= {"rename"} and all(self.arguments.values()) and not self.is_by_position

    def added_to(self, options: FunctionOptions) -> FunctionOptions:
        compare = dict(options.compare)
        for keyword, value in self.compare.items():
            if keyword == "ignore":
                value = list(dict.fromkeys(outcomes.with_ignored(compare, value)["ignore"]))
            compare[keyword] = value
        arguments = {**options.arguments, **self.arguments}
        return replace(options, name=self.name or options.name, arguments=arguments, compare=compare)


def of_name(export: str, port: Port) -> OptionGuess | None:
    """For an export that is not ported: its namesake in a submodule, or a free function of a similar name."""
    deeper = {path.rpartition(".")[2]: path for path in reversed(port.process.contents["deeper"])}
    name = deeper.get(matched([export], deeper).get(export, ""))
    if name is None:
        free = {
            one.lower(): one for one in port.process.contents["functions"] if one not in port.names.values()
        }
        close = get_close_matches(export.lower().replace(".", "_"), free, n=1, cutoff=_LIKENESS)
        name = free[close[0]] if close else None
    return OptionGuess(Message("the function's name"), name=Name(name)) if name else None


def of_arguments(judged: Sequence[Judged], port: Port, options: FunctionOptions) -> OptionGuess | None:
    """For each argument that has no parameter, the free one with a similar name or in the same position.

    If there is none, the argument is omitted. The port then agrees only if it changes no result.
    """
    found: dict[str, str | bool] = {}
    is_by_position = False
    for one in judged:
        if not (one.replayed and one.replayed.obstacle == "parameters"):
            continue
        binding = port.binding(one.call, one.replayed, options)
        names = [parameter.name for parameter in one.replayed.signature]
        for argument in (name for name in binding.lacking() if name not in found):
            free = [name for name in binding.free() if name not in found.values()]
            position = one.call.parameters.index(argument) if argument in one.call.parameters else len(names)
            candidates = [
                *get_close_matches(argument, free, n=1, cutoff=_LIKENESS),
                *(name for name in free if argument.lower() in name.lower().split("_")),
            ]
            if not candidates:
                candidates = [name for name in names[position : position + 1] if name in free]
                is_by_position |= bool(candidates)
            found[Name(argument)] = Name(candidates[0]) if candidates else False
    overlooks = Message("the names of arguments")
    if omitted := [Name(argument) for argument, parameter in found.items() if not parameter]:
        overlooks = Message("that the port has no parameter {}", _listed(omitted))
    return OptionGuess(overlooks, arguments=found, is_by_position=is_by_position) if found else None


def of_values(judged: Sequence[Judged], port: Port, options: FunctionOptions) -> Iterator[OptionGuess]:
    """The guess that overlooks least comes first."""
    failing = [one for one in judged if one.verdict in ("differs", "no verdict") and _has_value(one)]
    if any(map(_returns_an_argument, failing)):  # No option makes that harmless.
        return
    by_way = {_way(one): one for one in reversed(failing)}
    for one in list(by_way.values())[-_MOST_DIAGNOSED:]:
        for proposal in judging.judge(one.call, one.replayed, port, options, compare_and_diagnose).proposals:
            yield OptionGuess(proposal.overlooks, _without_own_ignores(proposal.options, one))
    differing = [one for one in failing if one.verdict == "differs"]
    yield from _tolerance(differing, port, options)
    if fields := _fields(differing, is_one_sided=True):
        yield OptionGuess(Message("{}, which only one side has", _listed(fields)), {"ignore": fields})
    if fields := _fields(differing, is_one_sided=False):
        yield OptionGuess(Message("the text in {}", _listed(fields)), {"ignore": fields})
    if not failing and (fields := list(map(Name, verdicts.uncalled_functions(judged, options)))):
        yield OptionGuess(Message("{}, which nothing calls", _listed(fields)), {"ignore": fields})


def _without_own_ignores(options: Mapping[str, Any], judged: Judged) -> Mapping[str, Any]:
    """The user need not name the fields that rtwin leaves out by itself."""
    own = {result_fields.field_at(path) for path, _ in result_fields.left_out_of(judged.call)}
    ignored = [name for name in outcomes.with_ignored(options, ()).get("ignore", ()) if name not in own]
    return {**options, "ignore": ignored} if "ignore" in options else options


def _has_value(judged: Judged) -> bool:
    answer = judged.replayed and judged.replayed.answer
    return bool(answer and answer.error is None and judged.call.outcome.error is None)


def _returns_an_argument(judged: Judged) -> bool:
    answer = judged.replayed.answer if judged.replayed else None
    return answer is not None and unchanged.is_an_argument(
        answer.value, result_fields.data_arguments(judged.call)
    )


def _way(judged: Judged) -> object:
    if judged.comparison is None:
        return judged.reason
    return tuple((one.field, one.kind) for one in judged.comparison.differences)


def _tolerance(differing: Sequence[Judged], port: Port, options: FunctionOptions) -> Iterator[OptionGuess]:
    export = port.package.exports.get(differing[0].call.export) if differing else None
    widest = _WIDEST_SOLVER_GAP if export and export.solver else _WIDEST_ROUNDING
    quantities = (
        quantity for one in differing if one.comparison is not None for quantity in one.comparison.quantities
    )
    gaps = [
        one.worst_relative_gap for one in quantities if one.differing and 0 < one.worst_relative_gap < widest
    ]
    if export and gaps and not isinstance(options.compare.get("rtol"), Mapping):
        rtol = float(f"1e{math.floor(math.log10(max(gaps))) + 1}")
        overlooks = Message("relative gaps of up to {}", Gap(rtol))
        if export.solver:
            overlooks += Message(", such as R's {}() leaves", Name(export.solver))
        yield OptionGuess(overlooks, {"rtol": rtol})


def _fields(differing: Sequence[Judged], *, is_one_sided: bool) -> list[Message]:
    """Those that only one side has, or else those whose text differs. Some number must remain to compare."""
    found: dict[str, None] = {}
    for one in differing:
        assert one.comparison is not None
        assert one.call.outcome.value
        in_r = one.call.outcome.value.value
        texts = {name for name in result_fields.names_in(in_r) if _is_text(in_r[name])}
        measured = {quantity.field for quantity in one.comparison.quantities}
        if measured <= texts:
            continue
        for difference in one.comparison.differences:
            is_lone = difference.kind == "names" and difference.field not in (*measured, outcomes.FIELD)
            if is_lone if is_one_sided else difference.field in texts:
                found[difference.field] = None
    return list(map(Name, found))


def _is_text(value: Any) -> bool:
    if isinstance(value, pd.Series):
        return isinstance(value.dtype, pd.CategoricalDtype) or pd.api.types.is_string_dtype(value.dtype)
    return isinstance(value, str)


def _listed(fields: Sequence[Message]) -> Message:
    return Message(", ").join(fields)
