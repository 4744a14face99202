"""Many items of one layout are compared together, as the rows of a table are.

5,000 records that each hold a `score` then make one field, `[*].score`, and not 5,000 of them.
"""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from operator import attrgetter, itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rtwin.agreement.columns import objects_of
from rtwin.agreement.display import listing
from rtwin.agreement.grid import Grid, is_numbered, is_scalar
from rtwin.agreement.nodes import Group, Mismatch, Paired, Place, Table, names_matched
from rtwin.agreement.options import Options
from rtwin.agreement.records import as_record
from rtwin.labels import AmbiguousLabels, match_labels
from rtwin.results.describe import count

MANY = 50  # fewer items than this are each a field of their own
EVERY = "[*]"
_PLAIN = frozenset({float, int, bool, str, type(None)})

PairOne = Callable[[Any, Any, Place], Paired]


class Pool(NamedTuple):
    """Items of R's and their partners, the place of them all, and that of each."""

    r: Sequence[Any]
    python: Sequence[Any]
    place: Place
    locate: Callable[[int], Place]

    def take(self, at: Sequence[int]) -> "Pool":
        if len(at) == len(self.r):
            return self
        r, python = [self.r[i] for i in at], [self.python[i] for i in at]
        return Pool(r, python, self.place, lambda i: self.locate(at[i]))


def may_pool(size: int, names: Iterable[Any], options: Options) -> bool:
    """Not if an option may name one of the items."""
    if size < MANY or not options.pooling:
        return False
    given = "\0".join(options.fields)
    return not given or not ("[" in given or any(str(name) in given for name in names))


def pair_many(pool: Pool, pair_one: PairOne) -> Iterator[Paired]:
    for part in _split(pool, zip(map(type, pool.r), map(type, pool.python), strict=True)):
        r, python = part.r[0], part.python[0]
        if len(part.r) < MANY:
            yield from _one_by_one(part, pair_one)
        elif is_scalar(r) and is_scalar(python) and (r is not None or python is None):
            yield _as_table(part)
        elif isinstance(r, dict) and not hasattr(r, "r_class") and _is_plain_record(python):
            yield from _pair_records(part, pair_one)
        elif isinstance(r, pd.Series) and type(python) is dict:
            yield from _pair_named_vectors(part, pair_one)
        else:
            yield from _pair_sequences(part, pair_one)


def _split(pool: Pool, layouts: Iterable[Hashable]) -> list[Pool]:
    """One pool for each layout."""
    layouts = list(layouts)
    if len(set(layouts)) == 1:
        return [pool]
    places: dict[Hashable, list[int]] = {}
    for at, layout in enumerate(layouts):
        places.setdefault(layout, []).append(at)
    return list(map(pool.take, places.values()))


def _one_by_one(pool: Pool, pair_one: PairOne) -> Iterator[Paired]:
    return map(pair_one, pool.r, pool.python, map(pool.locate, range(len(pool.r))))


def _as_table(pool: Pool) -> Table:
    r, python = (
        Grid((len(side),), block=np.array(side) if isinstance(side[0], float) else objects_of(list(side)))
        for side in (pool.r, pool.python)
    )
    return Table(pool.place, r, python, where=lambda at: pool.locate(at).field)


def _is_plain_record(value: Any) -> bool:
    return isinstance(value, dict) or dataclasses.is_dataclass(value) or hasattr(value, "_fields")


def _names(record: Any) -> tuple[Any, ...]:
    return getattr(record, "_fields", None) or tuple(field.name for field in dataclasses.fields(record))


def _pair_records(pool: Pool, pair_one: PairOne) -> Iterator[Paired]:
    is_dict = isinstance(pool.python[0], dict)
    python_names = map(tuple, pool.python) if is_dict else [_names(pool.python[0])] * len(pool.r)
    for part in _split(pool, zip(map(tuple, pool.r), python_names, strict=True)):
        names = tuple(part.r[0]), tuple(part.python[0]) if is_dict else _names(part.python[0])
        try:
            matching = match_labels(*names) if len(part.r) >= MANY else None
        except AmbiguousLabels:
            matching = None
        # What only an object has is no difference, but is listed, item by item.
        if matching is None or not (is_dict or len(matching.r) == max(map(len, names))):
            yield from _one_by_one(part, pair_one)
            continue
        yield Group(part.place, (), names_matched(part.place, matching.renamed))
        for language, lone in zip(("R", "Python"), matching.unpaired(*names), strict=True):
            for name in lone:
                yield _mismatch(part, part.place.child(name), "names", f"only in {language}")
        for name, python_name in matching.pairs(*names):
            members = _members(part, name, python_name, itemgetter if is_dict else attrgetter)
            yield from pair_many(members, pair_one)


def _mismatch(pool: Pool, place: Place, kind: Literal["names", "shape"], summary: str) -> Mismatch:
    """What is wrong with every item of the pool."""
    items = listing((pool.locate(at).field for at in range(3)), len(pool.r))
    return Mismatch(place, kind, f"{summary}, in {count(len(pool.r), 'item')}", (items,))


def _members(pool: Pool, name: Any, python_name: Any, getter: Any) -> Pool:
    return Pool(
        list(map(itemgetter(name), pool.r)),
        list(map(getter(python_name), pool.python)),
        pool.place.child(name, python_name),
        lambda at: pool.locate(at).child(name, python_name),
    )


def _pair_named_vectors(pool: Pool, pair_one: PairOne) -> Iterator[Paired]:
    records = [None if vector.attrs else as_record(vector) for vector in pool.r]
    if any(record is None for record in records):
        return _one_by_one(pool, pair_one)
    return _pair_records(pool._replace(r=records), pair_one)


def _pair_sequences(pool: Pool, pair_one: PairOne) -> Iterator[Paired]:
    """Unlabelled vectors and lists of equal length are laid end to end."""
    sides = list(map(_items, pool.r)), list(map(_items, pool.python))
    fitting: list[int] = []
    unfit: dict[tuple[int, int], list[int]] = {}
    for at, lengths in enumerate(zip(map(len, sides[0]), map(len, sides[1]), strict=True)):
        (fitting if 0 < lengths[0] == lengths[1] else unfit.setdefault(lengths, [])).append(at)
    for (in_r, in_python), places in unfit.items():
        if len(places) < MANY or 0 in (in_r, in_python):
            yield from _one_by_one(pool.take(places), pair_one)
        else:
            summary = f"R has {count(in_r, 'value')}, Python {in_python:,}"
            yield _mismatch(pool.take(places), pool.place, "shape", summary)
    if not fitting:
        return
    starts = np.array([0, *accumulate(len(sides[0][at]) for at in fitting)])

    def locate(at: int) -> Place:
        whole = int(starts.searchsorted(at, "right")) - 1
        return pool.locate(fitting[whole]).item(at - int(starts[whole]))

    r_items, python_items = (list(chain.from_iterable(side[at] for at in fitting)) for side in sides)
    yield from pair_many(Pool(r_items, python_items, pool.place.child(EVERY), locate), pair_one)


def _items(value: Any) -> Sequence[Any]:
    """The items of an unlabelled vector or list. None at all for what has to be compared as a whole."""
    if type(value) in _PLAIN:
        return () if value is None else (value,)  # R's vector of one arrives as a scalar
    if isinstance(value, list) or type(value) is tuple:
        return () if value and isinstance(value[0], list | tuple | np.ndarray) else value
    if isinstance(value, pd.Series) and not value.attrs and is_numbered(value.index):
        value = value.values
        if isinstance(value.dtype, pd.StringDtype):
            return value.tolist()
    plain = type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in "fiubUO"
    return value.tolist() if plain else ()
