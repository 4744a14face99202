"""Statistical agreement: is Python's gap from R smaller than what another seed does to R?"""

import math
import numbers
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rtwin.agreement.align.tree import PairModels
from rtwin.agreement.display import verb
from rtwin.agreement.findings import Findings
from rtwin.agreement.options import KeyOption, Names, Options, Tolerance
from rtwin.agreement.seeded import equivalence
from rtwin.agreement.seeded.fields import judge_field, judge_together, varies
from rtwin.agreement.seeded.stacks import Stack, as_runs, stack
from rtwin.agreement.verdict import NOTHING_TO_COMPARE, NothingToCompare
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Words
from rtwin.results.comparison import Comparison, Difference, NotCompared
from rtwin.results.proposal import NoVerdict

MOST_LISTED = 15  # fields that are left open


def judge_runs(
    r_runs: Any,
    python_runs: Any,
    pair_models: PairModels,
    *,
    margin: float = 1.0,
    rtol: Tolerance = None,
    atol: Tolerance = None,
    key: KeyOption = None,
    rename: Mapping[Any, Any] | None = None,
    only: Names = None,
    ignore: Names = None,
    by_position: bool | Names = None,
) -> Comparison:
    """Compare Python's seeded runs with R's. Each side is a list with one entry for each seed.

    An entry is anything that `compare` takes, as long as it holds numbers. The allowed gap between
    the two means is `margin` of R's standard deviations from seed to seed, plus `atol + rtol * |R|`.
    The other keywords are those of `compare`.

    Raises RtwinError if the runs show neither that the gap is within this nor that it is beyond.
    """
    if isinstance(margin, bool) or not isinstance(margin, numbers.Real) or not 0 <= float(margin) < math.inf:
        raise RtwinError(Message("margin is a number of standard deviations, 0 or more, not {!r}.", margin))
    runs = as_runs(r_runs, "R"), as_runs(python_runs, "Python")
    options = Options(
        rtol=rtol,
        atol=atol,
        key=key,
        by_position=by_position,
        rename=rename,
        only=only,
        ignore=ignore,
        pooling=False,
    )
    stacks, found = stack(*runs, options, pair_models)
    fields = [part for whole in stacks if (part := _present(whole, found)) is not None]
    if not found.differences:
        _require_noise(fields)
    doubts = {part.field: doubt for part in fields if (doubt := judge_field(part, margin, found))}
    if not found.differences:
        judge_together(fields, margin, found)
    sizes = Message("{} in R and {} in Python", Count(len(runs[0]), "run"), Count(len(runs[1])))
    if doubts and not found.differences:
        lines = [Message("  {}: {}", name, doubt) for name, doubt in doubts.items()]
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED:] = [Message("  and {} more", Count(len(lines) - MOST_LISTED))]
        template = (
            "{} show neither agreement nor a difference.\n{}\n"
            "Add seeds, or say with rtol= or atol= how large a gap is of no concern."
        )
        raise NoVerdict(Message(template, sizes, Message("\n").join(lines)))
    found.not_compared += [NotCompared(name, Message("these runs leave it open")) for name in doubts]
    differing = {difference.field for difference in found.differences}
    scope = Message("{}, {}", Count(len(differing | {part.field for part in fields}), "field"), sizes)
    if differing:
        scope = Message("{} of {}", Count(len(differing)), scope)
    return replace(found.result(scope), statistical=True)


def _present(whole: Stack, found: Findings) -> Stack | None:
    """The cells that have a value in every run. Cells that only one side ever lacks are a difference."""
    gone = np.isnan(whole.r), np.isnan(whole.python)
    for language, side in zip(("R", "Python"), gone, strict=True):
        if (side.any(axis=0) != side.all(axis=0)).any():
            template = (
                "{} has values that are missing in some of {}'s runs and not in others. Leaving those"
                " runs out would bias the mean: fix the runs, or ignore= the field."
            )
            raise RtwinError(Message(template, whole.field, Words(language)))
    if lopsided := int((gone[0][0] != gone[1][0]).sum()):
        summary = Message("{} {} NA on one side only", Count(lopsided, "value"), verb(lopsided, "is"))
        found.differences.append(Difference(whole.field, "missing", summary))
    kept = np.flatnonzero(~(gone[0][0] | gone[1][0]))
    if len(kept) == 0:
        found.not_compared.append(NotCompared(whole.field, Message("no values on both sides")))
        return None
    atol = np.broadcast_to(whole.atol, whole.r.shape[1])[kept]
    r, python = whole.r[:, kept], whole.python[:, kept]
    return replace(whole, r=r, python=python, atol=atol, where=lambda at: whole.where(int(kept[at])))


def _require_noise(fields: list[Stack]) -> None:
    if not fields:
        raise NothingToCompare(NOTHING_TO_COMPARE)
    for language, sides in ("R", [f.r for f in fields]), ("Python", [f.python for f in fields]):
        if not any(varies(side).any() for side in sides):
            template = (
                "{}'s runs are all the same, so there is no noise to judge by. Does each have a seed "
                "of its own? For a result that no seed changes, use check."
            )
            raise RtwinError(Message(template, Words(language)))
    for part in fields:
        if part.r.shape[1] == 1 and equivalence.move_together(part.r[:, 0], part.python[:, 0]):
            template = (
                "{} rises and falls together in R and Python, so these are not independent runs. They"
                " may be the rows of one run, or runs on changing data; use check for those."
            )
            raise RtwinError(Message(template, part.field))
