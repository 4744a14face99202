"""How far a printed number may lie from the value behind it, as the code that printed it says."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rtwin.rcode import lexer
from rtwin.rcode.lexer import CallSite, Language

# %.3f and %5.2e; {x:,.2f} and {x:.1%}; the ".3f" of format(x, ".3f").
_FORMAT = re.compile(r"(?:%|:|^)[-+ #0<>^,_\d]*\.(\d+)([fFeEgG%}]|$)")
_BARE_FORMAT = re.compile(r"(?:%|:)[-+ #0<>^,_\d]*([feg])\b")  # Six digits is the default of each.
_DEFAULT_DIGITS = 6
_FULL_LENGTH = 15  # characters, beyond which a number was not rounded
_R_DIGITS = 7  # the significant digits of format()
# These choose their own digits, so only the text can tell how many there are.
_CHOOSES_DIGITS = {"formatC", "prettyNum", "format.pval", "percent", "comma", "dollar", "number"}
# A number that is exactly half a unit away may round either way, and neither is exact in binary.
_MARGIN = 1 + 1e-9


@dataclass(frozen=True)
class Rounding:
    """The digits that some code rounds to."""

    decimals: frozenset[int] = frozenset()
    significant: frozenset[int] = frozenset()
    is_unknown: bool = False  # it also rounds in a way that cannot be read from the code

    def __bool__(self) -> bool:
        return bool(self.decimals or self.significant or self.is_unknown)

    def of_text(self, text: str) -> float:
        """Half a unit of the last digit that this number was rounded to.

        round() drops zeros at the end, so "2.5" from round(x, 3) stands for 2.500.
        """
        mantissa, _, exponent = text.lower().replace(",", "").partition("e")
        decimals = len(mantissa.partition(".")[2]) - int(exponent or 0)
        if len(mantissa) > _FULL_LENGTH:
            return 0.0
        if exponent or (self.is_unknown and decimals):
            return _half_unit(decimals)
        return self._of(float(mantissa), decimals)

    def _of(self, value: float, decimals: int) -> float:
        fitting = [_half_unit(one) for one in self.decimals if one >= decimals]
        if value:
            magnitude = math.floor(math.log10(abs(value))) + 1
            for digits in self.significant:
                if float(f"{value:.{digits - 1}e}") == value:
                    fitting.append(_half_unit(digits - magnitude))
        return max(fitting, default=0.0)

    def of_numbers(self, values: NDArray[np.float64]) -> float:
        """As `of_text`, for numbers that the code rounded but did not make into text. 0 if it did not."""
        values = values[np.isfinite(values)]
        if not len(values):
            return 0.0
        for decimals in sorted(self.decimals):
            if np.allclose(values.round(decimals), values, rtol=1e-14, atol=0):
                return _half_unit(decimals)
        return self._of(float(values[0]), 400) if len(values) == 1 else 0.0


def _half_unit(decimals: int) -> float:
    return 0.5 * 10.0**-decimals * _MARGIN


@lru_cache(maxsize=4096)
def rounding_in(code: str, language: Language) -> Rounding:
    decimals, significant, is_unknown = set(), set(), False
    for text in lexer.strings(code, language):
        formats = _FORMAT.findall(text) + [(_DEFAULT_DIGITS, kind) for kind in _BARE_FORMAT.findall(text)]
        for digits, kind in formats:
            if kind in ("f", "F", "%"):
                decimals.add(int(digits))
            elif kind:
                significant.add(max(1, int(digits) + (kind in "eE")))
        for inside in re.findall(r"\{([^{}]*round\([^{}]*)\}", text):  # of an f-string, or of glue()
            decimals |= rounding_in(inside, language).decimals
    for call in lexer.calls(code, language):
        digits = _digits_of(call)
        if call.name in ("round", "around") and digits is not None:
            decimals.add(digits)
        elif call.name == "signif" and digits:
            significant.add(digits)
        elif call.name == "format" and language == "r":
            named = {one.name: one.tokens for one in call.arguments}
            is_unknown |= "digits" in named
            significant.add(_R_DIGITS)
        elif call.name in ("round", "around", "signif", *_CHOOSES_DIGITS):
            is_unknown = True
    return Rounding(frozenset(decimals), frozenset(significant), is_unknown)


def _digits_of(call: CallSite) -> int | None:
    """The digits to round to: 0 if none are given, and None if they are computed."""
    arguments = call.arguments
    last = "".join(token.text for token in arguments[-1].tokens) if arguments else ""
    if re.fullmatch(r"-?\d+L?", last):
        return int(last.rstrip("L"))
    return 0 if len(arguments) < 2 else None
