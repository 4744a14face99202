"""R packages as source, in a folder or a tarball, and building them into the cache."""

import hashlib
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rtwin.bridge.installation import descriptions
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.settings import Settings
from rtwin.settings.rules import PACKAGE

# What tools leave in a package's folder. A stale object file would even be linked in place of its source.
_BY_PRODUCT = re.compile(r"src/.*\.(o|so|dll|gcda|gcno)|.*/(\.DS_Store|\.Rhistory|\.git|__pycache__)")
# What an installed package is made from. The rest of the folder may be a whole project, recordings and all.
_PART = re.compile(
    r"DESCRIPTION|NAMESPACE|LICEN[CS]E|R|src|data|inst|exec|man|tools|po|build|java|(configure|cleanup).*"
)
_LINES_OF_LOG = 20


class BuildFailed(RtwinError):
    """R could not install a package from its source."""


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    version: str
    dependencies: tuple[str, ...]
    digest: str
    compiles: bool


def in_house(settings: Settings) -> dict[str, Source]:
    """The packages that r-packages gives by their paths, by name."""
    found = [read(settings.locate(entry)) for entry in settings.r_packages if not PACKAGE.fullmatch(entry)]
    return {source.name: source for source in found}


def read(path: Path) -> Source:
    try:
        files = list(_files(path)) if path.is_dir() else [path]
        stamps = tuple(
            (file, (status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns) for file in files
        )
        return _read(path, stamps)
    except (OSError, EOFError, tarfile.TarError, KeyError) as error:
        problem = "it has no DESCRIPTION that names it" if isinstance(error, KeyError) else str(error)
        raise RtwinError(
            Message(
                "{} is not the source of an R package: {}. "
                "A path in r-packages names a folder with DESCRIPTION, or a tarball from `R CMD build`.",
                Name(path),
                Words(problem),
            )
        ) from None


def _files(package: Path) -> Iterator[Path]:
    def within(path: Path) -> Iterator[Path]:
        if path.is_file():
            yield path
        elif path.is_dir():
            for child in sorted(path.iterdir()):
                if not _BY_PRODUCT.fullmatch(child.relative_to(package).as_posix()):
                    yield from within(child)

    for part in sorted(package.iterdir()):
        if _PART.fullmatch(part.name):
            yield from within(part)


@lru_cache(maxsize=256)
def _read(path: Path, stamps: tuple[tuple[Path, int, int, int], ...]) -> Source:
    """Read again only when a file's size or time has changed."""
    contents = _in_folder(path) if path.is_dir() else _in_tarball(path)
    digests, description = {}, b""
    for name, content in contents:
        # A checkout's line ends do not change the package.
        digests[name] = hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
        description = content if name == "DESCRIPTION" else description
    described = descriptions.fields(description)
    return Source(
        path,
        name=described["Package"],
        version=described["Version"],
        dependencies=descriptions.dependencies(described),
        digest=hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest(),
        compiles=any(name.startswith("src/") for name in digests),
    )


def _in_folder(path: Path) -> Iterator[tuple[str, bytes]]:
    return ((file.relative_to(path).as_posix(), file.read_bytes()) for file in _files(path))


def _in_tarball(path: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name.removeprefix("./").partition("/")[2], stream.read()


def build(source: Source, library: Path, r_program: str, environment: Mapping[str, str]) -> None:
    """Install it in `library`. R compiles in the folder that it is given, so it is given a copy."""
    with tempfile.TemporaryDirectory(dir=library, prefix=".building-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, source.name if source.path.is_dir() else f"{source.name}.tar.gz")
        for file in _files(source.path) if source.path.is_dir() else [source.path]:
            target = copy / file.relative_to(source.path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)
        done = subprocess.run(
            [r_program, "CMD", "INSTALL", "--no-docs", "--no-multiarch", f"--library={library}", copy.name],
            cwd=scratch,
            env={**environment, "TMPDIR": scratch, "R_MAKEVARS_USER": os.devnull},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    if done.returncode:
        said = done.stdout.decode(errors="replace").replace(str(copy), source.name).splitlines()
        lines = "".join(f"\n    {line}" for line in said[-_LINES_OF_LOG:])
        raise BuildFailed(
            Message(
                "R could not build {} {} from its source:{}", Name(source.name), Words(source.version), lines
            )
        )
