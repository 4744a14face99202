import pytest

from rtwin import settings
from rtwin.results import journal
from rtwin.scripts.run import run as run_scripts
from rtwin.scripts.running import Scripts
from rtwin.scripts.trace import trace as trace_scripts


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch):
    for variable in "VIRTUAL_ENV", "CONDA_PREFIX":
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def write(tmp_path):
    def write(content, name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8")
        return path

    return write


@pytest.fixture
def configure(tmp_path):
    """Puts settings in force for the project in the test's folder."""
    before = settings.activate(None)
    yield lambda **values: settings.activate(settings.load(tmp_path / "project", **values))
    settings.activate(before)


def _command(command, write, configure):
    configure()

    def checks(
        r_code, python_code, *, scripts=("project/a.R", "project/a.py"), cwd=None, python=None, **options
    ):
        paths = [write(code, name) for code, name in zip((r_code, python_code), scripts, strict=True)]
        with journal.held_back() as entries:
            command(Scripts(*paths, cwd, python), reading={}, **options)
        return {entry.name: entry for entry in entries if isinstance(entry, journal.Check)}

    return checks


@pytest.fixture
def run(write, configure):
    """The checks, by name, of `rtwin run` on two scripts with this code."""
    return _command(run_scripts, write, configure)


@pytest.fixture
def trace(write, configure):
    return _command(trace_scripts, write, configure)
