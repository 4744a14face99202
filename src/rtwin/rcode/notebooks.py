"""The port's code as one module: a script, a notebook's code cells, or a document's Python chunks.

A notebook's lines are counted through its code cells. A document's code stays on its own lines.
"""

import ast
import contextlib
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.rcode import cells, lexer, magics
from rtwin.rcode.documents.chunks import Chunk
from rtwin.rcode.documents.outline import Outline
from rtwin.rcode.text import is_document

# Options by which a chunk's code comes from elsewhere.
_NOT_FOLLOWED = ("file", "code", "ref.label", "opts.label")
_RUNS_PROGRAMS = ("bash", "sh", "zsh", "exec")


class _Piece(NamedTuple):
    line: int  # where its code starts
    code: str  # ends with a line end
    shows_every_value: bool = False  # as knitr does; Jupyter shows only the last


def is_notebook(script: Path) -> bool:
    """Whether Python cannot run the file as it is."""
    return cells.is_jupyter(script) or is_document(script)


def code_of(script: Path) -> str:
    if is_notebook(script):
        code = ""
        for piece in _pieces(script):
            code += "\n" * (piece.line - 1 - code.count("\n")) + piece.code
        return code
    try:
        with tokenize.open(script) as file:
            return file.read()
    except (SyntaxError, UnicodeDecodeError) as error:
        template = "Python cannot read {}: {}. Save it as UTF-8."
        raise RtwinError(Message(template, Name(script.name), error)) from None


def displayed_lines(script: Path) -> frozenset[int]:
    """The first line of each expression whose value a notebook or document shows without print()."""
    found: set[int] = set()
    for piece in _pieces(script) if is_notebook(script) else ():
        with contextlib.suppress(SyntaxError):  # The port will report it.
            statements = ast.parse(piece.code).body
            if not piece.shows_every_value:
                is_silenced = statements and lexer.code_tokens(piece.code, "python")[-1].text == ";"
                statements = [] if is_silenced else statements[-1:]
            found.update(piece.line + one.lineno - 1 for one in statements if isinstance(one, ast.Expr))
    return frozenset(found)


def cell_at(script: Path, line: int) -> int | None:
    """The number of the cell that holds this line of a notebook's code. None for any other file."""
    for cell in _cells(script):
        line -= cell.code.count("\n")
        if line <= 0:
            return cell.number
    return None


def _cells(script: Path) -> list[cells.CodeCell]:
    return cells.read(script, None) if cells.is_jupyter(script) else []


def _pieces(script: Path) -> Iterator[_Piece]:
    if is_document(script):
        yield from _chunks(Outline(script, settings.current()))
        return
    line = 1
    for cell in cells.read(script, "python"):
        place = Message("Cell {} of {}", Count(cell.number), Name(script.name))
        yield _Piece(line, magics.as_python(cell.code, place))
        line += cell.code.count("\n")


def _chunks(outline: Outline) -> Iterator[_Piece]:
    engines = {placed.chunk.engine for placed in outline.chunks}
    if "python" not in engines:
        template = "{} holds no Python chunk. R's side comes first, then Python's."
        raise RtwinError(Message(template, Name(outline.path.name)))
    from_other_files: dict[int, list[str]] = {}
    inline = outline.inline_code("python", outline.path)
    pieces = [_Piece(number, code + "\n", shows_every_value=True) for number, code in inline.items()]
    for placed in outline.chunks:
        chunk = placed.chunk
        if _affects_python(chunk) and not all(_runs(one, outline) for one in (*placed.parents, chunk)):
            continue
        _require_followed(chunk, outline)
        if chunk.engine != "python" or not chunk.lines:
            continue
        code = magics.as_python(chunk.code + "\n", Message("The chunk at {}", chunk.place))
        if chunk.opening.file == outline.path:
            pieces.append(_Piece(chunk.lines[0].number, code, "r" in engines))
        else:  # It must fit on the one line that includes its file.
            source = "\n" * (chunk.lines[0].number - 1) + code
            run = f"exec(compile({source!r}, {chunk.opening.file.name!r}, 'exec'))"
            from_other_files.setdefault(placed.line, []).append(run)
    yield from sorted(
        [*pieces, *(_Piece(at, "; ".join(runs) + "\n") for at, runs in from_other_files.items())]
    )


def _affects_python(chunk: Chunk) -> bool:
    return chunk.engine == "python" or chunk.engine in _RUNS_PROGRAMS or "child" in chunk.options


def _runs(chunk: Chunk, outline: Outline) -> bool:
    value = outline.option(chunk, "eval")
    if value is not None and not isinstance(value, bool):
        raise _not_followed(chunk, Words("an option eval that is not plainly true or false"))
    return value is not False


def _require_followed(chunk: Chunk, outline: Outline) -> None:
    """Python's side has no R, so it cannot follow what only knitr works out."""
    if chunk.engine in _RUNS_PROGRAMS:
        raise _not_followed(chunk, Message("the engine {}", Name(chunk.engine)))
    if "child" in chunk.options and not chunk.texts_of("child"):
        raise _not_followed(chunk, Words("a child whose name is computed"))
    if chunk.engine == "python" and (options := [name for name in _NOT_FOLLOWED if name in chunk.options]):
        raise _not_followed(chunk, Message("the option {}", Words(options[0])))
    if chunk.engine == "r" and outline.option(chunk, "eval") is not False:
        for call in lexer.calls(chunk.code):
            turns_off = any(
                one.name == "eval" and one.tokens[0].text not in ("TRUE", "T") for one in call.arguments
            )
            if call.name == "knit_exit" or (call.name == "set" and turns_off):
                raise _not_followed(chunk, Words("R code that decides which chunks run"))


def _not_followed(chunk: Chunk, what: Message) -> RtwinError:
    return RtwinError(
        Message(
            "The chunk at {} uses {}, which rtwin cannot follow in a port. "
            "Write it out in a Python chunk, or turn the chunk off with `#| eval: false`.",
            chunk.place,
            what,
        )
    )
