"""Two files side by side. Where one cannot show what it holds, the other settles how to read it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtwin.errors import RtwinError
from rtwin.files.columns import NUMBER, PRINTED_NUMBER, blank_as_missing, every, matches, some, typed
from rtwin.files.displayed import displayed_dates, displayed_numbers
from rtwin.files.options import UnreadableFile, advice
from rtwin.files.table import TextTable
from rtwin.labels import Renames, match_labels
from rtwin.message import Message, Name, Words, message_of
from rtwin.results.comparison import Alignment
from rtwin.results.describe import WHOLE

_ZONE = r"(\d\d:\d\d[\d:.]*)(Z|[+-]\d\d(:?\d\d)?)$"
_DURATION = r"(-?\d{1,4} days \+?)?\d\d:[0-5]\d:[0-5]\d(\.\d+)?"


LANGUAGES = ("R", "Python")


@dataclass
class Side:
    language: str  # "R" or "Python"
    file: str
    value: Any
    notes: list[Alignment] = field(default_factory=list)

    def note(self, column: object, text: str) -> None:
        note = Message("{}'s file: {}", Words(self.language), text)
        self.notes.append(Alignment(Name(column) or WHOLE, "conversion", note))

    @property
    def names(self) -> list[Any]:
        if isinstance(self.value, TextTable):
            return [column.name for column in self.value.columns]
        return list(self.value.columns)

    @cached_property
    def columns(self) -> list[Any]:
        """Arrow arrays, or a typed file's own Series."""
        if isinstance(self.value, TextTable):
            return self.value.values()
        return [column for _, column in self.value.items()]

    def kind(self, at: int) -> str:
        """As numpy writes it: "f" for numbers, "M" for times, "O" for text."""
        column = self.columns[at]
        if isinstance(column, pd.Series):
            values = column.cat.categories if column.dtype == "category" else column
            is_text = pd.api.types.infer_dtype(values) == "string"
            return "O" if is_text else {"i": "f", "u": "f", "f": "f", "M": "M"}.get(values.dtype.kind, "?")
        if column.null_count == len(column):
            return "?"
        kinds = {"string": "O", "bool": "?"}
        return "M" if pa.types.is_timestamp(column.type) else kinds.get(str(column.type), "f")

    def text(self, at: int) -> Any:
        column = self.columns[at]
        if isinstance(column, pd.Series):
            return pa.array(column.astype(object), pa.string(), from_pandas=True)
        return column

    def zoned(self, at: int) -> bool:
        column = self.columns[at]
        return getattr(column.dtype if isinstance(column, pd.Series) else column.type, "tz", None) is not None


def settle_types(r: Side, python: Side, renames: Renames) -> None:
    """Replace each side's `TextTable` by a DataFrame."""
    tables = [side for side in (r, python) if isinstance(side.value, TextTable)]
    if len({side.value.title for side in tables} - {""}) > 1:
        template = "{} and {} have different lines above their tables. If no result is there, pass {}."
        raise RtwinError(Message(template, Name(r.file), Name(python.file), advice("skip", 1)))
    if tables and all(isinstance(side.value, TextTable | pd.DataFrame) for side in (r, python)):
        _settle_first_lines(r, python)
        matching = match_labels(r.names, python.names, renames)
        for in_r, in_python in zip(matching.r.tolist(), matching.python.tolist(), strict=True):
            places = (r, in_r), (python, in_python)
            for step, (one, other) in product(_STEPS, (places, places[::-1])):
                if isinstance(one[0].value, TextTable):
                    step(*one, *other)
    for side in tables:
        for text in side.value.notes:
            side.note("", text)
        side.value = side.value.frame(side.columns)


def _settle_first_lines(r: Side, python: Side) -> None:
    """A line of numbers is the names if the other file has those names. Row counts do not decide."""
    lines = [side.value.first_line if isinstance(side.value, TextTable) else None for side in (r, python)]
    if all(lines):
        # 0, 1, 2 are pandas' names, and not R's.
        for side in (r, python) if lines[0] == lines[1] else (r,):
            side.value = side.value.reread(False)
        return
    for (side, other), line in zip(((r, python), (python, r)), lines, strict=True):
        names = [str(name) for name in other.names if name != ""]
        numbered = isinstance(other.value, pd.DataFrame) and isinstance(other.value.columns, pd.RangeIndex)
        if line and not numbered and sorted(line) == sorted(name.removeprefix("X") for name in names):
            side.value = side.value.reread(True)
    if isinstance(python.value, TextTable) and not lines[1]:
        first = python.value.columns[0]  # numpy.savetxt writes its header as a comment.
        if str(first.name).startswith("# ") and first.name not in r.names:
            python.value.columns[0] = replace(first, name=str(first.name)[2:])


def _ignore_quotes(side: Side, at: int, other: Side, there: int) -> None:
    """Quotes mark text, unless they are on everything. R's writers never quote a number or a date."""
    if side.language == "Python" and side.kind(at) == "O" and side.value.quotes_everything:
        side.columns[at] = typed(side.columns[at], side.value.decimal or ".", quoted=False)


def _read_as_displayed(side: Side, at: int, other: Side, there: int) -> None:
    if side.kind(at) != "O" or other.kind(there) not in "fM":
        return
    column = side.value.columns[at]
    try:
        if other.kind(there) == "f":
            found = displayed_numbers(column, side.value.decimal)
        else:
            found = None if column.quoted and side.language == "R" else displayed_dates(column)
    except UnreadableFile as error:
        raise RtwinError(Message("{} {}", Name(side.file), message_of(error))) from None
    if found:
        side.columns[at] = found[0]
        side.note(column.name, Message("read as {}", found[1]))


def _read_as_durations(side: Side, at: int, other: Side, there: int) -> None:
    """A CSV has no type for a time of day or a duration, so it takes the other file to show one."""
    partner = other.columns[there]
    is_duration = isinstance(partner, pd.Series) and partner.dtype.kind == "m"
    if is_duration and side.kind(at) == "O" and every(matches(side.columns[at], _DURATION)):
        side.columns[at] = pa.array(pd.to_timedelta(side.columns[at].to_pandas()))


def _keep_as_text(side: Side, at: int, other: Side, there: int) -> None:
    """pandas does not quote the text 1.10, so it takes the other file to show that it is not a number."""
    if side.kind(at) == "f" and other.kind(there) == "O":
        distinct = pc.unique(other.text(there))
        if some(pc.and_not(matches(distinct, NUMBER), matches(distinct, PRINTED_NUMBER))):
            side.columns[at] = side.value.columns[at].cells


def _drop_offsets(side: Side, at: int, other: Side, there: int) -> None:
    """write.csv gives the clock time and leaves out its zone."""
    if side.kind(at) == other.kind(there) == "M" and side.zoned(at) and not other.zoned(there):
        clock = pc.replace_substring_regex(side.value.columns[at].cells, _ZONE, r"\1")
        side.columns[at] = typed(clock, ".", quoted=False)
        side.note(
            side.names[at], Message("clock times compared, as {}'s have no zone", Words(other.language))
        )


def _forget_empty_text(side: Side, at: int, other: Side, there: int) -> None:
    """pandas has one way to write empty text and a missing value, so its file cannot be held to either."""
    if other.kind(there) != "O":
        return
    cells, partner = side.value.columns[at].cells, other.text(there)
    if some(pc.equal(cells, "")):
        # From R, "" is always text. pandas writes it for a missing value too, when it quotes.
        if side.language == "R" or cells.null_count or not partner.null_count:
            return
    elif not (cells.null_count and some(pc.equal(partner, "")) and side.value.missing_is_empty):
        return
    if side.kind(at) == "O":
        side.columns[at] = blank_as_missing(side.columns[at])
    if isinstance(other.value, TextTable):
        other.columns[there] = blank_as_missing(partner)
    else:
        other.value.isetitem(there, other.columns[there].mask(lambda column: column == ""))
    side.note(
        side.names[at], Message("it writes empty text and a missing value alike, so they were not told apart")
    )


def _note_unquoted_na(side: Side, at: int, other: Side, there: int) -> None:
    table = side.value
    unsure = table.columns[at].cells.null_count and not table.columns[at].quoted
    if (
        unsure
        and side.language == "Python"
        and other.kind(there) == "O"
        and some(pc.equal(other.text(there), "NA"))
        and not table.missing_is_empty
    ):
        side.note(
            side.names[at], Message("an unquoted NA is missing; if it is text there, pass --python-na ''")
        )


_STEPS = (
    _note_unquoted_na,
    _ignore_quotes,
    _read_as_displayed,
    _read_as_durations,
    _keep_as_text,
    _drop_offsets,
    _forget_empty_text,
)
