"""Input files as tables that can be edited."""

from pathlib import Path

import pyarrow as pa

from rtwin.errors import RtwinError
from rtwin.search.inputs.arrow import ArrowFile
from rtwin.search.inputs.table import InputTable as InputTable
from rtwin.search.inputs.text import TextFile
from rtwin.search.inputs.workbook import WorkbookFile

_SEPARATORS = {".csv": ",;\t", ".tsv": "\t,;", ".tab": "\t,;", ".txt": "\t,;| ", ".dat": "\t,;| "}


def open_table(path: Path, *, blank_text_is_missing: bool) -> InputTable | None:
    """None for a file that is not a table with named columns, in a format that can be edited."""
    suffix = path.suffix.lower()
    try:
        if suffix in _SEPARATORS:
            table: InputTable = TextFile(path, _SEPARATORS[suffix], blank_text_is_missing)
        elif suffix in (".parquet", ".pq", ".feather", ".arrow"):
            table = ArrowFile(path)
        elif suffix == ".xlsx":
            table = WorkbookFile(path)
        else:
            return None
    except (RtwinError, pa.ArrowException):
        return None
    return table if table.columns and table.columns[0].values else None
