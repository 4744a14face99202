"""CRAN-like repositories, on a server or in a folder, for the source of what the channel lacks."""

import csv
import gzip
import http.client
import os
import re
import urllib.error
import urllib.request
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from rtwin.bridge.installation import cache, descriptions, lock, sources
from rtwin.bridge.installation.sources import Source
from rtwin.settings import Settings
from rtwin.settings.addresses import Address

__tracebackhide__ = True

_SECONDS_TO_TRUST_AN_INDEX = 86_400
_SECONDS_TO_WAIT = 30
_BIOCONDUCTOR_PARTS = ("bioc", "data/annotation", "data/experiment")


class Unreachable(Exception):
    """A repository gave no answer, so nothing is known of what it holds."""


def addresses(settings: Settings, r_home: Path) -> tuple[Address, ...]:
    """r-repos, or else the default: the lock's repositories or CRAN, and Bioconductor if the lock uses it."""
    if settings.r_repos is not None:
        return tuple(map(Address, settings.r_repos))
    if settings.r != "managed":
        return ()
    if default := os.environ.get("RTWIN_DEFAULT_REPOS"):
        return tuple(Address(address) for address in default.split() if address != "none")
    locked = lock.of(settings)
    found = list(locked.repositories if locked else ()) or [_first_mirror(r_home, "CRAN")]
    if locked and locked.bioconductor:
        release = f"{_first_mirror(r_home, 'BioC')}/packages/{locked.bioconductor}"
        found += [Address(f"{release}/{part}") for part in _BIOCONDUCTOR_PARTS]
    return tuple(found)


def _first_mirror(r_home: Path, archive: str) -> Address:
    """R lists each archive's mirrors, the worldwide one first."""
    with (r_home / "doc" / f"{archive}_mirrors.csv").open(encoding="utf-8") as table:
        return Address(next(csv.DictReader(table))["URL"].rstrip("/"))


class Repositories:
    def __init__(self, settings: Settings, r_home: Path) -> None:
        self._settings, self._r_home = settings, r_home
        self.addresses = addresses(settings, r_home)
        self.errors: dict[str, str] = {}  # by the address of a repository that could not be read
        self.needs_other_r: dict[str, str] = {}  # by package, about a version that was not taken

    def find(self, package: str, pin: str = "") -> Source | None:
        """The package from the first repository that has it at a version that meets the pin, for this R."""
        for address in self.addresses:
            try:
                for name in self._tarballs(address, package, pin):
                    if file := self._file(address, name):
                        return sources.read(file)
            except Unreachable as error:
                self.errors[address] = str(error)
        return None

    def _tarballs(self, address: Address, package: str, pin: str) -> Iterator[str]:
        """Where such a version may be, the newest first."""
        index = self._file(address, "PACKAGES.gz") or self._file(address, "PACKAGES")
        if index is None:
            raise Unreachable("it has no src/contrib/PACKAGES")
        entries = map(descriptions.fields, _entries(index, index.stat().st_mtime_ns).get(package.lower(), ()))
        # An entry with a Path is for another version of R.
        for entry in sorted(entries, key=_preference, reverse=True):
            if descriptions.satisfies(entry["Version"], pin) and self._fits_r(entry):
                name = entry.get("File", f"{entry['Package']}_{entry['Version']}.tar.gz")
                yield "/".join(filter(None, [entry.get("Path"), name]))
        if exact := re.fullmatch(r"==\s*([\d.-]+)", pin):
            # Where an old version is kept by CRAN, by Artifactory, and by Nexus.
            for folder in (f"Archive/{package}/", f"Archive/{package}/{exact[1]}/", "Archive/", ""):
                yield f"{folder}{package}_{exact[1]}.tar.gz"

    def _fits_r(self, entry: dict[str, str]) -> bool:
        pin = descriptions.r_pin(entry)
        if not pin or descriptions.satisfies(
            descriptions.installed_version(self._r_home / "library/base"), pin
        ):
            return True
        self.needs_other_r[entry["Package"]] = f"{entry['Package']} {entry['Version']} needs R {pin}"
        return False

    def _file(self, address: Address, name: str) -> Path | None:
        """A file under src/contrib, on this machine. None if the repository has no such file."""
        if re.match("https?://", address):
            return _download(address.access().url, address, name, self._settings.cache_folder)
        url = address.access().url
        folder = urllib.request.url2pathname(urlsplit(url).path) if url.startswith("file:") else url
        file = self._settings.locate(folder) / "src" / "contrib" / name
        return file if file.is_file() else None


def _preference(entry: dict[str, str]) -> tuple[bool, tuple[int, ...]]:
    return "Path" not in entry, descriptions.numbers(entry["Version"])


@lru_cache(maxsize=16)
def _entries(index: Path, changed: int) -> dict[str, list[bytes]]:
    """The index's paragraphs by package. CRAN has some 20,000, so only those that are wanted are parsed."""
    try:
        content = gzip.decompress(index.read_bytes()) if index.suffix == ".gz" else index.read_bytes()
    except (OSError, EOFError) as error:
        raise Unreachable(f"its index cannot be read: {error}") from None
    found: dict[str, list[bytes]] = {}
    for paragraph in re.split(rb"\n\s*\n", content):
        if name := re.search(rb"(?m)^Package:\s*([\w.]+)", paragraph):
            found.setdefault(name[1].decode().lower(), []).append(paragraph)
    return found


# By address: a 404 as None, and a failure in words. A suite must not wait for these once for each test.
_refusals: dict[tuple[str, str], str | None] = {}


def _download(url: str, address: Address, name: str, cache_folder: Path) -> Path | None:
    """A tarball is fetched once. An index is fetched daily, and without a network the last one is used."""
    file = cache_folder / "sources" / f"{cache.name_for(url, name)}-{name.rpartition('/')[2]}"
    is_index = name.startswith("PACKAGES")
    is_due = not file.is_file() or (is_index and cache.age(file) > _SECONDS_TO_TRUST_AN_INDEX)
    if is_due and (address.given, name) not in _refusals:
        access = address.access()
        request = urllib.request.Request(f"{access.url_with_token}/src/contrib/{name}")
        for header, value in access.headers.items():
            request.add_unredirected_header(header, value)
        try:
            with urllib.request.urlopen(request, timeout=_SECONDS_TO_WAIT) as response:
                content = response.read()
        except (OSError, ValueError, http.client.HTTPException) as error:
            is_absent = isinstance(error, urllib.error.HTTPError) and error.code == http.HTTPStatus.NOT_FOUND
            _refusals[address.given, name] = None if is_absent else access.scrub(str(error))
        else:
            with cache.locked(file):
                cache.write(file, content)
    if file.is_file():
        return file
    if refusal := _refusals[address.given, name]:
        raise Unreachable(refusal)
    return None
