"""Collects the matplotlib figures that tests make, whether they are left open, shown, cleared or closed."""

import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from itertools import islice
from types import ModuleType
from typing import Any

import pytest

from rtwin.results import confidential

MODULE = "matplotlib.figure"
DPI = 110
MOST_FIGURES = 24  # for each test
MOST_PIXELS = 2000  # along the longer side


class Figures:
    def __init__(self) -> None:
        self._made: dict[Any, list[bytes]] = {}  # each figure, and what it showed before each clearing
        self._patches = pytest.MonkeyPatch()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch matplotlib from the moment that something else imports it."""
        if confidential.is_on():  # no figure would be shown
            yield
            return
        if MODULE in sys.modules:
            self._watch(sys.modules[MODULE])
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            self._patches.undo()

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == MODULE else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_watch(module: ModuleType) -> None:
                execute(module)
                self._watch(module)

            self._patches.setattr(spec.loader, "exec_module", execute_and_watch)
        return spec

    def _watch(self, module: ModuleType) -> None:
        clear = module.Figure.clear

        # A new figure clears itself, so this one method tells of both.
        def note_and_clear(figure: Any, *args: Any, **options: Any) -> Any:
            earlier = self._made.setdefault(figure, [])
            if len(earlier) <= MOST_FIGURES:
                earlier += _drawn(figure)
            return clear(figure, *args, **options)

        self._patches.setattr(module.Figure, "clear", note_and_clear)

    @contextmanager
    def apart(self, drawn: list[bytes]) -> Iterator[None]:
        """Put the block's figures in `drawn`, apart from the running test's."""
        outer, self._made = self._made, {}
        try:
            yield
        finally:
            drawn += self.take()
            self._made = outer

    def take(self) -> list[bytes]:
        """The new figures, as PNG. They are closed, or pyplot would draw the next test's on them."""
        pictures = list(islice(self._pictures(), MOST_FIGURES + 1))
        if len(pictures) > MOST_FIGURES:
            pictures[-1] = _notice(f"Only the first {MOST_FIGURES} figures are kept")
        self.discard()
        return pictures

    def discard(self) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for figure in list(self._made):
                pyplot.close(figure)
        self._made = {}

    def _pictures(self) -> Iterator[bytes]:
        for figure, earlier in list(self._made.items()):
            yield from (*earlier, *_drawn(figure))


def _drawn(figure: Any) -> list[bytes]:
    if not figure.axes and not figure.images:
        return []
    try:
        return [_png(figure)]
    except Exception as error:  # a figure that cannot be drawn must not end the run
        return [_notice(f"matplotlib could not draw this figure ({type(error).__name__})")]


def _notice(text: str) -> bytes:
    with sys.modules["matplotlib"].rc_context({"text.usetex": False}):
        figure = sys.modules[MODULE].Figure()
        figure.text(0.5, 0.5, text, ha="center")
        return _png(figure)


def _png(figure: Any) -> bytes:
    png = io.BytesIO()
    dpi = min(DPI, MOST_PIXELS / max(figure.get_size_inches()))
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight")
    return png.getvalue()
