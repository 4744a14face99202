"""Workers: threads, forks, Ctrl-C, the Rscript engine, and that nothing outlives the user's process."""

import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rtwin import RError, RTimeout, r, settings
from rtwin.bridge.installation import runtime

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these look at processes through /proc")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def family_of(pid):
    children = [
        int(child)
        for file in Path(f"/proc/{pid}/task").glob("*/children")
        for child in file.read_text().split()
    ]
    return [member for child in children for member in (child, *family_of(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.fixture
def busy(project, tmp_path):
    """Start a user's process, and return once its R is in an endless loop."""
    started, temporary, processes = tmp_path / "started", tmp_path / "temporary", []
    temporary.mkdir()

    def start(fork=True):
        code = f"""
            import signal
            from rtwin import r
            signal.signal(signal.SIGINT, signal.default_int_handler)
            r = r.options(fork={fork}, writable=["{tmp_path}"])
            try:
                r("library(splines); system('setsid sleep 200 &'); file.create(tempfile(), f); repeat {{}}",
                  f="{started}")
            except KeyboardInterrupt:
                print("interrupted", r("1 + 1"))
        """
        processes.append(project.start_python(code, TMPDIR=str(temporary)))
        eventually(lambda: started.exists() or processes[0].poll() is not None)
        assert list(temporary.iterdir())
        return processes[0], family_of(processes[0].pid), temporary

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_ctrl_c_stops_the_call_and_a_normal_exit_leaves_nothing(busy):
    process, family, temporary = busy()
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=120)[0] == "interrupted 2.0\n"
    assert (list(filter(is_running, family)), list(temporary.iterdir())) == ([], [])


@pytest.mark.parametrize("fork", [True, False])
def test_nothing_outlives_a_killed_process(busy, fork):
    process, family, temporary = busy(fork)
    assert len(family) >= 4
    os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: not any(map(is_running, family)))
    assert not list(temporary.iterdir())


def test_a_call_leaves_no_process_and_no_file():
    pid, folder = r(
        "list(as.integer(system('setsid sleep 200 >/dev/null & echo $!', intern = TRUE)), getwd())"
    )
    assert not is_running(pid)
    eventually(lambda: not Path(folder).exists())  # The worker removes it once the reply has been read.


def test_a_worker_that_died_is_replaced():
    parent = r("as.integer(strsplit(readLines('/proc/self/stat'), ' ')[[1]][4])")
    os.kill(parent, signal.SIGKILL)
    eventually(lambda: not is_running(parent))
    assert r("1 + 1") == 2


def test_threads_get_their_own_answers_and_one_timeout_harms_no_other():
    with ThreadPoolExecutor(3) as pool:
        stuck = pool.submit(r.options(timeout=0.5), "Sys.sleep(100)")
        assert list(pool.map(lambda n: r("Sys.sleep(0.02); n * 2L", n=n), range(30))) == list(range(0, 60, 2))
        assert isinstance(stuck.exception(), RTimeout)


def test_a_fork_of_the_users_process_has_its_own_worker(project):
    code = """
        import os, sys
        from rtwin import r
        def worker(): return r("sub('call-.*', '', getwd())")
        first = worker()
        if os.fork() == 0:
            sys.exit(worker() == first)
        print(os.wait()[1], worker() == first)
    """
    assert project.python(code) == "0 True\n"


def test_rscript_does_all_that_the_forking_engine_does(project, calls):
    once = r.options(fork=False)
    project.write("a.R", "plot(d); fit <- lm(y ~ x, d); quit()")
    left = once.script("a.R", inputs={"d": r("data.frame(x = 1:3, y = c(2, 4, 7))")})
    assert left["fit"]["estimate"]["x"] == pytest.approx(2.5)
    assert (len(calls[1].figures), "rpy2" in calls[1].versions) == (1, False)
    with pytest.raises(RError, match="asked for input"):
        once("readLines(stdin(), 1)")
    with pytest.raises(RError, match="signal 9"):
        once("tools::pskill(Sys.getpid(), 9)")
    with pytest.raises(RTimeout):
        once.options(timeout=1)("repeat {}")


def test_the_next_rscript_starts_ahead_and_yet_sees_the_environment_of_its_call(monkeypatch):
    once = r.options(fork=False)
    server = once("as.integer(strsplit(readLines('/proc/self/stat'), ' ')[[1]][4])")
    waiting = family_of(server)
    text = 'Zürich \\x41 "a"\n' + "€" * 5000  # more than R's console reads at a time
    monkeypatch.setenv("STUDY", text)
    pid, seen, option = once("list(Sys.getpid(), Sys.getenv('STUDY'), getOption('rtwin'))")
    assert (pid in waiting, seen, option) == (True, text, None)


@pytest.mark.parametrize("fork", [True, False])
def test_a_writable_folder_that_is_made_anew_between_calls_stays_writable(tmp_path, fork):
    folder = tmp_path / "out"
    for _ in range(2):
        folder.mkdir()
        r.options(fork=fork, writable=[folder])("writeLines('a', file.path(folder, 'a'))", folder=folder)
        assert (folder / "a").read_text() == "a\n"
        time.sleep(0.05)
        shutil.rmtree(folder)


def test_an_r_that_rpy2_cannot_load_runs_under_rscript(project):
    home = runtime.locate(settings.current()).home
    project.write("site/rpy2/__init__.py", "raise OSError('cannot load library libR.so')")
    code = "from rtwin.cli import main; main(['doctor'])"
    path = os.pathsep.join([str(project.root / "site"), *sys.path])
    said = project.python(code, PYTHONPATH=path, RTWIN_R=str(home), RTWIN_FORK="true")
    assert "Rscript, started ahead of each call, since rpy2 cannot load this R: OSError" in said
    assert said.endswith("Ready.\n")


def test_a_space_in_tmpdir(project, tmp_path):
    (tmp_path / "a b").mkdir()
    process = project.start_python("from rtwin import r; print(r('1 + 1'))", TMPDIR=str(tmp_path / "a b"))
    assert process.communicate(timeout=120)[0] == "2.0\n"
