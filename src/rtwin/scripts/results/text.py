"""Find the values in printed text: what is left once the words that the code itself contains are removed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rtwin.rcode import lexer
from rtwin.rcode.lexer import Language
from rtwin.scripts.results.digits import Rounding, rounding_in
from rtwin.scripts.results.record import SideRecord, SourceStatement
from rtwin.scripts.results.words import names_in, text_words

_TOKEN = re.compile(
    r"""(?P<date>\d{4}-\d\d-\d\d)
      | (?P<missing>\b(?:NA|NaN|nan|NA_real_)\b)
      | (?P<infinite>-?\b[iI]nf\b)
      | (?P<number>(?:(?<![\w)])-)?(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+\.?\d*|\.\d+)
                   (?:[eE][-+]?\d+)?(?!\d|[^\W\d]{2}|\.\d))
      | (?P<percent>%)
      | (?P<word>\w+)
      | (?P<end>\n)""",
    re.VERBOSE,
)
# Where a value goes in a template, and what ends a piece of one.
_PLACEHOLDER = re.compile(r"%[-+#0]*\d*\.?\d*[sdifeEgG%]|\{[^{}]*\}|\\[nt]|[\n\t]")
_NUMPY_WRAPPER = re.compile(r"np\.(?:float|int)\d+")
_CHOOSING = {"else", "ifelse", "if_else", "switch", "case_when"}


@dataclass(frozen=True)
class PrintedNumber:
    value: float
    half_unit: float  # of the last digit that it was rounded to; 0 if it was printed in full
    label: str  # the words before it
    is_percent: bool = False


@dataclass(frozen=True)
class PrintedLine:
    """What one call printed."""

    text: str
    numbers: tuple[PrintedNumber, ...]
    data_words: tuple[str, ...]  # the words that came from a value, and not from the code
    is_chosen: bool  # they are in the code, but a condition chose them
    has_given_label: bool  # its words are in the code, but were passed to the statement that printed them
    trailing: str  # the words after the last number, which may label what is printed next


class TextReader:
    """For the text of one side."""

    def __init__(self, record: SideRecord) -> None:
        language = record.language
        self._code = whole = elsewhere = "\n".join(record.code)
        for code in {printed.statement.code for printed in record.printed}:
            elsewhere = elsewhere.replace(code, "")
        self._rounding = rounding_in(elsewhere, language)
        literals = [piece for text in lexer.strings(whole, language) for piece in _pieces(text)]
        self._literal_words = {word for piece in literals for word in text_words(piece)}
        self._code_words = self._literal_words.union(text_words(" ".join(names_in(whole, language))))
        # A title such as "Model 2" may be passed to the statement that prints it.
        titles = (one for one in literals if re.search(r"\d", one) and re.search(r"[^\W\d]{2}", one))
        self._titles = tuple(dict.fromkeys(titles))

    def read(
        self, pieces: Sequence[str | float], statement: SourceStatement, own: Rounding, heading: str
    ) -> PrintedLine:
        """`own` is the statement's rounding. `heading` labels the first number if nothing else does."""
        numbers: list[PrintedNumber] = []
        label: list[str] = []
        words: list[str] = []
        for kind, token, is_literal in self._tokens(pieces, statement):
            if kind == "end":
                heading, label = " ".join(label) or heading, []
            elif kind == "percent":
                if numbers and not label:
                    numbers[-1] = replace(numbers[-1], is_percent=True)
            elif is_literal or kind in ("word", "date"):
                label.append(str(token))
                words += () if is_literal else text_words(str(token))
            else:
                # An earlier statement may have formatted text. A number is rounded here or not at all.
                value, half_unit = _number(kind, token, own if kind == "exact" else own or self._rounding)
                numbers.append(PrintedNumber(value, half_unit, " ".join(label) or heading))
                label, heading = [], ""
        text = "".join(piece if isinstance(piece, str) else f"{piece:.15g}" for piece in pieces).strip()
        data_words = tuple(word for word in words if word not in self._literal_words)
        is_chosen = not (numbers or data_words) and (_chooses_text(statement) or self._is_branch(statement))
        return PrintedLine(
            text,
            tuple(numbers),
            data_words,
            is_chosen,
            bool(words) and self._code_words.issuperset(words),
            " ".join(label) or heading,
        )

    def _is_branch(self, statement: SourceStatement) -> bool:
        """Whether it is all that one branch of R's `if () {} else {}` does."""
        block = rf"\{{\s*{re.escape(statement.code)}\s*\}}"
        pattern = rf"\belse\s*{block}|{block}\s*else\b"
        return statement.language == "r" and "else" in self._code and bool(re.search(pattern, self._code))

    def _tokens(
        self, pieces: Sequence[str | float], statement: SourceStatement
    ) -> Iterator[tuple[str, str | float, bool]]:
        unseen = [*_literals(statement.code, statement.language), *self._titles]
        for piece in pieces:
            if not isinstance(piece, str):
                yield "exact", piece, piece in _numbers_as_written(statement.code, statement.language)
                continue
            piece, spans = _NUMPY_WRAPPER.sub("", piece), []
            for literal in [one for one in unseen if one in piece]:
                if found := _pattern(literal).search(piece):
                    spans.append(found.span())
                    unseen.remove(literal)
            for match in _TOKEN.finditer(piece):
                is_literal = any(start <= match.start() and match.end() <= end for start, end in spans)
                yield str(match.lastgroup), match[0], is_literal


def _number(kind: str, token: str | float, rounding: Rounding) -> tuple[float, float]:
    if not isinstance(token, str):
        return token, rounding.of_numbers(np.array([token], float))
    if kind == "number":
        token = token.rstrip(".")
        is_whole = token.lstrip("-").isdigit()
        return int(token) if is_whole else float(token.replace(",", "")), rounding.of_text(token)
    return float(token) if kind == "infinite" else np.nan, 0.0


def _pieces(template: str) -> list[str]:
    return [piece.strip() for piece in _PLACEHOLDER.split(template) if re.search(r"\w", piece)]


@lru_cache(maxsize=4096)
def _literals(code: str, language: Language) -> tuple[str, ...]:
    return tuple(piece for text in lexer.strings(code, language) for piece in _pieces(text))


@lru_cache(maxsize=4096)
def _numbers_as_written(code: str, language: Language) -> set[float]:
    """Those of a statement that prints only constants, as cat("Step", 1) does."""
    calls = [call for call in lexer.calls(code, language) if call.name in ("cat", "message")]
    tokens = [token for call in calls for one in call.arguments for token in one.tokens]
    if any(token.kind not in ("string", "number") for token in tokens):
        return set()
    return {float(token.text) for token in tokens if re.fullmatch(r"[\d.]+", token.text)}


@lru_cache(maxsize=4096)
def _pattern(literal: str) -> re.Pattern[str]:
    """The literal, where it is not a part of a longer number."""
    before = r"(?<![\d.-])" if literal[0].isdigit() else ""
    after = r"(?!\.?\d)" if literal[-1].isdigit() else ""
    return re.compile(before + re.escape(literal) + after)


def _chooses_text(statement: SourceStatement) -> bool:
    return not _CHOOSING.isdisjoint(names_in(statement.code, statement.language))
