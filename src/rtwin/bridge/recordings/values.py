"""Nodes as JSON, bit for bit: short vectors as arrays, long ones compressed.

This is format version 1, which every later release must read. docs/recordings.md describes it.
"""

import base64
import json
import math
import zlib
from typing import Any

import numpy as np

from rtwin.bridge.codec.nodes import (
    DTYPES,
    NA_INTEGER,
    NA_INTEGER64,
    NA_MARK,
    NA_REAL,
    NULL,
    Node,
    has_mark,
    text,
    vector,
)

_LONGEST_ARRAY = 200
_MISSING = {"logical": NA_INTEGER, "integer": NA_INTEGER, "integer64": NA_INTEGER64, "raw": None}
_NOT_FINITE = {None: NA_REAL, "NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}


def to_json(node: Node) -> Any:
    if node.type == "null":
        return None
    attributes = dict(node.attributes)
    content: Any
    if node.type in ("opaque", "refused"):
        content = node.data
    elif node.type in ("list", "model"):
        content = [to_json(element) for element in node.data]
        names = node.attribute("names")
        if names and all(names) and len(set(names)) == len(names):
            content = dict(zip(names, content, strict=True))
            del attributes["names"]
    elif len(node.data) > _LONGEST_ARRAY:
        raw = json.dumps(node.tolist()).encode() if node.type == "character" else node.data.tobytes()
        content = base64.b64encode(zlib.compress(raw)).decode()
    else:
        content = _as_array(node)
    described = {name: to_json(attribute) for name, attribute in attributes.items()}
    return {node.type: content, **({"attributes": described} if described else {})}


def _as_array(node: Node) -> list[Any]:
    if node.type == "character":
        return node.tolist()
    if node.type in _MISSING:
        as_json = bool if node.type == "logical" else int
        return [None if value == _MISSING[node.type] else as_json(value) for value in node.tolist()]
    doubles = node.data.view("<f8")
    words = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
    return [
        None if is_na else value if math.isfinite(value) else words[str(value)]
        for value, is_na in zip(doubles.tolist(), has_mark(doubles, NA_MARK), strict=True)
    ]


def from_json(described: Any) -> Node:
    if described is None:
        return NULL
    (type,) = described.keys() - {"attributes"}
    content = described[type]
    attributes = {name: from_json(one) for name, one in described.get("attributes", {}).items()}
    if type in ("opaque", "refused"):
        return Node(type, content)
    if type in ("list", "model"):
        if isinstance(content, dict):
            attributes["names"], content = text(list(content)), content.values()
        return Node(type, [from_json(element) for element in content], attributes)
    return _vector(type, content).having(attributes)


def _vector(type: str, content: Any) -> Node:
    if isinstance(content, str):
        raw = zlib.decompress(base64.b64decode(content))
        if type == "character":
            return text(json.loads(raw))
        return Node(type, np.frombuffer(raw, DTYPES[type]).copy())
    if type == "character":
        return text(content)
    if type in _MISSING:
        return vector(type, [_MISSING[type] if value is None else value for value in content])
    return Node(
        type, np.array([_NOT_FINITE.get(value, value) for value in content], "<f8").view(DTYPES[type])
    )
