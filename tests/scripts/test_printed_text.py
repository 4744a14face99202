"""Reading numbers and their digits out of printed text."""

from pathlib import Path

import pytest

from rtwin.scripts.results.digits import rounding_in
from rtwin.scripts.results.record import SideRecord, SourceStatement
from rtwin.scripts.results.text import TextReader


def read(code, text, language="r"):
    statement = SourceStatement(Path("a"), 1, code, language)
    reader = TextReader(SideRecord(language, code=[code]))
    return reader.read([text], statement, rounding_in(code, language), "")


@pytest.mark.parametrize(
    ("code", "text", "half_unit"),
    [
        ("paste(round(x, 3))", "2.5", 0.0005),
        ("x %>% round(digits = 1L) %>% paste()", "2", 0.05),
        ("paste(round(x))", "2", 0.5),
        ("paste(round(x, k))", "2.25", 0.005),
        ("paste(signif(x, 2))", "1200", 50),
        ('sprintf("%8.2f", x)', "    2.50", 0.005),
        ('sprintf("%.1e", x)', "2.5e-04", 0.000005),
        ('sprintf("%d of %.1f", n, x)', "6", 0.05),
        ("format(x)", "2.5", 0.0000005),
        ("paste(x)", "2.5", 0),
    ],
)
def test_the_digits_of_a_number_come_from_its_code(code, text, half_unit):
    [number] = read(code, text).numbers
    assert number.half_unit == pytest.approx(half_unit)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,234.5 and -2e3.", [1234.5, -2000]),
        ("from 3-5, (-.5, 7]", [3, 5, -0.5, 7]),
        ("x1 Q3 2nd 2024-01-05 v1.2.3", []),
        ("np.float64(0.25)", [0.25]),
        ("-Inf", [float("-inf")]),
    ],
)
def test_what_is_a_number(text, values):
    assert [number.value for number in read("print(text)", text, "python").numbers] == values


def test_the_code_s_own_words_label_a_value_and_are_not_data():
    line = read('print(f"Top 5 in {town}: {share:.1%} at 95%")', "Top 5 in Leeds: 5.0% at 95%", "python")
    [number] = line.numbers
    assert (number.value, number.is_percent, number.label) == (5, True, "Top 5 in Leeds")
    assert line.data_words == ("leeds",)
