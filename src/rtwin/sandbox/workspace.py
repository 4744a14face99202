"""One side's scratch folder: copies of the user's folders, and what the code reads and writes there."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name
from rtwin.rcode import lexer
from rtwin.sandbox import processes, scratch
from rtwin.sandbox.copies import Copy
from rtwin.settings import Settings

Stamp = tuple[int, int, int]  # a file's time, number and size: a write changes at least one
Written = dict[Path, Path]  # each file's path as the code knows it, and where it is

# What tools keep for themselves. Any other hidden file or folder may hold a result.
_NOT_OUTPUTS = {
    *("__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".DS_Store", ".git", ".snakemake"),
    *(".Rhistory", ".Rproj.user", "_targets", ".rtwin"),
}
_CLIMBS = re.compile(r"""["'/\\]\.\.["'/\\]|\.parents?\b|dirname""")


def climbs(code: str) -> bool:
    """Whether the code may name a folder above its own."""
    return bool(_CLIMBS.search(code))


@dataclass(frozen=True)
class Tree:
    """`folder` stands for the whole disk, and the copy of each root is at its real path within it.

    So a write to ../../out lands in the tree too, and is seen.
    """

    folder: Path
    roots: tuple[Path, ...]
    settings: Settings

    def inside(self, real: Path) -> Path:
        return self.folder.joinpath(re.sub(r"\W", "", real.drive), *real.parts[1:])

    def real(self, path: Path) -> Path:
        """The user's file, for one in a copy. Any other path is returned as it is."""
        for root, substitutes in self._substitutes.items():
            if path.is_relative_to(self.inside(root)):
                return scratch.substituted(root / path.relative_to(self.inside(root)), substitutes)
        return path

    def with_real_paths(self, text: str) -> str:
        for root in self.roots:
            text = text.replace(str(self.inside(root)), str(root))
        return text

    def record(self, position: int) -> Path:
        """The folder for what the recorders write about one command."""
        folder = self.folder / ".rtwin" / str(position)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @cached_property
    def _substitutes(self) -> dict[Path, dict[Path, Path]]:
        return {root: scratch.substitutes(root, self.settings) for root in self.roots}


@dataclass(frozen=True)
class FileUse:
    """What a side did with files."""

    written: Written  # even with the bytes that they had; a file that was only moved is not among them
    read: tuple[Path, ...]  # the user's files that it read as they were, and not only after writing them
    error: RtwinError | None  # if it looked for files that its copies lack


class Workspace:
    """`code` is what is known to run here. The copy of each real file in `replaced` holds those bytes."""

    def __init__(
        self,
        folder: Path,
        roots: Sequence[Path],
        settings: Settings,
        language: lexer.Language,
        code: str = "",
        replaced: Mapping[Path, bytes] | None = None,
    ) -> None:
        self.folder, self.settings = folder, settings
        self.tree = Tree(folder / "tree", tuple(roots), settings)
        self.inside, self.real = self.tree.inside, self.tree.real
        self.tree.folder.mkdir(parents=True)
        self.copies = [
            Copy(root, self.inside(root), settings, folder, language, None, replaced) for root in roots
        ]
        copied = (
            {copy.contents.real(name) for copy in self.copies for name in copy.contents.files}
            if replaced
            else ()
        )
        for path in set(replaced or ()).difference(copied):
            template = (
                "{} cannot be changed for a run, since it is not in the scratch copy. Give a wider --cwd."
            )
            raise RtwinError(Message(template, Name(settings.shown(path))))
        self.code_climbs = climbs(code)
        named = self._folders_above(lexer.strings(code, language)) if self.code_climbs else ()
        self._placeholders = [real for real in named if not self.inside(real).exists()]
        for real in self._placeholders:
            self.inside(real).mkdir(parents=True, exist_ok=True)
        self._before: set[Stamp] = set()

    def _folders_above(self, strings: Iterable[str]) -> Iterator[Path]:
        """The real folders above the copy that these strings may name. Each gets an empty placeholder."""
        for string in set(strings):
            parts = [
                part for part in re.split(r"[/\\]", string[:200]) if re.fullmatch(r"\.?\w[\w .-]*", part)
            ]
            for above in self.copies[0].root.parents:
                folders = (above.joinpath(*parts[:length]) for length in range(1, len(parts) + 1))
                yield from (one for one in folders if os.path.isdir(one) and self.folder.parent != one)  # noqa: PTH112

    def start(self) -> None:
        """Call this just before the code runs."""
        self._before = set(stamps([self.tree.folder], self.settings).values())
        for copy in self.copies:
            copy.access_times.forget_listings()
        for real in self._placeholders:
            os.utime(self.inside(real), (0, 1))

    def finish(self, name: str, opened: Iterable[Path], real_folders: "RealFolders") -> FileUse:
        """What the code did since `start`. `name` is for messages.

        `opened` are the user's files that R's or Python's own functions were seen to read. They are the only
        evidence outside the copies, and where the system keeps no access times.
        """
        processes.require_room(self.folder, filter(Path.is_file, self.tree.folder.rglob("*")))
        error = self._listed_placeholder(name)
        written: Written = {}
        for path, stamp in stamps([self.tree.folder], self.settings).items():
            if stamp not in self._before:
                homes = [copy.target for copy in self.copies if path.is_relative_to(copy.target)]
                known_as = Path(os.path.relpath(path, (homes or [self.copies[-1].target])[0]))
                written[self.real(path) if known_as in written else known_as] = path
        statuses = {self.real(path): path.stat() for path in written.values()}
        written_first = {real for real, one in statuses.items() if not 0 < one.st_atime_ns < one.st_mtime_ns}
        read = {path for copy in self.copies for path in copy.files_read()} - written_first
        watched = [copy.root for copy in self.copies if copy.access_times.can_tell]
        read |= {path for path in opened if not any(map(path.is_relative_to, [self.folder, *watched]))}
        return FileUse(written | real_folders.take_written(self.tree), tuple(sorted(read)), error)

    def _listed_placeholder(self, name: str) -> RtwinError | None:
        for real in filter(lambda one: self.inside(one).exists(), self._placeholders):
            status = self.inside(real).stat()
            if status.st_atime_ns and status.st_mtime == 1 and any(real.iterdir()):
                template = "{} looked into {}, which is not in its copy. Give a wider --cwd."
                return RtwinError(Message(template, Name(name), Name(real)))
        return None


class RealFolders:
    """The folders of the setting `writable`. What a side writes there is an output like any other."""

    def __init__(self, scratch_folder: Path, settings: Settings) -> None:
        self.folders = list(map(settings.locate, settings.writable))
        self._scratch, self._settings = scratch_folder, settings
        self._stamps = stamps(self.folders, settings, scratch_folder)
        self._written: list[Path] = []

    def take_written(self, tree: Tree) -> Written:
        """The files written since the last call. They are copied, as the other side may write them too."""
        before, self._stamps = self._stamps, stamps(self.folders, self._settings, self._scratch)
        self._written = [path for path, stamp in self._stamps.items() if before.get(path) != stamp]
        taken = {}
        for real in self._written:
            tree.inside(real).parent.mkdir(parents=True, exist_ok=True)
            taken[real] = Path(shutil.copy2(real, tree.inside(real)))
            os.utime(real, ns=(0, real.stat().st_mtime_ns))
        return taken

    def read_since(self) -> Path | None:
        """One of the files last taken that has been read before, or without, being written again."""
        for path in filter(Path.exists, self._written):
            status, (modified, number, _) = path.stat(), self._stamps[path]
            is_unchanged = status.st_mtime_ns == modified
            was_read_first = status.st_ino == number and status.st_atime_ns < status.st_mtime_ns
            if status.st_atime_ns and (is_unchanged or was_read_first):
                return path
        return None


def stamps(folders: Iterable[Path], settings: Settings, left_out: Path | None = None) -> dict[Path, Stamp]:
    """The stamp of each file in these folders that could be an output."""
    found = {}
    limit = 2 * settings.max_copy_files  # a full copy, and as many outputs
    for top in folders:
        for folder, inner, files in os.walk(top) if top.is_dir() else [(str(top.parent), [], [top.name])]:
            inner[:] = sorted(
                name for name in inner if name not in _NOT_OUTPUTS and Path(folder, name) != left_out
            )
            for path in (Path(folder, name) for name in sorted(files) if name not in _NOT_OUTPUTS):
                if path.is_file():
                    status = path.stat()
                    found[path] = status.st_mtime_ns, status.st_ino, status.st_size
            if len(found) > limit:
                raise RtwinError(
                    Message(
                        "{} holds more than {}, too many to watch for outputs. "
                        "Name a narrower folder in writable, or raise the setting max-copy-files.",
                        Name(top),
                        Count(limit, "file"),
                    )
                )
    return found
