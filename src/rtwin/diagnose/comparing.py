"""`compare`: the strict verdict, followed by hints and proposals."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rtwin.agreement.options import KeyOption, Names, Tolerance, options_from
from rtwin.agreement.verdict import conclude, examine
from rtwin.diagnose.hints.gather import with_hints
from rtwin.diagnose.proposals import propose
from rtwin.diagnose.proposals.strict_run import StrictRun
from rtwin.errors import RtwinError
from rtwin.results.comparison import Comparison, Difference
from rtwin.results.proposal import NoVerdict
from rtwin.strict import pair_models


def compare(
    in_r: Any,
    in_python: Any,
    *,
    rtol: Tolerance = None,
    atol: Tolerance = None,
    key: KeyOption = None,
    by_position: bool | Names = None,
    rename: Mapping[Any, Any] | None = None,
    up_to: str | Mapping[str, str] | None = None,
    only: Names = None,
    ignore: Names = None,
    known: Mapping[str, Any] | None = None,
) -> Comparison:
    """Compare Python's value with R's. Two numbers agree if their gap is at most `atol + rtol * |R|`.

    rtol, atol: a number, or a mapping by field. By default 1e-8, and no more than rounding noise.
    key: the columns that identify a row, or a mapping of them by frame. Without it rows are matched by
        label, or else by position.
    by_position: True, or the fields whose rows are matched by position whatever their labels.
    rename: `{R's name: Python's name}`, for columns, members, labels and terms that no rule pairs.
    up_to: "sign", "labels", "order" or "rotation", or a mapping of them by field.
    only, ignore: the fields to compare, or to leave out.
    known: `{field: (largest gap, reason)}` for a difference that is accepted while it lasts.

    Raises RtwinError if there is nothing to compare, or no single way to compare it.
    """
    return compare_and_diagnose(
        in_r,
        in_python,
        rtol=rtol,
        atol=atol,
        key=key,
        by_position=by_position,
        rename=rename,
        up_to=up_to,
        only=only,
        ignore=ignore,
        known=known,
    )


def compare_and_diagnose(in_r: Any, in_python: Any, **options: Any) -> Comparison:
    """As `compare`. It also takes the keywords of `Options` that are for rtwin's own commands."""
    checked = options_from(options)
    root, found = examine(in_r, in_python, checked, pair_models)
    if not (found.differences or found.doubts):
        return conclude(root, found, checked)
    with np.errstate(all="ignore"):
        proposals, proposed = propose(StrictRun(options, root, found), partial(_rerun, in_r, in_python))
        try:
            comparison = conclude(root, found, checked)
        except NoVerdict as error:
            raise NoVerdict(error.reason, proposals) from None
        comparison = with_hints(comparison, found)
    differences = tuple(_with_lone_rows(one, proposed) for one in comparison.differences)
    return replace(comparison, differences=differences, proposals=proposals)


def _with_lone_rows(difference: Difference, proposed: StrictRun) -> Difference:
    """Where the numbers of rows differ, name the rows that the proposed key leaves without a partner."""
    if difference.kind != "shape":
        return difference
    lone = (one for one in proposed.found.differences if one.kind == "rows" and one.field == difference.field)
    examples = tuple(f"{one.summary}: {one.examples[0]}" for one in lone)
    return replace(difference, examples=examples) if examples else difference


def _rerun(in_r: Any, in_python: Any, options: Mapping[str, Any]) -> StrictRun | None:
    try:
        checked = options_from(options)
        root, found = examine(in_r, in_python, checked, pair_models)
        if not found.doubts:
            conclude(root, found, checked)
    except RtwinError:
        return None
    return StrictRun(options, root, found)
