"""The port's process: its errors, its paths, an old Python, signals and limits."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from rtwin import RTimeout
from rtwin.results import confidential
from rtwin.sandbox import in_port, port, scratch, windows_paths
from rtwin.scripts import running
from rtwin.scripts.running import Plan
from rtwin.settings import Settings

RTWIN = [sys.executable, "-c", "import sys, rtwin.cli; sys.exit(rtwin.cli.main())"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc and POSIX signals")


@pytest.fixture
def port_error(write, configure):
    def error_of(code, **settings):
        configure(**settings)
        plan = Plan.of_scripts(write("1", "project/a.R"), write(code, "project/a.py"))
        with running.python_side(plan) as ran:
            return ran.error

    return error_of


def test_the_traceback_keeps_every_line_of_the_ports(port_error):
    steps = "".join(f"def step{at}():\n    step{at + 1}()\n" for at in range(12))
    code = f"import json\n{steps}def step12():\n    json.loads('Zebulon')\nprint('x' * 5_000_000)\nstep0()"
    said = str(port_error(code))
    assert said.startswith("a.py stopped with JSONDecodeError at a.py:27")
    assert (said.count('project/a.py", line'), said.count('File "')) == (14, 15)
    assert "rtwin-run-" not in said
    hidden = confidential.error(port_error(code, confidential=True))
    assert "JSONDecodeError at a.py:27" in hidden
    assert "Zebulon" not in hidden


def test_a_failing_port_with_one_long_line(port_error):
    said = str(port_error('print("x" * 5_000_000)\nraise SystemExit(3)'))
    assert "exit status 3" in said
    assert len(said) < 1000


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("input()", "EOFError"),
        ("open('../data.csv')", "wider --cwd"),
        ("import nowhere", "--python"),
        ("1 +", "line 1"),
    ],
)
def test_a_port_that_fails_says_why(port_error, code, message):
    assert message in str(port_error(code))


def test_a_port_that_prints_without_end_is_stopped(port_error):
    assert isinstance(port_error("while True: print('x' * 1000)", timeout=0.3), RTimeout)


@on_linux
def test_a_port_may_print_any_text_by_any_means(port_error, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    said = str(port_error("print('≤', flush=True); open('/dev/stdout', 'w').write('direct'); exit(1)"))
    assert said.endswith("≤\ndirect")


def test_a_sandbox_runs_one_process_after_another(write, configure, tmp_path):
    configure()
    module = write("value = 7", "project/module.py")

    def job(code):
        return {"kind": "code", "target": code, "arguments": [], "recorders": []}

    with port.sandbox([module.parent]) as box:
        first = box.run(
            "command", job("import module; open('kept', 'w').write(module.__file__)"), name="first"
        )
        second = box.run("command", job("print(open('kept').read())"), name="second")
        endless = box.start("command", job("import time; time.sleep(60)"), name="endless")
        assert (first.error, second.printed.strip()) == (None, str(module))
        assert endless.is_running()
    assert not endless.is_running()
    assert not box.job_folder.exists()
    assert list(module.parent.iterdir()) == [module]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            r'read("data\\x.csv"), r"out\new.csv", f"{top}\\data\\{name}"',
            'read("data/x.csv"), r"out/new.csv", f"{top}/data/{name}"',
        ),
        (r'top + "\\data\\", "..\\data", "data\x.csv"', r'top + "/data/", "../data", "data\x.csv"'),
        (r'"data\my file.csv"', '"data/my file.csv"'),
        (r'"data\n", r"\d+\.csv", r"\alpha", "\\", s.replace("\\data", ""), re.findall(r"\w.txt", s)', None),
    ],
)
def test_windows_paths_get_slashes(write, tmp_path, code, expected):
    write("", "data/x.csv")
    assert windows_paths.with_slashes(code, scratch.survey(tmp_path, Settings(tmp_path))) == (
        expected or code
    )


def old_python():
    found = [shutil.which("python3.8"), *Path("~/.pyenv/versions").expanduser().glob("3.8.*/bin/python")]
    return next(
        (
            one
            for one in filter(None, found)
            if not subprocess.run([one, "-V"], capture_output=True).returncode
        ),
        None,
    )


@pytest.mark.skipif(not old_python(), reason="there is no Python 3.8")
def test_the_port_runs_and_is_traced_on_python_3_8(trace, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    modules = [file.stem for file in Path(in_port.__file__).parent.glob("[a-z]*.py") if file.stem != "start"]
    code = (
        "import datetime, importlib\n"
        f"for name in {modules}: importlib.import_module('_rtwin_in_port.' + name)\n"
        "days = [datetime.datetime(2024, 1, day) for day in (1, 2, 4)]\n"
        "gaps = [(day - days[0]).days for day in days]\n"
        "open('a.csv', 'w').write('gap\\n' + '\\n'.join(map(str, gaps)))"
    )
    in_r = (
        'days <- as.POSIXct("2024-01-01") + c(0, 1, 2) * 86400\ngap <- as.numeric(days - days[1]) / 86400\n'
    )
    check = trace(f'{in_r}write.csv(data.frame(gap), "a.csv", row.names = FALSE)', code, python=old_python())[
        "a.csv"
    ]
    assert [line.line for line in check.trace.candidates[0]] == [1, 3]


def is_alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@on_linux
@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_nothing_outlives_a_signal(write, tmp_path, name):
    """The signal goes to the process group that the test starts, as a terminal's does."""
    write("Sys.sleep(60)", "project/a.R")
    code = "import os, time\nopen('t', 'w').write(str(os.getpid()))\nos.rename('t', 'pid')\ntime.sleep(60)"
    write(code, "project/a.py")
    (temporary := tmp_path / "temporary").mkdir()
    command = subprocess.Popen(
        [*RTWIN, "run", "a.R", "a.py"],
        cwd=tmp_path / "project",
        env={**os.environ, "TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(one, signal.SIG_DFL) for one in (signal.SIGINT, signal.SIGHUP)],
    )
    while not (found := list(temporary.glob(f"*/python/tree{tmp_path}/project/pid"))):
        assert command.poll() is None, command.stderr.read()
        time.sleep(0.05)
    pid = int(found[0].read_text())
    os.killpg(command.pid, getattr(signal, name))
    assert b"Traceback" not in command.communicate()[1]
    for _ in range(300):
        if not is_alive(pid) and not any(temporary.iterdir()):
            break
        time.sleep(0.05)
    assert (is_alive(pid), list(temporary.iterdir())) == (False, [])


@on_linux
def test_a_trace_on_a_full_disk(write, tmp_path):
    write('write.csv(data.frame(a = 1), "o.csv", row.names = FALSE)', "project/a.R")
    write("x = [at / 7 for at in range(600000)]\nopen('o.csv', 'w').write('a\\n2\\n')", "project/a.py")
    limited = ["sh", "-c", 'ulimit -f 3000; exec "$@"', "sh", *RTWIN, "trace", "a.R", "a.py"]
    done = subprocess.run(limited, cwd=tmp_path / "project", capture_output=True, text=True)
    assert (done.returncode, "temporary files is full" in done.stdout + done.stderr) == (2, True), done
    assert 'File "' not in done.stdout + done.stderr
