"""What identifies a call, and what its answer depends on. Nothing here may vary with rtwin's version."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from rtwin.bridge import recordings
from rtwin.bridge.codec.nodes import Node
from rtwin.bridge.recordings.document import checksum
from rtwin.bridge.request import Request, digest
from rtwin.sandbox import fingerprints
from rtwin.settings import Settings

INSTALLATION = Path(__file__).parents[2]


def identity(request: Request) -> dict[str, Any]:
    settings = request.settings
    found = {
        "kind": request.kind,
        "script": request.name if request.script else None,
        "code": None if request.script else (request.title or request.code).split("\n"),
        "then": None if request.then is None else request.then.split("\n"),
        "until": request.document and request.document.until,
        "skip": list(request.document.skip) or None if request.document else None,
        "keep": sorted(request.keep) if request.keep is not None and request.script else None,
        "cwd": request.layout and settings.relative(request.layout.cwd),
        "workdir": request.layout.workdir if request.layout and request.layout.workdir != "." else None,
        "arguments": (request.command and list(request.command.arguments)) or None,
        "inputs": None if request.kind == "dataset" else request.input_digests or None,
        "settings": {
            "collation": settings.collation,
            "encoding": settings.encoding.upper(),
            "threads": settings.threads,
            "time-zone": settings.time_zone,
            # One suite may run the same code in two versions of R, or on two sets of data.
            **{name.replace("_", "-"): str(getattr(settings, name)) for name in request.keyed_settings},
            **({"paths": _paths(settings)} if settings.paths else {}),
        },
    }
    return {name: value for name, value in found.items() if value is not None}


def slug(request: Request) -> str:
    """The readable part of a recording's name: the script, the data set, or the first function called."""
    if request.script:
        words = request.script.stem
    else:
        called = re.findall(r"([A-Za-z][\w.]*)\(", request.code)
        words = request.title or next((name for name in called if name not in ("library", "set.seed")), "")
    return "_".join(re.findall(r"[a-z0-9]+", words.lower()))[:40] or "code"


def file_for(request: Request, call: dict[str, Any] | None = None) -> Path:
    """Where the request is recorded, under its own identity or under `call`."""
    key = checksum(call or identity(request))[: recordings.KEY_LENGTH]
    return recordings.folder(request.settings) / f"{slug(request)}-{key}.json"


def existing_file(request: Request, file: Path) -> Path | None:
    """`file` if it exists, or else the one that an earlier release would have written, if that does."""
    if not file.is_file() and request.settings.paths:
        file = file_for(request, without_paths(identity(request)))
    return file if file.is_file() else None


def without_paths(call: dict[str, Any]) -> dict[str, Any]:
    """The identity as earlier releases gave it. They checked the setting paths as a part of the layout."""
    return {**call, "settings": {name: one for name, one in call["settings"].items() if name != "paths"}}


def _paths(settings: Settings) -> dict[str, str]:
    return {written: target.as_posix() for written, target in sorted(settings.paths)}


def script_digest(request: Request) -> str | None:
    """Of the script's text; for a document, with that of each one that it includes."""
    whole = "\0".join(request.document.files.values()) if request.document else request.code
    return hashlib.sha256(whole.encode()).hexdigest() if request.script else None


def layout(request: Request) -> dict[str, Any]:
    """What decides which files the code's paths name."""
    settings = request.settings
    found: dict[str, Any] = {}
    if request.layout:
        found |= {
            "root": settings.relative(request.layout.root),
            "start": settings.relative(request.layout.start),
        }
    if settings.paths:
        found["paths"] = _paths(settings)
    return found


def family_digests(request: Request, classes: Iterable[str]) -> dict[str, str | None]:
    """For each class in a result, the user's own model family, if any. Built-in ones change with upgrades."""

    def of(r_class: str) -> str | None:
        tidier = request.tidiers.get(r_class)
        if tidier is None or tidier.file.is_relative_to(INSTALLATION) or not tidier.file.is_file():
            return None
        return checksum([tidier.family, fingerprints.file_digest(tidier.file)])

    return {r_class: of(r_class) for r_class in classes}


def rounded_digests(request: Request) -> dict[str, str]:
    """Of each input to about seven digits. They tell changed data from a difference in the last bits."""
    return {name: digest(_rounded(request.inputs[name]))[:16] for name in sorted(request.inputs)}


def _rounded(node: Node) -> Node:
    if node.type == "list":
        return Node("list", [_rounded(element) for element in node.data], node.attributes)
    if node.type != "double":
        return node
    fraction, exponent = np.frexp(node.data)
    return Node("double", np.ldexp(fraction.astype(np.float32).astype(float), exponent), node.attributes)
