"""Pair two lists of labels, by keys that go from strict to loose."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtwin.errors import RtwinError
from rtwin.labels import terms
from rtwin.labels.renames import Renames, in_force
from rtwin.labels.spelling import spell

Positions = NDArray[np.intp]
Key = Callable[[Any], Hashable]
Fits = Callable[[Any, Any], bool]

FEW_LEFT = 1000  # up to this many labels without a partner, trying every key on each takes no time
MOST_NAMES = 10_000  # more labels than this are data, and only their spelling may differ


class AmbiguousLabels(RtwinError):
    """Several labels fit one on the other side."""


@dataclass(frozen=True)
class Matching:
    """Positions: `r[i]` goes with `python[i]`, in R's order."""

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
        unused = np.ones(python_length, dtype=bool)
        unused[partner[found]] = False
        where = np.flatnonzero
        return cls(where(found), partner[found], where(~found), where(unused), tuple(renamed))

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
    r_labels: Iterable[Any],
    python_labels: Iterable[Any],
    renames: Renames | None = None,
    *,
    names: bool = True,
) -> Matching:
    """Match equal labels first, then those left over by ever looser keys. Ambiguity is an error.

    With `names` false the labels are data, whose case and punctuation count.
    """
    search = _Search(r_labels, python_labels, renames)
    if names and not search.done:
        if terms.are_terms(search.r):
            search.as_terms()
        else:
            search.as_names()
    return search.matching()


def match_terms(
    r_labels: Iterable[Any], python_labels: Iterable[Any], renames: Renames | None = None
) -> Matching:
    """As `match_labels`, for labels that are known to be a model's terms."""
    search = _Search(r_labels, python_labels, renames)
    search.as_terms()
    return search.matching()


def match_row_labels(
    r_labels: Iterable[Any], python_labels: Iterable[Any], renames: Renames | None = None
) -> Matching:
    """For labels that may be names or data. Each pair has to show that it is a name: `North` does not."""
    search = _Search(r_labels, python_labels, renames)
    if search.done or len(search.r) > MOST_NAMES:
        return search.matching()
    if terms.are_terms(search.r):
        search.as_terms()
        return search.matching()
    search.as_names(terms.are_one_name)
    if any(terms.is_recased(*pair) for pair in search.matching().renamed):
        search.as_names()  # Sepal.Length became sepal_length, so Species became species
    return search.matching()


class _Search:
    """The partners found so far. It starts with those that are equal, or only spelled otherwise."""

    def __init__(
        self, r_labels: Iterable[Any], python_labels: Iterable[Any], renames: Renames | None = None
    ) -> None:
        self.r, self.as_given = _as_list(r_labels), _as_list(python_labels)
        given = in_force() or renames
        self.python = given.translate(self.r, self.as_given) if given else self.as_given
        self.partner = [-1] * len(self.r)
        self.left = list(range(len(self.r))), list(range(len(self.python)))
        if len(self.r) == len(self.python) and all(map(_same, self.r, self.python)):
            self._pair(zip(*self.left, strict=True))
        self._by_equal_text()
        self._by(spell, spell)
        self._by(_on_text(_percent), lambda label: f"{label:.7g}" if isinstance(label, float) else None)

    @property
    def done(self) -> bool:
        return not (self.left[0] and self.left[1])

    def as_names(self, fits: Fits | None = None) -> None:
        if min(map(len, self.left)) > FEW_LEFT and not _may_be_alike(*self._texts_left()):
            return
        for r_key, python_key in _name_keys(self.python):
            self._by(r_key, python_key, fits)
        for r_places, python_places in terms.bases(*self._texts_left()):
            self._pair(zip(r_places, python_places, strict=True))

    def as_terms(self) -> None:
        self.as_names()
        if prefix := terms.matrix_prefix(*(list(side.values()) for side in self._texts_left())):
            self._by(_on_text(lambda label: label.removeprefix(prefix)), _on_text(str))

    def matching(self) -> Matching:
        pairs = ((self.r[at], self.as_given[other]) for at, other in enumerate(self.partner) if other >= 0)
        renamed = [pair for pair in pairs if str(pair[0]) != str(pair[1])]
        return Matching.of(np.array(self.partner, dtype=np.intp), len(self.python), renamed)

    def _by_equal_text(self) -> None:
        if self.done:
            return
        places = {label: at for at, label in enumerate(self.python) if isinstance(label, str)}
        if len(places) < len(self.python) or len(set(self.r)) < len(self.r):
            self._by(_on_text(str), _on_text(str))
        else:  # all are text and none is repeated, so there is no doubt to look for
            self._pair((at, places[label]) for at, label in enumerate(self.r) if label in places)

    def _texts_left(self) -> list[dict[int, str]]:
        sides = zip((self.r, self.python), self.left, strict=True)
        return [{at: side[at] for at in left if isinstance(side[at], str)} for side, left in sides]

    def _by(self, r_key: Key, python_key: Key, fits: Fits | None = None) -> None:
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
                    f"R's {[self.r[at] for at in places[:5]]} and Python's "
                    f"{[self.as_given[at] for at in others[:5]]} match in more than one way. "
                    "Make them unique, or pair them with rename=."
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
    return labels.tolist() if hasattr(labels, "nlevels") else list(labels)  # an Index iterates slowly


def _groups(labels: list[Any], places: list[int], key: Key) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for at in places:
        groups.setdefault(key(labels[at]), []).append(at)
    return groups


def _same(one: Any, other: Any) -> bool:
    return one == other if isinstance(one, str) and isinstance(other, str) else spell(one) == spell(other)


def _may_be_alike(r: dict[int, str], python: dict[int, str]) -> bool:
    """False if the labels are plain words, and no two of them have the same letters and digits."""
    texts = ["\n".join(side.values()).casefold() for side in (r, python)]
    if not (r and python) or any(mark in text for text in texts for mark in "([:$"):
        return True
    letters = [
        {word.removeprefix("x") for word in re.sub(r"[^\w\n]|_", "", text).split("\n")} for text in texts
    ]
    return not letters[0].isdisjoint(letters[1])


def _name_keys(python_labels: list[Any]) -> Iterator[tuple[Key, Key]]:
    """Pairs of key functions, R's and Python's, from strict to loose."""
    texts = [label for label in python_labels if isinstance(label, str)]
    numbered = dict(zip(texts, terms.number_contrasts(texts), strict=True))
    yield _on_text(terms.term_key), _on_text(lambda label: terms.term_key(numbered[label]))
    yield _on_text(str), lambda label: terms.as_r_name(str(label))
    yield _on_text(terms.formula_key), _on_text(lambda label: terms.formula_key(numbered[label]))
    yield _on_text(terms.caseless_key), _on_text(lambda label: terms.caseless_key(numbered[label]))
    yield _on_text(str), _on_text(terms.as_broom_names(texts).get)


def _on_text(key: Callable[[str], Hashable]) -> Key:
    return lambda label: key(label) if isinstance(label, str) else None


def _percent(label: str) -> str | None:
    """R labels the 0.05 quantile "5%", to seven digits."""
    found = re.fullmatch(r"([0-9]+\.?[0-9]*) ?%", label)
    return f"{float(found.group(1)) / 100:.7g}" if found else None
