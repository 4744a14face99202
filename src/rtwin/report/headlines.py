"""What is said of a run as a whole: its headline, its counts and its notices."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rtwin.report.cases import FAULTS, first_of
from rtwin.report.kinds import KINDS
from rtwin.report.run import Change, Run
from rtwin.results.describe import count

CHANGED = {"verdict": "the verdict of", "answer": "R's answer in", "version": "the version of"}
NO_CHECK = "No test called check. In a folder, pytest collects test_*.py, unless python_files says otherwise."


def tally(counts: Mapping[Any, int]) -> str:
    return ", ".join(
        f"{counts[kind]:,} {KINDS[kind].counted(counts[kind])}" for kind in KINDS if counts.get(kind)
    )


def check_tally(run: Run) -> str:
    return tally(Counter(result.kind for result in run.results if result.check))


def comparison_tally(run: Run) -> str:
    """In other words than those for checks, so that the two counts are not taken for one another."""
    faults = sum(run.pair_counts[verdict] for verdict in FAULTS)
    open_ended = run.pair_counts["not_run"] + run.pair_counts["unchecked"]
    found = [f"{faults:,} to mend"] * bool(faults) + [f"{open_ended:,} incomplete"] * bool(open_ended)
    return ", ".join([f"{len(run.pairs):,} in all", *found])


def headline(run: Run) -> str:
    """It counts comparisons; or, where there is only one, its results."""
    results = Counter(result.kind for result in run.results if result.verdict != "expected")
    by_result = len(run.pairs) == 1 and results.total() > 1
    counts, noun = (
        (results, "result") if by_result else (Counter[str](run.pair_counts.elements()), "comparison")
    )
    if counts["broken"]:
        return f"{_some(counts, 'broken', noun)} could not be {'compared' if by_result else 'made'}"
    if run.problems:
        return "The run did not finish"
    if counts["differs"]:
        return _difference(counts, results, noun)
    if counts["failed"]:
        return f"{_some(counts, 'failed', noun)} failed"
    if counts["not ported"]:
        return f"Not yet ported: {_some(counts, 'not ported', 'function')}"
    if not run.has_evidence:
        return "Nothing was compared"
    return (
        f"Not run: {_some(counts, 'not_run', noun)}"
        if by_result and counts["not_run"]
        else _agreement(counts, noun)
    )


def _some(counts: Counter[str], kind: str, noun: str) -> str:
    return f"{counts[kind]:,} of {counts.total():,} {noun}s" if counts.total() > 1 else "The comparison"


def _difference(counts: Counter[str], results: Counter[str], noun: str) -> str:
    if counts.total() == 1:
        return "R and Python differ"
    # One comparison may hold many results that differ, and so look like a small matter.
    within = f" ({_some(results, 'differs', 'result')})" if results["differs"] > counts["differs"] else ""
    return f"R and Python differ in {_some(counts, 'differs', noun)}{within}"


def _agreement(counts: Mapping[Any, int], noun: str) -> str:
    agreeing, total = counts["agrees"] + counts["known"], sum(counts.values())
    if not agreeing:
        return "R and Python differ, as expected" if counts["expected"] else "No comparison ran in full"
    known = ", known differences aside" if counts["known"] else ""
    if agreeing < total:
        return f"R and Python agree in {agreeing:,} of {count(total, noun)}{known}"
    where = {1: "", 2: " in both comparisons"}.get(total, f" in all {total:,} comparisons")
    return f"R and Python agree{where * (noun == 'comparison')}{known}"


def tone(run: Run) -> str:
    """The verdict whose colour and sign the headline takes: never a better one than any result's."""
    if run.problems or not (run.has_evidence or run.results):
        return "broken"
    return first_of(result.verdict for result in run.results)


def notices(run: Run) -> list[str]:
    """What a reader should know, though it changes no verdict."""
    drifted = [pair.title for pair in run.pairs if any(case.drifts for case in pair.cases)]
    generated = sum(case.verdict == "not_run" for case in run.cases if case.generated)
    found = list(run.notices)
    if drifted:
        names = ", ".join(drifted[:5]) + f" and {len(drifted) - 5:,} more" * (len(drifted) > 5)
        found.append(f"Drift: R's answer has changed since it was recorded, in {names}.")
    if generated:
        found.append(f"Not run: {count(generated, 'test')} on generated inputs, which need a live R.")
    if run.left_out:
        found.append(f"Not run: {count(run.left_out, 'more test')}, since pytest stopped at a failure.")
    if run.unused_recordings:
        found.append(
            f"Unused: {count(len(run.unused_recordings), 'recording')}. "
            "To remove: pytest --rtwin-remove-unused, or rtwin report --remove-unused."
        )
    return found


def change(found: Change) -> str:
    values = "; ".join(f"{environment}: {value}" for environment, value in found.by_environment.items())
    return f"Changed: {CHANGED[found.what]} {found.name} ({values})"
