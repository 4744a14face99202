"""Many items of one layout are compared together, as the rows of a table are.

5,000 records that each hold a `score` then make one field, `[*].score`, and not 5,000 of them.
"""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtwin.agreement.align.nodes import Branch, Lone, Mismatch, Paired, Place, Table, names_matched
from rtwin.agreement.display import listing
from rtwin.agreement.equal import default_atol
from rtwin.agreement.forms.columns import as_column, objects_of
from rtwin.agreement.forms.grid import Grid, is_numbered, is_scalar
from rtwin.agreement.forms.records import as_record
from rtwin.agreement.options import Options
from rtwin.labels import AmbiguousLabels, match_labels, match_row_labels
from rtwin.message import Count, Message, Words

MANY = 50  # fewer items than this are each a field of their own
EVERY = Words("[*]")
_PLAIN = frozenset({float, int, bool, str, type(None)})

PairOne = Callable[[Any, Any, Place], Paired]


class Pool(NamedTuple):
    """Items of R's and their partners, the place of them all, and that of each."""

    r: Sequence[Any]
    python: Sequence[Any]
    place: Place
    locate: Callable[[int], Place]
    atol: Callable[[int], float] | None = None  # the default that each would have in its own vector

    def take(self, at: Sequence[int]) -> "Pool":
        if len(at) == len(self.r):
            return self
        r, python, atol = [self.r[i] for i in at], [self.python[i] for i in at], self.atol
        return Pool(r, python, self.place, lambda i: self.locate(at[i]), atol and (lambda i: atol(at[i])))


def may_pool(size: int, names: Iterable[Any], options: Options) -> bool:
    """Not if an option may name one of the items."""
    if size < MANY or not options.pooling:
        return False
    given = "\0".join(options.fields)
    return not given or not ("[" in given or any(str(name) in given for name in names))


@dataclasses.dataclass(slots=True)
class Pooler:
    """Pairs the items of a pool, with the verdict that they would get one by one."""

    pair_one: PairOne
    options: Options

    def pair(self, pool: Pool) -> Iterator[Paired]:
        for part in _split(pool, zip(map(type, pool.r), map(type, pool.python), strict=True)):
            r, python = part.r[0], part.python[0]
            if is_scalar(r) and is_scalar(python) and (r is not None or python is None):
                yield from [_as_table(part)] if len(part.r) >= MANY or part.atol else self._one_by_one(part)
            elif len(part.r) < MANY:
                yield from self._one_by_one(part)
            elif isinstance(r, dict) and not hasattr(r, "r_class") and _is_plain_record(python):
                yield from self._pair_records(part, match_labels)
            elif isinstance(r, pd.Series) and type(python) is dict:
                yield from self._pair_named_vectors(part)
            else:
                yield from self._pair_sequences(part)

    def _one_by_one(self, pool: Pool) -> Iterator[Paired]:
        return map(self.pair_one, pool.r, pool.python, map(pool.locate, range(len(pool.r))))

    def _pair_records(self, pool: Pool, match: Callable[..., Any]) -> Iterator[Paired]:
        is_dict, renames = isinstance(pool.python[0], dict), self.options.renames
        python_names = map(tuple, pool.python) if is_dict else [_names(pool.python[0])] * len(pool.r)
        for part in _split(pool, zip(map(tuple, pool.r), python_names, strict=True)):
            names = tuple(part.r[0]), tuple(part.python[0]) if is_dict else _names(part.python[0])
            try:
                matching = match(*names, renames) if len(part.r) >= MANY else None
            except AmbiguousLabels:
                matching = None
            # What only an object has is not a difference, but is listed, item by item.
            if matching is None or not (is_dict or len(matching.r) == max(map(len, names))):
                yield from self._one_by_one(part)
                continue
            yield Branch(part.place, (), names_matched(part.place, matching.renamed, renames))
            sides = zip(("R", "Python"), (part.r[0], part.python[0]), matching.unpaired(*names), strict=True)
            for language, first, lone in sides:
                for name in lone:
                    yield _in_every_item(
                        part, Mismatch.of_lone(part.place, Lone(language, name, first[name]))
                    )
            for name, python_name in matching.pairs(*names):
                yield from self.pair(_members(part, name, python_name, itemgetter if is_dict else attrgetter))

    def _pair_named_vectors(self, pool: Pool) -> Iterator[Paired]:
        records = [None if vector.attrs else as_record(vector) for vector in pool.r]
        if self.options.profile == "functions" or any(record is None for record in records):
            return self._one_by_one(pool)
        return self._pair_records(pool._replace(r=records), match_row_labels)

    def _pair_sequences(self, pool: Pool) -> Iterator[Paired]:
        """Unlabelled vectors and lists of equal length are laid end to end."""
        sides = list(map(_items, pool.r)), list(map(_items, pool.python))
        fitting: list[int] = []
        unfit: dict[tuple[int, int], list[int]] = {}
        for at, lengths in enumerate(zip(map(len, sides[0]), map(len, sides[1]), strict=True)):
            (fitting if 0 < lengths[0] == lengths[1] else unfit.setdefault(lengths, [])).append(at)
        for (in_r, in_python), places in unfit.items():
            if len(places) < MANY or 0 in (in_r, in_python):
                yield from self._one_by_one(pool.take(places))
            else:
                summary = Message(
                    "R has {}, and Python has {}", Count(in_r, "value"), Count(in_python, "value")
                )
                yield _in_every_item(pool.take(places), Mismatch(pool.place, "shape", summary))
        if fitting:
            yield from self.pair(
                _end_to_end(pool.take(fitting), *([side[at] for at in fitting] for side in sides))
            )


def _end_to_end(pool: Pool, r: list[Sequence[Any]], python: list[Sequence[Any]]) -> Pool:
    starts = np.array([0, *accumulate(map(len, r))])

    def owner(at: int) -> int:
        return int(starts.searchsorted(at, "right")) - 1

    @cache
    def atol(whole: int) -> float:
        column = as_column(objects_of(list(r[whole])))
        return default_atol(column.plain()) if column.kind == "numbers" else 0.0

    return Pool(
        list(chain.from_iterable(r)),
        list(chain.from_iterable(python)),
        pool.place.child(EVERY),
        lambda at: pool.locate(owner(at)).item(at - int(starts[owner(at)])),
        lambda at: atol(owner(at)),
    )


def _split(pool: Pool, layouts: Iterable[Hashable]) -> list[Pool]:
    """One pool for each layout."""
    layouts = list(layouts)
    if len(set(layouts)) == 1:
        return [pool]
    places: dict[Hashable, list[int]] = {}
    for at, layout in enumerate(layouts):
        places.setdefault(layout, []).append(at)
    return list(map(pool.take, places.values()))


def _as_table(pool: Pool) -> Table:
    r, python = (
        Grid((len(side),), block=np.array(side) if isinstance(side[0], float) else objects_of(list(side)))
        for side in (pool.r, pool.python)
    )
    table = Table(pool.place, r, python, where=lambda at: pool.locate(at).field)
    if (atol := pool.atol) is not None:
        table.pooled_atol = lambda: np.array([atol(at) for at in range(len(pool.r))])
    return table


def _is_plain_record(value: Any) -> bool:
    return isinstance(value, dict) or dataclasses.is_dataclass(value) or hasattr(value, "_fields")


def _names(record: Any) -> tuple[Any, ...]:
    return getattr(record, "_fields", None) or tuple(field.name for field in dataclasses.fields(record))


def _in_every_item(pool: Pool, mismatch: Mismatch) -> Mismatch:
    items = listing((pool.locate(at).field for at in range(3)), len(pool.r))
    summary = Message("{}, in {}", mismatch.summary, Count(len(pool.r), "item"))
    return dataclasses.replace(mismatch, summary=summary, examples=(items,))


def _members(pool: Pool, name: Any, python_name: Any, getter: Any) -> Pool:
    return Pool(
        list(map(itemgetter(name), pool.r)),
        list(map(getter(python_name), pool.python)),
        pool.place.child(name, python_name),
        lambda at: pool.locate(at).child(name, python_name),
    )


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
