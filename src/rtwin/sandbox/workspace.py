"""One side's scratch folder: its copy of the project, and the files that the script writes there."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.rcode.lexer import Language
from rtwin.sandbox import literals
from rtwin.sandbox.prepared import Copy
from rtwin.scripts.outputs import Written

Stamp = tuple[int, int, int]

# What tools keep for themselves. Any other hidden file or folder may hold a result.
_NO_OUTPUT = {"__pycache__", ".ipynb_checkpoints", ".Rhistory", ".Rproj.user", ".DS_Store", ".git"}
_CLIMBS = re.compile(r"""["'/\\]\.\.["'/\\]|\.parents?\b|dirname""")


def climbs(code: str) -> bool:
    """Whether the code may name a folder above its own."""
    return bool(_CLIMBS.search(code))


class Workspace:
    """`tree` stands for the whole disk, and each copy lies at its real path within it.

    So a write to ../../out lands in the tree too, and is seen.
    """

    def __init__(self, folder: Path, roots: Iterable[Path], code: str, language: Language) -> None:
        self.folder, self.tree, self.record = folder, folder / "tree", folder / "tree" / ".rtwin"
        self.record.mkdir(parents=True)
        self.copies = []
        for at, root in enumerate(roots):
            (aside := folder / f"aside-{at}").mkdir()
            self.copies.append(Copy(root, self.inside(root), settings.current(), aside, language))
        self._stand_ins = [
            real for real in self._folders_named(code, language) if not self.inside(real).exists()
        ]
        for real in self._stand_ins:
            self.inside(real).mkdir(parents=True, exist_ok=True)
        self._before: set[Stamp] = set()
        self.written: Written = {}
        self.changed: dict[Path, Path] = {}  # the same files, by the real paths that they stand for

    def inside(self, real: Path) -> Path:
        return self.tree.joinpath(re.sub(r"\W", "", real.drive), *real.parts[1:])

    def real(self, path: Path) -> Path:
        """The user's file, for one in a copy."""
        homes = (copy for copy in self.copies if path.is_relative_to(copy.target))
        return next((copy.root / path.relative_to(copy.target) for copy in homes), path)

    def _folders_named(self, code: str, language: Language) -> Iterator[Path]:
        """The real folders above the copy that the code may mean to write to."""
        names = {string.value for string in literals.strings(code, language)} if climbs(code) else set()
        for name in names:
            parts = [part for part in re.split(r"[/\\]", name[:200]) if re.fullmatch(r"\.?\w[\w .-]*", part)]
            for above in self.copies[0].root.parents:
                folders = (above.joinpath(*parts[:length]) for length in range(1, len(parts) + 1))
                yield from (one for one in folders if os.path.isdir(one) and self.folder.parent != one)  # noqa: PTH112

    def start(self) -> None:
        self._before = set(stamps([self.tree], self.record).values())
        for real in self._stand_ins:
            os.utime(self.inside(real), (0, 1))

    def finish(self, name: str) -> None:
        """Note the files that were written, even with the bytes they had. Moving is not writing."""
        for real in self._stand_ins:
            stand_in = self.inside(real)
            was_listed = stand_in.exists() and stand_in.stat().st_atime_ns and stand_in.stat().st_mtime == 1
            if was_listed and any(real.iterdir()):
                raise RtwinError(f"{name} looked into {real}, which is not in its copy. Give a wider --cwd.")
        for path, stamp in stamps([self.tree], self.record).items():
            if stamp not in self._before:
                homes = [copy.target for copy in self.copies if path.is_relative_to(copy.target)]
                known_as = Path(os.path.relpath(path, (homes or [self.copies[-1].target])[0]))
                self.written[self.real(path) if known_as in self.written else known_as] = path
                self.changed[self.real(path)] = path

    def inputs(self) -> list[Path]:
        """The user's files that the script read as they were, and not only after it had written them."""
        read = [path for copy in self.copies if copy.watch.can_tell for path in copy.files_read()]
        status = {path: self.changed[path].stat() for path in read if path in self.changed}
        return [
            path
            for path in read
            if path not in status or 0 < status[path].st_atime_ns < status[path].st_mtime_ns
        ]

    def take(self, real_files: Iterable[Path]) -> None:
        """Count these as outputs too. They are copied, since the other script may write the same ones."""
        for at, real in enumerate(real_files):
            (kept := self.folder / f"real-{at}").mkdir()
            self.written[real] = Path(shutil.copy2(real, kept))


def stamps(folders: Iterable[Path], left_out: Path) -> dict[Path, Stamp]:
    """What changes whenever a file is written, for each file in these folders."""
    found = {}
    limit = 2 * settings.current().max_copy_files
    for top in folders:
        for folder, inner, files in os.walk(top) if top.is_dir() else [(str(top.parent), [], [top.name])]:
            inner[:] = sorted(
                name for name in inner if name not in _NO_OUTPUT and Path(folder, name) != left_out
            )
            for path in (Path(folder, name) for name in sorted(files) if name not in _NO_OUTPUT):
                if path.is_file():
                    status = path.stat()
                    found[path] = status.st_mtime_ns, status.st_ino, status.st_size
            if len(found) > limit:
                raise RtwinError(
                    f"{top} holds more than {limit:,} files, too many to watch for outputs. "
                    "Name a narrower folder in writable, or raise the setting max-copy-files."
                )
    return found
