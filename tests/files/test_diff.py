import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtwin import RtwinError, check, r, read

# The frame of writers.R, as a port would build it.
FRAME = pd.DataFrame(
    {
        "id": [100_000, 2, 3_000_000_001],
        "cyl": [4, 6, np.nan],
        "code": ["007", "12", None],
        "version": ["1.10", "1.2", "2.0"],
        "text": ["None", 'say "hi", Zoë; ok', ""],
        "x": [1 / 3, -1e-300, np.nan],
        "limit": [np.inf, -np.inf, np.nan],
        "ok": [True, None, False],
        "start_date": pd.to_datetime(["2024-01-31", None, "1969-12-31"]),
        "at": pd.to_datetime(["2024-01-31 10:00", "2024-07-01 00:00", None]).tz_localize("Europe/Paris"),
    }
)
R_FILES = ["names.csv", "plain.csv", "semicolons.csv", "tabs.tsv", "spaces.txt", "d.rds", "d.RData"]
WRITERS = {
    "index.csv": lambda frame, path: frame.to_csv(path),
    "bom.csv": lambda frame, path: frame.to_csv(path, index=False, encoding="utf-8-sig"),
    "quoted.csv": lambda frame, path: frame.to_csv(path, quoting=csv.QUOTE_NONNUMERIC),
    "all.csv": lambda frame, path: frame.to_csv(path, quoting=csv.QUOTE_ALL),
    "t.tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.feather": lambda frame, path: frame.to_feather(path),
    "t.xlsx": lambda frame, path: frame.assign(at=frame["at"].dt.tz_localize(None)).to_excel(path),
}
BUGS = {
    "id": [100_000, 2, 3_000_000_002],
    "cyl": [4, 6, 0],
    "code": [7, 12, np.nan],
    "version": [1.1, 1.2, 2.0],
    "text": [None, 'say "hi", Zoë; ok', ""],
    "x": [0.333333, -1e-300, np.nan],
    "ok": [True, False, False],
    "at": FRAME["at"] + pd.Timedelta(hours=1),
}


@pytest.fixture(scope="module")
def from_r(tmp_path_factory):
    folder = tmp_path_factory.mktemp("from_r")
    for name, content in r(Path(__file__).with_name("writers.R").read_text("utf-8")).items():
        (folder / name).write_bytes(bytes(content))
    return folder


# Every text file of R's against every writer, and R's own formats, which each cost a call, against a few.
PAIRS = [(r_form, python_form) for r_form in R_FILES[:5] for python_form in WRITERS]
PAIRS += [("d.rds", "index.csv"), ("d.rds", "t.parquet"), ("d.rds", "t.xlsx"), ("d.RData", "all.csv")]


@pytest.mark.parametrize(("r_file", "python_file"), PAIRS)
def test_one_frame_agrees_and_each_bug_shows(from_r, diff, tmp_path, r_file, python_file):
    path = tmp_path / python_file
    WRITERS[python_file](FRAME, path)
    right = diff(from_r / r_file, path)
    assert right.passed, right.error or right.comparison
    WRITERS[python_file](FRAME.assign(**BUGS), path)
    assert {found.field for found in diff(from_r / r_file, path).comparison.differences} == set(BUGS)


def test_a_file_that_was_read_agrees_with_the_frame_in_memory(from_r):
    check(read(from_r / "names.csv"), FRAME)
    with pytest.raises(AssertionError, match="text"):
        check(read(from_r / "names.csv"), FRAME.replace({"text": {"": None}}))


def test_saved_models(from_r):
    saved = read(from_r / "fit.RData")
    assert saved["n"] == 32
    for fit in saved["fit"], read(from_r / "fit.rds"):
        assert fit.r_class == ("lm",)
        assert fit["estimate"].round(4).tolist() == [37.2851, -5.3445]


def test_a_damaged_rds_file_is_named(write):
    with pytest.raises(RtwinError, match=r"t\.rds"):
        read(write("a,b\n", "t.rds"))


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ('"","x"\n"1",1.5\n"2",2\n', ",0\n0,1.5\n1,2.0\n"),
        ('"","x"\n"a",1\n"b",2\n', "group,total\na,1\nb,2\n"),
        ('"","n"\n"4",11\n"6",7\n', "cyl,n\n4,11\n6,7\n"),
        ('"","x"\n"5%",1\n"50%",2\n', ",gross\n0.05,1\n0.5,2\n"),
        ('"","a"\n"3",1\n"7",2\n', ",a\n2,1\n6,2\n"),
        ('"","V1","V2"\n"1",1.5,2\n', "1.500000e+00,2.000000e+00\n"),
        ('"","4","6"\n"0",1,2\n"1",3,4\n', "am,4,6\n0,1,2\n1,3,4\n"),
        ('"","x"\n"1",5\n"2",6\n', "cluster,x\n1,5\n2,6\n"),
        ('"","1","0"\n"a",2,1\n', ",0,1\na,1,2\n"),
        ('"V1","V2"\n1.5,2\n', "a,b\n1.5,2\n"),
        ('"n","x"\n1200,1234.5\n', 'n,x\n"1,200","1,234.50"\n'),
        ('"n","x"\n1200,1234.5\n', "n;x\n1\u00a0200;1.234,50\n"),
        ('"d","x"\n2024-01-31,1\n2024-02-01,2\n', "d,x\n1/31/2024,1\n2/1/2024,2\n"),
        ('"d","x"\n2024-02-01,1\n', "d;x\n01.02.2024;1\n"),
    ],
)
def test_what_a_writer_adds_is_no_difference(diff, in_r, in_python):
    found = diff(in_r, in_python)
    assert found.passed, found.error or found.comparison


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ('"","x"\n"a",1\n"b",2\n', "group,total\nb,1\na,2\n"),
        ('"","x"\n"1",1\n"2",2\n', "id,x\n5,1\n6,2\n"),
        ('"","1","0"\n"a",1,2\n', ",0,1\na,1,2\n"),
        ("mean,1.5\n\na,b,c\n1,2,3\n", "mean,9.5\n\na,b,c\n1,2,3\n"),
        ("a,a\n1,2\n", "a,a\n1,3\n"),
        ('"","x"\n"3",1\n"7",2\n', "extra,x\n5,1\n6,2\n"),
        ('"id","x"\n1e+05,1\n1000000001,1\n', "id,x\n100000.0,1\n1000000002.0,1\n"),
        ('"a","b"\n"NA",1\n"x",2\n', "a,b\n,1\nx,2\n"),
        ('"a","b"\n"",1\n"x",2\n', "a,b\nNA,1\nx,2\n"),
        ('"a","b"\nNA,1\n"x",2\n', "a,b\nNone,1\nx,2\n"),
        ('"a","b"\n"1.10","x"\n', "a,b\n1.1,x\n"),
        ('"a","b"\n"31/01/2024",1\n', "a,b\n2024-01-31,1\n"),
        ("1.5,2\n3,4\n", "-1.5,2\n3,4\n"),
    ],
)
def test_what_only_looks_alike_differs(diff, in_r, in_python):
    assert diff(in_r, in_python).comparison.differences


def test_a_key_may_be_the_column_that_holds_row_names(diff):
    in_r, in_python = '"","id","x"\n"(Intercept)",1,5\n"wt",2,6\n', "term,id,x\nwt,2,6\nIntercept,1,5\n"
    assert diff(in_r, in_python, key=["term"]).passed
    assert diff(in_r, in_python, key=["id"]).passed
    assert not diff(in_r, in_python.replace("wt,", "hp,"), key=["id"]).passed


def test_what_was_assumed_is_reported(diff):
    found = diff('"a","b"\n"",1\n"x",2\n', "Report\n\na,b\n,1\nx,2\n").comparison
    said = " ".join(alignment.text for alignment in found.alignments)
    assert found.agrees
    assert "starts on line 3" in said
    assert "empty text and a missing value alike" in said


def test_rows_of_bare_separators_count_and_are_named(diff):
    found = diff("a,b\n1,2\n", "a,b\n1,2\n,\n,\n").comparison
    assert not found.agrees
    assert "2 of its rows hold nothing" in str(found)


@pytest.mark.parametrize(
    ("in_r", "in_python", "message"),
    [
        ("d,x\n2024-02-01,1\n", "d,x\n01/02/2024,1\n", "day or the month first"),
        ("n,x\n1200,1\n", 'n,x\n"1,200",1\n', "decimals or thousands"),
        ("n = 12\n\na,b\n1,2\n", "n = 13\n\na,b\n1,2\n", "different lines above"),
        (",\n,\n", ",\n", "is empty"),
        ('"a","b"\n', "a,b\n", "Nothing to compare"),
        ("a,b\nNA,NA\n", "a,b\n,\n", "Nothing to compare"),
    ],
)
def test_an_error_is_the_check(diff, in_r, in_python, message):
    assert message in diff(in_r, in_python).error


def test_the_text_na_from_pandas_is_explained(diff):
    files = '"a","b"\n"NA",1\nNA,2\n', "a,b\nNA,1\n,2\n"
    assert "--python-na ''" in str(diff(*files).comparison)
    assert diff(*files, reading={"python": {"na": [""]}}).passed


def test_an_extra_first_column_is_not_taken_for_row_numbers(diff):
    [found] = diff('"","x"\n"1",1\n"2",2\n', "note,x\na,1\nb,2\n").comparison.differences
    assert (found.field, found.summary) == ("note", "only Python has it")


def test_json_records_are_a_table(diff, write):
    assert diff("a,b\n1,x\n2,NA\n", write('[{"a": 1, "b": "x"}, {"a": 2, "b": null}]', "t.json")).passed


def test_an_option_for_one_side(diff):
    files = "a;b\n1,234;NA\n", "a;b\n1.234;-\n"
    assert diff(*files, reading={"sep": ";", "na": None, "python": {"decimal": ".", "na": ["-"]}}).passed


def test_workbooks_are_compared_sheet_by_sheet(diff, tmp_path):
    for name, last in ("r.xlsx", 2), ("python.xlsx", 3):
        with pd.ExcelWriter(tmp_path / name) as book:
            pd.DataFrame({"x": [1]}).to_excel(book, sheet_name="one")
            pd.DataFrame({"x": [last]}).to_excel(book, sheet_name="two")
    found = diff(tmp_path / "r.xlsx", tmp_path / "python.xlsx").comparison
    assert [difference.field for difference in found.differences] == ["two.x"]
    assert "--sheet" in diff("x\n1\n", tmp_path / "python.xlsx").error
    assert diff("x\n1\n", tmp_path / "python.xlsx", reading={"sheet": "one"}).passed


def test_a_file_is_not_compared_with_itself(diff, write):
    with pytest.raises(RtwinError, match="the same file"):
        diff(write("a\n1\n"), write("a\n1\n"))


@pytest.mark.parametrize("name", ["t.xls", "t.ods"])
def test_older_and_open_workbooks(diff, name):
    """xlwt wrote the first, with the cells of g merged, and pandas with odfpy the second."""
    in_r = (
        '"g","x","s","b","t"\n"a",0.333333333333333,"007",TRUE,2024-01-31 00:00:00\n'
        '"a",1e+05,"é",FALSE,2024-01-31 01:00:01\n'
    )
    book = Path(__file__).with_name("workbooks") / name
    assert diff(in_r, book).passed
    assert not diff(in_r.replace("007", "7"), book).comparison.agrees


@pytest.mark.parametrize(
    ("in_r", "in_python", "agrees"),
    [
        ('"2020","2021"\n5,3\n', "2020,2021\n5,3\n", True),
        ('"X2020","X2021"\n5,3\n', "2020,2021\n5,3\n", True),
        ('"2020","2021"\n5,3\n', "2021,2020\n5,3\n", False),
        ('"a","b"\n1.5,2\n', "# a,b\n1.5e+00,2e+00\n", True),
        ("0\n", "0\n", True),
        ("0\n1\n1\n", "1\n1\n", False),
        ("1\n1\n", "0\n1\n1\n", True),
        ("auc,0.873333333333333\n", "auc,0.8733333333333333\n", True),
        ("auc,0.87\n", "auc,0.88\n", False),
    ],
)
def test_a_first_line_of_numbers(diff, in_r, in_python, agrees):
    assert diff(in_r, in_python).comparison.agrees == agrees


@pytest.mark.parametrize(
    ("r_form", "python_form", "agrees"),
    [
        ((4, 6, 8), (4, 6, 8), True),
        ((4, 6, 8), (4, 6, 9), False),
        ((4, 6, 8), (8, 6, 4), False),
        ((2020, 2021, 2022), (2021, 2022, 2023), False),
        ((4, 6, 8), (3, 5, 7), True),
        ((4, 6, 8), (0, 1, 2), True),
        ((1, 2, 3), (1, 2, 7), True),
        ((4, 6, 8), (11, 2, 30), False),
    ],
)
def test_row_names_that_are_numerals(diff, r_form, python_form, agrees):
    in_r = '"","a"\n"{}",5\n"{}",6\n"{}",7\n'.format(*r_form)
    assert diff(in_r, ",a\n{},5\n{},6\n{},7\n".format(*python_form)).passed == agrees


def test_files_without_row_names_have_no_labels(diff):
    assert diff('"a","b"\n1,5\n2,6\n', "a,b\n2,6\n1,5\n", up_to="order").passed


def test_a_column_that_happens_to_be_whole_is_no_count(diff):
    assert diff('"v"\n100\n3\n', "v\n100.00000001\n3.0000000001\n").passed
    assert not diff('"v"\n1000000000\n3\n', "v\n1000000001\n3\n").passed


def test_a_cell_that_jsonlite_leaves_out_is_missing(diff, write):
    def files(cell):
        in_r = '{"rows": [{"id": 1, "v": 1.5}, {"id": 2}]}'
        in_python = f'{{"rows": [{{"id": 2, "v": {cell}}}, {{"id": 1, "v": 1.5}}]}}'
        return write(in_r, "r.json"), write(in_python, "python.json")

    assert diff(*files("null"), key=["id"]).passed
    assert not diff(*files("0"), key=["id"]).passed


def test_the_sheet_that_is_advised_is_the_one_that_fits(diff, tmp_path):
    with pd.ExcelWriter(tmp_path / "python.xlsx") as book:
        pd.DataFrame({"note": ["draft"]}).to_excel(book, sheet_name="Read me", index=False)
        pd.DataFrame({"v": [1.5]}).to_excel(book, sheet_name="Data", index=False)
    assert "sheet='Data'" in diff("v\n1.5\n", tmp_path / "python.xlsx").error


@pytest.mark.parametrize("name", ["python.xlsx", "python.json", "python.parquet"])
def test_an_empty_file_of_any_format_is_called_so(diff, write, name):
    assert "is empty" in diff("v\n1.5\n", write("", name)).error
