"""Rewrite the generated tables of docs/model-families.md from the code: python docs/families.py"""

import re
from itertools import groupby
from pathlib import Path

from rtwin.models import registered
from rtwin.models.registry import counterparts
from rtwin.rcode.no_match import NO_MATCH

PAGE = Path(__file__).with_name("model-families.md")
TABLE = re.compile(r"(<!-- docs/families.py writes: (\w+) -->\n\n)(?:\|.*\n)*")


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def r_side(family):
    """Its R classes. One that is recognised by its shape is described by its function's docstring."""
    if family.recognise:
        return family.recognise.__doc__.split(". ")[0].removeprefix("The fields of ")
    return code(family.r_classes).replace("`*`", "any other with `coef()` and `vcov()`")


def python_side(family):
    kinds = [kind for one in counterparts(family) if one.is_built_in for kind in one.kinds or ["any object"]]
    names = dict.fromkeys(kind if isinstance(kind, str) else f".{kind.__name__}" for kind in kinds)
    pairs = sorted((name.rpartition(".")[::2] for name in names), key=lambda pair: (not pair[0], pair))
    groups = groupby(pairs, key=lambda pair: pair[0])
    return "; ".join(f"{library} {code(name for _, name in group)}".strip() for library, group in groups)


def families():
    built_in = [one for one in registered().values() if one.module.startswith("rtwin.") and counterparts(one)]
    rows = [[one.name, r_side(one), python_side(one)] for one in sorted(built_in, key=lambda one: one.name)]
    return (
        table(["Family", "R's class", "Python's class"], rows)
        .replace(" `*`", "")
        .replace("`any object`", "any object")
    )


def lookalikes():
    rows = [[f"`{one.package}::{one.function}`", one.python, one.why, one.instead] for one in NO_MATCH]
    return table(["R", "Not the same as", "Why", "What to do"], rows)


def rewritten(page):
    tables = {"families": families, "lookalikes": lookalikes}
    return TABLE.sub(lambda found: found[1] + tables[found[2]](), page)


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text("utf-8")), "utf-8")
