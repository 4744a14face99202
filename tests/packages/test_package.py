"""`rtwin package` and `package_tests`, on our own package premium."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from rtwin import RtwinError
from rtwin.packages.pair import PackagePair

HERE = Path(__file__).parent
PORT = (HERE / "premium_port.py").read_text("utf-8")
UNFINISHED = dict.fromkeys(("grossPrice", "quoteSheet", "taxOn"), "not ported") | {
    "simulateClaims": "no case"
}


@pytest.fixture(scope="module")
def premium(shared_project):
    return shared_project.copy("premium")


def test_each_export_gets_a_result_live_and_replayed(premium):
    for changes in {"mode": "record"}, {"mode": "replay", "r": "no-r-here"}:
        found = premium.validate("./premium", PORT, **changes)
        assert found.verdicts() == UNFINISHED
        # 120 is there twice, 7777 is not to be run, and one call ends in an error.
        assert found["netPrice"].comparison.scope.startswith("4 calls")
        assert "the most used first: taxOn, grossPrice, quoteSheet." in found.summary
        assert list(found.group.overview.hashes) == ["port.py"]


def test_wrong_ports_are_refused_with_no_new_recording(premium):
    port = PORT.replace("ddof=1", "ddof=0").replace("raise ValueError", "raise NotImplementedError")
    port = port.replace("as_index=False", "as_index=False, sort=False")
    found = premium.validate("./premium", port)
    assert found.verdicts() == UNFINISHED | dict.fromkeys(("claimSpread", "netPrice", "lossRatio"), "differs")
    assert [call.r_code for call in found["claimSpread"].failing_calls] == [
        'claimSpread(c(1, 3, NA), "sd", TRUE)',
        "claimSpread(c(120, 80, 455, 10, 64))",
    ]
    assert "port.py" in found["netPrice"].failing_calls[0].traceback


@pytest.mark.slow
def test_the_command_uses_the_table_of_its_pair(premium, capsys):
    table = """
        [tool.rtwin.pairs.premium]
        r-package = "premium"
        python-module = "port"
        calls = ["more_calls.R"]
        ignore = ["grossPrice", "quote_sheet", "taxOn", "simulateClaims"]
        functions.netPrice = { name = "net", arguments = { "vat.rate" = "tax" } }
    """
    port = PORT.replace("net_price", "net").replace("vat_rate", "tax")
    premium.write({"port.py": port, "more_calls.R": "ageBand(read.csv('ages.csv')$age)"})
    command = partial(premium.command, "./premium", "port.py", pyproject=table)
    premium.write({"ages.csv": "age\n30\n70\n"})
    assert command() == 0
    premium.write({"ages.csv": "age\n30\n25\n"})
    capsys.readouterr()
    assert command("--only", "age_band", "--json") == 1
    assert "def test_ageBand_1():" in json.dumps(json.loads(capsys.readouterr().out))
    (premium.folder / "ages.csv").unlink()
    assert command() == 2
    assert "more_calls.R" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"python-modul": "a"}, "has no key python-modul"),
        ({"calls": 1}, "calls must be a list of R files"),
        (
            {"python-module": "a", "functions": {"f": {"rtol": "small"}}},
            r"functions.f of \[tool.rtwin.pairs.p\], rtol must be a number",
        ),
        ({}, "needs the key python-module"),
    ],
)
def test_a_wrong_table(table, said):
    with pytest.raises(RtwinError, match=said):
        PackagePair.from_table("p", {"r-package": "a", **table})


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"only": ["netPrize"]}, "no function netPrize. The nearest names are netPrice"),
        (
            {"functions": {"netPrice": {"name": "absent"}}},
            "names absent, which the port port.py does not have",
        ),
        ({"calls": ["absent.R"]}, "absent.R, which is not a file"),
    ],
)
def test_a_name_that_does_not_exist(premium, table, said):
    with pytest.raises(RtwinError, match=said):
        premium.validate("./premium", PORT, table)


def test_recordings_made_by_the_release_before_the_log_replay(project):
    project.copy("premium")
    shutil.copytree(HERE / "released", project.folder / "fixtures" / "recordings")
    found = project.validate("./premium", PORT.replace("ddof=1", "ddof=0"), mode="replay", r="no-r-here")
    assert found.verdicts() == UNFINISHED | {"applyRule": "no case", "claimSpread": "differs"}
    varied = project.validate(
        "./premium", PORT, {"only": ["ageBand"], "vary": True}, mode="replay", r="no-r-here"
    )
    assert varied["ageBand"].failing_calls[0].r_code == "ageBand(age = c(0, 40, 71))"
    used = {Path(call.recording).name for one in (found, varied) for call in one.group.calls}
    assert used == {file.name for file in (HERE / "released").iterdir()}


@pytest.mark.slow
def test_an_installed_package_has_its_examples(project):
    found = project.validate(
        "splines", "def spline_knots(object): ...\n", {"only": ["splineKnots"]}, mode="live"
    )
    assert found.verdicts() == {"splineKnots": "no case"}
    assert "an object that the port did not make" in found["splineKnots"].error


@pytest.mark.slow
def test_pytest_has_a_test_for_each_function(premium, pytester):
    shutil.copytree(premium.folder / "premium", pytester.path / "premium")
    pytester.makepyfile(
        port=PORT,
        test_port="""
        import port
        from rtwin import package_tests

        options = {"net_price": {"rtol": 1e-6}}
        test_premium = package_tests("./premium", port, ignore="tax_on", options=options)
        """,
    )
    pytester.runpytest_subprocess("--rtwin-mode=record").assert_outcomes(passed=5, failed=3)
    edited = pytester.path / "premium" / "tests" / "testthat" / "test-premium.R"
    edited.write_text(edited.read_text() + "netPrice(1)\n")
    stale = pytester.runpytest_subprocess("--rtwin-mode=replay")
    stale.assert_outcomes(failed=8)
    stale.stdout.fnmatch_lines(["*test-premium.R*"])
