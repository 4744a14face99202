import inspect
import os
import re
from pathlib import Path

import pytest
from hypothesis.internal.conjecture import providers

# No test, nor any process that one starts, may look for an R package on the internet's CRAN.
os.environ["RTWIN_DEFAULT_REPOS"] = "none"

# pytester gives each run a home folder of its own, where R would be installed all over again.
os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))

# Hypothesis mixes in the constants of whichever modules happen to be loaded. A seeded test's inputs would
# then depend on the tests that ran before it in the same process. No setting turns that off.
providers.is_local_module_file = lambda path: False

_NEEDS_POSIX = re.compile(
    r"mkfifo|mclapply|mcparallel|#!/bin/sh|killpg|SIGKILL|os\.fork|symlink_to|file\.symlink"
)


def pytest_runtest_setup(item):
    """Windows has no forks, named pipes or /bin/sh, and makes links only for an administrator."""
    if os.name == "nt" and isinstance(item, pytest.Function):
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if found := _NEEDS_POSIX.search(inspect.getsource(item.function) + repr(parameters)):
            pytest.skip(f"Windows has no {found[0]}")
