"""Every row of the table, against real R and the real Python libraries."""

import re
import runpy
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtwin import compare, r
from rtwin.diagnose.explain import introspection_code, lookalikes

pytestmark = pytest.mark.filterwarnings("ignore")  # the usual Python earns its libraries' warnings

ROWS = lookalikes.table()
EXAMPLES = tomllib.loads(lookalikes.EXAMPLES.read_text("utf-8"))
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def in_r():
    """The examples' variables, and each row's call as it is and under its imitation of Python."""
    rows = pd.DataFrame(ROWS)[["r", "set", "like", "doing"]]
    rows = rows.assign(functions=[row.functions[0] for row in ROWS], only_in=None, within=False)
    return r.script(
        Path(__file__).with_name("lookalikes.R"),
        inputs={"rows": rows, "examples": EXAMPLES["r"], "helpers": introspection_code()},
    )


@pytest.fixture(scope="module")
def namespace(in_r):
    found = {}
    exec(EXAMPLES["python"], found)
    for name, value in in_r["variables"].items():
        is_vector = not isinstance(value, pd.DataFrame | str) and np.ndim(value) == 1
        found[name] = pd.Series(value) if is_vector else value
    return found


@pytest.mark.parametrize("at", range(len(ROWS)), ids=lambda at: ROWS[at].functions[0])
@pytest.mark.slow
def test_row(at, in_r, namespace):
    row = ROWS[at]
    real, imitated = in_r[f"real_{at}"], in_r[f"imitated_{at}"]
    usual, right = (eval(code, dict(namespace)) for code in (row.usual, row.right))

    def compared(one, other):
        # A single missing value is nothing to compare, so each answer is given a companion.
        return compare({"answer": one, "one": 1}, {"answer": other, "one": 1}, rtol=row.rtol)

    assert compared(real, right).agrees, compared(real, right)
    assert not compared(real, usual).agrees
    assert compared(imitated, usual).agrees, compared(imitated, usual)
    assert (row.set is None) == (row.like is not None) == bool(row.doing)

    # The fix quotes only code that was just tested, and none of the example's names.
    quoted = re.findall("`([^`]+)`", row.fix)
    assert quoted
    for code in quoted:
        assert re.search(".*".join(map(re.escape, code.split("..."))), row.right)
        assert not set(re.findall(r"(?<![\w.])\w+\b(?!=)", code)) & set(in_r["variables"])
    exec("\n".join(row.imports))


def test_the_fix_for_a_comparison_with_na_works_as_a_row_mask(namespace):
    [row] = [row for row in ROWS if row.functions == ("!=",)]
    kept = namespace["gappy"][eval(row.right, dict(namespace))]
    assert kept.tolist() == r("subset(gappy, gappy != 1.2)", gappy=namespace["gappy"]).tolist()


def test_the_phrasebook_is_up_to_date():
    assert (DOCS / "phrasebook.md").read_text("utf-8") == runpy.run_path(str(DOCS / "phrasebook.py"))[
        "page"
    ]()
