"""The pages of real commands, opened in Chromium."""

import json
import shlex
import shutil


def test_every_command_on_a_merged_page_runs(opened, commands, rtwin, tmp_path):
    root, _ = commands
    on_page = set(opened(root / "out/merge").locator(".command").all_text_contents())
    assert {shlex.split(command)[1] for command in on_page} == {
        "diff",
        "run",
        "trace",
        "package",
        "report",
        "merge",
    }
    copy = shutil.copytree(root, tmp_path / "sales")
    for command in sorted(on_page):
        code, out, err = rtwin(copy, [*shlex.split(command)[1:], "--json"])
        assert json.loads(out)["exit_code"] == code == 1, (command, err)


def test_each_part_of_a_merge_keeps_its_own_facts_and_code(opened, commands):
    page = opened(commands[0] / "out/merge")
    page.locator("#index .results").get_by_role("link", name="test_result: sales").click()
    assert "commission" not in page.inner_text("main")
    page.get_by_role("link", name="All results").click()
    page.locator("#index .results").get_by_role("link", name="commission").click()
    assert "Still to port" in page.inner_text(".section:visible .sign-off")
    assert "aggregate" not in page.inner_text("main")


def test_the_search_narrows_by_name_column_and_function(opened, commands):
    page = opened(commands[0] / "out/report")
    for typed, names in [("regions", ["regions"]), ("cut", ["sales"]), ("Sel_ler", ["sales"])]:
        page.get_by_label("Search results").fill(typed)
        assert page.locator("#index .results li:visible b").all_inner_texts() == names
