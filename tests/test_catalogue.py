"""The catalogue keeps its own conventions, and its page in docs/ says what its markers say."""

import ast
import json
import runpy
import shutil
from pathlib import Path

import pytest

import rtwin
import rtwin.ports

ROOT = Path(__file__).parent.parent
PAIRS = {
    file.stem: ast.parse(file.read_text("utf-8")) for file in sorted((ROOT / "comparisons").glob("*.py"))
}
PUBLIC = {"rtwin": rtwin.__all__, "rtwin.ports": rtwin.ports.__all__}
GENERATOR = runpy.run_path(str(ROOT / "docs" / "catalogue.py"))

each_pair = pytest.mark.parametrize("name", PAIRS)


def nodes(name, kind):
    return [node for node in ast.walk(PAIRS[name]) if isinstance(node, kind)]


def calls(name, *functions):
    return [call for call in nodes(name, ast.Call) if ast.unparse(call.func) in functions]


def marker(name):
    (call,) = [node.value for node in nodes(name, ast.Assign) if ast.unparse(node.targets) == "pytestmark"]
    assert ast.unparse(call.func) == "pytest.mark.rtwin"
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def test_every_python_half_has_its_r_half():
    assert PAIRS
    assert {file.stem for file in (ROOT / "r_scripts").glob("*.R")} == PAIRS.keys()


@each_pair
def test_a_pair_runs_its_own_script(name):
    assert {ast.literal_eval(call.args[0]) for call in calls(name, "r.script")} == {f"r_scripts/{name}.R"}


@each_pair
def test_the_marker_is_complete(name):
    found = marker(name)
    assert found.keys() == {"title", "family", "r_call", "python_call", "trap"}
    assert all(text.strip() for text in found.values())
    assert found["family"] in GENERATOR["FAMILIES"]


@each_pair
def test_only_public_names_are_imported(name):
    for node in nodes(name, ast.Import):
        assert not {alias.name.partition(".")[0] for alias in node.names} & {"rtwin", "comparisons", *PAIRS}
    for node in nodes(name, ast.ImportFrom):
        assert node.level == 0
        package = node.module.partition(".")[0]
        assert package not in {"comparisons", *PAIRS}
        if package == "rtwin":
            assert {alias.name for alias in node.names} <= set(PUBLIC.get(node.module, ()))


def test_the_table_is_up_to_date():
    pairs = {name: {**marker(name), "agreement": "identical", "verdict": "agrees"} for name in PAIRS}
    page = GENERATOR["PAGE"].read_text("utf-8")

    def without_agreement(table):
        return [row.rsplit("|", 2)[0] for row in table.partition(GENERATOR["HEADER"])[2].splitlines()]

    expected = without_agreement(GENERATOR["table"](pairs))
    assert without_agreement(page) == expected, "run docs/catalogue.py; docs/catalogue.md says how"


@pytest.fixture
def generate(tmp_path):
    """Runs the generator on a project with one pair, and returns the page."""
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs" / "catalogue.py", tmp_path / "docs")
    (tmp_path / "comparisons").mkdir()
    (tmp_path / "comparisons" / "one.py").touch()
    page, results = tmp_path / "docs" / "catalogue.md", tmp_path / "results.json"
    page.write_text("Introduction\n\n" + GENERATOR["HEADER"] + "| an old row |\n", "utf-8")

    def run(**outcome):
        pair = {"path": "comparisons/one.py", "family": "Regression", "title": "a * b\n<c>"}
        pair |= {"r_call": "x |> f()", "python_call": "f(x)", **outcome}
        results.write_text(json.dumps({"comparisons": [pair]}), "utf-8")
        runpy.run_path(str(page.with_suffix(".py")))["main"](results)
        return page.read_text("utf-8")

    return run


def test_the_generator_replaces_the_table_and_keeps_text_as_text(generate):
    page = generate(verdict="agrees", agreement="tolerance", digits=12.9)
    assert page.startswith("Introduction\n")
    assert "an old row" not in page
    assert (
        r"[a \* b \<c>](../comparisons/one.py) | `x \|> f()` | `f(x)` | Within tolerance, 12 digits |" in page
    )


def test_the_generator_refuses_a_run_in_which_a_pair_did_not_agree(generate):
    with pytest.raises(SystemExit, match="no agreement for one"):
        generate(verdict="differs", agreement=None, digits=2.0)
