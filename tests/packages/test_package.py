"""`rtwin package` and `package_tests`, on our own package premium."""

import importlib
import re
import shutil
import zlib
from pathlib import Path

import pytest

from rtwin import settings
from rtwin.cli import main
from rtwin.results import journal

HERE = Path(__file__).parent
PORT = (HERE / "premium_port.py").read_text("utf-8")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A project with R's side recorded, so that each port below is judged without R."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(HERE / "premium", folder / "premium")
    shutil.copy(HERE / "premium_port.py", folder)
    return folder


@pytest.fixture
def validate(recorded, capsys):
    def validate(port=PORT, *flags, package="./premium", **changes):
        name = f"port_{zlib.crc32(port.encode())}"  # Python would take an edited file for its cached self.
        (recorded / f"{name}.py").write_text(port, "utf-8")
        importlib.invalidate_caches()
        before = settings.activate(settings.load(recorded, **{"mode": "record"} | changes))
        try:
            with journal.held_back() as entries:
                status = main(["package", package, f"{name}.py", *flags])
        finally:
            settings.activate(before)
        checks = {entry.name: entry for entry in entries if isinstance(entry, journal.Check)}
        overviews = [entry for entry in entries if isinstance(entry, journal.Overview)]
        return status, checks, "".join(capsys.readouterr()), overviews

    return validate


def verdicts(checks):
    return {
        name: check.no_verdict or ("agrees" if check.passed else "differs") for name, check in checks.items()
    }


def test_each_export_gets_a_row_live_and_replayed(validate):
    for changes in {"mode": "record"}, {"mode": "replay", "r": "no-r-here"}:
        status, checks, said, (overview,) = validate(**changes)
        assert status == 1
        assert verdicts(checks) == {
            **dict.fromkeys(("ageBand", "claimSpread", "lossRatio", "netPrice"), "agrees"),
            **dict.fromkeys(("grossPrice", "quoteSheet", "taxOn"), "not ported"),
            **dict.fromkeys(("applyRule", "simulateClaims"), "no case"),
        }
        # 120 is there twice, 7777 is not to be run, and one call ends in an error.
        assert re.search(r"^netPrice +AGREES  4 calls", said, re.MULTILINE)
        assert "1 call, as it takes a function" in said
        assert "1 call, as it draws random numbers" in said
        assert "those that others call first: taxOn, grossPrice, quoteSheet." in said
        assert "Coverage: 58% of the R code, 10 of 17 lines" in said
    claims = next(listing for listing in overview.listings if listing.path == "premium/R/claims.R")
    unchecked = [
        claims.text.split("\n")[line - 1] for line, mark in claims.marks.items() if mark == "unchecked"
    ]
    assert [line.strip()[:17] for line in unchecked] == ["return(stats::mad", "stats::rexp(n, 1 "]

    # With no new recording: each wrong port is refused, and what it ran no longer counts as covered.
    for right, wrong, function in [
        ("ddof=1", "ddof=0", "claimSpread"),
        ("na_rm=False", "skipna=False, na_rm2=False", "claimSpread"),
        ("gross < 0", "gross < -5", "netPrice"),
        ('raise ValueError("a price', 'raise NotImplementedError("a price', "netPrice"),
        ('"region", as_index=False', '"region", as_index=False, sort=False', "lossRatio"),
    ]:
        _, checks, said, _ = validate(PORT.replace(right, wrong), mode="replay")
        assert verdicts(checks)[function] == "differs"
    assert "Coverage: 47%" in said


def test_variations_find_what_the_examples_hide(validate):
    status, checks, said, _ = validate(PORT, "--vary", "--only", "age_band,claimSpread", "--only", "netPrice")
    assert status == 1
    assert verdicts(checks) == {"ageBand": "differs", "claimSpread": "differs", "netPrice": "agrees"}
    assert re.search(r'R +claimSpread\(claims = c\(.*method = "mad"', said)
    assert re.search(r"Python +age_band\(age=np.array\(\[0.0", said)


def test_an_installed_package_has_its_examples(validate):
    port = "def spline_knots(object): ...\n"
    status, checks, said, _ = validate(port, "--only", "splineKnots", package="splines", mode="live")
    assert (status, checks["splineKnots"].no_verdict) == (2, "no case")
    assert "as it takes an object of class" in said
    assert "exports no function knots" in validate(port, "--only", "knots", package="splines", mode="live")[2]


def test_pytest_has_a_test_for_each_function(recorded, pytester):
    shutil.copytree(recorded / "premium", pytester.path / "premium")
    pytester.makepyfile(
        port=PORT,
        test_port="""
        import port
        from rtwin import package_tests

        options = {"net_price": {"rtol": 1e-6}}
        test_premium = package_tests("./premium", port, ignore="tax_on", options=options)
        """,
    )
    pytester.runpytest_subprocess("--rtwin-mode=record").assert_outcomes(passed=4, failed=2, skipped=2)
    edited = pytester.path / "premium" / "tests" / "testthat" / "test-premium.R"
    edited.write_text(edited.read_text() + "netPrice(1)\n")
    stale = pytester.runpytest_subprocess("--rtwin-mode=replay")
    stale.assert_outcomes(failed=8)
    stale.stdout.fnmatch_lines(["*test-premium.R*"])
