"""Pair two lists of labels. Equal labels pair first, then those that are one label in two spellings."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.errors import RtwinError
from rtwin.labels import terms
from rtwin.labels.normal_form import normalise
from rtwin.labels.renames import Renames
from rtwin.message import Message

Positions = NDArray[np.intp]
LabelKey = Callable[[Any], Hashable]
Fits = Callable[[Any, Any], bool]

_WORTH_HASHING = 200  # labels, from which pandas finds the equal ones sooner than a loop does


class AmbiguousLabels(RtwinError):
    """Several labels fit one on the other side."""


@dataclass(frozen=True)
class Matching:
    """Positions: `r[i]` goes with `python[i]`, in R's order. `renamed` has the pairs that are not equal."""

    r: Positions
    python: Positions
    only_r: Positions
    only_python: Positions
    renamed: tuple[tuple[Any, Any], ...] = ()

    @classmethod
    def of(
        cls, partner: Positions, python_length: int, renamed: Iterable[tuple[Any, Any]] = ()
    ) -> "Matching":
        """From each R position's Python position, or -1."""
        found = partner >= 0
        only_r = np.flatnonzero(~found)
        in_r = np.flatnonzero(found) if len(only_r) else np.arange(len(partner))
        in_python = partner[found] if len(only_r) else partner
        unused = np.ones(python_length, dtype=bool)
        unused[in_python] = False
        return cls(in_r, in_python, only_r, np.flatnonzero(unused), tuple(renamed))

    def pairs(self, r: Sequence[Any], python: Sequence[Any]) -> list[tuple[Any, Any]]:
        """The labels that go together, from the two lists that were matched."""
        return [
            (r[at], python[other]) for at, other in zip(self.r.tolist(), self.python.tolist(), strict=True)
        ]

    def unpaired(self, r: Sequence[Any], python: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """The labels that only R has, and those that only Python has."""
        return [r[at] for at in self.only_r], [python[at] for at in self.only_python]

    @property
    def reordered(self) -> bool:
        return bool((self.python[1:] < self.python[:-1]).any())


def match_labels(
    r: Iterable[Any], python: Iterable[Any], renames: Renames | None = None, *, names: bool = True
) -> Matching:
    """Match the names of columns, members or arguments, in which case and separators do not count.

    With `names` false the labels are data, and must be equal. Raises AmbiguousLabels.
    """
    search = _LabelSearch(r, python, renames)
    if names:
        search.pair_formula_spellings()
        search.pair_names()
    return search.matching()


def match_terms(r: Iterable[Any], python: Iterable[Any], renames: Renames | None = None) -> Matching:
    """As `match_labels`, for labels that are known to be a model's terms."""
    search = _LabelSearch(r, python, renames)
    search.pair_formula_spellings()
    search.pair_names()
    search.pair_model_terms()
    return search.matching()


def match_row_labels(
    r: Iterable[Any], python: Iterable[Any], renames: Renames | None = None, *, as_key: bool = False
) -> Matching:
    """Match labels that may be data: they must be equal, or be one term of a formula in two spellings.

    R's `start.age` is Python's `start_age`, since a formula in Python cannot hold a dot. That does not hold
    `as_key`, where the labels are the text in a column, nor is the text "1.0" then "1".
    """

    def search(r: Iterable[Any], python: Iterable[Any]) -> Matching:
        found = _LabelSearch(r, python, renames, as_text=as_key)
        found.pair_formula_spellings()
        if not as_key:
            found.pair_dotted_names()
        return found.matching()

    if not (isinstance(r, pd.Index) and isinstance(python, pd.Index) and _can_hash(r, python, renames)):
        return search(r, python)
    partner = python.get_indexer(r)
    if renames:
        partner[renames.mentions(r)] = -1
    equal = Matching.of(partner, len(python))
    rest = search(r[equal.only_r], python[equal.only_python])
    partner[equal.only_r[rest.r]] = equal.only_python[rest.python]
    return Matching.of(partner, len(python), rest.renamed)


def _can_hash(r: pd.Index, python: pd.Index, renames: Renames | None) -> bool:
    if len(r) < _WORTH_HASHING or r.nlevels != python.nlevels or (renames and r.nlevels > 1):
        return False
    # Across dtypes pandas has ideas of its own: it reads text as dates, and finds a number in an interval.
    return r.inferred_type == python.inferred_type != "interval" and r.is_unique and python.is_unique


class _LabelSearch:
    """The partners found so far. It starts with the labels that are equal as values."""

    def __init__(
        self, r: Iterable[Any], python: Iterable[Any], renames: Renames | None, as_text: bool = False
    ) -> None:
        self.r, self.as_given = _as_list(r), _as_list(python)
        self.python = renames.translate(self.r, self.as_given) if renames else self.as_given
        self.partner = [-1] * len(self.r)
        self.left = list(range(len(self.r))), list(range(len(self.python)))
        if len(self.r) == len(self.python) and all(map(_same, self.r, self.python)):
            self._pair(zip(*self.left, strict=True))
        self._pair_equal_text()
        if as_text:
            return
        self._pair_by(normalise, normalise)
        self._pair_by(_on_text(_percent), lambda label: f"{label:.7g}" if isinstance(label, float) else None)

    @property
    def done(self) -> bool:
        return not (self.left[0] and self.left[1])

    def pair_formula_spellings(self) -> None:
        """Only where one of the two labels shows by its own form that it is a term."""
        if self.done:
            return
        in_r, in_python = self._texts_left()
        if not any(map(terms.has_formula_syntax, (*in_r.values(), *in_python.values()))):
            return
        self._pair_bases(in_r, {at: text for at, text in in_python.items() if terms.has_formula_syntax(text)})
        for key in (terms.term_key, terms.formula_key):
            self._pair_terms_by(key, lambda *labels: any(map(terms.has_formula_syntax, labels)))

    def pair_dotted_names(self) -> None:
        self._pair_by(_on_text(terms.with_underscores), _on_text(str))

    def pair_names(self) -> None:
        self._pair_terms_by(terms.term_key)
        self._pair_by(_on_text(str), lambda label: terms.as_r_name(str(label)))
        self._pair_terms_by(terms.caseless_key)

    def pair_model_terms(self) -> None:
        self._pair_terms_by(terms.formula_key)
        self._pair_bases(*self._texts_left())
        if prefix := terms.matrix_prefix(*(list(side.values()) for side in self._texts_left())):
            self._pair_by(_on_text(lambda label: label.removeprefix(prefix)), _on_text(str))

    def matching(self) -> Matching:
        pairs = ((self.r[at], self.as_given[other]) for at, other in enumerate(self.partner) if other >= 0)
        renamed = [pair for pair in pairs if str(pair[0]) != str(pair[1])]
        return Matching.of(np.array(self.partner, dtype=np.intp), len(self.python), renamed)

    def _pair_equal_text(self) -> None:
        if self.done:
            return
        places = {label: at for at, label in enumerate(self.python) if isinstance(label, str)}
        if len(places) < len(self.python) or len(set(self.r)) < len(self.r):
            self._pair_by(_on_text(str), _on_text(str))
        else:  # all are text and none is repeated, so no match can be ambiguous
            self._pair((at, places[label]) for at, label in enumerate(self.r) if label in places)

    def _texts_left(self) -> list[dict[int, str]]:
        sides = zip((self.r, self.python), self.left, strict=True)
        return [{at: side[at] for at in left if isinstance(side[at], str)} for side, left in sides]

    def _pair_bases(self, in_r: dict[int, str], in_python: dict[int, str]) -> None:
        for r_places, python_places in terms.bases(in_r, in_python):
            self._pair(zip(r_places, python_places, strict=True))

    def _pair_terms_by(self, key: Callable[[str], str], fits: Fits | None = None) -> None:
        if self.done:
            return
        texts = [label for label in self.python if isinstance(label, str)]
        numbered = dict(zip(texts, terms.number_contrasts(texts), strict=True))
        self._pair_by(_on_text(key), _on_text(lambda label: key(numbered[label])), fits)

    def _pair_by(self, r_key: LabelKey, python_key: LabelKey, fits: Fits | None = None) -> None:
        """Pair the labels that share a key. A key of None matches nothing."""
        if self.done:
            return
        in_r, in_python = _groups(self.r, self.left[0], r_key), _groups(self.python, self.left[1], python_key)
        pairs = []
        for key, places in in_r.items():
            others = in_python.get(key)
            if key is None or not others or (fits and not fits(self.r[places[0]], self.python[others[0]])):
                continue
            if len(places) > 1 or len(others) > 1:
                raise AmbiguousLabels(
                    Message(
                        "R's {} and Python's {} match in more than one way. "
                        "Make them unique, or pair them with rename=.",
                        [self.r[at] for at in places[:5]],
                        [self.as_given[at] for at in others[:5]],
                    )
                )
            pairs.append((places[0], others[0]))
        self._pair(pairs)

    def _pair(self, pairs: Iterable[tuple[int, int]]) -> None:
        for at, other in pairs:
            self.partner[at] = other
        taken = set(self.partner)
        self.left = (
            [at for at in self.left[0] if self.partner[at] < 0],
            [at for at in self.left[1] if at not in taken],
        )


def _as_list(labels: Any) -> list[Any]:
    return labels.tolist() if isinstance(labels, pd.Index) else list(labels)  # an Index iterates slowly


def _groups(labels: list[Any], places: list[int], key: LabelKey) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for at in places:
        groups.setdefault(key(labels[at]), []).append(at)
    return groups


def _same(one: Any, other: Any) -> bool:
    return (
        one == other
        if isinstance(one, str) and isinstance(other, str)
        else normalise(one) == normalise(other)
    )


def _on_text(key: Callable[[str], Hashable]) -> LabelKey:
    return lambda label: key(label) if isinstance(label, str) else None


def _percent(label: str) -> str | None:
    """R labels the 0.05 quantile "5%", to seven digits."""
    found = re.fullmatch(r"([0-9]+\.?[0-9]*) ?%", label)
    return f"{float(found.group(1)) / 100:.7g}" if found else None
