"""Which parts of the value of a logged call are compared."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from rtwin.message import Message
from rtwin.packages import outcomes
from rtwin.packages.log import Data, LoggedCall, Steps
from rtwin.packages.unchanged import BOOKKEEPING
from rtwin.sandbox.in_port.package_signatures import matched
from rtwin.sandbox.in_port.transfer_fits import is_from_modelling_library
from rtwin.values import RModel

_FUNCTION = Message("R returns a function, which its calls check")


def data_arguments(call: LoggedCall) -> list[Any]:
    return [argument.value for _, argument in call.arguments if isinstance(argument, Data)]


def left_out_of(call: LoggedCall) -> Iterator[tuple[Steps, Message]]:
    yield from call.outcome.left_out
    yield from ((path, _FUNCTION) for path in call.outcome.functions)


def field_at(path: Steps) -> str:
    """As `compare` names it."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def comparable(
    call: LoggedCall, in_python: Any, options: Mapping[str, Any]
) -> tuple[Any, Any, Mapping[str, Any]]:
    """R's value, Python's and the keywords of `compare`, without the members that are not results."""
    outcome = call.outcome
    assert outcome.value
    in_r = outcome.value.value
    if outcome.members and isinstance(in_r, RModel) and _has_rs_names(in_python, in_r, outcome.members.value):
        in_r = outcome.members.value
        if "conf.int" in in_r:  # Its level only repeats an argument.
            options = outcomes.with_ignored(options, ["conf.int.conf.level"])
    paths = [path for path, _ in left_out_of(call)]
    if isinstance(in_r, RModel) and outcome.members:  # The family has its own names for R's members.
        members = {str(path[0]).replace("parameter", "df") for path in paths}
        paths = [(field,) for field in matched(members, in_r.fields).values()]
    for path in paths:
        in_r, in_python = _without(in_r, path), _without(in_python, path)
    names = [field_at(path) for path in paths if isinstance(path[-1], str)]
    return in_r, in_python, outcomes.with_ignored(options, [*names, *_inherited_attributes(call, in_r)])


def _inherited_attributes(call: LoggedCall, in_r: Any) -> list[str]:
    """R's arithmetic copies an argument's attributes to its result. They are not the function's work."""

    def attributes(value: Any) -> Mapping[str, Any]:
        return value.attrs.get("r", {}) if isinstance(value, pd.Series | pd.DataFrame) else {}

    names = attributes(in_r).keys() - BOOKKEEPING - {"tsp"}
    given = [attributes(argument) for argument in data_arguments(call)] if names else []
    return sorted(name for name in names if any(one.get(name) == attributes(in_r)[name] for one in given))


def _has_rs_names(in_python: Any, model: RModel, members: Mapping[str, Any]) -> bool:
    """Whether the port's names are those of R's list, and not those of the model's family."""
    if is_from_modelling_library(type(in_python)):
        return False
    names = names_in(in_python)
    return len(matched(members, names)) > len(matched(model.fields, names))


def names_in(value: Any) -> list[str]:
    """Of the members or columns of a result."""
    if isinstance(value, Mapping | pd.DataFrame | pd.Series):
        return [name for name in value.keys() if isinstance(name, str)]  # noqa: SIM118
    if type(value).__module__.partition(".")[0] in ("builtins", "numpy", "pandas", "rtwin"):
        return []
    return list(getattr(value, "_fields", ())) or [name for name in dir(value) if not name.startswith("_")]


def _without(value: Any, path: Steps) -> Any:
    """A copy of dicts and lists that lacks one member. A list keeps its length."""
    step, rest = path[0], path[1:]
    if isinstance(value, dict) and step in value:
        changed = type(value)(value)
        if rest:
            changed[step] = _without(value[step], rest)
        else:
            del changed[step]
        return changed
    if isinstance(value, list) and isinstance(step, int) and step < len(value):
        return [*value[:step], _without(value[step], rest) if rest else None, *value[step + 1 :]]
    return value
