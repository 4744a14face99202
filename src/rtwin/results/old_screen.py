"""Screens a plain `str` by its words. It goes once every message has typed parts."""

import re

from rtwin.results import vocabulary
from rtwin.results.vocabulary import WORD

GAP = "<withheld>"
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


def sentence(text: str, placeholders: dict[str, str]) -> str:
    text = _MAIL_ADDRESS.sub(GAP, text)
    sizes = [found.span() for found in _GAP_SIZE.finditer(text)]
    for start, end in reversed(sizes):
        text = f"{text[:start]}{_rounded(text[start:end])}{text[end:]}"
    safe = [found.span() for pattern in (_NO_DATA, _GAP_SIZE) for found in pattern.finditer(text)]
    found = list(WORD.finditer(text))
    known = vocabulary.current().covered([word[0] for word in found])
    pieces, done = [], 0
    for word, is_known in zip(found, known, strict=True):
        if not is_known and not any(start <= word.start() and word.end() <= end for start, end in safe):
            pieces += [text[done : word.start()], placeholders.get(word[0], GAP)]
            done = word.end()
    return re.sub(rf"{GAP}(?:[^\w\n<()\[\]]*{GAP})+", GAP, "".join([*pieces, text[done:]]))


def _rounded(number: str) -> str:
    try:
        return f"{float(f'{float(number):.0e}'):g}"
    except ValueError:
        return GAP
