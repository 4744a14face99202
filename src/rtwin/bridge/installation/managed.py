"""The managed R: a small environment with R itself, and beside it a layer for each package that code names.

A layer holds a package and all that it needs and the environment lacks. Its content depends on the settings
and the package's name alone, and a call sees only the layers that it names. So nothing that was installed
earlier, or is being installed now, can change an answer.
"""

import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from rtwin.bridge.installation import activation, cache, lock
from rtwin.bridge.installation.installer import Channel, Problem, Record, Solution, announce, needed
from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.settings import Settings
from rtwin.settings.rules import PACKAGE, R_VERSION

DEFAULT_VERSION = "4.5"
_UP_TO_DEFAULT = "r-base >=3.6,<4.6"
# These are two thirds of R's size, and are installed only when something is compiled.
_COMPILER = re.compile(r"(gcc|gxx|gfortran|clang|clangxx|binutils|sysroot)(_.*)?|m2-(base|make)")
# To build a package R needs make and a shell, which Windows lacks.
_TOOLS = ("m2-base", "m2-make") if sys.platform == "win32" else ("zip", "unzip")
_ENGINE = ("rpy2 >=3.4",) if sys.platform == "linux" else ()
# lme4 needs the very Matrix that it was built with, and much else needs lme4. So R comes with that Matrix.
_FORESEEN = ("r-lme4",)


@dataclass(frozen=True)
class Layer:
    """R packages in a folder of the cache, and what they need of the environment."""

    library: Path
    programs: Sequence[Path] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    records: Mapping[str, Record] = field(default_factory=dict)


def conda_name(package: str) -> str:
    return f"r-{package.lower()}"


def _conda_version(version: str) -> str:
    """conda writes 1.6-5 as 1.6_5."""
    return version.replace("-", "_").replace(" ", "")


def _compilers(records: Iterable[str]) -> set[str]:
    return set(filter(_COMPILER.fullmatch, records))


def _agree(record_sets: Iterable[Mapping[str, Record]]) -> bool:
    """Whether no two of them hold different builds of one package."""
    builds = {(name, record["url"]) for records in record_sets for name, record in records.items()}
    return len(builds) == len(dict(builds))


@dataclass(frozen=True, eq=False)
class ManagedR:
    channel: Channel
    solution: Solution

    @cached_property
    def records(self) -> dict[str, Record]:
        return needed(self.solution.records, self.solution.specs, _compilers(self.solution.records))

    @cached_property
    def _with_compilers(self) -> dict[str, Record]:
        return needed(self.solution.records, self.solution.specs, ())

    @property
    def version(self) -> str:
        return self.solution.records["r-base"]["version"]

    @cached_property
    def prefix(self) -> Path:
        return self.channel.folder_for("envs", self.records.values())

    @cached_property
    def compilers_prefix(self) -> Path:
        return self.channel.folder_for("compilers", self._with_compilers.values())

    def install(self) -> Layer:
        """R, installed first if need be."""
        return self._installed(f"R {self.version}", self.records, self.prefix)

    def compilers(self) -> Layer:
        """All that R was solved with, in a folder of its own, since R's may be in use."""
        return self._installed("R's compilers", self._with_compilers, self.compilers_prefix)

    def layers(
        self, packages: Sequence[str], in_use: Sequence[Layer]
    ) -> tuple[list[Layer], dict[str, Solution]]:
        """Layers with these packages that fit beside those in use, and why any package has none."""
        alone = dict(zip(packages, self._solve([[package] for package in packages], ()), strict=True))
        lacking = {package: solution for package, solution in alone.items() if not solution.records}
        wanted = {name: self._beyond_r(solution) for name, solution in alone.items() if solution.records}
        if not _agree([*wanted.values(), *(layer.records for layer in in_use)]):
            [together] = self._solve([list(wanted)], in_use)
            if not together.records:
                return [], lacking | dict.fromkeys(wanted, together)
            wanted = {", ".join(wanted): self._beyond_r(together)}
        layers: list[Layer] = []
        for title, records in sorted(wanted.items(), key=lambda entry: (-len(entry[1]), entry[0])):
            if records.keys() - {name for layer in (*in_use, *layers) for name in layer.records}:
                folder = self.channel.folder_for("libraries", records.values())
                layers.append(self._installed(f"the R package {title}", records, folder))
        return layers, lacking

    def _solve(self, groups: Iterable[Sequence[str]], in_use: Sequence[Layer]) -> list[Solution]:
        held = {name: record for layer in in_use for name, record in layer.records.items()} | self.records
        specs = [(f"r-base {_minor(self.version)}.*", *map(conda_name, group)) for group in groups]
        return self.channel.solve(*(Problem(required, held=tuple(held.values())) for required in specs))

    def _beyond_r(self, solution: Solution) -> dict[str, Record]:
        """Libraries of compiled code are linked again, since a package looks for them beside itself."""
        with_r = {name for name in self.records if name.startswith("r-")}
        return needed(solution.records, solution.specs, with_r | _compilers(solution.records))

    def _installed(self, title: str, records: Mapping[str, Record], prefix: Path) -> Layer:
        def make() -> dict[str, str]:
            announce(f"installing {title} from {self.channel.address} into {prefix}")
            self.channel.link(records.values(), prefix)
            variables = activation.variables(prefix)
            if prefix == self.prefix and sys.platform != "win32":
                variables["MAKE"] = str(shutil.copyfile(Path(__file__).with_name("make.sh"), prefix / "make"))
                (prefix / "make").chmod(0o755)
            return variables

        variables = cache.made_once(prefix, make)
        return Layer(prefix / "lib" / "R" / "library", activation.program_folders(prefix), variables, records)


def choose(settings: Settings, packages: Sequence[str] = ()) -> ManagedR:
    """The R of these settings. `packages` are solved with it, since they do not fit the usual build."""
    channel = Channel.of(settings)
    entries = filter(None, map(PACKAGE.fullmatch, settings.r_packages))
    pins = sorted(conda_name(entry[1]) + _conda_version(entry[2]) for entry in entries if entry[2])
    locked = lock.of(settings)
    if locked and not settings.r_version:
        version, exact = _minor(locked.r_version), [f"r-base =={locked.r_version}"]
        if not re.fullmatch(R_VERSION, version):
            raise RtwinError(
                Message(
                    'r-lock is for R {}, and rtwin needs 3.6 or later. Add r-version = "3.6".', Words(version)
                )
            )
    else:
        version, exact = settings.r_version or _default_version(settings, channel), []
    versions = sorted(locked.versions.items()) if locked else []
    # To have a package at all counts for more than to have any other at its exact version, or R.
    names = map(conda_name, [*packages, *dict(versions)])
    problem = Problem(
        required=(f"r-base {version}.*",),
        preferred=(*pins, *names, "r-recommended", *exact),
        near=tuple((conda_name(name), _conda_version(number)) for name, number in versions),
        optional=(*_TOOLS, *_ENGINE),
        foreseen=_FORESEEN,
    )
    return _solved(channel, problem)


def _default_version(settings: Settings, channel: Channel) -> str:
    """With an r-date, the newest R for which packages had been built by then."""
    if not settings.r_date:
        return DEFAULT_VERSION
    return _minor(_solved(channel, Problem(("r-recommended", _UP_TO_DEFAULT))).version)


def _minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


@lru_cache(maxsize=16)
def _solved(channel: Channel, problem: Problem) -> ManagedR:
    [solution] = channel.solve(problem)
    if not solution.records:
        raise RtwinError(
            Message(
                "{} had no such R for this machine on {}: {}\n"
                'Change r-version or r-date, or use your own R with r = "system".',
                *map(Words, (channel.address, channel.date, solution.reason)),
            )
        )
    return ManagedR(channel, solution)
