"""The R code of a script, or of an R Markdown or Quarto document, with the file's own line numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.rcode import lexer
from rtwin.rcode.documents import header
from rtwin.rcode.documents.chunks import Chunk, Line, split
from rtwin.settings import Settings

SUFFIXES = (".rmd", ".qmd", ".rmarkdown")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as "surrogateescape" decodes it


@dataclass(frozen=True)
class Document:
    """What to run of a document. Options and parameters are R code."""

    chunks: tuple[Chunk, ...]
    files: Mapping[Path, str]  # the text of the document, and of each one that it includes
    params: str | None = None
    defaults: Mapping[str, str] = field(default_factory=dict)  # chunk options that the header sets
    until: str | None = None
    skip: tuple[str, ...] = ()
    other_engines: tuple[Chunk, ...] = ()

    def r_text(self, file: Path) -> str:
        """The lines of one file that R may run, with every other line left empty."""
        lines = [""] * (self.files[file].count("\n") + 1)
        for line in (line for chunk in self.chunks if not chunk.is_inline for line in chunk.lines):
            if line.file == file:
                lines[line.number - 1] = line.text
        return "\n".join(lines)


def is_document(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def r_text(path: Path, settings: Settings, until: str | None = None, skip: Iterable[str] = ()) -> str:
    """A script's text; or a document's R code, on the lines where it stands."""
    document = read(path, settings, until, skip)
    return document.r_text(path) if document else text_of(path, settings)


def text_of(path: Path, settings: Settings) -> str:
    """A script's comments may be in any encoding, as under Rscript."""
    try:
        text = path.read_text(settings.encoding, "surrogateescape").removeprefix("\ufeff")
    except OSError as error:
        raise RtwinError(
            f"Cannot read the R script {path}: {error.strerror}. A relative path starts at {settings.root}."
        ) from None
    except UnicodeDecodeError as error:  # Not even as stray bytes, as in UTF-16 that is cut short.
        raise _not_in_encoding(path, error.object[: error.start].count(b"\n") + 1, settings) from None
    if _STRAY_BYTE.search(text):
        meant = text if is_document(path) else lexer.without_comments(text)
        if stray := _STRAY_BYTE.search(meant):
            raise _not_in_encoding(path, meant.count("\n", 0, stray.start()) + 1, settings)
    return checked_code(_STRAY_BYTE.sub("?", text), str(path))


def _not_in_encoding(path: Path, line: int, settings: Settings) -> RtwinError:
    return RtwinError(
        f"Line {line} of {path} is not {settings.encoding}. Save it as UTF-8, "
        'or name its encoding, as in r.options(encoding="CP1252").'
    )


def checked_code(code: object, what: str) -> str:
    """The code with plain line ends. Raises if it cannot be R code."""
    if not isinstance(code, str):
        raise RtwinError(
            f"{what} must be R code in a str, not a {type(code).__name__}. For a file, use r.script."
        )
    if "\0" in code:
        raise RtwinError(f"{what} holds a NUL character, so it is not R code. Is it saved as UTF-16?")
    return code.replace("\r\n", "\n").replace("\r", "\n")


def read(
    path: Path, settings: Settings, until: str | None = None, skip: Iterable[str] = ()
) -> Document | None:
    """The document's R chunks up to and including `until`, less those in `skip`. None for a plain script."""
    skip = (skip,) if isinstance(skip, str) else tuple(skip)
    if not is_document(path):
        if until is not None or skip:
            raise RtwinError(f"until and skip name the chunks of an .Rmd or .qmd file; {path.name} has none.")
        return None
    files: dict[Path, str] = {}
    every = list(_with_children(path, (), files, settings))
    if not any(chunk.engine == "r" for chunk in every):
        raise RtwinError(f"{path.name} holds no R chunk. One starts with a line such as ```{{r}}.")
    params, defaults = header.read(files[path], path.name)
    for file in _quarto_settings(path):
        if shared := header.defaults_of(text := text_of(file, settings), file.name):
            files[file], defaults = text, shared | defaults
    chosen = _chosen(every, until, skip, path.name)
    in_r = [chunk for chunk in chosen if chunk.engine == "r" and not chunk.is_off(defaults)]
    return Document(
        tuple(replace(chunk, lines=tuple(_code_of(chunk, every, ()))) for chunk in in_r),
        files,
        params,
        defaults,
        until,
        tuple(sorted(set(skip))),
        tuple(chunk for chunk in chosen if chunk.is_foreign_code and not chunk.is_off(defaults)),
    )


def _quarto_settings(path: Path) -> list[Path]:
    """The files whose options hold for a document of a Quarto project, the nearest first."""
    found: list[Path] = []
    for folder in path.parents if path.suffix.lower() == ".qmd" else ():
        found += sorted(folder.glob("_metadata.y*ml"))
        if project := sorted(folder.glob("_quarto.y*ml")):
            return found + project
    return []


def _with_children(
    path: Path, parents: tuple[Path, ...], files: dict[Path, str], settings: Settings
) -> Iterator[Chunk]:
    """A file's chunks, with those of each document that it includes ahead of the chunk that does so."""
    if path in parents:
        raise RtwinError(f"{path.name} includes itself.")
    files[path] = text_of(path, settings)
    for chunk in split(files[path], path):
        for name in () if chunk.is_off({}) else chunk.texts_of("child"):
            for inner in _with_children(
                settings.locate(path.parent / name), (*parents, path), files, settings
            ):
                yield replace(inner, within=(*inner.within, chunk))
        yield replace(chunk, lines=()) if "child" in chunk.options else chunk


def _chosen(chunks: list[Chunk], until: str | None, skip: tuple[str, ...], name: str) -> list[Chunk]:
    labels = [chunk.label for chunk in chunks]
    for label in (*skip, *([] if until is None else [until])):
        if not label or label not in labels:
            known = ", ".join(filter(None, labels)) or "none"
            raise RtwinError(f"{name} has no chunk labelled {label!r}. Its labels are: {known}.")
    if labels.count(until or "") > 1 and until:
        raise RtwinError(f"{name} has more than one chunk labelled {until!r}. Give each its own label.")
    wanted = chunks if until is None else chunks[: labels.index(until) + 1]
    return [chunk for chunk in wanted if not any(one.label in skip for one in (chunk, *chunk.within))]


def _code_of(chunk: Chunk, every: list[Chunk], reached_from: tuple[Chunk, ...]) -> Iterator[Line]:
    """A chunk's lines, with those that it takes from others by `ref.label`, `<<label>>` or a shared label."""
    if chunk in reached_from:
        raise RtwinError(f"The chunk at {chunk.place} refers to itself.")

    def borrowed(labels: list[str], at: Line) -> Iterator[Line]:
        others = [next((one for one in every if one.label == name and one.has_code), None) for name in labels]
        for other in filter(None, others):
            yield from _code_of(other, every, (*reached_from, chunk))
        # R/document.R asks knitr for these, since read_chunk() takes labelled code from a script.
        if lacking := [f"<<{name}>>" for name, other in zip(labels, others, strict=True) if not other]:
            yield replace(at, text="#" + "".join(lacking))

    if not chunk.has_code:
        labels = chunk.texts_of("ref.label") or list(filter(None, [chunk.label]))
        yield from borrowed(labels, chunk.opening)
    for line in chunk.lines:
        yield from borrowed([line.reference], line) if line.reference else [line]
