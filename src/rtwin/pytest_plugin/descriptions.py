"""Reads `@pytest.mark.rtwin`."""

import ast
import inspect
from dataclasses import fields
from pathlib import Path

import pytest

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.report.cases import Description

KEYS = tuple(field.name for field in fields(Description))


def validate(item: pytest.Item) -> None:
    __tracebackhide__ = True
    for mark in item.iter_markers("rtwin"):
        wrong = [repr(value) for value in mark.args]
        wrong += [f"{key}={value!r}" for key, value in mark.kwargs.items() if not _fits(key, value)]
        if wrong:
            raise RtwinError(
                Message(
                    "pytest.mark.rtwin takes text for {}; got {}", Words(", ".join(KEYS)), ", ".join(wrong)
                )
            )


def of_item(item: pytest.Item) -> Description:
    """A closer mark overrides a farther one, key by key."""
    marks = reversed(list(item.iter_markers("rtwin")))
    return _described({key: value for mark in marks for key, value in mark.kwargs.items()})


def of_file(path: Path) -> Description:
    """The first mark's literal text, for a file that was skipped or broke before its marks were made."""
    try:
        tree = ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return Description()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and is_mark(node):
            return _described(
                {k.arg: k.value.value for k in node.keywords if k.arg and isinstance(k.value, ast.Constant)}
            )
    return Description()


def is_mark(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith("mark.rtwin")


def _fits(key: str, value: object) -> bool:
    return key in KEYS and isinstance(value, str | None)


def _described(given: dict[str, object]) -> Description:
    return Description(
        **{
            key: inspect.cleandoc(value)
            for key, value in given.items()
            if key in KEYS and isinstance(value, str)
        }
    )
