"""The verdict on one field of seeded runs: within the noise, beyond it, or left open."""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from rtwin.agreement.display import EXAMPLES
from rtwin.agreement.equal import Floats
from rtwin.agreement.findings import Findings
from rtwin.agreement.judge.cells import example, values_differ
from rtwin.agreement.judge.measure import WORST
from rtwin.agreement.seeded import equivalence
from rtwin.agreement.seeded.equivalence import ROUNDING, Estimate, deviation, deviations
from rtwin.agreement.seeded.stacks import Stack
from rtwin.message import Count, Gap, Message, Words
from rtwin.results.comparison import Cell, Difference, Quantity

LONG = 20  # from this many varying cells on, a field's cells are pooled
MOST_JOINED = 20  # fields whose dependence on each other is looked at, as the pairs grow by the square


def varies(side: Floats) -> Any:
    return np.ptp(side, axis=0) > ROUNDING * np.abs(side).max(axis=0)


@dataclass
class _FieldFindings:
    """What one field's measures show."""

    name: str
    runs: int
    shown: list[Cell] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    doubts: list[tuple[float, str]] = field(default_factory=list)  # with the runs that might settle each

    def doubt(self, what: str, size: float, most: float, allowed: float) -> None:
        if size >= allowed:
            self.doubts.append((math.inf, Message("{} looks larger than is allowed", Words(what))))
        else:
            needed = self.runs * max(1.5, ((most - size) / (allowed - size)) ** 2)
            advice = (
                Message("try {} a side", Count(round(float(format(needed, ".2g"))), "run"))
                if needed < 1e4
                else Message("it is at the limit")
            )
            self.doubts.append(
                (
                    needed,
                    Message(
                        "{} may be {} times what is allowed; {}",
                        Words(what),
                        Gap(most / allowed, ".2g"),
                        advice,
                    ),
                )
            )

    def spread(self, where: str, r: Floats, python: Floats, measure: Estimate) -> Cell:
        sizes = deviation(r), deviation(python)
        gap, allowed = max(sizes) - min(sizes), measure.allowed * max(sizes) / measure.size - min(sizes)
        cell = Cell(where, f"{sizes[0]:.3g}", f"{sizes[1]:.3g}", gap, allowed, not measure.beyond)
        if measure.beyond:
            noisy, quiet = ("R", "Python") if sizes[0] > sizes[1] else ("Python", "R")
            template = "{}'s runs vary {} times as much as {}'s"
            summary = Message(template, Words(noisy), Gap(max(sizes) / min(sizes), ".3g"), Words(quiet))
            self.differences.append(Difference(self.name, "values", summary, (example(cell),)))
        elif not measure.within and not min(sizes):
            self.doubts.append(
                (math.inf, Message("it varies only in {}", Words("R" if sizes[0] else "Python")))
            )
        elif not measure.within:
            self.doubt("one side's spread", measure.size, measure.most, measure.allowed)
        return cell


def judge_field(part: Stack, margin: float, found: Findings) -> str | None:
    """Add what the field shows to `found`. Returns what is left open, if it shows no difference."""
    slack = part.slack
    r, python = (np.where(varies(side), side, side[0]) for side in (part.r, part.python))
    verdict, cells = _FieldFindings(part.field, min(len(r), len(python))), r.shape[1]
    gaps = equivalence.gaps(r, python, margin, slack)
    varying = np.flatnonzero(varies(part.r) | varies(part.python))
    if len(varying) >= LONG:
        # Among many cells, some gaps are large by chance: each is refused only beyond that.
        astray = equivalence.astray(r, python, gaps.allowed)
        allowed, bad = gaps.allowed + np.where(astray, 0, gaps.size - gaps.least), gaps.beyond | astray
        _pooled(r[:, varying], python[:, varying], margin, slack[varying], verdict)
    else:
        allowed, bad = gaps.allowed, gaps.beyond
        for at in np.flatnonzero(~(gaps.within | bad)):
            verdict.doubt("the gap", gaps.size[at], gaps.most[at], allowed[at])
        for at in varying:
            sides = r[:, [at]], python[:, [at]]
            where = f"{part.where(int(at))} standard deviation".strip()
            verdict.spread(where, *sides, equivalence.spread(*sides, slack[[at]], len(varying)))
    if len(varying) > 1 and not (bad.any() or verdict.differences):
        _shared(r[:, varying], python[:, varying], margin, slack[varying], verdict)

    def cell(at: int) -> Cell:
        in_r, in_python = (_mean_and_deviation(side[:, at], gaps.size[at]) for side in (r, python))
        return Cell(part.where(at), in_r, in_python, float(gaps.size[at]), float(allowed[at]), not bad[at])

    with np.errstate(all="ignore"):
        worst = np.lexsort([-np.nan_to_num(gaps.size / allowed), ~bad])
        relative = np.nan_to_num(gaps.size / np.abs(part.r.mean(axis=0)), posinf=np.inf)
    if bad.any():
        examples = tuple(example(cell(at)) for at in worst[: min(EXAMPLES, bad.sum())])
        summary = values_differ(int(bad.sum()), cells)
        verdict.differences.append(Difference(part.field, "values", summary, examples))
    if verdict.doubts and not verdict.differences:
        return max(verdict.doubts)[1]
    quantity = Quantity(
        part.field,
        "differs" if verdict.differences else "agrees",
        cells,
        int(bad.sum()) or (cells if verdict.differences else 0),
        rtol=part.rtol,
        atol=float(part.atol.max()),
        worst_gap=float(gaps.size.max()),
        worst_relative_gap=float(relative.max()),
        shown=(*verdict.shown, *map(cell, range(cells) if cells < LONG else worst[:WORST])),
    )
    found.quantities.append(quantity)
    found.differences += verdict.differences
    return None


def judge_together(parts: list[Stack], margin: float, found: Findings) -> None:
    """Two fields of one length may each be right, and yet not go together as R's do, row by row."""
    varying = [np.flatnonzero(varies(part.r) | varies(part.python)) for part in parts]
    scored = [
        (part.field, at, *equivalence.standard_scores(part.r[:, at], part.python[:, at], part.slack[at]))
        for part, at in zip(parts, varying, strict=True)
        if len(at) >= LONG
    ]
    features = {}
    for (name, at, scores, moved), (other, its_at, its_scores, its_moved) in combinations(
        scored[:MOST_JOINED], 2
    ):
        if np.array_equal(at, its_at):
            products = equivalence.dependence(scores, its_scores).mean(axis=1, keepdims=True)
            features[name, other] = products, moved + its_moved + moved * its_moved
    gaps = equivalence.feature_gaps(features, len(parts[0].r), margin) if features else {}
    for (name, other), gap in gaps.items():
        if gap.beyond:
            summary = Message(
                "its dependence on {} differs: {} standard deviations from R", other, Gap(gap.size, ".2g")
            )
            found.differences.append(
                Difference(name, "values", Message("{} (allowed {})", summary, Gap(gap.allowed, ".2g")))
            )
    faulty = {difference.field for difference in found.differences}
    found.quantities[:] = [
        replace(one, status="differs", differing=one.cells) if one.field in faulty else one
        for one in found.quantities
    ]


def _pooled(r: Floats, python: Floats, margin: float, slack: Floats, verdict: _FieldFindings) -> None:
    """A long field as a whole. A root mean square dilutes a few large gaps, so it gets half the margin."""
    # In the field's own units, one wild cell stands out. In each cell's own, small cells count as well.
    plain = equivalence.spread(r, python, slack)
    if plain.size > plain.allowed:
        verdict.spread("standard deviation", r, python, plain)
    scale = np.hypot(deviations(r), deviations(python)) / np.sqrt(2) + slack
    scaled = (r - r[0]) / scale, (python - r[0]) / scale
    gap = equivalence.overall_gap(*scaled, margin / 2, slack / scale)
    unit = deviation(scaled[0]) or 1.0
    where = "typical gap, in standard deviations"
    verdict.shown.append(
        Cell(where, "", "", float(gap.size / unit), float(gap.allowed / unit), not gap.beyond)
    )
    if gap.beyond:
        template = "the values are typically {} standard deviations from R (allowed {})"
        summary = Message(template, Gap(gap.size / unit, ".2g"), Gap(gap.allowed / unit, ".2g"))
        verdict.differences.insert(0, Difference(verdict.name, "values", summary))
    elif not gap.within:
        verdict.doubt("the typical gap", gap.size, gap.most, gap.allowed)
    if plain.size <= plain.allowed:
        measure = equivalence.spread(*scaled, slack / scale)
        where = "standard deviation, with R's as 1"
        verdict.shown.append(verdict.spread(where, scaled[0] / unit, scaled[1] / unit, measure))


def _shared(r: Floats, python: Floats, margin: float, slack: Floats, verdict: _FieldFindings) -> None:
    """A bias that all cells share. It can refuse a field; it takes the other measures to accept one."""
    for sides, names in ((r, python), ("R", "Python")), ((python, r), ("Python", "R")):
        if equivalence.only_one_repeats(*sides, slack):
            template = "values repeat within {}'s runs and never within {}'s, as with and without replacement"
            verdict.differences.append(
                Difference(verdict.name, "values", Message(template, *map(Words, names)))
            )
    gaps = equivalence.shared_gaps(r, python, margin, slack)
    if beyond := [(gap.size, name) for name, gap in gaps.items() if gap.beyond]:
        # A fault moves several features. Name the plainest of those that it moves much.
        size, name = next(one for one in beyond if one[0] >= max(beyond)[0] / 2)
        allowed = gaps[name].allowed
        where = f"{name} of all values, in standard deviations"
        verdict.shown.append(Cell(where, "", "", float(size), float(allowed), False))
        template = "taken together, the values differ in {}: {} standard deviations from R"
        summary = Message(template, Words(name), Gap(size, ".2g"))
        verdict.differences.append(
            Difference(verdict.name, "values", Message("{} (allowed {})", summary, Gap(allowed, ".2g")))
        )


def _mean_and_deviation(values: Floats, gap: float) -> str:
    """The mean, with enough digits to show the gap and the noise."""
    mean, noise = values.mean(), float(deviations(values))
    finest = min((size for size in (gap, noise) if size), default=0.0)
    digits = 2 + math.ceil(math.log10(abs(mean)) - math.log10(finest)) if finest and mean else 10
    return f"{mean:.{min(max(digits, 3), 17)}g} ± {noise:.2g}"
