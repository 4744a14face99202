"""Store each distinct vector once, as numbers or as coded text. diagnose/trace/log.py has the format."""

from __future__ import annotations

import array
import datetime
import hashlib
import math
import numbers
import sys
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    Encoded = tuple[str, Any, bytes]  # the kind; doubles or codes; the labels of the codes

_EXACT_INTEGERS = 2**53  # larger ones are kept as text, since a double would round them
_MOST_REMEMBERED = 64  # vectors kept alive so that their addresses are not reused; see _fingerprint
_UTC = datetime.timezone(datetime.timedelta(0))
_LONG = 2000  # from this many cells, a fingerprint is cheaper than encoding the vector again


def is_a(value: Any, library: str, *kinds: str) -> bool:
    """`isinstance` by class name. It imports nothing, since the port may not have the library."""
    module = sys.modules.get(library)
    return isinstance(value, tuple(getattr(module, kind) for kind in kinds if hasattr(module, kind)))


class Vectors:
    """`keep` gets the kind, the length and the bytes of each new vector. They are numbered from 0."""

    def __init__(self, keep: Callable[[str, int, bytes], None]) -> None:
        self._keep = keep
        self._by_content: dict[bytes, int] = {}
        self._by_fingerprint: dict[Hashable, int] = {}
        self._held: dict[Hashable, Any] = {}

    def store(self, vector: Any) -> int:
        """The vector's number in the log."""
        if isinstance(vector, list) or len(vector) < _LONG:
            return self._store(_encode(vector))
        fingerprint, held = _fingerprint(vector)
        if fingerprint not in self._by_fingerprint:
            self._by_fingerprint[fingerprint] = self._store(_encode(vector))
        number = self._by_fingerprint[fingerprint]
        if held is not None:
            self._held[fingerprint] = self._held.pop(fingerprint, held)  # now the most recently used
        if len(self._held) > _MOST_REMEMBERED:
            oldest = next(iter(self._held))
            del self._held[oldest], self._by_fingerprint[oldest]
        return number

    def _store(self, encoded: Encoded) -> int:
        kind, cells, labels = encoded
        content = cells.tobytes() + labels
        digest = hashlib.sha256(content).digest() + kind.encode()
        if digest not in self._by_content:
            self._keep(kind, len(cells), content)
            self._by_content[digest] = len(self._by_content)
        return self._by_content[digest]


def _fingerprint(vector: Any) -> tuple[Hashable, Any]:
    """A cheap key for a long vector, and an object to keep alive, or None.

    Some keys are made of memory addresses. They are valid only while that object stops Python from reusing
    the memory.
    """
    if is_a(vector, "polars", "Series"):
        return (str(vector.dtype), _checksum(vector.hash().to_numpy())), None
    numpy, cells = sys.modules["numpy"], getattr(vector, "array", vector)
    if hasattr(cells, "_pa_array"):  # Arrow's buffers are immutable, so their addresses identify the values.
        chunks = cells._pa_array.chunks
        places = [
            (one.offset, len(one), *(part and part.address for part in one.buffers())) for one in chunks
        ]
        return (str(cells.dtype), *places), chunks
    if is_a(cells, "pandas", "Categorical"):
        return (id(cells.categories), _checksum(cells.codes)), cells.categories
    if hasattr(cells, "_mask") and hasattr(cells, "_data"):  # nullable or masked arrays
        return (str(cells.dtype), _checksum(cells._data), _checksum(numpy.asarray(cells._mask))), None
    plain = numpy.asarray(getattr(cells, "_ndarray", cells))
    return (str(cells.dtype), _checksum(plain)), plain.copy() if plain.dtype == object else None


def _checksum(cells: Any) -> tuple[int, int]:
    """The number of an array's bytes, and a fast hash of them. An object array's bytes are addresses."""
    numpy, content = sys.modules["numpy"], cells.tobytes()
    words = numpy.frombuffer(content + b"\0" * (-len(content) % 8), "u8")
    mixed = words >> numpy.uint64(32)
    mixed ^= words
    # Adding each position makes the order count. The factor is 2**64 / the golden ratio, as in SplitMix64.
    mixed += numpy.arange(len(words), dtype="u8") * numpy.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> numpy.uint64(29)
    return len(content), int(mixed @ mixed)


def _encode(vector: Any) -> Encoded:
    if isinstance(vector, list):
        return _encode_objects(vector)
    if is_a(vector, "polars", "Series"):
        return _encode_polars(vector)
    if is_a(vector, "numpy", "ndarray"):
        return _encode_numpy(vector)
    pandas = sys.modules["pandas"]
    series = pandas.Series(vector, copy=False)
    if getattr(series.dtype, "tz", None):
        series = series.dt.tz_convert(None)
    if isinstance(series.dtype, sys.modules["numpy"].dtype) and series.dtype.kind != "O":
        return _encode_numpy(series.to_numpy())
    codes, distinct = pandas.factorize(series)
    return _encode_factorized(distinct.tolist(), codes)


def _encode_polars(series: Any) -> Encoded:
    polars = sys.modules["polars"]
    if "numpy" in sys.modules and series.dtype.is_float():
        return _encode_numpy(series.to_numpy())
    if "numpy" not in sys.modules or series.dtype.is_nested() or series.dtype == polars.Object:
        return _encode_objects(series.to_list())
    if series.dtype in (polars.Categorical, polars.Enum):
        series = series.cast(polars.String)
    distinct = series.drop_nulls().unique().sort()
    codes = (series.rank("dense").cast(polars.Int64) - 1).fill_null(-1) if len(distinct) else None
    if codes is None:
        return _encode_objects(series.to_list())
    return _encode_factorized(distinct.to_list(), codes.to_numpy())


def _encode_numpy(cells: Any) -> Encoded:
    numpy, kind = sys.modules["numpy"], cells.dtype.kind
    if kind in "Mm":
        since = cells - numpy.datetime64(0, "s") if kind == "M" else cells
        return "time" if kind == "M" else "duration", since / numpy.timedelta64(1, "s"), b""
    if kind in "fb" or (kind in "iu" and abs(cells.astype(float)).max(initial=0) < _EXACT_INTEGERS):
        return "logical" if kind == "b" else "number", cells.astype(float), b""
    return _encode_objects(cells.tolist())


def _encode_factorized(distinct: list[Any], codes: Any) -> Encoded:
    """Encode the vector `distinct[codes]`, converting each distinct value once. The code -1 is missing."""
    if set(map(type, distinct)) == {str}:
        return "text", codes.astype("i4"), _encode_labels(distinct)
    kind, cells, labels = _encode_objects(distinct)
    cells.append(-1 if kind == "text" else math.nan)  # last, so that the code -1 selects it
    return kind, sys.modules["numpy"].asarray(cells)[codes], labels


def _encode_objects(cells: list[Any]) -> Encoded:
    types = set(map(type, cells))
    if types and types <= {float, int} and (int not in types or max(map(abs, cells)) < _EXACT_INTEGERS):
        return "number", array.array("d", cells), b""
    if types != {str}:
        cells = [cell.item() if is_a(cell, "numpy", "number", "bool_") else cell for cell in cells]
        cells = [None if _is_missing(cell) else cell for cell in cells]
        kinds = {_kind(cell) for cell in cells if cell is not None}
        if "text" not in kinds and (len(kinds) < 2 or kinds == {"logical", "number"}):
            # Logicals mixed with numbers are numbers: "number" sorts after "logical".
            return max(kinds, default="number"), array.array("d", map(_as_number, cells)), b""
        cells = [None if cell is None else str(cell) for cell in cells]
    codes = {label: code for code, label in enumerate(one for one in dict.fromkeys(cells) if one is not None)}
    return "text", array.array("i", [codes.get(cell, -1) for cell in cells]), _encode_labels(list(codes))


def _encode_labels(labels: list[str]) -> bytes:
    """The labels, each ended by NUL. A NUL inside a label becomes a space."""
    text = "\0".join([*labels, ""])
    if text.count("\0") > len(labels):
        return _encode_labels([label.replace("\0", " ") for label in labels])
    return text.encode("utf-8", "replace")


def _is_missing(cell: Any) -> bool:
    is_nan = isinstance(cell, float) and math.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ in ("NAType", "NaTType")


def _kind(cell: Any) -> str:
    if isinstance(cell, bool):
        return "logical"
    if isinstance(cell, (datetime.date, datetime.timedelta)):
        return "time" if isinstance(cell, datetime.date) else "duration"
    is_number = isinstance(cell, numbers.Number) and not isinstance(cell, complex)
    return "number" if is_number and not (isinstance(cell, int) and abs(cell) >= _EXACT_INTEGERS) else "text"


def _as_number(cell: Any) -> float:
    if isinstance(cell, datetime.datetime):
        return (cell if cell.tzinfo else cell.replace(tzinfo=_UTC)).timestamp()
    if isinstance(cell, datetime.date):
        cell = cell - datetime.date(1970, 1, 1)
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    return math.nan if cell is None else float(cell)
