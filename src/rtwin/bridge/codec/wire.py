"""Nodes to and from R's binary serialization (R Internals, "Serialization Formats"), which R reads
and writes at the speed of C. Only vectors and lists travel; R/pack.R reduces a value to those.
"""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rtwin.bridge.codec.nodes import DTYPES, NULL, Node, text

_CODES = {"logical": 10, "integer": 13, "double": 14, "complex": 15, "character": 16, "list": 19, "raw": 24}
_TYPES = {code: type for type, code in _CODES.items()}
_SYMBOL, _PAIR, _STRING, _NIL = 1, 2, 9, 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG = 1 << 8, 1 << 9, 1 << 10
_BYTES, _LATIN1, _UTF8 = 1 << 13, 1 << 14, 1 << 15
_TWO_INTEGERS = struct.Struct("<ii")
_HEADER = b"B\n" + struct.pack("<iii", 2, 0x040200, 0x020300)
_SHORT, _BATCH = 64, 1 << 17

_NOT_TEXT = (
    "it holds text that is not valid UTF-8. Name the file's encoding where R reads it "
    '(fileEncoding = "latin1"), or convert the text with iconv()'
)


def serialize(node: Node) -> Iterator[Any]:
    """Buffers that R's unserialize() reads. Recordings are keyed by their hash, so they must not change."""
    yield _HEADER
    yield from _item(node)


def _item(node: Node) -> Iterator[Any]:
    if node.type == "null":
        yield struct.pack("<i", _NIL)
        return
    flags = _CODES[node.type] | (_HAS_ATTRIBUTES if node.attributes else 0)
    yield _TWO_INTEGERS.pack(flags | (_IS_OBJECT if "class" in node.attributes else 0), len(node.data))
    if node.type == "list":
        for element in node.data:
            yield from _item(element)
    elif node.type != "character":
        yield node.data.view("u1")
    elif len(node.data) <= _SHORT:
        yield b"".join(map(_string, node.tolist()))
    else:
        for start in range(0, len(node.data), _BATCH):
            yield _strings(node.data.slice(start, _BATCH))
    for name in sorted(node.attributes):
        yield _TWO_INTEGERS.pack(_PAIR | _HAS_TAG, _SYMBOL) + _string(name)
        yield from _item(node.attributes[name])
    if node.attributes:
        yield struct.pack("<i", _NIL)


def _string(value: str | None) -> bytes:
    encoded = (value or "").encode()
    return _TWO_INTEGERS.pack(_STRING | _UTF8, -1 if value is None else len(encoded)) + encoded


def _strings(values: pa.Array) -> pa.Buffer:
    """`_string` of each value, end to end."""
    heads = np.full((len(values), 2), _STRING | _UTF8, "<i4")
    heads[:, 1] = pc.binary_length(values).fill_null(-1)
    blob = pa.large_binary()
    prefixes = pa.Array.from_buffers(pa.binary(8), len(values), [None, pa.py_buffer(heads)]).cast(blob)
    joined = pc.binary_join_element_wise(prefixes, values.cast(blob).fill_null(b""), pa.scalar(b"", blob))
    _, offsets, content = joined.buffers()
    return content[: np.frombuffer(offsets, "<i8")[len(values)]]


def read(stream: BinaryIO) -> Node:
    """The value that R/pack.R wrote."""
    stream.read(len(_HEADER))
    return _node(stream)


def _node(stream: BinaryIO) -> Node:
    (flags,) = struct.unpack("<i", stream.read(4))
    if flags & 0xFF == _NIL:
        return NULL
    type = _TYPES[flags & 0xFF]
    (length,) = struct.unpack("<i", stream.read(4))
    if type == "list":
        return _unpacked(stream, length)
    if type == "character":
        strings = [_read_string(stream) for _ in range(length)]
        try:
            return text([None if raw is None else raw.decode(codec) for raw, codec in strings])
        except UnicodeDecodeError:
            return Node("refused", _NOT_TEXT)
    data = np.empty(length, DTYPES[type])
    stream.readinto(data.view("u1"))  # type: ignore[attr-defined]
    return Node(type, data)


def _read_string(stream: BinaryIO) -> tuple[bytes | None, str]:
    flags, length = _TWO_INTEGERS.unpack(stream.read(8))
    return None if length < 0 else stream.read(length), "ascii" if flags & (_BYTES | _LATIN1) else "utf-8"


def _unpacked(stream: BinaryIO, length: int) -> Node:
    """A packed node is a list: its kind and its attributes' names, those attributes, then its parts."""
    _, count = _TWO_INTEGERS.unpack(stream.read(8))
    kind, *names = [(_read_string(stream)[0] or b"").decode(errors="replace") for _ in range(count)]
    attributes = {name: _node(stream) for name in names}
    parts = [_node(stream) for _ in range(length - count)]
    if kind in ("opaque", "refused"):
        return Node(kind, parts[0].tolist()[0])
    if kind in ("list", "model"):
        node = Node(kind, parts)
    elif kind == "integer64":
        node = Node(kind, parts[0].data.view(DTYPES[kind]))
    else:
        node = _long_text(*parts) if kind == "text" else parts[0]
    refused = [part for part in (node, *attributes.values()) if part.type == "refused"]
    return refused[0] if refused else node.having(attributes)


def _long_text(blob: Node, missing: Node, codes: Node) -> Node:
    """Strings that each end in NUL, which of them are NA, and the order to take them in, if any."""
    is_end = blob.data == 0
    ends = np.flatnonzero(is_end)
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(blob.data[~is_end])]
    values = pa.Array.from_buffers(pa.large_string(), len(ends), buffers)
    try:
        values.validate(full=True)
    except pa.ArrowInvalid:
        return Node("refused", _NOT_TEXT)
    if len(missing.data):
        absent = np.zeros(len(ends), bool)
        absent[missing.data - 1] = True
        values = pc.if_else(absent, None, values)
    return Node("character", values if codes.type == "null" else values.take(codes.data - 1))
