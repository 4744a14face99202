"""A column of cells becomes numbers, booleans or times only if every cell is plainly one."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NUMBER = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?"
# As R and Python print a number. Quoted text that is formatted otherwise, such as "1.10", stays text.
PRINTED_NUMBER = r"-?(0|[1-9]\d*)([.,]\d*[1-9])?(e[-+]\d+)?"
_CODE = r"^(-?0[0-9xX]|\+\d+$)"  # 007, 0x1F and +4420 are not 7, 31 and 4420
_NOT_FINITE = pa.array(["NaN", "nan", "Inf", "-Inf", "inf", "-inf", "Infinity", "-Infinity"])
_BOOLEANS = ["TRUE", "True", "true", "FALSE", "False", "false"]
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
_TIME_TYPES = [pa.timestamp(unit, zone) for zone in (None, "UTC") for unit in ("us", "ns")]
_SAMPLE = 200


@dataclass(frozen=True)
class TextColumn:
    name: str | int  # its position, where the file names no columns
    cells: pa.ChunkedArray  # text, and null where missing
    quoted: bool

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that hold something."""
        head = self.cells[:_SAMPLE].drop_null()
        cells = head if len(head) > _SAMPLE // 2 else self.cells.drop_null()[:_SAMPLE]
        return [cell.strip() for cell in cells.to_pylist() if cell.strip()]


def matches(cells: Any, pattern: str) -> Any:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def every(mask: Any) -> bool:
    return pc.all(mask, min_count=0).as_py()


def some(mask: Any) -> bool:
    return pc.any(mask, min_count=0).as_py()


def blank_as_missing(cells: Any) -> Any:
    if pc.min(pc.binary_length(cells)).as_py() != 0:
        return cells
    # Not by if_else, which in older releases of pyarrow corrupts the text of a slice.
    blank = np.asarray(pc.equal(cells, "").fill_null(True))
    return cells.take(pa.array(np.arange(len(cells)), mask=blank))


def typed(cells: Any, decimal: str, *, quoted: bool) -> Any:
    """The cells as numbers, booleans or times, or else as they are."""
    if cells.null_count == len(cells):
        return cells.cast(pa.float64())
    # A few cells rule most types out, and save a pass over the rest.
    for part in (cells[:_SAMPLE], cells) if len(cells) > _SAMPLE else (cells,):
        values = _converted(part, decimal, quoted)
        if values is None and not quoted:  # R's format() pads numbers
            values = _converted(pc.ascii_trim(part, " "), decimal, quoted)
        if values is None:
            return cells
    return cells if values.null_count == len(values) else values


def _converted(cells: Any, decimal: str, quoted: bool) -> Any:
    cells = blank_as_missing(cells)  # when pandas quotes text, it quotes missing numbers too
    first = "".join((cells[:_SAMPLE].drop_null()[:1] or cells.drop_null()[:1]).to_pylist())
    if first in _BOOLEANS:
        found = pc.index_in(cells, pa.array(_BOOLEANS))
        return pc.less(found, len(_BOOLEANS) // 2) if found.null_count == cells.null_count else None
    if _ISO_TIME.fullmatch(first):
        return _cast(cells, *_TIME_TYPES)
    if quoted and not every(matches(cells, PRINTED_NUMBER)):
        return None
    if decimal == ",":
        if some(pc.match_substring(cells, ".")):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    return numbers(cells)


def numbers(cells: Any) -> Any:
    """Cells with a decimal point as integers or floats; None if any is not a number."""
    floats = _cast(cells, pa.float64())
    if floats is None or _holds_a_code(cells):
        return None
    finite = pc.is_finite(floats)
    if not every(finite):
        # Not 12E3456, which overflows, nor a person called Nan.
        return floats if every(pc.is_in(cells.filter(pc.invert(finite)), _NOT_FINITE)) else None
    if not all(every(pc.equal(pc.floor(part), part)) for part in (floats[:_SAMPLE], floats)):
        return floats
    # R writes the count 100000 as 1e+05, and pandas as 100000.0 if another is missing. Both stay exact.
    if every(pc.less(pc.abs(floats), 1e15)):
        return floats.cast(pa.int64())
    if every(matches(cells, r"-?\d+")):
        return _cast(cells, pa.int64(), pa.uint64())  # past these, only text keeps every digit
    return floats


def _holds_a_code(cells: Any) -> bool:
    for chunk in cells.chunks:
        _, offsets, text = chunk.buffers()
        if text is not None and text.size:
            bounds = np.frombuffer(offsets, np.int32)[chunk.offset : chunk.offset + len(chunk) + 1]
            starts, ends = bounds[:-1].astype(np.intp), bounds[1:]
            characters = np.frombuffer(text, np.uint8)
            # Two bytes a cell clear nearly all of them, several times faster than the pattern.
            at = starts + (characters.take(starts, mode="clip") == ord("-"))
            first = characters.take(at, mode="clip")
            at += 1
            second = characters.take(at, mode="clip")
            suspects = (first == ord("+")) | ((first == ord("0")) & (second != ord(".")) & (at < ends))
            if suspects.any() and some(pc.match_substring_regex(chunk.filter(pa.array(suspects)), _CODE)):
                return True
    return False


def _cast(cells: Any, *types: pa.DataType) -> Any:
    for kind in types:
        try:
            return cells.cast(kind)
        except pa.ArrowInvalid:
            continue
    return None
