"""The packages that one call sees: those of its R, and those added for it from the channel or source."""

import copy
import os
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from rtwin.bridge.installation import cache, descriptions, lock, managed, runtime, sources
from rtwin.bridge.installation.installer import announce
from rtwin.bridge.installation.managed import Layer
from rtwin.bridge.installation.sources import BuildFailed, Source
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words, message_of
from rtwin.settings import Settings

if TYPE_CHECKING:
    from rtwin.bridge.installation.repositories import Repositories

# An earlier build of one of the user's own packages may still be in use by a call or another checkout.
_SECONDS_TO_KEEP_A_BUILD = 86_400
_failed_builds: dict[Path, str] = {}  # A suite must not wait for one to fail once for each test.


class Library:
    def __init__(self, settings: Settings, solved_with_r: Sequence[str] = ()) -> None:
        self.settings = settings
        self.solved_with_r = solved_with_r
        self.managed = managed.choose(settings, solved_with_r) if settings.r == "managed" else None
        self.runtime = (
            runtime.of_managed(self.managed, settings) if self.managed else runtime.locate(settings)
        )
        self.in_house = sources.in_house(settings)
        self.built: dict[str, Path] = {}
        self.layers: list[Layer] = []
        self.lacking: dict[str, str] = {}  # packages that are not available, each with the reason, if known
        self.clashing: set[str] = set()  # those that the channel has, but not for this build of R
        self._building: tuple[str, ...] = ()
        self._r_libs = [_folder(settings.root / folder) for folder in settings.r_libs]

    def copy(self) -> "Library":
        """One to which packages can be added without changing this one."""
        other = copy.copy(self)
        other.built, other.layers = dict(self.built), list(self.layers)
        other.lacking, other.clashing = dict(self.lacking), set(self.clashing)
        return other

    @cached_property
    def repositories(self) -> "Repositories":
        from rtwin.bridge.installation.repositories import Repositories

        return Repositories(self.settings, self.runtime.home)

    @property
    def can_add(self) -> bool:
        return bool(self.managed or self.settings.r_repos)

    @property
    def folders(self) -> list[Path]:
        """The libraries to search ahead of R's own."""
        return [*self.built.values(), *self._r_libs, *(layer.library for layer in self.layers)]

    def variables(self, compiling: bool = False) -> dict[str, str]:
        """The environment variables under which R, and any R that it starts, finds these packages."""
        layers = [*self.layers, *([self.managed.compilers()] if compiling and self.managed else [])]
        programs = [folder for layer in layers for folder in layer.programs]
        if self.managed:  # named before it exists, for a configure script that has had make ask for it
            programs.append(self.managed.compilers_prefix / "bin")
        libraries = [*map(str, self.folders), dict(self.runtime.pinned).get("R_LIBS")]
        found = {name: value for layer in layers for name, value in layer.variables.items()}
        return found | {
            "PATH": self.runtime.path(*programs),
            "R_LIBS": os.pathsep.join(filter(None, libraries)),
        }

    def find(self, package: str) -> Path | None:
        """Where R would find the package. Letter case does not count, as it does not for conda."""
        own = [self.runtime.home / "library"] if self.managed else runtime.own_libraries(self.runtime)
        for folder in (*self.folders, *own):
            if folder.is_dir() and (name := _names(folder, folder.stat().st_mtime_ns).get(package.lower())):
                return folder / name
        return None

    def version(self, package: str) -> str | None:
        found = self.find(package)
        return descriptions.installed_version(found) if found else None

    def add(self, packages: Iterable[str]) -> None:
        """Install those that are not there. Any that is not available is noted in `lacking`."""
        packages = sorted(set(packages) - self.lacking.keys())
        for package in packages:
            if package in self.in_house:
                self.add_source(self.in_house[package])
        absent = [package for package in packages if not self.find(package)]
        if absent and self.managed:
            layers, unsolved = self.managed.layers(absent, self.layers)
            self.layers += layers
            self.clashing |= {package for package, solution in unsolved.items() if solution.clashes}
            absent = list(unsolved)
        for package in absent:
            self._add_from_repositories(package)

    def released_source(self, package: str) -> Source | None:
        """The package in r-repos: at the lock's version if there is one, or else as it is now."""
        locked = lock.of(self.settings)
        version = locked.versions.get(package) if locked else None
        exact = self.repositories.find(package, f"=={version}") if version else None
        return exact or self.repositories.find(package)

    def _add_from_repositories(self, package: str) -> None:
        if package in self.clashing and not self.solved_with_r:
            self.lacking[package] = ""  # Another build of R may take it, and that costs less than compiling.
        elif source := self.released_source(package):
            try:
                self.add_source(source)
            except BuildFailed as error:
                self.lacking[package] = message_of(error)
        elif reason := self.repositories.needs_other_r.get(package):
            template = "{}. Set r-version, or pin an earlier version in r-packages."
            self.lacking[package] = Message(template, Words(reason))
        else:
            self.lacking[package] = ""

    def add_source(self, source: Source) -> None:
        """Build it, unless this very source has been built for this R and these dependencies."""
        if source.name in self.built:
            return
        if source.name in self._building:
            circle = Words(" needs ").join(map(Name, [*self._building, source.name]))
            raise BuildFailed(Message("R packages need each other: {}.", circle))
        # It is built beside its own dependencies alone, whatever else this call has asked for.
        beside = Library(self.settings, self.solved_with_r)
        beside._building = (*self._building, source.name)
        beside.add(source.dependencies)
        self.clashing |= beside.clashing
        if beside.lacking:
            absent = Words(", ").join(map(Name, beside.lacking))
            first = Message("{} needs {}, which is not available.", Name(source.name), absent)
            raise BuildFailed(Words("\n").join([first, *filter(None, beside.lacking.values())]))
        self.built[source.name] = beside._build(source)
        self.add(source.dependencies)

    def _build(self, source: Source) -> Path:
        beside = [
            self.runtime.home,
            self.runtime.version,
            *self.folders,
            *map(self.version, source.dependencies),
        ]
        prefix = f"{cache.name_for(source.name)}-"
        name = prefix + cache.name_for(source.digest, beside)
        folder = self.settings.cache_folder / "built" / name

        def make() -> None:
            environment = self.runtime.environment() | self.variables(compiling=source.compiles)
            announce(f"building the R package {source.name} {source.version} into {folder}")
            sources.build(source, folder, runtime.program(self.runtime.home, "R"), environment)
            if source.name in self.in_house:  # Each edit of its source makes another build.
                cache.remove_unused(folder.parent.glob(f"{prefix}*"), _SECONDS_TO_KEEP_A_BUILD)

        if folder in _failed_builds:
            raise BuildFailed(_failed_builds[folder])
        try:
            cache.made_once(folder, make)
        except BuildFailed as error:
            _failed_builds[folder] = message_of(error)
            raise
        cache.mark_used(folder)
        return folder


def _folder(folder: Path) -> Path:
    if not folder.is_dir():
        raise RtwinError(Message("The setting r-libs names {}, which is not a folder.", Name(folder)))
    return folder


@lru_cache(maxsize=256)
def _names(library: Path, changed: int) -> dict[str, str]:
    return {file.parent.name.lower(): file.parent.name for file in library.glob("*/DESCRIPTION")}
