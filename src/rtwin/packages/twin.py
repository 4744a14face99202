"""`twin`: an R function and its port, called as one."""

import contextlib
import copy
import inspect
import json
import operator
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rtwin import checks, settings
from rtwin.bridge.answers import Entry
from rtwin.calls import api
from rtwin.calls.conversion import ask
from rtwin.diagnose.comparing import compare_and_diagnose
from rtwin.errors import RError, RPackageMissing, RtwinError, RWarning
from rtwin.message import Message, Name
from rtwin.packages import outcomes
from rtwin.packages.outcomes import Answer
from rtwin.packages.shared import SharedR
from rtwin.results import journal
from rtwin.results.comparison import Comparison
from rtwin.sandbox.in_port.package_answers import answer_of
from rtwin.sandbox.in_port.package_signatures import matched

__tracebackhide__ = True

_NAME = re.compile(r"[\w.]+(:::?[\w.]+)?")


def twin(
    r_function: str,
    python_function: Callable[..., Any],
    *,
    r: api.R | None = None,
    name: str | None = None,
    **options: Any,
) -> "Twin":
    """A function that calls both on the same arguments, and asserts that their outcomes agree.

    r_function: R code whose value is a function, such as "stats::mad" or 'source("R/prices.R"); netPrice'.
    r: the R to call, as from `r.options(...)`.
    Other keywords are those of `compare`. Two errors agree if the port raises its own on purpose.
    """
    if not isinstance(r_function, str) or not callable(python_function):
        raise RtwinError(
            Message('twin takes R code and a Python function, as in twin("stats::mad", port.mad).')
        )
    if r is None:
        r = api.r.options(cwd=".") if re.search(r"\bsource\(", r_function) else api.r
    return Twin(r_function.strip(), python_function, r, name, options)


class Twin:
    def __init__(
        self,
        r_function: str,
        python_function: Callable[..., Any],
        r: api.R,
        name: str | None,
        options: Mapping[str, Any],
    ) -> None:
        self._r_function = r_function if _NAME.fullmatch(r_function) else f"({{\n{r_function}\n}})"
        self._python_function, self._r, self._name, self._options = python_function, r, name, options
        self._shared = SharedR(r, self._r_function)
        self._clean_call: journal.RCall | None = None  # the last, which shows what R and packages are in use
        self._names_by_keywords: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}

    def __repr__(self) -> str:
        return f"<twin of {self._r_function}>"

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Comparison:
        """A keyword may be spelled as R spells it, or as Python does."""
        with settings.held():
            return self._call(arguments, keywords)

    def _call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Comparison:
        r_names, python_names = self._names_for(tuple(keywords))
        keywords = dict(zip(python_names, keywords.values(), strict=True))
        self._check_signature(arguments, keywords)
        inputs = {f".x{at}": value for at, value in enumerate((*arguments, *keywords.values()), start=1)}
        names = [""] * len(arguments) + r_names
        labels = [name and f"{_quoted(name)} = " for name in names]
        code = f"{self._r_function}({', '.join(map(operator.add, labels, inputs))})"

        shared = self._shared.answer_to(names, inputs)
        in_r = shared or self._in_clean_r(code, inputs)
        # The port may change its arguments, which are needed again.
        inputs = copy.deepcopy(inputs)
        found = Answer(**answer_of(lambda: self._python_function(*arguments, **keywords)))
        if not shared:
            return self._check(in_r, found, inputs)
        with contextlib.suppress(RtwinError):
            comparison = outcomes.compare_answers(in_r, found, inputs.values, self._options)
            if comparison.agrees and self._clean_call:
                journal.add(replace(self._clean_call, code=code))
                return checks.check_by(lambda _: comparison, in_r.value, self._name)
        return self._check(self._in_clean_r(code, inputs), found, inputs)

    def _check(self, in_r: Answer, in_python: Answer, inputs: Mapping[str, Any]) -> Comparison:
        def judge(value: Any) -> Comparison:
            answer = replace(in_r, value=value)
            return outcomes.compare_answers(
                answer, in_python, inputs.values, self._options, compare_and_diagnose
            )

        return checks.check_by(judge, in_r.value, self._name)

    def _in_clean_r(self, code: str, inputs: Mapping[str, Any]) -> Answer:
        """An error that the function raises is its answer, and not a failure of the call."""
        with Entry("code", code) as entry, warnings.catch_warnings(action="ignore", category=RWarning):
            try:
                found = Answer(ask(api.code_request(self._r, code, inputs), entry).value("result"))
            except RError as error:
                if isinstance(error, RPackageMissing) or not error.classes:
                    raise
                found = Answer(error=error.message)
        call = entry.call
        self._clean_call = journal.RCall("code", code, versions=call.versions, conditions=call.conditions)
        return replace(found, warning=next(iter(call.warnings), None))

    @cached_property
    def _r_parameters(self) -> list[str]:
        """With those that its dots may carry. Asking for them also shows that the code gives a function."""
        finder = Path(__file__).with_name("R").joinpath("parameters.R").read_text("utf-8")
        name = "".join(re.findall(r"[\w.]+", self._r_function)[-1:])  # under which its methods are found
        code = f".f <- {self._r_function}\n({finder})(.f, '{name}')"
        found = api.run_own(self._r, f"the arguments of {self._r_function}", code, {}).value
        if found is None:
            problem = "twin needs R code whose value is a function. The value of {} is not one."
            raise RtwinError(Message(problem, Name(self._r_function)))
        return list(found)

    @cached_property
    def _signature(self) -> inspect.Signature:
        try:
            return inspect.signature(self._python_function)
        except ValueError:  # Some built-in functions have none.
            return inspect.signature(lambda *arguments, **keywords: None)

    def _names_for(self, keywords: tuple[str, ...]) -> tuple[list[str], list[str]]:
        """The keywords as R spells them, and as Python does."""
        if keywords not in self._names_by_keywords:
            in_r = matched(keywords, self._r_parameters)
            unknown = [name for name in keywords if name not in in_r]
            if unknown and "..." not in self._r_parameters:
                listed = (Message(", ").join(map(Name, names)) for names in (unknown, self._r_parameters))
                raise RtwinError(Message("R's function has no argument {}. It has {}.", *listed))
            in_python = matched(keywords, self._signature.parameters)
            self._names_by_keywords[keywords] = (
                [in_r.get(name, name) for name in keywords],
                [in_python.get(name, name) for name in keywords],
            )
        return self._names_by_keywords[keywords]

    def _check_signature(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        """A call that fits neither function is a mistake in the test."""
        try:
            self._signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise RtwinError(Message("The Python function cannot take these arguments: {}.", error)) from None


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][\w.]*", name) else json.dumps(name, ensure_ascii=False)
