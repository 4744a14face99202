"""`rtwin trace`: read both sides' logs, and add to the results where the two first differ."""

from pathlib import Path

from rtwin import settings
from rtwin.diagnose.trace import log
from rtwin.diagnose.trace.history import History
from rtwin.diagnose.trace.locate import Subject, locate
from rtwin.diagnose.trace.read_history import history_of
from rtwin.diagnose.trace.reruns import RerunScript
from rtwin.rcode import documents, notebooks
from rtwin.rcode.lexer import Language
from rtwin.results import confidential
from rtwin.results.journal import Check
from rtwin.scripts.options import RunOptions
from rtwin.scripts.results import Result
from rtwin.scripts.running import Both, Ran, Scripts


def traced(scripts: Scripts, both: Both, results: list[Result], options: RunOptions) -> list[Check]:
    histories = _history(both.sides[0], scripts.r, "r"), _history(both.sides[1], scripts.port, "python")
    confidential.learn(*histories[0].sources, *histories[1].sources)
    stopped = next((at for at, side in enumerate(both.sides) if side.error), None)
    rerun = RerunScript(scripts.r, scripts.cwd, scripts.until, scripts.skip) if options.explain else None
    subjects = [Subject(result.check, result.sources) for result in results]
    return locate(histories, subjects, options.rtol, stopped, rerun)


def _history(side: Ran, script: Path, language: Language) -> History:
    in_force = settings.current()

    def code_of(name: str) -> tuple[Path, str]:
        file = side.workspace.real(in_force.locate(name))
        if not file.is_file():  # The script wrote it, or named it from a folder that it has since left.
            return file, ""
        return file, documents.r_text(file, in_force) if language == "r" else notebooks.code_of(file)

    return history_of(language, [log.read(side.workspace.record)], code_of, [str(script)])
