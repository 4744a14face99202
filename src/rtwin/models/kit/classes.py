"""Which of Python's classes is which level of R's response."""

import re
from collections.abc import Sequence
from typing import Any

from rtwin.labels import match_labels
from rtwin.labels.normal_form import normalise
from rtwin.message import Message, Name
from rtwin.models.kit.sheet import RECORD_AGAIN, Sheet
from rtwin.values import RModel


def as_levels(in_r: RModel, levels: Sequence[str], classes: Sequence[Any]) -> tuple[list[str], str | None]:
    """Python's classes under R's names, and a note if they were taken as codes. Others keep their own."""
    levels, names = list(levels), [normalise(label) for label in classes]
    matched = match_labels(levels, names, in_r.renames, names=False)
    count = len(levels)
    codes = (
        [str(code) for code in range(count)],
        [str(code + 1) for code in range(count)],
        ["FALSE", "TRUE"],
    )
    if len(matched.only_python) and len(names) == count and names in codes:
        return levels, Message(
            "Python's classes {} to {} are taken as R's levels, in order", Name(names[0]), Name(names[-1])
        )
    for r_position, other in zip(matched.r, matched.python, strict=True):
        names[other] = levels[r_position]
    return names, None


def level_of(column: Any) -> str:
    """The level in a formula's name for a response's column: `setosa` of `Species[setosa]`."""
    return re.sub(r"^.*?\[(?:T\.)?(.*)\]$", r"\1", str(column))


def formula_event(result: Any) -> list[str] | None:
    """The non-event and the event of a statsmodels fit, if its response is a factor's two columns."""
    names = result.model.data.ynames
    if isinstance(names, str) or len(names) != 2 or not all(str(name).endswith("]") for name in names):
        return None
    return [level_of(names[1]), level_of(names[0])]  # the first column counts the successes


def add_event(sheet: Sheet, classes: Sequence[Any] | None) -> None:
    """Compare the class whose probability Python models, the second, with R's: any level but the first."""
    if classes is None:
        return
    details, named = sheet.in_r.details, any(isinstance(label, str) for label in classes)
    if levels := details.get("response_levels"):
        levels = [levels[0], " or ".join(levels[1:])]
        names, coded = as_levels(sheet.in_r, levels, classes)
        if named or len(details["response_levels"]) == 2:
            fix = Message("give Python a response that is True for R's event")
            sheet.setting("event", names[1], fix, r=levels[1], converted=coded)
    elif named and "factor_response" not in details:
        sheet.require(
            "event", Message("the recording does not say which level is R's event; {}", RECORD_AGAIN)
        )
    elif named and details["factor_response"]:
        sheet.require(
            "event", Message("R's model no longer has its response's levels; fit it with model = TRUE")
        )
