import pytest

from rtwin import settings
from rtwin.pairs.selection import groups
from rtwin.pairs.table import parse_options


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


class Checks(dict):
    """A run's results by name, less those that are excluded."""

    def __init__(self, group):
        super().__init__({check.name: check for check in group.checks if not check.excluded})
        self.excluded = [check.name for check in group.checks if check.excluded]
        self.overview = group.overview


def _command(command, write, configure):
    configure()

    def checks(
        r_code, python_code, *, scripts=("project/a.R", "project/a.py"), cwd=None, python=None, **options
    ):
        paths = [write(code, name) for code, name in zip((r_code, python_code), scripts, strict=True)]
        table = {name.replace("_", "-"): value for name, value in options.items()}
        table |= {name: str(value) for name, value in (("cwd", cwd), ("python", python)) if value}
        given = parse_options("the test", table)
        vars(given).update(name=command, what=list(map(str, paths)), command=f"rtwin {command}")
        [group] = groups(given)
        return Checks(group)

    return checks


@pytest.fixture
def run(write, configure):
    """The checks, by name, of `rtwin run` on two scripts with this code."""
    return _command("run", write, configure)


@pytest.fixture
def trace(write, configure):
    return _command("trace", write, configure)
