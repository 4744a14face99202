"""A package pair as pytest tests, one for each exported function."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.packages.command import stated_pair
from rtwin.packages.pair import FunctionOptions, PackagePair
from rtwin.packages.validation import Validation
from rtwin.report.asserting import assert_agrees
from rtwin.results import journal


def package_tests(
    r_package: str | Path,
    port: str | Path | ModuleType,
    *,
    only: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    vary: bool = False,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    **for_all: Any,
) -> Callable[[str], None]:
    """A test to assign in a test module: `test_premium = package_tests("./premium", premium)`.

    only, ignore: functions to check, or to exclude.
    vary: also search for arguments on which the two differ.
    options: keywords of `compare` by function, as in `{"netPrice": {"rtol": 1e-6}}`.
    Other keywords hold for all functions.

    A function that has no verdict fails, as does one that differs.
    """
    pair = stated_pair(str(r_package), _importable(port))
    only, ignore = ((names,) if isinstance(names, str) else tuple(names) for names in (only, ignore))
    functions = {name: FunctionOptions.from_keywords(keywords) for name, keywords in (options or {}).items()}
    pair = replace(
        pair,
        python=pair.python or sys.executable,
        mode=None,  # that of the tests around it
        only=only or pair.only,
        ignore=(*pair.ignore, *ignore),
        vary=vary or pair.vary,
        compare={**pair.compare, **for_all},
        functions={**pair.functions, **functions},
        search_path=tuple(str(Path(folder).absolute()) for folder in sys.path),
    )
    tests = tests_of(pair)

    @pytest.mark.rtwin(title=pair.name or f"{r_package} against {Path(pair.python_module).stem}")
    @pytest.mark.parametrize("function", list(tests))
    def test(function: str) -> None:
        __tracebackhide__ = True
        tests[function]()

    return test


def _importable(port: str | Path | ModuleType) -> str:
    """The port runs in a process of its own, which imports it again."""
    if not isinstance(port, ModuleType):
        return str(port)
    file = getattr(port, "__file__", None)
    if file is None:
        raise RtwinError(Message("The port {} must be a module that has a file.", Name(port.__name__)))
    return port.__name__ if port.__package__ else str(file)


def tests_of(pair: PackagePair) -> dict[str, Callable[[], None]]:
    """They share one run. A result that has no test of its own, such as a lost file, goes with the last."""
    validation = Validation(pair)
    with settings.held(mode=pair.mode):
        generics = validation.package.generics
        names = [name for name in validation.chosen if pair.only or name not in generics] or validation.chosen

    @cache
    def error_of_run() -> RtwinError | None:
        try:
            journal.add(validation.group.overview)
        except RtwinError as error:
            return error
        return None

    def test(name: str) -> None:
        __tracebackhide__ = True
        if error := error_of_run():
            raise error.with_traceback(None)
        checks = list(validation.by_export.get(name, ()))
        if name == names[-1]:
            owned = {id(check) for one in names for check in validation.by_export.get(one, ())}
            checks += [check for check in validation.group.checks if id(check) not in owned]
        worst = min(checks, key=lambda check: (not check.failed, not check.passed))
        for check in checks:
            if check is not worst:
                journal.add(check)
        assert_agrees(worst)

    def without_arguments(name: str) -> Callable[[], None]:
        return lambda: test(name)

    return {name: without_arguments(name) for name in names}
