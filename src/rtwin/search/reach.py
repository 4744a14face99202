"""Which lines and branches of R's code have run.

R/place_probes.R puts a probe in each branch, and R writes a log with two kinds of line:

- A probe, as fields between tabs: its number, the number of the probe that it lies within (or 0), its kind,
  its file, its first and last line (0 if it has no code of its own), and its condition or name.
- A number alone: that probe has run.

Code in the arguments of a function that might read them as code, such as `lm` or `aes`, has no probes.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rtwin.message import Count, Message, Name
from rtwin.rcode.lexer import code_tokens
from rtwin.results.journal import Listing, Unreached
from rtwin.sandbox.commands import Recorder

R_FOLDER = Path(__file__).with_name("R")
PROBE_FILES = tuple(R_FOLDER / name for name in ("probes.R", "source_lines.R", "place_probes.R"))
RECORDER = Recorder("reach-1", (*PROBE_FILES, R_FOLDER / "record_reach.R"))

# The other kinds are "top", for the code outside any branch; "unmeasured", for a function that must stay as
# it is; and "evaluated", for a condition on many values, which is not measured if a database evaluates it.
_WHY = {
    "true": Message("the condition was never TRUE"),
    "false": Message("the condition was never FALSE"),
    "loop": Message("the loop was never entered"),
    "function": Message("the function was never called"),
    "case": Message("the case was never chosen"),
    "default": Message("the default case was never chosen"),
    "rest": Message("the code before it always left the block"),
}


@dataclass(frozen=True, order=True)
class Probe:
    """A branch of R's code. Probes of different runs are equal if they stand for the same branch."""

    file: str
    line: int
    last_line: int
    kind: str
    code: str
    twin: int  # counts the probes before it that are alike in all the above
    parent: "Probe | None" = field(compare=False)


@dataclass(frozen=True)
class Reach:
    """All probes, and those that have run. `a | b` is what either run reached."""

    probes: frozenset[Probe] = frozenset()
    reached: frozenset[Probe] = frozenset()
    sources: Mapping[str, str] = field(default_factory=dict)  # the text of each file

    def __or__(self, other: "Reach") -> "Reach":
        return Reach(
            self.probes | other.probes, self.reached | other.reached, {**self.sources, **other.sources}
        )

    def missed(self) -> list[Probe]:
        """The probes that never ran. A condition that was not evaluated has no branches to miss."""
        return sorted(probe for probe in self._measured() if probe not in self.reached)

    def unreached(self) -> tuple[Unreached, ...]:
        """Each piece of code that never ran, without the pieces inside it."""
        outermost = [probe for probe in self.missed() if not probe.parent or probe.parent in self.reached]
        found = (Unreached(one.file, one.line, _WHY[one.kind], one.code) for one in outermost)
        return tuple(dict.fromkeys(found))

    def listings(self) -> tuple[Listing, ...]:
        """Each file, with a mark on each line of code. A line has run only if every branch on it has."""
        missed = _lines_of(self.missed())
        known = _lines_of(probe for probe in self.probes if probe.kind == "top")
        known -= _lines_of(probe for probe in self.probes if probe.kind == "unmeasured")
        return tuple(
            Listing(
                file,
                "r",
                text,
                {
                    line: "unchecked" if (file, line) in missed else "checked"
                    for line in _code_lines(text)
                    if (file, line) in known
                },
            )
            for file, text in sorted(self.sources.items())
        )

    def summary(self) -> Message:
        """Such as "92% of R's lines (46 of 50) and 11 of its 14 branches"."""
        marks = Counter(mark for listing in self.listings() for mark in listing.marks.values())
        share = 100 * marks["checked"] // max(marks.total(), 1)  # rounded down, so that 100% means all
        lines = Message("{}% of R's lines ({} of {})", *map(Count, (share, marks["checked"], marks.total())))
        branches = [probe for probe in self._measured() if probe.kind != "rest"]
        if not branches:
            return lines
        taken = Count(len(self.reached.intersection(branches)))
        return Message("{} and {} of its {} branches", lines, taken, Count(len(branches)))

    def _measured(self) -> list[Probe]:
        return [
            probe
            for probe in self.probes
            if probe.kind in _WHY
            and not (probe.parent and probe.parent.kind == "evaluated" and probe.parent not in self.reached)
        ]


def parse_probes(log: str, shown: Callable[[str], str] = str) -> dict[str, Probe]:
    """The probes of one log, by number. `shown` gives the user's name for a file that R names."""
    probes: dict[str, Probe] = {}
    alike: Counter[tuple[str, ...]] = Counter()
    for line in log.split("\n"):
        if line.count("\t") != 6:
            continue
        number, parent, *facts = line.split("\t")
        kind, file, first, last, code = facts
        if kind == "top":  # A file that is loaded again gives the same probes again.
            alike.clear()
        twin = alike[tuple(facts)]
        alike[tuple(facts)] += 1
        probes[number] = Probe(Name(shown(file)), int(first), int(last), kind, code, twin, probes.get(parent))
    return probes


def read(folder: Path, locate: Callable[[str], tuple[str, str]]) -> Reach:
    """What one command reached. `locate` gives the user's name and the text of a file that R names."""
    if not (folder / "reach").exists():
        return Reach()
    log = (folder / "reach").read_text(encoding="utf-8", errors="replace")
    files = {probe.file: locate(probe.file) for probe in parse_probes(log).values() if probe.kind == "top"}
    probes = parse_probes(log, lambda file: files[file][0])
    reached = frozenset(probes[line] for line in log.split("\n") if line in probes)
    return Reach(frozenset(probes.values()), reached, {name: text for name, text in files.values() if text})


def _lines_of(probes: Iterable[Probe]) -> set[tuple[str, int]]:
    return {(probe.file, line) for probe in probes for line in range(probe.line, probe.last_line + 1)}


def _code_lines(text: str) -> list[int]:
    is_code = ("name", "number", "string")
    return sorted(
        {token.line for token in code_tokens(text) if token.kind in is_code and token.text != "else"}
    )
