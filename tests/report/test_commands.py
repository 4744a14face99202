"""Every command on one small project: what it prints, and what it withholds when confidential."""

import json
import os
import re
from pathlib import Path

import pytest

NAMES = ["diff", "run", "trace", "package", "report", "merge"]
SNAPSHOTS = Path(__file__).with_name("snapshots")
DATA = re.compile("Zebulon|Okafor|Yevgenia|Xiomara|Wendeline|Vashti|north|south|7351|8234|9123|5778|77110")


def printed(name, finished, root):
    """Without what varies from run to run: the folder, and pytest's own lines."""
    text = finished.out.replace(f"{root}{os.sep}", "")
    if name == "report":
        text = re.search(r"(?s)= rtwin =+\n(.*?Report: \S+\n)", text)[1]
    return f"{text}exit code {finished.code}\n"


@pytest.mark.parametrize("name", NAMES)
def test_the_output_is_as_in_its_snapshot(commands, name):
    """After a change of wording: UPDATE_SNAPSHOTS=1 pytest tests/report/test_commands.py"""
    root, finished = commands
    text, file = printed(name, finished[name], root), SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(text, "utf-8")
    assert text == file.read_text("utf-8")


def test_only_the_users_files_are_hashed(commands):
    root, _ = commands
    results = json.loads((root / "out/merge/results.json").read_text("utf-8"))
    tests = [test for entry in results["comparisons"] for test in entry["tests"]]
    files = {name for test in tests for owner in (test, *test["r_calls"]) for name in owner["hashes"]}
    assert {"totals.R", "totals.py", "fees_port.py", "data/sales.csv"} <= files
    assert [name for name in files if "/" in name and not name.startswith(("data/", "fees/"))] == []


@pytest.mark.slow
def test_confidential_commands_give_the_same_verdicts_and_no_data(commands, confidential_commands):
    def outcomes(root):
        results = json.loads((root / "out/merge/results.json").read_text("utf-8"))["results"]
        return sorted((result["test"].partition("[")[0], result["outcome"]) for result in results)

    root, finished = confidential_commands
    assert outcomes(root) == outcomes(commands[0])
    texts = [text for one in finished.values() for text in (one.out, one.err)]
    texts += [file.read_text("utf-8") for file in (root / "out").rglob("*.*")]
    without_hashes = [re.sub(r"[0-9a-f]{12,}|\d\.\d{6,}", "", text) for text in texts]
    assert [found for text in without_hashes for found in DATA.findall(text)] == []
    assert DATA.search(commands[1]["diff"].out)
    assert not any("(text withheld" in finished[name].out for name in NAMES if name != "report")
    assert "To find the line: rtwin trace" in finished["run"].out
    assert "first difference at totals.R:2 and totals.py:4" in finished["trace"].out
