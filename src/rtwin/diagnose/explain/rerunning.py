"""Ask R for the changes that can be made to a call, and for its result under each. Nothing is recorded."""

import json
import math
import posixpath
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from rtwin.bridge import live
from rtwin.bridge.codec.nodes import NULL, Node, named_list, text, vector
from rtwin.bridge.request import Outcome, Request
from rtwin.calls import api
from rtwin.diagnose.explain import lookalikes
from rtwin.diagnose.explain.lookalikes import Lookalike
from rtwin.errors import RTimeout
from rtwin.message import Count, Message, Name, Words
from rtwin.rcode import effects, lexer

BATCH_SECONDS = 0.7  # R tries changes for this long, or for three plain runs, before Python looks at them
MOST_RESULTS = 60  # in one batch
MOST_BYTES = 200e6
SLOWER = 10  # a change that takes this many times as long as the plain run, and over a second, is dropped
PATIENCE = 4  # times what a batch should take, before R is stopped
# The kinds of change that the table or a package suggests, and not the user's code.
SUGGESTED = ("lookalike", "within", "option", "solver", "argument")

_R_FOLDER = Path(__file__).with_name("R")
_PARTS = "syntax program seal running edits sites arguments changes rewrites lookalikes imitating answer"
_R_FILES = tuple(_R_FOLDER / f"{part}.R" for part in _PARTS.split())  # in the order of loading
_ENTRY = _R_FOLDER / "entry.R"
_STOPS = {
    "connects": "opens a connection or runs a command, which a rerun must not repeat. "
    "Save what it fetches to a file, and read that",
    "fails": "fails when it is run again",
    "absent": "is not in a top-level statement of the script",
}


class NotRerun(Exception):
    """Why the code cannot be run again."""


class RFailed(NotRerun):
    """It might run with the statements that seemed not to matter."""


@dataclass(frozen=True)
class Target:
    """The value to explain: an R expression or a variable's name, or with None the code's own value."""

    request: Request
    value: str | None
    is_name: bool = False
    after: tuple[Path, int] | None = None  # the last statement to run


@dataclass(frozen=True)
class CodeChange:
    number: int  # in R's list, from 1
    kind: str  # one of ranking.KINDS
    text: Message
    file: str  # empty, if it is made in several places
    line: int
    statement: range  # its lines
    site: str  # shared by the changes of one call
    names: frozenset[str]  # that the statement contains
    lookalike: Lookalike | None


Variant = tuple[CodeChange, ...]


class Rerunner:
    def __init__(self, target: Target, deadline: float, wide: bool) -> None:
        """Runs the code once, unchanged. With `wide`, statements that seem not to matter run too."""
        self._request, self._deadline = target.request, deadline
        described = _described(target)
        if target.request.document:
            described |= self._ask("read", described).value.members()
        began = time.monotonic()
        outcome = self._ask("plan", {**described, "wide": vector("logical", [wide])})
        self._planning_seconds = time.monotonic() - began
        if outcome.unseeded:
            raise NotRerun(Message("It draws random numbers with no seed set. Call set.seed()."))
        plan = outcome.value.members()
        self._program = plan.pop("program")
        self._seconds = plan.pop("seconds").tolist()[0]
        self.draws = bool(plan.pop("draws").tolist()[0])
        self.plain = outcome.variables[".rtwin_0"]
        rows = zip(*(column.tolist() for column in plan.values()), strict=True)
        self.changes = [_change(at, dict(zip(plan, row, strict=True))) for at, row in enumerate(rows, 1)]

    def results(self, variants: Sequence[Variant]) -> list[Node | None]:
        """The results of as many of the first variants as one batch holds; None for an error.

        Variants that give the same result share one node, and those that change nothing share `plain`.
        """
        with tempfile.TemporaryDirectory(prefix="rtwin-explain-") as folder:
            marker = Path(folder).resolve() / "variant"
            try:
                outcome = self._try("try", variants, marker)
            except (RFailed, RTimeout):  # a change crashed R, or set compiled code running for good
                if not marker.exists() or time.monotonic() >= self._deadline:
                    raise
                at = int(marker.read_text() or 0)
                before = self.results(variants[:at]) if at else []
                return [*before, None] if len(before) == at else before
        nodes = {".rtwin_0": self.plain, **outcome.variables}
        return [nodes.get(f".rtwin_{at}") for at in outcome.value.members()["results"].tolist()]

    def confirmed(self, variant: Variant) -> Node | None:
        """The variant's result in an R that has run nothing else."""
        try:
            return self._try("confirm", [variant]).variables[".rtwin_1"]
        except NotRerun:
            return None

    def is_late(self) -> bool:
        """Whether half of the budget is spent."""
        return self._deadline - time.monotonic() < self._request.settings.explain_seconds / 2

    def as_python(self, node: Node) -> Any:
        return api.to_python(self._request.settings, node, "result")

    def _try(self, task: str, variants: Sequence[Variant], marker: Path | None = None) -> Outcome:
        limits = {
            "seconds": min(max(BATCH_SECONDS, 3 * self._seconds), (self._deadline - time.monotonic()) / 4),
            "limit": max(1, SLOWER * self._seconds),
            "most_results": MOST_RESULTS,
            "most_bytes": MOST_BYTES,
        }
        parts = {name: vector("double", [limit]) for name, limit in limits.items()}
        parts |= {"program": self._program, "variants": Node("list", list(map(_as_node, variants)))}
        if marker is None:
            return self._ask(task, parts)
        patience = PATIENCE * (limits["seconds"] + limits["limit"]) + 2 * self._planning_seconds
        return self._ask(task, {**parts, "marker": text([marker.as_posix()])}, (marker.parent,), patience)

    def _ask(
        self, task: str, parts: Mapping[str, Node], writable: tuple[Path, ...] = (), seconds: float = math.inf
    ) -> Outcome:
        request = self._request
        seconds = min(seconds, self._deadline - time.monotonic(), request.settings.timeout)
        if seconds <= 0:
            raise RTimeout(Message("The time for reruns is used up."))
        job = named_list({"task": text([task]), "code": text([r_code()]), "lookalikes": _table(), **parts})
        outcome = live.run(
            replace(
                request,
                settings=replace(request.settings, writable=writable, timeout=seconds),
                instead=_ENTRY.read_text("utf-8"),
                inputs={**request.inputs, ".rtwin_job": job},
                keep=tuple(f".rtwin_{number}" for number in range(MOST_RESULTS + 1)),
            )
        )
        if outcome.failure:
            raise RFailed(Message("The code failed when it was run again."))
        if "stopped" in (reply := outcome.value.members()):
            why, file, line = (reply[name].tolist()[0] for name in ("stopped", "file", "line"))
            error = RFailed if why == "fails" else NotRerun
            raise error(
                Message("{}:{} {}.", Name(posixpath.normpath(file)), Count(int(line)), Words(_STOPS[why]))
            )
        return outcome


def _as_node(variant: Variant) -> Node:
    return vector("integer", [change.number for change in variant])


def _described(target: Target) -> dict[str, Node]:
    request, (file, line) = target.request, target.after or (None, None)
    return {
        "start": text([request.shown(request.layout.start) if request.layout else "."]),
        "value": NULL if target.value is None else text([target.value]),
        "is_name": vector("logical", [target.is_name]),
        "file": NULL if file is None else text([file.as_posix()]),
        "line": NULL if line is None else vector("integer", [line]),
    }


@cache
def r_code() -> str:
    """The R code for reruns. As files, it would be tracked like the user's inputs in each run."""
    return "\n".join([_effects(), *(file.read_text("utf-8") for file in _R_FILES)])


def _effects() -> str:
    """R code for what rtwin's table says of calls that write or connect."""
    known = effects.r_functions(*effects.CONNECTING).items()
    connecting = ", ".join(f"{package} = c({json.dumps(names)[1:-1]})" for package, names in known)
    writes, connects = json.dumps(effects.pattern("write")), json.dumps(effects.pattern(*effects.CONNECTING))
    return f"effects <- list(writes = {writes}, connects = {connects}, connecting = list({connecting}))"


@cache
def _table() -> Node:
    """The lookalikes by column, which is far quicker to send than by row."""
    rows = lookalikes.table()
    return named_list(
        {
            "functions": text([" ".join(row.functions) for row in rows]),
            "only_in": text([row.package if row.shared_name else None for row in rows]),
            "within": vector("logical", [row.within for row in rows]),
            **{name: text([getattr(row, name) for row in rows]) for name in ("set", "like", "doing")},
        }
    )


def _change(number: int, row: Mapping[str, Any]) -> CodeChange:
    return CodeChange(
        number,
        row["kind"],
        _with_users_code(row["text"]),
        row["file"] and posixpath.normpath(row["file"]),
        int(row["line"]),
        range(int(row["first_line"]), int(row["last_line"]) + 1),
        row["site"],
        frozenset(row["names"].split()),
        None if math.isnan(row["lookalike"]) else lookalikes.table()[int(row["lookalike"]) - 1],
    )


def _with_users_code(text: str) -> Message:
    """R marks each piece of the user's code in a change's text with the character 1 on either side."""
    return Message().join(
        _typed(piece) if at % 2 else Words(piece) for at, piece in enumerate(text.split("\1"))
    )


def _typed(code: str) -> Message:
    """A number or a string in the code may be data."""
    parts: list[str] = []
    position = 0
    for token in lexer.tokens(code):
        if token.kind in ("name", "number", "string"):
            parts += [
                Words(code[position : token.start]),
                Name(token.text) if token.kind == "name" else token.text,
            ]
            position = token.end
    return Message().join([*parts, Words(code[position:])])
