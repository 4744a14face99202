"""Which folder is copied for a script, and where in it the script starts."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from rtwin.message import Message, Name, message_of
from rtwin.rcode.documents.outline import project_to_start_in
from rtwin.rcode.lexer import Language
from rtwin.sandbox import fingerprints, foreign_paths, literals, scratch
from rtwin.sandbox.literals import String
from rtwin.settings import Settings

_TAKES_A_FOLDER = re.compile(
    r"file\.path|list\.files|list\.dirs|dir|here|find_root_file|setwd|Path|join|listdir|chdir"
)
_MOVES_FROM_WHERE_IT_IS = re.compile(r"setwd\(.*getwd|root\.dir")


@dataclass(frozen=True)
class CopyLayout:
    root: Path
    start: Path
    also_from: tuple[Path, ...] = ()  # folders from which a relative path is tried, if it is not at the start
    notes: tuple[Message, ...] = ()
    script_folder: Path | None = None  # set if the user named no folder, and rtwin chose the root

    @property
    def cwd(self) -> Path:
        """The folder that the user named, or else the script's."""
        return self.script_folder or self.root

    @property
    def workdir(self) -> str:
        """The start within `cwd`, unless rtwin chose the root."""
        return "." if self.script_folder else self.start.relative_to(self.root).as_posix()


def of(script: Path, code: str, settings: Settings, language: Language = "r") -> CopyLayout:
    """The layout for a script whose user named no folder."""
    if project := project_to_start_in(script, settings):
        return CopyLayout(project, project)
    beside = script.parent
    strings = list(literals.strings(code, language))
    marked = marked_root(beside)
    candidates = [marked] if marked else [beside, *_roots_that_paths_show(beside, strings, settings)]
    targets = [settings.locate(target) for _, target in settings.paths]
    targets += [place.parent for place in scratch.substitutes(settings.root, settings)]
    for target in (target for target in targets if target.is_relative_to(settings.root)):
        candidates += [one for one in _upwards(beside) if target.is_relative_to(one)][:1]
    root = min(candidates, key=lambda folder: len(folder.parts))
    if root == beside:
        return CopyLayout(beside, beside)
    try:
        scratch.survey(root, settings).require(script)
    except scratch.CannotCopy as error:
        note = Message("Only the script's own folder was copied. {}", message_of(error))
        return CopyLayout(beside, beside, notes=(note,))
    if _MOVES_FROM_WHERE_IT_IS.search(code) or not _is_written_for(root, beside, strings):
        return CopyLayout(root, beside, (beside, root), script_folder=beside)
    note = Message("{} started in the project's root, where its paths work.", Name(settings.relative(script)))
    return CopyLayout(root, root, (beside, root), (note,), beside)


def marked_root(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that holds an .Rproj or .here file."""
    for one in _upwards(folder):
        if os.path.lexists(one / ".here") or any(map(Path.is_file, one.glob("*.[Rr][Pp]roj"))):
            return one
    return None


def _upwards(folder: Path) -> list[Path]:
    """The folder and those above it that could be a project. A home folder, or one above it, is not."""
    home = fingerprints.expanded("~")
    return [one for one in (folder, *folder.parents) if one != one.parent and not home.is_relative_to(one)]


def _roots_that_paths_show(beside: Path, strings: list[String], settings: Settings) -> list[Path]:
    """For each path, the nearest folder from the script's upwards that it shows to be the project."""
    upwards = _upwards(beside)
    repository = next((one for one in upwards if os.path.lexists(one / ".git")), None)
    in_repository = [one for one in upwards if repository and one.is_relative_to(repository)]
    above = in_repository or [one for one in upwards if one.is_relative_to(settings.root)]
    shown = (_fitting(string, beside, above, in_repository) for string in strings)
    return [folders[0] for folders in shown if folders]


def _fitting(string: String, beside: Path, above: list[Path], in_repository: list[Path]) -> list[Path]:
    """Those of the folders above the script that this path shows could be the project."""
    path = string.value
    if foreign_paths.is_foreign(string):
        parts = foreign_paths.parts_of(path)
        tails = ["/".join(parts[at:]) for at in range(1, len(parts))]
        return [one for one in above if one.name in parts or any(_has(one, tail) for tail in tails)]
    if _climbs(path):
        # Only a repository's bounds tell a project's own folders from its neighbours.
        reached = Path(os.path.normpath(beside / path))
        return [one for one in in_repository if reached.is_relative_to(one)]
    if _is_relative_path(string) and not foreign_paths.is_written(string):
        return [one for one in above if _has(one, path)]
    if path.startswith(("/", "~")) or path[1:2] == ":":
        return [one for one in above if one == fingerprints.expanded(path)]
    return []


def _climbs(path: str) -> bool:
    return path == ".." or path.startswith("../")


def _is_relative_path(string: String) -> bool:
    """A bare word counts as a folder only where one is expected: it may as well name a column."""
    path = string.value.removeprefix("./")
    is_folder = string.is_first and _TAKES_A_FOLDER.fullmatch(string.call.removeprefix("os.path."))
    return bool(re.fullmatch(r"\w[^\0:]{0,250}", path) and (is_folder or re.search(r"[./]", string.value)))


def _has(folder: Path, name: str) -> bool:
    return fingerprints.exists_in_any_case(folder / name)


def _is_written_for(root: Path, beside: Path, strings: list[String]) -> bool:
    """Whether some relative path works only from the root, and none only from beside the script."""
    only_from = set()
    for string in strings:
        path = string.value
        if _climbs(path):
            return False
        if _is_relative_path(string):
            # An output does not exist yet, but its folder does.
            for name in (path, path.rpartition("/")[0]):
                if name and (found := [folder for folder in (root, beside) if _has(folder, name)]):
                    only_from |= set(found) if len(found) == 1 else set()
                    break
    return only_from == {root}
