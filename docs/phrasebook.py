"""Writes phrasebook.md from the table of lookalikes: `python docs/phrasebook.py`."""

from itertools import groupby
from pathlib import Path

from rtwin.diagnose.explain import lookalikes

OPENING = """\
# Phrasebook: R's functions in Python

`sd(x)` is not `np.std(x)`: pass `ddof=1`. To port a call, search this page for the function's name.
Each row is tested against R and the Python libraries, and [`--explain`](explain.md) tries each as a cause.
"""


def code(text: str) -> str:
    return "`" + text.replace("|", "\\|") + "`"


def line(row: lookalikes.Lookalike) -> str:
    prefix = "" if row.package in ("base", "stats", "utils", "graphics") else f"{row.package}::"
    return f"|{code(prefix + ', '.join(row.functions))}|{row.why}|{row.fix}|"


def page() -> str:
    parts = [OPENING]
    for topic, rows in groupby(lookalikes.table(), lambda row: row.topic):
        head = [f"## {topic}", "", "|R|How Python differs|To match R|", "|---|---|---|"]
        parts.append("\n".join([*head, *map(line, rows), ""]))
    imports = sorted({statement for row in lookalikes.table() for statement in row.imports})
    parts.append("## Imports\n\n```py\n" + "\n".join(imports) + "\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
