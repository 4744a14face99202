"""Visit each pair of parts under the rules that hold for it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rtwin.agreement.align.nodes import Branch, ColumnPair, Mismatch, Paired, Place, Table, Unusable, descend
from rtwin.agreement.align.pooling import EVERY
from rtwin.agreement.align.tree import Aligner
from rtwin.agreement.findings import FailedVector, Findings
from rtwin.agreement.forms.grid import as_grid, is_scalar
from rtwin.agreement.judge import cells, fits
from rtwin.agreement.judge.tables import TableJudge
from rtwin.agreement.options import Options, Rules
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Words
from rtwin.results.comparison import Alignment, Difference, NotCompared, Quantity

MOST_UNORDERED_ITEMS = 200  # each is tried against each


@dataclass(slots=True)
class Walker:
    aligner: Aligner
    found: Findings
    judge: cells.CellJudge = cells.judge

    @property
    def options(self) -> Options:
        return self.aligner.options

    def visit(self, node: Paired, above: Rules, is_root: bool = False) -> None:
        rules = self._admit(node, above, is_root)
        if rules is None:
            return
        match node:
            case Mismatch():
                self.found.differences.append(
                    Difference(node.place.field, node.kind, node.summary, node.examples)
                )
            case Unusable():
                is_asked_for = any(
                    self.options.mentions(one, node.place.names()) for one in ("only", "known")
                )
                if node.excuse is None or is_asked_for:
                    raise node.error
                self.found.not_compared.append(NotCompared(node.place.field, node.excuse))
            case Table():
                self._table(node, rules)
            case Branch():
                self._group(node, rules)

    def apart(self, node: Paired, rules: Rules) -> Findings:
        """What a visit would find, without adding it to the findings."""
        found = Findings()
        Walker(self.aligner, found, self.judge).visit(node, rules)
        return found

    def _admit(self, node: Paired | ColumnPair, above: Rules, is_root: bool = False) -> Rules | None:
        """The node's rules, or None if the user left it out."""
        rules = self.options.rules(above, node.place.names() if self.options.fields else (), is_root)
        if isinstance(node, Mismatch) and node.lone is not None and not rules.ignored:
            self.found.lone.append(node)
        if rules.ignored:
            reason = Message("ignored")
        elif rules.wanted or any(self.options.mentions("only", part.place.names()) for part in descend(node)):
            return rules
        else:
            reason = Message("not in only=")
        self.found.not_compared.append(NotCompared(node.place.field, reason))
        return None

    def _table(self, table: Table, rules: Rules) -> None:
        self.found.alignments += table.alignments
        if table.field is not None and table.field.converted:
            self.found.alignments.append(Alignment(table.place.field, "conversion", table.field.converted))
        if any(one.kind == "column order" for one in table.alignments):
            self._judge_order(table.place, rules, Message("the columns are in another order"))
        columns = []
        for child in table.children:
            if isinstance(child, Mismatch):
                self.visit(child, rules)
            elif child in table.key:
                columns.append((child, rules))
            elif (its_rules := self._admit(child, rules)) is not None:
                columns.append((child, its_rules))
        TableJudge(table, rules, self.options, self.found, self.judge, self.inspect).run(columns)

    def _judge_order(self, place: Place, rules: Rules, summary: Message) -> None:
        if self.options.profile == "functions" and rules.up_to != "order":
            self.found.differences.append(Difference(place.field, "order", summary))

    def _group(self, group: Branch, rules: Rules) -> None:
        found, start = self.found, len(self.found.differences)
        found.alignments += group.alignments
        found.not_compared += group.not_compared
        if group.labelled:
            self._note_positions(group)
        if group.is_reordered:
            self._judge_order(group.place, rules, Message("the names are in another order"))
        if group.pairing is not None:
            found.extend(fits.judge_fields(group, rules, self.aligner, partial(self.apart, rules=rules)))
        elif group.items is not None and rules.up_to == "order":
            self._unordered(group, rules)
        elif group.as_vectors is not None and (rules.by_position or rules.up_to not in (None, "order")):
            self._as_whole(group, rules)
        else:
            for child in group.children:
                self.visit(child, rules)
            if (as_vectors := group.as_vectors) is not None and len(found.differences) > start:
                fields = [difference.field for difference in found.differences[start:]]
                found.vectors.append(FailedVector(fields, lambda: self.inspect(*as_vectors(), rules)))

    def _note_positions(self, group: Branch) -> None:
        """A vector's labels may be data, so a confidential run calls its fields by their positions."""
        outer = dict(self.found.placeholders).get(group.place.field) if group.place.path else None
        for at, child in enumerate(group.children):
            fields = (node.place.field for node in descend(child) if EVERY not in node.place.path)
            self.found.placeholders += [(field, outer or group.place.item(at).field) for field in fields]

    def _as_whole(self, group: Branch, rules: Rules) -> None:
        """One sign serves a whole vector. Cell by cell, each would get its own."""
        assert group.as_vectors is not None
        if any(self.options.fields.intersection(child.place.names()) for child in group.children):
            text = (
                "{}: {} holds for the vector as a whole, so no option can name one of its cells. "
                "Select the cells before the check."
            )
            option = f"up_to={rules.up_to!r}" if rules.up_to else "by_position"
            raise RtwinError(Message(text, group.place.field, Words(option)))
        node = self.aligner.pair(*group.as_vectors(), group.place)
        if isinstance(node, Table):
            self._table(node, rules)
        else:
            self.visit(node, rules)

    def _unordered(self, group: Branch, rules: Rules) -> None:
        from scipy.optimize import linear_sum_assignment

        assert group.items is not None
        if len(group.children) > MOST_UNORDERED_ITEMS:
            text = "up_to='order' takes at most {} nested items. Use a frame."
            raise RtwinError(Message(text, Count(MOST_UNORDERED_ITEMS)))
        in_r, in_python = group.items

        def pair(at: int, other: int) -> Paired:
            return self.aligner.pair(in_r[at], in_python[other], group.place.item(at))

        differs = np.zeros((len(in_r), len(in_python)), dtype=bool)
        for at, other in np.ndindex(differs.shape):
            differs[at, other] = bool(self.apart(pair(at, other), rules).differences)
        self.found.alignments.append(
            Alignment(group.place.field, "invariance", Message("compared up to order"))
        )
        for at, other in zip(*linear_sum_assignment(differs), strict=True):
            self.visit(pair(at, other), rules)

    def inspect(self, r: Any, python: Any, rules: Rules) -> Findings:
        """Compare two values that stand inside a field, under that field's rules."""
        found = Findings()
        grids = [as_grid(value) for value in (r, python) if is_scalar(value)]
        if any(grid is not None and grid.column(0).kind == "objects" for grid in grids):
            same = type(r) is type(python) and r == python
            found.quantities.append(Quantity("", "agrees" if same else "differs", 1))
            if not same:
                found.differences.append(Difference("", "values", Message("differs")))
            return found
        aligner = Aligner(self.options.without_fields(pooling=not rules.up_to), self.aligner.pair_models)
        Walker(aligner, found).visit(
            aligner.pair(r, python, Place()), replace(rules, known=None, wanted=True)
        )
        self.found.doubts += found.doubts
        return found
