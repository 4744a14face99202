"""What may be shown under the setting `confidential`. This is the only module that decides.

Everything is withheld unless it is known to be no data. The journal passes each entry through
`screened`, and the command line and the pytest plugin pass each exception through `error`, so a
feature that reports through them is safe as it stands. With the setting off, all comes back as given.
"""

import dataclasses
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.results import vocabulary
from rtwin.results.vocabulary import WORD

WITHHELD = "(text withheld: confidential)"
GAP = "<withheld>"  # for some words of a sentence
T = TypeVar("T")

_STAND_IN = r"<(?:name|label) \d+>|<withheld>"
_POSITION = r"\[(?::, )?(?:\d+|\*)\]"
_COUNT = r"(?<![\w.,-])\d{1,3}(?:,\d{3})*(?![\w]|[.,]\d)"
# A number may be a value or an identifier, unless its place in the sentence says what it counts.
_NO_DATA = re.compile(
    "|".join(
        (
            _STAND_IN,
            _POSITION,
            rf"{_COUNT}(?: x {_COUNT})+",  # a shape
            rf"{_COUNT}(?= (?:[a-zA-Z]+ )?[a-z]{{3,}}s\b)",  # before a plural
            rf"{_COUNT}(?= (?:of|more|compared|converted|left out|in Python|s)\b)",
            r"(?<![\w.,-])1(?= [a-z])",
            rf"(?:(?<=\bof )|(?<=[a-z], Python )|(?<=[a-z], and Python )|(?<=\bin all )){_COUNT}",
            r"(?:(?<=\b[Ll]ine )|(?<=\brow )|(?<=\bcolumn )|(?<=\b[Rr]un ))\d[\d,]*",
            r"(?:(?<=status = )|(?<=exit status ))\d+",
            r"(?<=[a-zR>]:)\d+(?![\w.]\d)",  # FILE:LINE
            r"(?:(?<=[a-zC]=)|(?<=[a-z] = ))\d\b(?!\.\d)",  # an option, such as ddof=1
            r"(?:(?<=\bPython )|(?<=\bR ))\d\.\d\d?\.\d\d?\b",  # a version
            r"(?<![\w.])\d{1,3}(?:\.\d)?%",
        )
    )
)
_GAP_SIZE = re.compile(
    r"(?:(?<=\bgap )|(?<=\bgap is )|(?<=tol=)|(?<=\bup to )|(?<=\bbound of ))\d[\d.]*(?:e[-+]\d+)?(?<!\.)"
)
_STAND_IN_OR_WORD = re.compile(f"{_STAND_IN}|{WORD.pattern}")
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")  # its parts may be ordinary words
_PART = re.compile(rf"({_STAND_IN}|{_POSITION}|\.)")


def is_on(in_force: settings.Settings | None = None) -> bool:
    return (in_force or settings.current()).confidential


def data(text: str, instead: str = WITHHELD, in_force: settings.Settings | None = None) -> str:
    """For text that is data or may quote it: a cell, a line of code, what R or a script printed."""
    return instead if is_on(in_force) else text


def sentence(text: str) -> str:
    """A message of rtwin's, less every word and number that neither rtwin nor the user's code spells."""
    return _Screen().sentence(text) if is_on() else text


def label(text: str) -> str:
    """The name of a check, a test or a file. Names that differ stay different."""
    return _label(text) if is_on() else text


def error(raised: BaseException) -> str:
    """An exception's text. Only rtwin's own is worth screening; any other is withheld whole."""
    return (
        sentence(str(raised)) if isinstance(raised, RtwinError | ModuleNotFoundError) else data(str(raised))
    )


def screened(result: T) -> T:
    """A result, such as a `Comparison` or an entry of the journal, with the same verdict and no data."""
    return _Screen().result(result) if is_on() else result


def learn(*scripts: Path, typed: str = "") -> None:
    """Count these files, and what the user `typed`, as the user's code. Imported modules count unasked."""
    if is_on():
        spelled = vocabulary.current()
        spelled.users.update(WORD.findall(typed))
        for script in scripts:
            spelled.read(script)


_labels: dict[str, str] = {}


def _label(text: str) -> str:
    spelled, found = vocabulary.current(), list(_STAND_IN_OR_WORD.finditer(text))
    known = dict(
        zip((word.start() for word in found), spelled.covered([word[0] for word in found]), strict=True)
    )

    def shown(word: re.Match[str]) -> str:
        if known[word.start()] or word[0] in spelled.users or word[0].startswith("<"):
            return word[0]
        return _labels.setdefault(word[0], f"<label {len(_labels) + 1}>")

    return _STAND_IN_OR_WORD.sub(shown, text)


def _one_digit(number: float) -> float:
    """At full precision, a gap over its relative gap would give the value away."""
    return float(f"{number:.0e}")


class _Screen:
    """Screens one result. Its withheld names are numbered in the order of their first mention."""

    def __init__(self) -> None:
        self._spelled = vocabulary.current()
        self._stand_ins: dict[str, str] = {}
        self._positions: Mapping[str, str] = {}

    def result(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self.result, value))
        if not dataclasses.is_dataclass(value) or isinstance(value, type):
            return None
        # A vector's labels are those of rows, so they are data even where the code spells them.
        self._positions = dict(getattr(value, "stand_ins", ())) or self._positions
        rules = _SHOWN.get(type(value).__name__, {})
        parts = sorted(dataclasses.fields(value), key=lambda part: rules.get(part.name) is _Screen.sentence)
        return dataclasses.replace(
            value, **{part.name: self._part(value, part, rules.get(part.name)) for part in parts if part.init}
        )

    def _part(self, whole: Any, part: "dataclasses.Field[Any]", rule: "_Rule | None") -> Any:
        value = getattr(whole, part.name)
        if value is None or isinstance(value, int):  # a switch or a count
            return value
        if part.name == "gap" and getattr(whole, "measure", None) == "cells":  # a count too
            return value
        if rule is not None:
            return tuple(rule(self, one) for one in value) if isinstance(value, tuple) else rule(self, value)
        if part.name == "code" and getattr(whole, "kind", None) == "dataset":
            return _label(value)
        if part.default is not dataclasses.MISSING:
            return part.default
        if part.default_factory is not dataclasses.MISSING:
            return part.default_factory()
        return type(value)() if isinstance(value, str | tuple | dict | float) else None

    def name(self, path: str) -> str:
        """A field's path. Each step is shown whole or not at all, and a number is never a name."""
        return "".join(
            step if at % 2 or not step or self._spelled.spells(step) else self._stand_in(step)
            for at, step in enumerate(_PART.split(self._positions.get(path, path)))
        )

    def _stand_in(self, step: str) -> str:
        return self._stand_ins.setdefault(step, f"<name {len(self._stand_ins) + 1}>")

    def sentence(self, text: str) -> str:
        text = _MAIL_ADDRESS.sub(GAP, text)
        sizes = [found.span() for found in _GAP_SIZE.finditer(text)]
        for start, end in reversed(sizes):
            text = f"{text[:start]}{_rounded(text[start:end])}{text[end:]}"
        safe = [found.span() for pattern in (_NO_DATA, _GAP_SIZE) for found in pattern.finditer(text)]
        found = list(WORD.finditer(text))
        known = self._spelled.covered([word[0] for word in found])
        pieces, done = [], 0
        for word, is_known in zip(found, known, strict=True):
            if not is_known and not any(start <= word.start() and word.end() <= end for start, end in safe):
                pieces += [text[done : word.start()], self._stand_ins.get(word[0], GAP)]
                done = word.end()
        return re.sub(rf"{GAP}(?:[^\w\n<()\[\]]*{GAP})+", GAP, "".join([*pieces, text[done:]]))


def _rounded(number: str) -> str:
    try:
        return f"{_one_digit(float(number)):g}"
    except ValueError:
        return GAP


_Rule = Callable[[_Screen, Any], Any]


def _rules(**fields_by_rule: str) -> dict[str, _Rule]:
    rules: dict[str, _Rule] = {
        "kept": lambda _, value: value,
        "withheld": lambda *_: f"# {WITHHELD}",
        "rounded": lambda _, value: _one_digit(value),
        "labels": lambda _, text: _label(text),
        "by_label": lambda _, mapping: {_label(name): value for name, value in mapping.items()},
        "names": _Screen.name,
        "sentences": _Screen.sentence,
        "results": _Screen.result,
    }
    return {field: rules[rule] for rule, fields in fields_by_rule.items() for field in fields.split()}


# What is shown of each kind of result. Counts and switches stay. Any other field that is not named
# here is emptied, so one that is added later is withheld until somebody decides otherwise.
_SHOWN = {
    "Check": _rules(
        labels="name reason downstream_of",
        kept="untested",
        sentences="error notes",
        results="comparison drift",
    ),
    "Overview": _rules(sentences="lines", by_label="hashes"),
    "Comparison": _rules(sentences="scope", results="quantities differences alignments known not_compared"),
    "Quantity": _rules(names="field", kept="status rtol", rounded="atol worst_gap worst_relative_gap"),
    "Difference": _rules(names="field", kept="kind", sentences="summary", results="hints"),
    "Hint": _rules(names="field", labels="cause", sentences="text"),
    "Alignment": _rules(names="field", kept="kind", sentences="text"),
    "KnownDifference": _rules(names="field", labels="reason", kept="bound measure", rounded="gap"),
    "NotCompared": _rules(names="field", sentences="reason"),
    "RCall": _rules(
        kept="kind versions conditions script recording",
        by_label="hashes",
        labels="inputs",
        sentences="warnings error notes",
        results="drift",
    ),
    # A test of a report. Its id is screened as pytest collects it, and its entries by the journal.
    "Case": _rules(
        kept="id ending checks calls overviews",
        by_label="hashes",
        sentences="message",
        results="description generated",
    ),
    "Description": _rules(labels="title family r_call python_call trap"),
    "Generated": _rules(withheld="failing_input"),
    "Drift": _rules(sentences="summary", kept="recorded_versions"),
}
