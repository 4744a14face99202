"""What happened in a test or a command, as plain data: R's calls, the results and the facts of the run."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeVar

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
class SourceLine:
    """A statement of the user's code."""

    file: str
    line: int
    code: str = ""
    cell: int | None = None  # in a notebook


@dataclass(frozen=True)
class Trace:
    """Where R and Python first differ, on the way to a result."""

    candidates: tuple[tuple[SourceLine | None, SourceLine | None], ...]  # R's and Python's, likeliest first
    comparison: "Comparison | None" = None  # of the two values at that place
    listings: tuple[Listing, ...] = ()


@dataclass(frozen=True)
class FailingCall:
    """A call of a function, or an input, on which R and Python do not agree."""

    origin: str  # where it comes from, such as "from tests/test-price.R:12"
    summary: str  # one line on how the two differ
    r_code: str = ""
    python_code: str = ""
    test: str = ""  # a pytest test to paste
    traceback: str = ""  # the port's, if it raised


NoVerdictReason = Literal["no partner", "no case", "not ported", "not understood"]


@dataclass(frozen=True)
class Check:
    """One result with its verdict. It has a comparison, an error, `no_verdict` or `excluded`."""

    name: str | None
    comparison: "Comparison | None" = field(metadata={"json": "result"})
    error: str | None = None  # what went wrong; with `no_verdict`, the reason in full
    reason: str | None = None  # set when the check expects a difference
    downstream_of: str | None = None  # the name of the result whose difference causes this one's
    notes: tuple[str, ...] = ()  # lines to show with the verdict
    listings: tuple[Listing, ...] = ()
    drift: Drift | None = None  # a change in R's answer since its recording that matters to this check
    no_verdict: NoVerdictReason | None = field(default=None, metadata={"json": "untested"})
    excluded: str | None = None  # how the user excluded it by name, such as "in --ignore"
    proposals: tuple["Proposal", ...] = ()  # where there is no comparison; a comparison holds its own
    trace: Trace | None = None
    failing_calls: tuple[FailingCall, ...] = ()  # the smallest first

    @property
    def passed(self) -> bool:
        return self.comparison is not None and self.comparison.agrees == (self.reason is None)

    @property
    def failed(self) -> bool:
        """Whether it fails a run: it differs, or it has no verdict."""
        return not (self.passed or self.excluded)


@dataclass(frozen=True)
class Unreached:
    """Lines of R that never ran, or a branch that was never taken."""

    file: str
    line: int
    what: str  # such as "never ran" or "the condition was never TRUE"
    code: str = ""


@dataclass(frozen=True)
class NeverMissing:
    """The columns of an input file that never held a missing value."""

    file: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class NextStep:
    """A command that the user can run as it stands, from the folder in which rtwin was started."""

    purpose: str  # such as "To find the line"
    command: str


@dataclass(frozen=True)
class Overview:
    """Facts about a run that belong to no single result."""

    lines: tuple[str, ...] = ()  # findings, such as how much of a package is ported
    listings: tuple[Listing, ...] = ()  # source files, such as the port, or R's with the lines reached
    hashes: Mapping[str, str] = field(default_factory=dict)  # SHA-256 of the files that Python ran or read
    r_commands: tuple[str, ...] = ()  # what ran on each side: commands, scripts, a package or a file
    python_commands: tuple[str, ...] = ()
    data: Mapping[str, str] = field(default_factory=dict)  # each input folder, and what replaced it
    unreached: tuple[Unreached, ...] = ()
    never_missing: tuple[NeverMissing, ...] = ()
    notes: tuple[str, ...] = ()  # on how it ran: paths and versions
    next_steps: tuple[NextStep, ...] = ()


@dataclass(frozen=True)
class Group:
    """What a command found for one pair on one data set, for one package, or for two files."""

    name: str
    checks: tuple[Check, ...]
    calls: tuple[RCall, ...] = ()
    overview: Overview = Overview()
    data_set: str = ""
    repeat: str = ""  # the command that runs this group alone; by default, the one that the user typed


Entry = RCall | Check | Overview
OnEntry = Callable[[Entry], Entry | None]  # it may return what to keep in the entry's place
AnEntry = TypeVar("AnEntry", bound=Entry)


@dataclass(frozen=True, eq=False)
class _Listener:
    entries: list[Entry]
    on_entry: OnEntry | None


_open: list[_Listener] = []


def add(entry: AnEntry) -> AnEntry:
    """Returns the entry as it may be shown: under `confidential`, without its data."""
    from rtwin.results import confidential  # not at the top: pytest imports this module in every run

    if isinstance(entry, RCall):
        confidential.learn_call(entry.script, entry.hashes)
    entry = confidential.redacted(entry)
    for listener in _open[::-1]:
        listener.entries.append((listener.on_entry and listener.on_entry(entry)) or entry)
    if isinstance(entry, Check):
        child_processes.send(entry)
    return entry


@contextmanager
def listening(on_entry: OnEntry | None = None) -> Iterator[list[Entry]]:
    """Collect every entry added, from any thread, while the block runs."""
    listener = _Listener([], on_entry)
    _open.append(listener)
    try:
        yield listener.entries
    finally:
        _open.remove(listener)


def recent() -> tuple[Entry, ...]:
    """What the innermost listener has collected so far: under pytest, the running test's entries."""
    return tuple(_open[-1].entries) if _open else ()
