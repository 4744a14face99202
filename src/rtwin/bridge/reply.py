"""Read what R/run.R left in a call's folder."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from rtwin.bridge.codec import wire
from rtwin.bridge.codec.nodes import NULL, Node
from rtwin.bridge.job import MAX_FIGURES
from rtwin.bridge.request import Failure, Outcome, replaced
from rtwin.message import Count, Message, Name, Words

PathUses = list[tuple[str, Path]]  # each use, as R/files.R names it, and its path

_VARIABLE = "variable-"


@dataclass(frozen=True)
class Observations:
    """What R/files.R saw."""

    paths: PathUses
    found_elsewhere: list[
        tuple[str, str, Path]
    ]  # where, a path that does not exist, and the one used instead
    was_redirected: bool  # a computed path into the real project was redirected into the copy
    variables: dict[str, str | None]  # of the environment, as the script first found them
    readers: list[tuple[str, str]]  # who read a variable, as R/dependencies.R names them, and its name
    effects: set[str]  # of the functions that were called, as rcode/effects.py names them


def read(folder: Path, top: Path, engine: dict[str, str]) -> tuple[Outcome, Observations]:
    with (folder / "reply").open("rb") as stream:
        reply = wire.read(stream).members()
    about = reply["about"].members()
    counts = zip(about["warnings"].attribute("names"), about["warnings"].tolist(), strict=True)
    warnings = [message if count == 1 else f"{message} ({count:,} times)" for message, count in counts]
    if more := about["more_warnings"].tolist()[0]:
        warnings.append(Message("R gave {}.", Count(more, "more warning")))
    pages = sorted(folder.glob("figure-*.png"))
    if len(pages) > MAX_FIGURES:
        warnings.append(
            Message(
                "R drew more than {} pages. Only the first {} are kept.",
                Count(MAX_FIGURES),
                Count(MAX_FIGURES),
            )
        )

    versions = _named(about["versions"])
    outcome = Outcome(
        value=reply.get("value", NULL),
        variables=reply["variables"].members() if "variables" in reply else {},
        failure=None if about["failure"].type == "null" else _failure(about["failure"], top),
        warnings=_portable(warnings, top),
        figures=tuple(_compact(page) for page in pages[:MAX_FIGURES] if page.stat().st_size),
        versions={"R": versions.pop("R"), **engine, **versions},
        generator=", ".join(about["generator"].tolist()),
        unseeded=bool(about["unseeded"].tolist()[0]),
        notes=tuple(
            Message("{}: the inline code failed, and was skipped.", place_of(place))
            for place in about["passed_over"].tolist()
        ),
        classes=tuple(sorted(about.get("classes", NULL).tolist())),
    )
    return outcome, _observations(about["observations"].members(), folder / "seen-by-forks")


def place_of(place: str) -> Message:
    """A place as R gives it: "FILE:LINE", or a name alone. Names such as <code> are rtwin's."""
    file, colon, line = place.rpartition(":")
    if colon and line.isdecimal():
        return Message("{}:{}", place_of(file), Count(int(line)))
    return Words(place) if re.fullmatch(r"<[a-z]+>", place) else Name(place)


def _named(node: Node) -> dict[str, str]:
    return dict(zip(node.attribute("names"), node.tolist(), strict=True))


def _portable(texts: Iterable[str], top: Path) -> tuple[str, ...]:
    """Without the scratch copy's path, which is another each time."""
    return tuple(replaced(one, {f"{top.as_posix()}/": "", top.as_posix(): "."}) for one in texts)


def _failure(node: Node, top: Path) -> Failure:
    parts = {name: _portable(part.tolist(), top) for name, part in node.members().items()}
    (kind,), (message,) = parts["kind"], parts["message"]
    call, package = (next(iter(parts.get(name, ())), None) for name in ("call", "package"))
    return Failure(kind, message, parts.get("places", ()), call, package, parts.get("classes", ()))


def _observations(parts: dict[str, Node], by_forks: Path) -> Observations:
    lines = by_forks.read_text("utf-8", "replace").splitlines() if by_forks.exists() else []
    uses = [line.split(" ", 1) for line in (*parts["seen"].tolist(), *lines)]
    seen = [(use, Path(path)) for use, path in uses if not use.startswith((_VARIABLE, "effect"))]
    readers = [(use.removeprefix(_VARIABLE), name) for use, name in uses if use.startswith(_VARIABLE)]
    effects = {effect for use, effect in uses if use == "effect"}
    # A fork of the script's leaves only the name.
    variables = {name: os.environ.get(name) for _, name in readers} | _named(parts["variables"])
    asked = (one.split("\n") for one in parts["asked"].tolist())
    found = map(Path, parts["found"].tolist())
    elsewhere = [(place, path, taken) for (place, path), taken in zip(asked, found, strict=True)]
    return Observations(
        seen, elsewhere, bool(parts["was_redirected"].tolist()[0]), variables, readers, effects
    )


def _compact(page: Path) -> bytes:
    """The PNG with a palette, at about a third of the size, if Pillow is there to make one."""
    if not find_spec("PIL"):
        return page.read_bytes()
    from PIL import Image

    compact = io.BytesIO()
    with Image.open(page) as image:
        if image.mode == "P":
            return page.read_bytes()
        image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(compact, "PNG")
    return compact.getvalue()
