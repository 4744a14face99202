"""The code cells of a Jupyter notebook."""

import json
from dataclasses import dataclass
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.rcode.lexer import Language

_NAMES = {"r": Words("R"), "python": Words("Python")}


@dataclass(frozen=True)
class CodeCell:
    number: int  # among all of the notebook's cells, from 1
    code: str  # ends with a line end


def is_jupyter(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read(path: Path, language: Language | None) -> list[CodeCell]:
    """The cells that `jupyter execute` would run. Raises if the notebook is in another language."""
    try:
        notebook = json.loads(path.read_bytes())
        about = notebook.get("metadata", {})
        found = about.get("kernelspec", {}).get("language") or about.get("language_info", {}).get("name")
        cells = [
            CodeCell(number, "".join(cell["source"]).replace("\r\n", "\n").removesuffix("\n") + "\n")
            for number, cell in enumerate(notebook["cells"], start=1)
            if cell["cell_type"] == "code"
            and "skip-execution" not in cell.get("metadata", {}).get("tags", ())
        ]
    except OSError as error:
        raise RtwinError(Message("Cannot read {}: {}.", Name(path), Words(error.strerror or ""))) from None
    except (AttributeError, KeyError, TypeError, ValueError):
        template = "{} is not a Jupyter notebook of format 4. Open it in Jupyter, and save it again."
        raise RtwinError(Message(template, Name(path.name))) from None
    if language and found and str(found).lower() != language:
        template = (
            "{} is a notebook in {}, and one in {} is needed here. R's side comes first, then Python's."
        )
        raise RtwinError(Message(template, Name(path.name), Name(found), _NAMES[language]))
    return cells
