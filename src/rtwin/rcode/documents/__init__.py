"""R's side of an R Markdown or Quarto document.

knitr decides what runs (bridge/R/document.R). What is read here is for before the run: the packages to
install, the paths to redirect, and the labels that `until` and `skip` may name.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.rcode import cells, lexer
from rtwin.rcode.documents.chunks import Chunk
from rtwin.rcode.documents.outline import Outline
from rtwin.rcode.effects import Effect, effects_of
from rtwin.rcode.text import is_document, text_of
from rtwin.settings import Settings

_REFERENCE = re.compile(r"\s*<<(.+)>>\s*")
_TAGGED = re.compile(r"!(?:r|expr) (.*)")


@dataclass(frozen=True)
class Document:
    outline: Outline
    chunks: tuple[Chunk, ...]  # those that may run
    until: str | None
    skip: tuple[str, ...]

    @property
    def files(self) -> dict[Path, str]:
        return self.outline.files

    @property
    def all_code(self) -> str:
        """The R code of its chunks, their options, its header and its prose."""
        pieces = list(map(self.r_text, self.files))
        pieces += [str(value) for chunk in self.chunks for value in chunk.computed_options]
        return "\n".join([*pieces, *_TAGGED.findall(self.outline.headers[-1])])

    @property
    def notes(self) -> list[Message]:
        return [Message("{}: the Python chunk was not run.", one.place) for one in self.in_language("python")]

    def in_language(self, engine: str) -> list[Chunk]:
        return [chunk for chunk in self.chunks if chunk.engine == engine]

    def r_text(self, file: Path) -> str:
        """The lines of one file that R may run, with every other line left empty."""
        lines = [""] * (self.files[file].count("\n") + 1)
        last = next((one.line for one in self.outline.chunks if one.chunk.label == self.until), len(lines))
        for number, code in self.outline.inline_code("r", file).items():
            lines[number - 1] = code if number <= last else ""
        for line in (line for chunk in self.in_language("r") for line in chunk.lines if line.file == file):
            lines[line.number - 1] = "" if _REFERENCE.fullmatch(line.text) else line.text
        return "\n".join(lines)


def r_text(path: Path, settings: Settings, until: str | None = None, skip: Iterable[str] = ()) -> str:
    """A script's text, a notebook's code cells, or a document's R code on the lines where it stands."""
    if document := read(path, settings, until, skip):
        return document.r_text(path)
    if cells.is_jupyter(path):
        return "".join(cell.code for cell in cells.read(path, "r"))
    return text_of(path, settings)


def read(
    path: Path, settings: Settings, until: str | None = None, skip: Iterable[str] = ()
) -> Document | None:
    """The document up to and including the chunk `until`, without those in `skip`. None for a script."""
    skip = (skip,) if isinstance(skip, str) else tuple(skip)
    if not is_document(path):
        if until is not None or skip:
            template = "until and skip name the chunks of an .Rmd or .qmd file; {} has none."
            raise RtwinError(Message(template, Name(path.name)))
        return None
    outline = Outline(path, settings)
    every = [placed.chunk for placed in outline.chunks]
    if not any(chunk.engine == "r" for chunk in every):
        template = "{} holds no R chunk. One starts with a line such as ```{{r}}."
        raise RtwinError(Message(template, Name(path.name)))
    labels = [chunk.label for chunk in every]
    _require_labels(labels, until, skip, Name(path.name))
    wanted = outline.chunks if until is None else outline.chunks[: labels.index(until) + 1]
    chosen = [one.chunk for one in wanted if not {c.label for c in (one.chunk, *one.parents)} & set(skip)]
    reused = {label for chunk in chosen for label in _labels_reused_by(chunk)}
    may_run = [one for one in chosen if outline.option(one, "eval") is not False or one.label in reused]
    document = Document(outline, tuple(may_run), until, tuple(sorted(set(skip))))
    _require_independent_of_python(document)
    return document


def _require_labels(labels: list[str], until: str | None, skip: tuple[str, ...], name: Message) -> None:
    for label in skip if until is None else (*skip, until):
        if not label or label not in labels:
            known = Words(", ").join(map(Name, filter(None, labels))) or Words("none")
            template = "{} has no chunk labelled {!r}. Its labels are: {}."
            raise RtwinError(Message(template, name, Name(label), known))
    if until and labels.count(until) > 1:
        template = "{} has more than one chunk labelled {!r}. Give each its own label."
        raise RtwinError(Message(template, name, Name(until)))


def _labels_reused_by(chunk: Chunk) -> list[str]:
    references = (_REFERENCE.fullmatch(line.text) for line in chunk.lines)
    return [*chunk.texts_of("ref.label"), *(found[1].strip() for found in references if found)]


def _require_independent_of_python(document: Document) -> None:
    """Python's chunks do not run on R's side, so R must not use their variables or their files."""
    python_ran, written = False, set[str]()
    for chunk in document.chunks:
        if chunk.engine == "python":
            python_ran = True
            written |= _paths(chunk.code, "python", "write")
        elif chunk.engine == "r" and python_ran:
            written -= _paths(chunk.code, "r", "write")
            pairs = pairwise(token.text for token in lexer.code_tokens(chunk.code))
            if written & _paths(chunk.code, "r", "read") or {("py", "$"), ("py", "[")} & set(pairs):
                raise RtwinError(
                    Message(
                        "The R chunk at {} uses what a Python chunk makes, and R's side runs no Python. "
                        "Give it a label, and leave it out with --skip-chunk LABEL, or skip= in r.script.",
                        chunk.place,
                    )
                )


def _paths(code: str, language: lexer.Language, effect: Effect) -> set[str]:
    """The strings with a dot that are given to calls with this effect."""
    calls = (call for call in lexer.calls(code, language) if effect in effects_of(call.name, language))
    return {
        one.value for call in calls for one in call.inside if one.kind == "string" and "." in one.value[1:]
    }
