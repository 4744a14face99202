"""What to say of a result that has no partner, and which of the port's values may be meant."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from rtwin.message import Count, Message, Name
from rtwin.results.journal import Check
from rtwin.results.proposal import Proposal
from rtwin.scripts.results.items import OutputItem, variable_item
from rtwin.scripts.results.judging import ItemJudge, described
from rtwin.scripts.results.likeness import RELATED, is_distinctive, likeness
from rtwin.scripts.results.record import FinalVariable, SideRecord
from rtwin.values import ROpaque

_MOST_CANDIDATES = 500
_MOST_CODE = 70  # characters
_SIMILAR_NAME = 0.6  # as `lower` and `lower_limit` are


class Spare:
    """The port's values that are no result's partner."""

    def __init__(
        self, record: SideRecord, shown: Sequence[OutputItem], taken: Iterable[OutputItem], judge: ItemJudge
    ) -> None:
        self._record, self._shown, self._judge = record, shown, judge
        self._taken = {item.root for item in taken}

    @cached_property
    def _candidates(self) -> list[OutputItem]:
        """The latest first, since a result comes after the temporaries that it is made from."""
        names = {item.variable for item in self._taken}
        variables = [variable_item(one) for name, one in self._record.variables.items() if name not in names]
        printed = [item for item in self._shown if item not in self._taken and not item.is_behind]
        return [*printed[:_MOST_CANDIDATES], *variables[::-1]]

    def no_partner(self, names: Sequence[str], alone: Sequence[OutputItem], among: int) -> Check:
        """`among` is how many items the result has, if the others agree."""
        name, first = Name(names[0]), alone[0]
        how = Message("To leave it out, pass {}", Proposal.of({"ignore": [name]}, Message()).flags)
        if isinstance(first.value, ROpaque) and len(alone) == 1:
            reason = first.value.why or Message("It is {}, which cannot be compared.", first.value.what)
            return Check(name, None, Message("{}\n{}", reason, how), no_verdict="not understood")
        if among:
            labels = Message(", ").join(Name(item.label) for item in alone[:5] if item.label)
            template = "{} of its {} have no partner among what the port prints{}{}. The others agree."
            reason = Message(
                template, Count(len(alone)), Count(among, "value"), Message(": " if labels else ""), labels
            )
        elif isinstance(first.source, FinalVariable):
            reason = Message("The port has no such value named {}, and prints none that fits.", name)
        else:
            assert first.statement
            code = " ".join(first.statement.code.split())
            code = code if len(code) <= _MOST_CODE else f"{code[:_MOST_CODE]}..."
            reason = Message("The port prints no value that fits {}", code)
        proposals = () if among or len(alone) > 1 else self._proposals(name, first)
        return Check(name, None, Message("{}\n{}", reason, how), no_verdict="no partner", proposals=proposals)

    def _proposals(self, name: str, item: OutputItem) -> tuple[Proposal, ...]:
        candidates = self._candidates
        if not candidates:
            return ()
        alike = likeness([item], candidates, self._judge)
        # TRUE, or 2, agrees with much that has nothing to do with it.
        agrees = alike.agrees[0] & (is_distinctive(item) | (alike.signs[0] > 0))

        def rank(at: int) -> tuple[bool, bool, float]:
            return alike.names[0, at] >= _SIMILAR_NAME, bool(agrees[at]), float(alike.strength[0, at])

        best = max(alike.is_comparable[0].nonzero()[0], key=rank, default=None)
        if best is None or not (any(rank(best)[:2]) or alike.strength[0, best] >= RELATED):
            return ()
        partner = candidates[best]
        comparison = self._judge.compare(item, partner)
        if comparison is None:
            return ()
        if isinstance(partner.source, FinalVariable):
            overlooks = Message("the difference in names")
        elif partner.is_seen:
            overlooks = Message("the order of printing")
        else:
            overlooks = Message("that the port does not print it")
        options = {"rename": {name: names_of(partner, self._shown)[0]}}
        return (Proposal.of(options, overlooks, agrees=comparison.agrees),)


def names_of(item: OutputItem, shown: Sequence[OutputItem]) -> tuple[Message, ...]:
    """As `--rename` takes one of the port's items: "p.py:7", and "p.py:7#2" if that line prints several."""
    place = described(item)
    fellows = [
        one for one in shown if one.statement is item.statement and one.kind == item.kind and item.statement
    ]
    if len(fellows) < 2:
        return (place,)
    return Name(f"{place}#{fellows.index(item) + 1}"), place
