import csv
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rtwin.settings
from rtwin import RtwinError, read

PLAIN = 'id,name,amount\n1,Zoë,1234.5\n2,"b, c",-0.25\n3,None,NA\n'
EXPECTED = pd.DataFrame({"id": [1, 2, 3], "name": ["Zoë", "b, c", "None"], "amount": [1234.5, -0.25, np.nan]})
SEMICOLONS = "id;name;amount\n1;Zoë;1234,5\n2;b, c;-0,25\n3;None;\n"


def cells(column):
    return [None if pd.isna(value) else value for value in column.tolist()]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.rstrip(),
        PLAIN + "\n\n",
        PLAIN.replace("\n2", "\n   \n\n2"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("5\n", "5,\n").replace("NA", "NA,"),
        "Sales report\n\n" + PLAIN,
        "Sales report,,\n" + PLAIN,
        "Exported today\nBy finance\n,,\n" + PLAIN,
        "# exported today\n# by finance\n" + PLAIN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        'id, name, amount\n1, Zoë, 1234.5\n2, "b, c", -0.25\n3, None, NA\n',
        '"id","name","amount"\n"1","Zoë","1234.5"\n"2","b, c","-0.25"\n"3","None",""\n',
        'id,name,amount\n1.0,Zoë,1.2345e+03\n2.0,"b, c",  -0.250\n3e0,None,\n',
        "," + PLAIN.replace("\n1", "\n0,1").replace("\n2", "\n1,2").replace("\n3", "\n2,3"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, text):
    pd.testing.assert_frame_equal(read(write(text)), EXPECTED)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["None", "null", "N/A", "nan"], ["None", "null", "N/A", "nan"]),
        (['"NA"', "NA", '""', ""], ["NA", None, "", None]),
        (["007", "12"], ["007", "12"]),
        (["-01.5", "2.5"], ["-01.5", "2.5"]),
        (["0x1F", "12"], ["0x1F", "12"]),
        (["+4420", "12"], ["+4420", "12"]),
        (["12E3456", "1"], ["12E3456", "1"]),
        (["Nan", "1"], ["Nan", "1"]),
        (['"1.10"', '"1.2"'], ["1.10", "1.2"]),
        (['"4"', '"6"', "NA"], [4, 6, None]),
        (["0", "10", "0.5", "-0.5", "0e0"], [0, 10, 0.5, -0.5, 0]),
        (["Inf", "-inf", "NaN", "1"], [np.inf, -np.inf, None, 1]),
        (["9007199254740993", "NA"], [9007199254740993, None]),
        (["18446744073709551615", "1"], [18446744073709551615, 1]),
        (["123456789012345678901", "1"], ["123456789012345678901", "1"]),
        (["TRUE", "False", ""], [True, False, None]),
        (["T", "F"], ["T", "F"]),
        (["TRUE", "maybe"], ["TRUE", "maybe"]),
        (
            ["2024-01-31", "2024-02-01 10:00:00.5"],
            [pd.Timestamp(2024, 1, 31), pd.Timestamp("2024-02-01 10:00:00.5")],
        ),
        (["2024-01-31T10:00:00+01:00"], [pd.Timestamp("2024-01-31 09:00Z")]),
        (["2024-02-30", "2024-01-01"], ["2024-02-30", "2024-01-01"]),
        (["01/02/2024"], ["01/02/2024"]),
        (['"a\nb"', '"say ""hi"""', '"C:\\dir\\"', " a "], ["a\nb", 'say "hi"', "C:\\dir\\", " a "]),
        (["#1", "it's"], ["#1", "it's"]),
    ],
)
def test_cells(write, written, expected):
    assert cells(read(write("x,y\n" + "".join(f"{cell},a\n" for cell in written)))["x"]) == expected


def test_a_cell_far_down_the_file_decides_the_type_too(write):
    frame = read(write("a;b;c\n" + "1;1;NA\n" * 30_000 + "007;2,5;TRUE\n"))
    assert frame.iloc[-1].tolist() == ["007", 2.5, True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"x"\n1,5\n2,5\n', [1.5, 2.5]),
        ('"x"\n1,5\n2\n', [1.5, 2]),
        ("x\n1.234\n\n3\n", [1.234, None, 3]),
        ('x\n1.5\n""\n', [1.5, None]),
        ('x\n"a,b"\nc\n', ["a,b", "c"]),
    ],
)
def test_one_column(write, text, expected):
    assert cells(read(write(text))["x"]) == expected


def test_decimal_commas_in_every_column_are_not_separators(write):
    assert read(write("a;b\n1,5;2,5\n3,5;4,5\n")).to_dict("list") == {"a": [1.5, 3.5], "b": [2.5, 4.5]}


def test_unnamed_columns_at_the_left_are_the_index(write):
    assert read(write('"","x"\n"a",1\n"b",2\n')).index.tolist() == ["a", "b"]
    assert read(write("x\ty\na\t1\t2\n", "t.tsv")).to_dict("index") == {"a": {"x": 1, "y": 2}}
    assert read(write(",,x\na,1,5\n")).index.tolist() == [("a", 1)]
    assert read(write("Unnamed: 0,x\n0,5\n")).columns.tolist() == ["x"]


def test_repeated_names_are_kept(write):
    assert read(write("a,a\n1,2\n")).columns.tolist() == ["a", "a"]


def test_a_first_line_of_numbers_is_data(write, tmp_path):
    np.savetxt(tmp_path / "m.txt", [[1.5, -2], [3, 4]])
    assert read(tmp_path / "m.txt").to_numpy().tolist() == [[1.5, -2], [3, 4]]
    assert read(write("0,1\n5,6\n")).to_numpy().tolist() == [[5, 6]]
    assert read(write("2019,2020\n5,6\n"), header=True).columns.tolist() == ["2019", "2020"]
    assert read(write("a,b\nc,d\n"), header=False).shape == (2, 2)


@pytest.mark.parametrize(
    ("content", "message", "option", "first_row"),
    [
        ("a,b;c\n1,2;3\n", "2 columns split at ',' or as 2 columns split at ';'", {"sep": ","}, [1, "2;3"]),
        ("a;b\n1.234;2\n", r"point in column 'a' \(row 1, 1.234\)", {"decimal": "."}, [1.234, 2]),
        ("a\tb\n1,234\t2\n", "comma in column 'a'", {"decimal": ","}, [1.234, 2]),
        ("a;b\n1.5;2,5\n", "'a' .* decimal point and column 'b'", {"decimal": ","}, ["1.5", 2.5]),
        ("Title\na,b\n1,2\n", "If that line is a title", {"skip": 1}, [1, 2]),
        ("Group,,,Other\na,b,c,d\n1,2,3,4\n", "2 columns without a name", {"skip": 1}, [1, 2, 3, 4]),
        ("a,b\né,1\n".encode("cp1252"), "not utf-8 text", {"encoding": "cp1252"}, ["é", 1]),
        ("a\tb\né\t1\n".encode("utf-16"), "not utf-8 text", {"encoding": "utf-16"}, ["é", 1]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(write, content, message, option, first_row):
    path = write(content)
    with pytest.raises(RtwinError, match=message) as refusal:
        read(path)
    assert f"--{next(iter(option))}" in str(refusal.value)
    assert read(path, **option).iloc[0].tolist() == first_row


def test_a_confidential_error_holds_no_value(write, tmp_path):
    before = rtwin.settings.activate(rtwin.settings.load(tmp_path, confidential=True))
    try:
        with pytest.raises(RtwinError, match=r"\(row 1, <withheld>\)"):
            read(write("a;b\n1.234;2\n"))
    finally:
        rtwin.settings.activate(before)


def test_na_replaces_the_default(write):
    assert cells(read(write("a,b\nNA,1\n-,2\n"), na="-")["a"]) == ["NA", None]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "a,b\n1,2\n3,4,5\n6,7,8\n9,1,2\n", "2 columns .* row 2 has 3"),
        ("t.csv", "a,b,c\n" + "1,2,3\n" * 500 + "1,2\n", "row 501 has 2"),
        ("t.csv", 'a,b\n1,"open\n2,x\n', "quote that is never closed"),
        ("t.csv", "", "is empty"),
        ("t.parquet", "a,b\n", "cannot be read"),
        ("t.xlsx", "a,b\n", "cannot be read as a workbook"),
        ("t.json", "{", "cannot be read"),
        ("t.csv.gz", "a,b\n1,2\n", "cannot be read"),
        ("t.pkl", "", "runs code"),
        ("t.docx", "", "suffix that rtwin does not read"),
    ],
)
def test_a_broken_file_is_refused(write, name, content, message):
    with pytest.raises(RtwinError, match=f"{name} .*{message}"):
        read(write(content, name))


@pytest.mark.parametrize("option", [{"sep": ";;"}, {"decimal": ";"}, {"skip": -1}, {"encoding": "none"}])
def test_a_bad_option_is_refused(write, option):
    with pytest.raises(RtwinError, match=next(iter(option))):
        read(write(PLAIN), **option)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(RtwinError, match="does not exist"):
        read(tmp_path / "none.csv")


def test_a_compressed_file_with_its_suffix_in_capitals(write):
    pd.testing.assert_frame_equal(read(write(gzip.compress(PLAIN.encode()), "t.CSV.gz")), EXPECTED)


def test_parquet_keeps_large_integers_beside_a_missing_one(tmp_path):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"id": [2**53 + 1, None]}), tmp_path / "t.parquet")
    assert cells(read(tmp_path / "t.parquet")["id"]) == [2**53 + 1, None]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Title"],
        [],
        [None, "code", "text", "x"],
        [None, "007", "NA", 1.5],
        [None, "12", "None", "NA"],
    ]:
        book.active.append(row)
    book.create_sheet("blank")
    book.save(tmp_path / "t.xlsx")
    frame = read(tmp_path / "t.xlsx")
    assert {name: cells(frame[name]) for name in frame} == {
        "code": ["007", "12"],
        "text": ["NA", "None"],
        "x": [1.5, None],
    }


def test_sheets_and_merged_index_cells(tmp_path):
    grouped = pd.DataFrame({"g": ["a", "a", "b"], "h": [1, 2, 1], "x": [0.5, np.inf, 2]})
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        EXPECTED.to_excel(book, sheet_name="all")
        grouped.set_index(["g", "h"]).to_excel(book, sheet_name="groups")
    pd.testing.assert_frame_equal(read(tmp_path / "t.xlsx")["all"], EXPECTED)
    pd.testing.assert_frame_equal(read(tmp_path / "t.xlsx", sheet="groups"), grouped)
    with pytest.raises(RtwinError, match="It has 'all', 'groups'"):
        read(tmp_path / "t.xlsx", sheet="other")


WORDS = st.text(" ,;\t\"'\n#\\é0a", min_size=1).map(lambda text: text + "z")


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(st.tuples(WORDS, st.floats(), st.integers(-(2**63), 2**63 - 1), WORDS), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
    st.booleans(),
)
def test_whatever_pandas_writes_is_read_back(tmp_path_factory, rows, dialect, quoting, index):
    frame = pd.DataFrame(rows, columns=["a", "b", "c", "d"])
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    quoting = quoting if dialect[1] == "." else csv.QUOTE_MINIMAL
    frame.to_csv(path, sep=dialect[0], decimal=dialect[1], quoting=quoting, index=index)
    back = read(path)
    assert {name: cells(back[name]) for name in back} == {name: cells(frame[name]) for name in frame}


@pytest.mark.parametrize("edge", range(-3, 4))
def test_a_quoted_line_end_survives_the_edge_of_a_block(write, edge):
    filler = "1,a\n" * 250_000
    text = "x" * (2**22 - len(f'n,t\n{filler}2,"') + edge) + "\r\ny"
    assert read(write(f'n,t\n{filler}2,"{text}"\n3,b\n'))["t"].iloc[-2] == text


def workbook(path, *cells):
    book = openpyxl.Workbook()
    book.active.title = "notes"
    sheet = book.create_sheet("result")
    for row in (["id", "v"], *enumerate(cells)):
        sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("=A2*2", "B3 .* never calculated"),
        ("#DIV/0!", "#DIV/0! in cell B3"),
        (pd.Timestamp("1899-05-02"), "B3 .* before 1900"),
    ],
)
def test_a_cell_whose_value_is_unknown_is_refused(tmp_path, cell, said):
    with pytest.raises(RtwinError, match=said):
        read(workbook(tmp_path / "t.xlsx", None, cell))


def test_an_error_that_means_missing_is_missing(tmp_path):
    found = read(workbook(tmp_path / "t.xlsx", 1.5, "#N/A", "#NUM!"), na="#NUM!")
    assert found["v"].isna().tolist() == [False, True, True]
