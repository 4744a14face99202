"""One thing that a side printed or ended with, and what it is known by."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rtwin.scripts.results import kinds
from rtwin.scripts.results.digits import Rounding, rounding_in
from rtwin.scripts.results.record import FinalVariable, Printed, SourceStatement
from rtwin.scripts.results.text import PrintedLine
from rtwin.scripts.results.words import WordSet, bare_label, code_words, names_in, text_words, words_of

_LOOKS = {"head", "tail", "dtypes", "columns", "sample"}
# In the name of a fit, these do not tell it from another.
_ANY_MODEL = {"lm", "glm", "model", "mod", "fit", "reg", "result", "results", "res"}


@dataclass(frozen=True, eq=False)
class OutputItem:
    """One number, text or object. A part of an object is an item too, and has that `whole`."""

    value: Any
    statement: SourceStatement | None
    source: Printed | FinalVariable
    variable: str = ""  # the variable whose value it is
    label: str = ""  # the words that were printed before it, or a part's name
    half_unit: float = 0.0  # of a number that was rounded for printing
    rounding: Rounding = field(default_factory=Rounding)  # that an object may have had for printing
    origin: str = ""  # the code that made that variable
    line: PrintedLine | None = None  # the text that it is in
    whole: "OutputItem | None" = None
    is_percent: bool = False
    is_required: bool = True  # False for a part that the other side need not print

    @cached_property
    def kind(self) -> kinds.Kind:
        return kinds.kind_of(self.value)

    @cached_property
    def contents(self) -> kinds.Contents:
        return kinds.contents_of(self.value)

    @cached_property
    def fields(self) -> Mapping[str, Any]:
        return kinds.fields_of(self.value) if self.kind == "model" else {}

    @property
    def root(self) -> "OutputItem":
        return self.whole.root if self.whole else self

    @property
    def is_behind(self) -> bool:
        """Whether it is a fit or a table of which the port printed only a part."""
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
        is_look = bool(names) and names[-1] in _LOOKS and len(set(names) - {"print", "display"}) <= 2
        return self.kind != "other" and not is_look and not self.is_behind

    @cached_property
    def names(self) -> frozenset[str]:
        """What the user calls it."""
        # The words above an object are a heading, which may stand over several.
        label = " ".join(sorted(words_of(self.label))) if self.kind == "number" else ""
        return frozenset({bare_label(self.variable), bare_label(label)} - {""})

    @cached_property
    def name_words(self) -> WordSet:
        words = words_of(f"{self.label} {self.variable}")
        return words - _ANY_MODEL if self.kind == "model" else words

    @cached_property
    def words(self) -> WordSet:
        """Of its names and of the code that made it."""
        statement = self.statement
        shares_code = self.line is not None and len(self.line.numbers) > 1 and self.name_words
        if statement is None or shares_code:
            return self.name_words
        return self.name_words | code_words(statement.code, statement.language)

    @cached_property
    def text_words(self) -> tuple[str, ...]:
        """Of a value that is text, a truth value or a date."""
        return text_words(str(self.value).removesuffix(" 00:00:00"))

    @cached_property
    def origin_words(self) -> WordSet:
        """Of the code that computed it. That is an earlier statement, if a variable was printed."""
        return (
            code_words(self.origin, self.statement.language) if self.origin and self.statement else self.words
        )

    def is_value_of(self, variable: "OutputItem") -> bool:
        """Whether this is still the value that the variable ended with."""
        if self.line is not None:
            return True  # Text is taken for a variable only if it has that value.
        is_same_class = type(self.value).__name__ == type(variable.value).__name__
        return is_same_class and np.array_equal(self.contents.numbers, variable.contents.numbers)

    def part(self, label: str, value: Any, *, is_required: bool = True) -> "OutputItem":
        return replace(
            self,
            value=kinds.without_row_numbers(value),
            variable="",
            label=label,
            half_unit=half_unit_of(value, self.rounding),
            origin="",
            whole=self,
            is_required=is_required,
        )


def variable_item(variable: FinalVariable) -> OutputItem:
    value, statement = kinds.simplified(variable.stored.value), variable.statement
    rounding = rounding_in(statement.code, statement.language) if statement else Rounding()
    return OutputItem(value, statement, variable, variable.name, "", half_unit_of(value, rounding), rounding)


def half_unit_of(value: Any, rounding: Rounding) -> float:
    return rounding.of_numbers(np.array([value], float)) if kinds.is_number(value) else 0.0


def has_same_words(in_r: OutputItem, in_python: OutputItem) -> bool:
    """Whether each side's text has the words that the other's took from a value."""
    r_all, python_all = (one.text_words for one in (in_r, in_python))
    r_data = in_r.line.data_words if in_r.line else r_all
    python_data = in_python.line.data_words if in_python.line else python_all
    if not r_data:  # R chose among fixed words, and "significant" is a part of "not significant".
        return r_all == python_all
    return set(r_data) <= set(python_all) and set(python_data) <= set(r_all)
