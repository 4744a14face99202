"""The words by which the page's search finds a row, besides the row's own text."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rtwin.rcode import lexer
from rtwin.report import downstream, lineage
from rtwin.report.cases import Case
from rtwin.report.results import ReportedResult
from rtwin.report.sections import Section


def of_section(section: Section) -> str:
    names = [case.name for case in section.cases] + [check.name or "" for check in section.checks]
    return _joined([*_described(section), section.path, *names, *_called(section.cases)])


def of_result(result: ReportedResult) -> str:
    """Its fields, and the functions that compute it. Code that all of a test's results share is no help."""
    comparison = result.check.comparison if result.check else None
    fields = [] if comparison is None else [one.field for one in comparison.quantities]
    if variable := downstream.variable_of(result):
        code, name = variable
        statements = (one.code for one in lineage.assignments(code) if one.target == name)
        called = [word for statement in statements for word in _names_in(statement, "r")]
    else:
        called = [] if result.case.repeat else _called([result.case])
    return _joined([*_described(result.section), *fields, *called])


def _described(section: Section) -> list[str]:
    return [section.description.r_call, section.description.python_call, section.description.family]


def _called(cases: Sequence[Case]) -> list[str]:
    in_r = dict.fromkeys(f"{call.code}\n{call.then or ''}" for case in cases for call in case.calls)
    in_python = dict.fromkeys(excerpt.text for case in cases for excerpt in case.python)
    names = [name for code in in_r for name in _names_in(code, "r")]
    return names + [name for code in in_python for name in _names_in(code, "python")]


@lru_cache(maxsize=256)
def _names_in(code: str, language: lexer.Language) -> list[str]:
    """The functions that it calls, and the libraries that it imports."""
    names = [f"{call.package}::{call.name}".removeprefix("::") for call in lexer.calls(code, language)]
    if code.startswith(("import ", "from ")):
        names += [token.value for token in lexer.tokens(code, language) if token.kind == "name"]
    return [*names, "scikit-learn"] if "sklearn" in names else names


def _joined(words: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, words)))
