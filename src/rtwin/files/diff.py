"""`rtwin diff`: two result files, as one check in the journal."""

import os
from collections.abc import Mapping
from typing import Any

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.files import pairs
from rtwin.files.formats import load
from rtwin.files.options import for_each_side
from rtwin.files.sides import LANGUAGES, Side
from rtwin.results import journal

StrPath = str | os.PathLike[str]


def diff(
    r_file: StrPath, python_file: StrPath, *, reading: Mapping[str, Any], **compare_options: Any
) -> None:
    """Compare two result files.

    `reading` holds keywords of `read` for both, and under "r" and "python" those for one of them.
    """
    given, files = for_each_side(reading), (r_file, python_file)
    locate = settings.current().locate
    paths = locate(r_file), locate(python_file)
    if all(path.is_file() for path in paths) and paths[0].samefile(paths[1]):
        raise RtwinError(f"{r_file} and {python_file} are one and the same file.")
    name = f"{r_file} and {python_file}"
    try:
        r, python = (
            Side(language, str(file), load(path, options, str(file)))
            for language, file, path, options in zip(LANGUAGES, files, paths, given, strict=True)
        )
        pairs.settle(r, python)
    except RtwinError as error:
        journal.add(journal.Check(name, None, str(error)))
    else:
        pairs.record(r, python, name, compare_options, [])
