"""Pair two values part by part, down to the tables in which cells are compared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align import pooling
from rtwin.agreement.align.nodes import Branch, Lone, Mismatch, Paired, Place, Unusable, names_matched
from rtwin.agreement.align.tables import pair_tables
from rtwin.agreement.display import label, listing
from rtwin.agreement.forms.grid import Grid, as_grid, is_list, is_numbered
from rtwin.agreement.forms.records import Attributes, as_frame, as_record, as_series
from rtwin.agreement.options import Options
from rtwin.errors import RtwinError
from rtwin.labels import AmbiguousLabels, Matching, Renames, match_labels, match_row_labels
from rtwin.message import Count, Message, Name, Words, message_of
from rtwin.results.comparison import Alignment, NotCompared
from rtwin.values import Field, Pairing, RModel, ROpaque
from rtwin.values.arrow import as_pandas, is_polars_frame

MOST_DEPTH = 100
TOO_DEEP = Message("The values are nested more than {} deep, or contain themselves.", Count(MOST_DEPTH))

# Gives the fields of two models or, if the two are not models, the values to compare as plain ones.
PairModels = Callable[[Any, Any, Renames], Pairing | tuple[Any, Any]]


@dataclass(slots=True)
class Aligner:
    options: Options
    pair_models: PairModels

    def pair(self, r: Any, python: Any, place: Place, field: Field | None = None) -> Paired:
        """`field` is given where the two are a field of a model."""
        if len(place.path) > MOST_DEPTH:
            raise RtwinError(TOO_DEEP)
        if isinstance(r, ROpaque):
            why = r.why or Message("in R it is {}", Words(r.what))
            text = "{} cannot be compared: {}. Leave it out with ignore=."
            return Unusable(place, RtwinError(Message(text, place.field, why)))
        if isinstance(python, RModel) and not isinstance(r, Mapping):
            text = "The R model is the second argument. R's value comes first: check(in_r, in_python)."
            raise RtwinError(Message(text))
        try:
            if not all(isinstance(side, pd.DataFrame) or is_polars_frame(side) for side in (r, python)):
                r, python = as_pandas(r), as_pandas(python)
            found = self.pair_models(r, python, self.options.renames)
        except RtwinError as error:
            return Unusable(place, error)
        try:
            if isinstance(found, Pairing):
                return self._pair_model_fields(found, place)
            return self._pair_plain(as_frame(*found), as_frame(*found[::-1]), place, field)
        except AmbiguousLabels as error:
            return Unusable(place, AmbiguousLabels(_located(place, message_of(error))))

    def _pair_plain(self, r: Any, python: Any, place: Place, field: Field | None) -> Paired:
        r_grid = as_grid(r)
        grid = None if r_grid is None else as_grid(python)
        if r is None and python is not None:
            if grid is None or 0 not in grid.shape:
                return Mismatch(place, "type", Message("R has NULL, and Python has {}", _describe(python)))
            return Branch(place, ())
        by_name = grid is None or hasattr(type(python), "_fields") or self._option_names_a_cell(r, place)
        by_name = by_name or _is_row_beside_vector(r_grid, grid) or _is_row_beside_vector(grid, r_grid)
        if by_name and (group := self._pair_records(r, python, place, field)):
            return group
        if r_grid is not None and grid is not None:
            return pair_tables(r_grid, grid, place, self.options, field)
        if all(is_list(side) or isinstance(side, np.ndarray | pd.Series) for side in (r, python)):
            return self._pair_lists(list(r), list(python), place)
        if not all(_is_data(side) for side in (r, python)):
            return _not_understood(r, python, place)
        return Mismatch(
            place, "type", Message("R has {}, and Python has {}", _describe(r), _describe(python))
        )

    def _option_names_a_cell(self, r: Any, place: Place) -> bool:
        fields = self.options.fields
        if not fields or not isinstance(r, pd.Series) or is_numbered(r.index):
            return False
        named = (name for name in map(str, r.index.tolist()) if any(one.endswith(name) for one in fields))
        return any(not fields.isdisjoint(place.child(name).names()) for name in named)

    def _pair_records(self, r: Any, python: Any, place: Place, field: Field | None) -> Paired | None:
        """None unless both have named members."""
        if (in_r := as_record(r)) is None or (in_python := as_record(python)) is None:
            return None
        names = list(in_r), list(in_python)
        is_vector, is_object = isinstance(r, pd.Series), isinstance(in_python, Attributes)
        # A vector's names are row labels, except beside an object's attributes or a frame's columns.
        are_labels = is_vector and not is_object and not isinstance(python, pd.DataFrame)
        matching = (match_row_labels if are_labels else match_labels)(*names, self.options.renames)
        if is_object and not len(matching.r):
            return _not_understood(r, python, place)
        pairs = matching.pairs(*names)
        is_pooled = field is None and pooling.may_pool(max(map(len, names)), chain(*names), self.options)
        members = pooling.Pool(
            [in_r[name] for name, _ in pairs],
            [in_python[name] for _, name in pairs],
            place.child(pooling.EVERY),
            lambda at: place.child(*pairs[at]),
        )
        fields = _cell_fields(field, matching) if is_vector else [field] * len(pairs)
        children = self._pair_members(members, None if is_pooled else fields)
        only_r, extra = matching.unpaired(*names)
        only_python = [] if is_object else extra
        labelled = is_vector or isinstance(python, pd.Series)
        for language, record, lone in ("R", in_r, only_r), ("Python", in_python, only_python):
            children += _on_one_side([Lone(language, x, record[x], labelled) for x in lone], place, is_pooled)

        def as_vectors() -> tuple[pd.Series, pd.Series]:
            under_r_names = {name: in_python[other] for name, other in pairs}
            return as_series(in_r), as_series(under_r_names | {name: in_python[name] for name in only_python})

        return Branch(
            place,
            tuple(children),
            names_matched(place, matching.renamed, self.options.renames),
            _not_asked_for(in_r, in_python, extra, place),
            as_vectors=as_vectors if is_vector and not is_pooled else None,
            labelled=labelled,
            is_reordered=are_labels and matching.reordered,
        )

    def _pair_members(self, members: pooling.Pool, fields: list[Field | None] | None) -> list[Paired]:
        """Each under its own entry of `fields` or, without those, pooled."""
        if fields is None:
            return list(pooling.Pooler(self.pair, self.options).pair(members))
        return [
            self.pair(members.r[at], members.python[at], members.locate(at), field)
            for at, field in enumerate(fields)
        ]

    def _pair_lists(self, r: list[Any], python: list[Any], place: Place) -> Paired:
        if len(r) != len(python):
            summary = Message(
                "R has {}, and Python has {}", Count(len(r), "item"), Count(len(python), "item")
            )
            return Mismatch(place, "shape", summary)
        members = pooling.Pool(r, python, place.child(pooling.EVERY), place.item)
        if pooling.may_pool(len(r), (), self.options):
            return Branch(place, tuple(self._pair_members(members, None)))
        return Branch(place, tuple(self._pair_members(members, [None] * len(r))), items=(r, python))

    def _pair_model_fields(self, pairing: Pairing, place: Place) -> Paired:
        fields = sorted(pairing.fields, key=lambda field: not field.decisive)
        children = [self.pair(f.r, f.python, place.child(Words(f.name)), f) for f in fields]
        for name, why in pairing.missing.items():
            child = place.child(Words(name))
            text = "{} cannot be compared: {}. To go without it, pass ignore={!r}."
            children.append(Unusable(child, RtwinError(Message(text, child.field, why, Words(name)))))
        for name, why in pairing.not_compared.items():
            error = RtwinError(Message("{} cannot be compared: {}.", Words(name), why))
            children.append(Unusable(place.child(Words(name)), error, why))
        aligned = [Alignment(place.field, "invariance", one) for one in pairing.invariances]
        return Branch(place, tuple(children), tuple(aligned), pairing=pairing)


def _is_row_beside_vector(frame: Grid | None, vector: Grid | None) -> bool:
    """A summary is one row in dplyr and polars, and a named vector in base R and pandas."""
    if frame is None or vector is None or frame.names is None or len(vector.shape) > 1:
        return False
    return frame.length == 1 < vector.length and frame.width > 1 and is_numbered(frame.rows)


def _is_data(value: Any) -> bool:
    return isinstance(value, Mapping) or is_list(value) or as_grid(value) is not None


def _located(place: Place, reason: str) -> str:
    return Message("{}: {}", place.field, reason) if place.path else reason


def _not_understood(r: Any, python: Any, place: Place) -> Unusable:
    advice = Message("Give its values as numbers, a list, a frame or a dict")
    if callable(python):
        advice = Message("Call it")
    if place.path:
        advice += Message(", or leave it out with ignore=")
    reason = Message(
        "R has {} and Python {}, which cannot be compared. {}.", _describe(r), _describe(python), advice
    )
    return Unusable(place, RtwinError(_located(place, reason)))


def _describe(value: Any) -> Message:
    if value is None:
        return Message("None")
    if isinstance(value, Mapping):
        return Count(len(value), "named field")
    grid = as_grid(value)
    return Message("an object of class {}", Name(type(value).__name__)) if grid is None else grid.describe()


def _cell_fields(field: Field | None, matching: Matching) -> list[Field | None]:
    """A model's field for each cell of its vector, with that cell's floor."""
    if field is None:
        return [None] * len(matching.r)
    floors = np.broadcast_to(field.floor, len(matching.r) + len(matching.only_r))
    return [replace(field, floor=floors[at]) for at in matching.r]


def _on_one_side(members: list[Lone], place: Place, is_pooled: bool) -> list[Paired]:
    if not is_pooled or len(members) < pooling.MANY:
        return [Mismatch.of_lone(place, member) for member in members]
    summary = Message("{} are only in {}", Count(len(members), "name"), Words(members[0].language))
    examples = listing((label(member.name) for member in members[:3]), len(members))
    return [Mismatch(place.child(pooling.EVERY), "names", summary, (examples,))]


def _not_asked_for(r: Any, python: Any, extra: list[Any], place: Place) -> tuple[NotCompared, ...]:
    left_in_r = getattr(r, "left_out", ())  # a script's functions
    skipped = [NotCompared(place.child(name).field, Message("it cannot leave R")) for name in left_in_r]
    if isinstance(python, Attributes):
        declared = python.declared()
        reason = Message("R has no such field")
        skipped += [NotCompared(place.child(name).field, reason) for name in extra if name in declared]
    return tuple(skipped)
