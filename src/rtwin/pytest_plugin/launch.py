"""`rtwin report`: runs the user's tests or the bundled catalogue through pytest."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest

from rtwin import settings
from rtwin.bridge.installation.runtime import ensure_r
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.pytest_plugin.progress import Progress
from rtwin.pytest_plugin.reporter import COMMAND, RUN
from rtwin.report import folder, provenance
from rtwin.report.provenance import RunKind
from rtwin.results import confidential
from rtwin.results.exit_code import NO_VERDICT
from rtwin.settings import extras

PACKAGE = Path(__file__).resolve().parents[1]
# Most pairs import these. One that needs another library skips itself without it.
CATALOGUE_NEEDS = ("sklearn", "statsmodels", "matplotlib")


@dataclass(eq=False)  # pytest 8 keeps its plugins in a set
class _Launched:
    """Tells the plugin what the user typed, and keeps pytest's config to read the result from."""

    command: str
    kind: RunKind
    config: pytest.Config | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[COMMAND] = self.command, self.kind
        self.config = config


def report(
    paths: Sequence[str],
    out: Path,
    *,
    pairs: Sequence[str] = (),
    mode: str | None,
    jobs: int | None,
    options: Sequence[str],
    command: str,
) -> int:
    """`options` go to pytest as they are. Returns the exit code."""
    for path in paths:
        if not Path(path.partition("::")[0]).exists():
            raise RtwinError(Message("There is no file or folder {}.", Name(path)))
    if paths and pairs:
        raise RtwinError(Message("--pair names a part of the catalogue, so it takes no path."))
    folder.require_replaceable(out)
    launched = _Launched(command, "tests" if paths else "catalogue")
    arguments = [f"--rtwin-report={out}", "-q", "--tb=short", "-rN", "-o", "console_output_style=classic"]
    # pytest would rewrite the asserts of a plugin's package, and warns that this one is imported already.
    arguments += ["-W", "ignore:Module already imported:pytest.PytestAssertRewriteWarning"]
    arguments += [f"--rtwin-mode={mode}"] if mode else []
    if jobs and jobs > 1:
        extras.need("xdist")
        arguments += ["-n", str(jobs), "--dist=loadfile"]
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("MPLBACKEND", "agg")  # plt.show() must not wait for someone to close a window
        chosen = list(paths)
        if not paths:
            in_force = stack.enter_context(_catalogue(mode, "--rtwin-remove-unused" in options))
            chosen = [*_isolated(in_force.root, patch), *_files_of(pairs, in_force.root / "comparisons")]
            try:
                _require_libraries()
                # Here, where its progress shows, and not in each worker.
                ensure_r(in_force.with_r_of(settings.load(Path.cwd())))
            except RtwinError as error:
                _report_problem(confidential.error(error), launched, out)
                raise
        status = pytest.main([*arguments, *chosen, *options], plugins=[launched, Progress()])
    if launched.config is not None and RUN in launched.config.stash:
        return int(status)
    _report_problem("pytest stopped before it ran any test; its own output has the cause.", launched, out)
    return NO_VERDICT


def _report_problem(problem: str, launched: _Launched, out: Path) -> None:
    folder.write_unfinished(provenance.gather(Path.cwd(), launched.command, launched.kind), out, problem)


@contextmanager
def _catalogue(mode: str | None, remove_unused: bool) -> Iterator[settings.Settings]:
    """The catalogue's settings. Its root is the checkout, or a scratch copy of what is installed."""
    if not (PACKAGE / "catalogue").is_dir():
        yield settings.load(PACKAGE.parents[1], mode=mode)
        return
    with tempfile.TemporaryDirectory(prefix="rtwin-") as scratch:
        in_force = settings.load(Path(scratch).resolve() / "catalogue", mode=mode)
        if in_force.mode == "record" or remove_unused:
            raise RtwinError(
                Message(
                    "The installed catalogue's recordings are never changed. "
                    "Give the path of your own tests, or use a checkout of rtwin."
                )
            )
        shutil.copytree(PACKAGE / "catalogue", in_force.root)
        yield in_force


def _isolated(root: Path, patch: pytest.MonkeyPatch) -> list[str]:
    """pytest's arguments for the catalogue, out of reach of the user's conftest, options and plugins."""
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        patch.delenv(name, raising=False)
    patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    # The cores go to pairs, not to threads; so a sum has the same last bit with any number of workers.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        patch.setenv(name, "1")
    return [
        *("-c", str(PACKAGE / "pytest_plugin" / "catalogue.ini"), f"--rootdir={root}"),
        f"--confcutdir={root / 'comparisons'}",
        f"--rtwin-catalogue={Path.cwd()}",
        *("-p", "rtwin.pytest_plugin.plugin"),
        *(("-p", "xdist.plugin") if find_spec("xdist") else ()),
    ]


def _files_of(pairs: Sequence[str], catalogue: Path) -> list[str]:
    names = sorted(file.stem for file in catalogue.glob("*.py"))
    if absent := [pair for pair in pairs if pair not in names]:
        raise RtwinError(
            Message("The catalogue has no pair {}. It has {}.", Name(absent[0]), Words(", ".join(names)))
        )
    return [str(catalogue / f"{pair}.py") for pair in pairs] or [str(catalogue)]


def _require_libraries() -> None:
    if absent := [name for name in CATALOGUE_NEEDS if not find_spec(name)]:
        raise extras.MissingExtra(
            Message(
                "The catalogue needs {}. Install rtwin with its extra: "
                'pip install "rtwin[catalogue]". To run your own tests instead, give their path.',
                Words(", ".join(absent)),
            )
        )


def cores() -> int:
    """How many processes can run tests side by side."""
    if not find_spec("xdist"):
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
