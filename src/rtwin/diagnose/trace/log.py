"""The record of one script's run, as record.R and in_port/recorder.py write it.

The file `log` has one JSON object to a line:

- `begin`: a statement starts. It has a serial number, a `scope` (0 at the top level, else one for each call
  of a function), `file`, its `first` and `last` line, the lines of the heads that it is `within`, and a
  `kind`: "statement", "loop", or a function's "entry". R also lists the `parameters`, which it cannot read.
- `end`: that statement has finished, at `time`. `values` holds each variable that it names, as `tables`.
  A table has a `path` within the variable, a `kind` ("frame", "vector", "model" or "opaque"), and `columns`
  of a name and a vector's number. The first few, the `labels`, name the rows.
- `vector`: `size` bytes, `at` a place in the file `cells`. They are doubles, with times in seconds. Text is
  32-bit codes, -1 for a missing cell, and then the text of each code, ended by NUL.
"""

import json
import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rtwin.diagnose.trace.vectors import Vector
from rtwin.sandbox.in_port.tables import TableMaker
from rtwin.sandbox.in_port.vectors import Vectors

# A statement in a loop or a function is recorded this often. What its later runs change is seen when the
# loop or the call ends. Twelve covers a loop over the months.
MOST_RUNS = 12

Line = dict[str, Any]


def read(folder: Path) -> Iterator[Line]:
    """The lines `begin` and `end`, with a Vector in place of each vector's number."""
    if not (folder / "log").exists():
        return
    cells = _mapped(folder / "cells")
    vectors: dict[int, Vector] = {}
    # What follows the last line end was cut short, if the script was killed.
    for text in (folder / "log").read_bytes().split(b"\n")[:-1]:
        line = json.loads(text)
        if "vector" in line:
            content = cells[line["at"] : line["at"] + line["size"]]
            vectors[line["vector"]] = Vector(line["kind"], line["length"], content)
            continue
        for value in line.get("values", ()):
            for table in value["tables"]:
                table["columns"] = [(name, vectors[number]) for name, number in table["columns"]]
        yield line


def tables_of(value: Any) -> list[Line]:
    """A value at hand, such as a file's content, as the log would hold it."""
    vectors: list[Vector] = []

    def keep(kind: str, length: int, content: bytes) -> None:
        vectors.append(Vector(kind, length, memoryview(content)))

    tables = TableMaker(Vectors(keep), lambda _: False).of(value)
    return [table | {"columns": [(name, vectors[at]) for name, at in table["columns"]]} for table in tables]


def _mapped(file: Path) -> memoryview:
    if not file.exists() or not file.stat().st_size:
        return memoryview(b"")
    with file.open("rb") as stream:
        return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
