"""What a fitted tree is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Test:
    """The test of independence between one predictor and the response, in one node."""

    __test__ = False  # pytest would collect it by its name

    statistic: float
    p_value: float  # adjusted for the number of predictors tested


@dataclass(frozen=True)
class Split:
    """Rows go left if their value is at most `point`, or, for a factor, is one of `left_levels`."""

    variable: Any
    column: int
    left_share: float  # of the rows that have a value; the others go left with this probability
    point: float | None = None
    left_levels: tuple[Any, ...] | None = None
    right_levels: tuple[Any, ...] | None = None
    ordered: bool = True
    rivals: tuple["Split", ...] = ()  # exactly as good; R chooses among them by its rounding errors

    @property
    def tied(self) -> bool:
        return bool(self.rivals)

    def conditions(self, digits: int = 7) -> tuple[str, str]:
        """The conditions for going left and for going right, in words."""
        if self.left_levels is None or self.right_levels is None:
            bound = f"{self.point:.{digits}g}"
        elif self.ordered:
            bound = str(self.left_levels[-1])
        else:
            left, right = (", ".join(map(str, side)) for side in (self.left_levels, self.right_levels))
            return f"in {left}", f"in {right}"
        return f"<= {bound}", f"> {bound}"

    def __str__(self) -> str:
        return f"{self.variable} {self.conditions()[0]}"


@dataclass(frozen=True)
class TreeNode:
    """Nodes are numbered as in R: from 1, depth first, left first."""

    id: int
    depth: int
    size: int
    prediction: Any  # the mean, or the commonest class
    probabilities: tuple[float, ...] | None
    error: float  # the sum of squares, or the share misclassified
    tests: Mapping[Any, Test] = field(default_factory=dict)
    split: Split | None = None
    children: tuple[int, ...] = ()
