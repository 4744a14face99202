"""What the scripts may touch. Every real folder here is one that the test made."""

import pytest

from rtwin.sandbox import guard

ONE = 'writeLines(c("x", "1"), "a.csv")'


def writing(path, value):
    return f"open({str(path)!r}, 'w').write('x\\n{value}')"


def test_paths_into_the_project_lead_into_the_copy(run, write, tmp_path, monkeypatch):
    kept = write("kept", "project/output/old.txt")
    project = tmp_path / "project"
    monkeypatch.setenv("PWD", str(project))
    monkeypatch.setenv("RESULTS", str(project / "output"))
    python_code = (
        "import os, shutil\n"
        f"shutil.rmtree({str(project / 'output')!r}); os.mkdir(os.environ['RESULTS'])\n"
        "open(os.environ['PWD'] + '/a.csv', 'w').write('x\\n1')"
    )
    assert run(ONE, python_code)["a.csv"].passed
    assert kept.exists()
    assert not (project / "a.csv").exists()


@pytest.mark.parametrize(
    "step",
    [
        "open(folder + '/new.csv', 'w')",
        "os.chmod(folder + '/old.csv', 0)",
        "try: os.remove(folder + '/old.csv')\nexcept OSError: pass",
        pytest.param(
            "os.system(f'echo lost > {folder}/old.csv')",
            marks=pytest.mark.skipif(not guard.available(), reason="only the kernel holds another program"),
        ),
    ],
)
def test_any_other_write_is_refused_with_the_line_that_allows_it(run, write, step):
    old = write("old", "elsewhere/old.csv")
    before = old.stat()
    checks = run(ONE, f"import os\nfolder = {old.parent.as_posix()!r}\n{writing('a.csv', 1)}\n{step}")
    assert f'writable = ["{old.parent.as_posix()}"]' in checks[None].error
    assert (list(old.parent.iterdir()), old.stat()) == ([old], before)


@pytest.mark.parametrize("folder", ["../../out", ".out"])
def test_an_output_above_the_project_or_in_a_hidden_folder_is_seen(run, tmp_path, folder):
    (tmp_path / "project/code/x" / folder).resolve().mkdir(parents=True)
    path = f"{folder}/result.csv"
    checks = run(
        f'{ONE}; writeLines(c("x", "1"), "{path}")',
        f"{writing('a.csv', 1)}; {writing(path, 2)}",
        scripts=("project/code/x/a.R", "project/code/x/a.py"),
    )
    assert {name: check.passed for name, check in checks.items()} == {"a.csv": True, path: False}
    assert not list(tmp_path.rglob("result.csv"))


def test_an_output_under_cache_or_one_that_was_left_standing_is_seen(run, write):
    write("x\n1", "project/old.csv")
    r_code = 'dir.create(".cache"); file.copy("a.csv", ".cache/b.csv"); file.exists("old.csv")'
    steps = writing("a.csv", 1), writing(".cache/b.csv", 2), writing(".cache/of_a_library", 2)
    checks = run(f"{ONE}; {r_code}", "; ".join(["import os; os.mkdir('.cache')", *steps]))
    assert {name: check.passed for name, check in checks.items()} == {"a.csv": True, ".cache/b.csv": False}
    assert "R found old.csv, and neither read nor wrote it" in checks.overview.notes[-1]


def test_a_folder_above_the_project_does_not_pass_for_empty(run, write):
    write("x\n1", "data/input.csv")
    assert "wider --cwd" in run(ONE, f"import os; os.listdir('../data'); {writing('a.csv', 1)}")[None].error


def test_outputs_in_a_writable_folder_are_compared(run, configure, write, tmp_path):
    result = write("x\n0", "shared/result.csv")
    configure(writable=[result.parent])
    checks = run(f'writeLines(c("x", "1"), "{result.as_posix()}")', writing(result, 2))
    assert not checks[result.as_posix()].comparison.agrees
    checks = run(f'file.copy("{result.as_posix()}", "a.csv")', f"{writing(result, 2)}; {writing('a.csv', 2)}")
    assert f"a.R read {result}, which a.py had just written" in checks[None].error


def test_a_port_that_repeats_an_earlier_answer_of_rs_does_not_agree(run, write):
    write("x\n1\n", "project/a.csv")
    check = run(ONE, "text = open('a.csv').read(); open('a.csv', 'w').write(text)")["a.csv"]
    assert "Python read a.csv, which R wrote in an earlier run" in check.error
    assert run(ONE, f"{writing('a.csv', 1)}; open('a.csv').read()")["a.csv"].passed


def test_inputs_outside_the_project_are_listed(run, write):
    data = write("x\n1\n", "elsewhere/data.csv").as_posix()
    checks = run(
        f'write.csv(read.csv("{data}"), "a.csv")', f"open('a.csv', 'w').write(open({data!r}).read())"
    )
    assert checks.overview.notes[1:] == (f"R read {data}.", f"Python read {data}.")


def test_the_scripts_run_at_the_same_time_and_the_port_cannot_read_rs_files(run, configure):
    configure(timeout=60)
    python_code = (
        "import pathlib, tempfile, time\n"
        "both_copies = pathlib.Path(tempfile.gettempdir()).parents[1]\n"
        "while not (found := list(both_copies.rglob('a.csv'))): time.sleep(0.01)\n"
        "found[0].read_text()"
    )
    assert "tried to read R's scratch copy" in run(ONE, python_code)[None].error
