"""R's whole side of a run in one recording: each command's outcome, the files written, and the records."""

import base64
import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtwin.bridge import recordings
from rtwin.bridge.recordings import document, environment, keys, stale, store
from rtwin.bridge.request import Outcome, Request, replaced
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.sandbox import fingerprints, supervisor
from rtwin.sandbox.commands import Recorder
from rtwin.sandbox.workspace import Tree, Written

_LOCAL = "local"  # the subfolder that version control ignores
_LONGEST_PLAIN_TEXT = 4000  # bytes; a longer text is compressed
_COPY, _SCRATCH = "\ue000scratch copy\ue001", "\ue000scratch folder\ue001"


@dataclass(frozen=True)
class SideOutcome:
    outcomes: tuple[Outcome, ...]  # of each command, up to the first that failed
    written: Written
    read: tuple[Path, ...]


class SideRecording:
    """The recording of these commands with these recorders. Its files are taken from, or put in, `tree`."""

    def __init__(self, requests: Sequence[Request], recorders: Sequence[Recorder], tree: Tree) -> None:
        self._requests, self._recorders, self._tree = requests, recorders, tree
        self._settings = requests[0].settings
        self._is_local = any(recorder.is_local for recorder in recorders)
        self._identity = {
            "kind": "commands",
            "commands": list(map(keys.identity, requests)),
            "recorders": [recorder.name for recorder in recorders if recorder.r_files],
        }
        file = keys.file_for(requests[0], self._identity)
        self.file = file.parent / _LOCAL / file.name if self._is_local else file

    def make_folder(self) -> None:
        store.make_folder(self.file.parent)
        if self._is_local:
            (self.file.parent / ".gitignore").write_text("*\n", "utf-8")

    def save(self, side: SideOutcome) -> None:
        variables = {name: value for one in side.outcomes for name, value in one.environment.items()}
        hidden = self._placeholders(variables)
        records = (self._tree.record(position) for position in range(len(side.outcomes)))
        unneeded = {name for recorder in self._recorders for name in recorder.unneeded(side.written)}
        content = {
            "call": self._identity,
            "recorders": self._recorders_digest(),
            "commands": list(map(store.to_content, self._requests, side.outcomes)),
            "read": list(map(self._settings.shown, side.read)),
            "written": self._to_json(
                {name: file for name, file in side.written.items() if not name.is_absolute()}, hidden
            ),
            "written outside": self._to_json(
                {
                    Path(self._settings.shown(name)): file
                    for name, file in side.written.items()
                    if name.is_absolute()
                },
                hidden,
            ),
            "records": [
                self._to_json(
                    {
                        file.relative_to(one): file
                        for file in sorted(one.rglob("*"))
                        if file.is_file() and file.name not in unneeded
                    },
                    hidden,
                )
                for one in records
            ],
        }
        document.write(self.file, content)

    def replay(self) -> SideOutcome:
        """Raises if the recording is missing, unreadable or stale."""
        if not self.file.is_file():
            commands = ", ".join(request.name for request in self._requests)
            folder = self._settings.relative(self.file.parent)
            template = "There is no recording of {} in {}, with these arguments, data and settings.\n{}"
            raise RtwinError(Message(template, Name(commands), Name(folder), stale.how_to_record()))
        with store.reading(self.file, self._settings) as content:
            outcomes, changes = self._outcomes(content)
            if changes:
                raise RtwinError(stale.explain_stale(self.file, self._requests[0], changes))
            return self._restored(content, outcomes)

    def reusable(self) -> SideOutcome | None:
        """What was recorded, if R would give the same again."""
        try:
            with store.reading(self.file, self._settings) as content:
                outcomes, changes = self._outcomes(content)
                is_fresh = not changes and content["recorders"] == self._recorders_digest()
                if is_fresh and all(map(store.is_repeatable, outcomes, self._requests)):
                    return self._restored(content, outcomes)
        except document.UnreadableRecording:
            supervisor.remove(self._tree.folder)
        return None

    def _placeholders(self, variables: Mapping[str, str | None]) -> dict[str, str]:
        """What a recorded text holds in place of this run's paths, and of the variables' values."""
        tree = self._tree
        paths = {tree.inside(tree.roots[0]).as_posix(): _COPY, tree.folder.as_posix(): _SCRATCH}
        return paths | environment.placeholders(variables)

    def _recorders_digest(self) -> str:
        described = [
            [list(map(fingerprints.file_digest, one.r_files)), dict(one.options)] for one in self._recorders
        ]
        return document.checksum(described)[: recordings.KEY_LENGTH]

    def _outcomes(self, content: dict[str, Any]) -> tuple[tuple[Outcome, ...], list[str]]:
        if content["call"] != self._identity:
            raise document.UnreadableRecording(Message("holds another call than its name says"))
        loaded = list(map(store.from_content, content["commands"], self._requests))
        changes = dict.fromkeys(change for _, some in loaded for change in some)
        return tuple(outcome for outcome, _ in loaded), list(changes)

    def _restored(self, content: dict[str, Any], outcomes: tuple[Outcome, ...]) -> SideOutcome:
        tree, locate = self._tree, self._settings.locate
        variables = {name: None for one in content["commands"] for name in one["depends"]["environment"]}
        hidden = self._placeholders(environment.now(variables))
        written = {}
        for name, described in content["written"].items():
            written[Path(name)] = self._restore(tree.inside(tree.roots[0]) / name, described, hidden)
        for name, described in content["written outside"].items():
            written[locate(name)] = self._restore(tree.inside(locate(name)), described, hidden)
        for position, files in enumerate(content["records"]):
            for name, described in files.items():
                self._restore(tree.record(position) / name, described, hidden)
        return SideOutcome(outcomes, written, tuple(map(locate, content["read"])))

    def _to_json(self, files: Mapping[Path, Path], hidden: Mapping[str, str]) -> dict[str, Any]:
        found = {}
        for name, file in files.items():
            content = file.read_bytes()
            text = _as_text(content)
            described: dict[str, Any] = {}
            if text is not None and (new := replaced(text, hidden)) != text:
                text, content, described = new, new.encode(), {"has placeholders": True}
            if text is not None and len(content) <= _LONGEST_PLAIN_TEXT:
                described["lines"] = text.split("\n")
            else:
                described["compressed"] = base64.b64encode(
                    zlib.compress(
                        content, zlib.Z_BEST_SPEED if self._is_local else zlib.Z_DEFAULT_COMPRESSION
                    )
                ).decode()
            if self._is_local:  # A time would make every recording differ from the one before.
                described["modified"] = file.stat().st_mtime_ns
            found[name.as_posix()] = described
        return found

    def _restore(self, file: Path, described: dict[str, Any], hidden: Mapping[str, str]) -> Path:
        file = Path(os.path.normpath(file))
        if not file.is_relative_to(self._tree.folder):
            raise document.UnreadableRecording(Message("names a file outside the scratch folder"))
        if "lines" in described:
            content = "\n".join(described["lines"]).encode()
        else:
            content = zlib.decompress(base64.b64decode(described["compressed"]))
        if described.get("has placeholders"):
            content = replaced(content.decode(), {new: old for old, new in hidden.items()}).encode()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        if "modified" in described:
            os.utime(file, ns=(0, described["modified"]))
        return file


def _as_text(content: bytes) -> str | None:
    try:
        return None if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        return None
