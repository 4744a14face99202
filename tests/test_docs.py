"""The manual's examples run as they are printed.

A page's `python` blocks run in order, in an empty folder, and so do the tests that they define. A `console`
block gives a command and lines that it prints; `...` stands for any others. A `py` block is only a sketch.
"""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from rtwin import settings
from rtwin.cli import main
from rtwin.results import journal

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# The projects that a page's commands are given in.
PROJECTS = {
    "packages.md": ["packages"],
    "search.md": ["packages", "cases/sales"],
    "run.md": ["cases/printed"],
    "trace.md": ["cases/traced/parcels"],
    "README.md": ["packages", "cases/sales"],
}


def with_examples(page):
    return (
        BLOCK.search(page.read_text("utf-8")) and page.name != "tutorial.md"
    )  # test_tutorial.py follows that


@pytest.mark.parametrize("page", list(filter(with_examples, PAGES)), ids=lambda page: page.name)
@pytest.mark.slow
def test_examples(page, tmp_path, monkeypatch, capsys, request):
    for project in PROJECTS.get(page.name, ()):
        shutil.copytree(CHECKOUT / "tests" / project, tmp_path, dirs_exist_ok=True)
    if "cases/traced/parcels" in PROJECTS.get(page.name, ()):
        right = (tmp_path / "port.py").read_text("utf-8")
        (tmp_path / "wrong_port.py").write_text(right.replace('"large"]', '"large"], right=False'), "utf-8")
    if page.name == "README.md":
        pair = re.search(r"(?s)```toml\n(.*?)```", page.read_text("utf-8"))[1]
        (tmp_path / "pyproject.toml").write_text(pair, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    before = settings.activate(settings.load(tmp_path, mode="live"))
    request.addfinalizer(lambda: settings.activate(before))
    names = {"__name__": "example"}
    with journal.listening():
        for language, text in BLOCK.findall(page.read_text("utf-8")):
            if language == "python":
                run_python(text, names, tmp_path)
            else:
                run_commands(text, capsys)


def run_python(code, names, folder):
    file = folder / f"example_{len(names)}.py"  # a family's R file is found beside its function
    file.write_text(code, "utf-8")
    known = dict(names)
    exec(compile(code, str(file), "exec"), names)
    for name, value in list(names.items()):
        if name.startswith("test_") and known.get(name) is not value:
            value()


def run_commands(text, capsys):
    for command, printed in re.findall(r"^\$ rtwin (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        capsys.readouterr()
        main(shlex.split(command))
        said = "".join(capsys.readouterr())
        for line in printed.splitlines():
            assert "".join(line.removesuffix("...").split()) in "".join(said.split()), said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_table_of_settings_is_current():
    script = runpy.run_path(str(CHECKOUT / "docs" / "settings.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run python docs/settings.py"
