"""Lists the recordings that a full run did not use, and removes them on request."""

import os
from fnmatch import fnmatch
from pathlib import Path

import pytest

from rtwin.bridge import recordings
from rtwin.results.describe import count
from rtwin.sandbox.scratch import is_environment
from rtwin.settings import Settings

# Options by which pytest leaves tests out, or stops before their bodies, and tells no plugin.
_NARROWING = ("ignore", "ignore_glob", "lf", "stepwise", "collectonly", "setuponly", "setupplan")


def settle(
    config: pytest.Config, settings: Settings, used: set[str], clean: bool, collected: set[Path], home: Path
) -> tuple[tuple[str, ...], list[str]]:
    """The unused recordings that are left, and what to tell the user.

    In a `clean` run every test passed. It is full if `collected` has every test file under `home`.
    """
    remove = config.getoption("rtwin_remove_unused")
    narrowed = any(config.getoption(name, None) for name in _NARROWING) or any("::" in a for a in config.args)
    doubt, unused = None, []
    if narrowed or not clean:
        doubt = "a test failed, was skipped or was left out"
    elif not used:
        doubt = "the run used none at all"
    elif (unused := recordings.unused(settings, used)) and (file := _left_out(config, collected, home)):
        doubt = f"{settings.relative(file)} was not run"
    if doubt:
        return (), [f"No recording was removed, since {doubt}."] if remove else []
    if remove:
        return (), [f"Removed {count(len(recordings.remove_unused(settings, used)), 'unused recording')}."]
    return tuple(unused), []


def _left_out(config: pytest.Config, collected: set[Path], home: Path) -> Path | None:
    for folder, folders, files in os.walk(home):
        folders[:] = [name for name in folders if not _is_passed_over(Path(folder, name), config)]
        for path in (Path(folder, name) for name in files):
            if path not in collected and any(map(path.match, config.getini("python_files"))):
                return path
    return None


def _is_passed_over(folder: Path, config: pytest.Config) -> bool:
    return is_environment(folder) or any(
        fnmatch(folder.name, pattern) for pattern in config.getini("norecursedirs")
    )
