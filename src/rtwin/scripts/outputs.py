"""Which of the files that Python wrote goes with which of R's."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path

from rtwin.files.formats import stem, suffix

Written = dict[Path, Path]  # a file's path as the script knows it, and where it is
FilePair = tuple[Path | None, Path | None]  # R's and Python's
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".svg", ".pdf", ".eps")


def is_picture(path: Path) -> bool:
    return suffix(path) in PICTURES


def paired(from_r: list[Path], from_python: list[Path]) -> list[FilePair]:
    """Every file with its counterpart of the same stem, or with None.

    The same folder and suffix come first. A result that one side wrote in two formats is paired twice.
    """
    groups: dict[Hashable, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for side, paths in enumerate((from_r, from_python)):
        for path in paths:
            groups[stem(path), is_picture(path)][side].append(path)
    pairs: list[FilePair] = []
    for in_r, in_python in groups.values():
        for r_files, python_files in _by_folder(in_r, in_python):
            found = [(path, _closest(path, python_files)) for path in r_files]
            pairs += found
            taken = dict(found).values()
            pairs += [(_closest(path, r_files), path) for path in python_files if path not in taken]
    return pairs


def spellings(pair: FilePair) -> list[str]:
    """Every name by which an option may call this result: each file's path, name and stem."""
    return [name for path in pair if path for name in (path.as_posix(), path.name, stem(path))]


def _closest(path: Path, others: list[Path]) -> Path | None:
    return max(others, key=lambda other: suffix(other) == suffix(path), default=None)


def _by_folder(in_r: list[Path], in_python: list[Path]) -> Iterator[tuple[list[Path], list[Path]]]:
    """Files of one stem, told apart by as few of their innermost folders as it takes."""
    folders = [{path.parent for path in paths} for paths in (in_r, in_python)]
    deepest = max(len(folder.parts) for side in folders for folder in side)

    def tail(folder: Path, depth: int) -> tuple[str, ...]:
        return folder.parts[-depth:] if depth else ()

    depth = next(
        depth
        for depth in range(deepest + 1)
        if all(len({tail(folder, depth) for folder in side}) == len(side) for side in folders)
    )
    for place in dict.fromkeys(tail(path.parent, depth) for path in in_r + in_python):
        r_files, python_files = (
            [path for path in paths if tail(path.parent, depth) == place] for paths in (in_r, in_python)
        )
        yield r_files, python_files
