"""What one script made, step by step. read_history.py and lineage.py fill these types in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rtwin.diagnose.trace.row_match import LARGE, RowMatch, match_rows
from rtwin.diagnose.trace.tokens import Tokens
from rtwin.diagnose.trace.vectors import Vector
from rtwin.rcode.lexer import Language

RETURNED = "<returned>"  # the variable that holds a function's value


@dataclass(frozen=True)
class Statement:
    file: Path  # the user's file, not the scratch copy
    first: int
    last: int
    code: Tokens = field(compare=False)
    heads: tuple["Statement", ...] = field(default=(), compare=False)  # of the `if` and `for` around it


@dataclass(eq=False)
class Step:
    """One run of a statement."""

    statement: Statement
    kind: str
    scope: int  # 0 at the top level
    outer: "Step | None"  # the loop or the call that it runs in
    context: Tokens  # other code that affects it: the `if` around it, its caller, the text in a variable
    order: int = 0  # in which the steps ended; 0 if this one never did
    time: float = 0.0
    inputs: list["RecordedTable"] = field(default_factory=list)
    inner: list["Step"] = field(default_factory=list)
    gathers: list["Step"] = field(default_factory=list)  # the loops that made the pieces which it combines
    writers: list["Step"] = field(default_factory=list)  # those that wrote the files which it reads
    tables: list["RecordedTable"] = field(default_factory=list)  # those that it made or changed
    made: list["Version"] = field(default_factory=list)

    @property
    def caller(self) -> "Step | None":
        """The step that called the function which this one is in."""
        return next((step for step in self.outwards() if step.scope != self.scope), None)

    def outwards(self) -> Iterator["Step"]:
        step: Step | None = self
        while step:
            yield step
            step = step.outer

    def inwards(self) -> Iterator["Step"]:
        for step in self.inner:
            yield from step.inwards()
            yield step


@dataclass(eq=False)
class Rows:
    """Some rows in some order. Tables share them until a step filters, joins, sorts or sums up."""

    length: int
    step: Step
    columns: dict[Vector, "RecordedColumn"] = field(default_factory=dict)  # all that these rows ever had
    parent: "Rows | None" = None  # the rows that most of these were taken from
    uses: list["RecordedColumn"] = field(default_factory=list)  # the columns by which they were chosen
    _row_matches: dict["Rows", RowMatch | None] = field(default_factory=dict)

    def match(self, other: "Rows") -> RowMatch | None:
        """Which of these rows is which of the other's. None if the two are unrelated."""
        if other not in self._row_matches:
            if other is self:
                self._row_matches[other] = RowMatch.by_position(self.length)
            elif self in other._row_matches:
                known = other._row_matches[self]
                self._row_matches[other] = known and known.swapped
            elif self.columns and other.columns:
                self._row_matches[other] = self._inherited(other) or match_rows(
                    [*self.columns], [*other.columns]
                )
        return self._row_matches.get(other)

    def _inherited(self, other: "Rows") -> RowMatch | None:
        """For large tables, derive the match from the parent's match, which saves a join."""
        for child, rest in (self, other), (other, self):
            if child.length > LARGE and child.parent and child not in rest.ancestry():
                first, second = child.match(child.parent), child.parent.match(rest)
                if first and second and len(first) == child.length:
                    found = first.then(second, child.parent.length)
                    return found if child is self else found.swapped
        return None

    @cached_property
    def whole(self) -> "Rows":
        """The rows that these are a group of, if a step handed a function one group after another."""
        variables = {table.variable for table in self.step.tables if table.rows is self}
        groups = {table.rows for table in self.step.tables if table.variable in variables and not table.path}
        return self.parent if self.parent and len(groups) > 1 else self

    def ancestry(self) -> list["Rows"]:
        """These rows, their parent, and so on."""
        return [self, *self.parent.ancestry()] if self.parent else [self]


@dataclass(eq=False)
class Version:
    """A column's values, at the step that computed them. Filters, sorts and new names only pass it on."""

    vector: Vector | None  # None for a value that cannot be looked into
    rows: Rows
    step: Step
    table: "RecordedTable"
    name: str
    code: Tokens  # the part of the statement that made it
    uses: list["RecordedColumn"]
    names: set[str] = field(default_factory=set)  # every name that it had
    fed_by: list[Step] = field(default_factory=list)  # if a loop fills it: the steps that feed it

    def past(self) -> set["Version"]:
        """All that it was made from, however indirectly."""
        found: set[Version] = set()
        waiting = [self]
        for version in waiting:
            fresh = {use.version for use in version.uses} - found
            found |= fresh
            waiting += fresh
        return found


@dataclass(frozen=True, eq=False)
class RecordedColumn:
    """A version as one table holds it."""

    name: str
    vector: Vector | None
    version: Version
    rows: Rows


@dataclass(eq=False)
class RecordedTable:
    """A frame, a vector, a model's coefficients or an opaque value, in a variable or a part of one."""

    variable: str
    path: str
    kind: str
    labels: int  # how many of the columns, from the left, name the rows
    step: Step
    rows: Rows
    columns: list[RecordedColumn] = field(default_factory=list)
    is_output: bool = False  # the step wrote or printed it; `variable` is the name of any file

    @property
    def name(self) -> str:
        return self.variable + self.path

    @property
    def is_global(self) -> bool:
        """Whether it is the whole of a variable at the top level."""
        return not (self.step.scope or self.path or self.is_output or self.variable == RETURNED)

    @property
    def is_loop_variable(self) -> bool:
        heads = (statement.code.tokens for statement in (*self.step.statement.heads, self.step.statement))
        loops = [tokens for tokens in heads if tokens[:1] == ("for",) and "in" in tokens]
        return any(self.variable in tokens[: tokens.index("in")] for tokens in loops)

    @property
    def is_counter(self) -> bool:
        """Whether it is a loop's variable with one value, which R may count from 1 and Python from 0."""
        return self.rows.length == 1 and self.is_loop_variable


@dataclass
class History:
    language: Language
    steps: list[Step] = field(default_factory=list)  # those that ended, in that order
    variables: dict[tuple[int, str], list[RecordedTable]] = field(
        default_factory=dict
    )  # by scope and name, at the end
    sources: dict[Path, str] = field(default_factory=dict)

    @property
    def versions(self) -> list[Version]:
        return [version for step in self.steps for version in step.made]
