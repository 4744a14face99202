"""Settings: `[tool.rtwin]` of pyproject.toml, then the environment, then the command line."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.settings import rules
from rtwin.settings.addresses import Address
from rtwin.settings.rules import MODES as MODES

__tracebackhide__ = True  # pytest would print the arguments, and a mirror's address may hold a password.

_FROM_ENVIRONMENT = ("r", "mode", "cache", "channel", "fork")


def _setting(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Settings:
    """docs/settings.py makes the manual's table from these fields."""

    root: Path
    mode: str = _setting("live", 'Whether R runs: "live", "record", "replay" or "auto".')
    confidential: bool = _setting(False, "Keep values out of the terminal and the report.")
    recordings: Path = _setting(Path("fixtures/recordings"), "The folder of recordings.")
    r: str = _setting("managed", '"managed", "system", or the path of an R home.')
    r_version: str | None = _setting(None, "R's version, from 3.6 on. By default the lock's, or else 4.5.")
    r_date: str | None = _setting(None, "Take R and its packages as of this day. Each release has a default.")
    r_lock: Path | None = _setting(None, "An renv.lock, from which R and its packages are taken.")
    r_packages: tuple[str, ...] = _setting((), 'Pins and source packages, as "lme4>=1.1" or "./premium".')
    r_repos: tuple[str, ...] | None = _setting(None, "Repositories for what the channel lacks, if not CRAN.")
    r_skip: tuple[str, ...] = _setting((), "Packages whose loading and installing is skipped.")
    r_libs: tuple[Path, ...] = _setting((), "Library folders to search first.")
    channel: str = _setting("conda-forge", "The conda channel of the managed R, or the address of a mirror.")
    cache: Path | None = _setting(None, "Where R is installed, if not in the user's cache folder.")
    paths: tuple[tuple[str, Path], ...] = _setting((), 'Paths to redirect, as {"C:/old/project" = "."}.')
    writable: tuple[Path, ...] = _setting((), "Real folders that a script may write to.")
    explain: bool = _setting(False, "After a difference, rerun R with small changes to find its cause.")
    explain_seconds: float = _setting(60, "The time that those reruns may take for one difference.")
    vary_runs: int = _setting(40, "How many runs `--vary` may start on edited input files.")
    vary_seconds: float = _setting(600, "The time after which it starts no more of them.")
    vary_calls: int = _setting(1000, "How many calls `--vary` makes of each function of a package.")
    vary_seed: int = _setting(1, "The seed of `--vary`. Another one tries other inputs.")
    vary_skip: tuple[str, ...] = _setting((), 'Columns and arguments not to vary, and "NA" for no NAs.')
    fork: bool = _setting(True, "If false, each call runs under Rscript, as it does outside Linux.")
    echo: bool = _setting(False, "Print the last 1 MB that R printed, unless the run is confidential.")
    collation: str = _setting("en_US", 'The locale that sorts text. "C" sorts by code point, as Python does.')
    encoding: str = _setting("UTF-8", "The encoding of scripts, and R's default for text files.")
    time_zone: str = _setting("UTC", "R's time zone.")
    threads: int = _setting(1, "Threads for BLAS and OpenMP. Their number changes trailing digits.")
    timeout: float = _setting(600, "Seconds for one call or command. Installing does not count.")
    max_value_mb: float = _setting(4000, "The size of a call's inputs, and of its results.")
    max_copy_mb: float = _setting(2000, "The size of a folder that is copied for a script.")
    max_copy_files: int = _setting(50_000, "The number of files and folders in that copy.")
    pairs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)  # each one's table
    # Not a setting: `r` and `channel` as the project's file gives them, whatever this machine has instead.
    stated: tuple[tuple[str, str], ...] = ()

    def relative(self, path: Path) -> str:
        """A path as it reads from any clone of the project."""
        try:
            return Path(os.path.relpath(path, self.root)).as_posix()
        except ValueError:  # On Windows, no relative path leads to another drive.
            return path.as_posix()

    def shown(self, path: Path) -> str:
        """A path for a message: from the project's root if it is within the project, and else whole."""
        return self.relative(path) if path.is_relative_to(self.root) else path.as_posix()

    def locate(self, path: str | os.PathLike[str]) -> Path:
        """A path that the user gave, which starts at the project's root."""
        return Path(os.path.normpath(self.root / Path(path).expanduser()))

    def with_r_of(self, other: "Settings") -> "Settings":
        """These settings, with R from where `other` gets it: for the catalogue, run in a user's project."""
        return replace(
            self,
            r=other.r if other.r in ("managed", "system") else str(other.locate(other.r)),
            r_libs=tuple(map(other.locate, other.r_libs)),
            channel=other.channel_address,
            cache=other.cache and other.locate(other.cache),
            fork=other.fork,
        )

    @property
    def cache_folder(self) -> Path:
        from platformdirs import user_cache_path

        return self.root / self.cache if self.cache else user_cache_path("rtwin", appauthor=False)

    @property
    def channel_address(self) -> Address:
        address = Address(self.channel)
        return Address(self.locate(address).as_uri()) if address.startswith(".") else address

    def changed(self, where: str, values: Mapping[str, Any]) -> "Settings":
        """These settings with `values` checked and put in. `where` is their source, for the error."""
        return replace(self, **rules.checked(where, values))


_active: Settings | None = None


@lru_cache(maxsize=8)
def _table(content: bytes) -> Any:
    return tomllib.loads(content.decode("utf-8-sig")).get("tool", {}).get("rtwin", {})


def tables(root: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each pyproject.toml with settings, in `root` and the folders above it, nearest first."""
    for file in (folder / "pyproject.toml" for folder in (root, *root.parents)):
        try:
            content = file.read_bytes() if file.is_file() else b""
            table = dict(_table(content)) if file.parent == root or mentions_rtwin(content) else {}
        except (OSError, TypeError, ValueError) as error:
            raise RtwinError(
                Message("Cannot read the settings in {}: {}", Words(str(file)), Words(str(error)))
            ) from None
        if table:
            yield file, table


def mentions_rtwin(content: bytes) -> bool:
    """In UTF-16 too, which is not TOML. Such a file must be an error, as it may say `confidential`."""
    return b"rtwin" in content.replace(b"\0", b"")


def is_confidential(paths: Iterable[str | Path]) -> bool:
    """Whether any of these is in a confidential project, though the command was given outside it."""
    existing = (Path(path).resolve() for path in paths if os.path.exists(path))  # noqa: PTH110 (never raises)
    return any(table.get("confidential") for path in existing for _, table in tables(path / "_"))


def load(root: Path, **overrides: Any) -> Settings:
    """The settings of the project at `root`. An override of None is no override."""
    found = Settings(Path(root).absolute())
    for file, table in reversed(list(tables(found.root))):
        if file.parent != found.root:  # data stays confidential in whichever folder a command is given
            table = {key: value for key, value in table.items() if key == "confidential"}
        found = found.changed(f"[tool.rtwin] of {file}", table)
    stated = {"r": found.r, "channel": str(found.channel)}
    found = replace(
        found, stated=tuple(pair for pair in stated.items() if pair[1] != getattr(Settings, pair[0]))
    )
    for name in _FROM_ENVIRONMENT:
        variable = f"RTWIN_{name.upper()}"
        if text := os.environ.get(variable):
            found = found.changed(variable, {name: _from_environment(name, text)})
    return found.changed("Options", {name: value for name, value in overrides.items() if value is not None})


def _from_environment(name: str, text: str) -> object:
    if name == "cache":  # A path in the environment starts at the current folder, as in any shell command.
        return Path(text).expanduser().absolute()
    return {"true": True, "false": False}.get(text.lower(), text) if name == "fork" else text


def activate(settings: Settings | None) -> Settings | None:
    """Put `settings` in force for this process, and return those that were."""
    global _active
    before, _active = _active, settings
    return before


def current() -> Settings:
    """The settings in force: those activated, or else the current folder's."""
    return _active or load(Path.cwd())


@contextmanager
def held(**changes: Any) -> Iterator[None]:
    """Keep the settings in force for the block: they are read once, and outlast a change of folder.

    A change of None is no change.
    """
    given = {name: value for name, value in changes.items() if value is not None}
    if _active and not given:
        yield
        return
    before = activate(current().changed("Options", given))
    try:
        yield
    finally:
        activate(before)
