"""The pytest plugin: its options, its marker, and the settings in force for a run.

pytest loads this in every run, related or not, so it imports nothing beyond the standard library.
"""

import os
from argparse import SUPPRESS, Namespace
from dataclasses import replace
from pathlib import Path

import pytest

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.pytest_plugin.listener import Listener
from rtwin.pytest_plugin.reporter import Reporter

LISTENER = pytest.StashKey[Listener]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rtwin", "comparing R and Python")
    group.addoption(
        "--rtwin-mode",
        metavar="MODE",
        help="live runs R; record also stores its answers; replay uses the stored answers and needs no R; "
        "auto replays those that are fresh, and records the others",
    )
    group.addoption(
        "--rtwin-report",
        metavar="DIR",
        help="write the report to DIR, and exit with 0 (agree), 1 (differ) or 2 (could not compare)",
    )
    group.addoption(
        "--rtwin-explain",
        action="store_true",
        help="where a check differs, rerun R with small changes to find one that gives Python's answer",
    )
    group.addoption(
        "--rtwin-remove-unused",
        action="store_true",
        help="after a full run that passes, remove the recordings that it did not use",
    )
    # The tests are the bundled catalogue, to be run with the R that the project in this folder chooses.
    group.addoption("--rtwin-catalogue", type=Path, help=SUPPRESS)


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A conftest.py may call R as it is imported, which is before pytest_configure.
    _begin(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "rtwin(title=, family=, r_call=, python_call=, trap=): describe a test for rtwin's report"
    )
    _begin(config, config.option)  # again: a conftest.py may have named the plugin, or set its options
    if (listener := config.stash.get(LISTENER, None)) is None:
        return
    config.pluginmanager.register(listener, "rtwin-listener")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config, listener), "rtwin-reporter")
    if config.option.rtwin_report:
        listener.collect_for_report()
        config.option.continue_on_collection_errors = True
    if listener.settings.confidential:
        _redact(config, listener)


def _redact(config: pytest.Config, listener: Listener) -> None:
    listener.activate(replace(listener.settings, confidential=True))
    listener.watch_files()
    config.pluginmanager.import_plugin("rtwin.pytest_plugin.redaction")


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> None:
    """A confidential project below the root makes the whole run confidential."""
    listener = parent.config.stash.get(LISTENER, None)
    if listener and not listener.settings.confidential and (path / "pyproject.toml").is_file():
        try:
            if settings.is_confidential([path]):
                _redact(parent.config, listener)
        except RtwinError as error:
            raise pytest.UsageError(str(error)) from None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    listener = parent.config.stash.get(LISTENER, None)
    if listener and listener.settings.pairs and file_path == listener.settings.root / "pyproject.toml":
        from rtwin.pytest_plugin.pairs import PairsFile

        return PairsFile.from_parent(parent, path=file_path)
    return None


def _begin(config: pytest.Config, given: Namespace) -> None:
    try:
        chosen = settings.load(config.rootpath, mode=given.rtwin_mode, explain=given.rtwin_explain or None)
        if settings.is_confidential(str(path).partition("::")[0] for path in given.file_or_dir):
            chosen = replace(chosen, confidential=True)
        if given.rtwin_catalogue:
            chosen = chosen.with_r_of(settings.load(given.rtwin_catalogue))
    except RtwinError as error:
        if not _concerns_rtwin(config.rootpath, given):
            return
        raise pytest.UsageError(str(error)) from None
    if LISTENER not in config.stash:
        config.stash[LISTENER] = Listener(config, chosen)
    config.stash[LISTENER].activate(chosen)


def _concerns_rtwin(root: Path, given: Namespace) -> bool:
    """A damaged pyproject.toml must not stop the tests of a project that never heard of rtwin."""
    files = (folder / "pyproject.toml" for folder in (root, *root.parents))
    return (
        any(value for name, value in vars(given).items() if name.startswith("rtwin_"))
        or any(name in os.environ for name in ("RTWIN_MODE", "RTWIN_R"))
        or any(os.access(file, os.R_OK) and settings.mentions_rtwin(file.read_bytes()) for file in files)
    )
