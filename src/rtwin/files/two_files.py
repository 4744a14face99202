"""Read a file of R's and one of Python's, and give their verdict, for `diff`, `run` and `trace`."""

import filecmp
import pickle
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from rtwin.errors import RtwinError
from rtwin.files import databases, formats, lines, pairs, variable_labels
from rtwin.files.columns import NUMBER
from rtwin.files.options import ReadOptions
from rtwin.files.sides import LANGUAGES, Side
from rtwin.files.table import TextTable
from rtwin.message import Message, Words, message_of
from rtwin.results import journal
from rtwin.results.comparison import Comparison, Quantity

_WORTH_A_THREAD = 2**22  # bytes


@dataclass(frozen=True)
class ResultFile:
    path: Path
    name: Message  # what messages call it
    reading: ReadOptions
    may_be_pickle: bool = False  # only if the user's own script has just written it

    def load(self) -> Any:
        if not (self.may_be_pickle and formats.suffix(self.path) in formats.PICKLES):
            return formats.load(self.path, self.reading, self.name)
        try:
            return pickle.loads(self.path.read_bytes())
        except Exception as error:
            raise RtwinError(
                Message("{} cannot be loaded outside its script: {}", self.name, error)
            ) from None

    def lines(self) -> list[str] | None:
        """Its lines, unless its suffix or the option `sep` promises a table or a value."""
        kind = formats.suffix(self.path)
        may_be_text = kind in formats.TABLE_OR_TEXT or kind not in (*formats.READERS, *formats.PICKLES)
        return lines.read(self.path, self.reading.encoding) if may_be_text and not self.reading.sep else None


class TwoFiles:
    """`values` has the two files' values, or their lines. It is None if they cannot be read."""

    def __init__(self, r: ResultFile, python: ResultFile, renames: Mapping[str, str]) -> None:
        self._files = r, python
        self._error: str = ""
        self._sides: list[Side] = []
        self.values: tuple[Any, Any] | None = None
        try:
            sides = [
                Side(language, one.name, value)
                for language, one, value in zip(LANGUAGES, self._files, _loaded(self._files), strict=True)
            ]
            self._labels = variable_labels.of(sides[0].value), variable_labels.of(sides[1].value)
            pairs.settle(sides[0], sides[1], renames)
        except RtwinError as error:
            self._error = message_of(error)
            self._read_lines()
        else:
            self._sides, self.values = sides, (sides[0].value, sides[1].value)

    def check(self, name: str, options: Mapping[str, Any]) -> journal.Check:
        """`options` are keywords of `compare`."""
        check = self._by_values(name, options) if self._sides else self._by_lines(name)
        is_read_alike = self._files[0].reading == self._files[1].reading
        if check.passed or not (is_read_alike and (size := self._size_if_identical())):
            return check
        quantity = Quantity(Words("bytes"), "agrees", size)
        return journal.Check(name, Comparison(Message("1 file, byte for byte"), (quantity,)))

    def _by_values(self, name: str, options: Mapping[str, Any]) -> journal.Check:
        ignored = [field for field in options.get("ignore") or () if field != variable_labels.FIELD]
        r, python = self._sides
        check = pairs.evaluate(r, python, name, {**options, "ignore": ignored or None})
        if not check.passed and any(map(_is_prose, self.values or ())) and self._read_lines():
            return self._by_lines(name)
        if check.comparison is None:
            return check
        return replace(check, comparison=variable_labels.added_to(check.comparison, *self._labels, options))

    def _read_lines(self) -> bool:
        """Take the lines as the values, if both files are text and there is any."""
        in_r, in_python = (file.lines() for file in self._files)
        if in_r is None or in_python is None or not (in_r or in_python):
            return False
        self.values = pd.Series(in_r, dtype=object), pd.Series(in_python, dtype=object)
        return True

    def _by_lines(self, name: str) -> journal.Check:
        if self.values is None:
            return journal.Check(name, None, self._error)
        comparison = lines.compare(*map(list, self.values))
        is_table = all(formats.suffix(one.path) in formats.TABLE_OR_TEXT for one in self._files)
        why = Message("They were compared as text, not as tables. {}", self._error)
        return journal.Check(
            name, comparison, notes=(why,) if is_table and self._error and not comparison.agrees else ()
        )

    def _size_if_identical(self) -> int:
        paths = [one.path for one in self._files]
        is_whole = all(path.is_file() and not databases.logs_of(path) for path in paths)
        return paths[0].stat().st_size if is_whole and filecmp.cmp(paths[0], paths[1], shallow=False) else 0


def _loaded(files: Sequence[ResultFile]) -> list[Any]:
    """Two large CSV files are read side by side. Arrow works without Python's lock."""

    def typed_table(file: ResultFile) -> TextTable:
        table: TextTable = file.load()
        table.values()
        return table

    are_tables = all(formats.suffix(one.path) in (".csv", ".tsv") and one.path.is_file() for one in files)
    if not (are_tables and all(one.path.stat().st_size > _WORTH_A_THREAD for one in files)):
        return [file.load() for file in files]
    with ThreadPoolExecutor(len(files)) as pool:
        return list(pool.map(typed_table, files))


def _is_prose(value: Any) -> bool:
    """Whether a table was read from lines such as `Total: 5`: it has no rows, or a number as a name."""
    names = (
        [name for name in value.columns if isinstance(name, str)] if isinstance(value, pd.DataFrame) else []
    )
    return bool(names) and (value.empty or any(re.fullmatch(NUMBER, name) for name in names))
