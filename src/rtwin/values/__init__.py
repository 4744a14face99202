"""The types that the parts of rtwin exchange."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False, repr=False)
class ROpaque:
    """Stands in a list for what is not data, such as a function."""

    what: str
    why: str | None = None  # why it cannot be compared, where that is more than being no data

    def __repr__(self) -> str:
        return f"<{self.what} in R>"


class RRecord(dict[str, Any]):
    """A named R list that has a class and no model family: a dict that remembers the class."""

    def __init__(self, members: Any = (), r_class: tuple[str, ...] = ()) -> None:
        super().__init__(members)
        self.r_class = r_class


class RModel(Mapping[str, Any]):
    """A fitted R model or test: a read-only mapping of its tidy fields, which also answers to R's members.

    Where a member and a field have one name, `model[name]` is the member, as `model$name` is in R.

    fields: the tidy fields alone. One that R gave as NULL does not apply, and is named in `inapplicable`.
    members: the R object's own elements or slots, if its family keeps them.
    details: what the family's R function returned under `.details`. It helps to compare but is not a result.
    version: the family's version when R made the fields.
    renames: the user's `rename=`, while the model is being compared.
    """

    def __init__(
        self, family: str, r_class: tuple[str, ...], fields: Mapping[str, Any], renames: Any = None
    ) -> None:
        self.family = family
        self.renames = renames
        self.r_class = r_class
        given = dict(fields)
        self.details: Mapping[str, Any] = given.pop(".details", None) or {}
        self.version = int(given.pop(".version", 1))
        members = given.pop(".members", None)
        self.members: Mapping[str, Any] = members if isinstance(members, Mapping) else {}
        self.inapplicable = frozenset(name for name, value in given.items() if value is None)
        self.fields: Mapping[str, Any] = {name: value for name, value in given.items() if value is not None}

    def with_fields(self, fields: Mapping[str, Any]) -> "RModel":
        """This model with other fields, and no members."""
        about = {".details": self.details, ".version": self.version}
        return RModel(
            self.family, self.r_class, {**dict.fromkeys(self.inapplicable), **about, **fields}, self.renames
        )

    def __getitem__(self, name: str) -> Any:
        return self.members[name] if name in self.members else self.fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __repr__(self) -> str:
        return f"<R {self.r_class[0]}: {', '.join(self)}>"


@dataclass(frozen=True)
class Field:
    """One quantity from both sides. Labels are matched afterwards, so each side keeps its own."""

    name: str
    r: Any
    python: Any
    rtol: float = 1e-8
    floor: Any = 0.0  # absolute allowance: a number, or an array that broadcasts to `r`
    converted: str | None = None  # how Python's definition was turned into R's
    decisive: bool = False  # if it differs, it is said first, and fields of another length are left out
    # The field with no allowance for where a fit stopped. A user's own rtol is held against this.
    reported: "Field | None" = None


@dataclass(frozen=True)
class Pairing:
    """Two models, field by field."""

    fields: tuple[Field, ...]
    missing: Mapping[str, str] = field(default_factory=dict)  # required but absent, and why
    not_compared: Mapping[str, str] = field(default_factory=dict)  # field, and why
    invariances: tuple[str, ...] = ()  # each one used, such as "signs of PC2, PC3 flipped"
    hints: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # field: (cause, text), if it differs
    family: str = ""  # what the verdict calls the two
