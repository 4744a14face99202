"""The text of an R script or a document, checked for its encoding."""

import re
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.rcode import lexer
from rtwin.settings import Settings

_DOCUMENT_SUFFIXES = (".rmd", ".qmd", ".rmarkdown")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as "surrogateescape" decodes it


def is_document(path: Path) -> bool:
    """Whether it is R Markdown or Quarto."""
    return path.suffix.lower() in _DOCUMENT_SUFFIXES


def text_of(path: Path, settings: Settings) -> str:
    """A script's comments may be in any encoding, as under Rscript."""
    try:
        text = path.read_text(settings.encoding, "surrogateescape").removeprefix("\ufeff")
    except OSError as error:
        template = "Cannot read the R script {}: {}. A relative path starts at {}."
        reason = Words(error.strerror or "")
        raise RtwinError(Message(template, Name(path), reason, Name(settings.root))) from None
    except UnicodeDecodeError as error:  # Not even as stray bytes, as in UTF-16 that is cut short.
        raise _not_in_encoding(path, error.object[: error.start].count(b"\n") + 1, settings) from None
    if _STRAY_BYTE.search(text):
        checked = text if is_document(path) else lexer.without_comments(text)
        if stray := _STRAY_BYTE.search(checked):
            raise _not_in_encoding(path, checked.count("\n", 0, stray.start()) + 1, settings)
    return checked_code(_STRAY_BYTE.sub("?", text), Name(path))


def _not_in_encoding(path: Path, line: int, settings: Settings) -> RtwinError:
    return RtwinError(
        Message(
            "Line {} of {} is not {}. Save it as UTF-8, "
            'or name its encoding, as in r.options(encoding="CP1252").',
            Count(line),
            Name(path),
            Words(settings.encoding),
        )
    )


def checked_code(code: object, what: str) -> str:
    """The code with plain line ends. Raises if it cannot be R code. `what` is how messages name it."""
    name = what if isinstance(what, Message) else Words(what)
    if not isinstance(code, str):
        template = "{} must be R code in a str, not a {}. For a file, use r.script."
        raise RtwinError(Message(template, name, Words(type(code).__name__)))
    if "\0" in code:
        raise RtwinError(
            Message("{} holds a NUL character, so it is not R code. Is it saved as UTF-16?", name)
        )
    return code.replace("\r\n", "\n").replace("\r", "\n")
