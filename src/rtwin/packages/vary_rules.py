"""When a difference on a varied call counts. The rules keep silly inputs from failing a right port."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtwin.bridge.codec.nodes import NA_MARK, Node, has_mark
from rtwin.message import Message, Name
from rtwin.packages import judging
from rtwin.packages.judging import Judged
from rtwin.packages.log import LoggedCall
from rtwin.packages.pair import FunctionOptions
from rtwin.packages.port import Port
from rtwin.search.arguments import Parameter, Variation
from rtwin.search.edits import Edit
from rtwin.search.literals import Literals

# An edit can cancel a result to zero, and leave each side its own rounding error.
_ROUNDING_ATOL = 1e-10
# These stop within about .Machine$double.eps^0.25 of the answer, and so may the port's own.
_SOLVERS = frozenset(("uniroot", "optimize", "optimise", "integrate"))
_SOLVER_TOLERANCE = 2.5e-4


def is_fair(call: LoggedCall) -> bool:
    """Whether R answers without complaint, or refuses on purpose. Only then must a port do the same."""
    outcome = call.outcome
    if outcome.warning or call.obstacle or call.not_compared:
        return False
    if outcome.error is not None:
        is_cut_short = "reached CPU time limit" in outcome.error
        return outcome.is_deliberate and outcome.error_call not in _SOLVERS and not is_cut_short
    return outcome.value is not None and not any(map(_has_nan_or_inf, outcome.value.node.walk()))


def _has_nan_or_inf(node: Node) -> bool:
    return node.type == "double" and bool((~np.isfinite(node.data) & ~has_mark(node.data, NA_MARK)).any())


def excuse(
    judged: Judged, variation: Variation, parameters: Sequence[Parameter], literals: Literals, port: Port
) -> Message | None:
    """Why a call that differs does not count, or None if it does."""
    replayed = judged.replayed
    assert replayed is not None
    options = port.options.get(judged.call.export) or FunctionOptions()
    if replayed.obstacle == "parameters":
        binding = port.binding(judged.call, replayed, options)
        if lacking := binding.lacking():
            return Message("the port has no parameter for {}", Name(lacking[0]))
        return Message("the port lacks R's default for {}", Name(binding.unfilled()[0]))
    if replayed.answer is None:
        return Message("the port crashed, or took too long")
    if replayed.answer.error is not None:
        for edit in variation.edits:
            if _breaks_a_whole_number(edit, parameters[edit.target]):
                name = Name(parameters[edit.target].name)
                return Message("the port only takes a whole number for {}, as the examples give", name)
        return None
    if judged.call.outcome.error is not None:
        return (
            Message("R refuses the input, and the port gives NaN")
            if _has_nan(replayed.answer.value)
            else None
        )
    tolerances = {"atol": _ROUNDING_ATOL}
    why = Message("the gap is below 1e-10")
    if _SOLVERS & literals.names:
        tolerances = {"atol": _SOLVER_TOLERANCE, "rtol": _SOLVER_TOLERANCE}
        why = Message("the gap is within the tolerance of R's solver")
    looser = replace(options, compare={**options.compare, **tolerances})
    return why if judging.judge(judged.call, replayed, port, looser).verdict == "agrees" else None


def _has_nan(value: Any) -> bool:
    """That is how numpy and scipy refuse a number. In a table or a list it may stand for something else."""
    is_numbers = isinstance(value, float | np.ndarray | pd.Series) or (
        isinstance(value, list | tuple) and all(isinstance(item, float) for item in value)
    )
    return is_numbers and np.asarray(value).dtype.kind == "f" and bool(np.isnan(np.asarray(value)).any())


def _breaks_a_whole_number(edit: Edit, parameter: Parameter) -> bool:
    is_fraction = isinstance(edit.value, float) and not edit.value.is_integer()
    return is_fraction and parameter.shape == "scalar" and parameter.columns[0].step == 1


def kind_of(judged: Judged) -> object:
    """Equal for calls that differ in the same way."""
    assert judged.comparison is not None
    answer = judged.replayed and judged.replayed.answer
    if answer and answer.error is not None:
        return tuple(answer.places[-1:])
    if judged.call.outcome.error is not None:
        return "only R stops"
    return frozenset(difference.kind for difference in judged.comparison.differences)


def is_unusual(edit: Edit, parameters: Sequence[Parameter]) -> bool:
    """Whether the edit is a missing value, or a number of a sign that the logged call does not have."""
    if edit.action != "set":
        return False
    vector = parameters[edit.target].columns[edit.column]
    if isinstance(edit.value, float) and vector.held:
        return edit.value <= 0 < vector.held[0] or edit.value < 0 <= vector.held[0]
    return edit.value is None
