"""What happened in a test, as plain data: its R calls and its checks. The report listens here."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeVar

from rtwin import settings
from rtwin.results import child_processes

if TYPE_CHECKING:
    from rtwin.results.comparison import Comparison
    from rtwin.results.proposal import Proposal


@dataclass(frozen=True)
class Drift:
    """R's live answer is no longer the one recorded."""

    summary: str  # holds no row-level value
    recorded_versions: Mapping[str, str]


@dataclass(frozen=True)
class RCall:
    """One use of `r`, `r.script` or `dataset`, finished or not."""

    kind: str  # "code", "script" or "dataset"
    code: str  # the code, the script's text, or the data set's name
    script: str | None = None  # relative to the project's root
    then: str | None = None
    warnings: tuple[str, ...] = ()
    figures: tuple[bytes, ...] = ()  # PNG
    versions: Mapping[str, str] = field(default_factory=dict)  # R, rpy2 and each loaded package
    conditions: Mapping[str, str] = field(default_factory=dict)  # generator, locale, time zone, BLAS threads
    hashes: Mapping[str, str] = field(default_factory=dict)  # SHA-256 of the script, files read and inputs
    unseeded: bool = False  # R drew random numbers with no seed set
    replayed: bool = False
    recording: str | None = None  # the recording read, written or compared, relative to the root
    drift: Drift | None = None
    error: str | None = None
    notes: tuple[str, ...] = ()  # lines that hold no data, such as where the script started
    inputs: tuple[str, ...] = ()  # the files that R read, relative to the root


@dataclass(frozen=True)
class Listing:
    """A source file for the report to show, with a mark on some of its lines."""

    path: str  # relative to the project's root
    language: Literal["r", "python"]
    text: str
    marks: Mapping[int, Literal["matched", "first", "downstream", "checked", "unchecked"]]  # by line, from 1


@dataclass(frozen=True)
class Check:
    """One use of `check`, `check_differs` or `check_runs`. It holds a comparison or an error."""

    name: str | None
    comparison: "Comparison | None"
    error: str | None = None
    reason: str | None = None  # set when the check expects a difference
    downstream_of: str | None = None  # the name of the check whose difference leads to this one's
    notes: tuple[str, ...] = ()  # lines to show with the verdict, which hold no data
    listings: tuple[Listing, ...] = ()
    drift: Drift | None = None  # a change in R's answer since its recording, which this check would mind
    # Why there is no comparison, though nothing went wrong. "not ported" fails a run; "no case" does not.
    untested: Literal["not ported", "no case"] | None = None
    proposals: tuple["Proposal", ...] = ()  # for an error; a comparison holds its own

    @property
    def passed(self) -> bool:
        return self.comparison is not None and self.comparison.agrees == (self.reason is None)


@dataclass(frozen=True)
class Overview:
    """What a command has to say of its run as a whole, such as how much of a package is ported."""

    lines: tuple[str, ...] = ()  # they hold no data
    listings: tuple[Listing, ...] = ()  # those that belong to no one check
    hashes: Mapping[str, str] = field(default_factory=dict)  # SHA-256 of the files that Python ran or read


Entry = RCall | Check | Overview
OnEntry = Callable[[Entry], Entry | None]  # it may return what to keep in the entry's place
AnEntry = TypeVar("AnEntry", bound=Entry)


@dataclass(frozen=True, eq=False)
class _Listener:
    entries: list[Entry]
    on_entry: OnEntry | None
    passes_on: bool


_open: list[_Listener] = []


def add(entry: AnEntry) -> AnEntry:
    """Returns the entry as it may be shown: under `confidential`, without its data."""
    from rtwin.results import confidential  # not at the top: pytest imports this module in every run

    if isinstance(entry, RCall) and entry.script:
        in_force = settings.current()
        confidential.learn(*map(in_force.locate, (entry.script, *entry.hashes)))
    entry = confidential.screened(entry)
    for listener in _open[::-1]:
        listener.entries.append((listener.on_entry and listener.on_entry(entry)) or entry)
        if not listener.passes_on:
            return entry
    if isinstance(entry, Check):
        child_processes.send(entry)
    return entry


def listening(on_entry: OnEntry | None = None) -> AbstractContextManager[list[Entry]]:
    """Collect every entry added, from any thread, while the block runs."""
    return _opened(_Listener([], on_entry, passes_on=True))


def held_back(on_entry: OnEntry | None = None) -> AbstractContextManager[list[Entry]]:
    """As `listening`, but no outer listener hears of them. The caller may amend them, and add them again."""
    return _opened(_Listener([], on_entry, passes_on=False))


@contextmanager
def _opened(listener: _Listener) -> Iterator[list[Entry]]:
    _open.append(listener)
    try:
        yield listener.entries
    finally:
        _open.remove(listener)


def recent() -> tuple[Entry, ...]:
    """What the innermost listener has collected so far: under pytest, the running test's entries."""
    found: list[Entry] = []
    for listener in _open[::-1]:
        found[:0] = listener.entries
        if listener.passes_on:  # or else it heard only what was held back from the next
            break
    return tuple(found)
