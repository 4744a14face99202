"""The files and environment variables that R's answer depends on, and so its recording too.

The evidence is the access times in the scratch copy, the paths that R's file functions were given, and the
paths that the code contains.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rtwin.bridge.installation.runtime import inherited
from rtwin.bridge.reply import Observations, PathUses
from rtwin.bridge.request import Request
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.rcode import lexer
from rtwin.sandbox import fingerprints
from rtwin.sandbox.copies import Copy
from rtwin.sandbox.fingerprints import CASES, LISTED, READ, SIZE, SOUGHT, TIME
from rtwin.settings import Settings

# R and its packages look here for their own purposes, and what they find differs from machine to machine.
_OF_THE_SYSTEM = re.compile(
    r"/(etc|proc|sys|dev|s?bin|lib\d*|System|Library|usr(/local)?/(s?bin|lib\d*|share))/"
)
_ASKS_THE_TIME = re.compile(r"""[mc]time\b|modification_time|["']-[no]t["']""")
_ASKS_THE_SIZE = re.compile(r"size\b|file\.info")
_MOST_PATHS_IN_AN_INPUT = 1000  # a longer vector of text is data
_LARGEST_CONFIG = 100_000  # bytes; a larger file is data
_RTWINS_OWN = Path(__file__).parents[1]  # A recorder reads the R files of the model families.
_ADDED_TO_A_COPY = (".git", "renv")
_PORTS_CODE = (".py", ".ipynb")

Marked = tuple[Path, str]  # a real path, and the mark that says what about it counts


def files(request: Request, copy: Copy | None, uses: PathUses, code: str) -> dict[str, str]:
    """The fingerprint of all that R read, listed or looked for, by marked name. `code` is all that ran."""
    uses = [(use, path) for use, path in uses if not path.is_relative_to(_RTWINS_OWN)]
    outside = [(use, path) for use, path in uses if not (copy and path.is_relative_to(copy.target))]
    found = set(_outside_the_copy(request, copy, outside, code))
    if copy:
        inside = {
            (use, path.relative_to(copy.target).as_posix())
            for use, path in uses
            if path.is_relative_to(copy.target)
        }
        found |= {(copy.contents.real(name), mark) for name, mark in _inside_the_copy(request, copy, inside)}
        outside += [(use, copy.contents.real(name)) for use, name in inside if name in copy.contents.files]
    described = {path for use, path in outside if use == "describe"}
    asked = _times_and_sizes(described, code, request.settings)
    found |= {(path, mark) for path, mark in asked if mark == TIME or (path, READ) not in found}
    named = sorted(_portable_name(path, request, copy) + mark for path, mark in found)
    return {name: fingerprints.fingerprint(request.base, name, request.settings) or "" for name in named}


def _inside_the_copy(request: Request, copy: Copy, uses: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    contents, used = copy.contents, {name for _, name in uses}
    if copy.access_times.can_tell:
        read, listed = copy.access_times.files_read(), copy.access_times.folders_listed()
    else:  # Any file may have been read, but R is not likely to read the port unseen.
        read = [name for name in contents.files if name in used or not name.endswith(_PORTS_CODE)]
        tops = tuple("" if name == "." else f"{name}/" for use, name in uses if use == "list")
        listed = [name for name in contents.folders if f"{name}/".startswith(tops)]
    if (
        request.command
    ):  # Its files are its results, so a file that it appends to counts, and so does its absence.
        read = [*read, *copy.appended_to()]
        uses |= {("read", name) for use, name in uses if use == "append"}
    if request.settings.mode != "live":
        _require_unchanged(copy, read)
    yield from ((name, READ) for name in read)
    yield from ((name, LISTED) for name in listed)
    for name in used - set(read):
        if _is_as_copied(copy, name):
            yield name, SOUGHT
            real = contents.real(name)
            if not os.path.lexists(real) and fingerprints.exists_in_any_case(real):
                yield name, CASES  # R used a file of that name in another letter case.
    yield from ((name, SOUGHT) for use, name in uses if _mattered_before_its_change(copy, use, name, uses))


def _require_unchanged(copy: Copy, names: Iterable[str]) -> None:
    for name in names:
        file = copy.contents.real(name)
        if not file.is_file() or file.stat().st_mtime_ns != copy.contents.files[name].st_mtime_ns:
            raise RtwinError(
                Message("{} changed while R ran, so nothing was recorded. Run it again.", Name(file))
            )


def _is_as_copied(copy: Copy, name: str) -> bool:
    """A script that looks for its own output, to make or replace it, does not depend on it."""
    path, before = copy.target / name, copy.contents.files.get(name)
    if before:
        return path.is_file() and path.stat().st_mtime_ns == before.st_mtime_ns
    return name not in _ADDED_TO_A_COPY and not any(map(os.path.lexists, (path, copy.contents.real(name))))


def _mattered_before_its_change(copy: Copy, use: str, name: str, uses: set[tuple[str, str]]) -> bool:
    """Whether the script made or removed this path, and its answer depends on whether it was there before."""
    if name in copy.contents.files:
        return use == "ask" and not (copy.target / name).exists()  # a flag that it removed
    is_cache = use == "miss" and (copy.target / name).is_file()
    is_added_to = use == "list" or (use == "append" and ("read", name) in uses)
    return (is_cache or is_added_to) and not os.path.lexists(copy.contents.real(name))


def _times_and_sizes(described: set[Path], code: str, settings: Settings) -> set[Marked]:
    """The times and sizes of the files that R asked about, if the code mentions those."""
    asks = ((_ASKS_THE_TIME, TIME), (_ASKS_THE_SIZE, SIZE))
    marks = [mark for pattern, mark in asks if described and pattern.search(code)]
    return {
        (path, mark) for mark in marks for path in described if _is_users(path, settings) and _is_file(path)
    }


def _outside_the_copy(request: Request, copy: Copy | None, uses: PathUses, code: str) -> Iterator[Marked]:
    written = {path for use, path in uses if use == "write"}
    # Some readers open a file in their own compiled code, and so are not seen.
    for path in _absolute_paths_in(request, code):
        is_redirected = (
            copy and copy.redirector.in_copy(path) != path and str(path) in copy.redirector.originals.values()
        )
        if _is_file(path) and path not in written and not is_redirected:
            yield path, READ
    # A computed path may be among the system's, as ~/.rates is. The code then contains the file's name.
    names = {string.rpartition("/")[2] for string in lexer.strings(code) if "." in string} if uses else set()
    for use, path in uses:
        if path in written or not (
            _is_users(path, request.settings) or (path.name in names and use != "look")
        ):
            continue
        if _is_file(path):
            yield path, READ
        elif use == "list" and os.path.isdir(path):  # noqa: PTH112  (Path raises for a name too long)
            yield path, LISTED
        elif use in ("ask", "read", "list"):
            yield path, SOUGHT


def _is_file(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113  (Path raises for a name too long)


def _is_users(path: Path, settings: Settings) -> bool:
    if path.is_relative_to(settings.cache_folder):
        return False
    is_hidden_at_home = path.as_posix().startswith(fingerprints.expanded("~/.x").as_posix()[:-1])
    is_systems = is_hidden_at_home or _OF_THE_SYSTEM.match(f"{path.as_posix()}/")
    return path.is_relative_to(settings.root) or not is_systems


def _absolute_paths_in(request: Request, code: str) -> list[Path]:
    """Among the code's strings and the inputs."""
    texts = [one for one in lexer.strings(code) if "\n" not in one] if re.search(r"[/\\]", code) else []
    for node in (node for value in request.inputs.values() for node in value.walk()):
        if node.type == "character" and len(node.data) <= _MOST_PATHS_IN_AN_INPUT:
            texts += filter(None, node.tolist())
    paths = (fingerprints.expanded(text) for text in texts if text[:1] in "/\\~" or text[1:2] == ":")
    return [path for path in paths if path.is_absolute() and path.parts[1:2] not in (("proc",), ("dev",))]


def _portable_name(path: Path, request: Request, copy: Copy | None) -> str:
    """A name for the same file in any clone of the project, and for any user."""
    if path.is_relative_to(request.settings.root) or (copy and path.is_relative_to(copy.root)):
        return Path(os.path.relpath(path, request.base)).as_posix()
    home = fingerprints.expanded("~")
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else path.as_posix()


def variables(observed: Observations, code: str, copy: Copy | None) -> dict[str, str | None]:
    """The user's variables that the script read. One that rtwin or the script had set is left out."""
    if not observed.readers:
        return {}
    words = set(re.findall(r"[\w.]+", "\n".join([code, *(_configs_read(copy) if copy else ())])))

    def is_scripts(reader: str, name: str) -> bool:
        """As in sapply(names, Sys.getenv), or in a config file, whose code runs in no package or script."""
        return reader == "script" or ("Sys.getenv" in words and (reader == "indirect" or name in words))

    found = {name: observed.variables[name] for reader, name in observed.readers if is_scripts(reader, name)}
    users = inherited()
    if "*" in found:  # It took them all, and then picked some by name.
        found = {name: users[name] for name in re.findall(r"\w+", code) if name in users} | found
    return {name: value for name, value in sorted(found.items()) if name != "*" and value == users.get(name)}


def _configs_read(copy: Copy) -> list[str]:
    """The text of each small file that was read, and that asks for a variable."""
    small = (name for name in copy.possibly_read() if copy.contents.files[name].st_size < _LARGEST_CONFIG)
    contents = (file.read_bytes() for file in map(copy.contents.real, small) if file.is_file())
    return [content.decode(errors="replace") for content in contents if b"Sys.getenv" in content]
