"""Import the project's own modules from the scratch copy, however the project was installed."""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path
from types import CodeType
from typing import Any, Callable


class Importer:
    """`copies` gives the copy of each real folder."""

    def __init__(self, copies: dict[Path, Path]) -> None:
        self._copies = copies
        self.rewrites: list[Callable[[ast.Module, str, bytes], ast.Module]] = []  # of tree, file and source

    def install(self) -> None:
        sys.path[:] = [str(self._in_copy(entry) or entry) for entry in sys.path]
        sys.meta_path.insert(0, self)

    def compiled(self, source: bytes, file: str, flags: int = 0) -> CodeType:
        tree = ast.parse(source, file)
        for rewrite in self.rewrites:
            tree = rewrite(tree, file, source)
        return compile(tree, file, "exec", flags, dont_inherit=True)

    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        file = self._in_copy(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None
        if file is None:
            return spec
        return importlib.util.spec_from_file_location(name, file, loader=_Loader(name, str(file), self))

    def _in_copy(self, name: str) -> Path | None:
        """Where the copy holds this path. It does not hold the project's virtual environment."""
        path = Path(os.path.realpath(name))
        for real, copy in self._copies.items():
            for top in copy, real.resolve():
                if (top == path or top in path.parents) and (copy / path.relative_to(top)).exists():
                    return copy / path.relative_to(top)
        return None


def installed() -> Importer:
    return next(finder for finder in sys.meta_path if isinstance(finder, Importer))


class _Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, file: str, importer: Importer) -> None:
        super().__init__(name, file)
        self._importer = importer

    def get_code(self, name: str) -> CodeType:
        return self._importer.compiled(self.get_data(self.path), self.path)
