"""A logged call as code: one line to read, and a whole pytest test to paste."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from keyword import iskeyword
from typing import Any

from rtwin.errors import RtwinError
from rtwin.packages import outcomes, result_fields
from rtwin.packages.judging import Judged
from rtwin.packages.literals import Expression, literal
from rtwin.packages.log import Exported, Handle, Log, LoggedCall, Steps
from rtwin.packages.pair import FunctionOptions
from rtwin.packages.port import Port, Replayed, handles_in
from rtwin.sandbox.in_port import transfer
from rtwin.sandbox.in_port.package_shapes import OneAtATime, Shaper

_LONGEST_LINE = 600  # characters; a longer call is no use on a screen, and is only in the test
# A loop over one large table would repeat it in thousands of tests. Past this, a function's further
# calls name their place and R's code only.
_MOST_CHARACTERS = 20_000_000
_IMPORTS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "pl.": "import polars as pl",
    "pytest.": "import pytest",
    "check(": "from rtwin import check",
    "pasted.": "from rtwin.packages import pasted",
}


class Paster:
    def __init__(self, log: Log, replays: Mapping[int, Replayed], port: Port) -> None:
        self.calls = {call.number: call for call in log.calls}
        self._order = {number: position for position, number in enumerate(self.calls)}
        self._setters = [call for call in log.calls if call.changes_state]
        self._replays, self._port = replays, port
        self._fits: dict[bytes, Expression] = {}
        self._tests: Counter[str] = Counter()
        self._characters: Counter[str] = Counter()

    def r_code_of(self, call: LoggedCall) -> str:
        """For a call of a returned function, also the call that returned it."""
        maker = self.calls.get(call.callee.call) if isinstance(call.callee, Handle) else None
        if maker and not call.code.startswith(maker.code):
            return f"{call.code}  # the function is from {maker.code}"
        return call.code

    def code_of(self, judged: Judged) -> tuple[str, str]:
        """The call in Python if it is short, and the test. Both are empty if the call was never made."""
        call = judged.call
        if not judged.replayed or judged.replayed.obstacle in ("not made", "not run", "cannot hand"):
            return "", ""
        if self._characters[call.export] > _MOST_CHARACTERS:
            return "", ""
        earlier = [f"result_{one.number} = {self._expression(one)}" for one in self._earlier(call)]
        expression = self._expression(call)
        body = "\n".join([*earlier, *self._assertion(judged, expression)])
        imports = [line for prefix, line in _IMPORTS.items() if prefix in body]
        module = self._port.process.module_name
        is_importable = all(map(_is_name, module.split(".")))
        imports.append(f"import {module} as port" if is_importable else f"port = __import__({module!r})")
        self._tests[call.export] += 1
        self._characters[call.export] += len(body)
        name = re.sub(r"\W", "_", f"test_{call.export}_{self._tests[call.export]}")
        lines = [f"def {name}():", *(f"    {line}" for line in (*imports, *body.split("\n")))]
        short = "; ".join([*earlier, expression])
        return (short if len(short) <= _LONGEST_LINE else ""), "\n".join(lines) + "\n"

    def _earlier(self, call: LoggedCall) -> list[LoggedCall]:
        """The calls that set up its state or made its arguments, in order."""
        position = self._order[call.number]
        setters = [
            one
            for one in self._setters
            if one.place == call.place and self._order[one.number] < position and self._has_run(one)
        ]
        found = self._with_makers([call, *(one for one in setters if isinstance(one.callee, Exported))])
        # A method that changes an object matters only to the calls that use the object.
        for one in setters:
            if isinstance(one.callee, Handle) and one.callee.call in found:
                found |= self._with_makers([one])
        del found[call.number]
        return sorted(found.values(), key=lambda one: self._order[one.number])

    def _with_makers(self, waiting: list[LoggedCall]) -> dict[int, LoggedCall]:
        found = {}
        while waiting:
            call = waiting.pop()
            if call.number not in found:
                found[call.number] = call
                waiting += (self.calls[handle.call] for handle in handles_in(call) if self._is_own(handle))
        return found

    def _has_run(self, call: LoggedCall) -> bool:
        replayed = self._replays.get(call.number)
        return bool(replayed and replayed.answer and replayed.answer.error is None)

    def _is_own(self, handle: Handle) -> bool:
        """Whether the port got its own object for this handle, and not R's data."""
        replayed = self._replays.get(handle.call)
        if replayed is None or not (replayed.signature or replayed.answer):
            return False
        return handle.data is None or not replayed.is_plain

    def _assertion(self, judged: Judged, expression: str) -> list[str]:
        call, answer = judged.call, judged.replayed and judged.replayed.answer
        if call.outcome.error is not None:
            said = " ".join(call.outcome.error.split())
            raises = f"with pytest.raises(Exception) as raised:  # R stops with: {said}"
            return [raises, f"    {expression}", "assert raised.type not in (NameError, NotImplementedError)"]
        if () in dict(result_fields.left_out_of(call)):
            return [expression]
        options = {**self._port.pair.compare, **self._options(call).compare}
        with suppress(RtwinError):
            in_r, _, keywords = result_fields.comparable(call, answer.value if answer else None, options)
            if in_r is None:
                return [f"assert {expression} is None"]
            if keywords:
                keywords = {**keywords, "check_fields": False, "check_renames": False}
            given = "".join(
                f", {name}={literal(value)}" for name, value in keywords.items() if value is not None
            )
            lines = [
                f"from_r = {literal(in_r)}",
                f"from_python = {expression}",
                f'check(from_r, from_python, profile="functions"{given})',
            ]
            differences = judged.comparison.differences if judged.comparison is not None else ()
            if any(one.field is outcomes.FIELD and one.kind == "names" for one in differences):
                lines.append("assert pasted.form_of(from_python) == pasted.form_of(from_r)")
            return lines
        return [expression]

    def _options(self, call: LoggedCall) -> FunctionOptions:
        return self._port.options.get(call.export) or FunctionOptions()

    def _expression(self, call: LoggedCall) -> str:
        replayed = self._replays[call.number]
        binding = self._port.binding(call, replayed, self._options(call))
        positional, keywords = binding.bound(
            self._resolve, replayed.form, self._port.process.contents["libraries"]
        )
        arguments = [
            *map(literal, positional),
            *(
                f"{name}={literal(value)}" if _is_name(name) else f"**{literal({name: value})}"
                for name, value in keywords.items()
            ),
        ]
        function = self._function(call.callee)
        if any(isinstance(value, OneAtATime) for value in (*positional, *keywords.values())):
            return f"pasted.call_with({', '.join([function, *arguments])})"
        return f"{function}({', '.join(arguments)})"

    def _function(self, callee: Exported | Handle) -> str:
        if isinstance(callee, Handle):
            whole, export = f"result_{callee.call}", self.calls[callee.call].export
        else:
            name, export = self._port.callable_names.get(callee.name, callee.name), callee.name
            whole = f"port.{name}" if all(map(_is_name, name.split("."))) else f"getattr(port, {name!r})"
        options = self._port.options.get(export)
        renames = (options.compare.get("rename") if options else None) or {}
        path: Steps = tuple(renames.get(step, step) for step in callee.path)
        return f"pasted.member_of({whole}, {', '.join(map(repr, path))})" if path else whole

    def _resolve(self, kind: str, *parts: Any, shaped: Any = None) -> Any:
        """As in_port/package_replay.py does, but as code."""
        if kind == "handle":
            number, path, data = parts
            is_own = data is None or (self._is_own(Handle(number)) and not self._replays[number].is_plain)
            return Expression(self._function(Handle(number, path))) if is_own else shaped(data)
        if kind == "exported":
            return Expression(self._function(Exported(*parts)))
        if kind == "callback":
            plain = Shaper(self._resolve).shaped
            rows = [[[*map(plain, given)], plain(value)] for given, value in parts[0]]
            return Expression(f"pasted.AnswerTable({literal(rows)})")
        if kind == "file":
            return Expression(f"pasted.copy_of_file({parts[0]!r}, {parts[1]!r})")
        if kind == "polars":
            table = f"pl.from_pandas({literal(parts[0])})"
            return Expression(f"{table}.lazy()" if parts[1] else table)
        if parts[0] not in self._fits:
            self._fits[parts[0]] = Expression(f"pasted.statsmodels_fit({literal(transfer.loads(parts[0]))})")
        return self._fits[parts[0]]


def _is_name(text: str) -> bool:
    return text.isidentifier() and not iskeyword(text)
