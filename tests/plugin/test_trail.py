import csv
import hashlib

import pytest


@pytest.fixture(scope="module")
def suite(project):
    return project("port")


@pytest.fixture(scope="module")
def finished(suite):
    return suite.rtwin("report", ".", PYTHONIOENCODING="ascii")


@pytest.mark.parametrize("test", ["test_total[1]", "test_total[2]"])
def test_every_file_that_the_port_ran_or_read_is_hashed(suite, finished, test):
    names = ["test_port.py", "port.py", "lib/scale.py", "data/rates.csv"]
    wanted = {
        name: hashlib.sha256((suite.root / name).read_bytes().replace(b"\r", b"")).hexdigest()
        for name in names
    }
    assert finished.tests[test]["hashes"] == wanted


def test_a_port_that_is_run_as_a_script_is_shown(finished):
    assert "port.py" in [excerpt["path"] for excerpt in finished.tests["test_total[1]"]["python"]]


def test_the_rows_are_those_of_the_moment_of_the_check(suite, finished):
    with (suite.root / "reports" / "differences.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [float(row["python"]) for row in csv.DictReader(file)] == [n + 0.5 for n in range(30)]


def test_a_console_that_lacks_a_sign_still_gets_the_verdict(finished):
    assert "test_changed_afterwards  DIFFERS" in finished.output
    assert finished.code == 1
