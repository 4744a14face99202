"""An renv.lock: the R and the packages that a project was written for."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from rtwin.bridge.installation import descriptions
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.settings import Settings
from rtwin.settings.addresses import Address

__tracebackhide__ = True  # A repository's address may hold credentials.

_RELEASED = ("Repository", "CRAN", "Bioconductor")


@dataclass(frozen=True, eq=False)
class Lock:
    r_version: str
    versions: Mapping[str, str]
    # Packages from GitHub and the like, with that source. A release of the same number may differ.
    unreleased: Mapping[str, str]
    repositories: tuple[Address, ...]
    bioconductor: str | None  # its release, or "release" for the current one

    def mismatches(self, r_version: str, found: Mapping[str, str | None]) -> tuple[Message, ...]:
        """A line for R, and for each package, that is not what the lock says."""
        lines = [] if _same(r_version, self.r_version) else [f"R {r_version} is used for {self.r_version}"]
        for name, locked in sorted(self.versions.items()):
            version = found[name]
            if version is None:
                lines.append(f"{name} {locked} is absent")
            elif name in self.unreleased:
                lines.append(f"{name} {version} is used for {locked} from {self.unreleased[name]}")
            elif not _same(version, locked):
                lines.append(f"{name} {version} is used for {locked}")
        return tuple(map(Words, lines))


def _same(version: str, other: str) -> bool:
    return descriptions.numbers(version) == descriptions.numbers(other)


def of(settings: Settings) -> Lock | None:
    if settings.r_lock is None:
        return None
    file = settings.locate(settings.r_lock)
    try:
        return _parse(file.read_bytes())
    except (OSError, ValueError) as error:
        problem = str(error)
    except (LookupError, TypeError, AttributeError):
        problem = "it does not give a Version for R and for each of its Packages"
    raise RtwinError(
        Message("r-lock names {}, which cannot be read as an renv.lock: {}.", Name(file), Words(problem))
    )


@lru_cache(maxsize=8)
def _parse(content: bytes) -> Lock:
    lock = json.loads(content)
    packages = lock.get("Packages") or {}
    versions = {name: entry["Version"] for name, entry in packages.items()}
    for name, version in [("R", lock["R"]["Version"]), *versions.items()]:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]* \d+([.-]\d+)+", f"{name} {version}"):
            raise ValueError(f"{name} {version} is not a package with a version")
    origins = {name: entry.get("Source", "Repository") for name, entry in packages.items()}
    release = "release" if "Bioconductor" in origins.values() else None
    return Lock(
        r_version=lock["R"]["Version"],
        versions=versions,
        unreleased={name: origin for name, origin in origins.items() if origin not in _RELEASED},
        repositories=tuple(Address(entry["URL"]) for entry in lock["R"].get("Repositories", ())),
        bioconductor=lock.get("Bioconductor", {}).get("Version", release),
    )
