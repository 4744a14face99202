"""The things that a side prints or ends with, as a list of items that can be paired."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rtwin.rcode import lexer
from rtwin.scripts.results import kinds
from rtwin.scripts.results.digits import Rounding, rounding_in
from rtwin.scripts.results.record import FinalVariable, Printed, SideRecord, SourceStatement
from rtwin.scripts.results.text import Line, PrintedNumber, TextReader
from rtwin.scripts.results.words import WordSet, code_words, names_in, normalised_name, text_words, words_of
from rtwin.values import RModel, ROpaque

# A statement with only these names and one variable prints that variable.
_SHOWING = {
    *(
        "print",
        "display",
        "pprint",
        "cat",
        "summary",
        "summary2",
        "print_summary",
        "round",
        "signif",
        "digits",
    ),
    *(
        "kable",
        "knitr",
        "to_string",
        "to_markdown",
        "as_text",
        "index",
        "False",
        "FALSE",
        "row.names",
        "n",
        "Inf",
    ),
}
_LOOKS = {"head", "tail", "dtypes", "columns", "sample"}
_LAST_DIGIT = 1e-14  # paste() shows 15 significant digits
_MAKES_TEXT = {"paste", "paste0", "sprintf", "glue", "str_c", "str_glue", "format", "formatC"}


@dataclass(frozen=True, eq=False)
class Item:
    """One number, text or object. A part of an object is an item too, and has that `whole`."""

    value: Any
    statement: SourceStatement | None
    source: Printed | FinalVariable
    variable: str = ""  # the variable whose value it is
    label: str = ""  # the words that were printed before it, or a part's name
    half_unit: float = 0.0  # of a number that was rounded for printing
    rounding: Rounding = field(default_factory=Rounding)  # that an object may have had for printing
    line: Line | None = None  # the text that it is in
    whole: "Item | None" = None
    is_percent: bool = False
    is_required: bool = True  # False for a part that the other side need not print

    @cached_property
    def kind(self) -> kinds.Kind:
        return kinds.kind_of(self.value)

    @cached_property
    def contents(self) -> kinds.Contents:
        return kinds.contents_of(self.value)

    @property
    def root(self) -> "Item":
        return self.whole.root if self.whole else self

    @property
    def is_behind(self) -> bool:
        """Whether it is a fit of which the port printed only a part."""
        return isinstance(self.source, Printed) and bool(self.source.behind)

    @property
    def is_seen(self) -> bool:
        """False for a bare expression whose value nothing displays, as in a .py file."""
        return isinstance(self.source, Printed) and self.source.is_seen

    @cached_property
    def is_shown(self) -> bool:
        """Whether it is a value that was printed, and not a heading or a look at a table."""
        if self.line is not None and self.kind == "text":
            return bool(self.line.data_words) and not self.line.numbers
        names = names_in(self.statement.code, self.statement.language) if self.statement else ()
        is_look = bool(names) and names[-1] in _LOOKS and len(set(names) - _SHOWING) <= 2
        return self.kind != "other" and not is_look and not self.is_behind

    @cached_property
    def names(self) -> frozenset[str]:
        """What the user calls it."""
        # The words above an object are a heading, which may stand over several.
        label = " ".join(sorted(words_of(self.label))) if self.kind == "number" else ""
        return frozenset({normalised_name(self.variable), normalised_name(label)} - {""})

    @cached_property
    def name_words(self) -> WordSet:
        return words_of(f"{self.label} {self.variable}")

    @cached_property
    def words(self) -> WordSet:
        """Of its names and of the code that made it."""
        statement = self.statement
        shares_code = self.line is not None and len(self.line.numbers) > 1 and self.name_words
        if statement is None or shares_code:
            return self.name_words
        return self.name_words | code_words(statement.code, statement.language)

    def part(self, label: str, value: Any, *, is_required: bool = True) -> "Item":
        half_unit = _half_unit(value, self.rounding)
        about = {"variable": "", "half_unit": half_unit, "whole": self, "is_required": is_required}
        return replace(self, value=value, label=label, **about)


def variable_item(variable: FinalVariable) -> Item:
    value, statement = kinds.simplified(variable.stored.value), variable.statement
    rounding = rounding_in(statement.code, statement.language) if statement else Rounding()
    return Item(value, statement, variable, variable.name, "", _half_unit(value, rounding), rounding)


def _half_unit(value: Any, rounding: Rounding) -> float:
    return rounding.of_numbers(np.array([value], float)) if kinds.is_number(value) else 0.0


def printed_items(record: SideRecord) -> list[Item]:
    """In the order of printing. Python's include each line of text, since R's words may be in any."""
    reader, heading, items = TextReader(record), "", []
    for printed in record.printed:
        pieces = printed.text if printed.stored is None else _as_text(printed)
        if pieces is None:
            items.append(_object_item(printed, record, heading))
            heading = ""
        else:
            line = reader.read(pieces, printed.statement, heading)
            items += _text_items(printed, line, record)
            heading = line.trailing if not line.numbers or not str(pieces[-1]).endswith("\n") else ""
    return items


def _as_text(printed: Printed) -> tuple[str, ...] | None:
    """Strings that R's statement has just put together are lines of text, and not a vector."""
    assert printed.stored
    statement = printed.statement
    if statement.language == "r" and not _MAKES_TEXT.isdisjoint(names_in(statement.code, "r")):
        value = printed.stored.value
        if isinstance(value, pd.Series) and len(value) and all(isinstance(one, str) for one in value):
            labels = [""] * len(value) if isinstance(value.index, pd.RangeIndex) else value.index
            return tuple(f"{label} {text}\n" for label, text in zip(labels, value, strict=True))
    return None


def _object_item(printed: Printed, record: SideRecord, heading: str) -> Item:
    assert printed.stored
    value, statement = printed.stored.value, printed.statement
    is_read_as_it_is = isinstance(value, RModel | pd.DataFrame) and getattr(value, "family", "") != "generic"
    if printed.fit and isinstance(printed.fit.value, RModel) and not is_read_as_it_is:
        value = printed.fit.value
    if printed.by_package and kinds.kind_of(value) in ("text", "other"):
        value = ROpaque("what a package printed")
    rounding = rounding_in(statement.code, statement.language)
    value = kinds.simplified(value)
    variable = printed.behind or _shown_variable(statement, record)
    return Item(value, statement, printed, variable, heading, _half_unit(value, rounding), rounding)


def _shown_variable(statement: SourceStatement, record: SideRecord) -> str:
    """The variable, if the statement does nothing but show it."""
    tokens = lexer.code_tokens(statement.code, statement.language)
    if statement.language == "r" and [token.text for token in tokens[:3:2]] in (["(", "<-"], ["(", "="]):
        return tokens[1].value if tokens[1].value in record.variables else ""  # (x <- ...)
    names = Counter(name for name in names_in(statement.code, statement.language) if name not in _SHOWING)
    is_whole = not any(token.text in ("[", "*", "/", "+", "-", "^", "**", "%*%", "@") for token in tokens)
    return (
        next(iter(names)) if len(names) == 1 and is_whole and names.keys() <= record.variables.keys() else ""
    )


def _text_items(printed: Printed, line: Line, record: SideRecord) -> Iterator[Item]:
    statement = printed.statement
    names = dict.fromkeys(names_in(statement.code, statement.language))
    mentioned = [record.variables[name] for name in names if name in record.variables]
    values = {one.name: kinds.simplified(one.stored.value) for one in mentioned if one.role != "counter"}

    def is_computed(name: str) -> bool:
        return record.variables[name].role != "input"

    holders = [
        name for name, value in values.items() if isinstance(value, str) and value and value in line.text
    ]
    holder = next(filter(is_computed, holders), "") if not line.numbers else ""
    if holder and not line.data_words:  # a word that an earlier statement chose
        line = replace(line, is_chosen=True)
    if line.data_words or line.is_chosen or (record.language == "python" and line.text):
        yield Item(line.text, statement, printed, holder, line=line)
    numbers = {name: value for name, value in values.items() if kinds.is_number(value)}
    for number in line.numbers:
        about = {"half_unit": number.half_unit, "line": line, "is_percent": number.is_percent}
        yield Item(number.value, statement, printed, _holder(number, numbers), number.label, **about)


def _holder(number: PrintedNumber, variables: dict[str, float]) -> str:
    """The variable whose value the number is, if any."""
    for name, value in variables.items():
        for shown in (value, 100 * value) if number.is_percent else (value,):
            if abs(shown - number.value) <= number.half_unit + _LAST_DIGIT * abs(shown):
                return name
    return ""


def has_same_words(in_r: Item, in_python: Item) -> bool:
    """Whether each side's text has the words that the other's took from a value."""
    r_all, python_all = (text_words(str(one.value)) for one in (in_r, in_python))
    r_data = in_r.line.data_words if in_r.line else r_all
    python_data = in_python.line.data_words if in_python.line else python_all
    if not r_data:  # R chose among fixed words, and "significant" is a part of "not significant".
        return r_all == python_all
    return set(r_data) <= set(python_all) and set(python_data) <= set(r_all)
