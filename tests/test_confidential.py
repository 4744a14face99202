"""What the screen lets through. tests/plugin/test_confidential.py follows whole runs."""

from dataclasses import dataclass, replace

import pandas as pd
import pytest

from rtwin import RtwinError, compare, settings
from rtwin.results import confidential, journal
from rtwin.results.journal import Check, Listing, RCall


@pytest.fixture(autouse=True)
def project(tmp_path):
    (tmp_path / "model.R").write_text("pay$total <- pay$base * 2")
    before = settings.activate(settings.load(tmp_path, confidential=True))
    confidential.learn(tmp_path / "model.R")
    yield tmp_path
    settings.activate(before)


def fields(in_r, in_python):
    return [found.field for found in confidential.screened(compare(in_r, in_python)).differences]


def test_a_name_is_shown_only_if_the_code_spells_all_of_it():
    names = ["total", "Okafor", "base Okafor", "100234", "2", "Welch", "李", "+"]
    in_r = dict.fromkeys(names, 1.5)
    assert fields(in_r, dict.fromkeys(names, 2.5)) == ["total", *(f"<name {n}>" for n in range(1, 8))]


def test_each_step_of_a_path_is_judged():
    assert fields({"Okafor": {"total": 1.5}}, {"Okafor": {"total": 2.5}}) == ["<name 1>.total"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("2 of 6 columns, 1,185 rows", "2 of 6 columns, 1,185 rows"),
        ("R has 3 x 4, Python 4 x 3", "R has 3 x 4, Python 4 x 3"),
        ("model.R:12", "model.R:12"),
        ("total is 57", "total is <withheld>"),
        ("R 57, Python 58.25", "R <withheld>, Python <withheld>"),
        ("total 100234 rows", "total <withheld> rows"),
        ("total is 1984-02-29", "total is <withheld>"),
        ("total is ada@example.org", "total is <withheld>"),
        ("gap 0.0012345", "gap 0.001"),
    ],
)
def test_a_number_is_shown_only_where_it_counts_something(said, shown):
    assert confidential.sentence(said) == shown == confidential.sentence(shown)


def test_a_field_that_nobody_has_listed_is_emptied():
    @dataclass(frozen=True)
    class Later:
        text: str
        values: tuple = ()
        count: int = 0

    assert confidential.screened(Later("Okafor", (57.5,), 3)) == Later("<withheld>", (0.0,), 3)


def test_the_journal_keeps_the_verdict_and_drops_the_data():
    pay = pd.DataFrame({"total": [57.25, 1.5]}, ["Okafor", "Li"])
    listing = Listing("model.R", "r", "x <- 57.25", {1: "first"})
    with journal.listening() as entries:
        journal.add(Check("pay of Okafor", compare(pay, pay * 2), notes=("Okafor",), listings=(listing,)))
        journal.add(
            RCall("code", "57.25", warnings=("Okafor",), figures=(b"57.25",), hashes={"Okafor.csv": "0"})
        )
    assert not entries[0].passed
    assert "total" in str(entries[0].comparison)
    assert not any(
        secret in repr((entries, entries[0].comparison.quantities)) for secret in ("Okafor", "57.25")
    )


def test_only_rtwins_own_errors_keep_their_words():
    assert confidential.error(ValueError("total")) == confidential.WITHHELD
    assert confidential.error(RtwinError("total Okafor")) == "total <withheld>"


def test_a_documents_prose_is_not_code(project):
    (project / "paper.Rmd").write_text("Okafor earns most.\n```{r}\nbonus <- 1\n```\n")
    confidential.learn(project / "paper.Rmd")
    assert confidential.sentence("bonus Okafor") == "bonus <withheld>"


def test_with_the_setting_off_all_is_as_given():
    settings.activate(replace(settings.current(), confidential=False))
    assert confidential.sentence("Okafor 57") == confidential.label("Okafor 57") == "Okafor 57"
