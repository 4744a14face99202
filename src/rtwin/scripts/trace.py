"""`rtwin trace`: read both sides' logs, and add to the results where the two first differ."""

from pathlib import Path

from rtwin import settings
from rtwin.diagnose.trace import log
from rtwin.diagnose.trace.history import History
from rtwin.diagnose.trace.locate import Subject, locate
from rtwin.diagnose.trace.read_history import history_of
from rtwin.rcode import documents, notebooks
from rtwin.rcode.lexer import Language
from rtwin.results import confidential
from rtwin.results.journal import Check
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results import Result
from rtwin.scripts.results.record import COMMON_R
from rtwin.scripts.running import Both, Plan, Ran, Recorder

RECORDER = Recorder(
    "trace-1",
    (COMMON_R, *(Path(log.__file__).with_name(name) for name in ("tables.R", "record.R"))),
    "instrument",
    {"most_runs": log.MOST_RUNS},
    is_local=True,
)


def traced(plan: Plan, both: Both, results: list[Result], options: RunOptions) -> list[Check]:
    histories = _history(both.r, "r"), _history(both.python, "python")
    confidential.learn(*histories[0].sources, *histories[1].sources)
    stopped = next((at for at, side in enumerate(both.sides) if side.error), None)
    is_wanted = options.explain and not all(map(_is_settled, results))
    rerun = both.r.commands[0].request if is_wanted and can_be_rerun(plan) else None
    subjects = [Subject(result.check, result.sources) for result in results]
    return locate(histories, subjects, options.rtol, stopped, rerun)


def _is_settled(result: Result) -> bool:
    """Whether there is no cause to look for: the values agree, if need be once they are lined up."""
    comparison = result.check.comparison
    if comparison is None:
        return result.check.error is None or result.check.no_verdict is not None
    proposals = (one for one in comparison.proposals if one.options.keys().isdisjoint(("rtol", "atol")))
    return comparison.agrees or any(one.agrees for one in proposals)


def can_be_rerun(plan: Plan) -> bool:
    """Whether `--explain` can run R again. A later command would need the files that an earlier one wrote."""
    return len(plan.r) == 1 and plan.r[0].script is not None


def _history(side: Ran, language: Language) -> History:
    in_force = settings.current()

    def code_of(name: str) -> tuple[Path, str]:
        file = side.real(in_force.locate(name))
        if not file.is_file():  # The script wrote it, or named it from a folder that it has since left.
            return file, ""
        return file, documents.r_text(file, in_force) if language == "r" else notebooks.code_of(file)

    scripts = [str(one.command.script) for one in side.commands if one.command.script]
    return history_of(language, list(map(log.read, side.records)), code_of, scripts)
