"""A migration that is stated once, in pyproject.toml."""

import json
import shlex
import subprocess
import sys

import pytest

from rtwin import cli, settings

TABLE = """
[tool.rtwin.pairs.monthly]
r-command = ["Rscript prepare.R", "Rscript report.R 0.2"]
python-command = "python -m pipeline --vat 0.2"
key = ["totals:region"]
ignore = ["work/*"]
data = { january = {}, february = { data = "deliveries/february" } }
"""
STEPS = """import csv

def totals(vat):
    sales = [(row["region"], float(row["amount"])) for row in csv.DictReader(open("data/sales.csv"))]
    sales = [{"region": region, "amount": amount} for region, amount in sales if amount > 0]
    regions = dict.fromkeys(sale["region"] for sale in sales)
    return {one: sum(s["amount"] for s in sales if s["region"] == one) * (1 + vat) for one in regions}
"""
FILES = {
    "pyproject.toml": TABLE,
    "data/sales.csv": "region,amount\nwest,10.5\neast,4\nwest,2\n",
    "deliveries/february/sales.csv": "region,amount\nwest,7.5\neast,-3\neast,1\n",
    "prepare.R": 'sales <- read.csv("data/sales.csv")\ndir.create("work")\n'
    'saveRDS(sales[sales$amount > 0, ], "work/sales.rds")\n',
    "report.R": "vat <- as.numeric(commandArgs(TRUE))\n"
    'totals <- aggregate(amount ~ region, readRDS("work/sales.rds"), sum)\n'
    'totals$amount <- totals$amount * (1 + vat)\nwrite.csv(totals, "totals.csv", row.names = FALSE)\n',
    "pipeline/__init__.py": "",
    "pipeline/__main__.py": "import csv, sys\nfrom .steps import totals\n"
    'with open("totals.csv", "w") as file:\n'
    '    csv.writer(file).writerows([("region", "amount"), *totals(float(sys.argv[-1])).items()])\n',
    "pipeline/steps.py": STEPS,
}
WRONG_IN_FEBRUARY = {"pipeline/steps.py": STEPS.replace("> 0", "!= 0")}


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    write(FILES)
    monkeypatch.chdir(tmp_path)
    for variable in "VIRTUAL_ENV", "CONDA_PREFIX":
        monkeypatch.delenv(variable, raising=False)
    before = settings.activate(None)
    yield write
    settings.activate(before)


@pytest.fixture
def rtwin(capsys):
    def rtwin(command):
        return cli.main(shlex.split(command)), "".join(capsys.readouterr())

    return rtwin


def test_a_pair_runs_on_each_data_set_and_its_next_step_works(rtwin, write):
    assert rtwin("run")[0] == 0
    write(WRONG_IN_FEBRUARY)
    code, said = rtwin("run monthly")
    assert code == 1
    assert "rtwin trace monthly:february" in said
    assert "monthly:january" not in said
    code, said = rtwin("trace monthly:february")
    assert (code, "steps.py:5" in said, "january" in said) == (1, True, False)


def test_an_option_may_stand_between_the_two_scripts(rtwin, write):
    write({"a.R": "total <- 1.5 * 2", "a.py": "total = 1.51 * 2"})
    assert rtwin("run a.R --atol 0.1 a.py")[0] == 0


def test_json_is_all_that_is_printed(write, capsys):
    write(WRONG_IN_FEBRUARY)
    assert cli.main(["run", "--json"]) == json.loads(capsys.readouterr().out)["exit_code"] == 1


@pytest.mark.slow
def test_pytest_records_the_pairs_and_replays_them_without_r(write, monkeypatch):
    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", "pytest", *arguments], capture_output=True, text=True)
        return done.returncode, done.stdout

    assert "2 passed" in run("pyproject.toml", "--rtwin-mode=record")[1]
    monkeypatch.setenv("RTWIN_R", "no-r-here")
    write(WRONG_IN_FEBRUARY)
    code, said = run("--rtwin-mode=replay")
    assert (code, "1 failed, 1 passed" in said) == (1, True), said
    assert "FAILED pyproject.toml::monthly[february]" in said


def test_a_data_set_that_r_does_not_read_is_an_error(rtwin, write):
    write({"pyproject.toml": TABLE.replace("{ data =", "{ unused ="), "unused/sales.csv": ""})
    code, said = rtwin("run monthly:february")
    assert (code, "R read nothing from deliveries/february" in said) == (2, True), said


def test_a_wrong_option_keeps_the_results(rtwin):
    code, said = rtwin("run monthly:january --ignore amont")
    assert code == 2
    assert "Did you mean 'amount'?" in said
    assert "totals.csv" in said


def test_a_result_outside_ignore_must_be_compared(rtwin, write):
    write({"pyproject.toml": TABLE.replace('ignore = ["work/*"]', "")})
    code, said = rtwin("run monthly:january")
    assert (code, "--ignore work/sales.rds" in said) == (2, True), said
    assert rtwin("run monthly:january --ignore work")[0] == 0


@pytest.mark.parametrize(
    ("edit", "command", "said"),
    [
        (("key =", "keys ="), "run", "has no key keys. Did you mean key?"),
        (("key =", "rtol = -1\nkey ="), "run", "rtol: '-1' is not a number of 0 or more"),
        (("key =", 'strict = "yes"\nkey ='), "run", "strict"),
        (("python-command", "# "), "run", "needs python-command"),
        (("january = {}", 'january = "data"'), "run", "data must be a table of data sets"),
        (("", ""), "run montly", "Did you mean monthly?"),
        (("", ""), "trace monthly:march", "has no data set march"),
        ((TABLE, ""), "run", "Name two scripts"),
    ],
)
def test_a_wrong_table_or_name_is_refused_before_anything_runs(
    rtwin, write, monkeypatch, edit, command, said
):
    monkeypatch.setenv("RTWIN_R", "no-r-here")
    write({"pyproject.toml": TABLE.replace(*edit)})
    code, printed = rtwin(command)
    assert (code, said in printed) == (2, True), printed


@pytest.mark.parametrize(
    ("path", "content", "listed"),
    [
        ("other/o.csv", "a.b,c\n1,2", "other/o.csv"),
        ("o.tsv", "a.b\tc\n1\t2", "o.tsv"),
        ("o.csv", "c,a.b\n2,1", "order"),
        ("o.csv", "a_b,c\n1,2", "a_b"),
    ],
)
def test_another_form_is_listed_and_under_strict_differs(rtwin, write, path, content, listed):
    port = f"import os\nos.mkdir('other')\nopen({path!r}, 'w').write({content!r})"
    write({"a.R": 'write.csv(data.frame(a.b = 1, c = 2), "o.csv", row.names = FALSE)', "p.py": port})
    for option, expected in ("", 0), ("--strict", 1):
        code, said = rtwin(f"run a.R p.py --mode auto {option}")
        assert (code, listed in said) == (expected, True), said
