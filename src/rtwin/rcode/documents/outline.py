"""What can be read from an R Markdown or Quarto document before it runs, for either language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.rcode.documents import header
from rtwin.rcode.documents.chunks import Chunk, DocumentLine, numbered, split
from rtwin.rcode.text import text_of
from rtwin.settings import Settings

_INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
_INLINE = {
    "r": re.compile(r"(?<!`)`(?:r[ #]|\{r\} )([^`]+)`"),
    "python": re.compile(r"(?<!`)`\{python\} ([^`]+)`"),
}
_QUARTO_INLINE = re.compile(r"(?<!`)`\{r\} ")


@dataclass(frozen=True)
class PlacedChunk:
    """A chunk, and how the document comes to it."""

    chunk: Chunk
    line: int  # of the main file: its own opening, or the line that brings its file in
    parents: tuple[Chunk, ...]  # the chunks whose option `child` leads to it


class Outline:
    """A child whose name is computed is not here. knitr finds it as the document runs."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self._settings = path, settings
        # All the text that it is made of. A recording holds a digest of these, in order.
        self.files: dict[Path, str] = {}
        self.prose: list[DocumentLine] = []  # the lines that are in no chunk and no header
        self.lines: dict[
            Path, list[DocumentLine]
        ] = {}  # of the document and each child, as knitr should get them
        shared = header.quarto_files(path)
        self.project = shared[-1].parent if shared else None
        self.chunks = list(self._chunks_of(path))
        texts = {path: header.of(self.files[path]), **{file: text_of(file, settings) for file in shared}}
        self.headers = list(reversed(texts.values()))  # the nearest last
        values = {file: header.load(text, Name(file.name)) for file, text in texts.items()}
        self.has_params = bool(values[path].get("params"))
        self.defaults = header.merged(map(header.chunk_defaults, reversed(values.values())))
        project = header.section(values[shared[-1]], "project") if shared else {}
        self.starts_in_project = project.get("execute-dir") == "project"
        self.files |= {file: texts[file] for file in shared if header.chunk_defaults(values[file])}
        if self.starts_in_project:
            self.files[shared[-1]] = texts[shared[-1]]

    def option(self, chunk: Chunk, name: str) -> Any:
        return chunk.options.get(name, self.defaults.get(name))

    def inline_code(self, language: str, file: Path) -> dict[int, str]:
        """The code in a file's prose, by line. Several pieces on one line are joined by semicolons."""
        pattern = _INLINE[language]
        found = ((line.number, pattern.findall(line.text)) for line in self.prose if line.file == file)
        return {number: "; ".join(map(str.strip, pieces)) for number, pieces in found if pieces}

    def _chunks_of(self, path: Path, parents: tuple[Chunk, ...] = (), line: int = 0) -> Iterator[PlacedChunk]:
        self.lines[path] = []
        yield from self._read(path, self.lines[path], (), parents, line)

    def _read(
        self,
        path: Path,
        into: list[DocumentLine],
        including: tuple[Path, ...],
        parents: tuple[Chunk, ...],
        line: int,
    ) -> Iterator[PlacedChunk]:
        """Add a file's lines to `into`, after the two steps that Quarto takes before it calls knitr."""
        if path in including or any(parent.opening.file == path for parent in parents):
            raise RtwinError(Message("{} includes itself.", Name(path.name)))
        self.files[path] = text_of(path, self._settings)
        lines = numbered(self.files[path], path)
        header_length = header.length(self.files[path])
        for piece in split(lines):
            if isinstance(piece, Chunk):
                into += lines[piece.opening.number - 1 : piece.end]
                for child in self._children(piece):
                    yield from self._chunks_of(child, (*parents, piece), line or piece.opening.number)
                yield PlacedChunk(piece, line or piece.opening.number, parents)
            elif found := _INCLUDE.fullmatch(piece.text):
                file = self._included(found[1])
                yield from self._read(file, into, (*including, path), parents, line or piece.number)
            elif piece.number <= header_length:  # Code in a title or date is not a result, and is not run.
                into.append(replace(piece, text=re.sub("`r[ #]", "` ", piece.text)))
            else:
                self.prose.append(piece)
                into.append(replace(piece, text=_QUARTO_INLINE.sub("`r ", piece.text)))

    def _included(self, name: str) -> Path:
        """Quarto resolves even a nested include from the main file, and `/name` from the project."""
        folder = self.project if self.project and name.startswith("/") else self.path.parent
        return self._settings.locate(folder / name.lstrip("/"))

    def _children(self, chunk: Chunk) -> list[Path]:
        """One that is absent may be made by the document, or never be asked for."""
        names = [] if chunk.options.get("eval") is False else chunk.texts_of("child")
        files = (self._settings.locate(chunk.opening.file.parent / name) for name in names)
        return [file for file in files if file.is_file()]


def project_to_start_in(path: Path, settings: Settings) -> Path | None:
    """The folder of a document's Quarto project, if it sets `execute-dir: project`."""
    outline = Outline(path, settings) if header.quarto_files(path) else None
    return outline.project if outline and outline.starts_in_project else None
