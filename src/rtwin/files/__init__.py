"""Result files as values, and what `rtwin diff` and `rtwin run` do with them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.files.formats import load
from rtwin.files.options import ReadOptions
from rtwin.files.table import as_value
from rtwin.results import confidential

__all__ = ["read"]


def read(
    path: str | os.PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    na: str | Sequence[str] | None = None,
    header: bool | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> Any:
    """A result file as a value: R's, CSV, Parquet, Feather, a workbook, a database, and more.

    A column of a file without types becomes numbers, booleans or times only if every cell plainly is
    one. Only an unquoted NA or empty cell is missing, `None` is text, and `007` is not 7.

    sep, decimal: the separator and the decimal mark, for a file that does not show them.
    na: the unquoted cells that are missing, in place of NA and the empty cell.
    header: whether the first row holds names. By default it does, unless it is all numbers.
    skip: the number of lines above the table.
    sheet: one sheet of a workbook, or one table of a database. By default they give a dict.
    """
    options = ReadOptions(sep, decimal, na, header, skip, sheet, encoding)
    try:
        return as_value(load(settings.current().root / Path(path).expanduser(), options))
    except RtwinError as error:
        raise RtwinError(confidential.error(error)) from None
