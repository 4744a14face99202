import ast
import pickle
from pathlib import Path

import rtwin
from rtwin.message import Count, Gap, Message, Name, message_of, parts_of


def kinds(text):
    return {part.text: part.kind for part in parts_of(text)}


def test_a_value_with_no_type_is_data():
    message = Message("{}: {} differ by {}, as {!r}", Name("pay"), Count(1185, "value"), Gap(0.12345), "Li")
    assert message == "pay: 1,185 values differ by 0.123, as 'Li'"
    assert [kinds(message)[text] for text in ("pay", "1,185 values", "0.123", "'Li'")] == [
        "name",
        "count",
        "gap",
        "data",
    ]


def test_text_that_lost_its_parts_is_data():
    assert kinds(f"{Message('all is well')}.") == {"all is well.": "data"}


def test_parts_outlast_joining_adding_pickling_and_raising():
    message = Message(", ").join([Name("pay"), "Li"]) + Message(" {{end}}")
    assert message == "pay, Li {end}"
    for kept in message, pickle.loads(pickle.dumps(message)), message_of(ValueError(message)):
        assert [part.kind for part in parts_of(kept)][:4] == ["name", "words", "data", "words"]


def test_every_template_in_the_source_is_a_literal():
    """A template is shown whole in a confidential run, so no value may be formatted into it."""
    built = [
        f"{file.name}:{node.lineno}"
        for file in Path(rtwin.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Message" and node.args
        if not is_literal(node.args[0])
    ]
    assert built == []


def is_literal(node):
    if isinstance(node, ast.IfExp):
        return is_literal(node.body) and is_literal(node.orelse)
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
