"""A scratch copy that is ready to run in: its code's paths are redirected, and its reads are watched."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from rtwin.rcode.lexer import Language
from rtwin.sandbox import scratch
from rtwin.sandbox.access_times import AccessTimes
from rtwin.sandbox.large_files import LargeFiles
from rtwin.sandbox.redirect import Redirection, Redirector
from rtwin.settings import Settings

_SUFFIXES = {"r": (".r",), "python": (".py",)}
_BLOCK = 1 << 20
_LARGEST_CODE = 2_000_000  # bytes; a larger file is data that was dumped as code


class Copy:
    """Copies `root` to `target`. `aside` is the scratch folder that holds the copy, and rtwin's own files."""

    def __init__(
        self,
        root: Path,
        target: Path,
        settings: Settings,
        aside: Path,
        language: Language = "r",
        large_files: LargeFiles | None = None,
        replaced: Mapping[Path, bytes] | None = None,
    ) -> None:
        self.root, self.target, self.aside = root, target, aside
        self._settings, self._language = settings, language
        self.contents = scratch.copy_folder(root, target, settings, large_files, replaced or {})
        self.redirector = Redirector(self.contents, target, settings)
        for name, status in self.contents.files.items():
            if self.is_code(name):
                self._redirect_file(name, status)
        # A file's redirections count only if it is read. Those made from here on are of code that will run.
        self._of_files, self.redirector.redirections = self.redirector.redirections, {}
        self.redirector.outputs.clear()
        self.access_times = AccessTimes(self.contents, target, aside)

    def is_code(self, name: str) -> bool:
        is_small = self.contents.files[name].st_size <= _LARGEST_CODE
        return is_small and name.lower().endswith(_SUFFIXES[self._language])

    def code_of(self, name: str) -> str:
        """The text of one of the user's files, as written."""
        encoding = self._settings.encoding if self._language == "r" else "utf-8"
        return self.contents.real(name).read_bytes().decode(encoding, "surrogateescape")

    def _redirect_file(self, name: str, status: os.stat_result) -> None:
        code, real = self.code_of(name), self.root / name
        new = self.redirector.redirect(code, self._settings.relative(real), self._language, real)
        if new != code:
            encoding = self._settings.encoding if self._language == "r" else "utf-8"
            (self.target / name).write_bytes(new.encode(encoding, "surrogateescape"))
            os.utime(self.target / name, ns=(0, status.st_mtime_ns))

    def prepare_to_run(self) -> None:
        """Refuse a path that fits two files, and make the folders that the other machine had for outputs."""
        for redirection in self.redirections():
            redirection.describe(self._settings)
        for output in self.redirector.outputs:
            if output.is_relative_to(self.target) and not os.path.lexists(output.parent):
                output.parent.mkdir(parents=True)

    def files_read(self) -> list[Path]:
        """The user's files whose copies have been read."""
        return [self.contents.real(name) for name in self.access_times.files_read()]

    def appended_to(self) -> list[str]:
        """The names of the files that have grown, and still start with their old content."""
        grown = (
            (name, link)
            for name, link in self.access_times.links().items()
            if link.stat().st_size > self.contents.files[name].st_size and not self.is_code(name)
        )
        return [name for name, link in grown if _starts_with(link, self.contents.real(name))]

    def possibly_read(self) -> list[str]:
        """The names of the files that were read, or of all if the system cannot tell."""
        return self.access_times.files_read() if self.access_times.can_tell else list(self.contents.files)

    def redirections(self, also: Collection[str] = ()) -> list[Redirection]:
        """Those in the files that were read or are named in `also`, and in code given to the redirector."""
        if not self._of_files:
            return list(self.redirector.redirections)
        ran = {*map(self._settings.relative, self.files_read()), *also}
        return list(self.redirector.redirections | {one: None for one in self._of_files if one.file in ran})


def _starts_with(file: Path, start: Path) -> bool:
    """Leaves the file's access time as it was, since that says whether the code read it."""
    status = file.stat()
    with file.open("rb") as whole, start.open("rb") as part:
        blocks = iter(lambda: part.read(_BLOCK), b"")
        found = all(block == whole.read(len(block)) for block in blocks)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    return found
