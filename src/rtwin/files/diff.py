"""`rtwin diff`: compare two result files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.files import pairs
from rtwin.files.flags import Flag
from rtwin.files.formats import load
from rtwin.files.options import for_each_side
from rtwin.files.scope import fields_of, keywords
from rtwin.files.sides import LANGUAGES, Side
from rtwin.labels.renames import renaming
from rtwin.message import message_of
from rtwin.results import journal

StrPath = str | os.PathLike[str]


def diff(
    r_file: StrPath, python_file: StrPath, *, reading: Mapping[str, Any], flags: Sequence[Flag] = ()
) -> journal.Check:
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
        with renaming(keywords(flags, set()).get("rename", {})):
            pairs.settle(r, python)
    except RtwinError as error:
        return journal.Check(name, None, message_of(error))
    options = keywords(flags, {*fields_of(r.value), *fields_of(python.value)})
    return pairs.evaluate(r, python, name, options)
