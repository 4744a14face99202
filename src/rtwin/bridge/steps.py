"""The pieces of code that R runs for a request, in order, each with its file's own line numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from rtwin.bridge.codec.nodes import Node, named_list, text, vector
from rtwin.bridge.request import Request
from rtwin.rcode.documents import Document
from rtwin.rcode.documents.chunks import Chunk
from rtwin.sandbox.redirect import Router

_OPTIONS_THAT_COUNT = ("eval", "error", "file", "code", "opts.label")


@dataclass(frozen=True)
class Step:
    name: str
    code: str
    kind: str = "script"  # or "code", which must give a value; "then", which may; "chunk"; "inline"
    line: int = 1  # where a chunk opens
    options: Mapping[str, str] = field(default_factory=dict)  # a chunk's, as R code
    may_quit: bool = False  # nothing of the user's file follows, so quit(status = 0) at its end is no fault

    def as_node(self) -> Node:
        return named_list(
            {
                **{name: text([getattr(self, name)]) for name in ("name", "code", "kind")},
                "line": vector("integer", [self.line]),
                "options": named_list({name: text([code]) for name, code in self.options.items()}),
                "may_quit": vector("logical", [self.may_quit]),
            }
        )


def of(request: Request, router: Router | None) -> list[Step]:
    """The user's own steps, with their paths led into the copy, if there is one."""
    if router:  # As a whole, since one path shows where another leads.
        request = replace(request, code=router.lead(request.code, request.name, file=request.script))
    if request.document:
        steps = list(_of_document(request, request.document))
    else:
        steps = [Step(request.name, request.code, "script" if request.script else "code")]
    if request.script and steps:
        steps[-1] = replace(steps[-1], may_quit=True)
    if request.then is not None:
        steps.append(Step("<then>", request.then, "then", may_quit=True))
    return [
        replace(step, code=router.lead(step.code, step.name))
        if router and (step.name != request.name or step.kind == "inline")
        else step
        for step in steps
    ]


def _of_document(request: Request, document: Document) -> Iterator[Step]:
    if document.params:
        given = "params" if "params" in request.inputs else "NULL"
        yield Step("<params>", f"params <- utils::modifyList({document.params}, as.list({given}), TRUE)")
    own_lines = request.code.split("\n")
    for chunk in document.chunks:
        options = {**document.defaults, **chunk.options}
        yield Step(
            request.settings.relative(chunk.opening.file),
            _numbered(chunk, own_lines if chunk.opening.file == request.script else None),
            "inline" if chunk.is_inline else "chunk",
            chunk.opening.number,
            {name: options[name] for name in _OPTIONS_THAT_COUNT if name in options and not chunk.is_inline},
        )


def _numbered(chunk: Chunk, own_lines: list[str] | None) -> str:
    """The chunk's code, so laid out that R counts its lines as the document does."""
    lines = [""] * (chunk.lines[0].number - 1) if chunk.lines else []
    expected = len(lines) + 1
    for line in chunk.lines:
        if line.number != expected:
            lines.append(f"#line {line.number}")
        # The request's code comes first, so that a rerun may edit it.
        is_own = own_lines and line.file == chunk.opening.file and not chunk.is_inline
        lines.append(own_lines[line.number - 1] if own_lines and is_own else line.text)
        expected = line.number + 1
    return "\n".join(lines)
