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
    files = Path(rtwin.__file__).parent.rglob("*.py")
    assert [f"{file}:{line}" for file in files for line in built_templates(file.read_text("utf-8"))] == []


def test_a_template_that_is_built_is_found():
    assert built_templates('Message(f"{x}")\nMessage("a" + x)\ntext = x\nMessage(text)') == [1, 2, 4]
    assert built_templates('text = "a {}"\nMessage(text, x)\nMessage("a" if x else "b")') == []


def built_templates(source):
    """The lines whose template is neither a literal nor a variable that is only ever assigned literals."""
    found = set()

    def visit(scope, literal_names):
        nodes = list(ast.walk(scope))
        assigned = {
            id(target): node.value
            for node in nodes
            if isinstance(node, ast.Assign)
            for target in node.targets
        }
        stored = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        others = {node.id for node in stored if not is_literal(assigned.get(id(node)), ())}
        others |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        names = ({node.id for node in stored} | literal_names) - others
        for node in nodes:
            is_message = isinstance(node, ast.Call) and ast.unparse(node.func) == "Message" and node.args
            if is_message and not is_literal(node.args[0], names):
                found.add(node.lineno)
        return names

    statements = ast.parse(source).body
    definitions = [one for one in statements if isinstance(one, ast.FunctionDef | ast.ClassDef)]
    constants = visit(ast.Module([one for one in statements if one not in definitions], []), set())
    for definition in definitions:
        for scope in definition.body if isinstance(definition, ast.ClassDef) else [definition]:
            visit(scope, constants)
    return sorted(found)


def is_literal(node, names):
    if isinstance(node, ast.IfExp):
        return is_literal(node.body, names) and is_literal(node.orelse, names)
    return isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and node.id in names)
