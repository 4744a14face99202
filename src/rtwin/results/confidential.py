"""What may be shown under the setting `confidential`. This is the only module that decides.

Redaction is a filter on the parts of a `Message`. Words and counts stay, a gap keeps one digit, a name
stays if the user's code contains it, and data goes. A plain `str` is data. The journal and the commands pass
each result through `redacted`, and each exception through `error`. With the setting off, nothing changes.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message, Part, Words, message_of
from rtwin.results import user_code
from rtwin.results.user_code import WORD

WITHHELD = Message("(text withheld: confidential)")
GAP = Message("<withheld>")  # in place of a part of a message
T = TypeVar("T")

_PLACEHOLDER = r"<(?:name|label) \d+>|<withheld>"
# The line number in a place such as a.R:12, or a.R:12#2 for the second value that the line prints.
_LINE = "(?i:" + "|".join(rf"(?<=\{suffix})" for suffix in user_code.CODE_SUFFIXES) + r"):\d+(?:#\d+)?"
_POSITION = r"\[(?::, )?(?:\d+|\*)\]"
_BETWEEN_STEPS = re.compile(rf"({_PLACEHOLDER}|{_LINE}|{_POSITION}|\.)")  # of a field's path: a.b[2].c
_KEPT_OR_WORD = re.compile(f"(?P<kept>{_PLACEHOLDER}|{_LINE})|{WORD.pattern}")
_FLAG = re.compile(r"( --[a-z][a-z-]*)")
# What rtwin puts in the names of results, and in the commands that it offers.
_RTWINS_WORDS = frozenset(("against", "and", "rtwin", "run", "trace", "package", "diff", "report", "live"))

_labels: dict[str, str] = {}  # the placeholder of each withheld word, the same throughout the run


def is_on(in_force: settings.Settings | None = None) -> bool:
    return (in_force or settings.current()).confidential


def data(text: str, instead: str = WITHHELD, in_force: settings.Settings | None = None) -> str:
    """For text that is data or may quote it: a cell, a line of code, what R or a script printed."""
    return instead if is_on(in_force) else text


def sentence(text: str) -> str:
    """A message without its data, and without the names that the user's code does not contain."""
    return _Filter().message(text) if is_on() else text


def label(text: str) -> str:
    """The name of a result, a test or a file. Names that differ stay different."""
    return _Filter().label(text) if is_on() else text


def command(text: str) -> str:
    """A command line, with its flags, and its arguments as far as the user's code contains them."""
    return _Filter().command(text) if is_on() else text


def error(raised: BaseException) -> str:
    """An exception's text. Only rtwin's own errors have typed parts; any other is withheld whole."""
    text = message_of(raised)
    if isinstance(raised, ModuleNotFoundError) and raised.name and is_on():
        return Message("No module named {}", label(raised.name))
    return sentence(text) if isinstance(raised, RtwinError) or isinstance(text, Message) else data(text)


def redacted(result: T) -> T:
    """A result, such as a `Comparison` or an entry of the journal, with the same verdict and no data."""
    shown: T = _Filter().value(result) if is_on() else result
    return shown


def learn(*scripts: Path, typed: str = "") -> None:
    """Count these files, and what the user `typed`, as the user's code. Imported modules count anyway."""
    if is_on():
        known = user_code.current()
        known.words.update(WORD.findall(typed))
        for script in scripts:
            known.read(script)


def learn_call(script: str | None, files: Iterable[str]) -> None:
    """Count an R script, and the code among the files that it read, as the user's code."""
    if script and is_on():
        learn(*map(settings.current().locate, (script, *files)))


def _one_digit(number: float) -> float:
    """At full precision, a gap divided by its relative gap would give the value away."""
    return float(f"{number:.0e}")


class _Filter:
    """Redacts one result. Its withheld names are numbered in the order in which they first appear."""

    def __init__(self) -> None:
        self._known = user_code.current()
        self._placeholders: dict[str, str] = {}
        self._positions: Mapping[str, str] = {}

    def value(self, value: Any) -> Any:
        """The general rule, by type. Whatever it does not know is dropped."""
        if value is None or isinstance(value, int):  # a switch or a count
            return value
        if isinstance(value, str):
            return self.message(value)
        if isinstance(value, tuple):
            return tuple(map(self.value, value))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self._record(value)
        return type(value)() if isinstance(value, dict | list | float) else None

    def _record(self, record: Any) -> Any:
        # A vector's labels are row labels, so they are data even where the code contains them.
        self._positions = dict(getattr(record, "placeholders", ())) or self._positions
        fields = [one for one in dataclasses.fields(record) if one.init]
        fields.sort(key=lambda one: isinstance(getattr(record, one.name), str) and one.name != "field")
        return dataclasses.replace(record, **{one.name: self._field(record, one) for one in fields})

    def _field(self, record: Any, field: "dataclasses.Field[Any]") -> Any:
        value = getattr(record, field.name)
        if value is None or _is_literal(field.type):
            return value
        if field.name == "gap" and getattr(record, "measure", None) == "cells":  # a count
            return value
        if field.name == "code" and getattr(record, "kind", None) == "dataset":  # its name
            return self.label(value)
        key = f"{type(record).__name__}.{field.name}"
        if key in _DROPPED or field.name in _DROPPED:
            return _empty(field, value)
        rule = _RULES.get(key) or _RULES.get(field.name)
        if rule is None:
            return self.value(value)
        return tuple(rule(self, one) for one in value) if isinstance(value, tuple) else rule(self, value)

    def message(self, text: str) -> str:
        if not isinstance(text, Message):
            return WITHHELD if text else text
        return self._parts(text, self._path)

    def _parts(self, text: Message, show_name: Callable[[str], str]) -> Message:
        """All that is left counts as words, so a second pass changes nothing."""
        shown: list[str] = []
        for kind, part in text.parts:
            if kind == "name":
                shown.append(show_name(part))
            elif kind == "gap":
                shown.append(_rounded(part))
            elif kind != "data" or not part.strip():
                shown.append(part)
            elif shown[-1:] != [GAP]:
                shown.append(GAP)
        return Message.from_parts([Part("words", "".join(shown))])

    def name(self, path: str) -> str:
        if path in self._positions or not isinstance(path, Message):
            return Words(self._path(path))
        return self._parts(path, self._path)

    def _path(self, path: str) -> str:
        """Each step of a field's path is shown whole or not at all."""
        pieces = _BETWEEN_STEPS.split(self._positions.get(path, path))
        for position in range(0, len(pieces), 2):
            step = pieces[position]
            if step and not self._known.contains(step):
                pieces[position] = self._placeholders.setdefault(
                    step, f"<name {len(self._placeholders) + 1}>"
                )
        return "".join(pieces)

    def label(self, text: str) -> str:
        return self._parts(text, self._words) if isinstance(text, Message) else Words(self._words(text))

    def command(self, text: str) -> str:
        if isinstance(text, Message):
            return self.label(text)
        pieces = _FLAG.split(text)
        return Words("".join(piece if at % 2 else self._words(piece) for at, piece in enumerate(pieces)))

    def _words(self, text: str) -> str:
        def shown(found: re.Match[str]) -> str:
            word = found[0]
            if found["kept"] or word in self._known.words or word in _RTWINS_WORDS:
                return word
            return _labels.setdefault(word, f"<label {len(_labels) + 1}>")

        return _KEPT_OR_WORD.sub(shown, text)


def _rounded(gap: str) -> str:
    number = gap.removesuffix("%")
    try:
        return f"{_one_digit(float(number.replace(',', ''))):g}{gap[len(number) :]}"
    except ValueError:
        return GAP


def _is_literal(annotation: Any) -> bool:
    """Whether a field can hold only values that rtwin's source lists."""
    members = [one for one in get_args(annotation) if one is not type(None)]
    return get_origin(annotation) is Literal or (len(members) == 1 and _is_literal(members[0]))


def _empty(field: "dataclasses.Field[Any]", value: Any) -> Any:
    if field.default is not dataclasses.MISSING:
        return field.default
    return "" if isinstance(value, str) else {} if isinstance(value, Mapping) else ()


# The exceptions to the general rule, each by the name of a field, or by `Class.field`.
_VALUES = ("shown", "examples", "detail", "details", "placeholders", "pairs", "options", "rows")
_CODE = ("code", "then", "r_code", "python_code", "test", "traceback", "listings", "python")
_DROPPED = frozenset((*_VALUES, *_CODE, "figures", "pictures"))  # the literals in code may be data
_FIELDS_BY_RULE: dict[Callable[[_Filter, Any], Any], str] = {
    _Filter.name: "field columns",
    _Filter.label: "name downstream_of Check.reason KnownDifference.reason cause file inputs data_set"
    " r_commands python_commands title family r_call python_call trap",
    _Filter.command: "command",
    lambda _, gap: _one_digit(gap): "gap atol worst_gap worst_relative_gap",
    lambda filter, hashes: {filter.label(name): digest for name, digest in hashes.items()}: "hashes",
    lambda filter, folders: {filter.label(a): filter.label(b) for a, b in folders.items()}: "Overview.data",
    lambda *_: f"# {WITHHELD}": "failing_input",
    # Not data; or, for a test's id and entries, redacted earlier by the pytest plugin and the journal.
    lambda _, same: same: "rtol bound RCall.kind versions recorded_versions conditions script recording"
    " Case.id Case.checks Case.calls Case.overviews",
}
_RULES = {field: rule for rule, fields in _FIELDS_BY_RULE.items() for field in fields.split()}
