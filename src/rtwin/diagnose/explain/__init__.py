"""Find the cause of a difference by running R again with one small change at a time.

`rerunning` asks R, whose part is in R/, for the changes and their results. `scoring` says what a result
explains, `search` decides what to try next, and `explanation` puts what was found into words.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rtwin.bridge.request import Request
from rtwin.calls import origins
from rtwin.diagnose.explain.explanation import Explanation
from rtwin.diagnose.explain.rerunning import Target, r_code
from rtwin.diagnose.explain.scoring import Judge
from rtwin.diagnose.explain.search import explain, not_rerun
from rtwin.message import Message
from rtwin.results import confidential
from rtwin.results.comparison import Comparison

__all__ = ["Explanation", "checked_value", "introspection_code", "script"]


def checked_value(in_r: Any, comparison: Comparison, judge: Judge) -> Explanation:
    """Explain a check of `in_r`, which is an R call's result or a part of it. `judge` repeats the check."""
    origin = origins.find(in_r)
    if origin is None:
        template = (
            "R's side of this check is not the result of an R call. Check the result of r() or "
            "r.script(), or a member or column of it, and do any further steps in R."
        )
        return not_rerun(Message(template))
    target = Target(origin.call.request, origin.variable, is_name=True)
    return explain(target, lambda whole: judge(origin.pick(whole)), expected=comparison)


def script(
    request: Request,
    *,
    file: Path,
    line: int,
    value: str,
    judge: Judge,
    suspects: Sequence[tuple[Path, int]] = (),
) -> Explanation:
    """Explain the R expression `value`, as it stands after the top-level statement at `file` and `line`.

    `judge` compares that value with Python's. The statements at `suspects` are varied first.
    """
    confidential.learn(file)
    target = Target(request, value, after=(file, line))
    return explain(target, judge, suspects=suspects)


def introspection_code() -> str:
    """R code that defines `arguments_of(functions)`, which finds other values for their arguments."""
    return r_code()
