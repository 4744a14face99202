"""What agreement on some data does not prove: R code that never ran, and values never missing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from rtwin.errors import RtwinError
from rtwin.files.formats import READERS, load, suffix
from rtwin.files.options import ReadOptions
from rtwin.files.table import as_value
from rtwin.message import Message, Name
from rtwin.results.journal import NeverMissing, Overview
from rtwin.search.reach import Reach

# Inputs are read again in every run. This much takes about a second.
_MOST_BYTES = 50 * 2**20
_NEEDS_R = (".rds", ".rdata", ".rda")  # A replay has no R to read them.


@dataclass(frozen=True)
class Tested:
    """What some runs have put to the test. `a | b` is that of both."""

    reach: Reach = field(default_factory=Reach)
    # For each input file and column, whether a value was missing.
    missing: Mapping[tuple[str, str], bool] = field(default_factory=dict)
    unread: frozenset[str] = frozenset()  # input tables that were not looked at

    def __or__(self, other: "Tested") -> "Tested":
        missing = dict(self.missing)
        for column, was_missing in other.missing.items():
            missing[column] = was_missing or missing.get(column, False)
        return Tested(self.reach | other.reach, missing, self.unread | other.unread)

    def added_to(self, overview: Overview) -> Overview:
        complete: dict[str, list[str]] = {}
        for (file, column), was_missing in self.missing.items():
            if not was_missing and file not in self.unread:
                complete.setdefault(file, []).append(Name(column))
        lines = [Message("The data reached {}.", self.reach.summary())] if self.reach.sources else []
        notes = [
            Message("{} was not searched for missing values.", Name(file)) for file in sorted(self.unread)
        ]
        return replace(
            overview,
            lines=(*overview.lines, *lines),
            listings=(*self.reach.listings(), *overview.listings),
            unreached=self.reach.unreached(),
            never_missing=tuple(NeverMissing(Name(file), tuple(names)) for file, names in complete.items()),
            notes=(*overview.notes, *notes),
        )


def tested_with(reach: Reach, inputs: Iterable[tuple[str, Path]]) -> Tested:
    """`inputs` has each file that R read, under the name by which every data set knows it."""
    missing: dict[tuple[str, str], bool] = {}
    unread, bytes_left = set(), _MOST_BYTES
    tables = [(name, path) for name, path in inputs if suffix(path) in READERS and path.is_file()]
    for name, path in sorted(tables, key=lambda table: table[1].stat().st_size):
        bytes_left -= path.stat().st_size
        if bytes_left < 0 or suffix(path) in _NEEDS_R:
            unread.add(name)
            continue
        try:
            value = as_value(load(path, ReadOptions()))
        except RtwinError:  # Not every text file is a table.
            continue
        for frame in value.values() if isinstance(value, dict) else [value]:
            if isinstance(frame, pd.DataFrame) and len(frame):
                missing |= {(name, str(column)): bool(found) for column, found in frame.isna().any().items()}
    return Tested(reach, missing, frozenset(unread))
