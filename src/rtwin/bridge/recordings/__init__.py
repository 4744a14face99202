"""What R returned, kept in the user's project so that tests can run without R."""

import re
from collections.abc import Iterable
from pathlib import Path

from rtwin.bridge.recordings.document import is_recording
from rtwin.settings import Settings

KEY_LENGTH = 12
_NAME = re.compile(rf"[a-z0-9_]+-[0-9a-f]{{{KEY_LENGTH}}}\.json")


def folder(settings: Settings) -> Path:
    return settings.root / settings.recordings


def files(settings: Settings) -> list[Path]:
    """Every file that is named as a recording, whole or damaged."""
    return sorted(file for file in folder(settings).glob("*.json") if _NAME.fullmatch(file.name))


def unused(settings: Settings, used: Iterable[str]) -> list[str]:
    """The recordings that are not among `used`. Both are relative to the root, as `RCall.recording` is."""
    written = filter(is_recording, files(settings))  # A file of the user's may have such a name too.
    return sorted(set(map(settings.relative, written)) - set(used))


def remove_unused(settings: Settings, used: Iterable[str]) -> list[str]:
    """Remove the unused recordings, and return their paths."""
    names = unused(settings, used)
    for name in names:
        (settings.root / name).unlink(missing_ok=True)
    return names
