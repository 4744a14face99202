"""Writes phrasebook.md from the table of lookalikes: `python docs/phrasebook.py`."""

import tomllib
from itertools import groupby
from pathlib import Path

from rtwin.diagnose.explain import lookalikes

OPENING = """\
# Phrasebook: R's functions in Python

`sd(x)` is not `np.std(x)`; it is `np.std(x, ddof=1)`. To port a call, search this page for the
function's name. Each row has R's call, the Python that people write for it, which gives **another** answer,
and the Python that gives R's. A test runs all three on [the variables at the end](#the-examples-variables).
`--explain` tries these same slips to [find the cause of a difference](explain.md).
"""


def code(text: str) -> str:
    return "`" + text.replace("|", "\\|") + "`"


def line(row: lookalikes.Lookalike) -> str:
    first, *others = row.functions
    name = first if row.package in ("base", "stats", "utils", "graphics") else f"{row.package}::{first}"
    likewise = f" Likewise {', '.join(map(code, others))}." if others else ""
    return f"| {code(name)} | {code(row.r)} | {code(row.usual)} | {code(row.right)} | {row.why}{likewise} |"


def page() -> str:
    parts = [OPENING]
    for topic, rows in groupby(lookalikes.table(), lambda row: row.topic):
        head = [
            f"## {topic}",
            "",
            "| Function | R | Looks alike | Gives R's answer | Why |",
            "|---" * 5 + "|",
        ]
        parts.append("\n".join([*head, *map(line, rows), ""]))
    examples = tomllib.loads(lookalikes.EXAMPLES.read_text("utf-8"))
    parts.append(
        "## The examples' variables\n\n"
        "In Python a vector is a `Series`, a matrix an array, and a data frame a "
        f"`DataFrame`.\n\n```r\n{examples['r']}```\n\n```py\n{examples['python']}```\n"
    )
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
