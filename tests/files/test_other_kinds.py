"""Databases, plain text, and what SAS, Stata and SPSS files store beside their cells."""

import sqlite3
from contextlib import closing

import pandas as pd
import pyreadstat
import pytest

from rtwin import RtwinError, read

TABLES = """
    CREATE TABLE "a ""b" (id BIGINT PRIMARY KEY, x DOUBLE, note TEXT);
    INSERT INTO "a ""b" VALUES {rows};
    CREATE VIEW total AS SELECT sum(x) AS x, sum(id % 5) AS n FROM "a ""b";
"""
ROWS = ["(9007199254740993, 1.5, NULL)", "(1, 2, 'NA')"]


def database(path, rows):
    code = TABLES.format(rows=", ".join(rows))
    if path.suffix == ".duckdb":
        with pytest.importorskip("duckdb").connect(path) as connection:
            connection.execute(code)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(code)
    return path


@pytest.mark.parametrize("suffix", [".db", ".duckdb"])
def test_the_tables_of_a_database(diff, tmp_path, suffix):
    in_r = database(tmp_path / "r #1.sqlite", ROWS)
    right = database(tmp_path / f"right{suffix}", ROWS[::-1])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert diff(in_r, right).passed
    assert read(right, sheet='a "b')["id"].tolist() == [1, 2**53 + 1]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    wrong = diff(in_r, database(tmp_path / f"wrong{suffix}", [ROWS[0], "(1, 3, NULL)"])).comparison
    assert {found.field for found in wrong.differences} == {'a "b.x', 'a "b.note', "total.x"}


def test_the_log_of_an_open_database_counts(diff, tmp_path):
    in_r, in_python = (database(tmp_path / name, ROWS) for name in ("r.db", "p.db"))
    with closing(sqlite3.connect(in_python, isolation_level=None)) as connection:
        connection.executescript("""PRAGMA journal_mode = WAL; UPDATE "a ""b" SET x = 'text' WHERE id = 1""")
        assert not diff(in_r, in_python).comparison.agrees


def test_a_broken_database_is_refused(write):
    for content, message in (b"SQLite format 3\0" + b"x" * 200, "cannot be read"), (b"x", "is neither"):
        with pytest.raises(RtwinError, match=message):
            read(write(content, "a.db"))


@pytest.mark.parametrize("suffix", [".out", ".txt"])
def test_text_shows_the_lines_that_differ(diff, write, suffix):
    in_r = write("Mean age\n41.5 \nof all the staff\n", f"r{suffix}")
    assert diff(in_r, write("Mean age\r\n41.5\r\nof all the staff", f"right{suffix}")).passed
    wrong = diff(in_r, write("Mean age\n41.6\nof all the staff\nEnd\n", f"wrong{suffix}"))
    [found] = wrong.comparison.differences
    assert found.summary == "2 of 4 lines differ"
    assert found.examples == ("line 2: R '41.5', Python '41.6'", "line 4, only in Python: 'End'")


def test_lines_that_happen_to_split_evenly_are_text(diff, write):
    assert diff(write("Total: 5 \n", "r.txt"), write("Total: 5\n\n", "p.txt")).passed
    found = diff(write("Mean: 41.5\nSD: 3\n", "r.txt"), write("Mean: 41.6\nSD: 3\n", "p.txt")).comparison
    assert found.differences[0].examples == ("line 1: R 'Mean: 41.5', Python 'Mean: 41.6'",)


def test_equal_bytes_agree_unless_there_are_none(diff, write):
    assert diff("a,b\n1,2,3\n4\n", "a,b\n1,2,3\n4\n").passed
    assert diff(write(b"\0\1", "r.bin"), write(b"\0\1", "p.bin")).passed
    assert diff(write(b"\0\1", "r.bin"), write(b"\0\2", "p.bin")).error
    assert diff(write("", "r.out"), write("", "p.out")).error


def test_two_large_files_are_read_side_by_side(diff):
    rows = f"1.5,{'x' * 1000}\n" * 5000
    [found] = diff(f"a,b\n{rows}2,y\n", f"a,b\n{rows}3,y\n").comparison.differences
    assert found.field == "a"
    assert "row 5001 has 3" in diff(f"a,b\n{rows}2,y\n", f"a,b\n{rows}3,y,z\n").error


def test_a_row_past_the_limit_is_a_plain_error(diff):
    assert "a row of over 16 MB" in diff(f"a,b\n1,{'x' * (17 << 20)}\n", "a,b\n1,x\n").error


@pytest.mark.parametrize(
    ("writer", "suffix", "style", "stored"),
    [
        (pyreadstat.write_dta, ".dta", "%td", 21915.25),
        (pyreadstat.write_xport, ".xpt", "DATE9.", 21915.25),
        (pyreadstat.write_sav, ".sav", "DATE11", 13797237600.0),
        (pyreadstat.write_dta, ".dta", "%tc", 1893477600_000.0),
    ],
)
def test_the_fraction_of_a_date_is_kept(tmp_path, writer, suffix, style, stored):
    writer(pd.DataFrame({"t": [stored, None]}), str(tmp_path / f"a{suffix}"), variable_format={"t": style})
    assert read(tmp_path / f"a{suffix}")["t"].tolist() == [pd.Timestamp("2020-01-01 06:00"), pd.NaT]


def test_variable_labels(diff, tmp_path):
    def table(name, label, writer=pyreadstat.write_xport):
        frame = pd.DataFrame({"x": [1.5, 2], "y": [3.0, 4]})
        writer(frame, str(tmp_path / name), column_labels=[label, None])
        return tmp_path / name

    in_r = table("r.xpt", "Units sold")
    assert diff(in_r, table("p.dta", "Units sold", pyreadstat.write_dta)).passed
    for label in "Price", None:
        [found] = diff(in_r, table("p.xpt", label)).comparison.differences
        assert found.examples == (f"x: R 'Units sold', Python {label or ''!r}",)
    assert diff(in_r, tmp_path / "p.xpt", ignore=["variable-labels"]).passed
    in_csv = diff(in_r, "x,y\n1.5,3\n2,4\n").comparison
    assert (in_csv.agrees, [one.field for one in in_csv.not_compared]) == (True, ["variable-labels"])
