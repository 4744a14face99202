"""What a side printed, as a list of items that can be paired."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import pandas as pd

from rtwin.rcode import lexer
from rtwin.scripts.results import kinds
from rtwin.scripts.results.digits import Rounding, rounding_in
from rtwin.scripts.results.items import OutputItem, half_unit_of
from rtwin.scripts.results.record import Printed, SideRecord, SourceStatement
from rtwin.scripts.results.text import PrintedLine, PrintedNumber, TextReader
from rtwin.scripts.results.words import names_in
from rtwin.values import RModel, ROpaque

# A statement with only these names and one variable prints that variable.
_SHOWING = """
print display pprint cat summary summary2 print_summary round signif kable knitr to_string to_markdown as_text
False FALSE Inf
"""
_ARITHMETIC = ("[", "*", "/", "+", "-", "^", "**", "%*%", "@")
_LAST_DIGIT = 1e-14  # paste() shows 15 significant digits
_MAKES_TEXT = {"paste", "paste0", "sprintf", "glue", "str_c", "str_glue", "format", "formatC"}


def printed_items(record: SideRecord) -> list[OutputItem]:
    """In the order of printing. Python's include each line of text, since R's words may be in any."""
    reader, heading, items = TextReader(record), "", []
    for printed in record.printed:
        pieces = printed.text if printed.stored is None else _as_text(printed)
        if pieces is None:
            item = _object_item(printed, record, heading)
            items += [item, *_table_behind(item, printed, record)]
            heading = ""
        else:
            line = reader.read(pieces, printed.statement, _rounding(printed, record), heading)
            items += _text_items(printed, line, record)
            heading = line.trailing if not line.numbers or not str(pieces[-1]).endswith("\n") else ""
    return items


def _rounding(printed: Printed, record: SideRecord) -> Rounding:
    statement = printed.statement
    own = rounding_in(statement.code, statement.language)
    return own or rounding_in("\n".join(record.origins(printed).values()), statement.language)


def _origin(printed: Printed, record: SideRecord, variable: str) -> str:
    origins = record.origins(printed)
    return origins.get(variable or _only_name(printed.statement), "")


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


def _object_item(printed: Printed, record: SideRecord, heading: str) -> OutputItem:
    assert printed.stored
    value, statement = printed.stored.value, printed.statement
    is_read_as_it_is = isinstance(value, RModel | pd.DataFrame) and getattr(value, "family", "") != "generic"
    if printed.fit and isinstance(printed.fit.value, RModel) and not is_read_as_it_is:
        value = printed.fit.value
    if printed.by_package and kinds.kind_of(value) in ("text", "other"):
        value = ROpaque("what a package printed")
    rounding = _rounding(printed, record)
    value = kinds.simplified(value)
    variable = printed.behind or _shown_variable(statement, record)
    if "summary" in names_in(statement.code, statement.language) and kinds.kind_of(value) != "model":
        variable = ""  # A fit's summary stands for the fit, but a vector's does not stand for the vector.
    about = half_unit_of(value, rounding), rounding, _origin(printed, record, variable)
    return OutputItem(value, statement, printed, variable, heading, *about)


def _table_behind(item: OutputItem, printed: Printed, record: SideRecord) -> Iterator[OutputItem]:
    """A port that prints the first rows of a table shows that table."""
    names = names_in(printed.statement.code, printed.statement.language)
    if record.language == "python" and not item.is_shown and names[-1:] == ("head",) and item.kind == "array":
        variable = record.variables.get(names[-2])
        whole = kinds.simplified(variable.stored.value) if variable else None
        if isinstance(whole, pd.DataFrame | pd.Series) and whole.head(len(item.value)).equals(item.value):
            yield OutputItem(whole, printed.statement, replace(printed, behind=names[-2]), names[-2])


def _shown_variable(statement: SourceStatement, record: SideRecord) -> str:
    """The variable, if the statement does nothing but show it."""
    tokens = lexer.code_tokens(statement.code, statement.language)
    if statement.language == "r" and [token.text for token in tokens[:3:2]] in (["(", "<-"], ["(", "="]):
        return tokens[1].value if tokens[1].value in record.variables else ""  # (x <- ...)
    name = _only_name(statement)
    return name if name in record.variables else ""


@lru_cache(maxsize=4096)
def _only_name(statement: SourceStatement) -> str:
    """The one name in a statement that computes nothing."""
    tokens = lexer.code_tokens(statement.code, statement.language)
    if any(token.text in _ARITHMETIC for token in tokens):
        return ""
    keywords = [token.value for token, after in pairwise(tokens) if after.text == "="]
    names = set(names_in(statement.code, statement.language)).difference(_SHOWING.split(), keywords)
    return names.pop() if len(names) == 1 else ""


def _text_items(printed: Printed, line: PrintedLine, record: SideRecord) -> Iterator[OutputItem]:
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
        yield OutputItem(line.text, statement, printed, holder, line=line)
    numbers = {name: value for name, value in values.items() if kinds.is_number(value)}
    for number in line.numbers:
        holder = _holder(number, numbers)
        item = OutputItem(number.value, statement, printed, holder, number.label, number.half_unit, line=line)
        yield replace(item, origin=_origin(printed, record, holder), is_percent=number.is_percent)


def _holder(number: PrintedNumber, variables: dict[str, float]) -> str:
    """The variable whose value the number is, if any."""
    for name, value in variables.items():
        for shown in (value, 100 * value) if number.is_percent else (value,):
            if abs(shown - number.value) <= number.half_unit + _LAST_DIGIT * abs(shown):
                return name
    return ""
