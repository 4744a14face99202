"""What the search needs of an input file, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from rtwin.search.candidates import Cell, InputVector
from rtwin.search.edits import Edit

# Edits go into the first rows, so the cost of planning them does not grow with the file.
MOST_ROWS = 2000


class InputTable(ABC):
    path: Path
    columns: list[
        InputVector
    ]  # of the first `MOST_ROWS` rows; none if the file is not a table with named columns
    can_repeat_rows = True
    can_drop_levels = True  # False too if the file has more rows than `columns` shows

    @abstractmethod
    def edited(self, edits: Sequence[Edit]) -> bytes:
        """The whole file, with these edits."""

    def shown(self, column: int, value: Cell) -> str:
        """The value as it stands in the file."""
        if isinstance(value, float):
            return f"{value:.0f}" if value.is_integer() else f"{value:.12f}".rstrip("0")
        return "" if value is None else str(value)


def copies_of_rows(columns: list[InputVector], edits: Sequence[Edit]) -> dict[int, int]:
    """How often each row is to be written, where that is not once."""
    copies = {edit.row: 2 for edit in edits if edit.action == "repeat row"}
    for edit in edits:
        if edit.action == "drop level":
            copies |= {row: 0 for row, value in enumerate(columns[edit.column].values) if value == edit.value}
    return copies
