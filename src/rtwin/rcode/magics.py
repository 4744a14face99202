"""Turn a notebook's cell into Python, with each line in its place.

IPython reads the cell, and writes each magic and shell line as a call of `get_ipython()`. Here a magic is
replaced by plain Python, left for sandbox/in_port/notebook.py to run, or refused.
"""

import ast
import re
from collections.abc import Iterator

from rtwin.errors import RtwinError
from rtwin.message import Message, Name

# These set up the notebook or show something, and so change no result.
_NO_EFFECT = {
    *("matplotlib", "load_ext", "reload_ext", "autoreload", "aimport", "config", "precision", "autosave"),
    *("pinfo", "pinfo2", "psearch", "who", "whos", "pwd", "ls", "lsmagic", "history", "watermark", "xmode"),
}
_NOT_PYTHON = {"markdown", "html", "javascript", "js", "latex", "svg"}
_RUNS_ITS_CODE = {"time", "capture"}
_RUN_IN_THE_PORT = {"cd", "env", "set_env", "bash", "sh", "writefile"}
_INSTALLERS = {"pip", "conda", "mamba", "micromamba", "uv"}
# rtwin never changes the user's packages. If the port lacks one, its import fails.
_INSTALLER = re.compile(
    r"\b(pip3?|uv pip|conda|mamba|micromamba|apt|apt-get)( +-\S+)* +(install|uninstall|update|upgrade)\b"
)
_ONLY_INSTALLS = re.compile(
    rf"\s*(sudo )?((\S*python[\d.]*|\{{sys\.executable\}}) -m )?{_INSTALLER.pattern}"
    r"""([^;&|<>"'`]|[<>]=|"[^"]*"|'[^']*'|&?> ?(/dev/null|&1)|\| *(tail|head|grep)\b)*"""
)
_PYLAB = (
    "import numpy, matplotlib; from matplotlib import pylab, mlab, pyplot; np, plt = numpy, pyplot; "
    "from matplotlib.pylab import *; from numpy import *"
)


def as_python(source: str, cell: Message) -> str:
    """`source` ends with a line end, and the result has as many lines. `cell` names it in an error."""
    if _parsed(source):
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    body = source.lstrip("\n\t ")
    blank_lines = source.count("\n") - body.count("\n")
    if body.count("\n") == 1 and body.split()[0] in {*_INSTALLERS, *_NO_EFFECT, *_RUN_IN_THE_PORT}:
        source = "\n" * blank_lines + "%" + body  # A cell of one line needs no % before a magic.
    code = "\n" * blank_lines + TransformerManager().transform_cell(source)
    tree = _parsed(code)
    if tree is None:
        return source  # The port's Python, which may be a newer one, reports the syntax error.
    lines = code.encode().split(b"\n")  # The tree's offsets count bytes.
    for call, method, arguments in sorted(_calls_of_ipython(tree), key=lambda one: -one[0].col_offset):
        if method == "run_cell_magic" and arguments[0] in _RUNS_ITS_CODE and call.lineno == blank_lines + 1:
            return "\n" * (blank_lines + 1) + as_python(body.partition("\n")[2], cell)
        if (new := _replacement(method, arguments, cell)) is not None and call.lineno == call.end_lineno:
            line = lines[call.lineno - 1]
            is_whole_line = not line[: call.col_offset].strip() and not line[call.end_col_offset :].strip()
            if new or is_whole_line:
                new = new or "pass"
                lines[call.lineno - 1] = line[: call.col_offset] + new.encode() + line[call.end_col_offset :]
    code = b"\n".join(lines).decode()
    return code + "\n" * (source.count("\n") - code.count("\n"))


def _parsed(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError):
        return None


def _calls_of_ipython(tree: ast.Module) -> Iterator[tuple[ast.Call, str, list[str]]]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), [ast.Constant(), *_]):
                yield node, method, [str(getattr(argument, "value", "")) for argument in node.args]


def _replacement(method: str, arguments: list[str], cell: Message) -> str | None:
    """Python to put in place of the call: empty if it does nothing, and None to keep the call."""
    if method in ("system", "getoutput"):
        return _of_command(arguments[0], cell)
    if method not in ("run_line_magic", "run_cell_magic"):
        return None
    name, rest = arguments[:2]
    if name in _INSTALLERS and (name != "uv" or _ONLY_INSTALLS.fullmatch(f"uv {rest}")):
        return ""
    if name in _NO_EFFECT or name in _NOT_PYTHON:
        return ""
    if name == "time":
        return as_python(f"{rest}\n", cell).strip()
    if name == "pylab":
        return _PYLAB if "--no-import-all" not in rest else _PYLAB.partition("; from matplotlib.pylab")[0]
    if name in ("bash", "sh"):
        return _of_command(arguments[-1], cell)
    if name in _RUN_IN_THE_PORT:
        return None
    magic = Name(("%%" if method == "run_cell_magic" else "%") + name)
    raise RtwinError(Message("{} uses {}, which only IPython can run. Write it in Python.", cell, magic))


def _of_command(command: str, cell: Message) -> str | None:
    if not _INSTALLER.search(command):
        return None
    if all(_ONLY_INSTALLS.fullmatch(part) for part in re.split(r"&&|;|\n", command) if part.strip()):
        return ""
    template = (
        "{} installs packages and runs other commands at once. Give the installing a line or cell of its own."
    )
    raise RtwinError(Message(template, cell))
