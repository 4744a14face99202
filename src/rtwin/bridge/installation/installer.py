"""A conda channel as of one day: which packages answer a problem, and those packages put in a folder."""

import json
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from rtwin import progress
from rtwin.bridge.installation import cache
from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.settings import Settings
from rtwin.settings.addresses import Address

__tracebackhide__ = True

Record = Mapping[str, Any]  # one build of a package, as a channel's index describes it
DEFAULT_DATE = "2026-12-31"  # Moved with each release. Until then, every machine gets the same packages.
_RETRIES = 3
_SECONDS_TO_TRUST_A_FAILURE = 3600  # A mirror may get a missing package later, so it is asked again.


def announce(action: str) -> None:
    progress.say(f"rtwin: {action}. This happens once.")


@dataclass(frozen=True)
class Problem:
    """Conda specs, from those that must be met to those that are met if they fit beside the rest."""

    required: tuple[str, ...]
    preferred: tuple[str, ...] = ()
    near: tuple[tuple[str, str], ...] = ()  # packages, each with the version to come as near to as may be
    optional: tuple[str, ...] = ()
    foreseen: tuple[str, ...] = ()  # not wanted yet, but to be left room for
    held: tuple[Record, ...] = ()  # builds that are in use, and so cannot be replaced


@dataclass(frozen=True, eq=False)
class Solution:
    records: Mapping[str, Record] = field(default_factory=dict)  # by name; none if there is no solution
    specs: Sequence[str] = ()  # those that are met, less the foreseen
    reason: str = ""  # why there is none
    clashes: bool = False  # whether there would be one, but for the builds that are held


def needed(records: Mapping[str, Record], roots: Iterable[str], leave: Collection[str]) -> dict[str, Record]:
    """The records of `roots` and all that they depend on, but for those reached only through `leave`."""
    found: dict[str, Record] = {}
    waiting = list(roots)
    while waiting:
        name = re.split(r"[\s=<>!\[]", waiting.pop(), maxsplit=1)[0]
        if name in records and name not in found and name not in leave:
            found[name] = records[name]
            waiting += records[name].get("depends", ())
    return found


def _urls(records: Iterable[Record]) -> list[str]:
    return sorted(record["url"] for record in records)


@dataclass(frozen=True)
class Channel:
    address: str
    date: str
    cache: Path
    _given: str = field(repr=False)  # Two that differ only in their credentials are not equal.

    @staticmethod
    def of(settings: Settings) -> "Channel":
        address = settings.channel_address
        return Channel(address, settings.r_date or DEFAULT_DATE, settings.cache_folder, address.given)

    def solve(self, *problems: Problem) -> list[Solution]:
        """A problem is solved once on a machine. After that it needs no network."""
        files = [self._file_for(problem) for problem in problems]
        if not all(map(_is_solved, files)):
            with cache.locked(self.cache / "solutions" / cache.name_for(files)):
                unsolved = {
                    file: one for file, one in zip(files, problems, strict=True) if not _is_solved(file)
                }
                found = (
                    self._ask(problems=list(map(vars, unsolved.values())))["solutions"] if unsolved else []
                )
                for file, solution in zip(unsolved, found, strict=True):
                    cache.write(file, json.dumps(solution).encode())
        return list(map(_read, files))

    def folder_for(self, kind: str, records: Iterable[Record]) -> Path:
        return self.cache / kind / cache.name_for(_urls(records))

    def link(self, records: Iterable[Record], prefix: Path) -> None:
        """Files are hard links to the cache's one copy of each package, so a folder costs little."""
        with progress.uncaptured():
            self._ask(records=list(records), prefix=str(prefix))

    def _file_for(self, problem: Problem) -> Path:
        facts = self.address, self.date, sys.platform, platform.machine()
        return (
            self.cache
            / "solutions"
            / f"{cache.name_for(facts, vars(problem) | {'held': _urls(problem.held)})}.json"
        )

    def _ask(self, **task: Any) -> Any:
        access = Address(self._given).access()
        job = {**task, **asdict(access), "date": self.date, "cache": str(self.cache), "retries": _RETRIES}
        command = [sys.executable, "-P", str(Path(__file__).with_name("conda.py"))]
        with tempfile.TemporaryFile() as log:
            # Progress bars go straight to a terminal, unless a stray message could hold a secret.
            errors = None if sys.stderr.isatty() and not access.secrets else log
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            ) as child:
                assert child.stdin
                assert child.stdout
                child.stdin.write(json.dumps(job).encode() + b"\n")
                child.stdin.flush()
                printed = child.stdout.read().splitlines()
            log.seek(0)
            crash = {"error": access.scrub(log.read().decode(errors="replace").strip()) or "it was stopped"}
        result = json.loads(printed[-1]) if child.returncode == 0 else crash
        if "error" in result:
            raise RtwinError(
                Message(
                    "Could not download and install from {}: {}\n"
                    "The first use of R, and of each R package, needs the network. R takes 800 MB of disk. "
                    "Without them, use your own R (RTWIN_R=system), or recordings (RTWIN_MODE=replay).",
                    Words(self.address),
                    Words(access.scrub(result["error"])),
                )
            )
        return result


def _is_solved(file: Path) -> bool:
    return file.is_file() and (cache.age(file) < _SECONDS_TO_TRUST_A_FAILURE or bool(_read(file).records))


def _read(file: Path) -> Solution:
    return _parse(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _parse(file: Path, written: int) -> Solution:
    fields = json.loads(file.read_bytes())
    return Solution(**fields | {"records": {record["name"]: record for record in fields.get("records", ())}})
