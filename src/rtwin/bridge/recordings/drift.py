"""Whether R's live answer is still the recorded one."""

import math
from collections.abc import Iterator

import numpy as np

from rtwin.bridge.codec.nodes import NA_MARK, NULL, Node, has_mark
from rtwin.bridge.request import Outcome
from rtwin.message import Count, Gap, Message, Name, Words
from rtwin.results.journal import Drift

# The same R on another processor differs by about this much, which is not drift.
_RTOL = 1e-10
_NOISE_ABOUT_ZERO = 1e-12
_MOST_LISTED = 8


def between(recorded: Outcome, live: Outcome) -> Drift | None:
    if recorded.unseeded or live.unseeded:
        return None
    if bool(recorded.failure) != bool(live.failure):
        change = "now stops with an error" if live.failure else "no longer stops with an error"
        return Drift(Message("Since the recording, R {}.", Words(change)), recorded.versions)
    gaps = dict(_gaps(recorded.value, live.value, Message("result")))
    for name in sorted({*recorded.variables, *live.variables}):
        gaps.update(_gaps(recorded.variables.get(name, NULL), live.variables.get(name, NULL), Name(name)))
    changed = [name for name, gap in gaps.items() if gap > _RTOL]
    if not changed:
        return None
    worst = max(gaps.values())
    is_numeric = math.isfinite(worst)
    size = (
        Message("by up to {}, relative", Gap(worst, ".2g"))
        if is_numeric
        else Message("in more than its digits")
    )
    names = Message(", ").join(changed[:_MOST_LISTED])
    if len(changed) > _MOST_LISTED:
        names += Message(" and {} more", Count(len(changed) - _MOST_LISTED))
    return Drift(
        Message("R's answer has changed since the recording, {}: {}.", size, names), recorded.versions
    )


def _gaps(old: Node, new: Node, name: str) -> Iterator[tuple[str, float]]:
    """Only a model's fields are named: the names in any other list may be those of rows."""
    if old.type == new.type == "model":
        yield from (
            (Message("{}${}", name, Words(field)), gap) for field, gap in _field_gaps(old, new).items()
        )
    else:
        yield name, _gap(old, new)


def _field_gaps(old: Node, new: Node) -> dict[str, float]:
    """Which fields a model has, and its hidden ones, are rtwin's doing and not R's."""
    before, after = old.members(), new.members()
    if _version(before) != _version(after):
        return {}
    return {name: _gap(before[name], after[name]) for name in before if name in after and name[0] != "."}


def _version(fields: dict[str, Node]) -> float:
    return float(fields[".version"].tolist()[0]) if ".version" in fields else 1


def _gap(old: Node, new: Node) -> float:
    """The worst relative gap; infinite for any difference that is not between two numbers."""
    if "model" in (old.type, new.type) and {old.type, new.type} <= {"model", "list"}:
        return max(_field_gaps(old, new).values(), default=0.0) if old.type == new.type else 0.0
    if old.type != new.type:
        return math.inf
    if old.type in ("null", "opaque", "refused"):
        return 0.0
    if len(old.data) != len(new.data) or old.attributes.keys() != new.attributes.keys():
        return math.inf
    gaps = [_gap(old.attributes[name], new.attributes[name]) for name in old.attributes]
    if old.type == "list":
        gaps += map(_gap, old.data, new.data)
    elif old.type in ("double", "complex"):
        gaps.append(_numeric_gap(old.data.view("<f8"), new.data.view("<f8")))
    elif not (old.data.equals(new.data) if old.type == "character" else np.array_equal(old.data, new.data)):
        return math.inf
    return max(gaps, default=0.0)


def _numeric_gap(old: np.ndarray, new: np.ndarray) -> float:
    finite = np.isfinite(old) & np.isfinite(new)
    same_kinds = np.array_equal(has_mark(old, NA_MARK), has_mark(new, NA_MARK))
    if not same_kinds or not np.array_equal(old[~finite], new[~finite], equal_nan=True):
        return math.inf
    old, new = old[finite], new[finite]
    has_both_signs = old.min(initial=0) < 0 < old.max(initial=0)
    apart = np.abs(new - old) > (_NOISE_ABOUT_ZERO * np.abs(old).max() if has_both_signs else 0)
    old, new = old[apart], new[apart]
    return float((np.abs(new - old) / np.maximum(np.abs(old), np.abs(new))).max(initial=0))
