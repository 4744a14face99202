"""Under the `confidential` setting, screens all that pytest prints or writes to JUnit."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any
from warnings import WarningMessage

import pytest

from rtwin.errors import RWarning
from rtwin.pytest_plugin.tracebacks import without_values
from rtwin.report import words
from rtwin.results import confidential, journal
from rtwin.results.journal import Check

_PARAMETERS = type(pytest.param())


@pytest.hookimpl(wrapper=True)  # within the listener's, which is tryfirst
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.excinfo and not isinstance(report.longrepr, tuple):
        failed = [entry for entry in journal.recent() if isinstance(entry, Check) and not entry.passed]
        found = [words.explain(check) for check in failed[-1:] if check.comparison is not None]
        report.longrepr = "\n\n".join([*found, without_values(call.excinfo.value, item.config.rootpath)])
    elif isinstance(report.longrepr, str):
        report.longrepr = confidential.sentence(report.longrepr)
    return report


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if report.failed:
        error = report.call.excinfo.value
        report.longrepr = f"{collector.nodeid}\n{without_values(error, collector.config.rootpath)}"
    return report


def pytest_make_parametrize_id(argname: str) -> str:
    # By default a test is named after its parameters' values. pytest numbers the names that repeat.
    return argname


@pytest.hookimpl(wrapper=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> Generator[None, None, None]:
    """An id that the test gives may come from the data too."""
    parametrize = metafunc.parametrize

    def screening(
        argnames: Any, argvalues: Any, indirect: Any = False, ids: Any = None, **named: Any
    ) -> None:
        values = [one._replace(id=_id(one.id)) if isinstance(one, _PARAMETERS) else one for one in argvalues]
        if callable(ids):
            shown: Any = lambda value: _id(ids(value))  # noqa: E731
        else:
            shown = None if ids is None else [_id(one) for _, one in zip(values, ids, strict=False)]
        parametrize(argnames, values, indirect=indirect, ids=shown, **named)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metafunc, "parametrize", screening)
        return (yield)


def _id(given: Any) -> Any:
    return (
        given
        if given is None or given is getattr(pytest, "HIDDEN_PARAM", None)
        else confidential.label(str(given))
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    _screen(report)
    report.user_properties = []
    if hasattr(report, "wasxfail"):
        report.wasxfail = confidential.label(report.wasxfail)
    if context := getattr(report, "context", None):  # a subtest is named after the values of its turn
        vars(report)["context"] = replace(context, msg=None, kwargs={})


@pytest.hookimpl(tryfirst=True)
def pytest_collectreport(report: pytest.CollectReport) -> None:
    _screen(report)


def _screen(report: Any) -> None:
    report.sections = []
    if isinstance(report.longrepr, tuple):  # where a test was skipped, and why
        path, line, reason = report.longrepr
        report.longrepr = (path, line, f"Skipped: {confidential.sentence(reason.removeprefix('Skipped: '))}")


@pytest.hookimpl(tryfirst=True)
def pytest_warning_recorded(warning_message: WarningMessage) -> None:
    warning_message.line = ""  # or pytest would print the line of code
    screen = confidential.sentence if issubclass(warning_message.category, RWarning) else confidential.data
    warning_message.message = screen(str(warning_message.message))
