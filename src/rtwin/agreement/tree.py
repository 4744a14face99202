"""Pair two values part by part, down to the tables in which cells are compared."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement import pooling
from rtwin.agreement.display import label, listing
from rtwin.agreement.grid import Grid, as_grid, is_list, is_numbered, is_tabulated
from rtwin.agreement.nodes import Group, Mismatch, Paired, Place, Unusable, names_matched
from rtwin.agreement.options import Options
from rtwin.agreement.records import Attributes, as_frame, as_record, as_series
from rtwin.agreement.shapes import pair_grids
from rtwin.errors import RtwinError
from rtwin.labels import AmbiguousLabels, Matching, match_labels, match_row_labels
from rtwin.results.comparison import Alignment, NotCompared
from rtwin.results.describe import count
from rtwin.values import Field, Pairing, RModel, ROpaque
from rtwin.values.arrow import as_pandas

MOST_DEPTH = 100
MOST_NAMED_CELLS = 1000  # in a longer vector, labels cannot serve as field names
TOO_DEEP = f"The values are nested more than {MOST_DEPTH} deep, or contain themselves."


def pair_values(r: Any, python: Any, place: Place, options: Options, field: Field | None = None) -> Paired:
    if len(place.path) > MOST_DEPTH:
        raise RtwinError(TOO_DEEP)
    if isinstance(r, ROpaque):
        why = f"cannot be compared: {r.why}" if r.why else f"is {r.what} in R, which cannot be compared"
        return Unusable(place, RtwinError(f"{place.field} {why}; see ignore=."))
    if isinstance(python, RModel) and not isinstance(r, Mapping):
        raise RtwinError("The R model is the second argument. R's value comes first: check(in_r, in_python).")
    try:
        found = options.pair_models(as_pandas(r), as_pandas(python), options.renames)
    except RtwinError as error:
        return Unusable(place, error)
    try:
        if isinstance(found, Pairing):
            return _pair_fields(found, place, options)
        return _pair_plain(as_frame(*found), as_frame(*found[::-1]), place, options, field)
    except AmbiguousLabels as error:
        return Unusable(place, AmbiguousLabels(f"{place.field}: {error}") if place.path else error)


def _pair_plain(r: Any, python: Any, place: Place, options: Options, field: Field | None) -> Paired:
    r_grid = as_grid(r)
    grid = None if r_grid is None else as_grid(python)
    if r is None and python is not None:
        if grid is None or 0 not in grid.shape:
            return Mismatch(place, "type", f"R has NULL, Python {_describe(python)}")
        return Group(place, ())
    by_name = grid is None or hasattr(type(python), "_fields") or _names_a_cell(r, place, options)
    by_name = by_name or _is_row_beside_vector(r_grid, grid) or _is_row_beside_vector(grid, r_grid)
    if by_name and (group := _pair_records(r, python, place, options, field)):
        return group
    if r_grid is not None and grid is not None:
        return pair_grids(r_grid, grid, place, options, field)
    if all(is_list(side) or isinstance(side, np.ndarray | pd.Series) for side in (r, python)):
        return _pair_lists(r, python, place, options)
    if not all(_is_data(side) for side in (r, python)):
        return _not_understood(r, python, place)
    return Mismatch(place, "type", f"R has {_describe(r)}, Python {_describe(python)}")


def _is_row_beside_vector(frame: Grid | None, vector: Grid | None) -> bool:
    """A summary is one row in dplyr and polars, and a named vector in base R and pandas."""
    if frame is None or vector is None or frame.names is None or len(vector.shape) > 1:
        return False
    return frame.length == 1 < vector.length and frame.width > 1 and is_numbered(frame.rows)


def _is_data(value: Any) -> bool:
    return isinstance(value, Mapping) or is_list(value) or as_grid(value) is not None


def _not_understood(r: Any, python: Any, place: Place) -> Unusable:
    way_on = "Call it" if callable(python) else "Give its values as numbers, a list, a frame or a dict"
    where = f"{place.field}: " if place.path else ""
    advice = f"{way_on}{', or leave it out with ignore=' if place.path else ''}."
    return Unusable(
        place,
        RtwinError(
            f"{where}R has {_describe(r)} and Python {_describe(python)}, which cannot be compared. {advice}"
        ),
    )


def _describe(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Mapping):
        return count(len(value), "named field")
    grid: Grid | None = as_grid(value)
    if grid is None:
        return f"an object of class {type(value).__name__}"
    return grid.describe() if grid.is_vector else f"a table of {grid.describe()}"


def _names_a_cell(r: Any, place: Place, options: Options) -> bool:
    if not options.fields or not isinstance(r, pd.Series) or len(r) > MOST_NAMED_CELLS:
        return False
    return any(not options.fields.isdisjoint(place.child(name).spellings()) for name in r.index)


def _pair_records(r: Any, python: Any, place: Place, options: Options, field: Field | None) -> Paired | None:
    """None unless both have named members."""
    if (in_r := as_record(r)) is None or (in_python := as_record(python)) is None:
        return None
    names = list(in_r), list(in_python)
    vector, is_object = isinstance(r, pd.Series), isinstance(in_python, Attributes)
    # Two vectors' labels, and a table's, may be data. A list's and an object's are names.
    may_be_data = vector and not is_object and (isinstance(python, pd.Series) or is_tabulated(r))
    matching = (match_row_labels if may_be_data else match_labels)(*names)
    if is_object and not len(matching.r):
        return _not_understood(r, python, place)
    pairs = matching.pairs(*names)
    pooled = field is None and pooling.may_pool(max(map(len, names)), chain(*names), options)
    members = pooling.Pool(
        [in_r[name] for name, _ in pairs],
        [in_python[name] for _, name in pairs],
        place.child(pooling.EVERY),
        lambda at: place.child(*pairs[at]),
    )
    fields = _cell_fields(field, matching) if vector else [field] * len(pairs)
    children = _pair_members(members, None if pooled else fields, options)
    only_r, extra = matching.unpaired(*names)
    lone = [] if is_object else extra
    children += _on_one_side("R", only_r, place, pooled) + _on_one_side("Python", lone, place, pooled)

    def as_vectors() -> tuple[pd.Series, pd.Series]:
        under_r_names = {name: in_python[other] for name, other in pairs}
        return as_series(in_r), as_series(under_r_names | {name: in_python[name] for name in lone})

    return Group(
        place,
        tuple(children),
        names_matched(place, matching.renamed),
        _unasked(in_r, in_python, extra, place),
        as_vectors=as_vectors if vector and not pooled else None,
        labelled=vector or isinstance(python, pd.Series),
    )


def _pair_members(members: pooling.Pool, fields: list[Field | None] | None, options: Options) -> list[Paired]:
    """Each under its own entry of `fields` or, without those, pooled."""
    if fields is None:
        return list(pooling.pair_many(members, partial(pair_values, options=options)))
    return [
        pair_values(members.r[at], members.python[at], members.locate(at), options, field)
        for at, field in enumerate(fields)
    ]


def _cell_fields(field: Field | None, matching: Matching) -> list[Field | None]:
    """A model's field for each cell of its vector, with that cell's floor."""
    if field is None:
        return [None] * len(matching.r)
    floors = np.broadcast_to(field.floor, len(matching.r) + len(matching.only_r))
    return [replace(field, floor=floors[at]) for at in matching.r]


def _on_one_side(language: str, names: list[Any], place: Place, pooled: bool) -> list[Paired]:
    if not pooled or len(names) < pooling.MANY:
        return [Mismatch(place.child(name), "names", f"only in {language}") for name in names]
    summary = f"{count(len(names), 'name')} only in {language}"
    return [
        Mismatch(place.child(pooling.EVERY), "names", summary, (listing(map(label, names[:3]), len(names)),))
    ]


def _unasked(r: Any, python: Any, extra: list[Any], place: Place) -> tuple[NotCompared, ...]:
    reasons = dict.fromkeys(getattr(r, "left_out", {}), "it cannot leave R")  # a script's functions
    if isinstance(python, Attributes):
        declared = python.declared()
        reasons |= {name: "R has no such field" for name in extra if name in declared}
    return tuple(NotCompared(place.child(name).field, why) for name, why in reasons.items())


def _pair_lists(r: Any, python: Any, place: Place, options: Options) -> Paired:
    items = list(r), list(python)
    if len(items[0]) != len(items[1]):
        return Mismatch(place, "shape", f"R has {count(len(items[0]), 'item')}, Python {len(items[1]):,}")
    members = pooling.Pool(*items, place.child(pooling.EVERY), place.item)
    if pooling.may_pool(len(members.r), (), options):
        return Group(place, tuple(_pair_members(members, None, options)))
    return Group(place, tuple(_pair_members(members, [None] * len(members.r), options)), items=items)


def _pair_fields(pairing: Pairing, place: Place, options: Options) -> Paired:
    fields = sorted(pairing.fields, key=lambda field: not field.decisive)
    children = [pair_values(f.r, f.python, place.child(f.name), options, f) for f in fields]
    for name, why in pairing.missing.items():
        advice = (
            f"{place.child(name).field} cannot be compared: {why}. To go without it, pass ignore={name!r}."
        )
        children.append(Unusable(place.child(name), RtwinError(advice)))
    children += [
        Unusable(place.child(name), RtwinError(f"{name} cannot be compared: {why}."), why)
        for name, why in pairing.not_compared.items()
    ]
    aligned = [Alignment(place.field, "invariance", text) for text in pairing.invariances]
    return Group(place, tuple(children), tuple(aligned), pairing=pairing)
