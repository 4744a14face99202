"""Relative paths with backslashes in the port's code, which only Windows would read as paths."""

import re

from rtwin.sandbox import foreign_paths, literals
from rtwin.sandbox.scratch import FolderContents

_PART = r"(?:[\w .()&+-]|\{[^{}\\]*\})+"
_PATH = re.compile(rf"(?:\\?{_PART})?(?:\\{_PART})*\\?")
_FILE_NAME = re.compile(r".*[\w})]\.[A-Za-z]\w{0,7}")
# Outside a raw string, each of these is one character, on Windows too.
_ESCAPE = re.compile(r"""\\[abfnrtvxuUN0-7"']""")
_TAKES_A_PATTERN = re.compile(r"^re\.|(^|\.)(print|contains|extract|r?strip)$")


def with_slashes(code: str, contents: FolderContents) -> str:
    """The code with slashes in each string that ends in a file's name, or names a folder of the project."""
    if "\\" not in code:
        return code
    folders = {name.rpartition("/")[2] for name in contents.folders} - {"."} | {".."}
    for string in reversed(list(literals.strings(code, "python"))):
        start, end = string.span
        prefix, quote, body = re.split(r"""(["'])""", code[start : end - 1], maxsplit=1)
        if "r" not in prefix.lower():
            if _ESCAPE.search(body.replace("\\\\", "")):
                continue
            body = body.replace("\\\\", "\\")
        parts = body.split("\\")
        is_text = foreign_paths.works_on_text(string) or _TAKES_A_PATTERN.search(string.call)
        is_path = len(parts) > 1 and _PATH.fullmatch(body) and not is_text
        if is_path and (_FILE_NAME.fullmatch(parts[-1]) or folders.intersection(parts)):
            code = f"{code[:start]}{prefix}{quote}{'/'.join(parts)}{code[end - 1 :]}"
    return code
