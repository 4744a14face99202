"""One run of the strict comparison, and a guess at what to try next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rtwin.agreement.align.nodes import Paired, Table
from rtwin.agreement.findings import FailedTable, Findings
from rtwin.message import Message

MOST_LISTED = 5  # fields that get the same entry; for more, one option serves all


class Guess(NamedTuple):
    options: dict[str, Any]  # each replaces the user's option of that name, so it includes the user's entries
    overlooks: Message
    is_step: bool = False  # it is worth keeping even if a difference remains, provided that it helps
    is_sure: bool = False  # and even if it does not help yet


@dataclass(frozen=True)
class StrictRun:
    options: Mapping[str, Any]
    root: Paired
    found: Findings

    @property
    def agrees(self) -> bool:
        return bool(self.found.quantities) and not (self.found.differences or self.found.doubts)

    @property
    def plain_tables(self) -> list[FailedTable]:
        """The tables that differ, but for the fields of models, which take few options."""
        return [failed for failed in self.found.tables if failed.model is None]

    @property
    def lines_up(self) -> bool:
        """Whether most of the cells agree, so that what still differs is worth reading."""
        return self._agreeing() > self._differing()

    def is_closer_than(self, other: "StrictRun") -> bool:
        """Whether at least half of what was wrong is gone, or twice as much is right."""
        more = self._agreeing() > other._agreeing()
        return self.lines_up and (more or 2 * self._differing() < other._differing())

    def for_fields(self, keyword: str, entries: Mapping[Any, Any]) -> Any:
        """The option's value that gives each field its entry. None if the user's is in the way."""
        given = self.options.get(keyword)
        if given is None:
            is_for_all = isinstance(self.root, Table) or self.root.place.field in entries
            is_for_all = is_for_all or (
                len(entries) > MOST_LISTED and len(set(map(str, entries.values()))) == 1
            )
            return next(iter(entries.values())) if is_for_all else dict(entries)
        if isinstance(given, Mapping) and given.keys().isdisjoint(entries):
            return {**given, **entries}
        return None

    def with_names(self, keyword: str, names: Iterable[str]) -> list[str]:
        """The user's list of fields for this option, and these."""
        given = self.options.get(keyword) or []
        return list(dict.fromkeys([*([given] if isinstance(given, str) else given), *names]))

    def _agreeing(self) -> int:
        return sum(quantity.cells - quantity.differing for quantity in self.found.quantities)

    def _differing(self) -> int:
        matchings = (failed.rows.matching for failed in self.found.tables if failed.rows)
        lone = sum(len(one.only_r) + len(one.only_python) for one in matchings if one)
        return lone + sum(quantity.differing for quantity in self.found.quantities)
