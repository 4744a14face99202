"""A call's packages: those that the settings and its code name, and any that R asks for as it runs."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from rtwin.bridge.installation import descriptions, git_sources, lock, missing
from rtwin.bridge.installation.library import Library
from rtwin.bridge.installation.sources import BuildFailed
from rtwin.errors import RPackageMissing, RtwinError
from rtwin.message import Message, Words
from rtwin.rcode import source
from rtwin.settings import Settings
from rtwin.settings.rules import PACKAGE

COMPILERS = "C++"  # what make.sh asks for; no package can have this name
# The first release installed these with R. Whoever looks for one, even another package, still finds it.
ONCE_BUNDLED = (
    *("arules", "e1071", "FNN", "glmnet", "infotheo", "kernlab"),
    *("party", "partykit", "pROC", "randomForest", "vegan", "yardstick"),
)

# The libraries that come from the channel alone, and so cannot change. To work one out again would take
# longer than a small call.
_settled: dict[tuple[Settings, frozenset[str]], Library] = {}
_MOST_SETTLED = 64


class Supply:
    """`folders` are where the files that the code sources are looked for."""

    def __init__(self, settings: Settings, code: str = "", folders: Sequence[Path] = ()) -> None:
        self.named = source.packages_needed(code, folders, settings) | source.looked_for(code, ONCE_BUNDLED)
        self.library = _library(settings, self.named - set(settings.r_skip))
        self.runtime = self.library.runtime
        self._substitutes = {one: git_sources.substitute(one, self.library) for one in source.from_git(code)}
        unavailable = {*settings.r_skip, *self.library.lacking}
        self.preload = tuple(name for name in source.packages_named(code) if name not in unavailable)

    @property
    def mismatches(self) -> tuple[Message, ...]:
        """Where R and its packages are not what r-lock says."""
        settings = self.library.settings
        locked = lock.of(settings)
        return _mismatches(locked, settings, tuple(self.library.solved_with_r)) if locked else ()

    @property
    def notes(self) -> tuple[Message, ...]:
        """The warnings that go with each call."""
        notes = list(filter(None, self._substitutes.values()))
        if self.mismatches:
            notes.append(Message("r-lock is not matched exactly. {}.", Words("; ").join(self.mismatches)))
        return tuple(notes)

    def variables(self, call_folder: Path) -> dict[str, str]:
        """The environment variables that R/packages.R reads."""
        return {
            "RTWIN_CALL": str(call_folder) if self.library.can_add else "",
            "RTWIN_SKIP": " ".join(self.library.settings.r_skip),
            "RTWIN_BUNDLED": " ".join(ONCE_BUNDLED),
        }

    def answer(self, asked: Sequence[str]) -> dict[str, str]:
        """Add what R has asked for. Returns the variables under which it will find that."""
        if COMPILERS in asked:
            return self.library.variables(compiling=True)  # On macOS, these name the SDK.
        self._substitutes |= {one: git_sources.substitute(one, self.library) for one in asked if "/" in one}
        self.library.add(filter(source.is_package_name, asked))
        return self.library.variables()


def ensure(settings: Settings, *packages: str) -> None:
    """Install these R packages now. Raises RPackageMissing, which names all that are not available."""
    library = _library(settings, packages)
    library.add(packages)
    if absent := [package for package in packages if not library.find(package)]:
        raise RPackageMissing(missing.advice(absent, library))


def advice(package: str, settings: Settings, code: str = "", folders: Sequence[Path] = ()) -> Message:
    """What to do about the package that stopped the code, and all others that it would go on to miss."""
    supply = Supply(settings, code, folders)
    others = (supply.named | source.listed_with(package, code)) - {package, *settings.r_skip}
    wanted = {package, *others} - set(settings.r_skip)
    library = _library(settings, wanted)
    library.add(wanted)
    return missing.after_failure(
        package, [name for name in sorted(others) if not library.find(name)], library
    )


def _library(settings: Settings, packages: Collection[str]) -> Library:
    """With all of r-packages, and those of `packages` that are available."""
    key = settings, frozenset(packages)
    if key in _settled and all(
        folder.is_dir() for folder in (_settled[key].runtime.home, *_settled[key].folders)
    ):
        return _settled[key].copy()
    library = _filled(settings, packages)
    has_own = library.in_house or library.built or settings.r_libs or settings.r_lock
    if library.managed and not has_own and not library.lacking:
        if len(_settled) >= _MOST_SETTLED:
            _settled.clear()
        _settled[key] = library.copy()
    return library


def _filled(settings: Settings, packages: Collection[str]) -> Library:
    library = Library(settings)
    try:
        _fill(library, packages)
    except (BuildFailed, RPackageMissing):
        if not library.clashing:
            raise
    if library.clashing:
        library = Library(settings, sorted(library.clashing))
        _fill(library, packages)
    return library


def _fill(library: Library, packages: Collection[str]) -> None:
    entries = filter(None, map(PACKAGE.fullmatch, library.settings.r_packages))
    pins = {entry[1]: entry[2] or "" for entry in entries if entry[1] not in library.settings.r_skip}
    for name, pin in pins.items():
        if pin and not _meets(library, name, pin) and (found := library.repositories.find(name, pin)):
            library.add_source(found)
    library.add([*library.in_house, *pins, *(packages if library.can_add else ())])
    if absent := [name for name in pins if not library.find(name)]:
        raise RPackageMissing(Message("{}\nCheck the names in r-packages.", missing.advice(absent, library)))
    if unmet := {name: pin for name, pin in pins.items() if not _meets(library, name, pin)}:
        raise RtwinError(missing.unmet_pins(unmet, library))


def _meets(library: Library, package: str, pin: str) -> bool:
    version = library.version(package)
    return version is not None and descriptions.satisfies(version, pin)


@lru_cache(maxsize=8)
def _mismatches(locked: lock.Lock, settings: Settings, solved_with_r: tuple[str, ...]) -> tuple[Message, ...]:
    library = Library(settings, solved_with_r)
    _fill(library, ())

    def version(package: str) -> str | None:
        """What r-repos has is built only once code asks for it."""
        if installed := library.version(package):
            return installed
        released = library.released_source(package)
        return released.version if released else None

    return locked.mismatches(library.runtime.version, {name: version(name) for name in locked.versions})
