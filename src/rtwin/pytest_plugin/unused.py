"""Lists the recordings that a full run did not use, and removes them on request."""

import os
from fnmatch import fnmatch
from pathlib import Path

import pytest

from rtwin.bridge import recordings
from rtwin.message import Count
from rtwin.sandbox.scratch import is_environment
from rtwin.settings import Settings

# Options by which pytest leaves tests out, or stops before their bodies, and tells no plugin.
_NARROWING = ("ignore", "ignore_glob", "lf", "stepwise", "collectonly", "setuponly", "setupplan")


def list_or_remove(
    config: pytest.Config,
    settings: Settings,
    used: set[str],
    clean: bool,
    collected: set[Path],
    tests_folder: Path,
) -> tuple[tuple[str, ...], list[str]]:
    """The unused recordings that are left, and what to tell the user.

    In a `clean` run every test passed. It is full if `collected` has every test file under `tests_folder`.
    """
    remove = config.getoption("rtwin_remove_unused")
    narrowed = any(config.getoption(name, None) for name in _NARROWING) or any("::" in a for a in config.args)
    obstacle, unused = None, []
    if narrowed or not clean:
        obstacle = "a test failed, was skipped or was left out"
    elif not used:
        obstacle = "the run used none at all"
    elif (unused := recordings.unused(settings, used)) and (
        file := _left_out(config, collected, tests_folder)
    ):
        obstacle = f"{settings.relative(file)} was not run"
    if obstacle:
        return (), [f"No recording was removed, since {obstacle}."] if remove else []
    if remove:
        return (), [f"Removed {Count(len(recordings.remove_unused(settings, used)), 'unused recording')}."]
    return tuple(unused), []


def _left_out(config: pytest.Config, collected: set[Path], tests_folder: Path) -> Path | None:
    for folder, folders, files in os.walk(tests_folder):
        folders[:] = [name for name in folders if not _is_skipped_by_pytest(Path(folder, name), config)]
        for path in (Path(folder, name) for name in files):
            if path not in collected and any(map(path.match, config.getini("python_files"))):
                return path
    return None


def _is_skipped_by_pytest(folder: Path, config: pytest.Config) -> bool:
    return is_environment(folder) or any(
        fnmatch(folder.name, pattern) for pattern in config.getini("norecursedirs")
    )
