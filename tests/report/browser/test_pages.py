"""The pages that a porter sees, opened in Chromium: their own tests, trace, package, replay, confidential."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtwin import compare, settings
from rtwin.report.cases import Case, Excerpt
from rtwin.report.command import run_and_report
from rtwin.report.run import Run
from rtwin.results.journal import (
    Check,
    Drift,
    FailingCall,
    Group,
    Listing,
    NeverMissing,
    Overview,
    RCall,
    SourceLine,
    Trace,
    Unreached,
)

PHONE, LAPTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 720}
NAMES = [f"table_{letter}" for letter in "abcdefghijkl"]


@pytest.fixture(scope="module")
def port():
    """One parametrised test of 12 results. The first four agree."""
    values = np.linspace(1.5, 40.5, 30)
    cases = (
        Case(
            f"test_port.py::test_result[{name}]",
            position=at,
            ending="failed" if at > 3 else "passed",
            checks=(Check(None, compare(values + at, (values + at) * (1 + (at > 3) / 10))),),
            python=(Excerpt("port.py", 1, "def port():\n\n    return 1"),),
            hashes={"port.py": "5" * 64},
        )
        for at, name in enumerate(NAMES)
    )
    return Run(tuple(cases))


@pytest.fixture
def reported(tmp_path, monkeypatch):
    """Reports groups as a command does, and gives the folder."""

    def report(*groups, **chosen):
        monkeypatch.setattr(settings, "_active", settings.load(tmp_path, **chosen))
        run_and_report(Namespace(command="rtwin analysis", out=tmp_path / "out"), lambda: groups)
        return tmp_path / "out"

    return report


def listed(page):
    return [" ".join(row.split()) for row in page.locator("#index .results li:visible").all_inner_texts()]


def right_edge(page):
    return page.evaluate("document.documentElement.scrollWidth")


@pytest.mark.parametrize("screen", [PHONE, LAPTOP])
def test_the_first_screen_lists_every_result_with_its_cause(opened, port, screen):
    page = opened(port, viewport=screen)
    assert page.inner_text("h1") == "R and Python differ in 8 of 12 results"
    rows = listed(page)
    assert [next(name for name in NAMES if name in row) for row in rows] == NAMES[4:] + NAMES[:4]
    assert not any("Fix first" in row for row in rows)
    cut = page.locator(".cause span").evaluate_all("all => all.filter(e => e.scrollWidth > e.clientWidth)")
    assert cut == []
    assert all("Differs" in row and "30 values" in row for row in rows[:8])
    last = page.locator("#index .results li").last.bounding_box()
    assert screen == PHONE or last["y"] + last["height"] <= screen["height"]
    assert right_edge(page) <= screen["width"]
    assert "Fix the port" in page.inner_text(".meanings")


def test_one_result_can_be_linked_to_with_its_picture_its_rows_and_the_trail(opened, port, case):
    page = opened(Run((*port.cases, case("other"))))
    page.locator("#index").get_by_role("link", name="table_c").click()
    page.wait_for_function("() => document.title.startsWith('Agrees: test_result: table_c')")
    assert page.locator(":target .quantities").is_visible()
    page.goto(page.url.replace("table-c", "table-e"))
    assert page.locator(":target svg").is_visible()
    rows = page.locator(":target").get_by_role("link", name="differences.csv").get_attribute("href")
    assert rows == "differences.csv"
    for media in ("screen", "print"):
        page.emulate_media(media=media)
        assert "5" * 64 in page.inner_text(".section:visible .audit")
        assert f"pandas {pd.__version__}" in page.inner_text(".trail:visible")


def test_results_that_are_checked_in_any_order_give_the_same_advice(opened):
    script = RCall("script", "d <- read.csv(file)\ntotal <- sum(d)\nother <- 2", "a.R")
    for names in (["d", "total", "other"], ["other", "total", "d"]):
        cases = (
            Case(
                f"test_it.py::test_{name}",
                position=at,
                checks=(Check(None, compare(1.5, 2.5)),),
                calls=(script,),
            )
            for at, name in enumerate(names)
        )
        assert listed(opened(Run(tuple(cases)))) == [
            "Differs test_d Fix first the value differs",
            "Differs downstream test_total follows from test_d, which R uses to compute it",
            "Differs test_other the value differs",
        ]


def test_a_search_still_holds_after_going_back(opened, port):
    page = opened(port)
    page.get_by_label("Search results").fill("table_k")
    address = page.url
    page.goto("about:blank")
    page.go_back()
    assert page.url == address
    page.wait_for_function("() => document.querySelector('.found').textContent == 'Showing 1 of 12 results.'")


def test_code_is_copied_by_keyboard(opened, port):
    page = opened(port, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy port.py").press("Enter")
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "def port():\n\n    return 1"


def test_broken_and_failed_look_different(opened, case):
    page = opened(Run((case("a", ending="error", message="E  KeyError"), case("b", ending="failed"))))
    looks = page.locator("#index .results :is(.badge.broken, .badge.failed)").evaluate_all(
        "all => all.map(e => [getComputedStyle(e).color, getComputedStyle(e, '::before').content])"
    )
    assert all(one != other for one, other in zip(*looks, strict=True))


def test_a_trace_shows_both_scripts_at_the_statements_that_first_differ(opened, reported):
    def script(language, length, at):
        text = "\n\n" + "\n".join(f"x{n} = {n}" for n in range(3, length))
        return Listing(
            f"a.{language}", language, text, {at - 1: "matched", at: "first", at + 1: "downstream"}
        )

    listings = script("r", 200, 150), script("python", 90, 40)
    trace = Trace(((SourceLine("a.r", 150, "x150"), SourceLine("a.python", 40, "x40")),), None, listings)
    checks = (
        Check("late.csv", compare(3.5, 4.5), downstream_of="size"),
        Check("size", compare(1.5, 2.5), trace=trace),
    )
    page = opened(reported(Group("analysis", checks)), viewport=LAPTOP)
    first, second = listed(page)
    assert "Fix first first difference at a.r:150 and a.python:40" in first
    assert "Differs downstream" in second
    assert page.locator(".marked .first").all_inner_texts() == ["x150 = 150", "x40 = 40"]
    page.wait_for_function("() => document.querySelector('.marked .code').scrollTop > 0")
    in_r, in_python = (line.bounding_box() for line in page.locator(".marked .first").all())
    assert in_r["x"] + in_r["width"] <= in_python["x"]
    assert in_r["y"] == pytest.approx(in_python["y"], abs=2)
    page.set_viewport_size(PHONE)
    assert right_edge(page) <= PHONE["width"]
    page.emulate_media(media="print")
    hidden = page.locator(".marked .code").evaluate_all(
        "all => all.map(e => e.scrollHeight - e.clientHeight)"
    )
    assert hidden == [0, 0]


def test_a_package_shows_its_failing_calls_whole_and_its_unverified_lines(opened, reported):
    long_call = f"area(c({', '.join(map(str, range(200)))}))"
    calls = [
        FailingCall("from a test", "1 value differs", code, test=f"def test_{n}(): ...")
        for n, code in enumerate(["area(1)", long_call])
    ]
    checks = (
        Check("length", compare(1.5, 1.5)),
        Check("area", compare(1.5, 2.5), failing_calls=tuple(calls)),
        Check("plot", None, no_verdict="no case"),
        Check("volume", None, no_verdict="not ported"),
    )
    source = Listing("R/area.R", "r", "if (x)\n  1\nelse 2", {2: "checked", 3: "unchecked"})
    group = Group("shapes", checks, overview=Overview(("Coverage: 50%",), (source,)))
    page = opened(reported(group), permissions=["clipboard-read", "clipboard-write"])
    badges = page.locator("#index .results .badge").all_inner_texts()
    assert badges == ["Differs", "Not ported", "No case", "Agrees"]
    assert "Coverage: 50%" in page.inner_text("#index .sign-off")
    assert page.inner_text(".source .code .unchecked") == "else 2"
    page.get_by_text("1 more failing call").click()
    assert long_call in page.inner_text(".more-calls")
    page.locator(".more-calls").get_by_role("button", name="Copy A test to paste").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "def test_1(): ..."


def test_the_report_of_a_pair_opens_with_the_facts_for_sign_off(opened, reported):
    overview = Overview(
        r_commands=("Rscript report.R",),
        python_commands=("python -m pipeline",),
        unreached=(Unreached("report.R", 3, "never ran"),),
        never_missing=(NeverMissing("data/in.csv", ("price",)),),
    )
    checks = Check("totals", compare(1.5, 1.5)), Check("log.txt", None, excluded="in --ignore")
    february = replace(overview, data={"data": "deliveries/february"})
    groups = (
        Group("monthly", checks, (), overview, "january"),
        Group("monthly", checks, (), february, "february"),
    )
    page = opened(reported(*groups), viewport=LAPTOP)
    assert page.inner_text("h1") == "R and Python agree"
    assert " ".join(page.inner_text("#index .sign-off").split()) == (
        "R Rscript report.R Python python -m pipeline "
        "Data sets january february (deliveries/february in place of data) Excluded log.txt (in --ignore) "
        "Not reached report.R:3 never ran data/in.csv never had a missing value in price"
    )
    for name in ("Code", "Audit trail"):
        page.locator(".verdict").get_by_role("link", name=name).click()
        assert page.inner_text(":target") == name


def test_a_replay_says_so_even_on_a_phone_and_drift_names_its_check(opened, case):
    call = RCall("code", "1", versions={"R": "4.5.1"}, replayed=True, recording="fixtures/recordings/a.json")
    drifted = case("rates")
    minded = replace(drifted.checks[0], drift=Drift("It moved.", {"R": "4.2.2"}))
    page = opened(
        Run((case("a", calls=(call,)), replace(drifted, checks=(minded,))), "replay"), viewport=PHONE
    )
    assert "replayed from recordings" in page.inner_text(".verdict")
    assert "in rates." in page.inner_text("#index .callout")
    page.locator("#index").get_by_role("link", name="rates").click()
    assert "recorded, in the check." in page.inner_text("#rates")


def test_a_confidential_page_has_verdicts_and_no_data(opened, reported):
    pay = pd.DataFrame({"Okafor": [57.25, 91.75, 3.5]})

    place = reported(Group("analysis", (Check(None, compare(pay, pay * 2)),)), confidential=True)
    page = opened(place)
    assert "<name 1>: " in listed(page)[0]
    assert "Confidential" in page.inner_text("#index")
    assert page.locator("svg, img").count() == 0
    assert sorted(path.name for path in Path(place).iterdir()) == ["index.html", "results.json", "summary.md"]
    assert not any(secret in page.content() for secret in ("Okafor", "57.25"))
