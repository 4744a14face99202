"""One key for a variable or model term, as R, patsy, formulaic and pandas write it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from rtwin.labels.normal_form import normalise

INTERCEPT = "(Intercept)"

_WRAPPER = re.compile(r"(?:C|I|factor|as\.factor|ordered|as\.ordered|relevel)\(")
_POLYNOMIAL = {".Linear": ".L", ".Quadratic": ".Q", ".Cubic": ".C"}
# What R's formulas and Python's write differently, each with the form that both are brought to.
_FORMULAS = (
    (r"(?<=.)(TRUE|\[T\.True\])(?=:|$)", ""),  # Python may take a logical column for a number
    (r"[\w.]+\$", ""),  # d$x
    (r"^I\(([\w.]+) ?\* ?([^\W\d][\w.]*)\)$", r"\1:\2"),
    (r"\bp(max|min)\(", r"\1imum("),
    (r"\bifelse\(", "where("),
    (r"\bc\(([^()]*)\)", r"[\1]"),
    (r"\bpd\.", ""),
    (r"(?<=\w)::([^:]+)", r"[\1]"),  # pyfixest's g::b
)
_BASIS = re.compile(r"\b(?:poly|bs|ns)\(([\w.]+)")
# A call, a level or d$x, with no space before it: "Index Fund(A)" is not a term.
_FORMULA_SYNTAX = re.compile(r"^\S*(\w[(\[]|\w::\w|[^\W\d]\w*\$\w)|^\(Intercept\)$|^Residuals$")
_DOT_IN_NAME = re.compile(r"(?<=[^\W\d])\.(?=\w)|(?<=\d)\.(?=[^\W\d])")
_NAME = r"[^\W\d][\w.]*"
_NAMES = re.compile(rf"{_NAME}(?::{_NAME})*")


def is_intercept(label: object) -> bool:
    return isinstance(label, str) and label in (INTERCEPT, "Intercept", "intercept", "const", "intrcpt")


def has_formula_syntax(label: str) -> bool:
    """Whether a label shows by its form that it is a term: `log(x)`, `g[T.a]`, `(Intercept)`."""
    return _FORMULA_SYNTAX.search(label) is not None


def with_underscores(label: str) -> str | None:
    """A name or an interaction, with an underscore for each dot that is not in a number. Else None."""
    return _DOT_IN_NAME.sub("_", label) if _NAMES.fullmatch(label) else None


@lru_cache(maxsize=4096)
def term_key(label: str) -> str:
    """`sexM:log(start.age)` and `np.log(start_age):C(sex)[T.M]` have one key."""
    if is_intercept(label):
        return INTERCEPT
    if label == "Residual":
        return "Residuals"
    keys = [_without_separators("".join(split_level(part))) for part in parts(label)]
    return ":".join(sorted(keys) if all(key[:1].isalpha() for key in keys) else keys)


def formula_key(label: str) -> str:
    """`pmax(wt, 3)` and `np.maximum(wt, 3)` have one key, as do `I(a * b)` and `a:b`."""
    for pattern, replacement in _FORMULAS:
        label = re.sub(pattern, replacement, label)
    return term_key(label)


def name_key(label: str) -> str:
    """The same for two names that differ only in case and separators."""
    return _without_separators(label).casefold()


def caseless_key(label: str) -> str:
    key = term_key(label).casefold()
    return ":".join(sorted(key.split(":"))) if label[:1].isalpha() else key


def parts(label: str) -> list[str]:
    """The two or more terms of an interaction, or else the one."""
    return _split(label, ":")


def split_level(part: str) -> tuple[str, str]:
    """`C(cyl)[T.6]` is `("cyl", "6")`. R's `cyl6` does not show where the level starts: `("cyl6", "")`."""
    part = re.sub(r"""\bQ\((['"])(.*?)\1\)""", r"\2", part).replace("`", "")
    part = re.sub(r"\b(?:np|numpy|math)\.", "", part).replace("**", "^")
    level = ""
    start = next((at for at, char in _outermost(part) if char == "["), 0)
    if start and part.endswith("]"):
        part, level = part[:start], normalise(part[start + 1 : -1].removeprefix("T."))
    while wrapper := _WRAPPER.match(part):
        end = next((at for at, char in _outermost(part) if char == ")"), None)
        if end is None:
            break
        level = part[end + 1 :] + level
        part = _split(part[wrapper.end() : end], ",")[0]
    if not level and (interval := re.search(r"[(\[][^(\[]*,[^(\[]*[)\]]$", part)):
        part = part[: interval.start()] + normalise(interval.group())
    return part, _POLYNOMIAL.get(level, normalise(level))


def number_contrasts(labels: Iterable[str]) -> list[str]:
    """R numbers sum and Helmert contrasts, where patsy names them: `g[S.a]` becomes `g[1]`."""
    seen: dict[str, list[str]] = {}

    def numbered(part: str) -> str:
        variable, level = split_level(part)
        if not level.startswith(("S.", "H.")):
            return part
        levels = seen.setdefault(variable, [])
        if level not in levels:
            levels.append(level)
        return f"{variable}[{levels.index(level) + 1}]"

    return [
        ":".join(map(numbered, parts(label))) if "[S." in label or "[H." in label else label
        for label in labels
    ]


def bases(r: Mapping[int, str], python: Mapping[int, str]) -> Iterator[tuple[list[int], list[int]]]:
    """The positions of each polynomial's or spline's columns, on both sides.

    Each library numbers these in its own way. They go in order, if as many of Python's name the variable.
    """
    by_variable: dict[str, list[int]] = {}
    for at, label in r.items():
        if found := _BASIS.search(label):
            by_variable.setdefault(found.group(1), []).append(at)
    taken: set[int] = set()
    for variable, places in by_variable.items():
        named = re.compile(
            rf"(?<![^\W_]){'[._]'.join(re.split('[._]', variable))}(?![^\W\d_])", re.IGNORECASE
        )
        others = [at for at, label in python.items() if at not in taken and named.search(label)]
        if len(others) == len(places):
            taken.update(others)
            yield places, others


def matrix_prefix(r: list[str], python: list[str]) -> str:
    """R puts a matrix's name before each of its columns: `lm(y ~ X)` has `Xage` and `Xdose`."""
    if len(r) == len(python) > 1:
        for prefix in (r[0].removesuffix(name) for name in python if r[0].endswith(name)):
            if set(r) == {prefix + name for name in python}:
                return prefix
    return ""


def as_r_name(label: str) -> str:
    """The name that read.csv gives a column with this header."""
    name = re.sub(r"[^\w.]", ".", label)
    return name if re.match(r"[^\W\d_]|\.(?!\d)", label) else f"X{name}"


def _without_separators(name: str) -> str:
    name = re.sub(r"(?<=\d)\.0$", "", name)
    # Between digits a separator matters: 1.5 is not 15.
    return re.sub(r"(?<![^\d-])([._ ]+)(?=\d)|[._ ]+", lambda found: "." if found.group(1) else "", name)


def _outermost(text: str) -> Iterator[tuple[int, str]]:
    """The characters outside all brackets, and the outermost brackets themselves."""
    depth = 0
    for at, char in enumerate(text):
        depth -= char in ")]"
        if depth == 0:
            yield at, char
        depth += char in "(["


def _split(text: str, mark: str) -> list[str]:
    cuts = [-1, *(at for at, char in _outermost(text) if char == mark), len(text)]
    return [text[cuts[i] + 1 : cuts[i + 1]] for i in range(len(cuts) - 1)]
