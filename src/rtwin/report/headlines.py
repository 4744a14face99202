"""What is said of a run as a whole: its headline, its counts and its notices. All of them count results."""

from collections import Counter
from collections.abc import Iterable, Mapping

from rtwin.message import Count
from rtwin.report.kinds import KINDS
from rtwin.report.results import ReportedResult
from rtwin.report.run import EnvironmentChange, Run

CHANGED = {"verdict": "the verdict of", "answer": "R's answer in", "version": "the version of"}
NO_CHECK = "No test called check. In a folder, pytest collects test_*.py, unless python_files says otherwise."
MOST_NAMED = 5  # in one notice


def tally(results: Iterable[ReportedResult]) -> str:
    """Such as "12 results: 3 differ, 9 agree"."""
    counts = Counter(result.kind for result in results)
    parts = [f"{counts[kind]:,} {KINDS[kind].counted(counts[kind])}" for kind in KINDS if counts[kind]]
    return f"{Count(counts.total(), 'result')}: {', '.join(parts)}" if parts else "No results"


def headline(run: Run) -> str:
    counts, outcomes = run.counts, Counter(result.outcome for result in run.results)
    total = len(run.results)

    def share(number: int) -> str:
        return f"{number:,} of {total:,} results"

    if run.problems and not counts["broken"]:
        return "The run did not finish"
    if counts["broken"] or (outcomes["no verdict"] and not outcomes["differs"]):
        return f"No verdict on {share(outcomes['no verdict'])}" if total > 1 else "No verdict"
    if counts["differs"]:
        return f"R and Python differ in {share(counts['differs'])}" if total > 1 else "R and Python differ"
    if counts["failed"]:
        return f"{share(counts['failed'])} failed" if total > 1 else "The test failed"
    if not run.has_evidence:
        return "Nothing was compared"
    return _agreement(counts, total)


def _agreement(counts: Mapping[str, int], total: int) -> str:
    if not counts["agrees"] + counts["known"]:
        return "R and Python differ, as expected"
    text = "R and Python agree"
    if counts["known"]:
        text += ", except for known differences"
    if skipped := counts["not_run"]:
        text += f", but {skipped:,} of {total:,} results {KINDS['not_run'].counted(skipped)}"
    return text


def tone(run: Run) -> str:
    """The kind whose colour and sign the headline takes: never a better one than any result's."""
    if run.problems or not run.results:
        return "broken"
    return next(kind for kind in KINDS if run.counts[kind])


def notices(run: Run) -> list[str]:
    """What a reader should know, though it changes no verdict."""
    drifted = [section.title for section in run.sections if any(case.drifts for case in section.cases)]
    generated = sum(case.verdict == "not_run" for case in run.cases if case.generated)
    found = list(run.notices)
    if drifted:
        found.append(f"Drift: R's answer has changed since it was recorded, in {first_few(drifted)}.")
    if generated:
        found.append(f"Not run: {Count(generated, 'test')} on generated inputs, which need a live R.")
    if run.left_out:
        found.append(f"Not run: {Count(run.left_out, 'more test')}, since pytest stopped at a failure.")
    if run.unused_recordings:
        found.append(
            f"Unused: {Count(len(run.unused_recordings), 'recording')}. "
            "To remove: pytest --rtwin-remove-unused, or rtwin report --remove-unused."
        )
    return found


def first_few(names: list[str], most: int = MOST_NAMED) -> str:
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def change(found: EnvironmentChange) -> str:
    values = "; ".join(f"{environment}: {value}" for environment, value in found.by_environment.items())
    return f"Changed: {CHANGED[found.what]} {found.name} ({values})"
