import shutil

import pytest


@pytest.fixture(scope="module")
def recorded(project):
    made = project("recorded")
    assert made.pytest("--rtwin-mode=record").code == 0
    return made


@pytest.fixture
def suite(project, recorded):
    made = project()
    shutil.copytree(
        recorded.root, made.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    return made


@pytest.mark.slow
def test_drift_shows_with_both_sets_of_versions(suite):
    finished = suite.rtwin("report", ".", PROJECT_RATE="3")
    (call,) = finished.tests["test_rate"]["r_calls"]
    assert call["drift"]["recorded_versions"]["R"] == call["versions"]["R"]
    assert finished.tests["test_sum"]["r_calls"][0]["drift"] is None
    assert "drift in test_rate.py::test_rate" in finished.output
    assert "Recorded with" in finished.page
    assert finished.code == 0


@pytest.mark.slow
def test_unused_recordings_are_listed_and_removed_only_on_request(suite):
    before = suite.recordings()
    (suite.root / "test_sum.py").unlink()

    listed = suite.pytest("--rtwin-mode=replay")
    assert "Unused: 1 recording." in listed.output
    assert suite.recordings() == before

    removed = suite.rtwin("report", ".", "--mode", "replay", "--remove-unused", "-n", "2")
    assert "Removed 1 unused recording." in removed.output
    (call,) = removed.tests["test_rate"]["r_calls"]
    assert call["replayed"]
    assert suite.recordings() == [call["recording"].rpartition("/")[2]]


@pytest.mark.parametrize(
    ("arguments", "first_line"),
    [
        (["test_rate.py"], ""),
        (["-k", "test_rate"], ""),
        (["-o", "testpaths=test_rate.py"], ""),
        ([], "import pytest; pytest.importorskip('absent')"),
        ([], "import pytest; pytestmark = pytest.mark.skip"),
    ],
)
@pytest.mark.slow
def test_a_partial_run_removes_nothing(suite, arguments, first_line):
    before = suite.recordings()
    suite.write("test_sum.py", f"{first_line}\n{(suite.root / 'test_sum.py').read_text()}")
    finished = suite.pytest("--rtwin-mode=replay", "--rtwin-remove-unused", *arguments)
    assert "No recording was removed" in finished.output
    assert suite.recordings() == before
