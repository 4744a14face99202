"""Which strings are paths from another machine, and which file or folder of the project each one means."""

import operator
import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePosixPath

from rtwin.rcode.effects import effects_of
from rtwin.sandbox.fingerprints import expanded
from rtwin.sandbox.literals import String
from rtwin.sandbox.scratch import FolderContents

Parts = tuple[str, ...]

# Any other string that starts with a slash may be a pattern, or the tail in paste0(folder, "/x.csv").
_PLAINLY_ABSOLUTE = re.compile(r"[A-Za-z]:[/\\]|~[/\\]|\\\\\w[\w.-]+\\\w|/(Users|home|Volumes|mnt|media)/")
_WORKS_ON_TEXT = re.compile(
    r"(^|\.)(g?sub|grepl?|g?regexpr|regexec|strsplit|startsWith|replace|split)$|^str_"
)
_MACHINE_PARTS = 2  # paths that start alike for this long, such as C:/work, count as one machine's
_CHANGES_FOLDER = re.compile(r"^setwd$|chdir$")


def parts_of(path: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]|(?<=^[A-Z]:)", path) if part not in ("", "."))


def changes_folder(string: String) -> bool:
    return bool(_CHANGES_FOLDER.search(string.call))


def works_on_text(string: String) -> bool:
    return bool(_WORKS_ON_TEXT.search(string.call))


def is_written(string: String) -> bool:
    return any("write" in effects_of(call, string.language) for call in string.calls[:2])


def is_foreign_output(string: String) -> bool:
    return is_written(string) and bool(_PLAINLY_ABSOLUTE.match(string.value))


def is_foreign(string: String) -> bool:
    """Whether the string is an absolute path that does not exist on this machine."""
    value = string.value
    is_folder = changes_folder(string)
    is_read = "read" in effects_of(string.call, string.language) and string.is_first
    if works_on_text(string) or "\0" in value or not _is_absolute(string, is_folder or is_read):
        return False
    path = expanded(value)
    if os.path.lexists(path):
        return False
    # A new file in a folder that exists is an output, which the guard allows or refuses.
    may_be_new = is_written(string) or not (is_folder or is_read or value.startswith("~"))
    return not (may_be_new and path.is_absolute() and os.path.lexists(path.parent))


def _is_absolute(string: String, is_path: bool) -> bool:
    """`is_path` says that the call takes a whole path in this place."""
    value = string.value
    if string.is_appended and value.startswith(("/", "\\")):
        return False
    if _PLAINLY_ABSOLUTE.match(value) or (is_path and re.match(r"[A-Z]:\w", value)):
        return True
    is_whole = is_path or "write" in effects_of(string.call, string.language)
    starts_path = string.is_first or not string.calls
    return bool(re.match(r"/\w", value)) and (is_whole or (starts_path and value.count("/") > 2))


def has_a_better_rival(string: String, fits: dict[String, list[str]], contents: FolderContents) -> bool:
    """Whether another path from the same machine fits the same file at least as well.

    2023/sales.csv and 2024/sales.csv were two files, so one file of the project cannot stand for both.
    """
    names, own = fits[string], parts_of(string.value.lower())
    if len(names) != 1 or names[0] not in contents.files:
        return False

    def claim(one: String) -> tuple[int, bool]:
        return _shared_tail(parts_of(one.value.lower()), parts_of(names[0].lower())), not is_written(one)

    rivals = {other: parts_of(other.value.lower()) for other in fits if fits[other] == names}
    return any(
        parts != own and parts[:_MACHINE_PARTS] == own[:_MACHINE_PARTS] and claim(other) >= claim(string)
        for other, parts in rivals.items()
    )


def _shared_tail(one: Parts, other: Parts) -> int:
    return len(list(takewhile(bool, map(operator.eq, reversed(one), reversed(other)))))


class Finder:
    """Looks among a project's files and folders, in any letter case. Each result is relative to its root."""

    def __init__(self, contents: FolderContents) -> None:
        def lowered(names: Iterable[str]) -> dict[str, Parts]:
            return {name: parts_of(f"{contents.source.name}/{name}".lower()) for name in names}

        self._files, self._folders = lowered(contents.files), lowered(contents.folders)

    def fits(self, string: String) -> list[str]:
        """What the foreign path may mean, by the longest tail that it shares with a path in the project."""
        parts = parts_of(string.value)
        is_folder = changes_folder(string) or string.value.endswith(("/", "\\"))
        length, whole = _longest(parts, self._folders if is_folder else self._files | self._folders)
        # An output need not exist yet, and a file of that name in another folder is not it.
        if whole and not is_written(string):
            return whole
        for end in range(len(parts) - 1, 0, -1):
            shared, folders = _longest(parts[:end], self._folders)
            is_next_to_it = end == len(parts) - 1 and not is_folder
            if folders and (is_next_to_it or folders == ["."]) and shared + len(parts) - end > length:
                return [PurePosixPath(folder, *parts[end:]).as_posix() for folder in folders]
        return whole

    def homes_of(self, relative: Iterable[str]) -> list[str]:
        """The folders from which the most of these relative paths name a file."""
        votes: Counter[Parts] = Counter()
        for tail in filter(None, {parts_of(path.lower()) for path in relative}):
            votes.update(parts[: -len(tail)] for parts in self._files.values() if parts[-len(tail) :] == tail)
        most = max(votes.values(), default=None)
        return [name for name, parts in self._folders.items() if votes[parts] == most]


def _longest(parts: Parts, among: dict[str, Parts]) -> tuple[int, list[str]]:
    """The length of the longest tail that any shares with `parts`, and those that share it."""
    lowered = tuple(part.lower() for part in parts)
    shared = {
        name: _shared_tail(lowered, other) for name, other in among.items() if other[-1:] == lowered[-1:]
    }
    most = max(shared.values(), default=0)
    names = [name for name, length in shared.items() if length == most]
    return most, [name for name in names if parts_of(name)[-most:] == parts[-most:]] or names
