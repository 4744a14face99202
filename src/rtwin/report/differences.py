"""differences.csv: every cell that differs, a line for each, with the first result to fix on top."""

from pathlib import Path
from typing import Any

from rtwin.report.evidence import COLUMNS, as_cell
from rtwin.report.provenance import Provenance
from rtwin.report.run import Run

NAME = "differences.csv"
HEADER = ",".join(["result", *COLUMNS])
_MARK = "\ufeff"  # without it, Excel does not read the file as UTF-8


def render(run: Run, provenance: Provenance) -> str:
    """Nothing, if no cell differs."""
    tables = [
        (name, rows)
        for one in run.results
        if one.check
        for name, rows in ((trace_name(one.name), one.check.trace_rows), (one.name, one.check.rows))
        if rows is not None
    ]
    if run.confidential or not any(len(rows) for _, rows in tables):
        return ""
    lines = (
        rows.assign(result=as_cell(name))[["result", *COLUMNS]].to_csv(
            index=False, header=False, lineterminator="\r\n"
        )
        for name, rows in tables
    )
    return f"{_MARK}{HEADER}\r\n{''.join(lines)}"


def trace_name(result: str) -> str:
    """The name under which the rows of a trace's first difference are listed."""
    return f"{result} (first difference)"


def read(folder: Path) -> dict[object, Any]:
    """Each result's rows, as they were written."""
    import pandas as pd

    table = pd.read_csv(folder / NAME, dtype=object, keep_default_na=False, encoding="utf-8-sig")
    return {name: rows[COLUMNS] for name, rows in table.groupby("result", sort=False)}
