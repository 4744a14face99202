import json
import re
import subprocess
from pathlib import Path

import pytest

from rtwin import RtwinError
from rtwin.report import folder, provenance
from rtwin.report.cases import Generated
from rtwin.report.run import Run
from rtwin.results.journal import Drift, RCall

FILES = ["index.html", "results.json", "summary.md"]
# Mappings whose keys are data, and not part of the format.
OPEN = {"packages", "versions", "recorded_versions", "conditions", "hashes"}


def keys_of(value):
    if isinstance(value, list):
        return {key for member in value for key in keys_of(member)}
    if isinstance(value, dict):
        return {*value, *keys_of([member for key, member in value.items() if key not in OPEN])}
    return set()


def test_results_are_strict_json_and_every_key_is_documented(case, written):
    in_r = {"a.b": [1.5, 2.5, 3.5], "zero": 0.0, "known": 1.5, "left": 1}
    in_python = {"a_b": [3.0, 5.0, 7.0], "zero": 0.5, "known": 1.6, "left": 1}
    full = case(
        "a",
        in_r,
        in_python,
        options={"known": {"known": (0.2, "rounded")}, "ignore": "left"},
        calls=(RCall("code", "1", figures=(b"png",), drift=Drift("moved", {"R": "4.2.2"})),),
        generated=Generated(3),
    )
    text = (written(Run((full,))) / "results.json").read_text()
    results = json.loads(text, parse_constant=pytest.fail)
    result = results["comparisons"][0]["tests"][0]["checks"][0]["result"]
    assert (results["format"], results["version"]) == ("rtwin-results", 1)
    assert [q["worst_relative_gap"] for q in result["quantities"] if q["field"] == "zero"] == ["inf"]
    assert all(result[key] for key in ("alignments", "known", "not_compared", "differences"))
    manual = (Path(__file__).parents[2] / "docs" / "results-json.md").read_text("utf-8")
    assert keys_of(results) - set(re.findall(r"`(\w+)`", manual)) == set()


def test_a_report_replaces_its_own_files_and_leaves_the_rest(case, written):
    place = written(Run((case("first"),)))
    (place / "notes.md").write_text("mine")
    written(Run((case("second"),)))
    assert sorted(path.name for path in place.iterdir()) == sorted([*FILES, "notes.md"])
    assert all("second" in (place / name).read_text("utf-8") for name in FILES)


@pytest.mark.parametrize("name", FILES)
def test_a_foreign_file_is_never_replaced(case, written, name):
    place = written(Run((case("first"),)))
    (place / name).write_text("mine")
    before = {path: path.read_bytes() for path in place.iterdir()}
    with pytest.raises(RtwinError, match=f"{name} was not written by rtwin"):
        written(Run((case("second"),)))
    assert {path: path.read_bytes() for path in place.iterdir()} == before


def test_a_file_is_no_folder_for_a_report(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(RtwinError, match="is a file"):
        folder.require_replaceable(tmp_path / "out" / "deeper")


def test_text_that_is_not_unicode_does_not_lose_the_report(case, written):
    assert "caf\\udce9" in (written(Run((case("caf\udce9"),))) / "index.html").read_text("utf-8")


def test_markdown_keeps_text_as_text(case, written):
    summary = (written(Run((case("a|b <b> @team\n_x_", "```", "x"),))) / "summary.md").read_text("utf-8")
    assert "| a\\|b \\<b\\> @\u200bteam \\_x\\_: the check | **Differs** |" in summary
    assert "\n````text\n" in summary


def test_markdown_fits_a_comment_and_cuts_what_agrees_first(case, written):
    good, bad = case("good"), case("bad", 1.0, 2.0)
    cases = [case(f"good {n}", checks=good.checks) for n in range(1500)]
    cases += [case(f"bad {n}", checks=bad.checks) for n in range(500)]
    summary = (written(Run((*cases, case("zebra", ending="skipped")))) / "summary.md").read_text("utf-8")
    assert len(summary) < 65_536
    assert "R and Python differ in 500 of 2,001 results" in summary
    assert "| zebra | **Not run** |" in summary


def test_the_commit_is_named_only_for_files_that_git_tracks(tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false")
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True).strip()

    def state(root=tmp_path):
        found = provenance.gather(root, "pytest", "tests")
        return found.commit, found.modified

    git("init", "-q")
    (tmp_path / "port.py").write_text("1")
    git("add", ".")
    git("commit", "-qm", "Port")
    assert state() == (git("rev-parse", "HEAD"), False)
    (tmp_path / "port.py").write_text("2")
    assert state() == (git("rev-parse", "HEAD"), True)
    (tmp_path / "elsewhere").mkdir()
    assert state(tmp_path / "elsewhere") == (None, None)


def test_the_drafts_of_a_killed_run_are_cleared_away(case, written):
    place = written(Run((case("first"),)))
    for name in (".index.html.4242.draft", ".essay.1.draft"):
        (place / name).touch()
    written(Run((case("second"),)))
    assert [path.name for path in place.glob(".*")] == [".essay.1.draft"]
