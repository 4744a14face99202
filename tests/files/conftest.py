import pytest

from rtwin.files.diff import diff as diff_files
from rtwin.results import journal


def _checks(command, *arguments, reading=None, **options):
    with journal.listening() as entries:
        command(*arguments, reading=reading or {}, **options)
    return [entry for entry in entries if isinstance(entry, journal.Check)]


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

    def diff(in_r, in_python, **options):
        sides = zip((in_r, in_python), ("r.csv", "python.csv"), strict=True)
        paths = [write(side, name) if isinstance(side, str) else side for side, name in sides]
        [check] = _checks(diff_files, *paths, **options)
        return check

    return diff
