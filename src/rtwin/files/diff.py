"""`rtwin diff`: compare two result files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from rtwin import progress, settings
from rtwin.errors import RtwinError
from rtwin.files.flags import Flag
from rtwin.files.options import for_each_side
from rtwin.files.scope import fields_of, keywords
from rtwin.files.two_files import ResultFile, TwoFiles
from rtwin.message import Message, Name
from rtwin.results import journal

StrPath = str | os.PathLike[str]


def diff(
    r_file: StrPath, python_file: StrPath, *, reading: Mapping[str, Any], flags: Sequence[Flag] = ()
) -> journal.Check:
    """Compare two result files.

    `reading` holds keywords of `read` for both, and under "r" and "python" those for one of them.
    """
    r, python = (
        ResultFile(settings.current().locate(file), Name(file), options)
        for file, options in zip((r_file, python_file), for_each_side(reading), strict=True)
    )
    if r.path.is_file() and python.path.is_file() and r.path.samefile(python.path):
        raise RtwinError(Message("{} and {} are one and the same file.", r.name, python.name))
    with progress.task("comparing the files"):
        files = TwoFiles(r, python, keywords(flags, set()).get("rename", {}))
        fields = {field for value in files.values or () for field in fields_of(value)}
        return files.check(f"{r_file} and {python_file}", keywords(flags, fields))
