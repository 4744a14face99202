import pytest

from rtwin.files.diff import diff as diff_files
from rtwin.pairs.table import parse_options


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def diff(write):
    """The check of two paths, or of two CSV files with this text."""

    def diff(in_r, in_python, reading=None, **options):
        sides = zip((in_r, in_python), ("r.csv", "python.csv"), strict=True)
        paths = [write(side, name) if isinstance(side, str) else side for side, name in sides]
        flags = parse_options(
            "the test", {name.replace("_", "-"): one for name, one in options.items()}
        ).flags
        return diff_files(*paths, reading=reading or {}, flags=flags)

    return diff
