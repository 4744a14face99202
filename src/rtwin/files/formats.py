"""The reader for each suffix of a file."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rtwin.errors import RError, RtwinError
from rtwin.files import databases
from rtwin.files.delimited import parse
from rtwin.files.options import ReadOptions, UnreadableFile
from rtwin.message import Message, Name, Words, message_of
from rtwin.values import arrow

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
PICKLES = (".pkl", ".pickle")
TABLE_OR_TEXT = (".txt", ".dat")


def suffix(path: Path) -> str:
    """In lower case, and that of the file inside if it is compressed."""
    last = path.suffix.lower()
    return Path(path.stem).suffix.lower() if last in COMPRESSIONS else last


def stem(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSIONS else path.stem


def load(path: Path, options: ReadOptions, name: str | None = None) -> Any:
    """The file's value, with a `Table` for each table that has no types. Errors call the file `name`."""
    try:
        if not path.is_file():
            raise UnreadableFile(Message("is a folder, not a file." if path.is_dir() else "does not exist."))
        if suffix(path) in PICKLES:
            raise UnreadableFile(
                Message("is a pickle, which runs code when it is loaded. Write Parquet or JSON instead.")
            )
        reader = READERS.get(suffix(path), None if options.sep is None else READERS[".csv"])
        if reader is None:
            template = "has a suffix that rtwin does not read. It reads {}. For a table, give sep."
            raise UnreadableFile(Message(template, Words(", ".join(READERS))))
        if path.stat().st_size == 0:
            raise UnreadableFile(Message("is empty."))
        return reader(path, options)
    except UnreadableFile as error:
        raise RtwinError(Message("{} {}", Name(name or path), message_of(error))) from None
    except (OSError, ValueError, EOFError, RecursionError, pa.ArrowException) as error:
        raise RtwinError(Message("{} cannot be read: {}", Name(name or path), error)) from None


def content_of(path: Path) -> memoryview:
    """The file's bytes, decompressed. Arrow reads a large file four times as fast into its own memory."""
    with pa.input_stream(path, compression=COMPRESSIONS.get(path.suffix.lower())) as stream:
        return memoryview(stream.read_buffer()).cast("B")


def _delimited(separators: str, path: Path, options: ReadOptions) -> Any:
    return parse(content_of(path), separators, options)


def _workbook(path: Path, options: ReadOptions) -> Any:
    from rtwin.files.spreadsheet import sheets

    tables = sheets(path, options)
    return tables if len(tables) > 1 else next(iter(tables.values()))


def _statistical(path: Path, options: ReadOptions) -> pd.DataFrame:
    from rtwin.files import statistical

    return statistical.read(path, options)


def _parquet(path: Path, _: ReadOptions) -> pd.DataFrame:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        return arrow.frame(file.read(), nan_is_missing=True)


def _feather(path: Path, _: ReadOptions) -> pd.DataFrame:
    from pyarrow import feather

    return arrow.frame(feather.read_table(path, memory_map=False), nan_is_missing=True)


def _saved_by_r(path: Path, _: ReadOptions) -> Any:
    from rtwin.calls.api import read_saved

    try:
        return read_saved(path)
    except RError as error:
        raise UnreadableFile(Message("cannot be read by R. {}", message_of(error))) from None


READERS: dict[str, Callable[[Path, ReadOptions], Any]] = {
    ".csv": partial(_delimited, ",;\t"),
    **dict.fromkeys((".tsv", ".tab"), partial(_delimited, "\t,;")),
    **dict.fromkeys(TABLE_OR_TEXT, partial(_delimited, "\t,;| ")),
    **dict.fromkeys((".rds", ".rdata", ".rda"), _saved_by_r),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".feather", ".arrow"), _feather),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _workbook),
    **dict.fromkeys((".sav", ".zsav", ".dta", ".xpt", ".sas7bdat"), _statistical),
    **dict.fromkeys(databases.SUFFIXES, databases.read),
    ".json": lambda path, _: json.loads(bytes(content_of(path))),
    ".npy": lambda path, _: np.load(path, allow_pickle=False),
}
