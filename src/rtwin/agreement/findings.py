"""What a comparison has found so far."""

from dataclasses import dataclass, field, replace

from rtwin.agreement.details import Detail
from rtwin.results.comparison import (
    Alignment,
    Comparison,
    Difference,
    Hint,
    KnownDifference,
    NotCompared,
    Quantity,
)


@dataclass
class Findings:
    quantities: list[Quantity] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    alignments: list[Alignment] = field(default_factory=list)
    known: list[KnownDifference] = field(default_factory=list)
    not_compared: list[NotCompared] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)
    stand_ins: dict[str, str] = field(default_factory=dict)
    rows: str = ""  # how the last table's rows were matched

    def extend(self, other: "Findings") -> None:
        self.quantities += other.quantities
        self.differences += other.differences
        self.alignments += other.alignments
        self.known += other.known
        self.not_compared += other.not_compared
        self.details += other.details
        self.stand_ins |= other.stand_ins

    def explain(self, hint: Hint | None, start: int = 0) -> None:
        """Give `hint` to the difference at `start`, if there is one."""
        if hint is not None and start < len(self.differences):
            found = self.differences[start]
            self.differences[start] = replace(found, hints=(*found.hints, replace(hint, field=found.field)))

    def drop_hints(self, start: int = 0) -> None:
        self.differences[start:] = [replace(found, hints=()) for found in self.differences[start:]]

    def result(self, scope: str) -> Comparison:
        return Comparison(
            scope,
            tuple(self.quantities),
            tuple(self.differences),
            tuple(self.alignments),
            tuple(self.known),
            tuple(self.not_compared),
            stand_ins=tuple(self.stand_ins.items()),
            details=tuple(self.details),
        )
