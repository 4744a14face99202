"""What in a project chooses R and its packages. A recording holds this, and is stale once it changes.

It needs no R. What belongs to the machine is left out, such as RTWIN_R and RTWIN_CHANNEL, since a recording
is made on one machine to be replayed on others.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from rtwin.bridge.installation import cache, descriptions, lock, sources
from rtwin.message import Message, Name, Words
from rtwin.settings import Settings
from rtwin.settings.addresses import Address

_INSTALLED, _VENDORED = "installed ", "vendored "
_DIFFERS_BY_BUILD = {"DESCRIPTION", "Meta", "help", "html", "INDEX", "MD5"}


def of(settings: Settings, loaded: Iterable[str] = ()) -> dict[str, str]:
    """Empty under the default settings. `loaded` are the packages that the call loaded or looked up."""
    in_house = {f"source {name}": source.digest for name, source in sources.in_house(settings).items()}
    kept = {
        kind + name: digest
        for kind, digest_of in ((_INSTALLED, _installed), (_VENDORED, _vendored))
        for name in sorted(loaded)
        if (digest := digest_of(name, settings))
    }
    return _of_settings(settings) | in_house | kept


def changes(stored: Mapping[str, str], settings: Settings) -> list[Message]:
    """What has changed since `of` gave `stored`, in phrases such as "the setting r-date has changed"."""
    packages = [key.split()[1] for key in stored if " " in key]
    now = of(settings, packages)
    # A clone need not hold a library or a repository that was never committed.
    folders = {_INSTALLED: map(settings.locate, settings.r_libs), _VENDORED: _own_repositories(settings)}
    absent = tuple(kind for kind, some in folders.items() if not all(map(Path.is_dir, some)))
    return [
        Message("the R package {} has changed", Name(key.split()[1]))
        if " " in key
        else Message("the setting {} has changed", Words(key))
        for key in sorted({*stored, *now})
        if stored.get(key) != now.get(key) and not key.startswith(absent)
    ]


def _of_settings(settings: Settings) -> dict[str, str]:
    locked = lock.of(settings)
    found = {
        **dict(settings.stated),
        "r-version": settings.r_version,
        "r-date": settings.r_date,
        "r-lock": locked and cache.name_for(locked.r_version, locked.versions, locked.unreleased),
        "r-packages": ", ".join(sorted(_portable(entry, settings) for entry in settings.r_packages)),
        "r-repos": ", ".join(_portable(Address(entry), settings) for entry in settings.r_repos or ()),
        "r-libs": ", ".join(settings.relative(settings.root / folder) for folder in settings.r_libs),
        "r-skip": ", ".join(sorted(settings.r_skip)),
    }
    return {name: value for name, value in found.items() if value}


def _portable(entry: str, settings: Settings) -> str:
    return settings.relative(Path(entry)) if Path(entry).is_absolute() else entry.replace(" ", "")


def _installed(package: str, settings: Settings) -> str | None:
    """A digest of the package's code and data, if r-libs holds it."""
    for library in settings.r_libs:
        folder = settings.root / library / package
        if (folder / "DESCRIPTION").is_file():
            parts = [part for part in folder.iterdir() if part.name not in _DIFFERS_BY_BUILD]
            paths = sorted(path for part in parts for path in (part, *part.rglob("*")))
            return cache.name_for(descriptions.installed_version(folder), _digests(paths))
    return None


def _own_repositories(settings: Settings) -> list[Path]:
    """Those of r-repos that are folders of the project."""
    folders = (settings.locate(entry) for entry in settings.r_repos or () if not re.search(r"://|\$", entry))
    return [folder for folder in folders if folder.is_relative_to(settings.root)]


def _vendored(package: str, settings: Settings) -> str | None:
    """A digest of the package's tarballs, if a repository in the project holds any."""
    files = [file for folder in _own_repositories(settings) for file in sorted(folder.rglob(f"{package}_*"))]
    return cache.name_for(_digests(files)) if files else None


def _digests(paths: Iterable[Path]) -> list[str]:
    return [_digest(one, one.stat().st_mtime_ns, one.stat().st_ctime_ns) for one in paths if one.is_file()]


@lru_cache(maxsize=8192)
def _digest(file: Path, modified: int, changed: int) -> str:
    """On Windows `changed` is the time of creation, so both times are needed."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
