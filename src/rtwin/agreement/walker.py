"""Visit each pair of parts under the rules that hold for it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rtwin.agreement import cells, fits
from rtwin.agreement.findings import Findings
from rtwin.agreement.grid import as_grid, is_scalar
from rtwin.agreement.nodes import ColumnPair, Group, Mismatch, Paired, Place, Table, Unusable, descend
from rtwin.agreement.options import DEFAULTS, Options, Rules
from rtwin.agreement.pooling import EVERY
from rtwin.agreement.tables import TableComparison
from rtwin.agreement.tree import pair_values
from rtwin.errors import RtwinError
from rtwin.results.comparison import Alignment, Difference, NotCompared, Quantity

MOST_UNORDERED_ITEMS = 200  # each is tried against each


@dataclass(slots=True)
class Walker:
    options: Options
    found: Findings
    family: str | None = None
    judge: cells.Judge = cells.judge
    hints: bool = True

    def visit(self, node: Paired, above: Rules, top: bool = False) -> None:
        rules = self._admit(node, above, top)
        if rules is None:
            return
        match node:
            case Mismatch():
                self.found.differences.append(
                    Difference(node.place.field, node.kind, node.summary, node.examples)
                )
            case Unusable():
                asked = {*self.options.by_field["only"], *self.options.by_field["known"]}
                if node.excuse is None or not asked.isdisjoint(node.place.spellings()):
                    raise node.error
                self.found.not_compared.append(NotCompared(node.place.field, node.excuse))
            case Table():
                self._table(node, rules, top)
            case Group():
                self._group(node, rules)

    def _admit(self, node: Paired | ColumnPair, above: Rules, top: bool = False) -> Rules | None:
        """The node's rules, or None if the user left it out."""
        rules = self.options.rules(above, node.place.spellings() if self.options.fields else (), top)
        if rules.wanted and not rules.ignored:
            return rules
        only = self.options.by_field["only"].keys()
        if rules.ignored or not any(only & set(part.place.spellings()) for part in descend(node)):
            reason = "in ignore=" if rules.ignored else "not in only="
            self.found.not_compared.append(NotCompared(node.place.field, reason))
            return None
        return rules

    def _table(self, table: Table, rules: Rules, alone: bool = False) -> None:
        self.found.alignments += table.alignments
        if table.field is not None and table.field.converted:
            self.found.alignments.append(Alignment(table.place.field, "conversion", table.field.converted))
        columns = []
        for child in table.children:
            if isinstance(child, Mismatch):
                self.visit(child, rules)
            elif child in table.key:
                columns.append((child, rules))
            elif (its_rules := self._admit(child, rules)) is not None:
                columns.append((child, its_rules))
        TableComparison(
            table, rules, self.family, self.inspect, self.found, self.judge, alone, self.hints
        ).run(columns)

    def _group(self, group: Group, rules: Rules) -> None:
        self.found.alignments += group.alignments
        self.found.not_compared += group.not_compared
        for at, child in enumerate(group.children if group.labelled else ()):
            fields = (node.place.field for node in descend(child) if EVERY not in node.place.path)
            stand_in = self.found.stand_ins.get(group.place.field) or group.place.item(at).field
            self.found.stand_ins |= dict.fromkeys(fields, stand_in)
        start = len(self.found.differences)
        if group.pairing is not None:
            visit = partial(self._apart, rules=rules, family=group.pairing.family)
            self.found.extend(fits.judge_fields(group, rules, self.options, visit))
        elif group.items is not None and rules.up_to == "order":
            self._unordered(group, rules)
        elif group.as_vectors is not None and rules.up_to not in (None, "order"):
            self._as_whole(group, rules)
            return
        else:
            for child in group.children:
                self.visit(child, rules)
        if group.as_vectors is None or len(self.found.differences) == start:
            return
        # Some causes, such as a penalty, show only in all the cells together.
        if hints := self.inspect(*group.as_vectors(), rules, hints=self.hints).result("").hints:
            self.found.drop_hints(start)
            self.found.explain(hints[0], start)

    def _as_whole(self, group: Group, rules: Rules) -> None:
        """One sign serves a whole vector. Cell by cell, each would get its own."""
        assert group.as_vectors is not None
        if any(self.options.fields.intersection(child.place.spellings()) for child in group.children):
            raise RtwinError(
                f"{group.place.field}: up_to={rules.up_to!r} holds for the vector as a whole, "
                "so no option can name one of its cells. Select the cells before the check."
            )
        node = pair_values(*group.as_vectors(), group.place, self.options)
        if isinstance(node, Table):
            self._table(node, rules)
        else:
            self.visit(node, rules)

    def _apart(self, node: Paired, rules: Rules, family: str | None) -> Findings:
        found = Findings()
        replace(self, found=found, family=family).visit(node, rules)
        return found

    def _unordered(self, group: Group, rules: Rules) -> None:
        from scipy.optimize import linear_sum_assignment

        assert group.items is not None
        if len(group.children) > MOST_UNORDERED_ITEMS:
            raise RtwinError(f"up_to='order' takes at most {MOST_UNORDERED_ITEMS} nested items. Use a frame.")
        ours, theirs = group.items

        def pair(at: int, other: int) -> Paired:
            return pair_values(ours[at], theirs[other], group.place.item(at), self.options)

        quiet = replace(self, hints=False)
        faults = np.zeros((len(ours), len(theirs)), dtype=bool)
        for at, other in np.ndindex(faults.shape):
            faults[at, other] = bool(quiet._apart(pair(at, other), rules, self.family).differences)
        self.found.alignments.append(Alignment(group.place.field, "invariance", "compared up to order"))
        for at, other in zip(*linear_sum_assignment(faults), strict=True):
            self.visit(pair(at, other), rules)

    def inspect(self, r: Any, python: Any, rules: Rules, hints: bool = False) -> Findings:
        """Compare two values that stand inside a field, under that field's rules."""
        found = Findings()
        grids = [as_grid(value) for value in (r, python) if is_scalar(value)]
        if any(grid is not None and grid.column(0).kind == "objects" for grid in grids):
            same = type(r) is type(python) and r == python
            found.quantities.append(Quantity("", "agrees" if same else "differs", 1))
            found.differences += [] if same else [Difference("", "values", "differs")]
        else:
            plain = Options(pooling=False) if rules.up_to else DEFAULTS
            plain.pair_models = self.options.pair_models
            inner = replace(rules, known=None, wanted=True)
            Walker(plain, found, self.family, hints=hints).visit(
                pair_values(r, python, Place(), plain), inner
            )
        return found
