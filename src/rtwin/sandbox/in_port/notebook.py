"""Run the code of a notebook or document, with the few things that it expects of IPython.

Shell lines really run. They are children of the port's process, and so behind the same guard.
"""

from __future__ import annotations

import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import CodeType
from typing import Any

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\$\$|\{([^{}]+)\}|\$([A-Za-z_][\w.]*)|'[^']*'")
_COULD_NOT_START = (126, 127)  # a shell's exit status


def run(code: CodeType, namespace: dict[str, Any]) -> None:
    """`code` is compiled with ast.PyCF_ALLOW_TOP_LEVEL_AWAIT."""
    shell = Shell()
    namespace.update(display=print, get_ipython=lambda: shell)
    script = Path(namespace["__file__"])
    projects = (folder for folder in script.parents if any(folder.glob("_quarto.y*ml")))
    if script.suffix.lower() == ".qmd" and (project := next(projects, None)):
        os.environ["QUARTO_PROJECT_DIR"] = str(project)
    if code.co_flags & inspect.CO_COROUTINE:
        import asyncio

        asyncio.run(eval(code, namespace))
    else:
        exec(code, namespace)


class Shell:
    """What `get_ipython()` returns. Anything that it lacks raises an AttributeError."""

    def system(self, command: str) -> None:
        _run(_expanded(command))

    def getoutput(self, command: str) -> list[str]:
        return _run(_expanded(command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT).splitlines()

    def run_line_magic(self, name: str, line: str) -> Any:
        line = _expanded(line).strip()
        if name == "pwd":
            return str(Path.cwd())
        if name == "cd" and line and not line.startswith("-"):
            return os.chdir(Path(line.strip("\"'")).expanduser())
        if name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)(?:\s*=|\s)\s*(.*)", line)):
            os.environ[setting[1]] = setting[2]
            return None
        if name == "env":
            return os.environ[line] if line else dict(os.environ)
        if name in ("matplotlib", "load_ext", "autoreload", "config"):  # as in a notebook saved as a script
            return None
        raise _unsupported(f"%{name} {line}")

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        words = shlex.split(_expanded(line))
        if name in ("bash", "sh") and not words:
            subprocess.run([name], input=cell, text=True, check=True)
        elif name == "writefile" and words and words[:-1] in ([], ["-a"], ["--append"]):
            with Path(words[-1]).expanduser().open("a" if words[:-1] else "w", encoding="utf-8") as file:
                file.write(cell)
        else:
            raise _unsupported(f"%%{name} {line}")


def _unsupported(magic: str) -> Exception:
    return NotImplementedError(f"Only IPython can run {magic.strip()}. Write it in Python.")


def _run(command: str, **streams: Any) -> str:
    """As in a notebook, a command may fail. But one that this machine lacks would have run for its author."""
    sys.stdout.flush()
    shell = os.environ.get("SHELL") if os.name == "posix" else None
    done = subprocess.run(command, shell=True, executable=shell, text=True, errors="replace", **streams)
    if done.returncode in _COULD_NOT_START:
        raise OSError(f"The shell could not start this command. Install it, or remove the line: {command}")
    return done.stdout or ""


def _expanded(command: str) -> str:
    """With the values of `{expression}` and `$name`. As in IPython, if one has no value, none is replaced."""
    frame = sys._getframe(2)

    def value(found: re.Match[str]) -> str:
        if found[0].startswith("'"):  # Between single quotes, $ is the shell's own.
            return re.sub(r"\{\{|\}\}|\{([^{}]+)\}", value, found[0])
        code = found[1] or (found.lastindex == 2 and found[2])
        return str(eval(code, frame.f_globals, frame.f_locals)) if code else found[0][0]

    try:
        return _PLACEHOLDER.sub(value, command)
    except Exception:
        return command
