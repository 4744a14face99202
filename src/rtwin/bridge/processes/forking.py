"""The engine on Linux, and the only place where rpy2 is imported.

An embedded R that never computes is forked for each call.
"""

from __future__ import annotations

import contextlib
import gc
import os
import select
import signal
import stat
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

from ...sandbox import guard, supervisor
from .protocol import START_FILE, MessagePipe, WorkerCall, Writable, preparation

MOST_PRELOADED = 4
_SECONDS_UNTIL_IDLE = 0.05  # Between calls that come faster than this, more rehearsal would hold them up.
# The kernel wakes a fork on the processor of the parent that wrote to it, and would have it wait there while
# the parent forks again. After the shortest of sleeps, the parent wakes on another.
_SECONDS_TO_STEP_ASIDE = 0.0001


class EmbeddedR:
    """The embedded R, with rtwin's R files loaded where no script sees them."""

    def __init__(self) -> None:
        import rpy2.situation

        # rpy2 starts Rscript twice to learn R's environment, which `R CMD` has given this process already.
        rpy2.situation.r_ld_library_path_from_subprocess = lambda home: ""
        from rpy2 import rinterface

        rinterface._setrenvvars = lambda actions: None
        options = ("rtwin", "--slave", "--no-save", "--no-restore", "--no-site-file", "--no-init-file")
        rinterface.embedded.set_initoptions(options)
        # A stack limit of 0 leaves R its own, so that endless recursion is an error and no crash.
        manner = {"interactive": False, "_want_setcallbacks": False, "_c_stack_limit": 0}
        if _rpy2_version().startswith("3.4"):  # R 3.6's, whose initr() cannot pass these on
            rinterface.embedded._initr = partial(rinterface.embedded._initr, **manner)
            manner = {}
        rinterface.initr(**manner)
        self._text = rinterface.StrSexpVector
        base = rinterface.baseenv
        self._functions = base["new.env"](parent=base)
        base["sys.source"](str(START_FILE), self._functions, **{"keep.source": False})
        self.tempdir = Path(self.call("start", [str(START_FILE.parent)])[0])

    def call(self, function: str, *texts: list[str]) -> Any:
        return self._functions[function](*map(self._text, texts))

    def run(self, call: WorkerCall) -> None:
        folder = Path(call["folder"])
        os.dup2(os.open(folder / "stdin", os.O_RDONLY), 0)
        console = os.open(folder / "console", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(console, 1)
        os.dup2(console, 2)
        _set_variables({**call["environment"], **call["libraries"]})
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and system() would inherit that.
        self.call("run_call", [call["folder"]])
        if os.lseek(0, 0, os.SEEK_CUR):
            (folder / "read-stdin").touch()


def _set_variables(changes: Mapping[str, str | None]) -> None:
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _finish(work: Callable[[], object]) -> NoReturn:
    """Do the work and end the process, without the exit hooks of Python, rpy2 or R."""
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class Parent:
    """An R that forks for each call. For each list of packages it keeps a fork that has loaded just those."""

    def __init__(self, r: EmbeddedR, pipe: MessagePipe) -> None:
        self.r = r
        self.pipe = pipe
        self.preloaded: dict[str, tuple[int, MessagePipe]] = {}
        self.spare: tuple[int, MessagePipe] | None = None
        self.spare_writable: Writable = {}
        self.unfit = {""}
        self.has_families = False

    def serve(self) -> None:
        supervisor.adopt_orphans()
        for call in self.pipe.calls():
            status = self._delegate(call)
            self.pipe.send(self._run(call) if status is None else status)
            supervisor.kill_children([pid for pid, _ in self._waiting()])

    def _waiting(self) -> list[tuple[int, MessagePipe]]:
        return [*self.preloaded.values(), *filter(None, [self.spare])]

    def _fork(self, work: Callable[[MessagePipe], object]) -> tuple[int, MessagePipe]:
        down, up = os.pipe(), os.pipe()
        parents_end, childs_end = MessagePipe(up[0], down[1]), MessagePipe(down[0], up[1])
        if pid := os.fork():
            childs_end.close()
            return pid, parents_end
        for pipe in (parents_end, self.pipe, *(pipe for _, pipe in self._waiting())):
            pipe.close()
        _finish(lambda: work(childs_end))

    def _await_call(self, writable: Writable, pipe: MessagePipe) -> None:
        supervisor.adopt_orphans()
        guard.confine(writable)
        self.r.call("rehearse")
        if not select.select([pipe.reader], [], [], _SECONDS_UNTIL_IDLE)[0]:
            self.r.call("rehearse_a_model")
            supervisor.kill_children()
        call = pipe.receive()
        pipe.close()
        if call:
            self.r.run(call)
            supervisor.kill_children()
            os.kill(os.getpid(), signal.SIGSTOP)  # Says "done" at once, where exiting would take a while.

    def _run(self, call: WorkerCall) -> int:
        """Forking and exiting cost as much as a small call, so neither is done while the user waits."""
        wait = partial(self._await_call, call["writable"])
        if self.spare and call["writable"] != self.spare_writable:  # The guard cannot be lifted.
            self.spare[1].close()
            self.spare = None
        pid, pipe = self.spare or self._fork(wait)
        pipe.send(call)
        pipe.close()
        self.spare = None
        time.sleep(_SECONDS_TO_STEP_ASIDE)
        if not self.has_families:
            self.r.call("parse_built_in_families", [call["folder"]], [f"{START_FILE.parents[2]}{os.sep}"])
            self.has_families = True
        self.spare, self.spare_writable = self._fork(wait), call["writable"]
        _, status = os.waitpid(pid, os.WUNTRACED)
        self._empty_tempdir()
        if os.WIFSTOPPED(status):
            return 0
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def _empty_tempdir(self) -> None:
        with contextlib.suppress(OSError):
            if self.r.tempdir.lstat().st_mode == stat.S_IFDIR | 0o700 and not any(self.r.tempdir.iterdir()):
                return  # as most calls leave it
        supervisor.remove(self.r.tempdir)
        self.r.tempdir.mkdir(0o700)

    def _delegate(self, call: WorkerCall) -> int | None:
        """The call's status, or None if its packages cannot be loaded ahead."""
        key = preparation(call)
        if key in self.unfit:
            return None
        helper = self.preloaded.pop(key, None) or self._preload(call)
        if helper is None:
            self.unfit.add(key)
            self._empty_tempdir()
            return None
        self.preloaded[key] = helper
        if len(self.preloaded) > MOST_PRELOADED:
            self.preloaded.pop(next(iter(self.preloaded)))[1].close()
        helper[1].send({**call, "packages": []})
        status = helper[1].receive()
        if status is None:
            sys.exit("The R that held the call's packages was killed.")
        return status

    def _preload(self, call: WorkerCall) -> tuple[int, MessagePipe] | None:
        def load_and_serve(childs_end: MessagePipe) -> None:
            _set_variables(call["libraries"])
            is_loaded = self.r.call("load_ahead", call["packages"])[0]
            # A thread does not survive a fork, and any lock that it held stays locked.
            if is_loaded and len(list(Path("/proc/self/task").iterdir())) == 1:
                childs_end.send(True)
                Parent(self.r, childs_end).serve()

        pid, parents_end = self._fork(load_and_serve)
        if parents_end.receive():
            return pid, parents_end
        parents_end.close()
        return None


def _rpy2_version() -> str:
    try:
        return metadata.version("rpy2-rinterface")
    except metadata.PackageNotFoundError:  # Before 3.6, rpy2 came in one piece.
        return metadata.version("rpy2")


def serve(pipe: MessagePipe) -> None:
    pipe.receive()
    r = EmbeddedR()
    r.call("fetch_functions", ["base", "compiler", "stats"])
    gc.disable()  # In a fork, a collection would copy every page that it visits.
    pipe.send({"versions": {"rpy2": _rpy2_version()}})
    Parent(r, pipe).serve()
