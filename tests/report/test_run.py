import pytest

from rtwin.report import formats, headlines
from rtwin.report.run import Run
from rtwin.results.journal import Check


def test_the_documented_examples_lead_and_faults_lead_them(case):
    run = Run(
        (
            case("a", said={"family": "Classification"}),
            case("b", said={"family": "Documented examples"}),
            case("c", 1.0, 2.0, said={"family": "Regression"}),
        )
    )
    assert [section.title for section in run.sections] == ["c", "b", "a"]


def test_a_section_claims_the_weakest_agreement_of_its_tests(case):
    flipped = case("a", [1.0, -2.0], [-1.0, 2.0], options={"up_to": "sign"}, id="test_it.py::test_2")
    (section,) = Run((case("a"), flipped, case("a", 1.5, 1.5 + 3e-10, id="test_it.py::test_3"))).sections
    assert (section.agreement, formats.digits(section.digits), formats.port_gap(section)) == (
        "invariance",
        "9",
        "off by up to 2e-10",
    )


def test_one_skipped_test_keeps_a_section_from_agreeing(case):
    run = Run((case("a"), case("a", id="test_it.py::test_2", ending="skipped", checks=())))
    (section,) = run.sections
    assert (formats.label(section), section.agreement, section.digits) == ("Partly run", None, None)
    assert headlines.headline(run) == "R and Python agree, but 1 of 2 results was not run"


@pytest.mark.parametrize("reason", ["no partner", "no case", "not ported", "not understood"])
def test_exit_code_0_needs_every_result_compared_or_excluded(case, reason):
    open_ended = case("open", checks=(Check("x", None, no_verdict=reason),))
    excluded = case("excluded", checks=(Check("x", None, excluded="in --ignore"),))
    error = case("error", checks=(Check("x", None, "it stopped"),))
    agrees, differs = case("agrees"), case("differs", 1.0, 2.0)
    runs = [(agrees, excluded), (agrees, open_ended), (differs, open_ended), (differs, error), (excluded,)]
    assert [Run(cases).exit_code for cases in runs] == [0, 2, 1, 2, 2]


def test_an_excluded_result_does_not_spoil_its_section(case):
    checks = case("a").checks
    beside = [Check("x", None, excluded="in --ignore"), Check("x", None, no_verdict="no case")]
    sections = [Run((case("a", checks=(*checks, other)),)).sections[0] for other in beside]
    assert list(map(formats.label, sections)) == ["Agrees", "No case"]
    mixed = case("a", checks=(*case("a", 1.0, 2.0).checks, Check("x", None, no_verdict="no partner")))
    assert formats.label(Run((mixed,)).sections[0]) == "Differs"


def test_a_test_that_fails_after_its_check_is_one_result(case):
    run = Run((case("a", ending="failed", summary="AssertionError: too slow"),))
    assert [(result.name, result.kind) for result in run.results] == [("a", "failed")]
    assert run.exit_code == 1


def test_ports_to_avoid_are_no_agreement(case):
    run = Run((case("a", 1.0, 2.0, reason="twice"),))
    assert (run.exit_code, headlines.headline(run)) == (0, "R and Python differ, as expected")


def test_known_differences_are_counted_apart(case):
    known = case("b", {"x": 1.5, "y": 1.0}, {"x": 1.6, "y": 1.0}, options={"known": {"x": (0.2, "rounded")}})
    run = Run((case("a"), known))
    assert headlines.tally(run.results) == "2 results: 1 has a known difference, 1 agrees"
    assert headlines.headline(run) == "R and Python agree, except for known differences"


def test_a_difference_of_structure_claims_no_digits(case):
    (section,) = Run((case("a", {"x": 1.0, "y": 2.0}, {"x": 1.0}),)).sections
    assert (section.verdict, section.digits) == ("differs", None)


@pytest.mark.parametrize(
    ("in_r", "in_python", "gap"),
    [
        ([2.5, 4.0], [2.5, 5.0], "off by up to 25%"),
        ([2.5, 0.001], [2.5, 5.0], "off by over 100%"),
        (["a", "b", "c"], ["a", "b", "x"], "1 of 3 values differs"),
        ([0.0, 1.5], [0.5, 1.5], "1 of 2 values differs"),
        ([1.0, 2.0], [1.0, 2.0, 3.0], "the shapes differ"),
    ],
)
def test_the_gap_of_a_port_to_avoid(case, in_r, in_python, gap):
    (section,) = Run((case("a", in_r, in_python, reason="wrong"),)).sections
    assert formats.gap(section.ports_to_avoid) == gap
