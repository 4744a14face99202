"""What a failure reads like."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from rtwin import compare
from rtwin.strict import compare_strictly


def test_a_keyed_failure():
    in_r = pd.DataFrame(
        {
            "id": [1, 2, 3],
            "start.date": [5, 6, 7],
            "cover": ["None", "Full", "Full"],
            "gross": [1.25, 500.65, 2.5],
        }
    )
    in_python = in_r.assign(cover=[None, "Full", "Full"], gross=[1.25, 500.66, 2.5])
    in_python = in_python.rename(columns={"start.date": "start_date"}).iloc[::-1]
    assert str(compare(in_r, in_python, key="id")).splitlines() == [
        "DIFFERS  2 of 4 columns, 3 rows matched on id",
        "  cover: 1 value is NA only in Python",
        '    id=1: R "None", Python NA',
        '    Hint: pandas.read_csv reads "None" as missing; see keep_default_na',
        "  gross: 1 of 3 values differs",
        "    id=2: R 500.65, Python 500.66 (allowed 5e-06)",
        "  Aligned: start.date = start_date; row order differs",
    ]


def test_just_enough_digits_show_the_gap():
    assert "R 0.3, Python 0.30000000000000004" in str(compare(0.3, 0.1 + 0.2, rtol=0))


def test_text_that_looks_alike_is_spelled_out():
    assert r'R "\u00e9", Python "e\u0301"' in str(compare("\u00e9", "e\u0301"))


def test_long_text_is_shown_where_it_differs():
    assert 'xxa", Python "...xx' in str(compare("x" * 500 + "a", "x" * 500 + "b"))


def test_control_characters_stay_text():
    assert "\x1b" not in str(compare({"\x1b[2J": "\x1b[0m", "a": 1}, {"\x1b[2J": "\x9b", "a": 1, "\x1bb": 2}))


def test_the_message_stays_one_screen_long():
    rng = np.random.default_rng(0)
    in_r = pd.DataFrame(rng.normal(size=(500, 120)), columns=[f"column.{at}" for at in range(120)])
    in_python = (in_r * rng.uniform(2, 3, 120)).rename(columns=lambda name: name.replace(".", "_"))
    lines = str(compare(in_r, in_python)).splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 120


def test_what_was_converted_and_left_out_is_named():
    in_r = pd.DataFrame({"g": pd.Categorical(["4", "6"]), "x": [1.5, 2.5], "y": [1, 2]})
    found = compare(in_r, in_r.assign(g=[4, 6], y=0), ignore="y")
    assert str(found).splitlines() == [
        "AGREES  2 columns, 2 rows, identical",
        "  Aligned: g: R's text read as numbers",
        "  Not compared: y (ignored)",
    ]


def test_the_largest_relative_gap_would_do_as_rtol():
    in_r, in_python = {"a": [100.5, 0.5], "b": 1.5}, {"a": [100.51, 0.50062], "b": 1.50001}
    assert "Largest relative gap: 0.0013, in a" in str(compare(in_r, in_python))
    assert compare(in_r, in_python, rtol=0.0013).agrees


def test_the_headline_never_looks_better_than_the_details():
    in_r = {"a": 1.5, "b": 2.5}
    known = compare(in_r, {"a": 1.5, "b": 3.0}, known={"b": (1, "why")})
    assert (known.gap, str(known).splitlines()[0]) == (
        0.2,
        "AGREES  2 fields, 2 values, but for 1 known difference",
    )
    for in_python in ({"a": 1.5001, "b": np.nan}, {"a": 1.5001}):
        assert compare(in_r, in_python).gap == np.inf


def test_all_differing_rows_can_be_had():
    in_r = pd.DataFrame({"id": range(5000), "x": np.arange(5000) + 0.5})
    in_python = in_r.assign(x=in_r.x + (in_r.id % 2)).drop(index=8)
    lone, cells = compare(in_r, in_python, key="id").details
    assert lone.rows().iloc[0, :3].tolist() == ["id=8", "present", None]
    assert (len(cells.rows()), cells.rows().iloc[-1].tolist()) == (2500, ["id=4999", 4999.5, 5000.5, 1.0])
    r, python, differs = cells.points()
    assert len(r) <= 2000
    assert np.array_equal(python - r, differs)


def test_the_manual_shows_what_is_printed(capsys):
    page = (Path(__file__).parents[2] / "docs" / "comparing.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    printed = capsys.readouterr().out.splitlines()
    assert len(printed) >= 10
    assert [line for line in printed if line not in page.splitlines()] == []


def test_the_rows_of_a_file_count_from_one():
    frames = pd.DataFrame({"x": [1.5, np.inf, 2.5]}), pd.DataFrame({"x": [1.5, np.inf, 3.5]})
    assert "[2]: R 2.5" in str(compare(*frames))
    found = compare_strictly(*frames, profile="files")
    assert "row 3: R 2.5" in str(found)
    assert found.details[0].points()[2].tolist() == [False, True]
