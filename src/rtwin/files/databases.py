"""The tables and views of an SQLite or DuckDB file. The file is never changed."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rtwin.files.options import ReadOptions, UnreadableFile
from rtwin.message import Message, Name, Words
from rtwin.settings.extras import need
from rtwin.values import arrow

SUFFIXES = (".sqlite", ".sqlite3", ".db", ".duckdb", ".ddb")
# A database that was not closed keeps its last changes in a file beside it.
_LOG_ENDINGS = ("-wal", "-shm", "-journal", ".wal")

Tables = Iterator[tuple[str, pd.DataFrame]]


def is_log(path: Path) -> bool:
    return path.name.lower().endswith(tuple(suffix + end for suffix in SUFFIXES for end in _LOG_ENDINGS))


def logs_of(path: Path) -> list[Path]:
    beside = (path.with_name(path.name + ending) for ending in _LOG_ENDINGS)
    return [file for file in beside if is_log(file) and file.is_file()]


def read(path: Path, options: ReadOptions) -> dict[str, pd.DataFrame] | pd.DataFrame:
    """Each table by its name, or the one that `sheet` names. Rows are in the order of the primary key."""
    with path.open("rb") as stream:
        start = stream.read(16)
    if start == b"SQLite format 3\0":
        tables = dict(_sqlite(path))
    elif start[8:12] == b"DUCK":
        tables = dict(_duckdb(path))
    else:
        raise UnreadableFile(Message("is neither an SQLite nor a DuckDB database."))
    if not tables:
        raise UnreadableFile(Message("holds no table."))
    if options.sheet is not None and options.sheet not in tables:
        names = Words(", ").join(map(Name, tables))
        raise UnreadableFile(Message("has no table {!r}. It has {}.", Name(options.sheet), names))
    return tables if options.sheet is None else tables[options.sheet]


def _sqlite(path: Path) -> Tables:
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    with tempfile.TemporaryDirectory(prefix="rtwin-") as folder:
        address = f"{path.absolute().as_uri()}?immutable=1"
        if logs := logs_of(path):  # To apply a log, SQLite must write.
            for file in path, *logs:
                shutil.copyfile(file, Path(folder, file.name))
            address = Path(folder, path.name).absolute().as_uri()
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                for (name,) in sorted(database.execute(listing)):
                    key = database.execute(
                        "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [name]
                    )
                    rows = database.execute(_query([name], [column for (column,) in key]))
                    names = [column[0] for column in rows.description]
                    columns = list(zip(*rows, strict=True)) or [()] * len(names)
                    yield name, pd.DataFrame(dict(zip(names, map(_series, columns), strict=True)))
        except sqlite3.Error as error:
            raise UnreadableFile(Message("cannot be read as an SQLite database: {}.", error)) from None


def _series(cells: Sequence[Any]) -> pd.Series:
    """In SQLite each cell has its own type, so a column may mix numbers and text."""
    types = set(map(type, cells)) - {type(None)}
    if len(types) > 1 and types != {int, float}:
        return pd.Series(cells, dtype=object)
    if types == {int, float}:
        cells = [None if cell is None else float(cell) for cell in cells]
    return arrow.series(pa.array(cells, None if types else pa.float64()), nan_is_missing=True)


def _duckdb(path: Path) -> Tables:
    duckdb = need("duckdb")
    listing = "SELECT table_catalog, table_schema, table_name FROM information_schema.tables ORDER BY ALL"
    keys = (
        "SELECT schema_name, table_name, constraint_column_names FROM duckdb_constraints() "
        "WHERE constraint_type = 'PRIMARY KEY'"
    )
    # A view may name other files or addresses, and an extension would be downloaded.
    limits = {"enable_external_access": False, "autoinstall_known_extensions": False}
    try:
        with duckdb.connect(str(path), read_only=True, config=limits) as database:
            key_of = {(schema, name): key for schema, name, key in database.execute(keys).fetchall()}
            for catalog, schema, name in database.execute(listing).fetchall():
                rows = database.sql(_query([catalog, schema, name], key_of.get((schema, name), ())))
                table = pa.table(rows.arrow())
                yield (
                    name if schema == "main" else f"{schema}.{name}",
                    arrow.frame(table, nan_is_missing=True),
                )
    except duckdb.Error as error:
        raise UnreadableFile(Message("cannot be read as a DuckDB database: {}", error)) from None


def _query(table: Sequence[str], key: Sequence[str]) -> str:
    order = f" ORDER BY {', '.join(map(_quoted, key))}" if key else ""
    return f"SELECT * FROM {'.'.join(map(_quoted, table))}{order}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
