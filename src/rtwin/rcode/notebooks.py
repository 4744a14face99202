"""The port's code: a script's text, or the code cells of a Jupyter notebook, one after another."""

import ast
import json
import re
import tokenize
from pathlib import Path

from rtwin.errors import RtwinError

# These set up the notebook or show something, and so change no result.
_PASSED_OVER = re.compile(
    r"%(matplotlib|load_ext|reload_ext|autoreload|config|pylab|precision|pip|conda|whos?|pwd|ls)\b"
    r"|%%(time|capture)\b|!(pip3?|conda|uv|ls|dir|pwd|head|tail|cat|wc|echo)\b[^>]*$|\?|[\w.]+\?+$"
)
_NO_PYTHON = re.compile(r"%%(markdown|html|javascript|js|latex|svg)\b")


def is_notebook(script: Path) -> bool:
    return script.suffix.lower() == ".ipynb"


def code_of(script: Path) -> str:
    if is_notebook(script):
        return "".join(code for _, code in _cells(script))
    try:
        with tokenize.open(script) as file:
            return file.read()
    except (SyntaxError, UnicodeDecodeError) as error:
        raise RtwinError(f"Python cannot read {script.name}: {error}. Save it as UTF-8.") from None


def cell_at(script: Path, line: int) -> int:
    """The number of the cell, among all of the notebook's, that holds this line of its code."""
    for number, code in _cells(script):
        line -= code.count("\n")
        if line <= 0:
            return number
    raise IndexError(line)


def _cells(script: Path) -> list[tuple[int, str]]:
    try:
        notebook = json.loads(script.read_bytes())
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise RtwinError(f"{script.name} is no Jupyter notebook of format 4. Save it again.") from None
    if language.lower() != "python":
        raise RtwinError(f"{script.name} is a notebook in {language}, and the port must be in Python.")
    return [
        (number, _as_python(source, f"Cell {number} of {script.name}"))
        for number, (kind, source) in enumerate(cells, start=1)
        if kind == "code" and not _NO_PYTHON.match(source)
    ]


def _as_python(source: str, cell: str) -> str:
    lines = source.replace("\r\n", "\n").removesuffix("\n").split("\n")
    try:
        ast.parse(source)
    except SyntaxError:
        lines = [_without_magic(line, cell) for line in lines]
    return "\n".join(lines) + "\n"


def _without_magic(line: str, cell: str) -> str:
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    if _PASSED_OVER.match(code):
        return f"{indent}pass"
    if code.startswith("%time "):
        return indent + code.removeprefix("%time ").lstrip()
    if found := re.match(r"%%?[a-z]+|![\w./]+", code):
        raise RtwinError(f"{cell} uses {found[0]}, which only IPython can run. Write that line in Python.")
    return line
