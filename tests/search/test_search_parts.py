"""The parts of the search that need no R."""

import io
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from rtwin.search.arguments import Mutator, Parameter
from rtwin.search.candidates import InputVector, candidates
from rtwin.search.edits import Edit, narrowed
from rtwin.search.file_plan import Planner
from rtwin.search.inputs import open_table
from rtwin.search.literals import Literals
from rtwin.search.reach import Probe


@pytest.fixture
def table(tmp_path):
    def opened(content, name="d.csv", blanks=False):
        (tmp_path / name).write_bytes(content)
        return open_table(tmp_path / name, blank_text_is_missing=blanks)

    return opened


@pytest.mark.parametrize(
    ("code", "limits"),
    [
        ("d$x > 10", [10]),
        ("-2.5 <= d$x", [-2.5]),
        ('abs(d[["x"]]) < 1e3L', [1000]),
        ("top <- 7\nif (x >= top) 1", [7]),
        ("top <- 7\ntop <- top + 1\nif (x >= top) 1", []),
        ("cut(x, c(0, 18,\n 65))", [0, 18, 65]),
        ('x %in% c("a", "b")', ["a", "b"]),
        ('x > as.Date("2024-01-31")', ["2024-01-31"]),
        ('switch(x, day = 1, night = 2, "other")', ["other", "day", "night"]),
        ("y <- x - 3 # x > 4", []),
    ],
)
def test_limits(code, limits):
    assert Literals(code).limits_of("x") == limits


@pytest.mark.parametrize(
    ("kind", "values", "code", "wanted", "unwanted"),
    [
        ("number", (1.25, 30.5), "x > 10", [10, 9.99, 10.01, 0, -30.5, None], []),
        ("integer", (1.0, 30.0), "x > 2.5", [2, 3], [2.5]),
        ("text", ("a", "b"), 'y %in% c("a", "z")', ["z", "unseen"], []),
        ("text", ("C01", "C09"), "x", ["C10"], ["UNSEEN"]),
        ("text", ("01/02/2020", "03/04/2020"), "x", [None], ["unseen"]),
        ("date", (date(2023, 5, 5),), 'x < "2023-01-01"', [date(2022, 12, 31), date(2024, 2, 29)], []),
    ],
)
def test_candidates(kind, values, code, wanted, unwanted):
    found = {value for _, value in candidates(InputVector("x", kind, values), Literals(code))}
    assert found >= set(wanted)
    assert not found & set(unwanted)


@pytest.mark.parametrize("needed", [{3}, {0, 36}, {5, 6, 20}])
def test_narrowing(needed):
    def first_failing(parts):
        return next((at for at, part in enumerate(parts) if needed <= set(part)), None)

    assert set(narrowed(range(37), first_failing)) == needed


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (
            b'\xef\xbb\xbfa,b\r\n"x, ""y""\n",1.50\r\nz,2',
            Edit(0, "set", 1, 1, 0.0),
            b'\xef\xbb\xbfa,b\r\n"x, ""y""\n",1.50\r\nz,0',
        ),
        (b"a;b\n\xe9;1,5\n\nz;2\n", Edit(0, "set", 1, 1, -0.25), b"a;b\n\xe9;1,5\n\nz;-0,25\n"),
        (b'"a","b"\n"x",1\n"y",NA\n', Edit(0, "set", 0, 0, "w"), b'"a","b"\n"w",1\n"y",NA\n'),
        (b'"a","b"\n"x",1\n"y",NA\n', Edit(0, "set", 0, 1, None), b'"a","b"\n"x",NA\n"y",NA\n'),
        (b"a,b\nx,1\n", Edit(0, "set", 0, 1, None), b"a,b\nx,\n"),
        (b"a,b\nx,1\n", Edit(0, "set", 0, 0, None), b"a,b\nNA,1\n"),
        (b"a,b\nx,true\n", Edit(0, "set", 0, 1, False), b"a,b\nx,false\n"),
        (b"a,b\r\nx,1\r\ny,2", Edit(0, "repeat row", 1), b"a,b\r\nx,1\r\ny,2\r\ny,2"),
        (b"a,b\nx,1\ny,2\nx,3\n", Edit(0, "drop level", column=0, value="x"), b"a,b\ny,2\n"),
        (b"# made today\na,b\nx,1\n", Edit(0, "set", 0, 1, 7.0), b"# made today\na,b\nx,7\n"),
    ],
)
def test_every_other_byte_stays(table, before, edit, after):
    opened = table(before)
    assert opened.edited([]) == before
    assert opened.edited([edit]) == after


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n", b"1,2\n3,4\n", b"a,b\n1,2\n3\n", "a,b\n1,2".encode("utf-16")]
)
def test_what_is_not_a_table_is_not_edited(table, content):
    assert table(content) is None


def test_codes_keep_their_zeros(table):
    assert [column.kind for column in table(b"a,b,c\n007,7,2024-01-02\n").columns] == [
        "text",
        "integer",
        "date",
    ]


def test_parquet_keeps_its_schema(table):
    before = pa.table(
        {"n": pa.array([1, 2], pa.uint8()), "g": ["a", "b"], "t": pa.array([1, 2], pa.timestamp("s"))}
    )
    stream = io.BytesIO()
    parquet.write_table(before, stream)
    edits = [
        Edit(0, "set", 0, 0, 9.0),
        Edit(0, "set", 1, 0, -1.0),
        Edit(0, "set", 1, 1, None),
        Edit(0, "repeat row", 0),
    ]
    after = parquet.read_table(io.BytesIO(table(stream.getvalue(), "d.parquet").edited(edits)))
    assert after.schema == parquet.read_table(stream).schema
    assert (after["n"].to_pylist(), after["g"].to_pylist()) == ([9, 9, 2], ["a", "a", None])


def test_a_workbook_changes_only_in_its_cells(table, tmp_path):
    before = pd.DataFrame({"n": [1.5, 2.0], "g": ["a", "b"], "day": [date(2024, 1, 2)] * 2, "on": [True] * 2})
    before.to_excel(tmp_path / "in.xlsx", index=False, startrow=1, startcol=25)
    opened = table((tmp_path / "in.xlsx").read_bytes(), "d.xlsx")
    values = 0.25, "<&>", date(2024, 2, 29), False
    edits = [Edit(0, "set", 0, at, value) for at, value in enumerate(values)] + [Edit(0, "set", 1, 0, None)]
    after = table(opened.edited(edits), "e.xlsx")
    assert [column.values for column in after.columns] == list(
        zip(values, (None, "b", date(2024, 1, 2), True), strict=True)
    )


def test_a_row_is_made_to_meet_a_whole_condition(table):
    planner = Planner([table(b"age,kind\n30,a\n40,b\n")], Literals(), 1, ())
    outer = Probe("a.R", 1, 3, "true", 'd$kind == "vip"', 0, None)
    [change] = planner.aimed_at([Probe("a.R", 2, 2, "false", "d$age <= 65", 0, outer)])
    [[(_, edits)]] = planner.runs([change], missing_apart=False)
    assert [edit.value for edit in edits] == [66, "vip"]
    assert len({edit.row for edit in edits}) == 1


def test_variations_are_seeded_and_keep_counts_whole():
    data = Parameter("x", "vector", (InputVector("x", "number", (1.5, 2.5, 9.0, 4.0)),), rows=4)
    groups = Parameter("k", "scalar", (InputVector("k", "number", (3.0,)),))
    one, again, other = (
        Mutator([[data, groups]], Literals("x > 7"), seed, ()).variations(300) for seed in "aab"
    )
    assert one == again != other
    values = [{edit.value for each in one for edit in each.edits if edit.target == at} for at in (0, 1)]
    assert {7, 0, None} <= values[0]
    assert all(value > 0 and value.is_integer() for value in values[1])
