"""One Kaplan-Meier curve, or several by group, compared with R's, whichever library made them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import match_labels
from rtwin.labels.normal_form import normalise
from rtwin.message import Message, Words
from rtwin.models import RModel, Sheet, floats, is_a, kind, register_counterpart
from rtwin.models.families.survfit import FAMILIES
from rtwin.models.families.survfit._tables import SPREAD
from rtwin.models.kit.sheet import Floats

_LIMITS = ("conf_level", "conf_low", "conf_high")
_HALF = 1.5e-8  # how near to one half R takes a curve to be there: the root of a double's precision
_MIDDLE = Message("the middle of the stretch where the curve is one half, as in R; Python gives an end")
_DECISIVE = ("rows_used", "events", "event_time")
# The variables in a label such as "sex=1, age >= 60=TRUE". An operator's "=" has a space after it.
_VARIABLE = re.compile(r"(^|, )(?:[<>=!]= |[^=(),]|\((?:[^()]|\([^()]*\))*\))+=")


@dataclass(frozen=True)
class Curve:
    """What a library reports of one curve."""

    fields: Mapping[str, Any]  # by R's names; the arrays have a value for each time of an event
    exits: pd.DataFrame  # `at_risk`, `events` and `censored`, by each time at which a row leaves
    label: Any = None  # the name that the user gave it
    hints: Mapping[str, str] = field(default_factory=dict)  # by field, if it differs


CurveReader = Callable[[RModel, Any], Curve]


def register_curve(*kinds: str) -> Callable[[CurveReader], CurveReader]:
    """Decorate a reader of one curve. That kind of curve, and a dict or list of them, become counterparts."""

    def holds_curves(thing: Any) -> bool:
        curves = list(_by_key(thing).values())
        return bool(curves) and all(is_a(curve, *kinds) for curve in curves)

    def register(read: CurveReader) -> CurveReader:
        @register_counterpart(FAMILIES, python=kinds)
        def pair_one(in_r: RModel, curve: Any) -> Sheet:
            return _pair(in_r, {None: read(in_r, curve)}, kind(curve))

        @register_counterpart(FAMILIES, python=(dict, list, tuple, pd.Series), when=holds_curves)
        def pair_several(in_r: RModel, several: Any) -> Sheet:
            given = _by_key(several)
            curves = {key: read(in_r, curve) for key, curve in given.items()}
            if isinstance(several, list | tuple):
                curves = _keyed_by_label(in_r, list(curves.values()))
            return _pair(in_r, curves, kind(next(iter(given.values()))))

        return read

    return register


def _by_key(several: Any) -> dict[Any, Any]:
    return dict(enumerate(several) if isinstance(several, list | tuple) else several.items())


def _keyed_by_label(in_r: RModel, curves: Sequence[Curve]) -> dict[Any, Curve]:
    """A list's curves go by their labels. If those do not tell them apart, they are R's groups in order."""
    groups, labels = list(in_r.details.get("labels", ())), [curve.label for curve in curves]
    if len(set(labels)) > 1 or (len(labels) == 1 and labels[0] is not None):
        return {f"unlabelled {at}" if one.label is None else one.label: one for at, one in enumerate(curves)}
    return dict(zip(groups if len(groups) == len(curves) else range(len(curves)), curves, strict=True))


def _with_r_labels(in_r: RModel, keys: Sequence[Any]) -> list[str]:
    """R's label for each key that holds a group's levels: `(1, True)` is "sex=1, treated=TRUE"."""
    texts = [", ".join(map(normalise, key if isinstance(key, tuple) else [key])) for key in keys]
    labels = in_r.details.get("labels", ())
    levels = [_VARIABLE.sub(r"\1", re.sub(" +, ", ", ", label).strip()) for label in labels]
    found = match_labels(levels, texts, in_r.renames, names=False)
    for r_position, at in zip(found.r, found.python, strict=True):
        texts[at] = labels[r_position]
    return texts


def _pair(in_r: RModel, curves: Mapping[Any, Curve], library: str) -> Sheet:
    sheet, labels = Sheet(in_r), in_r.details.get("labels", ())
    sheet.setting("groups", len(curves), Message("for several, give a dict with a curve for each level"))
    is_grouped = len(curves) > 1 or (len(labels) > 0 and None not in curves)

    by_label = dict(zip(_with_r_labels(in_r, list(curves)), curves.values(), strict=True))
    if is_grouped and len(labels) and set(labels).isdisjoint(by_label):
        text = Message(
            "Python's keys name none of R's groups; key the curves by level, or pair them with rename="
        )
        sheet.hint("rows_used", "groups", text)
        sheet.hint("events", "groups", text)
    tables = {group: _as_in_r(curve) for group, curve in by_label.items()}
    if (times := in_r.details.get("times")) is not None:
        sheet.invariance(Message("Python's curves are read at the times of R's summary"))
        for group, curve in by_label.items():
            r_times = floats(times.get(group, ()) if len(labels) else times)
            tables[group] |= _heights_at(tables[group], r_times) | _counts_at(curve.exits, r_times)
            del tables[group]["censor_time"]
            if "event_time" not in in_r:
                del tables[group]["event_time"]
    is_flat = any(map(_is_flat_at_half, curves.values()))
    first = next(iter(tables.values()))
    for name in first:
        values = {group: table[name] for group, table in tables.items()}
        if name in ("conf_type", "conf_level"):  # one for all the curves, unless they disagree
            distinct = list(dict.fromkeys(values.values()))
            sheet.setting(name, distinct[0] if len(distinct) == 1 else distinct, _fix(name, distinct[0]))
        else:
            sheet.add(
                name,
                values if is_grouped else first[name],
                decisive=name in _DECISIVE,
                converted=_MIDDLE if is_flat and name == "median" else None,
            )
    for curve in curves.values():
        for name, hint in curve.hints.items():
            sheet.hint(name, "definition", hint)

    if first.get("conf_type") not in (None, in_r.get("conf_type")):
        sheet.skip(Message("the limits are of another kind"), *_LIMITS)
    sheet.skip(Message("{} does not report it as R defines it", Words(library)))
    return sheet


def _as_in_r(curve: Curve) -> dict[str, Any]:
    """The fields, with NaN where R has NA: for a median not reached, and the spread of a curve at zero."""
    fields, exits = dict(curve.fields), curve.exits
    for name in fields.keys() & SPREAD:
        fields[name] = np.where(fields["survival"] > 0, fields[name], np.nan)
    if _is_flat_at_half(curve):
        reached = np.argmax(_is_half(fields["survival"]))
        fields["median"] = np.mean(fields["event_time"][reached : reached + 2])
    elif np.isinf(fields.get("median", 0)):
        fields["median"] = np.nan
    censored = exits["censored"][exits["censored"] > 0]
    return fields | {"censor_time": floats(censored.index), "censored": floats(censored)}


def _is_half(survival: Any) -> Any:
    return np.isclose(survival, 0.5, rtol=0, atol=_HALF)


def _is_flat_at_half(curve: Curve) -> bool:
    return "median" in curve.fields and bool(_is_half(curve.fields["survival"]).any())


def _heights_at(fields: dict[str, Any], times: Floats) -> dict[str, Any]:
    steps = np.searchsorted(fields["event_time"], times, side="right")
    before = {"survival": 1.0} | dict.fromkeys(SPREAD, np.nan)
    return {name: np.r_[start, fields[name]][steps] for name, start in before.items() if name in fields}


def _counts_at(exits: pd.DataFrame, times: Floats) -> dict[str, Any]:
    """As R's summary has them: the rows at risk at the next exit, and the exits since the previous time."""
    passed = np.searchsorted(floats(exits.index), times, side="right")

    def since_previous(counts: Any) -> Floats:
        return np.diff(np.r_[0, np.cumsum(floats(counts))][passed], prepend=0)

    return {
        "at_risk": np.r_[floats(exits["at_risk"]), 0][np.searchsorted(floats(exits.index), times)],
        "new_events": since_previous(exits["events"]),
        "censored": since_previous(exits["censored"]),
    }


def _fix(name: str, value: Any) -> str:
    if name == "conf_level":
        return Message("pass alpha = 1 - R's conf.int")
    return Message(
        'Python has no option for R\'s kind of limits: give survfit conf.type = "{}", or compare the '
        'rest with ignore="conf_type"',
        Words(value),
    )
