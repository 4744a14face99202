"""The parts of trace's search, on values and logs that are built here. No R runs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtwin.diagnose.trace import log
from rtwin.diagnose.trace.equal_vectors import candidates, is_equal
from rtwin.diagnose.trace.locate import Subject, locate
from rtwin.diagnose.trace.matcher import Matcher
from rtwin.diagnose.trace.read_history import history_of
from rtwin.diagnose.trace.row_match import RowMatch, match_rows
from rtwin.diagnose.trace.sources import Variable
from rtwin.diagnose.trace.tokens import Tokens
from rtwin.results.journal import Check
from rtwin.strict import compare_strictly

RANDOM = np.random.default_rng(1)
SALES = pd.DataFrame(
    {
        "id": np.arange(100, 160),
        "region": RANDOM.choice(["east", "north", "west"], 60),
        "amount": RANDOM.uniform(-5, 90, 60).round(2),
    }
)


def vectors(value):
    [table] = log.tables_of(value)
    return [vector for _, vector in table["columns"]]


def history(language, *commands):
    """Each command is a list of steps: a line of code, and the variable and value that it leaves."""
    files = {f"{language}{at}": "\n".join(step[0] for step in steps) for at, steps in enumerate(commands)}
    logs = [list(_lines(file, steps)) for file, steps in zip(files, commands, strict=True)]
    return history_of(language, logs, lambda name: (Path(name).absolute(), files[name]))


def _lines(file, steps):
    for line, (_, *left) in enumerate(steps, start=1):
        yield {
            "begin": line,
            "scope": 0,
            "file": file,
            "first": line,
            "last": line,
            "within": [],
            "kind": "statement",
        }
        values = (
            [{"name": left[0], "target": True, "local": False, "tables": log.tables_of(left[1])}]
            if left
            else []
        )
        yield {"end": line, "time": line, "values": values}


def first_lines(in_r, in_python):
    """The statements that are named first, for the value that each side's last step leaves."""
    (_, r_name, r_value), (_, python_name, python_value) = in_r[-1][-1], in_python[-1][-1]
    check = Check("result", compare_strictly(r_value, python_value))
    subject = Subject(check, (Variable(r_name), Variable(python_name)))
    [traced] = locate((history("r", *in_r), history("python", *in_python)), [subject])
    assert traced.comparison is check.comparison
    return [f"{Path(one.file).name}:{one.line}" for one in traced.trace.candidates[0]]


def test_rows_are_matched_through_a_filter_and_a_sort():
    kept = SALES[SALES.amount > 20].sort_values("amount")
    match = match_rows(vectors(kept), vectors(SALES))
    assert (match.left.tolist(), match.right.tolist()) == (list(range(len(kept))), kept.index.tolist())


def test_rows_are_matched_though_one_column_differs():
    shuffled = SALES.sample(frac=1, random_state=1)
    match = match_rows(vectors(shuffled.assign(amount=shuffled.amount * 2)), vectors(SALES))
    assert match.right.tolist() == shuffled.index.tolist()


def test_a_summary_has_none_of_its_tables_rows():
    assert match_rows(vectors(SALES.groupby("region").amount.mean().reset_index()), vectors(SALES)) is None


def test_rows_of_a_very_wide_table_are_matched_by_a_text_column_in_its_middle():
    wide = pd.DataFrame(RANDOM.normal(size=(40, 300)))
    wide.insert(150, "name", [f"n{at}" for at in range(40)])
    assert match_rows(vectors(wide[::-1]), vectors(wide)).right.tolist() == list(range(39, -1, -1))


@pytest.mark.parametrize("rtol", [1e-13, 1e-8, 1e-3])
def test_the_sorted_search_misses_no_equal_vector(rtol):
    cells = RANDOM.normal(size=(50, 40)) * 10.0 ** RANDOM.integers(-12, 12, 40)
    cells[0, :3] = np.nan, np.inf, 0
    moved = cells * (1 + 0.9 * rtol * RANDOM.choice([-1, 1], cells.shape))
    left, right, match = vectors(pd.DataFrame(cells)), vectors(pd.DataFrame(moved)), RowMatch.by_position(50)
    found = candidates(left, right, match, rtol)
    for one, positions in zip(left, found, strict=True):
        equal = [at for at, other in enumerate(right) if is_equal(one, other, match, rtol)]
        assert equal
        assert set(equal) <= set(positions)
    assert sum(map(len, found)) < 40 * 40 / 4


def test_text_that_holds_a_number_or_a_date_equals_it():
    as_text = vectors(pd.DataFrame({"n": ["1.5", "20"], "day": ["2024-01-31", "2024-02-01"]}))
    typed = vectors(pd.DataFrame({"n": [1.5, 20], "day": pd.to_datetime(["2024-01-31", "2024-02-01"])}))
    assert all(is_equal(*pair, RowMatch.by_position(2)) for pair in zip(as_text, typed, strict=True))


def test_operations_have_one_name_in_both_languages():
    in_r = Tokens.of("d |> group_by(g) |> summarise(s = sd(x) * 2L)  # median", "r")
    assert in_r.choices == Tokens.of("d.groupby(g).x.std() * 2.0", "python").choices


def test_a_column_uses_only_its_own_part_of_a_statement():
    code = Tokens.of("mutate(d, a = x + 1, b = y * 2, c = a / 3)", "r")
    names = code.about("c", frozenset("abc")).names
    assert {"a", "x"} <= names
    assert "y" not in names


def test_a_filter_and_a_new_name_pass_a_column_on():
    kept = SALES[SALES.amount > 20]
    steps = [
        ("d = read()", "d", SALES),
        ("e = d[d.amount > 20].rename(columns=names)", "e", kept.rename(columns={"amount": "net"})),
        (
            "e['gross'] = e.net * 1.2",
            "e",
            kept.rename(columns={"amount": "net"}).assign(gross=kept.amount * 1.2),
        ),
    ]
    made = history("python", steps)
    _, _, net, gross = made.variables[0, "e"][0].columns
    assert (net.version.step.statement.first, net.version.names) == (1, {"amount", "net"})
    assert (gross.version.step.statement.first, [use.name for use in gross.version.uses]) == (3, ["net"])


def test_a_column_is_confirmed_only_on_the_rows_that_the_other_side_has():
    in_r, in_python = (
        history("r", [("d <- read()", "d", SALES)]),
        history("python", [("d = read()", "d", SALES[:45])]),
    )
    confirmed = Matcher(in_r, in_python, 1e-8).confirmed(in_r.versions[-1])
    assert confirmed.tolist() == [True] * 45 + [False] * 15


def pipeline(language, limit=0, rate=1.2):
    kept = SALES[SALES.amount > limit]
    gross = kept.assign(gross=kept.amount * rate)
    totals = gross.groupby("region").gross.sum().reset_index()
    code = {
        "r": [
            "d <- read.csv(f)",
            "d <- subset(d, amount > {0})",
            "d$gross <- d$amount * {1}",
            "s <- aggregate(gross ~ region, d, sum)",
        ],
        "python": [
            "d = pd.read_csv(f)",
            "d = d[d.amount > {0}]",
            "d['gross'] = d.amount * {1}",
            "s = d.groupby('region').gross.sum()",
        ],
    }
    lines = [line.format(limit, rate) for line in code[language]]
    return list(zip(lines, "ddds", (SALES, kept, gross, totals), strict=True))


@pytest.mark.parametrize(("bug", "line"), [({"limit": 15}, 2), ({"rate": 1.25}, 3)])
def test_the_search_walks_back_through_a_summary(bug, line):
    assert first_lines([pipeline("r")], [pipeline("python", **bug)]) == [f"r0:{line}", f"python0:{line}"]


def test_a_difference_that_reaches_no_result_is_not_blamed():
    in_r, in_python = pipeline("r"), pipeline("python", rate=1.25)
    in_r.insert(1, ("unused <- d$amount / 2", "unused", SALES.amount / 2))
    in_python.insert(1, ("unused = d.amount / 3", "unused", SALES.amount / 3))
    assert first_lines([in_r], [in_python]) == ["r0:4", "python0:4"]


def test_the_search_follows_a_file_from_one_command_to_the_next():
    *prepare, total = pipeline("r")
    first = [*prepare, ('saveRDS(d, "work/sales.rds")',)]
    second = [('d <- readRDS("work/sales.rds")', "d", prepare[-1][2]), total]
    assert first_lines([first, second], [pipeline("python", rate=1.25)]) == ["r0:3", "python0:3"]


def test_a_filter_that_kept_every_row_is_named_beside_one_that_went_straight_to_a_file():
    def totals(sales):
        return sales.groupby("region").amount.sum().reset_index()

    first = [("d <- read.csv(f)", "d", SALES), ('saveRDS(d[d$amount > 0, ], "kept.rds")',)]
    second = [
        ('s <- aggregate(amount ~ region, readRDS("kept.rds"), sum)', "s", totals(SALES[SALES.amount > 0]))
    ]
    port = [
        ("d = pd.read_csv(f)", "d", SALES),
        ("d = d[d.amount != 0]",),
        ("s = d.groupby('region').amount.sum()", "s", totals(SALES)),
    ]
    assert first_lines([first, second], [port]) == ["r0:2", "python0:2"]


def test_a_value_that_both_sides_have_is_not_blamed_for_its_namesake():
    groups = SALES.groupby("region")[["amount"]]
    high, low, wrong = groups.max(), groups.min(), groups.median()
    in_r = [
        ('d <- read.csv("d.csv")', "d", SALES),
        ("high <- aggregate(amount ~ region, d, max)", "high", high),
        ("low <- aggregate(amount ~ region, d, min)", "low", low),
        ("spread <- high - low", "spread", high - low),
    ]
    in_python = [
        ('d = pd.read_csv("d.csv")', "d", SALES),
        ('high = d.groupby("region")[["amount"]].max()', "high", high),
        ('low = d.groupby("region")[["amount"]].median()', "low", wrong),
        ("spread = high - low", "spread", high - wrong),
    ]
    assert first_lines([in_r], [in_python]) == ["r0:3", "python0:3"]
