"""Which R runs, on which engine, and the environment that makes its answers the same on any machine."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from rtwin.bridge.installation import cache, descriptions, managed
from rtwin.bridge.installation.managed import ManagedR
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.settings import Settings

Variables = tuple[tuple[str, str], ...]

_PROCESSES = Path(__file__).parents[1] / "processes"
_AFFECTS_R = re.compile(
    r"(_?R|RPY2|LC|OMP|OPENBLAS|MKL)_.*|LANG|LANGUAGE|TZ|TMPDIR|TMP|TEMP|RTWIN_(CALL|CHANNEL|DEFAULT_REPOS)"
)
_OWN_LIBRARIES = ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@dataclass(frozen=True)
class Runtime:
    """All that is fixed when a worker starts. Calls with equal runtimes share workers."""

    home: Path
    commands: tuple[tuple[str, ...], ...]  # each starts a worker; the first that does is used
    pinned: Variables
    programs: tuple[Path, ...] = ()  # folders for the end of PATH

    @property
    def version(self) -> str:
        return descriptions.installed_version(self.home / "library" / "base")

    def path(self, *last: Path) -> str:
        """PATH: this R, then the user's programs. So system("python") is not the engine's Python."""
        # Windows looks for libraries on PATH, and must find this R's own.
        first = [self.home / "bin", *((*self.programs, *last) if sys.platform == "win32" else ())]
        users = [os.environ.get("PATH", os.defpath), Path(sys.executable).parent]
        return os.pathsep.join(map(str, [*first, *users, *self.programs, *last]))

    @property
    def font_caches(self) -> list[Path]:
        """Where fontconfig keeps its index. If these were read-only, every figure would wait for one."""
        users = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
        return [self.home.parent.parent / "var" / "cache" / "fontconfig", users / "fontconfig"]

    def environment(self) -> dict[str, str]:
        return inherited() | dict(self.pinned) | {"PATH": self.path()}


def ensure_r(settings: Settings) -> None:
    """Install the managed R, or find the user's. Replay needs neither, and "auto" may not."""
    if settings.mode not in ("replay", "auto"):
        locate(settings)


def inherited() -> dict[str, str]:
    """The user's environment, without the variables that would change how R behaves."""
    return {name: os.environ[name] for name in os.environ if not _affects_r(name)}


@lru_cache(maxsize=1024)
def _affects_r(name: str) -> bool:
    return bool(_AFFECTS_R.fullmatch(name))


def program(home: Path, name: str) -> str:
    return str(home / "bin" / (f"{name}.exe" if sys.platform == "win32" else name))


def locate(settings: Settings) -> Runtime:
    return of_managed(managed.choose(settings), settings) if settings.r == "managed" else _of_own(settings)


def of_managed(r: ManagedR, settings: Settings) -> Runtime:
    if not cache.is_complete(r.prefix):
        r.install()
    return _of_installed(r, _conditions(settings), settings.fork)


@lru_cache(maxsize=16)
def _of_installed(r: ManagedR, conditions: Variables, fork: bool) -> Runtime:
    installed = r.install()
    pinned = {
        **installed.variables,
        # The user's libraries were built for another R.
        **{"R_LIBS": "", "R_LIBS_USER": "NULL", "R_LIBS_SITE": "NULL"},
        **{"R_ZIPCMD": "zip", "R_UNZIPCMD": "unzip" if "unzip" in installed.records else "internal"},
        "FONTCONFIG_PATH": str(r.prefix / "etc" / "fonts"),  # A layer's own fontconfig would find no fonts.
    }
    python = [str(r.prefix / "bin" / "python"), "-I"] if "rpy2" in installed.records else []
    return _runtime(
        installed.library.parent, (*conditions, *pinned.items()), fork, python, tuple(installed.programs)
    )


def _of_own(settings: Settings) -> Runtime:
    pinned = {"R_LIBS": ""} | {name: os.environ[name] for name in _OWN_LIBRARIES if name in os.environ}
    pinned["RPY2_CFFI_MODE"] = "ABI"  # The compiled mode fits only the R that it was built with.
    python = [sys.executable, "-P"] if find_spec("rpy2") else []
    runtime = _runtime(
        _own_home(settings), (*_conditions(settings), *pinned.items()), settings.fork, python, ()
    )
    if settings.r_version and not descriptions.satisfies(runtime.version, f"={settings.r_version}"):
        raise RtwinError(
            Message(
                'r-version is {}, and the R in {} is {}. Use r = "managed", or give the home of that R.',
                Words(settings.r_version),
                Name(runtime.home),
                Words(runtime.version),
            )
        )
    return runtime


def _runtime(
    home: Path, pinned: Variables, fork: bool, python: list[str], programs: tuple[Path, ...]
) -> Runtime:
    """`python` is one that has rpy2, if any does."""
    server = str(_PROCESSES / "server.py")
    forking = (program(home, "R"), "CMD", *python, server, "forking")
    rscript = (sys.executable, "-I", "-S", server, "rscript", program(home, "Rscript"))
    commands = (forking, rscript) if python and fork and sys.platform == "linux" else (rscript,)
    return Runtime(home, commands, (*pinned, ("R_HOME", str(home))), programs)


def _conditions(settings: Settings) -> Variables:
    conditions = {
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "LANGUAGE": "en",
        "R_ICU_LOCALE": settings.collation,
        "TZ": settings.time_zone,
        "R_PROFILE": os.devnull,
        "R_PROFILE_USER": os.devnull,
        "R_ENVIRON_USER": os.devnull,
        # Room enough that few calls collect garbage, which in a fork copies every page that it visits.
        "R_NSIZE": "3M",
        "R_VSIZE": "128M",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # With larger pages a fork has fewer to map.
        "CLI_NO_THREAD": "1",  # The package cli, and so all the tidyverse, would start a thread.
        **dict.fromkeys(_THREAD_COUNTS, str(settings.threads)),
    }
    if sys.platform == "win32":  # R ignores LANG there, and would name months in the user's language.
        conditions |= {"LC_TIME": "C", "LC_MONETARY": "C"}
    return tuple(conditions.items())


def _own_home(settings: Settings) -> Path:
    if settings.r != "system":
        home = settings.root / Path(settings.r).expanduser()
    elif os.environ.get("R_HOME"):
        home = Path(os.environ["R_HOME"])
    elif found := shutil.which("R"):
        home = _home_of(found)
    else:
        raise RtwinError(
            Message('r = "system", but no R is on PATH. Give the path of an R home, or r = "managed".')
        )
    if not (home / "library" / "base").is_dir():
        raise RtwinError(
            Message(
                '{} is not an R home. Set r to "managed", "system", or the folder that `R RHOME` prints.',
                Name(home),
            )
        )
    return home


@lru_cache
def _home_of(r_program: str) -> Path:
    return Path(os.fsdecode(subprocess.run([r_program, "RHOME"], capture_output=True).stdout.strip()))


@lru_cache
def own_libraries(runtime: Runtime) -> tuple[Path, ...]:
    """Where the user's R looks for packages. Only R can tell."""
    command = [program(runtime.home, "Rscript"), "-e", "writeLines(.libPaths())"]
    done = subprocess.run(command, env=runtime.environment(), stdin=subprocess.DEVNULL, capture_output=True)
    return tuple(Path(os.fsdecode(line)) for line in done.stdout.splitlines())
