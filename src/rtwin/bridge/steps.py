"""The pieces of code that R runs for a request, in order, each with its file's own line numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rtwin.bridge.codec.nodes import Node, named_list, text, vector
from rtwin.bridge.request import Request
from rtwin.rcode.documents import Document
from rtwin.sandbox.literals import quoted
from rtwin.sandbox.redirect import Redirector


@dataclass(frozen=True)
class Step:
    name: str
    code: str
    kind: str = "script"  # or "code", which must give a value; "then", which may; "document"
    may_quit: bool = False  # nothing of the user's follows, so it may end with quit(status = 0)
    details: Mapping[str, Node] = field(default_factory=dict)  # what R/document.R needs of a document

    def as_node(self) -> Node:
        return named_list(
            {
                **{name: text([getattr(self, name)]) for name in ("name", "code", "kind")},
                "may_quit": vector("logical", [self.may_quit]),
                **self.details,
            }
        )


def of(request: Request, redirector: Redirector | None) -> list[Step]:
    """The user's own steps, with their paths redirected into the copy, if there is one."""

    def redirected(code: str, name: str, file: Path | None = None) -> str:
        return redirector.redirect(code, name, file=file) if redirector else code

    if request.document:
        assert redirector
        steps = list(_of_document(request, request.document, redirector))
    else:
        code = redirected(request.code, request.name, request.script)
        is_script = bool(request.script or request.command)
        steps = [Step(request.name, code, "script" if is_script else "code", is_script)]
    if request.then is not None:
        steps.append(Step("<then>", redirected(request.then, "<then>"), "then", may_quit=True))
    return steps


def _of_document(request: Request, document: Document, redirector: Redirector) -> Iterator[Step]:
    outline = document.outline
    if outline.has_params:
        lines = ", ".join(map(quoted, ["---", *outline.headers[-1].split("\n"), "---"]))
        declared = f'lapply(knitr::knit_params(c({lines})), `[[`, "value")'
        given = "params" if "params" in request.inputs else "NULL"
        code = f"params <- utils::modifyList({declared}, as.list({given}), TRUE)"
        yield Step("<params>", code)

    def in_copy(*paths: Path | None) -> Node:
        return text([redirector.in_copy(path).as_posix() for path in paths if path])

    # Each file is redirected as a whole, since one path shows where another leads.
    edited: dict[tuple[Path, int], tuple[str, str]] = {}
    for file in {chunk.opening.file for chunk in document.chunks}:
        old = document.r_text(file)
        new = redirector.redirect(old, request.settings.relative(file), file=file)
        pairs = enumerate(zip(old.split("\n"), new.split("\n"), strict=True), start=1)
        edited |= {(file, number): pair for number, pair in pairs if pair[0] != pair[1]}
    names = {file: request.settings.relative(file) for file in document.files}
    sources = [
        named_list(
            {
                "path": in_copy(path),
                "text": text(
                    [one.text.replace(*edited.get((one.file, one.number), ("", ""))) for one in lines]
                ),
                "file": text([names[line.file] for line in lines]),
                "number": vector("integer", [line.number for line in lines]),
            }
        )
        for path, lines in outline.lines.items()
    ]
    assert request.layout
    details = {
        "sources": Node("list", sources),
        "headers": text(outline.headers),
        "project": in_copy(outline.project),
        "root_dir": in_copy(outline.project if outline.starts_in_project else None),
        "start": in_copy(request.layout.start),
        "until": text([] if document.until is None else [document.until]),
        "skip": text(document.skip),
    }
    yield Step(request.name, "", "document", details=details)
