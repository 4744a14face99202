"""What one side printed and ended with, as R/results.R and in_port/results.py write it down.

The file `followed` lists the user's files of code that the recorders saw. The file `results` has one JSON
object to a line:

- `code` alone: one of Python's modules.
- `statement`: a number for the `code` at a `line` of a `file`. Python gives the `origins` of its variables.
- `printed`: that statement printed, at a `time` that counts up. It printed `text`, a list of strings and
  numbers, or a `value`. R gives the `fit` with a summary, and says if a `by_package` printed it. Python says
  if the value is only the fit `behind` what was printed, or comes from a `bare` expression.
- `too_many`: that statement printed more than `MOST_PRINTS` times. The rest was not kept.
- `variable`: its last `value`. R says `at` which statement and `time` it was made, and its `role`.
  The value is null if it was too large to keep.

A value is a position in the file `values`. R's is packed as the bridge packs any value. Python's is its
length in 8 bytes, and then what `transfer.dumps` made of it.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, BinaryIO, Literal

from rtwin import settings
from rtwin.bridge.codec import wire
from rtwin.calls import conversion
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, message_of
from rtwin.rcode import effects, notebooks
from rtwin.rcode.lexer import Language
from rtwin.sandbox import transfer
from rtwin.sandbox.commands import Recorder
from rtwin.scripts.outputs import PICTURES
from rtwin.scripts.results.words import names_in
from rtwin.values import ROpaque

# A loop that prints more often than this is a log, and keeping all of it would slow the script down.
MOST_PRINTS = 5000

# A side that wrote files keeps no larger variable than this, since its files are probably the results.
_MOST_CELLS = 200_000
TOO_LARGE = ROpaque(
    "a large value",
    Message("It is large, and was not kept since its script wrote files. Have both write it to a file."),
)

FILES = ("results", "values")
_R_FOLDER = Path(__file__).parents[1] / "R"
COMMON_R = _R_FOLDER / "common.R"
# Every run has this one, and it comes first. It hands each file of R code to the other recorders.
RECORDER = Recorder(
    "results-2",
    (COMMON_R, *(_R_FOLDER / f"{name}.R" for name in ("follow", "uses", "printed", "results"))),
    "results",
    {
        "most_prints": MOST_PRINTS,
        "most_cells": _MOST_CELLS,
        "pictures": rf"\.({'|'.join(suffix[1:] for suffix in PICTURES)})$",
        "reading_calls": effects.pattern("read"),
    },
)

# result: no later statement uses it. used: one does. input: it was only read, or written out in the code.
# counter: the variable of a loop, which R counts from 1 and Python from 0.
Role = Literal["result", "used", "input", "counter"]
Load = Callable[[BinaryIO], Any]


@dataclass(frozen=True)
class SourceStatement:
    file: Path  # the user's
    line: int
    code: str
    language: Language
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def place(self) -> Message:
        """Such as "a.R:12". It is also the name of what the statement prints."""
        return Name(f"{settings.current().relative(self.file)}:{self.line}")


class StoredValue:
    """A value that is read when it is first needed."""

    def __init__(self, file: Path, start: int | None, load: Load) -> None:
        self._file, self._start, self._load = file, start, load

    @cached_property
    def value(self) -> Any:
        if self._start is None:
            return TOO_LARGE
        with self._file.open("rb") as stream:
            stream.seek(self._start)
            return self._load(stream)


@dataclass(frozen=True, eq=False)
class Printed:
    statement: SourceStatement
    time: tuple[int, int]  # the command, and the moment within it
    text: tuple[str | float, ...] | None
    stored: StoredValue | None
    fit: StoredValue | None = None
    behind: str = ""
    by_package: bool = False
    is_seen: bool = True


@dataclass(frozen=True, eq=False)
class FinalVariable:
    name: str
    stored: StoredValue
    role: Role = "used"
    statement: SourceStatement | None = None
    time: tuple[int, int] = (0, 0)


@dataclass
class SideRecord:
    """Of all the commands of one side. A later command's variable replaces an earlier one's."""

    language: Language
    printed: list[Printed] = field(default_factory=list)
    variables: dict[str, FinalVariable] = field(default_factory=dict)
    too_many: set[SourceStatement] = field(default_factory=set)
    code: list[str] = field(default_factory=list)

    def origins(self, printed: Printed) -> Mapping[str, str]:
        """The code that made each variable that the statement mentions, where that is known."""
        if self.language == "python":
            return printed.statement.origins
        mentioned = filter(None, map(self.variables.get, names_in(printed.statement.code, "r")))
        return {
            one.name: one.statement.code for one in mentioned if one.statement and one.time < printed.time
        }


def read_record(
    folders: Iterable[Path], language: Language, real: Callable[[str], Path], python: Path | None = None
) -> SideRecord:
    """`real` gives the user's file for a name in the log. `python` is the port's interpreter."""

    def load_python(stream: BinaryIO) -> Any:
        assert python
        return transfer.loads(stream.read(int.from_bytes(stream.read(8), "little")), python)

    record = SideRecord(language)
    for command, folder in enumerate(folders):
        if (folder / "results").exists():
            _read(record, folder, command, real, _load_r if language == "r" else load_python)
    return record


def followed_files(folders: Iterable[Path], real: Callable[[str], Path]) -> set[Path]:
    lists = (folder / "followed" for folder in folders)
    return {real(name) for one in lists if one.exists() for name in one.read_text("utf-8").splitlines()}


def _read(record: SideRecord, folder: Path, command: int, real: Callable[[str], Path], load: Load) -> None:
    statements: dict[int, SourceStatement] = {}
    displayed_lines = cache(notebooks.displayed_lines)

    def stored(start: int | None) -> StoredValue | None:
        return None if start is None else StoredValue(folder / "values", start, load)

    # What follows the last line end was cut short, if the script was killed.
    for line in map(json.loads, (folder / "results").read_bytes().split(b"\n")[:-1]):
        time = command, line.get("time", 0)
        if "code" in line:
            record.code.append(line["code"])
        if "statement" in line:
            place = real(line["file"]), line["line"], line["code"]
            statements[line["statement"]] = SourceStatement(*place, record.language, line.get("origins", {}))
        elif "too_many" in line:
            record.too_many.add(statements[line["too_many"]])
        elif "printed" in line:
            text = tuple(line["text"]) if "text" in line else None
            values = stored(line.get("value")), stored(line.get("fit"))
            about = line.get("behind", ""), line.get("by_package", False)
            statement = statements[line["printed"]]
            is_seen = not line.get("bare") or statement.line in displayed_lines(statement.file)
            record.printed.append(Printed(statement, time, text, *values, *about, is_seen))
        elif "variable" in line:
            value = StoredValue(folder / "values", line["value"], load)
            name, made_at = line["variable"], statements.get(line.get("at"))
            record.variables[name] = FinalVariable(name, value, line.get("role", "used"), made_at, time)


def _load_r(stream: BinaryIO) -> Any:
    try:
        return conversion.to_python(settings.current(), wire.read(stream), "the value")
    except RtwinError as error:
        return ROpaque("a value", message_of(error))
