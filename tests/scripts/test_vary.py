"""`--vary` on scripts. benchmarks/search.py scores it on many more bugs."""

import pytest

CSV = "id,w,x,y\n101,1,1.5,3.1\n102,3,2.5,9.7\n105,4,4,8.2\n109,3,9,30.4\n110,2,7.5,12.9\n120,4,20,55.5\n"
IN_R = """d <- read.csv("d.csv")
if (any(d$x < 0, na.rm = TRUE)) {
  d <- d[which(d$x >= 0), ]
}
d$gross <- ifelse(d$y > 1000, d$y, d$y * 1.2)
write.csv(d[c("id", "gross")], "o.csv", row.names = FALSE)"""
# It needs no pandas, which takes longer to import than all the rest of a run.
PORT = """import csv
d = list(csv.DictReader(open("d.csv")))
if any(row["x"] and float(row["x"]) < 0 for row in d):
    d = [row for row in d if row["x"] and float(row["x"]) >= 0]
y = [float(row["y"] or "nan") for row in d]
gross = [one if one > 1000 else one * 1.2 for one in y]
open("o.csv", "w").write("id,gross\\n" + "".join(f"{a['id']},{b}\\n" for a, b in zip(d, gross)))"""


@pytest.fixture
def data(write):
    return write(CSV, "project/d.csv")


def test_a_right_port_passes_and_every_branch_is_reached(run, data, configure):
    configure(vary_runs=5)
    checks = run(IN_R, PORT, vary=True)
    assert checks["o.csv"].passed
    assert "in 5 runs, and reached 100% of R's lines" in checks.overview.lines[0]
    assert "The budget left" in checks.overview.lines[1]
    assert data.read_text() == CSV


def test_a_difference_is_narrowed_to_one_edit_and_traced(trace, data, configure):
    configure(vary_runs=4)
    check = trace(IN_R, PORT.replace("> 1000", ">= 1000"), vary=True)["o.csv"]
    assert check.failed
    assert "d.csv, row " in check.comparison.scope
    assert check.comparison.scope.count("=") == 1
    assert ", y = 1000." in check.comparison.scope
    assert check.trace.candidates[0][0].line == 5


@pytest.mark.slow
def test_the_first_run_aims_at_a_branch_not_reached(run, data, configure):
    configure(vary_runs=1)
    checks = run(IN_R, PORT.replace("    d = [row", "    raise SystemExit(1); d = [row"), vary=True)
    assert checks["o.csv"].passed
    assert ", x = -0.1." in checks["the port's run"].comparison.scope


@pytest.mark.slow
def test_a_file_that_only_r_writes_on_other_data_is_a_difference(run, data, configure):
    configure(vary_runs=1)
    checks = run(IN_R.replace("  d <- d[", '  write.csv(d, "odd.csv"); d <- d['), PORT, vary=True)
    assert ", x = -0.1." in checks["odd.csv"].comparison.scope


@pytest.mark.slow
def test_data_on_which_r_stops_or_warns_is_a_note(run, write, configure):
    configure(vary_skip=["NA", "id"])
    write("id,x\n1,4\n2,9\n", "project/d.csv")
    in_r = """x <- read.csv("d.csv")$x
if (any(x == 0)) stop("zero")
writeLines(format(sum(sqrt(x) > 0)), "o.txt")"""
    checks = run(in_r, 'print(len(open("d.csv").readlines()) - 1, file=open("o.txt", "w"))', vary=True)
    summary = "\n".join(checks.overview.lines)
    assert all(check.passed for check in checks.values())
    assert "x = 0: R stopped" in summary
    assert "R warns" in summary
    assert "Not varied: NA, id." in summary


@pytest.mark.parametrize(
    ("more", "reads", "said"),
    [
        ("", "", "There is no input to vary"),
        ('if (FALSE) download.file("a", "b")', 'open("d.csv").read()', "might send invented data"),
    ],
)
def test_what_cannot_be_varied_has_no_verdict(run, data, more, reads, said):
    in_r = f'd <- read.csv("d.csv")\n{more}\nwriteLines("1", "o.txt")'
    checks = run(in_r, f'{reads}\nprint(1, file=open("o.txt", "w"))', vary=True)
    assert checks["o.txt"].passed
    assert said in checks["--vary"].error


@pytest.mark.slow
def test_invented_data_never_reaches_a_writable_folder(run, data, configure, tmp_path):
    real = tmp_path / "real"
    real.mkdir()
    configure(writable=[str(real)])
    in_r = f'writeLines(readLines("d.csv"), "{real}/o.csv")'
    checks = run(in_r, f'open("{real}/o.csv", "w").write(open("d.csv").read())', vary=True)
    assert "would write invented data" in checks["--vary"].error
    assert (real / "o.csv").read_text() == CSV
