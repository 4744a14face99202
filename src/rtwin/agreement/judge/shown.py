"""The few cells that stand for a field. They are copied at once, and formatted only if they are read."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rtwin.agreement.display import WIDEST_PLACE, clip, show_pair
from rtwin.agreement.equal import Gauge
from rtwin.agreement.forms.columns import Column, Mask
from rtwin.labels import Positions
from rtwin.results.comparison import Cell


class ShownCells(Sequence[Cell]):
    """Compares and pickles as the tuple of its cells."""

    def __init__(
        self,
        sides: tuple[Column, Column],
        at: Positions,
        where: Callable[[int], str],
        gauge: Gauge | None,
        differs: Mask,
    ) -> None:
        self._r, self._python = sides[0].take(at), sides[1].take(at)
        self._gauge = gauge and gauge.on(self._r, self._python, at)
        self._at, self._where, self._differs = at, where, differs[at]

    def pick(self, positions: list[int]) -> list[Cell]:
        """The cells that stand at these positions of the field."""
        order = self._at.tolist()
        return self._format([order.index(position) for position in positions])

    @cached_property
    def _cells(self) -> tuple[Cell, ...]:
        return tuple(self._format(range(len(self))))

    def _format(self, places: Sequence[int]) -> list[Cell]:
        r, python = self._r, self._python
        sizes: dict[int, tuple[float | None, float | None]] = dict.fromkeys(places, (None, None))
        if self._gauge and (present := [at for at in places if not (r.missing[at] or python.missing[at])]):
            with np.errstate(all="ignore"):
                measured = self._gauge.measure(present)
            pairs = zip(measured.gap.tolist(), measured.allowed.tolist(), strict=True)
            sizes |= dict(zip(present, pairs, strict=True))
        is_real = r.kind == "numbers" and r.values.dtype.kind != "c"
        return [
            Cell(
                clip(self._where(int(self._at[at])), WIDEST_PLACE),
                *show_pair(r.item(at), python.item(at)),
                *sizes[at],
                agrees=not self._differs[at],
                r_number=float(r.values[at]) if is_real and not r.missing[at] else None,
            )
            for at in places
        ]

    def __len__(self) -> int:
        return len(self._at)

    def __getitem__(self, at: Any) -> Any:
        return self._cells[at]

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._cells)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._cells == tuple(other)

    def __hash__(self) -> int:
        return hash(self._cells)

    def __repr__(self) -> str:
        return repr(self._cells)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._cells,)
