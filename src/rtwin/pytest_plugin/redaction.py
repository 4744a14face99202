"""Under the `confidential` setting, redacts all that pytest prints or writes to JUnit."""

import re
from collections.abc import Generator
from dataclasses import replace
from typing import Any
from warnings import WarningMessage

import pytest

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, message_of
from rtwin.pytest_plugin.tracebacks import without_values
from rtwin.report.blocks import named_block
from rtwin.results import confidential, journal
from rtwin.results.journal import Check

_PARAMETERS = type(pytest.param())


@pytest.hookimpl(wrapper=True)  # within the listener's, which is tryfirst
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.excinfo and not isinstance(report.longrepr, tuple):
        failed = [entry for entry in journal.recent() if isinstance(entry, Check) and entry.failed]
        says_why = isinstance(call.excinfo.value, RtwinError)  # so a check with no verdict need not
        found = [named_block(check) for check in failed if check.comparison is not None or not says_why]
        report.longrepr = "\n\n".join([*found, without_values(call.excinfo.value, item.config.rootpath)])
    elif isinstance(report.longrepr, str):  # such as "[XPASS(strict)]" with the mark's reason
        before, mark, reason = report.longrepr.rpartition("[XPASS(strict)]")
        report.longrepr = f"{confidential.label(before)}{mark}{confidential.label(reason)}"
    _redact_skip(report, call.excinfo.value if call.excinfo else None)
    return report


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if report.failed:
        error = report.call.excinfo.value
        report.longrepr = f"{collector.nodeid}\n{without_values(error, collector.config.rootpath)}"
    _redact_skip(report, None)
    return report


def pytest_make_parametrize_id(argname: str) -> str:
    # By default a test is named after its parameters' values. pytest numbers the names that repeat.
    return argname


@pytest.hookimpl(wrapper=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> Generator[None, None, None]:
    """An id that the test gives may come from the data too."""
    parametrize = metafunc.parametrize

    def redacting(
        argnames: Any, argvalues: Any, indirect: Any = False, ids: Any = None, **named: Any
    ) -> None:
        values = [one._replace(id=_id(one.id)) if isinstance(one, _PARAMETERS) else one for one in argvalues]
        if callable(ids):
            shown: Any = lambda value: _id(ids(value))  # noqa: E731
        else:
            shown = None if ids is None else [_id(one) for _, one in zip(values, ids, strict=False)]
        parametrize(argnames, values, indirect=indirect, ids=shown, **named)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metafunc, "parametrize", redacting)
        return (yield)


def _id(given: Any) -> Any:
    return (
        given
        if given is None or given is getattr(pytest, "HIDDEN_PARAM", None)
        else str(confidential.label(str(given)))
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    report.sections = []
    report.user_properties = []
    if hasattr(report, "wasxfail"):
        report.wasxfail = str(confidential.label(report.wasxfail))
    if context := getattr(report, "context", None):  # a subtest is named after its values
        vars(report)["context"] = replace(context, msg=None, kwargs={})


@pytest.hookimpl(tryfirst=True)
def pytest_collectreport(report: pytest.CollectReport) -> None:
    report.sections = []


def _redact_skip(report: Any, error: BaseException | None) -> None:
    """pytest-xdist can carry only a plain `str`, so no `Message` is left in a report."""
    if not isinstance(report.longrepr, tuple):
        return
    path, line, text = report.longrepr
    typed = getattr(error, "msg", None)
    reason = typed if isinstance(typed, Message) else text.removeprefix("Skipped: ")
    if missing := re.match(r"could not import '([\w.]+)'", reason):  # from pytest.importorskip
        reason = Message("could not import {}", Name(missing[1]))
    report.longrepr = (path, line, f"Skipped: {confidential.label(reason)}")


@pytest.hookimpl(tryfirst=True)
def pytest_warning_recorded(warning_message: WarningMessage) -> None:
    warning_message.line = ""  # or pytest would print the line of code
    warning = warning_message.message
    text = message_of(warning) if isinstance(warning, Warning) else warning
    warning_message.message = str(
        confidential.sentence(text) if isinstance(text, Message) else confidential.data(text)
    )
