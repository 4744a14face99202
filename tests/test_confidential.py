"""What redaction lets through. tests/plugin/test_confidential.py follows whole runs."""

from dataclasses import dataclass, replace

import pandas as pd
import pytest

from rtwin import RtwinError, cli, compare, settings
from rtwin.message import Count, Gap, Message, Name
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
    return [found.field for found in confidential.redacted(compare(in_r, in_python)).differences]


def test_a_name_is_shown_only_if_the_code_contains_all_of_it():
    names = ["total", "Okafor", "base Okafor", "100234", "2", "Welch", "李", "+"]
    in_r = dict.fromkeys(names, 1.5)
    assert fields(in_r, dict.fromkeys(names, 2.5)) == ["total", *(f"<name {n}>" for n in range(1, 8))]


def test_each_step_of_a_path_is_judged():
    assert fields({"Okafor": {"total": 1.5}}, {"Okafor": {"total": 2.5}}) == ["<name 1>.total"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (Message("{} of {}", Count(2), Count(1185, "row")), "2 of 1,185 rows"),
        (Message("{} is {}", Name("total"), 57), "total is <withheld>"),
        (Message("{} is {!r}", Name("Okafor"), "total"), "<name 1> is <withheld>"),
        (Message("{}:{}", Name("model.R"), Count(12)), "model.R:12"),
        (Message("gap {}, or {}", Gap(0.0012345), Gap(0.371, ".1%")), "gap 0.001, or 40%"),
        (Message("R said: {}", Message("{} rows", "12")), "R said: <withheld> rows"),
        (f"{Message('12 rows')}!", confidential.WITHHELD),
    ],
)
def test_a_message_is_filtered_by_the_types_of_its_parts(said, shown):
    assert confidential.sentence(said) == shown == confidential.sentence(confidential.sentence(said))


def test_a_field_that_nobody_has_listed_is_emptied():
    @dataclass(frozen=True)
    class Later:
        text: str
        values: tuple = ()
        count: int = 0

    assert confidential.redacted(Later("Okafor", (57.5,), 3)) == Later(confidential.WITHHELD, (0.0,), 3)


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
    assert confidential.error(RtwinError("total Okafor")) == confidential.WITHHELD
    assert confidential.error(RtwinError(Message("total {}", "Okafor"))) == "total <withheld>"


def test_a_documents_prose_is_not_code(project):
    (project / "paper.Rmd").write_text("Okafor earns most.\n```{r}\nbonus <- 1\n```\n")
    confidential.learn(project / "paper.Rmd")
    assert confidential.sentence(Message("{} {}", Name("bonus"), Name("Okafor"))) == "bonus <name 1>"


def test_with_the_setting_off_all_is_as_given():
    settings.activate(replace(settings.current(), confidential=False))
    assert confidential.sentence("Okafor 57") == confidential.label("Okafor 57") == "Okafor 57"


@pytest.fixture
def outside(tmp_path_factory, monkeypatch):
    """A folder that is in no project, with two files below it that differ."""
    folder = tmp_path_factory.mktemp("outside")
    (folder / "study").mkdir()
    (folder / "study/r.csv").write_text("name,pay\nZebulon Quartz,73519.25\n")
    (folder / "study/p.csv").write_text("name,pay\nZebulon Quartz,1.5\n")
    monkeypatch.chdir(folder)
    settings.activate(None)
    return folder


def test_a_project_is_confidential_when_named_from_its_parent(outside, capsys):
    assert cli.main(["diff", "study/r.csv", "study/p.csv"]) == 1
    assert "73519" in capsys.readouterr().out
    (outside / "study/pyproject.toml").write_text("[tool.rtwin]\nconfidential = true\n")
    assert cli.main(["diff", "study/r.csv", "study/p.csv", "--json"]) == 1
    assert "73519" not in "".join(capsys.readouterr())


def test_unreadable_settings_above_the_current_folder_stop_the_command(outside, monkeypatch, capsys):
    (outside / "pyproject.toml").write_text("[tool.rtwin]\nconfidential = true\n", "utf-16")
    monkeypatch.chdir(outside / "study")
    assert cli.main(["diff", "r.csv", "p.csv"]) == 2
    printed = "".join(capsys.readouterr())
    assert "Cannot read the settings" in printed
    assert "73519" not in printed
