"""Which files and folders of a scratch copy were read, by their access times.

The system sets an access time whoever reads, so compiled code and other programs are seen too.
"""

import os
import tempfile
from pathlib import Path

from rtwin.sandbox.scratch import FolderContents


def are_kept(folder: Path) -> bool:
    """Whether reading a file and listing a folder set their access times here. A noatime mount does not."""
    probe = folder / "probe"
    probe.mkdir()
    file = probe / "file"
    file.write_bytes(b"?")
    for path in (file, probe):
        os.utime(path, (0, 1))
    file.read_bytes()
    list(probe.iterdir())
    return bool(file.stat().st_atime_ns and probe.stat().st_atime_ns)


class AccessTimes:
    """Start it on a fresh copy, whose files have the access time 0. `aside` is a folder outside the copy."""

    def __init__(self, contents: FolderContents, copy: Path, aside: Path) -> None:
        self._folders, self._copy = list(contents.folders), copy
        aside = Path(tempfile.mkdtemp(prefix="links-", dir=aside))
        self.can_tell = are_kept(aside)
        # A second link keeps a file's access time in view even if the code moves or removes the file.
        self._links = {name: f"{aside}/probe/{number}" for number, name in enumerate(contents.files)}
        try:
            for name, link in self._links.items():
                os.link(f"{copy}/{name}", link)
        except OSError:
            self.can_tell = False
        self.forget_listings()

    def forget_listings(self) -> None:
        for name in self._folders:
            os.utime(self._copy / name, (0, 1))

    def forget(self, name: str) -> None:
        """This file or folder was replaced before anything read it, so its old content does not count."""
        self._links.pop(name, None)
        if name in self._folders:
            self._links = {one: link for one, link in self._links.items() if not one.startswith(f"{name}/")}
            self._folders = [one for one in self._folders if not f"{one}/".startswith(f"{name}/")]

    def files_read(self) -> list[str]:
        """Empty if the system cannot tell."""
        return [name for name, link in self.links().items() if self._was_used(link)]

    def links(self) -> dict[str, Path]:
        """Each copied file that still counts, wherever the code has moved it."""
        return {name: Path(link) for name, link in self._links.items()} if self.can_tell else {}

    def folders_listed(self) -> list[str]:
        return [name for name in self._folders if self._was_used(self._copy / name)]

    def _was_used(self, path: Path) -> bool:
        return self.can_tell and (not path.exists() or path.stat().st_atime_ns != 0)
