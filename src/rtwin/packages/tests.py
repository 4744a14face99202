"""`package_tests`: the run of `rtwin package`, as one pytest test for each function."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from rtwin.errors import RtwinError
from rtwin.packages.validation import Validation
from rtwin.report import words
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

    only, ignore: functions to check, or to leave out.
    vary: also try each call on harder inputs.
    options: keywords of `compare` by function, as in `{"netPrice": {"rtol": 1e-6}}`.
    Other keywords hold for all functions.

    A function that is not ported fails, and one with no case is skipped.
    """
    only, ignore = ([names] if isinstance(names, str) else names for names in (only, ignore))
    validation = Validation(
        r_package, port, only=only, ignore=ignore, vary=vary, options=for_all, by_function=options
    )

    @pytest.mark.parametrize("function", validation.functions)
    def test(function: str) -> None:
        __tracebackhide__ = True
        check = journal.add(validation.result.checks[function])
        if function == validation.functions[0]:
            journal.add(validation.result.overview)
        if check.no_verdict == "no case":
            pytest.skip(f"No case: {'; '.join(check.notes)}")
        if check.error:
            raise RtwinError(words.in_full(check))
        if not check.passed:
            raise AssertionError(f"{check.name}\n{words.in_full(check)}")

    return test
