"""One Kaplan-Meier curve, or several by group, held against R's, whichever library made them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import match_labels
from rtwin.labels.spelling import spell
from rtwin.models import RModel, Sheet, is_a, kind, register_counterpart
from rtwin.models.families.survfit import FAMILIES
from rtwin.models.families.survfit._tables import SPREAD

LIMITS = ("conf_level", "conf_low", "conf_high")
_DECISIVE = ("rows_used", "events", "event_time")
# The variables in a label such as "sex=1, age >= 60=TRUE". An operator's "=" has a space after it.
_VARIABLE = re.compile(r"(^|, )(?:[<>=!]= |[^=(),]|\((?:[^()]|\([^()]*\))*\))+=")


@dataclass(frozen=True)
class Curve:
    """What a library reports of one curve."""

    fields: Mapping[str, Any]  # by R's names; the arrays have a value for each time of an event
    label: Any = None  # the name that the user gave it
    hints: Mapping[str, str] = field(default_factory=dict)  # by field, if it differs


Reader = Callable[[RModel, Any], Curve]


def register_curve(*kinds: str) -> Callable[[Reader], Reader]:
    """Decorate a reader of one curve. That kind of curve, and a dict or list of them, become counterparts."""

    def holds_curves(thing: Any) -> bool:
        curves = list(_by_key(thing).values())
        return bool(curves) and all(is_a(curve, *kinds) for curve in curves)

    def register(read: Reader) -> Reader:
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
    """A list's curves go by their labels if any names a group of R's, and otherwise in R's order."""
    groups, labels = list(in_r.details.get("labels", ())), [curve.label for curve in curves]
    if len(set(labels)) == len(labels) and set(_in_r_words(in_r, labels)) & set(groups):
        return dict(zip(labels, curves, strict=True))
    return dict(zip(groups if len(groups) == len(curves) else range(len(curves)), curves, strict=True))


def _in_r_words(in_r: RModel, keys: Sequence[Any]) -> list[str]:
    """R's label for each key that holds a group's levels: `(1, True)` is "sex=1, treated=TRUE"."""
    texts = [", ".join(map(spell, key if isinstance(key, tuple) else [key])) for key in keys]
    labels = in_r.details.get("labels", ())
    levels = [_VARIABLE.sub(r"\1", re.sub(" +, ", ", ", label).strip()) for label in labels]
    found = match_labels(levels, texts, in_r.renames, names=False)
    for in_r_order, at in zip(found.r, found.python, strict=True):
        texts[at] = labels[in_r_order]
    return texts


def _pair(in_r: RModel, curves: Mapping[Any, Curve], library: str) -> Sheet:
    sheet, labels = Sheet(in_r), in_r.details.get("labels", ())
    sheet.setting("groups", len(curves), "for several, give a dict with a curve for each level")
    is_grouped = len(curves) > 1 or (len(labels) > 0 and None not in curves)

    tables = dict(zip(_in_r_words(in_r, list(curves)), map(_tidy, curves.values()), strict=True))
    if is_grouped and len(labels) and set(labels).isdisjoint(tables):
        text = "Python's keys name none of R's groups; key the curves by level, or pair them with rename="
        sheet.hint("rows_used", "groups", text)
    is_flat_at_half = any(np.isclose(table["survival"], 0.5, rtol=1e-7).any() for table in tables.values())
    if (times := in_r.details.get("times")) is not None:
        sheet.invariance("Python's curves are read at the times that R's summary was asked for")
        tables = {
            group: _at(table, times.get(group, ()) if len(labels) else times)
            for group, table in tables.items()
        }
    first = next(iter(tables.values()))
    for name in first:
        values = {group: table[name] for group, table in tables.items()}
        if name in ("conf_type", "conf_level"):  # one for all the curves, unless they disagree
            distinct = list(dict.fromkeys(values.values()))
            sheet.setting(name, distinct[0] if len(distinct) == 1 else distinct, _mend(name, distinct[0]))
        else:
            sheet.add(name, values if is_grouped else first[name], decisive=name in _DECISIVE)
    for curve in curves.values():
        for name, text in curve.hints.items():
            sheet.hint(name, "definition", text)

    if first.get("conf_type") not in (None, in_r.get("conf_type")):
        sheet.skip("the limits are of another kind", *LIMITS)
    if is_flat_at_half:
        sheet.skip("a curve is flat at one half, where R takes the middle and Python an end", "median")
    sheet.skip(f"{library} does not report it as R defines it")
    return sheet


def _tidy(curve: Curve) -> dict[str, Any]:
    """The fields, with NaN where R has NA: for a median not reached, and the spread of a curve at zero."""
    fields = dict(curve.fields)
    for name in fields.keys() & SPREAD:
        fields[name] = np.where(fields["survival"] > 0, fields[name], np.nan)
    if np.isinf(fields.get("median", 0)):
        fields["median"] = np.nan
    return fields


def _at(fields: dict[str, Any], times: Any) -> dict[str, Any]:
    """The fields with each curve's height at these times, in place of those at its events."""
    steps = np.searchsorted(fields["event_time"], times, side="right")
    before = {"survival": 1.0} | dict.fromkeys(SPREAD, np.nan)
    heights = {name: np.r_[start, fields[name]][steps] for name, start in before.items() if name in fields}
    return {name: value for name, value in fields.items() if name not in ("event_time", "at_risk")} | heights


def _mend(name: str, value: Any) -> str:
    if name == "conf_level":
        return "pass alpha = 1 - R's conf.int"
    return (
        f'Python has no option for R\'s kind of limits: give survfit conf.type = "{value}", '
        'or compare the rest with ignore="conf_type"'
    )
